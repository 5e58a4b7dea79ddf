"""Functions from text to text, for use as `preprocessor` or `strip_accents`."""

import re
import unicodedata
from itertools import groupby
from typing import Any

# Combining marks are not \w, but for two that NFKD makes of these half-width letters.
_LONG_RUN_OF_SYMBOLS = r"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){64,}+"


def normalize(form: Any, text: str) -> str:
    r"""`unicodedata.normalize` in linear time. That one puts marks in order by insertion.

    >>> normalize("NFC", "e\u0301") == "\xe9"
    True
    """
    if unicodedata.is_normalized(form, text):
        return text
    decomposing: Any = form.replace("C", "D")

    def in_order(run: re.Match[str]) -> str:
        characters = "".join(unicodedata.normalize(decomposing, c) for c in run[0])
        groups = groupby(characters, lambda c: unicodedata.combining(c) > 0)
        return "".join("".join(sorted(group, key=unicodedata.combining)) for _, group in groups)

    return unicodedata.normalize(form, re.sub(_LONG_RUN_OF_SYMBOLS, in_order, text))


def strip_accents_unicode(s: str) -> str:
    """Decompose compatibly and drop the combining characters.

    >>> strip_accents_unicode("crème brûlée, Ελλάδα")
    'creme brulee, Ελλαδα'
    """
    if s.isascii():
        return s
    decomposed = normalize("NFKD", s)
    return decomposed.translate({ord(c): None for c in set(decomposed) if unicodedata.combining(c)})


def strip_accents_ascii(s: str) -> str:
    """Decompose compatibly and drop whatever is not ASCII.

    >>> strip_accents_ascii("crème brûlée, Ελλάδα")
    'creme brulee, '
    """
    return normalize("NFKD", s).encode("ascii", "ignore").decode()


def strip_tags(s: str) -> str:
    """Put a space in place of each HTML or XML tag. It does not make HTML safe.

    >>> strip_tags("a<br>b")
    'a b'
    """
    tagged, last, rest = s.rpartition(">")  # no tag starts later, and looking would be quadratic
    return re.sub("<[^>]+>", " ", tagged + last) + rest
