cimport cython

from tfidf_cy._core.buffers cimport Buffer
from tfidf_cy._core.weighting cimport Norm


@cython.final
cdef class Assembler:
    cdef list owners  # each block's Counts and Weighting
    cdef Buffer blocks
    cdef size_t n_columns
    cdef Norm norm
    cdef int type_number
    cdef object writer

    cpdef object assemble(self, object n_threads)
