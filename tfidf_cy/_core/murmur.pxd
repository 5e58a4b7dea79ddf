from tfidf_cy._core.tokens cimport Tokens
from tfidf_cy._core.types cimport u32


cdef int hash_tokens(Tokens tokens, u32* hashes) except -1 nogil
