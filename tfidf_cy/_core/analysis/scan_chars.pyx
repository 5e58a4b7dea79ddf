"""Scans for character n-grams: the `char` and `char_wb` analyzers.

The document's words are copied to the end of the text with their white space tidied, and each
n-gram is a span of that copy. They come in scikit-learn's order: by word under `char_wb`, then by
length, then by position. `tokens.work` holds the masks, the words, and the characters' edges.
"""

cimport cython

from tfidf_cy._core.analysis.char_class cimport CharClass, count_masks, find_runs
from tfidf_cy._core.analysis.scanner cimport Scanner
from tfidf_cy._core.support.buffers cimport as_u8, copy_padded, extend, room, scratch
from tfidf_cy._core.support.parallel cimport poll, poll_after
from tfidf_cy._core.support.types cimport Span, u8, u32, u64
from tfidf_cy._core.support.utf8 cimport char_width, is_continuation
from tfidf_cy._core.terms.tokens cimport Tokens, add_span


cdef enum:
    # ASCII n-grams are written this many at a time, needed or not. That is one round for nearly
    # every word, so the loop's branch is predictable. The surplus falls in the Buffer's padding.
    WINDOWS_AT_ONCE = 16


@cython.final
cdef class CharScanner(Scanner):
    cdef CharClass non_space
    cdef size_t min_n
    cdef size_t max_n
    cdef bint within_words

    def __init__(self, CharClass non_space not None, size_t min_n, size_t max_n, bint within_words):
        self.non_space, self.within_words = non_space, within_words
        self.min_n, self.max_n = min_n or 1, max_n

    cdef int scan(self, Tokens tokens, size_t start, bint is_ascii) except -1 nogil:
        cdef size_t end = tokens.text.size, length = end - start, n_masks = count_masks(length)
        cdef u64* masks = <u64*>scratch(tokens.work, 8 * n_masks + 8 * (length + 4))
        cdef Span* words = <Span*>(masks + n_masks)
        cdef u32* edges = NULL if is_ascii else <u32*>(words + length // 2 + 1)
        self.non_space.mark(as_u8(tokens.text) + start, length, is_ascii, masks)
        cdef size_t i, first, n_words = find_runs(masks, n_masks, start, words)
        room(tokens.text, length + 2)
        cdef u8* text = as_u8(tokens.text)
        cdef size_t out = end, gap = start
        for i in range(n_words):
            poll(i)
            first = out
            out = self.add_gap(text, gap, words[i].start, out)
            copy_padded(text + out, text + words[i].start, words[i].end - words[i].start)
            out, gap = out + words[i].end - words[i].start, words[i].end
            if self.within_words:  # the space after the word is also the one before the next
                text[out] = c" "
                self.add_ngrams(tokens, first, out + 1, edges)
        tokens.text.size = self.add_gap(text, gap, end, out)
        tokens.check_size()
        return 0 if self.within_words else self.add_ngrams(tokens, end, tokens.text.size, edges)

    cdef inline size_t add_gap(self, u8* text, size_t start, size_t end, size_t out) noexcept nogil:
        """Write at `out` what stands for this white space, and give where that ends.

        It is one space, except that `char` leaves a lone character, or none, as it is.
        """
        if self.within_words or end - start > char_width(text[start]):
            text[out] = c" "
            return out + 1
        copy_padded(text + out, text + start, end - start)
        return out + end - start

    cdef inline int add_ngrams(
        self, Tokens tokens, size_t start, size_t end, u32* edges
    ) except -1 nogil:
        """Of this part of the copy. `edges` is NULL for ASCII, where each byte is a character."""
        cdef size_t n, count, n_chars = end - start
        if edges != NULL:
            n_chars = find_char_edges(as_u8(tokens.text), start, end, edges)
        if self.within_words and n_chars < self.min_n:  # a short word counts once, whole
            add_span(tokens, start, end)
        for n in range(self.min_n, min(self.max_n, n_chars) + 1):
            count = n_chars - n + 1
            write_windows(<Span*>extend(tokens.spans, count), count, n, start, edges)
            poll_after(n * n_chars)  # a wide range makes many short rounds
        return 0


cdef inline Py_ssize_t find_char_edges(
    const u8* text, size_t start, size_t end, u32* edges
) except -1 nogil:
    """Write where each character starts, and then `end`. Gives the number of characters."""
    cdef size_t at, n_chars = 0
    for at in range(start, end):
        poll(at - start)
        edges[n_chars] = at
        n_chars += not is_continuation(text[at])
    edges[n_chars] = end
    return n_chars


cdef inline int write_windows(
    Span* spans, size_t count, u32 n, u32 start, const u32* edges
) except -1 nogil:
    cdef size_t first = 0
    cdef int i
    if edges != NULL:
        for first in range(count):
            poll(first)
            spans[first] = Span(edges[first], edges[first + n])
        return 0
    while first < count:
        poll(first + WINDOWS_AT_ONCE - 1)
        for i in range(WINDOWS_AT_ONCE):
            spans[first + i] = Span(start + i, start + i + n)
        first, start = first + WINDOWS_AT_ONCE, start + WINDOWS_AT_ONCE
    return 0
