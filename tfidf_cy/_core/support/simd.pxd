from tfidf_cy._core.support.types cimport u8, u32, u64

# The instruction set in use, for a loop that simd.h copies FOR_EACH_LEVEL.
cdef int level

# One bit a byte, 64 bytes a block: set for the ASCII members and for every non-ASCII byte.
cdef void classify(const u8* text, size_t blocks, const u8* members, u64* masks) noexcept nogil

# The positions where runs of set bits start and end, each plus `offset`. Gives how many. `carry` is
# the bit before the first.
cdef size_t find_edges(
    const u64* masks, size_t blocks, u64 carry, u32 offset, u32* edges
) noexcept nogil

# For each key, how many keys are smaller. Quadratic, but free of branches.
cdef void rank(const u32* keys, size_t count, u32* ranks) noexcept nogil

# Move the items other than NO_ID to the front, in order, and give how many. The rest are spoilt.
cdef size_t close_up(u32* items, size_t count) noexcept nogil
