cimport cython

from tfidf_cy._core.buffers cimport Buffer
from tfidf_cy._core.tokens cimport Tokens


@cython.final
cdef class Joiner:
    cdef Buffer separator
    cdef size_t min_n
    cdef size_t max_n
    cdef Buffer prefix_bits  # empty if every n-gram is wanted
    cdef int shift

    cdef int join(self, Tokens words, Tokens spare) except -1 nogil
