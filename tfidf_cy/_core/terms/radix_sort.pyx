"""Sorts terms by their bytes, which is code-point order, and marks the repeats.

It is a radix sort from the first byte, on one thread. A Record carries seven bytes of its term as
a key, so the text itself is read only to tell apart terms that agree in all of those.
"""

cimport cython
from libc.stdint cimport UINT32_MAX
from libc.string cimport memcpy, memset

from tfidf_cy._core.support.buffers cimport extend, room
from tfidf_cy._core.support.parallel cimport POLL_STEPS, poll, poll_after
from tfidf_cy._core.support.simd cimport rank
from tfidf_cy._core.support.types cimport AHEAD, leading_zeros, prefetch


cpdef enum:
    INDEX_BITS = 7
    SHORT_RANGE = 1 << INDEX_BITS  # up to here, comparing every pair of keys is faster


cdef struct Range:
    size_t first
    size_t count
    size_t depth  # its terms agree up to this byte, and their keys start there


@cython.final
cdef class RecordSorter:
    def __cinit__(self):
        self.spare = Buffer(sizeof(Record))
        # The Ranges still to sort. Recursion would overflow C's stack on long shared prefixes.
        self.pending = Buffer(sizeof(Range))

    cdef int sort(self, Record* records, size_t count) except -1 nogil:
        """Each record's key must be the `sort_key` of its whole text."""
        cdef Range part
        cdef size_t n_moved = 0
        self.records = records
        self.spare.reset(count)
        push(self, Range(0, count, 0))
        while self.pending.size:
            self.pending.size -= 1
            part = (<Range*>self.pending.data)[self.pending.size]
            split(self, part)
            n_moved = n_moved % POLL_STEPS + part.count
            poll_after(n_moved)
        return 0


cdef inline int push(RecordSorter sorter, Range part) except -1 nogil:
    if part.count > 1:
        (<Range*>extend(sorter.pending, 1))[0] = part
    return 0


cdef inline int split(RecordSorter sorter, Range part) except -1 nogil:
    """Order the range by some of the bits in which its keys differ, and push what still ties."""
    cdef const Record* records = sorter.records + part.first
    cdef u64 differences = 0
    cdef size_t i
    for i in range(part.count):
        differences |= records[i].key ^ records[0].key
    if differences == 0:
        return settle_equal_keys(sorter, part)
    if part.count <= SHORT_RANGE:
        return split_by_rank(sorter, part, leading_zeros(differences))
    return split_by_byte(sorter, part, differences)


cdef int split_by_byte(RecordSorter sorter, Range part, u64 differences) except -1 nogil:
    cdef Record* records = sorter.records + part.first
    cdef Record* spare = <Record*>sorter.spare.data
    cdef size_t i, start = 0
    cdef u32[256] ends
    cdef int shift = 56 - leading_zeros(differences) // 8 * 8
    # The bits in which no keys differ bound that byte's values, and so shorten the loops over them.
    cdef size_t lowest = (records[0].key & ~differences) >> shift & 0xFF
    cdef size_t highest = (records[0].key | differences) >> shift & 0xFF
    memset(ends, 0, sizeof(ends))
    for i in range(part.count):
        ends[records[i].key >> shift & 0xFF] += 1
    for i in range(lowest, highest + 1):
        ends[i], start = start, start + ends[i]
    for i in range(part.count):
        poll(i)
        spare[ends[records[i].key >> shift & 0xFF]] = records[i]
        ends[records[i].key >> shift & 0xFF] += 1
    memcpy(records, spare, part.count * sizeof(Record))
    start = 0
    for i in range(lowest, highest + 1):
        push(sorter, Range(part.first + start, ends[i] - start, part.depth))
        start = ends[i]
    return 0


cdef int split_by_rank(RecordSorter sorter, Range part, int n_equal_bits) except -1 nogil:
    """Orders by the next 25 bits, with no branch for the processor to mispredict.

    Below those bits stands the record's index, so that no two ranks are equal.
    """
    cdef Record* records = sorter.records + part.first
    cdef Record* spare = <Record*>sorter.spare.data
    cdef u32[SHORT_RANGE + 32] keys, ranks, ordered
    cdef size_t i, start = 0
    keys[0] = 0  # GCC cannot tell that a Range is never empty, and would warn
    for i in range(part.count):
        keys[i] = records[i].key << n_equal_bits >> (32 + INDEX_BITS) << INDEX_BITS | i
        spare[i] = records[i]
    rank(keys, part.count, ranks)
    for i in range(part.count):
        records[ranks[i]], ordered[ranks[i]] = spare[i], keys[i] >> INDEX_BITS
    ordered[part.count] = UINT32_MAX
    # Each run of ties is written as a Range, but kept only if it has ended and has two records.
    cdef Range* ties = <Range*>room(sorter.pending, part.count)
    cdef size_t n_ties = 0, has_ended
    for i in range(1, part.count + 1):
        ties[n_ties] = Range(part.first + start, i - start, part.depth)
        has_ended = ordered[i] != ordered[i - 1]
        n_ties += has_ended & (i - start > 1)
        start += (i - start) * has_ended
    sorter.pending.size += n_ties
    return 0


cdef inline int settle_equal_keys(RecordSorter sorter, Range part) except -1 nogil:
    """If the terms end within their keys, they are equal. Otherwise their next bytes decide."""
    cdef Record* records = sorter.records + part.first
    cdef size_t i, depth = part.depth + KEY_BYTES
    if records[0].length <= depth:
        for i in range(1, part.count):
            records[i].text = NULL
        return 0
    for i in range(part.count):
        poll(i)
        if i + AHEAD < part.count:
            prefetch(records[i + AHEAD].text + depth)
        records[i].key = sort_key(records[i].text + depth, records[i].length - depth)
    return push(sorter, Range(part.first, part.count, depth))
