"""A hash table from strings to dense ids, with open addressing and linear probing.

A slot takes 16 bytes: a key (see `keys`) and an id. A string of up to 11 bytes is its own key, so
most look-ups touch one cache line. A longer one is confirmed against its text in `terms`.

Strings are looked up a block at a time, in stages that each run over the whole block: make the
keys, fetch their slots, compare, follow the collisions, confirm the long ones. No stage branches on
a string, so the processor neither waits for memory nor mispredicts.

The hash is seeded at random, which never shows in the ids: they rise in order of first appearance.
"""

cimport cython
from libc.string cimport memcmp

import numpy as np

from tfidf_cy._core.support.buffers cimport as_u32, as_u64
from tfidf_cy._core.support.parallel cimport RangeWorker, poll
from tfidf_cy._core.support.simd cimport close_up, level
from tfidf_cy._core.support.types cimport NO_ID, Span, bit_length, prefetch, unlikely
from tfidf_cy._core.terms.keys cimport (
    BLOCK, LONG_KEY, KeyBlock, make_keys, take_terms, take_tokens,
)
from tfidf_cy._core.terms.terms cimport (
    add_term, check_term_count, count_terms, term_length, term_text,
)


cdef extern from "simd.h" nogil:
    """
    FOR_EACH_LEVEL(compare_slots)
    """
    void compare_slots_at(int level, Fetched* fetched)


cdef enum:
    TERMS_PER_TASK = 4096
    SLOTS_PER_PAGE = 256
    LARGE_TABLE = 1 << 18  # slots, past which a table is well out of a core's own cache


cdef struct Slot:
    u32 head
    u32 middle
    u32 tail
    u32 id_plus_one  # so that zeroed memory is an empty table, and an empty slot gives NO_ID


cdef struct Fetched:
    const KeyBlock* block
    u32* ids
    u32* collisions  # for each key, its index if its slot holds another key, or else NO_ID
    Slot[BLOCK] slots  # a copy of each key's first slot


cdef inline Slot* slots_of(Vocabulary table) noexcept nogil:
    return <Slot*>table.slots.data


cdef inline Slot new_slot(const KeyBlock* block, size_t index, u32 id_plus_one) noexcept nogil:
    return Slot(block.heads[index], block.middles[index], block.tails[index], id_plus_one)


cdef inline bint is_collision(const Slot* slot, const KeyBlock* block, size_t index) noexcept nogil:
    """Whether the slot is in use, by another key. The minimum makes one test of the two."""
    cdef u32 id_plus_one = slot.id_plus_one, difference = (
        (slot.head ^ block.heads[index]) | (slot.middle ^ block.middles[index])
        | (slot.tail ^ block.tails[index])
    )
    return min(difference, id_plus_one) != 0


cdef inline bint has_text(
    Terms terms, size_t term_id, const KeyBlock* block, size_t index
) noexcept nogil:
    cdef Span span = block.spans[index]
    cdef size_t length = span.end - span.start
    if term_length(terms, term_id) != length:
        return False
    return memcmp(term_text(terms, term_id), block.text + span.start, length) == 0


cdef void prepare_to_probe(Vocabulary table, KeyBlock* block) noexcept nogil:
    cdef size_t i
    make_keys(block, table.slots.size)
    for i in range(block.count):
        prefetch(slots_of(table) + block.slots[i])


cdef inline Slot* probe(Vocabulary table, const KeyBlock* block, size_t index) noexcept nogil:
    """For one key, the slot that holds it, or else the empty one where it belongs."""
    cdef size_t at = block.slots[index]
    cdef Slot* slot
    while True:
        slot = slots_of(table) + at
        if not unlikely(is_collision(slot, block, index)):
            if not unlikely(slot.tail == LONG_KEY):
                return slot
            if has_text(table.terms, slot.id_plus_one - 1, block, index):
                return slot
        at = (at + 1) & (table.slots.size - 1)


