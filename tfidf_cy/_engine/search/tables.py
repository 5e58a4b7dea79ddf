"""The arrays of an index: how they are made from a matrix, and checked when they come from a file.

`_core/search/postings.pyx` describes their layout.
"""

import os
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.search import building
from tfidf_cy._core.search.postings import CHUNK_ROWS, IS_COPY, Postings
from tfidf_cy._core.search.rows import Rows
from tfidf_cy._core.support.parallel import call_all
from tfidf_cy._engine.transform.plan import Matrix
from tfidf_cy.errors import EmptyVocabularyError, LimitError, MatrixError

MAX_DOCUMENTS = 2**28 - 1  # which leaves a list's entry four bits for its weight
MAX_ENTRIES = 2**31 - 2  # or columns

# A dense column is read whole, but many rows at a time. That is quicker than a list once the term
# is in more than one of this many rows.
_ROWS_PER_DENSE_ENTRY = 32
_MANY_ENTRIES = 100_000  # from here, a second thread pays


class Tables(NamedTuple):
    starts: NDArray[np.int32]  # with the next two, the documents' rows in CSR form
    terms: NDArray[np.int32]
    weights: NDArray[np.float32]
    query_weights: NDArray[np.float32]  # the same rows' as queries, or nothing if they are equal
    columns: NDArray[np.int32]  # each term's column, or nothing where the two are the same
    links: NDArray[np.int32]
    lists: NDArray[np.int32]  # a start and the bits of a float32 peak for each term, and one more
    entries: NDArray[np.uint32]
    dense_terms: NDArray[np.int32]
    dense_codes: NDArray[np.uint8]
    norms: NDArray[np.float64]  # the least and the greatest length of a row that has any

    def postings(self) -> Postings:
        rows = Rows(self.starts, self.terms, self.weights)
        longest_row = int(np.diff(self.starts).max(initial=0))
        arrays = self.links, self.lists, self.entries, self.dense_terms, self.dense_codes
        return Postings(rows, *arrays, longest_row, *self.norms)

    def rows_as_queries(self) -> Rows:
        weights = self.query_weights if len(self.query_weights) else self.weights
        return Rows(self.starts, self.terms, weights)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {name: array.reshape(-1) for name, array in self._asdict().items()}

    def first_rows(self) -> NDArray[np.int32]:
        return _first_rows(self.links)

    def term_ranks(self) -> NDArray[np.uint32]:
        """Each term's place in an order from rare to common."""
        # Any order is correct, so counts are capped at 16 bits, which numpy sorts by radix.
        top = np.iinfo(np.uint16).max
        counts = np.diff(self.lists[:, 0]).clip(max=top - 1).astype(np.uint16)
        counts[self.dense_terms] = top
        ranks = np.empty(len(counts), np.uint32)
        ranks[counts.argsort(kind="stable")] = np.arange(len(counts))
        return ranks


