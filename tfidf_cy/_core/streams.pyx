"""A batch of documents as term ids: all that a fit keeps of the text once it has read it.

Each thread numbers terms in a vocabulary of its own. Rather than rewrite the ids when those are
merged or pruned, a reader passes them through a Relabelling.
"""

cimport cython
cimport numpy as cnp

import numpy as np

from tfidf_cy._core.buffers cimport extend

cnp.import_array()


@cython.final
cdef class Stream:
    """One Piece for each task of the batch, and one Buffer for each thread.

    Between uses, the items of `buffers` may be swapped for equal ones, as when they go to disk.
    """

    def __cinit__(self, size_t n_tasks, size_t n_owners):
        self.pieces = Buffer(sizeof(Piece), n_tasks)
        self.buffers = [Buffer(sizeof(u32)) for _ in range(n_owners)]
        self.addresses = Buffer(sizeof(u32*), n_owners)

    cdef int locate(self) except -1:
        cdef size_t owner
        for owner in range(self.addresses.size):
            (<void**>self.addresses.data)[owner] = (<Buffer?>self.buffers[owner]).data
        return 0


@cython.final
cdef class Relabelling:
    """For each thread, an int32 array from its ids to labels. A label of -1 drops the term."""

    def __cinit__(self, arrays):
        cdef cnp.ndarray labels
        self.arrays = [np.ascontiguousarray(array, np.int32) for array in arrays]
        self.addresses = Buffer(sizeof(u32*))
        for labels in self.arrays:
            (<void**>extend(self.addresses, 1))[0] = cnp.PyArray_DATA(labels)

    def then(self, labels):
        """This followed by `labels`, an int32 array that ends with a -1 for the dropped terms."""
        return Relabelling([labels.take(array) for array in self.arrays])