cdef void find_block(Vocabulary table, KeyBlock* block, u32* ids) noexcept nogil:
    """Leaves each key at its own slot, or at the empty one where it would go."""
    cdef const Slot* slots = slots_of(table)
    cdef const Slot* slot
    cdef size_t i, index, n_left, mask = table.slots.size - 1
    cdef u32[BLOCK] collisions
    cdef Fetched fetched
    fetched.block, fetched.ids, fetched.collisions = block, ids, collisions
    prepare_to_probe(table, block)
    for i in range(block.count):
        fetched.slots[i] = slots[block.slots[i]]
    compare_slots_at(level, &fetched)
    cdef size_t n_collisions = close_up(collisions, block.count)
    while n_collisions:
        n_left, n_collisions = n_collisions, 0
        for i in range(n_left):
            index = collisions[i]
            block.slots[index] = (block.slots[index] + 1) & mask
            slot = slots + block.slots[index]
            collisions[n_collisions] = index  # and the end moves on only past a collision
            n_collisions += is_collision(slot, block, index)
            ids[index] = slot.id_plus_one - 1
    if block.n_long:
        confirm_long_ones(table, block, ids)


cdef void compare_slots "compare_slots"(void* job) noexcept nogil:
    cdef const Fetched* fetched = <Fetched*>job
    cdef const KeyBlock* block = fetched.block
    cdef u32* ids = fetched.ids
    cdef u32* collisions = fetched.collisions
    cdef bint collides
    cdef size_t i
    for i in range(block.count):
        collides = is_collision(fetched.slots + i, block, i)
        ids[i] = fetched.slots[i].id_plus_one - 1
        collisions[i] = <u32>i if collides else NO_ID


cdef inline void confirm_long_ones(Vocabulary table, KeyBlock* block, u32* ids) noexcept nogil:
    """So far only their hashes have matched. Their offsets and text are fetched ahead."""
    cdef size_t i, index, n_found = 0
    cdef u32[BLOCK] found
    for i in range(block.n_long):
        index = block.long_ones[i]
        prefetch(as_u64(table.terms.offsets) + <u32>(ids[index] + 1))
        found[n_found] = index
        n_found += ids[index] != NO_ID
    for i in range(n_found):
        prefetch(term_text(table.terms, ids[found[i]]))
    for i in range(n_found):
        index = found[i]
        if unlikely(not has_text(table.terms, ids[index], block, index)):
            ids[index] = probe(table, block, index).id_plus_one - 1


cdef int intern_block(Vocabulary table, KeyBlock* block, u32* ids) except -1 nogil:
    cdef u32[BLOCK] absent
    cdef size_t i, index
    cdef Slot* slot
    cdef Span span
    table.reserve(count_terms(table.terms) + BLOCK)
    find_block(table, block, ids)
    for i in range(block.count):
        absent[i] = <u32>i if ids[i] == NO_ID else NO_ID
    for i in range(close_up(absent, block.count)):
        index = absent[i]
        slot = probe(table, block, index)  # again, since an earlier one may have been the same
        if slot.id_plus_one == 0:
            span = block.spans[index]
            add_term(table.terms, block.text + span.start, span.end - span.start)
            slot[0] = new_slot(block, index, count_terms(table.terms))
        ids[index] = slot.id_plus_one - 1
    return 0


cdef inline size_t limit_for(size_t n_slots) noexcept nogil:
    """A large table may be fuller, since cache misses then cost more than collisions."""
    return n_slots // 8 * (4 if n_slots < LARGE_TABLE else 5)


cdef int repeated_term(Terms terms, size_t index) except -1 with gil:
    raise ValueError(f"the term {terms[index]!r:.60} occurs twice")


