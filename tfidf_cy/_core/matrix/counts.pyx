"""Turns a document's keys into a row: its distinct columns in order, with their counts.

The keys are sorted, and runs of equal ones are counted. With AVX2 or AVX-512 a sorting network
does both for all but huge rows. Otherwise a short row is sorted by rank and a long one by radix.
None of these needs memory or time that grows with the number of columns. A count takes 31 bits.
"""

cimport cython
from libc.string cimport memcpy, memset

import numpy as np

from tfidf_cy._core.support.arena cimport keep, room_for_row
from tfidf_cy._core.support.buffers cimport as_i64, extend, scratch
from tfidf_cy._core.support.parallel cimport POLL_STEPS, poll
from tfidf_cy._core.support.simd cimport level, rank
from tfidf_cy._core.support.types cimport bit_length, i64, u64

ctypedef size_t (*CountByNetwork)(const u32*, size_t, u32*, void*) noexcept nogil

cdef extern from "sorting_network.h" nogil:
    CountByNetwork count_by_network_at(int level)


cpdef enum:
    SHORT_ROW = 192  # up to here, comparing every pair of keys beats a radix sort
    LONGEST_FOR_NETWORK = 8192  # past this, the keys no longer fit in the first cache


cdef enum:
    WIDEST_DIGIT = 11  # bits


@cython.final
cdef class Counts:
    """A count matrix whose rows lie wherever their threads wrote them."""

    def __cinit__(self, size_t n_columns):
        self.n_columns, self.rows, self.arenas = n_columns, Buffer(sizeof(Row)), []

    def __len__(self):
        return self.rows.size

    cdef int discard_rows_before(self, size_t end) except -1:
        """Free the memory that only those rows use. They must not be read again."""
        cdef Arena arena
        for arena in self.arenas:
            arena.free_rows_before(end)
        return 0

    def column_totals(self):
        """Each column's document frequency and total count."""
        cdef Buffer totals = Buffer(sizeof(i64), 2 * self.n_columns)
        cdef i64* pairs = as_i64(totals)
        cdef Entry entry
        cdef Row row
        with nogil:
            for row in row_at(self, 0)[:self.rows.size]:
                for entry in row.entries[:row.length]:
                    pairs[2 * <size_t>entry.column] += 1
                    pairs[2 * <size_t>entry.column + 1] += entry.count
        return totals.as_array(np.int64).reshape(-1, 2).T

    def values(self):
        """The counts as float32, in the order of a CSR matrix's values."""
        cdef size_t i, n_entries = 0
        cdef Row row
        for row in row_at(self, 0)[:self.rows.size]:
            n_entries += row.length
        cdef Buffer values = Buffer(sizeof(float))
        cdef float* place = <float*>extend(values, n_entries)
        with nogil:
            for row in row_at(self, 0)[:self.rows.size]:
                prefetch_entries(row.entries, row.length)
                for i in range(row.length):
                    place[i] = row.entries[i].count
                place += row.length
        return values.as_array(np.float32)

    def total_unknown_length(self):
        cdef double total = 0
        cdef Row row
        for row in row_at(self, 0)[:self.rows.size]:
            total += row.unknown_length
        return total


@cython.final
cdef class RowCounter:
    """Writes rows of a Counts for one thread, in rising order.

    With `is_signed`, a key is twice its column, plus one if it is to be subtracted.
    """

    def __cinit__(self, Counts counts not None, bint is_signed=False):
        self.is_signed = is_signed
        self.key_bits = bit_length(counts.n_columns - 1) + is_signed
        self.spare = Buffer(sizeof(u32))
        self.restart(counts)

    cdef int restart(self, Counts counts) except -1:
        """Go on to another Counts, or with None let go of the last one."""
        self.counts, self.arena = counts, None
        if counts is not None:
            self.arena = Arena()
            counts.arenas.append(self.arena)
        return 0

    cdef int count(self, size_t row, u32* keys, size_t n_keys) except -1 nogil:
        """`keys` lies in a Buffer, and is overwritten."""
        # Counting by rank needs room for every key, and the others for every distinct one.
        cdef size_t most = min(n_keys, max(<size_t>SHORT_ROW, <size_t>1 << self.key_bits))
        cdef Entry* entries = <Entry*>room_for_row(self.arena, most * sizeof(Entry), row)
        cdef u32* spare = <u32*>scratch(self.spare, n_keys)
        cdef CountByNetwork count_by_network = count_by_network_at(level)
        cdef size_t length
        prefetch_entries(entries, n_keys)
        if count_by_network != NULL and n_keys <= LONGEST_FOR_NETWORK:
            length = count_by_network(keys, n_keys, spare, entries)
        elif n_keys <= SHORT_ROW:
            length = count_by_rank(keys, n_keys, entries)
        else:
            length = count_runs(radix_sort(keys, spare, n_keys, self.key_bits), n_keys, entries)
        if self.is_signed:
            length = combine_signs(entries, length)
        keep(self.arena, length * sizeof(Entry))
        row_at(self.counts, row)[0] = Row(entries, length, 0)
        return 0


