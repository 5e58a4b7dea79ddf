"""Marks where a text has the characters of one class, with a bit for each byte.

Bit `i % 64` of mask `i // 64` stands for byte `i`, and is set in every byte of a member. Scanners
then work on 64 bytes at a time: a run of members starts and ends where the bits change.

Vector instructions decide the ASCII bytes and set the bits of all others. Each non-ASCII character
is then looked up, and cleared if it is no member. The text must be well-formed UTF-8 in a Buffer,
whose padding is read.
"""

cimport cython

from tfidf_cy._core.analysis.char_kinds cimport INSIDE, MARK, NO_KIND, kind_of
from tfidf_cy._core.support.parallel cimport POLL_STEPS, poll, poll_after
from tfidf_cy._core.support.simd cimport classify, find_edges
from tfidf_cy._core.support.types cimport load_u64, top_bits, trailing_zeros
from tfidf_cy._core.support.utf8 cimport decode_char


@cython.final
cdef class CharClass:
    """The word characters of a table of kinds, with any MARK that follows one.

    Given `pairs`, a run that is to be read as pairs has its first and last bit cleared. That parts
    it from the words on either side, and a scanner knows it by its start within a character.
    """

    def __init__(self, CharTable kinds not None, Pairs pairs=None):
        cdef u32 character
        self.kinds, self.pairs = kinds, pairs
        for character in range(128):
            if kind_of(kinds, character) >= INSIDE:
                self.ascii_members[character % 16] |= 1 << character // 16

    cdef int mark(self, const u8* text, size_t length, bint is_ascii, u64* masks) except -1 nogil:
        """Write `count_masks(length)` masks."""
        classify(text, count_masks(length), self.ascii_members, masks)
        masks[length // 64] &= (<u64>1 << length % 64) - 1
        poll_after(length)
        return 0 if is_ascii else self.mark_non_ascii(text, length, masks)

    cdef int mark_non_ascii(self, const u8* text, size_t length, u64* masks) except -1 nogil:
        cdef int kind, first_paired = NO_KIND if self.pairs is None else self.pairs.first_kind
        cdef size_t at, width, block = 0
        cdef u32 code_point = 0
        cdef u64 leads
        while block < length:  # the 64 bytes from `block` on
            poll(block | 63)
            leads = lead_bytes(text + block)
            if length - block < 64:
                leads &= (<u64>1 << length - block) - 1
            while leads:
                at = block + trailing_zeros(leads)
                leads &= leads - 1
                width = decode_char(text + at, &code_point)
                kind = kind_of(self.kinds, code_point)
                if kind >= first_paired:
                    clear_bit(masks, at)
                    at = self.pairs.run_end(text, at, length)
                    clear_bit(masks, at - 1)
                    block = at - 64  # so that the next block starts where the run ends
                    break
                if kind < INSIDE and not (kind == MARK and at and is_set(masks, at - 1)):
                    clear(masks, at, at + width)
            block += 64
        return 0


cdef inline void clear(u64* masks, size_t start, size_t end) noexcept nogil:
    cdef size_t at
    for at in range(start, end):
        clear_bit(masks, at)


cdef inline u64 lead_bytes(const u8* text) noexcept nogil:
    """A bit for each of 64 bytes that starts a non-ASCII character, its top two bits being set."""
    cdef u64 word, leads = 0
    cdef int i
    for i in range(8):
        word = load_u64(text + 8 * i)
        leads |= top_bits(word & word << 1) << 8 * i
    return leads


cdef Py_ssize_t find_runs(const u64* masks, size_t n_masks, u32 start, Span* runs) except -1 nogil:
    """Write the runs of set bits, the first bit being position `start`, and give how many.

    There can be one for every two bytes.
    """
    cdef size_t count, first = 0, n_edges = 0
    cdef u64 carry
    while first < n_masks:
        count = min(n_masks - first, <size_t>POLL_STEPS)
        carry = masks[first - 1] >> 63 if first else 0
        # Starts and ends alternate, so the list of edges is a list of Spans.
        n_edges += find_edges(masks + first, count, carry, start + 64 * first, <u32*>runs + n_edges)
        poll_after(count)
        first += count
    return n_edges // 2


cdef void mark_changes(u64* masks, size_t n_masks) noexcept nogil:
    r"""Set just the bits that differ from the one before. For the class `\w`, that gives `\b`."""
    cdef u64 mask, carry = 0
    cdef size_t i
    for i in range(n_masks):
        mask = masks[i]
        masks[i], carry = mask ^ (mask << 1 | carry), mask >> 63
