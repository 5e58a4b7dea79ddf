/* The routines that are written with intrinsics: classify, find_edges, rank and close_up. simd.pxd
 * says what each does. Each has a portable twin with the same result. All but close_up may read
 * and write up to 128 bytes past the end of their arrays, which every Buffer allows. */
#ifndef TFIDF_CY_VECTOR_ROUTINES_H
#define TFIDF_CY_VECTOR_ROUTINES_H

#include "simd.h"

/* Bit h of members[l] says that the ASCII character 16 * h + l is in the class. The 0xFF00
 * supplies bits 8 to 15, which make every non-ASCII byte a member. */
static inline void classify_portable(const uint8_t *text, size_t blocks, const uint8_t *members,
                                     uint64_t *masks) {
    for (size_t block = 0; block < blocks; block++, text += 64) {
        uint64_t mask = 0;
        for (int i = 0; i < 64; i++)
            mask |= (uint64_t)((members[text[i] & 15] | 0xFF00) >> (text[i] >> 4) & 1) << i;
        masks[block] = mask;
    }
}

/* An edge is a bit that differs from the one before it. Edges are written eight at a time, needed
 * or not, so that the loop's branch is easy to predict. The next block overwrites the surplus. */
static inline size_t find_edges_portable(const uint64_t *masks, size_t blocks, uint64_t carry,
                                         uint32_t offset, uint32_t *edges) {
    size_t found = 0;
    for (size_t block = 0; block < blocks; block++, offset += 64) {
        uint64_t changes = masks[block] ^ (masks[block] << 1 | carry);
        uint32_t *next = edges + found;
        carry = masks[block] >> 63;
        found += count_bits(changes);
        do {
            for (int i = 0; i < 8; i++, changes &= changes - 1)
                *next++ = offset + trailing_zeros(changes | 1ULL << 63);
        } while (changes);
    }
    return found;
}

static inline void rank_portable(const uint32_t *keys, size_t count, uint32_t *ranks) {
    for (size_t i = 0; i < count; i++) {
        uint32_t smaller = 0;
        for (size_t j = 0; j < count; j++) smaller += keys[j] < keys[i];
        ranks[i] = smaller;
    }
}

/* Goes on from item `done`, with `kept` so far. Every item is written, and the end moves on only
 * past one that stays, which spares a branch that the processor could not predict. */
ALWAYS_INLINE size_t close_up_rest(uint32_t *items, size_t count, size_t done, size_t kept) {
    for (; done < count; done++) {
        uint32_t item = items[done];
        items[kept] = item;
        kept += item != UINT32_MAX;
    }
    return kept;
}

static inline size_t close_up_portable(uint32_t *items, size_t count) {
    return close_up_rest(items, count, 0, 0);
}

/* Only AVX-512 can compress a vector. Elsewhere this table stands in: for each pattern of four
 * bits, the positions of those that are set. */
static const uint32_t set_bits[16][4] = {
    {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};

#ifdef ON_X86

/* A byte shuffle is 32 lookups at once in a table of 16 entries. One finds the entry of `members`
 * for each byte's low half, and another the bit in that entry for its high half. */
FOR_AVX2 void classify_avx2(const uint8_t *text, size_t blocks, const uint8_t *members,
                            uint64_t *masks) {
    __m256i by_low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)members));
    __m256i bit_of_high = _mm256_set1_epi64x(0x8040201008040201);
    for (size_t half = 0; half < 2 * blocks; half++) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)text + half);
        __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(7));
        __m256i bit = _mm256_shuffle_epi8(bit_of_high, high);
        __m256i hit = _mm256_and_si256(_mm256_shuffle_epi8(by_low, bytes), bit);
        uint32_t mask = _mm256_movemask_epi8(_mm256_or_si256(_mm256_cmpeq_epi8(hit, bit), bytes));
        memcpy((char *)masks + 4 * half, &mask, 4);
    }
}

/* Every four bits of a block take one load from `set_bits` and one store, with no branch that
 * depends on the text. */
FOR_AVX2 size_t find_edges_avx2(const uint64_t *masks, size_t blocks, uint64_t carry,
                                uint32_t offset, uint32_t *edges) {
    uint32_t *next = edges;
    __m128i first = _mm_set1_epi32(offset);
    for (size_t block = 0; block < blocks; block++) {
        uint64_t changes = masks[block] ^ (masks[block] << 1 | carry);
        carry = masks[block] >> 63;
        for (int shift = 0; shift < 64; shift += 4) {
            __m128i positions = _mm_loadu_si128((const __m128i *)set_bits[changes >> shift & 15]);
            _mm_storeu_si128((__m128i *)next, _mm_add_epi32(positions, first));
            next += count_bits(changes >> shift & 15);
            first = _mm_add_epi32(first, _mm_set1_epi32(4));
        }
    }
    return next - edges;
}

