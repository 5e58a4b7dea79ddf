"""Turns a block of strings into keys of 12 bytes, and picks each one's slot in a hash table.

A key has three parts of four bytes: head, middle and tail. A string of up to 11 bytes is its own
key, padded with zeros, with its length in the last byte. A longer one has a 64-bit hash for its
head and middle, so two of them can share a key. Both hashes are seeded at random.
"""

from libc.string cimport memcpy

import os

from tfidf_cy._core.support.simd cimport close_up, level
from tfidf_cy._core.support.types cimport (
    NO_ID, bit_length, i32, load_prefix, load_u64, multiply_and_fold,
)


cdef extern from "simd.h" nogil:
    """
    FOR_EACH_LEVEL(make_short_keys)
    """
    void make_short_keys_at(int level, Starts* starts)


cdef enum:
    LONGEST_SHORT = 11  # bytes


cdef u64 SEED_A = int.from_bytes(os.urandom(8))
cdef u64 SEED_B = int.from_bytes(os.urandom(8))


cdef struct Starts:
    KeyBlock* block
    int spare_bits  # those of a 32-bit hash that a slot's number does not need
    u32[4 * BLOCK] parts  # 16 bytes from the start of each string, whatever its length


cdef void make_keys(KeyBlock* block, size_t n_slots) noexcept nogil:
    """Every string is first taken for a short one, and the long ones are then put right."""
    cdef const u8* text = block.text
    cdef const Span* spans = block.spans
    cdef size_t i, index, count = block.count
    cdef u64 hashed
    cdef Starts starts
    starts.block, starts.spare_bits = block, 33 - bit_length(n_slots)
    for i in range(count):
        memcpy(starts.parts + 4 * i, text + spans[i].start, 16)
    make_short_keys_at(level, &starts)
    block.n_long = close_up(block.long_ones, count)
    for i in range(block.n_long):
        index = block.long_ones[i]
        hashed = hash_long(text + spans[index].start, spans[index].end - spans[index].start)
        block.heads[index], block.middles[index] = hashed, hashed >> 32
        block.tails[index], block.slots[index] = LONG_KEY, hashed >> 32 >> starts.spare_bits


cdef void make_short_keys "make_short_keys"(void* job) noexcept nogil:
    cdef const Starts* starts = <Starts*>job
    cdef KeyBlock* block = starts.block
    cdef const Span* spans = block.spans
    cdef u32 head, middle, tail, length, state, spare_bits = starts.spare_bits
    cdef u32 seed = SEED_A, factor = SEED_B | 1
    cdef size_t i
    for i in range(block.count):
        length = min(<u32>(spans[i].end - spans[i].start), <u32>(LONGEST_SHORT + 1))
        head = first_bytes(starts.parts[4 * i], length)
        middle = first_bytes(starts.parts[4 * i + 1], length - 4)
        tail = first_bytes(starts.parts[4 * i + 2], length - 8) | length << 24
        block.heads[i], block.middles[i], block.tails[i] = head, middle, tail
        state = absorb(absorb(absorb(seed, tail, factor), middle, factor), head, factor)
        block.slots[i] = <u32>(state * 0x9E3779B1U) >> spare_bits
        block.long_ones[i] = <u32>i if length > LONGEST_SHORT else NO_ID


cdef inline u32 first_bytes(u32 part, i32 count) noexcept nogil:
    """The part with zeros after `count` bytes, which may be more than four or less than none."""
    # C leaves a shift by all 32 bits undefined, so the mask is shifted twice by half as much.
    cdef i32 half = 4 * max(min(count, <i32>4), <i32>0)
    return part & ~(<u32>-1 << half << half)


cdef inline u32 absorb(u32 state, u32 part, u32 odd_factor) noexcept nogil:
    """A product's low bits ignore its factors' high ones, so its upper half is folded in."""
    state = (state ^ part) * odd_factor
    return state ^ state >> 16


cdef inline u64 hash_long(const u8* text, size_t length) noexcept nogil:
    cdef u64 state = SEED_B ^ length
    cdef size_t at = 0
    while at + 16 < length:
        state = multiply_and_fold(load_u64(text + at) ^ SEED_A, load_u64(text + at + 8) ^ state)
        at += 16
    return multiply_and_fold(
        load_prefix(text + at, length - at) ^ SEED_A, load_u64(text + length - 8) ^ state
    )
