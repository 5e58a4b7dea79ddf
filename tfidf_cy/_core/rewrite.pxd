cimport cython

from tfidf_cy._core.buffers cimport Buffer
from tfidf_cy._core.terms cimport Terms
from tfidf_cy._core.tokens cimport Tokens
from tfidf_cy._core.types cimport Span, u32
from tfidf_cy._core.vocabulary cimport Vocabulary


@cython.final
cdef class WordRules:
    cdef list filters
    cdef object lower
    cdef frozenset stop_words
    cdef object stem
    cdef object lock
    cdef Vocabulary stop_table
    cdef dict answers
    cdef size_t cached_chars

    cdef tuple apply(self, str word, Tokens tokens, u32 word_id)
    cdef object finish(self, object word)


@cython.final
cdef class Rewriter:
    cdef WordRules rules
    cdef Vocabulary seen
    cdef Terms outputs
    cdef Buffer answers  # Span: each seen word's run of outputs, unless it starts at UNCHANGED

    cdef int rewrite(self, Tokens tokens, Tokens spare) except -1 nogil
    cdef inline int add_outputs(self, Span answer, Buffer text, Tokens spare) except -1 nogil
    cdef int drop_stop_words(self, Tokens tokens) except -1 nogil
    cdef int learn(self, Tokens tokens) except -1 with gil
    cdef void forget(self) noexcept nogil
