/* The steps of sorting_network.h, on sixteen keys at once. */
#ifndef TFIDF_CY_NETWORK_AVX512_H
#define TFIDF_CY_NETWORK_AVX512_H

#include "simd.h"

#define LANE_NUMBERS _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)

/* The exclusive or of two keys and the smaller of them is the larger. More of the processor's
 * units can compute that than a maximum. */
enum { XOR_OF_THREE = 0x96 };

/* Lane i gets the key of lane i ^ flipped_bits. */
FOR_AVX512 __m512i swap_lanes(__m512i keys, int flipped_bits) {
    __m512i sources = _mm512_xor_si512(LANE_NUMBERS, _mm512_set1_epi32(flipped_bits));
    return _mm512_permutexvar_epi32(sources, keys);
}

/* Compares each lane with its partner. `upper` has a bit for the later lane of each pair. */
FOR_AVX512 __m512i compare_lanes(__m512i keys, __m512i partners, __mmask16 upper) {
    __m512i smaller = _mm512_min_epu32(keys, partners);
    return _mm512_mask_ternarylogic_epi32(smaller, upper, keys, partners, XOR_OF_THREE);
}

FOR_AVX512 __m512i finish_runs_of_2(__m512i keys) {
    return compare_lanes(keys, _mm512_shuffle_epi32(keys, _MM_PERM_CDAB), 0xAAAA);
}

FOR_AVX512 __m512i finish_runs_of_4(__m512i keys) {
    return finish_runs_of_2(compare_lanes(keys, _mm512_shuffle_epi32(keys, _MM_PERM_BADC), 0xCCCC));
}

FOR_AVX512 __m512i finish_runs_of_8(__m512i keys) {
    return finish_runs_of_4(compare_lanes(keys, swap_lanes(keys, 4), 0xF0F0));
}

FOR_AVX512 __m512i finish_vector_avx512(__m512i keys) {
    return finish_runs_of_8(compare_lanes(keys, swap_lanes(keys, 8), 0xFF00));
}

FOR_AVX512 __m512i sort_vector_avx512(__m512i keys) {
    keys = finish_runs_of_2(keys);
    keys = finish_runs_of_2(compare_lanes(keys, _mm512_shuffle_epi32(keys, _MM_PERM_ABCD), 0xCCCC));
    keys = finish_runs_of_4(compare_lanes(keys, swap_lanes(keys, 7), 0xF0F0));
    return finish_runs_of_8(compare_lanes(keys, swap_lanes(keys, 15), 0xFF00));
}

FOR_AVX512 __m512i mirror_avx512(__m512i keys) { return swap_lanes(keys, 15); }

FOR_AVX512 void compare_vectors_avx512(__m512i *earlier, __m512i *later, __m512i other) {
    __m512i smaller = _mm512_min_epu32(*earlier, other);
    *later = _mm512_ternarylogic_epi32(smaller, *earlier, other, XOR_OF_THREE);
    *earlier = smaller;
}

/* A bit for each lane of vector i that holds one of the keys. */
FOR_AVX512 __mmask16 lanes_in_use(size_t i, size_t n_keys) {
    return _mm512_cmplt_epi32_mask(LANE_NUMBERS, _mm512_set1_epi32((int)n_keys - 16 * (int)i));
}

FOR_AVX512 __m512i load_vector_avx512(const uint32_t *keys, size_t i, size_t n_keys) {
    return _mm512_mask_loadu_epi32(_mm512_set1_epi32(-1), lanes_in_use(i, n_keys), keys + 16 * i);
}

/* A run of equal keys ends where a key differs from the next. Its count is the distance from the
 * end of the run before. */
FOR_AVX512 size_t count_sorted_avx512(const __m512i *vectors, size_t n_vectors, size_t n_keys,
                                      uint64_t *counted) {
    /* These interleave the first eight lanes of two vectors, and the last eight. */
    __m512i low_lanes = _mm512_set_epi32(23, 7, 22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0);
    __m512i high_lanes = _mm512_add_epi32(low_lanes, _mm512_set1_epi32(8));
    size_t n_distinct = 0;
    int last_end = -1;
    for (size_t i = 0; i < n_vectors; i++) {
        __m512i next = _mm512_alignr_epi32(vectors[i + (i + 1 < n_vectors)], vectors[i], 1);
        __m512i places = _mm512_add_epi32(LANE_NUMBERS, _mm512_set1_epi32(16 * (int)i));
        __mmask16 ends_run =
            _mm512_mask_cmpneq_epi32_mask(lanes_in_use(i, n_keys), vectors[i], next) |
            _mm512_cmpeq_epi32_mask(places, _mm512_set1_epi32((int)n_keys - 1));
        __m512i keys = _mm512_maskz_compress_epi32(ends_run, vectors[i]);
        __m512i ends = _mm512_maskz_compress_epi32(ends_run, places);
        __m512i earlier_ends = _mm512_alignr_epi32(ends, _mm512_set1_epi32(last_end), 15);
        __m512i counts = _mm512_sub_epi32(ends, earlier_ends);
        uint64_t *next_counted = counted + n_distinct;
        _mm512_storeu_si512(next_counted, _mm512_permutex2var_epi32(keys, low_lanes, counts));
        _mm512_storeu_si512(next_counted + 8, _mm512_permutex2var_epi32(keys, high_lanes, counts));
        n_distinct += count_bits(ends_run);
        int highest_lane = 63 - leading_zeros((uint64_t)ends_run | 1);
        last_end = ends_run ? 16 * (int)i + highest_lane : last_end;
    }
    return n_distinct;
}

#endif