@cython.final
@cython.no_gc
cdef class Vocabulary:
    """Starts with `terms`, which must be distinct, and appends new ones to that same object."""

    def __cinit__(self, Terms terms=None):
        self.terms = Terms() if terms is None else terms
        self.slots = Buffer(sizeof(Slot))
        with nogil:
            self.reserve(0)

    cdef int reserve(self, size_t n_terms) except -1 nogil:
        """Have a whole table, with room for at least this many terms."""
        if n_terms < self.limit:
            return 0
        n_terms = max(n_terms, count_terms(self.terms))  # they stay when the table is released
        check_term_count(n_terms)
        # While a table is small, it may as well be sparse.
        cdef size_t n_slots = <size_t>1 << max(min(bit_length(8 * n_terms), 15), 9)
        if self.limit:  # it is growing, and likely to go on: skip a size while that is cheap
            n_slots = max(n_slots, min(4 * self.slots.size, <size_t>LARGE_TABLE))
        while n_terms >= limit_for(n_slots):
            n_slots *= 2
        self.limit = 0  # until it is whole: after an error, the next call starts again
        self.slots.reset_to_zeros(n_slots)
        cdef KeyBlock block
        cdef Slot* slot
        cdef size_t i, first = 0
        # A fresh page that is read before it is written faults twice, so each is written now.
        for i in range(n_slots // SLOTS_PER_PAGE):
            poll(SLOTS_PER_PAGE * (i + 1) - 1)
            slots_of(self)[SLOTS_PER_PAGE * i].id_plus_one = 0
        # In order of id, so that common words, which are met first, get the slots of their choice.
        while first < count_terms(self.terms):
            poll(first + BLOCK - 1)
            take_terms(&block, self.terms, first, count_terms(self.terms))
            prepare_to_probe(self, &block)
            for i in range(block.count):
                slot = probe(self, &block, i)
                if unlikely(slot.id_plus_one != 0):
                    repeated_term(self.terms, first + i)
                slot[0] = new_slot(&block, i, first + i + 1)
            first += block.count
        self.limit = limit_for(n_slots)
        return 0

    cdef void clear(self) noexcept nogil:
        """Forget every term. `reserve` must come next."""
        self.terms.text.size, self.terms.offsets.size = 0, 1
        self.limit = 0

    cdef void release_table(self) noexcept nogil:
        """Keep the terms alone. `reserve` builds the table again."""
        self.slots.release()
        self.limit = 0

    cdef int find(self, Tokens tokens, u32* ids) except -1 nogil:
        cdef KeyBlock block
        cdef size_t first = 0
        while first < tokens.spans.size:
            poll(first + BLOCK - 1)
            take_tokens(&block, tokens, first)
            find_block(self, &block, ids + first)
            first += BLOCK
        return 0

    cdef int intern(self, Tokens tokens, u32* ids) except -1 nogil:
        cdef KeyBlock block
        cdef size_t first = 0
        while first < tokens.spans.size:
            poll(first + BLOCK - 1)
            take_tokens(&block, tokens, first)
            intern_block(self, &block, ids + first)
            first += BLOCK
        return 0

    cdef int find_terms(self, Terms terms, size_t first, size_t end, u32* ids) except -1 nogil:
        cdef KeyBlock block
        while first < end:
            take_terms(&block, terms, first, end)
            find_block(self, &block, ids)
            first, ids = first + block.count, ids + block.count
        return 0

    cdef int intern_terms(self, Terms terms, size_t first, u32* ids) except -1 nogil:
        cdef KeyBlock block
        cdef size_t done = 0, end = count_terms(terms)
        self.reserve(end - first)
        while first + done < end:
            poll(done + BLOCK - 1)
            take_terms(&block, terms, first + done, end)
            intern_block(self, &block, ids + done)
            done += block.count
        return 0

    def favour(self, Terms terms not None):
        """Move each of these terms in turn to the slot where a look-up starts.

        Whatever lay there takes the slot that the term leaves. That one is further along the same
        unbroken run, so a look-up still comes to it.
        """
        cdef KeyBlock block
        cdef Slot* slot
        cdef Slot* home
        cdef size_t i, first = 0
        self.reserve(0)
        while first < count_terms(terms):
            take_terms(&block, terms, first, count_terms(terms))
            prepare_to_probe(self, &block)
            for i in range(block.count):
                home, slot = slots_of(self) + block.slots[i], probe(self, &block, i)
                if slot.id_plus_one:
                    home[0], slot[0] = slot[0], home[0]
            first += block.count

    def add(self, Terms terms not None):
        """Intern the terms, and return their ids as an array of int32."""
        cdef Buffer ids = Buffer(sizeof(u32), count_terms(terms))
        with nogil:
            self.intern_terms(terms, 0, as_u32(ids))
        return ids.as_array(np.int32)

    def find_all(self, Terms terms not None, n_threads):
        """The terms' ids, -1 for an unknown one, as an array of int32."""
        cdef Finder finder = Finder()
        self.reserve(0)
        finder.table, finder.terms, finder.ids = self, terms, Buffer(sizeof(u32), len(terms))
        finder.run_all(count_terms(terms), TERMS_PER_TASK, n_threads)
        return finder.ids.as_array(np.int32)


@cython.final
cdef class Finder(RangeWorker):
    cdef Vocabulary table
    cdef Terms terms
    cdef Buffer ids

    cdef int run_range(self, size_t first, size_t end) except -1 nogil:
        return self.table.find_terms(self.terms, first, end, as_u32(self.ids) + first)