/* `positions` holds the bytes 0 to 63. Compressing it by a block's edges leaves their positions,
 * which are widened to 32 bits, 16 at a time. */
FOR_AVX512 size_t find_edges_avx512(const uint64_t *masks, size_t blocks, uint64_t carry,
                                    uint32_t offset, uint32_t *edges) {
    __m512i positions = _mm512_set_epi64(
        0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
        0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    size_t found = 0;
    for (size_t block = 0; block < blocks; block++, offset += 64) {
        uint64_t changes = masks[block] ^ (masks[block] << 1 | carry);
        __m512i packed = _mm512_maskz_compress_epi8(changes, positions);
        uint32_t *next = edges + found;
        carry = masks[block] >> 63;
        found += count_bits(changes);
        do {
            for (int i = 0; i < 2; i++, next += 16) {
                __m512i wide = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
                _mm512_storeu_si512(next, _mm512_add_epi32(wide, _mm512_set1_epi32(offset)));
                packed = _mm512_alignr_epi32(packed, packed, 4);
            }
        } while (next < edges + found);
    }
    return found;
}

/* Holds 32 keys in registers while every key passes by. A true comparison gives -1, so
 * subtracting it counts. */
FOR_AVX2 void rank_avx2(const uint32_t *keys, size_t count, uint32_t *ranks) {
    __m256i sign = _mm256_set1_epi32(INT32_MIN); /* AVX2 compares signed numbers only */
    for (size_t i = 0; i < count; i += 32) {
        __m256i mine[4], smaller[4];
        for (int v = 0; v < 4; v++) {
            mine[v] = _mm256_xor_si256(_mm256_loadu_si256((const __m256i *)(keys + i) + v), sign);
            smaller[v] = _mm256_setzero_si256();
        }
        for (size_t j = 0; j < count; j++) {
            __m256i other = _mm256_xor_si256(_mm256_set1_epi32(keys[j]), sign);
            for (int v = 0; v < 4; v++)
                smaller[v] = _mm256_sub_epi32(smaller[v], _mm256_cmpgt_epi32(mine[v], other));
        }
        for (int v = 0; v < 4; v++) _mm256_storeu_si256((__m256i *)(ranks + i) + v, smaller[v]);
    }
}

FOR_AVX512 void rank_avx512(const uint32_t *keys, size_t count, uint32_t *ranks) {
    __m512i one = _mm512_set1_epi32(1);
    for (size_t i = 0; i < count; i += 32) {
        __m512i mine[2], smaller[2] = {_mm512_setzero_si512(), _mm512_setzero_si512()};
        for (int v = 0; v < 2; v++) mine[v] = _mm512_loadu_si512(keys + i + 16 * v);
        for (size_t j = 0; j < count; j++)
            for (int v = 0; v < 2; v++) {
                __mmask16 above = _mm512_cmpgt_epu32_mask(mine[v], _mm512_set1_epi32(keys[j]));
                smaller[v] = _mm512_mask_add_epi32(smaller[v], above, smaller[v], one);
            }
        for (int v = 0; v < 2; v++) _mm512_storeu_si512(ranks + i + 16 * v, smaller[v]);
    }
}

FOR_AVX2 size_t close_up_avx2(uint32_t *items, size_t count) {
    size_t done = 0, kept = 0;
    for (; done + 4 <= count; done += 4) {
        __m128i four = _mm_loadu_si128((const __m128i *)(items + done));
        __m128i goes = _mm_cmpeq_epi32(four, _mm_set1_epi32(-1));
        unsigned stays = _mm_movemask_ps(_mm_castsi128_ps(goes)) ^ 15;
        __m128i order = _mm_loadu_si128((const __m128i *)set_bits[stays]);
        _mm_storeu_ps((float *)(items + kept), _mm_permutevar_ps(_mm_castsi128_ps(four), order));
        kept += count_bits(stays);
    }
    return close_up_rest(items, count, done, kept);
}

FOR_AVX512 size_t close_up_avx512(uint32_t *items, size_t count) {
    __m512i gaps = _mm512_set1_epi32(-1);
    size_t kept = 0;
    for (size_t done = 0; done < count; done += 16) {
        __mmask16 present = count - done < 16 ? (1u << (count - done)) - 1 : 0xFFFF;
        __m512i some = _mm512_mask_loadu_epi32(gaps, present, items + done);
        __mmask16 stays = _mm512_cmpneq_epi32_mask(some, gaps);
        _mm512_mask_storeu_epi32(items + kept, present, _mm512_maskz_compress_epi32(stays, some));
        kept += count_bits(stays);
    }
    return kept;
}

#elif defined(ON_ARM)

/* The same two table lookups as on x86-64. NEON cannot gather one bit from each byte, so each byte
 * keeps the bit of its place among eight, and three rounds of pairwise sums add up every eight. */
static inline void classify_neon(const uint8_t *text, size_t blocks, const uint8_t *members,
                                 uint64_t *masks) {
    uint8x16_t by_low = vld1q_u8(members);
    uint8x16_t bit_of_place = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    for (size_t block = 0; block < blocks; block++, text += 64) {
        uint8x16_t bits[4];
        for (int v = 0; v < 4; v++) {
            uint8x16_t bytes = vld1q_u8(text + 16 * v);
            uint8x16_t entry = vqtbl1q_u8(by_low, vandq_u8(bytes, vdupq_n_u8(15)));
            uint8x16_t is_member = vtstq_u8(entry, vqtbl1q_u8(bit_of_place, vshrq_n_u8(bytes, 4)));
            uint8x16_t is_not_ascii = vcgeq_u8(bytes, vdupq_n_u8(0x80));
            bits[v] = vandq_u8(vorrq_u8(is_member, is_not_ascii), bit_of_place);
        }
        uint8x16_t sums = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));
        masks[block] = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
    }
}