def build_tables(
    matrix: Matrix, n_threads: int | None, query_weights: NDArray[np.float32] | None = None
) -> Tables:
    """From float32 rows with sorted columns. It keeps their arrays."""
    (n_rows, n_terms), n_entries = matrix.shape, len(matrix.data)
    if n_rows > MAX_DOCUMENTS or max(n_terms, n_entries) > MAX_ENTRIES:
        raise LimitError(
            f"An index holds at most {MAX_DOCUMENTS:,} documents, and {MAX_ENTRIES:,} columns or "
            f"weights; got {n_rows:,}, {n_terms:,} and {n_entries:,}."
        )
    if n_rows == 0:
        raise EmptyVocabularyError("There are no documents to index.")
    if not _are_weights(matrix.data):
        raise MatrixError(
            "An index needs weights that are not negative, and that fit in a float32."
        )
    starts, terms = (np.asarray(array, np.int32) for array in (matrix.indptr, matrix.indices))
    columns = np.empty(0, np.int32)
    if n_terms > n_entries:  # as after hashing: a table of all the columns would be mostly empty
        columns = np.union1d(terms, np.zeros(1, np.int32))  # never empty, which means no table
        terms, n_terms = columns.searchsorted(terms).astype(np.int32), len(columns) + 1
    rows = Rows(starts, terms, matrix.data)
    query_weights = np.empty(0, np.float32) if query_weights is None else query_weights

    seed = int.from_bytes(os.urandom(8))
    steps = partial(building.chain_copies, rows, seed), partial(building.measure_rows, rows)
    links, norms = call_all(steps, n_threads if n_entries > _MANY_ENTRIES else 1)
    first_rows = _first_rows(links)
    counts, peaks = building.tally_terms(rows, first_rows, n_terms)

    # An index takes at most 24 bytes a weight, of which the rows and the lists take 12.
    column_length = _column_length(n_rows)
    other_bytes = 8 * n_terms + columns.nbytes + query_weights.nbytes
    spare_bytes = min(12 * n_entries - other_bytes, 8 * n_entries)
    dense_terms = _commonest(counts, n_rows // _ROWS_PER_DENSE_ENTRY, spare_bytes // column_length)
    counts[dense_terms] = 0
    lists = np.zeros((n_terms + 1, 2), np.int32)
    lists[1:, 0], lists[:-1, 1] = counts.cumsum(), peaks.view(np.int32)
    places = lists[:-1, 0].copy()
    places[dense_terms] = ~np.arange(len(dense_terms))
    entries = np.empty(lists[-1, 0], np.uint32)
    dense_codes = np.zeros((len(dense_terms), column_length), np.uint8)
    building.fill_lists(rows, first_rows, places, peaks.copy(), entries, dense_codes)
    return Tables(
        starts, terms, matrix.data, query_weights, columns, links, lists, entries, dense_terms,
        dense_codes, np.array(norms),
    )  # fmt: skip


def _column_length(n_rows: int) -> int:
    return -(-n_rows // CHUNK_ROWS) * CHUNK_ROWS


def _first_rows(links: NDArray[np.int32]) -> NDArray[np.int32]:
    return np.flatnonzero(links < IS_COPY).astype(np.int32)


def _commonest(counts: NDArray[np.int32], more_than: int, at_most: int) -> NDArray[np.int32]:
    common = np.flatnonzero(counts > more_than)
    chosen = common[np.argsort(-counts[common], kind="stable")[: max(at_most, 0)]]
    return np.sort(chosen).astype(np.int32)


# The other arrays are int32.
_TYPES = {
    "weights": "f4",
    "query_weights": "f4",
    "entries": "u4",
    "dense_codes": "u1",
    "norms": "f8",
}


def tables_from_arrays(arrays: dict[str, NDArray[Any]], n_columns: int) -> Tables:
    """Raises ValueError unless the kernels would stay within the arrays, and come to an end.

    Entries and codes need no look: a scan masks an entry's row to its block, and any code is valid.
    """
    for name in Tables._fields:
        _require(name, arrays[name].dtype == _TYPES.get(name, "i4") and arrays[name].ndim == 1)
    tables, n_rows = Tables(*(arrays[name] for name in Tables._fields)), len(arrays["links"])
    tables = tables._replace(
        lists=tables.lists.reshape(-1, 2),
        dense_codes=tables.dense_codes.reshape(len(tables.dense_terms), _column_length(n_rows)),
    )
    n_terms = len(tables.columns) + 1 if len(tables.columns) else n_columns
    _require("links", 0 < n_rows <= MAX_DOCUMENTS and _are_chains(tables.links))
    _require("starts", _are_starts(tables.starts, n_rows, len(tables.terms)))
    _require("terms", _are_below(tables.terms, n_terms))
    _require("weights", len(tables.weights) == len(tables.terms) and _are_weights(tables.weights))
    _require("query_weights", len(tables.query_weights) in (0, len(tables.terms)))
    _require("query_weights", _are_weights(tables.query_weights))
    _require("columns", n_columns <= MAX_ENTRIES and _ascend_below(tables.columns, n_columns))
    _require("lists", _are_weights(tables.lists[:, 1]))
    _require("lists", _are_starts(tables.lists[:, 0], n_terms, len(tables.entries)))
    _require("dense_terms", _ascend_below(tables.dense_terms, n_terms))
    _require("norms", len(tables.norms) == 2 and 0 <= tables.norms[0] <= tables.norms[1] < np.inf)
    return tables


def _require(name: str, is_sound: bool | np.bool_) -> None:
    if not is_sound:
        raise ValueError(f"the index's array {name!r} is damaged")


def _are_below(values: NDArray[Any], limit: int) -> bool:
    """Read as unsigned, a negative number is above any limit, so one pass tests both ends."""
    return len(values) == 0 or int(values.view(np.uint32).max()) < limit


def _are_weights(values: NDArray[Any]) -> bool:
    """Finite and not negative, which are the floats whose bits lie below those of infinity."""
    return _are_below(values, int(np.float32(np.inf).view(np.uint32)))


def _ascend_below(values: NDArray[np.int32], limit: int) -> bool:
    return _are_below(values, limit) and bool((values[:-1] < values[1:]).all())


def _are_starts(starts: NDArray[np.int32], count: int, end: int) -> bool:
    has_right_ends = len(starts) == count + 1 and (starts[0], starts[-1]) == (0, end)
    return has_right_ends and bool((starts[:-1] <= starts[1:]).all())


def _are_chains(links: NDArray[np.int32]) -> bool:
    """Each link leads forwards, and exactly one leads to each copy."""
    linking = np.flatnonzero(links & (IS_COPY - 1))
    linked = links[linking] & (IS_COPY - 1)
    return (
        _are_below(links, 2 * IS_COPY)
        and bool((linked > linking).all())
        and np.array_equal(np.sort(linked), np.flatnonzero(links >= IS_COPY))
    )
