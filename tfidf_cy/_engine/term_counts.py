"""Unpruned statistics that add up: the basis of incremental and distributed fits."""

import re
import zlib
from collections.abc import Iterable
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._checks import is_code
from tfidf_cy._core.merging import merge
from tfidf_cy._core.terms import Terms
from tfidf_cy._engine.spellings import Spellings, combine
from tfidf_cy._engine.term_arrays import narrowed
from tfidf_cy.errors import ParameterError
from tfidf_cy.options import READING_SETTINGS, AnalysisOptions

# Not numbers, which an object is as likely to count its calls with as to be set up by.
_SETTINGS = (str, bytes, bool, tuple, frozenset, re.Pattern)


class TermCounts:
    """Each term's document frequency and count, from `count_terms`. They add in any order.

    >>> from tfidf_cy import TfidfVectorizer
    >>> vec = TfidfVectorizer(min_df=2)
    >>> counts = vec.count_terms(["fix bug", "add test"]) + vec.count_terms(["fix test"])
    >>> counts
    <TermCounts of 4 terms in 3 documents>
    >>> counts.terms, counts.document_frequency.tolist()
    (['add', 'bug', 'fix', 'test'], [1, 1, 2, 2])
    >>> vec.fit_counts(counts).get_feature_names()
    ['fix', 'test']
    """

    def __init__(
        self,
        settings: dict[str, Any],
        n_documents: int,
        terms: Terms,
        document_frequency: NDArray[np.integer],
        counts: NDArray[np.integer],
        spellings: Spellings | None,
    ) -> None:
        """The terms are distinct and in code-point order."""
        self.settings = settings
        self.n_documents = n_documents
        self.packed_terms = terms
        self._document_frequency = narrowed(document_frequency)
        self._counts = narrowed(counts)
        self.spellings = spellings

    @property
    def terms(self) -> list[str]:
        return self.packed_terms.to_list()

    @property
    def document_frequency(self) -> NDArray[np.int64]:
        return self._document_frequency.astype(np.int64)

    @property
    def counts(self) -> NDArray[np.int64]:
        return self._counts.astype(np.int64)

    @property
    def nbytes(self) -> int:
        """The size of the terms and their statistics, which is about that of the pickle."""
        arrays = (*self.packed_terms.to_arrays(), self._document_frequency, self._counts)
        return sum(array.nbytes for array in arrays)

    def __len__(self) -> int:
        return len(self.packed_terms)

    def __repr__(self) -> str:
        return f"<TermCounts of {len(self):,} terms in {self.n_documents:,} documents>"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, TermCounts)
            and (self.settings, self.n_documents) == (other.settings, other.n_documents)
            and self.packed_terms == other.packed_terms
            and np.array_equal(self._document_frequency, other._document_frequency)
            and np.array_equal(self._counts, other._counts)
        )

    def __add__(self, other: "TermCounts") -> "TermCounts":
        if not isinstance(other, TermCounts):
            return NotImplemented
        require_same_settings(self.settings, other.settings)
        terms, ours, theirs = merge(self.packed_terms, other.packed_terms)

        def added(mine: NDArray[np.integer], others: NDArray[np.integer]) -> NDArray[np.integer]:
            most = int(mine.max(initial=0)) + int(others.max(initial=0))
            totals = np.zeros(len(terms), np.min_scalar_type(most))
            totals[ours] = mine
            totals[theirs] += others
            return totals

        return TermCounts(
            self.settings,
            self.n_documents + other.n_documents,
            terms,
            added(self._document_frequency, other._document_frequency),
            added(self._counts, other._counts),
            self.spellings and other.spellings and combine([self.spellings, other.spellings]),
        )

    def __radd__(self, other: int) -> "TermCounts":
        """For the 0 that the built-in `sum` starts from."""
        return self if other == 0 else NotImplemented

    @staticmethod
    def sum(parts: Iterable["TermCounts"]) -> "TermCounts":
        """Add many in a balanced tree, which is faster than one after another."""
        listed = list(parts)
        if not listed:
            raise ParameterError("There are no TermCounts to add.")
        half = len(listed) // 2
        return TermCounts.sum(listed[:half]) + TermCounts.sum(listed[half:]) if half else listed[0]


def term_settings(options: AnalysisOptions) -> dict[str, Any]:
    """The settings that decide the terms, in a form that compares across processes."""
    return {
        name: _portable(value)
        for name, value in vars(options).items()
        if name not in READING_SETTINGS
    }


def require_same_settings(ours: dict[str, Any], theirs: dict[str, Any]) -> None:
    differences = [
        f"{name} is {ours[name]!r:.80} and {theirs[name]!r:.80}"
        for name in ours
        if ours[name] != theirs[name]
    ]
    if differences:
        raise ParameterError(
            f"Counts made under different analysis settings do not mix: {'; '.join(differences)}."
        )


def _portable(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_portable, value))
    return _describe(value, depth=3) if is_code(value) else value


def _describe(value: Any, depth: int) -> str:
    """A callable loses its identity when pickled, so it goes by its name, its code and the
    immutable values that it holds. Mutable ones are left out, as they may be caches."""
    if isinstance(value, re.Pattern):
        return repr((value.pattern, value.flags))
    if value is None or isinstance(value, str | bytes | int | float):
        return repr(value)
    if isinstance(value, tuple | frozenset):
        items = [_describe(item, depth) for item in value]
        return repr(sorted(items) if isinstance(value, frozenset) else items)
    name = getattr(value, "__qualname__", type(value).__qualname__)
    if depth == 0 or isinstance(value, type | ModuleType):
        return name
    checksum = zlib.crc32(ascii([_describe(part, depth - 1) for part in _held_by(value)]).encode())
    return f"{name}:{checksum:08x}"


def _held_by(value: Any) -> list[Any]:
    if isinstance(value, partial):
        return [value.func, value.args, tuple(sorted(value.keywords.items()))]
    if isinstance(value, FunctionType):
        code, cells = value.__code__, (cell.cell_contents for cell in value.__closure__ or ())
        return [code.co_code, code.co_names, code.co_consts, value.__defaults__, *cells]
    if hasattr(value, "__self__"):
        return [value.__self__]
    attributes = sorted(getattr(value, "__dict__", {}).items())
    return [item for name, item in attributes if isinstance(item, _SETTINGS) and name[0] != "_"]
