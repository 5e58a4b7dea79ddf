"""Fixed-width types, and the machine operations that C has no operator for."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

ctypedef uint8_t u8
ctypedef uint32_t u32
ctypedef uint64_t u64
ctypedef int32_t i32
ctypedef int64_t i64


cdef extern from "compiler.h" nogil:
    # The id of a term that is unknown or dropped. As an int32 it reads -1.
    const u32 NO_ID "UINT32_MAX"

    void prefetch "PREFETCH"(const void* address)  # never faults, whatever the address
    int leading_zeros(u64 nonzero)
    int trailing_zeros(u64 nonzero)
    int count_bits(u64 value)
    u64 swap_bytes(u64 value)
    u64 multiply_high(u64 a, u64 b)  # the upper half of the 128-bit product
    u64 multiply_and_fold(u64 a, u64 b)  # its two halves, combined by exclusive or
    bint unlikely(bint condition)  # Cython's own hint that a branch is seldom taken


cdef enum:
    # How many items ahead a loop prefetches. It may read that far into a Buffer's padding.
    AHEAD = 56


cdef struct Span:
    u32 start
    u32 end


cdef inline u64 load_u64(const u8* address) noexcept nogil:
    """Eight bytes from any address, aligned or not. The first becomes the lowest."""
    cdef u64 value = 0
    memcpy(&value, address, 8)
    return value


cdef inline u64 load_prefix(const u8* address, size_t length) noexcept nogil:
    """The first `length` of the eight bytes at the address, with zeros in place of the rest."""
    # C leaves a shift by all 64 bits undefined, so the mask is shifted twice by half as much.
    cdef size_t half = 4 * min(length, <size_t>8)
    return load_u64(address) & ~(<u64>-1 << half << half)


cdef inline u64 top_bits(u64 eight_bytes) noexcept nogil:
    """The highest bit of each byte, gathered in one byte."""
    # The factor has every seventh bit set, so the product is a sum of shifted copies, in which
    # the bit of byte i lands on bit 56 + i and no two bits collide.
    return (eight_bytes & 0x8080808080808080ULL) * 0x0002040810204081ULL >> 56


cdef inline int bit_length(u64 value) noexcept nogil:
    """Like `int.bit_length`, but zero takes one bit."""
    return 64 - leading_zeros(value | 1)
