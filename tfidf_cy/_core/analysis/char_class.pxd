cimport cython

from tfidf_cy._core.analysis.char_pairs cimport Pairs
from tfidf_cy._core.analysis.char_table cimport CharTable
from tfidf_cy._core.support.types cimport Span, trailing_zeros, u8, u32, u64


@cython.final
cdef class CharClass:
    cdef CharTable kinds
    cdef Pairs pairs  # or None
    cdef u8[16] ascii_members  # as `classify` takes them

    cdef int mark(self, const u8* text, size_t length, bint is_ascii, u64* masks) except -1 nogil
    cdef int mark_non_ascii(self, const u8* text, size_t length, u64* masks) except -1 nogil


cdef Py_ssize_t find_runs(const u64* masks, size_t n_masks, u32 start, Span* runs) except -1 nogil
cdef void mark_changes(u64* masks, size_t n_masks) noexcept nogil


cdef inline size_t count_masks(size_t length) noexcept nogil:
    """Enough for the position after the text as well, whose bit is always clear."""
    return length // 64 + 1


cdef inline bint is_set(const u64* masks, size_t position) noexcept nogil:
    return masks[position // 64] >> position % 64 & 1


cdef inline size_t next_bit(const u64* masks, size_t at, size_t limit, bint value) noexcept nogil:
    """The first position from `at` on whose bit has the value, or else one from `limit` on."""
    cdef u64 flip = 0 if value else <u64>-1
    cdef u64 found = (masks[at // 64] ^ flip) >> at % 64
    while not found:
        at = (at | 63) + 1
        if at >= limit:
            return at
        found = masks[at // 64] ^ flip
    return at + trailing_zeros(found)


cdef inline void clear_bit(u64* masks, size_t position) noexcept nogil:
    masks[position // 64] &= ~(<u64>1 << position % 64)
