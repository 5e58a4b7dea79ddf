"""The choice of instruction set: the best that the processor has, unless a test says otherwise."""

ctypedef void (*Classify)(const u8*, size_t, const u8*, u64*) noexcept nogil
ctypedef size_t (*FindEdges)(const u64*, size_t, u64, u32, u32*) noexcept nogil
ctypedef void (*Rank)(const u32*, size_t, u32*) noexcept nogil
ctypedef size_t (*CloseUp)(u32*, size_t) noexcept nogil

cdef extern from "vector_routines.h" nogil:
    const char* LEVEL_NAMES
    int best_level()
    Classify classify_at(int level)
    FindEdges find_edges_at(int level)
    Rank rank_at(int level)
    CloseUp close_up_at(int level)

level = best_level()

SUPPORTED = tuple(LEVEL_NAMES.decode("ascii").split()[:level + 1])


def use(str instruction_set):
    """Switch the process to one of SUPPORTED."""
    global level
    level = SUPPORTED.index(instruction_set)


cdef void classify(const u8* text, size_t blocks, const u8* members, u64* masks) noexcept nogil:
    classify_at(level)(text, blocks, members, masks)


cdef size_t find_edges(
    const u64* masks, size_t blocks, u64 carry, u32 offset, u32* edges
) noexcept nogil:
    return find_edges_at(level)(masks, blocks, carry, offset, edges)


cdef void rank(const u32* keys, size_t count, u32* ranks) noexcept nogil:
    rank_at(level)(keys, count, ranks)


cdef size_t close_up(u32* items, size_t count) noexcept nogil:
    return close_up_at(level)(items, count)
