"""scikit-learn set up to do the job of one of our vectorizers, as a careful user would."""

import re
import unicodedata
from collections.abc import Callable
from copy import copy
from typing import Any

import scipy.sparse
import Stemmer
from sklearn.feature_extraction import text as sklearn_text
from sklearn.preprocessing import normalize

import tfidf_cy
from harness.reading import Reading
from tfidf_cy.tokenizers.cjk import cjk
from tfidf_cy.tokenizers.software import software

WORD_PATTERN = r"(?u)\b\w\w+\b"
Tokenizer = Callable[[str], list[str]]


def counterpart(ours: Any, reading: Reading | None = None) -> Any:
    """An unfitted estimator. Without `reading`, it has scikit-learn's own words and Unicode.

    Where scikit-learn has no such tokenizer, it borrows our compiled one. That keeps the features
    the same, and costs it less time than a tokenizer written in Python would.
    """
    if hasattr(ours, "blocks"):
        blocks = [(b, counterpart(b.vectorizer, reading)) for b in ours.blocks]
        return Union(blocks, ours.norm)
    # BM25 is checked against bm25s, which needs only the analyzer.
    theirs = getattr(sklearn_text, type(ours).__name__, sklearn_text.TfidfVectorizer)()
    parameters = ours.get_params()
    theirs.set_params(
        **{name: parameters[name] for name in theirs.get_params().keys() & parameters}
    )
    if ours.strip_accents == "latin":
        theirs.strip_accents = tfidf_cy.strip_accents_latin
    if isinstance(ours.stop_words, str):
        theirs.stop_words = sorted(tfidf_cy.stop_list(ours.stop_words))
    if ours.analyzer == "word":
        _set_tokenizer(theirs, ours, reading)
    else:
        theirs.token_pattern = WORD_PATTERN  # any other value draws a warning
    is_custom = ours.token_pattern or callable(ours.tokenizer)
    if reading and ours.unicode_form == "auto" and not is_custom:
        theirs.preprocessor = reading.preprocessor(theirs.build_preprocessor())
    elif (form := ours.unicode_form) not in ("auto", None):
        preprocess = theirs.build_preprocessor()
        theirs.preprocessor = lambda text: unicodedata.normalize(form, preprocess(text))
    if ours.ngram_separator != " ":
        analyze, separator = copy(theirs).build_analyzer(), ours.ngram_separator
        theirs.set_params(
            analyzer=lambda text: [term.replace(" ", separator) for term in analyze(text)],
            ngram_range=(1, 1),
            preprocessor=None,
            stop_words=None,
            token_pattern=WORD_PATTERN,
            tokenizer=None,
        )
    return theirs


def _set_tokenizer(theirs: Any, ours: Any, reading: Reading | None) -> None:
    pattern = r"\S+" if ours.tokenizer == "whitespace" else ours.token_pattern or WORD_PATTERN
    tokenize: Any = None
    if callable(ours.tokenizer):
        tokenize = ours.tokenizer
    elif ours.tokenizer == "cjk":
        tokenize = cjk()
    elif ours.tokenizer == "software":
        tokenize = software(**ours.tokenizer_options or {})
        if ours.lowercase:
            tokenize, theirs.lowercase = _lowered(tokenize), False
    elif reading and ours.tokenizer is None and ours.token_pattern is None:
        tokenize = _default_tokenizer(reading, isinstance(ours, tfidf_cy.Bm25Vectorizer))
    for word_filter in ours.word_filters:
        tokenize = _filtered(tokenize or re.compile(pattern).findall, word_filter)
    if ours.stemmer:
        tokenize = _stemmed(
            tokenize or re.compile(pattern).findall, ours.stemmer, theirs.stop_words
        )
        theirs.stop_words = None
    theirs.set_params(tokenizer=tokenize, token_pattern=None if tokenize else pattern)


def _default_tokenizer(reading: Reading, for_search: bool) -> Tokenizer:
    """On ASCII text our rule is one plain pattern, which `re` applies several times as fast."""
    in_ascii = re.compile(r"\w+" if for_search else WORD_PATTERN).findall
    in_any_script = reading.tokenizer(for_search)
    return lambda text: in_ascii(text) if text.isascii() else in_any_script(text)


def _lowered(tokenize: Tokenizer) -> Tokenizer:
    return lambda text: list(map(str.lower, tokenize(text)))


def _filtered(tokenize: Tokenizer, word_filter: Tokenizer) -> Tokenizer:
    return lambda text: [part for word in tokenize(text) for part in word_filter(word)]


def _stemmed(tokenize: Tokenizer, algorithm: str, stop_words: list[str] | None) -> Tokenizer:
    stem, stops = Stemmer.Stemmer(algorithm).stemWords, frozenset(stop_words or ())
    if not stops:
        return lambda text: stem(tokenize(text))
    return lambda text: stem([word for word in tokenize(text) if word not in stops])


class Union:
    """Blocks side by side, and one last normalisation."""

    def __init__(self, blocks: list[tuple[tfidf_cy.Block, Any]], norm: str | None) -> None:
        self.blocks, self.norm = blocks, norm

    def fit(self, texts: list[str]) -> Union:
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: list[str]) -> Any:
        return self._stack("fit_transform", texts)

    def transform(self, texts: list[str]) -> Any:
        return self._stack("transform", texts)

    def get_feature_names_out(self) -> list[str]:
        return [
            f"{block.name}__{term}"
            for block, vectorizer in self.blocks
            for term in vectorizer.get_feature_names_out()
        ]

    def _stack(self, call: str, texts: list[str]) -> Any:
        parts = []
        for block, vectorizer in self.blocks:
            lines = (
                [re.split("[\r\n]", t, maxsplit=1)[0] for t in texts] if block.first_line else texts
            )
            part = getattr(vectorizer, call)([text[: block.max_chars] for text in lines])
            part.data *= block.weight
            parts.append(part)
        matrix = scipy.sparse.hstack(parts, format="csr")
        return normalize(matrix, self.norm, copy=False) if self.norm else matrix
