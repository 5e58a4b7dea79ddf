"""The growable array in which every kernel keeps its memory, and the only place that allocates.

Large buffers are mapped on huge pages: faulting in small pages would cost more than most kernels
do, and unmapping gives the memory back at once.
"""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from libc.stdlib cimport calloc, free
from posix.mman cimport (
    MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE, madvise, mmap, munmap,
)

cdef extern from *:
    """
    #ifndef MADV_HUGEPAGE
    #define MADV_HUGEPAGE MADV_NORMAL
    #endif
    #ifdef __SANITIZE_ADDRESS__  /* AddressSanitizer guards the heap only */
    #define MAPPED_FROM SIZE_MAX
    #else
    #define MAPPED_FROM (1 << 20)
    #endif
    """
    const int MADV_HUGEPAGE
    const size_t MAPPED_FROM

cdef size_t HUGE_PAGE = 2 << 20


cdef void* map_huge_pages(size_t length) noexcept nogil:
    cdef u8* mapped = <u8*>mmap(
        NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0
    )
    if mapped == MAP_FAILED:
        return NULL
    cdef size_t lead = -<size_t>mapped % HUGE_PAGE
    if lead:
        munmap(mapped, lead)
    munmap(mapped + lead + length, HUGE_PAGE - lead)
    madvise(mapped + lead, length, MADV_HUGEPAGE)
    return mapped + lead


cdef int out_of_memory(size_t length) except -1 with gil:
    raise MemoryError(f"tfidf_cy could not allocate {length:,} bytes")


@cython.final
@cython.no_gc
cdef class Buffer:
    """`size` zeroed items of `item_size` bytes. Python sees them through the buffer protocol,
    and must drop that view before the buffer grows or is released."""

    def __cinit__(self, size_t item_size, size_t size=0):
        self.item_size = item_size
        if size:
            self.reset_to_zeros(size)

    def __dealloc__(self):
        self.release()

    def __getbuffer__(self, Py_buffer* view, int flags):
        if self.data == NULL:
            self.grow(0)
        PyBuffer_FillInfo(view, self, self.data, self.size * self.item_size, False, flags)

    @property
    def resident_bytes(self):
        """About how much memory it occupies. Of a mapping, only the pages that were written."""
        cdef size_t used = self.size * self.item_size
        return used + -used % HUGE_PAGE if self.allocated_bytes >= MAPPED_FROM else used

    cdef int grow(self, size_t capacity) except -1 nogil:
        """Move to zeroed memory of at least twice the size. A failure changes nothing."""
        cdef size_t length = max(capacity + 1, 2 * self.capacity) * self.item_size + PADDING
        cdef size_t size = self.size
        cdef void* data
        if length >= MAPPED_FROM:
            length += -length % HUGE_PAGE
            data = map_huge_pages(length)
        else:
            data = calloc(length, 1)
        if data == NULL:
            out_of_memory(length)
        if size:
            memcpy(data, self.data, size * self.item_size)
        self.release()
        self.data, self.size, self.allocated_bytes = data, size, length
        self.capacity = (length - PADDING) // self.item_size
        return 0

    cdef int reset_to_zeros(self, size_t size) except -1 nogil:
        self.release()
        self.grow(size)
        self.size = size
        return 0

    cdef void release(self) noexcept nogil:
        if self.allocated_bytes >= MAPPED_FROM:
            munmap(self.data, self.allocated_bytes)
        else:
            free(self.data)
        self.data = NULL
        self.size = self.capacity = self.allocated_bytes = 0

    cdef void swap(self, Buffer other) noexcept nogil:
        self.data, other.data = other.data, self.data
        self.size, other.size = other.size, self.size
        self.capacity, other.capacity = other.capacity, self.capacity
        self.allocated_bytes, other.allocated_bytes = other.allocated_bytes, self.allocated_bytes
