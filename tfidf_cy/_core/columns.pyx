"""Gives each term its column: by a fitted vocabulary, or by scikit-learn's hash."""

cimport cython

from tfidf_cy._core.buffers cimport Buffer
from tfidf_cy._core.documents cimport append_str
from tfidf_cy._core.parallel cimport poll
from tfidf_cy._core.terms cimport Terms
from tfidf_cy._core.tokens cimport add_span
from tfidf_cy._core.types cimport NO_ID, Span, i32, load_u64, u8, u64, unlikely
from tfidf_cy._core.vocabulary cimport Vocabulary

# By length, the bytes of a short term that fall in its first two blocks, and in its third.
cdef u64[12] PREFIX_MASKS = [256 ** min(length, 8) - 1 for length in range(12)]
cdef u32[12] THIRD_BLOCK_MASKS = [256 ** max(length - 8, 0) - 1 for length in range(12)]


cdef class Columns:
    cdef int assign(self, Tokens tokens, u32* keys) except -1 nogil:
        """Write a key for each token: its column, or NO_ID if it has none."""
        raise NotImplementedError

    def look_up(self, terms):
        """Each term's column, or None."""
        cdef Tokens tokens = Tokens()
        cdef size_t start
        cdef u32 key
        for term in terms:
            start = tokens.text.size
            append_str(tokens.text, term)
            add_span(tokens, start, tokens.text.size)
        tokens.check_size()
        cdef Buffer keys = Buffer(sizeof(u32), tokens.spans.size)
        self.assign(tokens, <u32*>keys.data)
        return [
            None if key == NO_ID else key >> self.is_signed for key in (<u32*>keys.data)[:keys.size]
        ]


@cython.final
cdef class VocabularyColumns(Columns):
    cdef Vocabulary vocabulary

    def __init__(self, Terms terms not None):
        self.vocabulary = Vocabulary(terms)
        self.n_columns = len(terms)

    cdef int assign(self, Tokens tokens, u32* keys) except -1 nogil:
        return self.vocabulary.find(tokens, keys)


@cython.final
cdef class HashedColumns(Columns):
    def __init__(self, i32 n_features, bint alternate_sign):
        self.n_columns = max(n_features, 1)
        self.is_signed = alternate_sign

    cdef int assign(self, Tokens tokens, u32* keys) except -1 nogil:
        cdef const u8* text = <u8*>tokens.text.data
        cdef const Span* spans = <Span*>tokens.spans.data
        cdef u32 hashed, is_negative, n_columns = self.n_columns, sign_bits = self.is_signed
        cdef bint is_power_of_two = n_columns & (n_columns - 1) == 0
        cdef size_t i
        for i in range(tokens.spans.size):
            poll(i)
            hashed = murmur3(text + spans[i].start, spans[i].end - spans[i].start)
            is_negative = hashed >> 31
            hashed = (hashed ^ -is_negative) + is_negative  # the absolute value, as an int32
            hashed = hashed & (n_columns - 1) if is_power_of_two else hashed % n_columns
            keys[i] = hashed << sign_bits | is_negative & sign_bits
        return 0


cdef inline u32 rotate_left(u32 value, int bits) noexcept nogil:
    return value << bits | value >> (32 - bits)


cdef inline u32 absorb(u32 state, u32 block, bint is_whole) noexcept nogil:
    """A partial block, padded with zeros, skips the second step; so an absent one does nothing."""
    state ^= rotate_left(block * 0xCC9E2D51U, 15) * 0x1B873593U
    cdef u32 stirred = rotate_left(state, 13) * 5 + 0xE6546B64U
    return state ^ (state ^ stirred) & -<u32>is_whole


cdef inline u32 murmur3(const u8* text, u32 length) noexcept nogil:
    """Austin Appleby's 32-bit MurmurHash3 with seed 0, free of branches up to 11 bytes."""
    cdef u32 state = 0, left = length
    while unlikely(left > 11):
        state = absorb(state, <u32>load_u64(text), True)
        text, left = text + 4, left - 4
    cdef u64 head = load_u64(text) & PREFIX_MASKS[left]
    state = absorb(state, <u32>head, left >= 4)
    state = absorb(state, head >> 32, left >= 8)
    state = absorb(state, <u32>load_u64(text + 8) & THIRD_BLOCK_MASKS[left], False) ^ length
    state = (state ^ state >> 16) * 0x85EBCA6BU
    state = (state ^ state >> 13) * 0xC2B2AE35U
    return state ^ state >> 16
