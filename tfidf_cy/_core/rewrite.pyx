"""Applies word filters, stop words and stemming once for each distinct word, not for each token.

Python is asked about a new word once; each thread then keeps the answer in a table of its own.
"""

cimport cython

from tfidf_cy._core.buffers cimport copy_padded, extend, scratch
from tfidf_cy._core.documents cimport append_str
from tfidf_cy._core.parallel cimport checkpoint, poll
from tfidf_cy._core.terms cimport count_terms, end_term, term_length, term_text
from tfidf_cy._core.tokens cimport add_span, document_end
from tfidf_cy._core.types cimport AHEAD, NO_ID, prefetch, u8
from tfidf_cy._core.utf8 cimport to_str

# A cache that passes either bound is emptied, so a service's memory does not grow with its input.
cdef size_t MAX_CACHED_WORDS = 500_000
cdef size_t MAX_CACHED_TEXT = 16 << 20

cdef u32 UNCHANGED = NO_ID


@cython.final
cdef class WordRules:
    """What becomes of a word: `filters`, then `lower`, `stop_words` and `stem`, each optional.

    Python runs only under `lock`, a ForkSafeLock. Each filter is a Strategy.
    """

    def __init__(self, list filters, lower, frozenset stop_words, stem, lock):
        self.filters = [(word_filter.function, word_filter.blame) for word_filter in filters]
        self.lower, self.stop_words, self.stem, self.lock = lower, stop_words, stem, lock
        self.answers = {}
        if not filters and stem is None:  # then no word needs Python
            self.stop_table = Vocabulary(Terms(stop_words))

    cdef tuple apply(self, str word, Tokens tokens, u32 word_id):
        """The words that take this one's place, or None if it stays, as most do."""
        answer = self.answers.get(word, self)
        if answer is not self:
            return answer
        cdef tuple words = (word,)
        for word_filter, blame in self.filters:
            try:
                if len(words) == 1:
                    words = checked_words(word_filter(words[0]))
                else:
                    words = tuple([new for old in words for new in checked_words(word_filter(old))])
            except Exception as error:
                blame(error, first_row_with(tokens, word_id))
        if self.lower is not None or self.stop_words or self.stem is not None:
            words = tuple([new for old in words if (new := self.finish(old)) is not None])
        if <size_t>len(self.answers) >= MAX_CACHED_WORDS or self.cached_chars > MAX_CACHED_TEXT:
            self.answers.clear()
            self.cached_chars = 0
        self.answers[word] = answer = None if len(words) == 1 and words[0] == word else words
        self.cached_chars += len(word)
        return answer

    cdef object finish(self, object word):
        if self.lower is not None:
            word = self.lower(word)
        if word in self.stop_words:
            return None
        return word if self.stem is None else self.stem(word)


cdef size_t first_row_with(Tokens tokens, u32 word_id) noexcept:
    """The tokens' ids are in their `work` buffer, and this one is among them."""
    cdef size_t token = 0, document = 0
    while (<u32*>tokens.work.data)[token] != word_id:
        token += 1
    while document_end(tokens, document) <= token:
        document += 1
    return tokens.first_row + document


cdef tuple checked_words(object given):
    if isinstance(given, str):
        raise TypeError(f"expected an iterable of words, got the single string {given!r:.40}")
    cdef tuple words = tuple(given)
    for word in words:
        if not isinstance(word, str):
            raise TypeError(f"expected str, got {type(word).__name__} ({word!r:.40})")
    return words


@cython.final
cdef class Rewriter:
    """One thread's cache of the rules' answers."""

    def __cinit__(self, WordRules rules not None):
        self.rules = rules
        self.seen = Vocabulary()
        self.outputs = Terms()
        self.answers = Buffer(sizeof(Span))

    cdef int rewrite(self, Tokens tokens, Tokens spare) except -1 nogil:
        if self.rules.stop_table is not None:
            return self.drop_stop_words(tokens)
        if (
            self.answers.size != count_terms(self.seen.terms)  # an error cut the last call short
            or self.answers.size > MAX_CACHED_WORDS
            or self.seen.terms.text.size + self.outputs.text.size > MAX_CACHED_TEXT
        ):
            self.forget()
        cdef u32* ids = <u32*>scratch(tokens.work, 4 * tokens.spans.size)
        self.seen.intern(tokens, ids)
        if count_terms(self.seen.terms) > self.answers.size:
            self.learn(tokens)

        cdef const Span* answers = <Span*>self.answers.data
        cdef const Span* spans = <Span*>tokens.spans.data
        cdef size_t* ends = <size_t*>tokens.ends.data
        cdef size_t document, i, first = 0
        spare.clear()
        for document in range(tokens.ends.size):
            for i in range(first, ends[document]):
                poll(i)
                prefetch(answers + ids[i + AHEAD])
                if answers[ids[i]].start == UNCHANGED:
                    add_span(spare, spans[i].start, spans[i].end)
                else:
                    self.add_outputs(answers[ids[i]], tokens.text, spare)
            first, ends[document] = ends[document], spare.spans.size
        tokens.spans.swap(spare.spans)
        return tokens.check_size()

    cdef inline int add_outputs(self, Span answer, Buffer text, Tokens spare) except -1 nogil:
        cdef size_t output, length
        for output in range(answer.start, answer.end):
            length = term_length(self.outputs, output)
            add_span(spare, text.size, text.size + length)
            copy_padded(<u8*>extend(text, length), term_text(self.outputs, output), length)
        return 0

    cdef int drop_stop_words(self, Tokens tokens) except -1 nogil:
        cdef u32* ids = <u32*>scratch(tokens.work, 4 * tokens.spans.size)
        cdef Span* spans = <Span*>tokens.spans.data
        cdef size_t* ends = <size_t*>tokens.ends.data
        cdef size_t document, i, first = 0, n_kept = 0
        self.rules.stop_table.find(tokens, ids)
        for document in range(tokens.ends.size):
            for i in range(first, ends[document]):
                poll(i)
                spans[n_kept] = spans[i]
                n_kept += ids[i] == NO_ID
            first, ends[document] = ends[document], n_kept
        tokens.spans.size = n_kept
        return 0

    cdef int learn(self, Tokens tokens) except -1 with gil:
        """Ask about the words that `seen` has just gained."""
        cdef Terms words = self.seen.terms
        cdef size_t word_id, first
        with self.rules.lock.current:
            for word_id in range(self.answers.size, count_terms(words)):
                if word_id % 4096 == 0:
                    checkpoint()
                answer = self.rules.apply(
                    to_str(term_text(words, word_id), term_length(words, word_id)), tokens, word_id
                )
                first = UNCHANGED if answer is None else count_terms(self.outputs)
                for word in answer or ():
                    append_str(self.outputs.text, word)
                    end_term(self.outputs)
                (<Span*>extend(self.answers, 1))[0] = Span(first, count_terms(self.outputs))
        return 0

    cdef void forget(self) noexcept nogil:
        self.seen.clear()
        self.outputs.text.size = self.answers.size = 0
        self.outputs.offsets.size = 1
