/* Sorts and counts 32-bit keys with AVX2 or AVX-512, by Batcher's bitonic network.
 *
 * A network compares fixed pairs of places whatever the keys are, so it has no branch to mispredict
 * and compares whole vectors at once. To merge two sorted runs, it compares each key of the first
 * with its mirror image in the second. That leaves the smaller half of the keys on the left, and
 * each half is then put in order by comparing at half the distance, again and again.
 *
 * Every comparison puts the smaller key first. So the keys need not fill a power of two: the
 * missing ones count as larger than all others, and comparisons with them are left out.
 *
 * The sorts in counts.pyx are its portable twins. */
#ifndef TFIDF_CY_SORTING_NETWORK_H
#define TFIDF_CY_SORTING_NETWORK_H

#include "simd.h"

/* Writes each distinct key with its count, as two 32-bit numbers, in rising order, and gives how
 * many there are. `spare` has room for the keys. All three arrays may be overrun by 128 bytes. */
typedef size_t (*CountByNetwork)(const uint32_t *keys, size_t n_keys, uint32_t *spare,
                                 void *counted);

#ifdef ON_X86
#include "network_avx2.h"
#include "network_avx512.h"

/* Defines count_by_network_SET from the steps that an instruction set's header supplies:
 *
 *   load_vector      vector i of the keys, with UINT32_MAX for any that are missing
 *   sort_vector      its lanes in order
 *   mirror           its lanes in reverse
 *   compare_vectors  each lane's smaller key to the earlier vector, and its larger to the later
 *   finish_vector    the comparisons of a merge that lie within one vector
 *   count_sorted     the result, from the sorted vectors
 *
 * merge_runs merges sorted runs of `run` vectors two by two. The later half of a merge is left
 * mirrored within each vector, which the steps that follow put right at no cost. Given a fixed
 * number of vectors, the compiler unrolls the loops and keeps them in registers. */
#define DEFINE_NETWORK(set, FOR_SET, Vector, LANES) \
    FOR_SET void merge_runs_##set(Vector *vectors, size_t n_vectors, size_t run) { \
        for (size_t middle = run; middle < n_vectors; middle += 2 * run) \
            for (size_t i = 0; i < run && middle + i < n_vectors; i++) { \
                Vector *later = vectors + middle + i; \
                compare_vectors_##set(vectors + middle - 1 - i, later, mirror_##set(*later)); \
            } \
        for (size_t distance = run / 2; distance; distance /= 2) \
            for (size_t i = distance; i < n_vectors; i = (i + 1) | distance) \
                compare_vectors_##set(vectors + i - distance, vectors + i, vectors[i]); \
        for (size_t i = 0; i < n_vectors; i++) vectors[i] = finish_vector_##set(vectors[i]); \
    } \
\
    FOR_SET size_t count_in_##set(const uint32_t *keys, size_t n_keys, Vector *vectors, \
                                  size_t n_vectors, void *counted) { \
        for (size_t i = 0; i < n_vectors; i++) \
            vectors[i] = sort_vector_##set(load_vector_##set(keys, i, n_keys)); \
        for (size_t run = 1; run < n_vectors; run *= 2) merge_runs_##set(vectors, n_vectors, run); \
        return count_sorted_##set(vectors, n_vectors, n_keys, (uint64_t *)counted); \
    } \
\
    FOR_SET INLINE_ALL_CALLS size_t count_by_network_##set(const uint32_t *keys, size_t n_keys, \
                                                           uint32_t *spare, void *counted) { \
        Vector few[16 / LANES], some[32 / LANES], many[64 / LANES]; \
        if (n_keys <= 16) return count_in_##set(keys, n_keys, few, 16 / LANES, counted); \
        if (n_keys <= 32) return count_in_##set(keys, n_keys, some, 32 / LANES, counted); \
        if (n_keys <= 64) return count_in_##set(keys, n_keys, many, 64 / LANES, counted); \
        Vector *aligned = (Vector *)((char *)spare + (0 - (size_t)spare) % 64); \
        return count_in_##set(keys, n_keys, aligned, (n_keys + LANES - 1) / LANES, counted); \
    }

DEFINE_NETWORK(avx2, FOR_AVX2, __m256i, 8)
DEFINE_NETWORK(avx512, FOR_AVX512, __m512i, 16)
#endif

/* NULL where the level has none. */
static inline CountByNetwork count_by_network_at(int level) {
    return DISPATCH(level, count_by_network_avx512, count_by_network_avx2, NULL, NULL);
}

#endif