cdef inline size_t count_by_rank(const u32* keys, size_t n_keys, Entry* entries) noexcept nogil:
    """A key's rank is the number of smaller keys, and so its place in sorted order. Equal keys
    share a place and count up there, which leaves gaps after it to close."""
    cdef u32[SHORT_ROW + 32] ranks
    cdef u64[SHORT_ROW] places  # each an Entry as one number, with the count in its upper half
    cdef size_t i, length = 0
    memset(places, 0, n_keys * sizeof(u64))
    rank(keys, n_keys, ranks)
    for i in range(n_keys):
        places[ranks[i]] = places[ranks[i]] + (<u64>1 << 32) | keys[i]
    for i in range(n_keys):
        memcpy(entries + length, places + i, sizeof(Entry))
        length += places[i] != 0
    return length


cdef u32* radix_sort(u32* keys, u32* spare, size_t n_keys, int key_bits) except NULL nogil:
    """Returns whichever of the two arrays ends up sorted."""
    cdef int widest = min(bit_length(n_keys) + 1, <int>WIDEST_DIGIT)
    cdef int n_passes = (key_bits + widest - 1) // widest
    cdef int shift = 0, digit_bits = (key_bits + n_passes - 1) // n_passes
    cdef size_t mask = (1 << digit_bits) - 1
    cdef size_t[1 << WIDEST_DIGIT] starts
    cdef size_t i, total
    if n_keys >= POLL_STEPS:  # touch `spare` in order, or all its page faults come between polls
        for i in range(n_keys):
            poll(i)
            spare[i] = 0
    while shift < key_bits:
        memset(starts, 0, (mask + 1) * sizeof(size_t))
        for i in range(n_keys):
            poll(i)
            starts[keys[i] >> shift & mask] += 1
        total = 0
        for i in range(mask + 1):
            starts[i], total = total, total + starts[i]
        for i in range(n_keys):
            poll(i)
            spare[starts[keys[i] >> shift & mask]] = keys[i]
            starts[keys[i] >> shift & mask] += 1
        keys, spare = spare, keys
        shift += digit_bits
    return keys


cdef inline size_t count_runs(const u32* keys, size_t n_keys, Entry* entries) except 0 nogil:
    """Count sorted keys. Each rewrites the entry of its run of equal keys with the count so far,
    which spares a branch on where runs end."""
    cdef size_t i, last = 0
    cdef u32 is_new, count = 0, previous = keys[0]
    for i in range(n_keys):
        poll(i)
        is_new = keys[i] != previous
        last += is_new
        count = (count & (is_new - 1)) + 1  # the mask restarts the count at a new key
        previous = keys[i]
        entries[last] = Entry(previous, count)
    return last + 1


cdef inline size_t combine_signs(Entry* entries, size_t length) noexcept nogil:
    """Turn signed keys into columns. Counts that cancel stay as a stored zero, as in scikit-learn.

    A column with both signs is rare, so the first loop only looks out for one.
    """
    cdef size_t i, n_kept = 0
    cdef u32 key, previous = <u32>-1
    cdef bint has_both_signs = False
    for i in range(length):
        key = entries[i].column
        entries[i] = Entry(key >> 1, entries[i].count * (1 - 2 * <i32>(key & 1)))
        has_both_signs |= key >> 1 == previous
        previous = key >> 1
    if not has_both_signs:
        return length
    for i in range(length):
        if n_kept and entries[n_kept - 1].column == entries[i].column:
            entries[n_kept - 1].count += entries[i].count
        else:
            entries[n_kept] = entries[i]
            n_kept += 1
    return n_kept
