"""From documents to finished rows, for known columns: as a matrix, or into any other sink."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tfidf_cy._core.inputs.documents import Batch
from tfidf_cy._core.matrix.columns import Columns, HashedColumns, VocabularyColumns
from tfidf_cy._core.matrix.count_columns import ColumnCounter
from tfidf_cy._core.matrix.counts import Counts
from tfidf_cy._core.matrix.csr import matrix_of_few, matrix_of_rows
from tfidf_cy._core.matrix.few_documents import FewDocuments
from tfidf_cy._core.matrix.sink import RowSink
from tfidf_cy._core.matrix.weigher import Weigher
from tfidf_cy._core.matrix.weighting import Weighting
from tfidf_cy._core.support.parallel import call_all, keep_threads
from tfidf_cy._core.terms.terms import Terms
from tfidf_cy._engine.analysis.analyzer import Analyzer
from tfidf_cy._engine.inputs.documents import Documents, in_groups
from tfidf_cy._engine.model.model import Model
from tfidf_cy._engine.model.weights import NORMS
from tfidf_cy.errors import LimitError
from tfidf_cy.options import HashingOptions

type Matrix = sparse.csr_matrix[Any]  # or a csr_array, if scikit-learn's settings ask for one

_MANY_TERMS = 20_000  # from here, a second thread pays for building the look-up tables
_ROWS_IN_A_GROUP = 1 << 15  # bounds the counts that wait for a sink


class BasePlan(ABC):
    """All that a transform needs, built once and shared between threads.

    `few` pours a short list of short strings into a sink in about a microsecond, and returns False
    for any other input. `few_as_matrix` does the same for a matrix, and returns None.
    """

    few_as_matrix: Callable[[Any], Matrix | None]

    def __init__(self, n_columns: int, dtype: np.dtype[Any], few: FewDocuments) -> None:
        self.n_columns, self.dtype, self.few = n_columns, dtype, few
        is_written_directly = dtype == _kernel_dtype(dtype)
        self.few_as_matrix = partial(matrix_of_few, few, dtype) if is_written_directly else _none

    @abstractmethod
    def rows(self, source: Any, n_threads: int | None, progress: bool = False) -> Weigher:
        """The rows of all the caller's documents, counted and ready to pour."""

    @abstractmethod
    def rows_in_groups(
        self, source: Any, n_rows: int, n_threads: int | None, progress: bool = False
    ) -> Generator[Weigher]:
        """The same for each `n_rows` documents in turn, without reading ahead."""

    @abstractmethod
    def counting_unknown_terms(self) -> BasePlan:
        """A plan whose l2 norm counts the terms without a column too, each as the rarest term."""

    def pour(
        self, source: Any, sink: RowSink, n_threads: int | None, progress: bool = False
    ) -> None:
        """Give the sink every row, in groups. There may be none if there are no documents."""
        if self.few.pour(source, sink):
            return
        groups = self.rows_in_groups(source, _ROWS_IN_A_GROUP, n_threads, progress)
        with closing(groups), keep_threads():
            for rows in groups:
                rows.pour(sink, n_threads)

    def matrix(self, source: Any, n_threads: int | None, progress: bool = False) -> Matrix:
        with keep_threads():
            return as_matrix(self.rows(source, n_threads, progress), self.dtype, n_threads)


