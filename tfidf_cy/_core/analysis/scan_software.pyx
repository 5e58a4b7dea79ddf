"""Scans software text: splits identifiers, keeps names such as C++, skips attribution trailers.

It reads the original case. Most words are plain ASCII letters, with at most a leading capital, and
are tokens as they stand. So the scanner first marks the words, and the bytes that need attention,
with a bit for each byte. Words are copied in bulk up to the next such byte, and only the text
around it goes through the rules.

`tokens.work` holds the two sets of masks, the words' spans, and each byte's Kind.
"""

cimport cython
from libc.string cimport memchr, memcpy, memset

from tfidf_cy._core.analysis.char_class cimport CharClass, count_masks, find_runs, next_bit
from tfidf_cy._core.analysis.char_kinds cimport (
    DIGIT, INSIDE, LOWER, MARK, NO_KIND, UPPER, kind_of,
)
from tfidf_cy._core.analysis.char_pairs cimport Pairs
from tfidf_cy._core.analysis.scanner cimport Scanner
from tfidf_cy._core.analysis.software_forms cimport (
    LOOK_AHEAD, Document, apostrophe_width, ascii_lower, clitic_end, dotted_number_end, has_case,
    is_dot_net, is_hash, is_hex_literal, is_listed, is_number, is_url, is_word, starts_part,
    url_end, word_end,
)
from tfidf_cy._core.support.buffers cimport extend, room, scratch
from tfidf_cy._core.support.parallel cimport poll
from tfidf_cy._core.support.types cimport Span, u8, u32, u64
from tfidf_cy._core.support.utf8 cimport decode_char
from tfidf_cy._core.terms.tokens cimport Tokens, add_span

from string import digits

from tfidf_cy._core.analysis.char_kinds import WORD_KINDS, ClassKinds


cdef enum Placeholder:
    URL
    HASH
    ISSUE
    VERSION
    NUMBER
    N_PLACEHOLDERS


PLACEHOLDERS = ("url", "hash", "issue", "version", "number")


cdef enum:
    SPELLINGS_SIZE = 40
    STEP = 32  # bytes; a fixed count lets the compiler use vector instructions


cdef const char* BEFORE_PLUS_PLUS = b"c g clang libc libstdc notepad "
cdef const char* BEFORE_SHARP = b"c f j q "
cdef const char* ATTRIBUTIONS = (
    b"signed-off-by co-authored-by authored-by co-developed-by reviewed-by acked-by tested-by "
    b"reported-by reported-and-tested-by suggested-by helped-by assisted-by approved-by "
    b"noticed-by spotted-by found-by pointed-out-by requested-by mentored-by patch-by "
    b"based-on-patch-by original-patch-by improved-by submitted-by bisected-by "
)


