/* The steps of sorting_network.h, on eight keys at once. */
#ifndef TFIDF_CY_NETWORK_AVX2_H
#define TFIDF_CY_NETWORK_AVX2_H

#include "vector_routines.h"

/* Compares each lane with its partner. `upper` has a bit for the later lane of each pair, and the
 * blend needs it as a constant. */
#define COMPARE_LANES(keys, partners, upper) \
    _mm256_blend_epi32(_mm256_min_epu32(keys, partners), _mm256_max_epu32(keys, partners), upper)

FOR_AVX2 __m256i mirror_avx2(__m256i keys) {
    return _mm256_permute4x64_epi64(_mm256_shuffle_epi32(keys, _MM_SHUFFLE(2, 3, 0, 1)),
                                    _MM_SHUFFLE(0, 1, 2, 3));
}

FOR_AVX2 __m256i finish_pairs(__m256i keys) {
    return COMPARE_LANES(keys, _mm256_shuffle_epi32(keys, _MM_SHUFFLE(2, 3, 0, 1)), 0xAA);
}

FOR_AVX2 __m256i finish_halves(__m256i keys) {
    __m256i partners = _mm256_shuffle_epi32(keys, _MM_SHUFFLE(1, 0, 3, 2));
    return finish_pairs(COMPARE_LANES(keys, partners, 0xCC));
}

FOR_AVX2 __m256i finish_vector_avx2(__m256i keys) {
    return finish_halves(COMPARE_LANES(keys, _mm256_permute2x128_si256(keys, keys, 1), 0xF0));
}

FOR_AVX2 __m256i sort_vector_avx2(__m256i keys) {
    keys = finish_pairs(keys);
    __m256i mirrored_halves = _mm256_shuffle_epi32(keys, _MM_SHUFFLE(0, 1, 2, 3));
    keys = finish_pairs(COMPARE_LANES(keys, mirrored_halves, 0xCC));
    return finish_halves(COMPARE_LANES(keys, mirror_avx2(keys), 0xF0));
}

FOR_AVX2 void compare_vectors_avx2(__m256i *earlier, __m256i *later, __m256i other) {
    __m256i first = *earlier;
    *earlier = _mm256_min_epu32(first, other);
    *later = _mm256_max_epu32(first, other);
}

FOR_AVX2 __m256i load_vector_avx2(const uint32_t *keys, size_t i, size_t n_keys) {
    __m256i last_lane = _mm256_set1_epi32((int)n_keys - 1 - 8 * (int)i);
    __m256i is_missing = _mm256_cmpgt_epi32(_mm256_set_epi32(7, 6, 5, 4, 3, 2, 1, 0), last_lane);
    return _mm256_or_si256(_mm256_loadu_si256((const __m256i *)keys + i), is_missing);
}

/* A run of equal keys ends where a key differs from the next. Its count is the distance from the
 * end of the run before. Four keys are taken at a time. */
FOR_AVX2 size_t count_sorted_avx2(const __m256i *vectors, size_t n_vectors, size_t n_keys,
                                  uint64_t *counted) {
    const __m128i *fours = (const __m128i *)vectors;
    size_t n_distinct = 0;
    int last_end = -1; /* from the first of the four */
    for (size_t i = 0; i < 2 * n_vectors; i++) {
        __m128i following = i + 1 < 2 * n_vectors ? fours[i + 1] : _mm_set1_epi32(-1);
        __m128i goes_on = _mm_cmpeq_epi32(fours[i], _mm_alignr_epi8(following, fours[i], 4));
        unsigned ends_run = _mm_movemask_ps(_mm_castsi128_ps(goes_on)) ^ 15;
        __m128i ends = _mm_loadu_si128((const __m128i *)set_bits[ends_run]);
        __m128i keys = _mm_castps_si128(_mm_permutevar_ps(_mm_castsi128_ps(fours[i]), ends));
        __m128i counts = _mm_sub_epi32(ends, _mm_alignr_epi8(ends, _mm_set1_epi32(last_end), 12));
        _mm_storeu_si128((__m128i *)(counted + n_distinct), _mm_unpacklo_epi32(keys, counts));
        _mm_storeu_si128((__m128i *)(counted + n_distinct + 2), _mm_unpackhi_epi32(keys, counts));
        n_distinct += count_bits(ends_run);
        int highest_lane = 63 - leading_zeros((uint64_t)ends_run | 1);
        last_end = (ends_run ? highest_lane : last_end) - 4;
    }
    /* A run of UINT32_MAX has no end, since the missing keys look the same. */
    uint64_t n_uncounted = n_keys - (8 * n_vectors + last_end + 1);
    if (n_uncounted) counted[n_distinct++] = n_uncounted << 32 | UINT32_MAX;
    return n_distinct;
}

#endif
