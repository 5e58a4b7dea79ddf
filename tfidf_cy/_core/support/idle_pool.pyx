"""Keeps objects between calls, such as scratch memory, for any number of threads with or without
a GIL.

There are 64 shelves of one object each. A thread starts its search at a shelf of its own, and so
tends to get back the object that is still in its core's cache, without writing to any memory that
another thread uses. With one shared stack, every call would pull the object from another core.
"""

cimport cython
from cpython.pythread cimport PyThread_get_thread_ident

from tfidf_cy._core.support.types cimport u8, u64


cdef enum:
    SHELF_BITS = 6
    N_SHELVES = 1 << SHELF_BITS


@cython.final
cdef class Shelf:
    cdef object item
    cdef u8[128] spacing  # so that two shelves never share a cache line


@cython.final
cdef class IdlePool:
    def __cinit__(self):
        self.shelves = tuple([Shelf() for _ in range(N_SHELVES)])

    cdef object take(self):
        cdef size_t step, first = own_shelf()
        cdef Shelf shelf
        for step in range(<size_t>N_SHELVES):
            shelf = <Shelf>self.shelves[(first + step) % N_SHELVES]
            with cython.critical_section(shelf):
                item, shelf.item = shelf.item, None
            if item is not None:
                return item
        return None

    cdef int give_back(self, object item) except -1:
        cdef size_t step, first = own_shelf()
        cdef Shelf shelf
        for step in range(<size_t>N_SHELVES):
            shelf = <Shelf>self.shelves[(first + step) % N_SHELVES]
            with cython.critical_section(shelf):
                if shelf.item is None:
                    shelf.item = item
                    return 0
        return 0


cdef inline size_t own_shelf() noexcept:
    """Threads' numbers are addresses that differ in their middle bits. Multiplying by 2**64 over
    the golden ratio spreads those differences to the top bits."""
    return <u64>PyThread_get_thread_ident() * 0x9E3779B97F4A7C15ULL >> (64 - SHELF_BITS)