@cython.final
cdef class SoftwareScanner(Scanner):
    cdef CharClass word_chars
    cdef CharClass signs  # the ASCII characters that always need attention
    cdef Pairs pairs  # or None
    cdef bint[256] is_kept_punctuation
    cdef bint keep_identifiers
    cdef bint[<int>N_PLACEHOLDERS] replaces
    cdef Span[<int>N_PLACEHOLDERS] spelling_of
    cdef u8[SPELLINGS_SIZE] spellings  # copied after each document, for spans to point at
    cdef readonly bint cased

    def __init__(self, bint keep_identifiers, placeholders, str punctuation, Pairs pairs):
        cdef u8 character
        cdef int index
        cdef bytes spellings = b""
        self.keep_identifiers, self.pairs, self.cased = keep_identifiers, pairs, True
        self.word_chars = CharClass(WORD_KINDS)
        self.signs = CharClass(ClassKinds(f"{digits}_+#':{punctuation}".__contains__))
        for character in punctuation.encode():
            self.is_kept_punctuation[character] = True
        for index, name in enumerate(PLACEHOLDERS):
            self.replaces[index] = name in placeholders
            self.spelling_of[index].start = len(spellings)
            spellings += f"<{name}>".encode()
            self.spelling_of[index].end = len(spellings)
        memcpy(self.spellings, <const char*>spellings, len(spellings))

    cdef int scan(self, Tokens tokens, size_t start, bint is_ascii) except -1 nogil:
        cdef size_t length = tokens.text.size - start, n_masks = count_masks(length)
        cdef u8* after = <u8*>extend(tokens.text, LOOK_AHEAD + SPELLINGS_SIZE)
        memset(after, 0, LOOK_AHEAD)
        memcpy(after + LOOK_AHEAD, self.spellings, SPELLINGS_SIZE)
        cdef u64* masks = <u64*>scratch(tokens.work, 16 * n_masks + 5 * (length + 4))
        cdef u64* attention = masks + n_masks
        cdef Span* words = <Span*>(attention + n_masks)
        cdef Document doc = Document(after - length, <u8*>(words + length // 2 + 2), length, start)
        blank_trailers(&doc)
        # Marked as if they were ASCII, both classes take in every non-ASCII byte, as is wanted.
        self.word_chars.mark(doc.text, length, True, masks)
        cdef size_t n_words = find_runs(masks, n_masks, 0, words)
        words[n_words] = Span(length, length + 1)  # which ends every loop over the words
        flag_bytes(doc.text, length, doc.kinds)
        self.signs.mark(doc.kinds, length, True, attention)
        write_ascii_kinds(doc.text, length + LOOK_AHEAD, doc.kinds)
        if not is_ascii:
            self.write_other_kinds(&doc)
        return self.scan_marked(tokens, &doc, words, attention)

    cdef int scan_marked(
        self, Tokens tokens, Document* doc, const Span* words, const u64* attention
    ) except -1 nogil:
        cdef size_t sign, at = 0, n_steps = 0
        while True:
            sign = next_bit(attention, at, doc.length, True)
            sign = sign if sign < doc.length else doc.length + 1
            if words.start >= at:  # else the rules have stopped within a word, and go on there
                words += add_plain_words(tokens, doc, words, sign)
                if sign > doc.length:
                    return 0
                # The rules start at the sign's word, or else one byte early, for the `)` of `)'s`.
                at = max(at, min(<size_t>words.start, sign - (sign > 0)))
            else:
                sign = at
            while at <= sign:
                n_steps += 1
                poll(n_steps)
                at = self.scan_item(tokens, doc, at)
            if at >= doc.length:
                return 0
            while words.end <= at:
                words += 1

    cdef int write_other_kinds(self, Document* doc) except -1 nogil:
        """What is read as pairs counts as OUTSIDE, so that it ends a word as a space would."""
        cdef int kind, first_paired = NO_KIND if self.pairs is None else self.pairs.first_kind
        cdef size_t at, width
        cdef u32 code_point = 0
        for at in range(doc.length):
            poll(at)
            if doc.text[at] >= 0xC0:
                width = decode_char(doc.text + at, &code_point)
                kind = kind_of(self.word_chars.kinds, code_point)
                if INSIDE <= kind < first_paired or kind == MARK and at and doc.kinds[at - 1]:
                    doc.kinds[at] = kind
                    memset(doc.kinds + at + 1, MARK, width - 1)
        return 0

    cdef Py_ssize_t scan_item(self, Tokens tokens, Document* doc, size_t at) except -1 nogil:
        """Add the tokens of whatever starts at `at`, and return where it ends."""
        cdef u8 byte = doc.text[at]
        cdef size_t end
        if is_word(doc, at):
            return self.scan_word(tokens, doc, at)
        if byte == c"." and is_dot_net(doc, at):
            return add(tokens, doc, at, at + 4)
        if byte == c"#" and self.replaces[<int>ISSUE] and is_number(doc, at + 1):
            return self.add_placeholder(tokens, doc, ISSUE, word_end(doc, at + 1))
        if byte >= 0xE0 and self.pairs is not None and self.pairs.starts_run(doc.text + at):
            end = self.pairs.run_end(doc.text, at, doc.length)
            self.pairs.add_run(tokens, doc.start + at, doc.start + end)
            return end
        if self.is_kept_punctuation[byte]:
            add(tokens, doc, at, at + 1)
        return clitic_end(doc, at + 1) if byte in b"`)]" else at + 1  # as in free()'s

    cdef Py_ssize_t scan_word(self, Tokens tokens, Document* doc, size_t first) except -1 nogil:
        """The same for a word, or for a URL or version that starts like one."""
        cdef size_t version_end, end = word_end(doc, first)
        if self.replaces[<int>URL] and doc.text[end] == c":" and is_url(doc, end):
            return self.add_placeholder(tokens, doc, URL, url_end(doc, end))
        version_end = dotted_number_end(doc, first)
        if version_end > first:
            if self.replaces[<int>VERSION]:
                return self.add_placeholder(tokens, doc, VERSION, version_end)
            return add(tokens, doc, first, version_end)
        if is_number(doc, first) or is_hex_literal(doc, first):
            if self.replaces[<int>NUMBER]:
                return self.add_placeholder(tokens, doc, NUMBER, end)
            return add(tokens, doc, first, end)
        if is_hash(doc, first, end):
            if self.replaces[<int>HASH]:
                return self.add_placeholder(tokens, doc, HASH, end)
            return add(tokens, doc, first, end)
        return self.scan_name(tokens, doc, first, end)

    cdef Py_ssize_t scan_name(
        self, Tokens tokens, Document* doc, size_t first, size_t end
    ) except -1 nogil:
        """An identifier, with the symbols or the contraction that may follow it."""
        cdef u8* after = doc.text + end
        cdef size_t suffix = end + apostrophe_width(after), suffix_end
        if after[0] == c"+" and after[1] == c"+" and is_listed(doc, first, end, BEFORE_PLUS_PLUS):
            return add(tokens, doc, first, end + 2)
        if after[0] == c"#" and not has_case(doc, end + 1):
            if is_listed(doc, first, end, BEFORE_SHARP):
                return add(tokens, doc, first, end + 1)
        if suffix > end:
            suffix_end = word_end(doc, suffix)
            if is_listed(doc, suffix, suffix_end, b"t "):  # a negation is worth keeping
                after[0], after[1] = c"'", doc.text[suffix]
                add(tokens, doc, first, end + 2)
                return suffix_end
        self.add_parts(tokens, doc, first, end)
        return clitic_end(doc, end)

    cdef int add_parts(self, Tokens tokens, Document* doc, size_t at, size_t end) except -1 nogil:
        cdef size_t first = at, part_end
        cdef bint wants_whole = self.keep_identifiers
        while at < end:
            poll(tokens.spans.size)
            if doc.text[at] == c"_" or doc.kinds[at] == MARK:
                at += 1
                continue
            part_end = at + 1
            while part_end < end and not starts_part(doc, part_end):
                part_end += 1
            if wants_whole and part_end - at < end - first:
                add(tokens, doc, first, end)
            wants_whole = False
            at = add(tokens, doc, at, part_end)
        return 0

    cdef Py_ssize_t add_placeholder(
        self, Tokens tokens, Document* doc, Placeholder placeholder, size_t end
    ) except -1 nogil:
        cdef size_t spellings = doc.length + LOOK_AHEAD
        cdef Span spelling = self.spelling_of[<int>placeholder]
        add(tokens, doc, spellings + spelling.start, spellings + spelling.end)
        return end


cdef inline Py_ssize_t add(Tokens tokens, Document* doc, size_t first, size_t end) except -1 nogil:
    add_span(tokens, doc.start + first, doc.start + end)
    return end


cdef inline Py_ssize_t add_plain_words(
    Tokens tokens, Document* doc, const Span* words, size_t sign
) except -1 nogil:
    """Add the words that end before the sign and do not touch it, and give how many."""
    cdef size_t n_words = 0
    cdef u32 start = doc.start
    cdef Span* spans = <Span*>room(tokens.spans, (sign - min(sign, <size_t>words.start)) // 2 + 1)
    while words[n_words].end < sign:
        poll(n_words)
        spans[n_words] = Span(start + words[n_words].start, start + words[n_words].end)
        n_words += 1
    tokens.spans.size += n_words
    return n_words


cdef inline int flag_bytes(const u8* text, size_t length, u8* flagged) except -1 nogil:
    """Copy the text with the top bit set in each byte that needs attention for its neighbour's
    sake: a letter before a capital, and a dot before an n.
    """
    cdef u8[STEP] block
    cdef u8 byte, following
    cdef size_t first = 0
    cdef int i
    while first < length:
        poll(first + STEP - 1)
        for i in range(STEP):
            byte, following = text[first + i], text[first + i + 1]
            block[i] = byte | (
                (<u8>((byte | 0x20) - c"a") < 26) & (<u8>(following - c"A") < 26)
                | (byte == c".") & (following | 0x20 == c"n")
            ) << 7
        memcpy(flagged + first, block, STEP)
        first += STEP
    return 0


cdef inline int write_ascii_kinds(const u8* text, size_t length, u8* kinds) except -1 nogil:
    """By comparisons, which the compiler can vectorise, unlike a look-up in a table."""
    cdef u8[STEP] block
    cdef u8 byte
    cdef size_t first = 0
    cdef int i
    while first < length:
        poll(first + STEP - 1)
        for i in range(STEP):
            byte = text[first + i]
            block[i] = (
                (<u8>LOWER if <u8>(byte - c"a") < 26 else 0)
                | (<u8>UPPER if <u8>(byte - c"A") < 26 else 0)
                | (<u8>DIGIT if <u8>(byte - c"0") < 10 else 0)
                | (<u8>INSIDE if byte == c"_" else 0)
            )
        memcpy(kinds + first, block, STEP)
        first += STEP
    return 0


cdef int blank_trailers(Document* doc) except -1 nogil:
    """Overwrite with spaces each line that credits someone."""
    cdef size_t key, line, end, n_colons = 0, colon = find(doc, c":", 0, doc.length)
    while colon < doc.length:
        poll(n_colons)
        n_colons, key, end = n_colons + 1, colon, colon + 1
        while key and is_in_key(doc.text[key - 1]):
            key -= 1
        line = key
        while line and doc.text[line - 1] in b" \t":
            line -= 1
        if line == 0 or doc.text[line - 1] == c"\n":
            end = find(doc, c"\n", colon, doc.length)
            if is_attribution(doc, key, colon, end):
                memset(doc.text + line, c" ", end - line)
        colon = find(doc, c":", end, doc.length)
    return 0


cdef inline bint is_in_key(u8 byte) noexcept nogil:
    return c"a" <= ascii_lower(byte) <= c"z" or c"0" <= byte <= c"9" or byte in b"-_"


cdef bint is_attribution(Document* doc, size_t key, size_t colon, size_t end) noexcept nogil:
    """A well-known key, or `Cc:` or any `Something-by:` with an e-mail address."""
    if colon > key + 3 and is_listed(doc, colon - 3, colon, b"-by "):
        return is_listed(doc, key, colon, ATTRIBUTIONS) or find(doc, c"@", colon, end) < end
    if is_listed(doc, key, colon, b"cc "):
        return find(doc, c"@", colon, end) < end
    return is_listed(doc, key, colon, b"thanks-to ")


cdef inline size_t find(Document* doc, u8 byte, size_t start, size_t end) noexcept nogil:
    """The byte's first position in this part of the text, or else `end`."""
    cdef u8* found = <u8*>memchr(doc.text + start, byte, end - start)
    return end if found == NULL else <size_t>(found - doc.text)
