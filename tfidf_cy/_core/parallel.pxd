from tfidf_cy._core.types cimport unlikely


cdef class Worker:
    cdef int run(self, size_t task) except -1 nogil


cdef size_t count_workers(size_t n_tasks, object n_threads) except 0
cdef int run_tasks(list workers, size_t n_tasks) except -1
cdef int checkpoint() except -1 with gil


cdef inline int poll(size_t step) except -1 nogil:
    """Call at each step of a loop that one huge input can make long, so that Ctrl-C ends it."""
    if unlikely(step & 0xFFFFF == 0xFFFFF):
        checkpoint()
    return 0


cdef inline int poll_after(size_t n_steps) except -1 nogil:
    """The same for a loop too tight to hold a test."""
    if unlikely(n_steps > 0xFFFFF):
        checkpoint()
    return 0
