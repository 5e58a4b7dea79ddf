"""Applies word filters, stop words and stemming once for each distinct word, not for each token.

Python is asked about a new word once; each thread then keeps the answer in a table of its own.
"""

cimport cython

from tfidf_cy._core.buffers cimport copy_padded, extend, scratch
from tfidf_cy._core.documents cimport append_str
from tfidf_cy._core.parallel cimport checkpoint, poll
from tfidf_cy._core.terms cimport count_terms, end_term, term_length, term_text
from tfidf_cy._core.tokens cimport add_span, document_end, end_document
from tfidf_cy._core.types cimport NO_ID, Span, u8, u32
from tfidf_cy._core.utf8 cimport to_str

# A cache that passes either bound is emptied, so a service's memory does not grow with its input.
cdef size_t MAX_CACHED_WORDS = 500_000
cdef size_t MAX_CACHED_TEXT = 16 << 20


@cython.final
cdef class WordRules:
    """What becomes of a word: `filters`, then `lower`, `stop_words` and `stem`, each optional.

    Python runs only under `lock`. A filter has a `function`, and a `blame(error, row)` that raises.
    """

    def __init__(self, list filters, lower, frozenset stop_words, stem, lock):
        self.filters = [(word_filter.function, word_filter.blame) for word_filter in filters]
        self.lower, self.stop_words, self.stem, self.lock = lower, stop_words, stem, lock
        self.answers = {}
        if not filters and stem is None:  # then no word needs Python
            self.stop_table = Vocabulary(Terms(stop_words))

    cdef object apply(self, str word, size_t row):
        """A str for one output word, which is the usual case, or else a tuple of them."""
        answer = self.answers.get(word)
        if answer is not None:
            return answer
        cdef list words = [word], outputs
        for word_filter, blame in self.filters:
            outputs = []
            try:
                for part in words:
                    extend_with_words(outputs, word_filter(part))
            except Exception as error:
                blame(error, row)
            words = outputs
        outputs = [output for part in words if (output := self.finish(part)) is not None]
        if <size_t>len(self.answers) >= MAX_CACHED_WORDS or self.cached_chars > MAX_CACHED_TEXT:
            self.answers.clear()
            self.cached_chars = 0
        self.answers[word] = answer = outputs[0] if len(outputs) == 1 else tuple(outputs)
        self.cached_chars += len(word)
        return answer

    cdef object finish(self, object word):
        if self.lower is not None:
            word = self.lower(word)
        if word in self.stop_words:
            return None
        return word if self.stem is None else self.stem(word)


cdef int extend_with_words(list outputs, object words) except -1:
    if isinstance(words, str):
        raise TypeError(f"expected an iterable of words, got the single string {words!r:.40}")
    for word in words:
        if not isinstance(word, str):
            raise TypeError(f"expected str, got {type(word).__name__} ({word!r:.40})")
        outputs.append(word)
    return 0


@cython.final
cdef class Rewriter:
    """One thread's cache of the rules' answers."""

    def __cinit__(self, WordRules rules not None):
        self.rules = rules
        self.seen = Vocabulary()
        self.outputs = Terms()
        self.output_starts = Buffer(sizeof(size_t), 1)

    cdef int rewrite(self, Tokens tokens, Tokens spare) except -1 nogil:
        if self.rules.stop_table is not None:
            return self.drop_stop_words(tokens)
        cdef size_t n_known = self.output_starts.size - 1
        if (
            n_known != count_terms(self.seen.terms)  # an error cut the last call short
            or n_known > MAX_CACHED_WORDS
            or self.seen.terms.text.size + self.outputs.text.size > MAX_CACHED_TEXT
        ):
            self.forget()
        cdef u32* ids = <u32*>scratch(tokens.work, 4 * tokens.spans.size)
        self.seen.intern(tokens, ids)
        if count_terms(self.seen.terms) >= self.output_starts.size:
            self.learn(tokens)

        cdef const size_t* starts = <size_t*>self.output_starts.data
        cdef size_t document, output, length, i, first = 0
        spare.clear()
        spare.first_row = tokens.first_row
        for document in range(tokens.ends.size):
            for i in range(first, document_end(tokens, document)):
                poll(i)
                for output in range(starts[ids[i]], starts[ids[i] + 1]):
                    length = term_length(self.outputs, output)
                    add_span(spare, spare.text.size, spare.text.size + length)
                    copy_padded(
                        <u8*>extend(spare.text, length), term_text(self.outputs, output), length
                    )
            first = document_end(tokens, document)
            spare.check_size()
            end_document(spare)
        tokens.swap(spare)
        return 0

    cdef int drop_stop_words(self, Tokens tokens) except -1 nogil:
        cdef u32* ids = <u32*>scratch(tokens.work, 4 * tokens.spans.size)
        cdef Span* spans = <Span*>tokens.spans.data
        cdef size_t* ends = <size_t*>tokens.ends.data
        cdef size_t document, i, first = 0, n_kept = 0
        self.rules.stop_table.find(tokens, ids)
        for document in range(tokens.ends.size):
            for i in range(first, ends[document]):
                spans[n_kept] = spans[i]
                n_kept += ids[i] == NO_ID
            first, ends[document] = ends[document], n_kept
        tokens.spans.size = n_kept
        return 0

    cdef int learn(self, Tokens tokens) except -1 with gil:
        """Ask about the new words. They have the next ids, in the order of their first tokens."""
        cdef const u32* ids = <u32*>tokens.work.data
        cdef size_t i, document = 0
        with self.rules.lock:
            for i in range(tokens.spans.size):
                if ids[i] != self.output_starts.size - 1:
                    continue
                if ids[i] % 4096 == 0:
                    checkpoint()
                while document_end(tokens, document) <= i:
                    document += 1
                answer = self.rules.apply(
                    to_str(term_text(self.seen.terms, ids[i]), term_length(self.seen.terms, ids[i])),
                    tokens.first_row + document,
                )
                for word in answer if type(answer) is tuple else (answer,):
                    append_str(self.outputs.text, word)
                    end_term(self.outputs)
                (<size_t*>extend(self.output_starts, 1))[0] = count_terms(self.outputs)
        return 0

    cdef void forget(self) noexcept nogil:
        self.seen.clear()
        self.outputs.text.size = 0
        self.outputs.offsets.size = self.output_starts.size = 1
