"""Unpruned statistics that add up: the basis of incremental and distributed fits."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.terms.merging import merge
from tfidf_cy._core.terms.terms import Terms, from_arrays
from tfidf_cy._engine.analysis.term_settings import require_same_settings
from tfidf_cy._engine.model.spellings import Spellings, combine
from tfidf_cy._engine.term_arrays import narrowed
from tfidf_cy._support.migration import FORMAT_VERSION, VERSION_KEY, unpickled_settings
from tfidf_cy.errors import ParameterError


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

    __module__ = "tfidf_cy"  # which is what a pickle names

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
        """The distinct terms."""
        return self.packed_terms.to_list()

    @property
    def document_frequency(self) -> NDArray[np.int64]:
        """For each of `terms`, how many documents had it."""
        return self._document_frequency.astype(np.int64)

    @property
    def counts(self) -> NDArray[np.int64]:
        """For each of `terms`, how often it occurred."""
        return self._counts.astype(np.int64)

    @property
    def nbytes(self) -> int:
        """The size of the terms and their statistics, which is about that of the pickle."""
        arrays: tuple[NDArray[Any], ...] = (
            *self.packed_terms.to_arrays(),
            self._document_frequency,
            self._counts,
        )
        if self.spellings is not None:
            words, stems, counts = self.spellings
            arrays += (*words.to_arrays(), *stems.to_arrays(), counts)
        return sum(array.nbytes for array in arrays)

    def __getstate__(self) -> dict[str, Any]:
        """Arrays and built-in values only, so that a pickle names nothing private."""
        spellings = self.spellings
        return vars(self) | {
            "settings": self.settings | {VERSION_KEY: FORMAT_VERSION},
            "packed_terms": self.packed_terms.to_arrays(),
            "spellings": spellings
            and (spellings.words.to_arrays(), spellings.stems.to_arrays(), spellings.counts),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, settings=unpickled_settings(state["settings"]))
        if VERSION_KEY in state["settings"]:  # format 1 holds the objects themselves
            self.packed_terms = from_arrays(*state["packed_terms"])
            if state["spellings"] is not None:
                words, stems, counts = state["spellings"]
                self.spellings = Spellings(from_arrays(*words), from_arrays(*stems), counts)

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

    def __add__(self, other: TermCounts) -> TermCounts:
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

    def __radd__(self, other: int) -> TermCounts:
        """For the 0 that the built-in `sum` starts from."""
        return self if other == 0 else NotImplemented

    @staticmethod
    def sum(parts: Iterable[TermCounts]) -> TermCounts:
        """Add many in a balanced tree, which is faster than one after another."""
        listed = list(parts)
        if not listed:
            raise ParameterError("There are no TermCounts to add.")
        half = len(listed) // 2
        return TermCounts.sum(listed[:half]) + TermCounts.sum(listed[half:]) if half else listed[0]
