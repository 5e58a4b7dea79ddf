"""The contract of a native tokenizer, for Cython. include/tfidf_cy.h explains each field."""

from libc.stdint cimport int64_t, uint8_t, uint32_t


cdef extern from "tfidf_cy.h" nogil:
    const char* TFIDF_CY_CAPSULE_NAME
    const uint32_t TFIDF_CY_VERSION

    ctypedef struct Span "tfidf_cy_span":
        uint32_t start
        uint32_t end

    ctypedef struct Tokenizer "tfidf_cy_tokenizer":
        uint32_t version
        void* state
        int64_t (*tokenize)(
            void* state, const uint8_t* text, size_t length, Span* spans, size_t capacity
        ) noexcept nogil