/* As with AVX2, but NEON has no quick count of a few bits. */
static inline size_t find_edges_neon(const uint64_t *masks, size_t blocks, uint64_t carry,
                                     uint32_t offset, uint32_t *edges) {
    uint32_t *next = edges;
    uint32x4_t first = vdupq_n_u32(offset);
    for (size_t block = 0; block < blocks; block++) {
        uint64_t changes = masks[block] ^ (masks[block] << 1 | carry);
        /* Each four bits of `counts` say how many of the same four bits of `changes` are set. */
        uint64_t counts = changes - (changes >> 1 & 0x5555555555555555);
        counts = (counts & 0x3333333333333333) + (counts >> 2 & 0x3333333333333333);
        carry = masks[block] >> 63;
        for (int shift = 0; shift < 64; shift += 4) {
            vst1q_u32(next, vaddq_u32(vld1q_u32(set_bits[changes >> shift & 15]), first));
            next += counts >> shift & 15;
            first = vaddq_u32(first, vdupq_n_u32(4));
        }
    }
    return next - edges;
}

/* Holds 16 keys in registers while every key passes by. A true comparison gives -1, so
 * subtracting it counts. */
static inline void rank_neon(const uint32_t *keys, size_t count, uint32_t *ranks) {
    for (size_t i = 0; i < count; i += 16) {
        uint32x4_t mine[4], smaller[4];
        for (int v = 0; v < 4; v++) {
            mine[v] = vld1q_u32(keys + i + 4 * v);
            smaller[v] = vdupq_n_u32(0);
        }
        for (size_t j = 0; j < count; j++)
            for (int v = 0; v < 4; v++)
                smaller[v] = vsubq_u32(smaller[v], vcgtq_u32(mine[v], vdupq_n_u32(keys[j])));
        for (int v = 0; v < 4; v++) vst1q_u32(ranks + i + 4 * v, smaller[v]);
    }
}

/* NEON shuffles bytes, so each position p in `set_bits` becomes the four bytes from 4 * p on. */
static inline size_t close_up_neon(uint32_t *items, size_t count) {
    static const uint32_t bit_of_place[4] = {1, 2, 4, 8};
    size_t done = 0, kept = 0;
    for (; done + 4 <= count; done += 4) {
        uint32x4_t four = vld1q_u32(items + done);
        uint32x4_t goes = vceqq_u32(four, vdupq_n_u32(UINT32_MAX));
        unsigned stays = vaddvq_u32(vbicq_u32(vld1q_u32(bit_of_place), goes));
        uint32x4_t order =
            vmlaq_n_u32(vdupq_n_u32(0x03020100), vld1q_u32(set_bits[stays]), 0x04040404);
        uint8x16_t closed = vqtbl1q_u8(vreinterpretq_u8_u32(four), vreinterpretq_u8_u32(order));
        vst1q_u32(items + kept, vreinterpretq_u32_u8(closed));
        kept += 0x4332322132212110 >> 4 * stays & 15; /* how many bits each pattern has */
    }
    return close_up_rest(items, count, done, kept);
}

#endif

#define classify_at(level) \
    DISPATCH(level, classify_avx2, classify_avx2, classify_neon, classify_portable)
#define find_edges_at(level) \
    DISPATCH(level, find_edges_avx512, find_edges_avx2, find_edges_neon, find_edges_portable)
#define rank_at(level) DISPATCH(level, rank_avx512, rank_avx2, rank_neon, rank_portable)
#define close_up_at(level) \
    DISPATCH(level, close_up_avx512, close_up_avx2, close_up_neon, close_up_portable)

#endif
