from libc.stdint cimport UINT32_MAX

from tfidf_cy._core.support.buffers cimport as_spans, as_u8, as_u64
from tfidf_cy._core.support.types cimport Span, u8, u32, u64
from tfidf_cy._core.terms.terms cimport Terms, term_text
from tfidf_cy._core.terms.tokens cimport Tokens


cdef enum:
    BLOCK = 256  # strings
    LONG_KEY = 0x7F000000  # the tail of every long string


cdef struct KeyBlock:
    const u8* text
    const Span* spans  # of the strings in the text
    size_t count
    u32[BLOCK] heads
    u32[BLOCK] middles
    u32[BLOCK] tails
    u32[BLOCK] slots  # for each key, the one to look at next
    size_t n_long
    u32[BLOCK] long_ones  # the indices of the strings that are too long to be their own key
    Span[BLOCK] own_spans  # for strings that come without any


# Fill in a block that has taken its strings. `n_slots` is a power of two, from 2 to 2**32.
cdef void make_keys(KeyBlock* block, size_t n_slots) noexcept nogil


cdef inline void take_tokens(KeyBlock* block, Tokens tokens, size_t first) noexcept nogil:
    block.text, block.spans = as_u8(tokens.text), as_spans(tokens.spans) + first
    block.count = min(<size_t>BLOCK, tokens.spans.size - first)


cdef inline void take_terms(KeyBlock* block, Terms terms, size_t first, size_t end) noexcept nogil:
    """A block stops short where its spans would pass 32 bits. No one term is so long."""
    cdef const u64* offsets = as_u64(terms.offsets) + first
    cdef size_t i, count = min(<size_t>BLOCK, end - first)
    while count > 1 and offsets[count] - offsets[0] > UINT32_MAX:
        count -= 1
    for i in range(count):
        block.own_spans[i] = Span(offsets[i] - offsets[0], offsets[i + 1] - offsets[0])
    block.text, block.spans, block.count = term_text(terms, first), block.own_spans, count
