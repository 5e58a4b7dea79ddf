cimport cython
from libc.string cimport memcpy

from tfidf_cy._core.support.types cimport Span, i32, i64, u8, u32, u64, unlikely


cdef enum:
    # Bytes past any Buffer's capacity that kernels may read and overwrite.
    PADDING = 512


@cython.final
@cython.no_gc
cdef class Buffer:
    cdef void* data
    cdef readonly size_t size  # in items, as is the capacity
    cdef size_t capacity
    cdef size_t needed  # the capacity last asked for, which tells how much has been written
    cdef readonly size_t item_size
    cdef size_t allocated_bytes
    cdef u8[128] spacing  # so that two threads' Buffers never share a cache line

    cdef int grow(self, size_t capacity) except -1 nogil
    cdef int move(self, size_t capacity, bint must_be_zero) except -1 nogil
    cdef int reset(self, size_t size) except -1 nogil
    cdef int reset_to_zeros(self, size_t size) except -1 nogil
    cdef void release(self) noexcept nogil
    cdef void swap(self, Buffer other) noexcept nogil


# A Buffer's items by type. A module with a struct of its own has one such function for it.
cdef inline u8* as_u8(Buffer buffer) noexcept nogil:
    return <u8*>buffer.data


cdef inline u32* as_u32(Buffer buffer) noexcept nogil:
    return <u32*>buffer.data


cdef inline i32* as_i32(Buffer buffer) noexcept nogil:
    return <i32*>buffer.data


cdef inline u64* as_u64(Buffer buffer) noexcept nogil:
    return <u64*>buffer.data


cdef inline i64* as_i64(Buffer buffer) noexcept nogil:
    return <i64*>buffer.data


cdef inline size_t* as_sizes(Buffer buffer) noexcept nogil:
    return <size_t*>buffer.data


cdef inline double* as_doubles(Buffer buffer) noexcept nogil:
    return <double*>buffer.data


cdef inline Span* as_spans(Buffer buffer) noexcept nogil:
    return <Span*>buffer.data


cdef inline void* room(Buffer buffer, size_t extra) except NULL nogil:
    """The buffer's end, with space for `extra` items. Earlier pointers into it may now dangle."""
    if unlikely(buffer.size + extra >= buffer.capacity):
        buffer.grow(buffer.size + extra)
    return <u8*>buffer.data + buffer.size * buffer.item_size


cdef inline void* extend(Buffer buffer, size_t extra) except NULL nogil:
    """Like `room`, and counts the items as written."""
    cdef void* end = room(buffer, extra)
    buffer.size += extra
    return end


cdef inline void* scratch(Buffer buffer, size_t size) except NULL nogil:
    """Discard the contents and give space for `size` items."""
    buffer.size = 0
    return room(buffer, size)


cdef inline void copy_padded(u8* target, const u8* source, size_t length) noexcept nogil:
    """Copy between Buffers. A short text is moved as 32 bytes, which needs no call or loop. The
    surplus is read from, and written to, whatever follows: at worst, the padding."""
    cdef u8[32] word
    if length <= 32:
        memcpy(word, source, 32)
        memcpy(target, word, 32)
    else:
        memcpy(target, source, length)


cdef inline void copy_within(
    u8* target, const u8* limit, const u8* source, size_t length
) noexcept nogil:
    """The same where nothing may be written at or past `limit`, since another thread owns it."""
    if limit - target >= 32:
        copy_padded(target, source, length)
    else:
        memcpy(target, source, length)
