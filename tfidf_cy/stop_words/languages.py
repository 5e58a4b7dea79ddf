"""Stop lists for other languages, from the stop-words package."""

import unicodedata
from collections.abc import Callable
from functools import partial

from tfidf_cy.errors import MissingExtraError
from tfidf_cy.tokenizers.words import words


def language(name: str) -> frozenset[str]:
    """The package's single words, with the pieces that the default tokenizer cuts them into.

    Phrases are left out: they can never match, and their words may carry content.

    >>> {"dell'", "dell"} <= language("italian")
    True
    """
    try:
        from stop_words import get_stop_words
    except ImportError as error:
        feature = f"stop_words={name!r}"
        raise MissingExtraError.naming(feature, "stop-words", "languages") from error
    entries = (entry.strip().lower() for entry in get_stop_words(name))
    listed = {unicodedata.normalize("NFC", entry) for entry in entries if len(entry.split()) == 1}
    return frozenset(listed.union(*map(words(), listed)))


class _ByLanguage:
    """Lets an entry point name a language's factory as an attribute."""

    def __getattr__(self, name: str) -> Callable[[], frozenset[str]]:
        if name.startswith("_"):
            raise AttributeError(name)
        return partial(language, name)


by_language = _ByLanguage()
