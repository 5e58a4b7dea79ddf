"""Functions from text to text, for use as `preprocessor` or `strip_accents`."""

import re
import unicodedata


def strip_accents_unicode(s: str) -> str:
    """Decompose compatibly and drop the combining characters.

    >>> strip_accents_unicode("crème brûlée, Ελλάδα")
    'creme brulee, Ελλαδα'
    """
    if s.isascii():
        return s
    decomposed = unicodedata.normalize("NFKD", s)
    return decomposed.translate({ord(c): None for c in set(decomposed) if unicodedata.combining(c)})


def strip_accents_ascii(s: str) -> str:
    """Decompose compatibly and drop whatever is not ASCII.

    >>> strip_accents_ascii("crème brûlée, Ελλάδα")
    'creme brulee, '
    """
    return unicodedata.normalize("NFKD", s).encode("ascii", "ignore").decode()


def strip_tags(s: str) -> str:
    """Put a space in place of each HTML or XML tag. It does not make HTML safe.

    >>> strip_tags("a<br>b")
    'a b'
    """
    tagged, last, rest = s.rpartition(">")  # no tag starts later, and looking would be quadratic
    return re.sub("<[^>]+>", " ", tagged + last) + rest