class Plan(BasePlan):
    """The plan of one vectorizer. Without `stem`, terms are matched before they are stemmed."""

    def __init__(
        self,
        analyzer: Analyzer,
        columns: Terms | HashingOptions,
        weighting: Weighting,
        dtype: np.dtype[Any],
        n_threads: int | None,
        stem: bool = True,
        table: Columns | None = None,
        frequencies: NDArray[np.int64] | None = None,
    ) -> None:
        """`table` is another plan's for the same columns, to save building it again.

        The terms' `frequencies` serve only to speed up a large table.
        """
        self.analyzer, self.weighting = analyzer, weighting
        self._columns, self._stem = columns, stem
        if isinstance(columns, HashingOptions):
            table = HashedColumns(columns.n_features, columns.alternate_sign)
            speller = analyzer.speller()
        else:
            # A speller that knows the terms leaves out other n-grams, which then go uncounted.
            wanted = None if weighting.counts_unknown_terms else columns
            has_many = len(columns) > _MANY_TERMS
            make_table = partial(VocabularyColumns, columns, frequencies if has_many else None)
            steps = (lambda: table or make_table(), partial(analyzer.speller, wanted))
            table, speller = call_all(steps, n_threads if has_many else 1)
        assert table is not None
        self.counter = ColumnCounter(
            analyzer.analysis(stem=stem, speller=speller), table, weighting
        )
        few = FewDocuments([(self.counter, 1, None)] if self.takes_few else [], NORMS[None])
        super().__init__(table.n_columns, dtype, few)

    @property
    def takes_few(self) -> bool:
        """A tokenizer that works on batches is better given even a few texts in one call."""
        return self.analyzer.splitter.batch_function is None

    def reweighted(self, weighting: Weighting) -> Plan:
        """The same columns under another weighting."""
        table = self.counter.columns
        return Plan(self.analyzer, self._columns, weighting, self.dtype, 1, self._stem, table)

    def counting_unknown_terms(self) -> Plan:
        return self.reweighted(self.weighting.counting_unknown_terms())

    def columns_of(self, terms: Iterable[str]) -> list[int | None]:
        return self.counter.columns.look_up(terms)

    def batches(self, documents: Documents, max_documents: int | None = None) -> Iterator[Batch]:
        return documents.batches(self.analyzer, self.counter.analysis, max_documents)

    def count(self, batches: Iterable[Batch], n_threads: int | None) -> Counts:
        with keep_threads():
            return self.counter.count(batches, self.analyzer.threads_for_text(n_threads))

    def rows(self, source: Any, n_threads: int | None, progress: bool = False) -> Weigher:
        with Documents(source, progress, n_threads) as documents:
            return self._rows(self.batches(documents), n_threads)

    def rows_in_groups(
        self, source: Any, n_rows: int, n_threads: int | None, progress: bool = False
    ) -> Generator[Weigher]:
        documents = Documents(source, progress, n_threads)  # refuses a bad source at once

        def groups() -> Generator[Weigher]:
            with documents:
                for group in in_groups(self.batches(documents, n_rows), n_rows):
                    yield self._rows(group, n_threads)

        return groups()

    def transform(self, batches: Iterable[Batch], n_threads: int | None) -> Matrix:
        return as_matrix(self._rows(batches, n_threads), self.dtype, n_threads)

    def _rows(self, batches: Iterable[Batch], n_threads: int | None) -> Weigher:
        return Weigher([(self.count(batches, n_threads), self.weighting, 1)], NORMS[None])


def _none(documents: object) -> None:
    return None


def terms_to_match(model: Model, analyzer: Analyzer) -> Terms:
    """The model's terms, a user's being spelled as the analyzer would give them."""
    assert model.terms is not None
    if not model.is_given:
        return model.terms
    if model.terms.to_arrays()[0].max(initial=0) < 0x80 and not analyzer.stems_vocabulary:
        return model.terms
    return Terms(analyzer.given_terms(model.names))


def as_matrix(rows: Weigher, dtype: np.dtype[Any], n_threads: int | None) -> Matrix:
    matrix = matrix_of_rows(rows, _kernel_dtype(dtype), n_threads)
    if matrix.dtype != dtype:
        converted = matrix.data.astype(dtype)
        if dtype.kind in "iu" and (is_wrong := converted != matrix.data).any():
            entry = is_wrong.argmax()
            row = np.searchsorted(matrix.indptr, entry, side="right") - 1
            raise LimitError(
                f"Row {row} has a count of {matrix.data[entry]}, which dtype={dtype} cannot hold. "
                "Use a wider dtype, or binary=True."
            )
        matrix.data = converted
    return matrix


def _kernel_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype == np.float32:
        return dtype
    return np.dtype(np.float64 if dtype.kind in "fc" else np.int64)
