"""Scans for whole runs of one character class: words, non-spaces, or a pattern like `[a-z]{2,}`.

The class turns the text into a bit for each byte, and the runs are read off the bits. In ASCII a
bit is a character, so runs that are too short are cleared first. In other text they are left out
afterwards. `tokens.work` holds two sets of masks, and then the runs of such text.
"""

cimport cython
from libc.stdint cimport UINT32_MAX

from tfidf_cy._core.analysis.char_class cimport CharClass, clear_bit, count_masks, find_runs, is_set
from tfidf_cy._core.analysis.scanner cimport Scanner
from tfidf_cy._core.support.buffers cimport as_u8, room, scratch
from tfidf_cy._core.support.parallel cimport poll
from tfidf_cy._core.support.types cimport Span, trailing_zeros, u8, u32, u64, unlikely
from tfidf_cy._core.support.utf8 cimport char_width, is_continuation
from tfidf_cy._core.terms.tokens cimport Tokens

NO_MAXIMUM = UINT32_MAX


cdef enum:
    LONGEST_MINIMUM_FOR_MASKS = 16  # each character of it costs a step for every 64 bytes


@cython.final
cdef class ClassScanner(Scanner):
    r"""Matches as `re` does for `members{min_chars,max_chars}`.

    With `word_chars`, the class that `\w` stands for, the pattern has a `\b` at each end. That, or
    a maximum, can make a match of only part of a run. A document where it could goes to `general`,
    a slower scanner for the same pattern.
    """

    cdef CharClass members
    cdef CharClass word_chars
    cdef Scanner general
    cdef size_t min_chars
    cdef size_t max_chars

    def __init__(
        self, CharClass members not None, u32 min_chars, u32 max_chars=UINT32_MAX,
        CharClass word_chars=None, Scanner general=None,
    ):
        if general is None and (max_chars != UINT32_MAX or word_chars is not None):
            raise ValueError("a maximum or boundaries need a general scanner")
        self.members, self.word_chars, self.general = members, word_chars, general
        self.min_chars, self.max_chars = min_chars or 1, max_chars

    cdef int scan(self, Tokens tokens, size_t start, bint is_ascii) except -1 nogil:
        cdef const u8* text = as_u8(tokens.text) + start
        cdef size_t length = tokens.text.size - start, n_masks = count_masks(length)
        cdef bint drops_by_masks = is_ascii and self.min_chars <= LONGEST_MINIMUM_FOR_MASKS
        cdef size_t most_runs = length // 2 + 1, n_spare_runs = 0 if drops_by_masks else most_runs
        cdef u64* masks = <u64*>scratch(tokens.work, 16 * n_masks + sizeof(Span) * n_spare_runs)
        cdef u64* word_masks = masks + n_masks
        cdef Span* runs = <Span*>(word_masks + n_masks)
        self.members.mark(text, length, is_ascii, masks)
        if self.word_chars is not None:
            self.word_chars.mark(text, length, is_ascii, word_masks)
            if not is_subset(masks, word_masks, n_masks):  # so a run may have boundaries within it
                return self.general.scan(tokens, start, is_ascii)
            clear_parts_of_words(masks, word_masks, n_masks)
        if drops_by_masks:  # every run that is left is then a token, and is written in place
            clear_short_runs(masks, n_masks, self.min_chars)
            runs = <Span*>room(tokens.spans, most_runs)
        cdef size_t n_runs = find_runs(masks, n_masks, start, runs)
        if length > self.max_chars and longest(runs, n_runs) > self.max_chars:
            return self.general.scan(tokens, start, is_ascii)
        if not drops_by_masks:
            return self.add_runs(tokens, runs, n_runs)
        tokens.spans.size += n_runs
        return 0

    cdef int add_runs(self, Tokens tokens, const Span* runs, size_t n_runs) except -1 nogil:
        """Writes every run and counts only those kept, as a branch would be unpredictable."""
        cdef const u8* text = as_u8(tokens.text)
        cdef Span* kept = <Span*>room(tokens.spans, n_runs)
        cdef size_t i, n_kept = 0, min_chars = self.min_chars
        cdef Span run
        for i in range(n_runs):
            poll(i)
            run = runs[i]
            if unlikely(is_continuation(text[run.start])):  # how CharClass marks a run of pairs
                tokens.spans.size += n_kept
                self.members.pairs.add_run(tokens, run.start - 1, run.end + 1)
                kept, n_kept = <Span*>room(tokens.spans, n_runs - i), 0
            else:
                kept[n_kept] = run
                n_kept += has_chars(text + run.start, run.end - run.start, min_chars)
        tokens.spans.size += n_kept
        return 0


cdef inline int clear_short_runs(u64* masks, size_t n_masks, int shortest) except -1 nogil:
    """First find the bits that start `shortest` set bits in a row, and then set just those rows."""
    cdef u64 mask, after, starts, kept, starts_before = 0
    cdef size_t i
    cdef int shift
    for i in range(n_masks):
        poll(64 * i + 63)
        starts = mask = masks[i]
        after = masks[i + 1]  # it never counts in the last mask, whose top bit is clear
        for shift in range(1, shortest):
            starts &= mask >> shift | after << 64 - shift
        kept = starts
        for shift in range(1, shortest):
            kept |= starts << shift | starts_before >> 64 - shift
        masks[i], starts_before = kept, starts
    return 0


cdef inline bint has_chars(const u8* text, size_t length, size_t n_chars) noexcept nogil:
    """Whether `length` bytes hold at least `n_chars` characters."""
    cdef size_t at = 0
    while n_chars > 1 and at < length:
        at, n_chars = at + char_width(text[at]), n_chars - 1
    return at < length


cdef size_t longest(const Span* runs, size_t n_runs) noexcept nogil:
    cdef u32 most = 0
    cdef size_t i
    for i in range(n_runs):
        most = max(most, <u32>(runs[i].end - runs[i].start))
    return most


cdef inline bint is_subset(const u64* masks, const u64* others, size_t n_masks) noexcept nogil:
    cdef u64 strays = 0
    cdef size_t i
    for i in range(n_masks):
        strays |= masks[i] & ~others[i]
    return strays == 0


cdef int clear_parts_of_words(u64* masks, const u64* word_masks, size_t n_masks) except -1 nogil:
    """Clear each run of members that is only part of a word, and so lacks a boundary.

    Such a run touches an intruder: a word character that is no member. Few runs do, so it is
    quicker to start from the intruders than to test both ends of every run.
    """
    cdef size_t i, at
    cdef u64 intruders, before, after
    for i in range(n_masks):
        poll(64 * i + 63)
        before = masks[i - 1] >> 63 if i else 0
        after = masks[i + 1] << 63 if i + 1 < n_masks else 0
        intruders = word_masks[i] & ~masks[i] & (masks[i] << 1 | before | masks[i] >> 1 | after)
        while intruders:
            at = 64 * i + trailing_zeros(intruders)
            intruders &= intruders - 1
            clear_run(masks, at + 1, 1)
            if at:
                clear_run(masks, at - 1, -1)
    return 0


cdef inline int clear_run(u64* masks, Py_ssize_t at, int direction) except -1 nogil:
    while at >= 0 and is_set(masks, at):
        poll(at)
        clear_bit(masks, at)
        at += direction
    return 0
