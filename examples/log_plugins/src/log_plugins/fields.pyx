"""A native tokenizer: cuts a log line at spaces, quotes, brackets and the like.

Addresses, paths and times stay whole, since `.`, `/`, `:` and `-` are not separators.
"""

from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport int64_t, uint8_t, uint32_t

from tfidf_cy.native cimport TFIDF_CY_CAPSULE_NAME, TFIDF_CY_VERSION, Span, Tokenizer


cdef class FieldTokenizer:
    """Tokens are the runs of characters between white space, control codes and `separators`."""

    cdef uint8_t[256] is_inside  # by byte; only read once built, so threads can share it
    cdef Tokenizer native

    def __init__(self, str separators not None = "\"'`=,;|()[]{}<>"):
        if not separators.isascii():  # so that no cut can fall inside a character
            raise ValueError(f"separators must be ASCII; got {separators!r}")
        for byte in range(256):
            self.is_inside[byte] = byte > ord(" ") and chr(byte) not in separators
        self.native.version = TFIDF_CY_VERSION
        self.native.state = self.is_inside
        self.native.tokenize = tokenize

    @property
    def tfidf_cy_capsule(self):
        """It points into this object, which the vectorizer keeps alive."""
        return PyCapsule_New(&self.native, TFIDF_CY_CAPSULE_NAME, NULL)


cdef int64_t tokenize(
    void* state, const uint8_t* text, size_t length, Span* spans, size_t capacity
) noexcept nogil:
    cdef const uint8_t* is_inside = <const uint8_t*>state
    cdef size_t most_tokens = length // 2 + 1
    if capacity < most_tokens:
        return most_tokens  # asks for room

    # Starts and ends alternate, just as they lie in `spans`. Every position is written to the
    # next free slot, and kept only if it is an edge: an `if` here would mispredict on each token.
    cdef uint32_t* edges = <uint32_t*>spans
    cdef size_t at, n_edges = 0
    cdef uint8_t inside, was_inside = False
    for at in range(length):
        inside = is_inside[text[at]]
        edges[n_edges] = at
        n_edges += inside ^ was_inside
        was_inside = inside
    edges[n_edges] = length
    return (n_edges + was_inside) // 2
