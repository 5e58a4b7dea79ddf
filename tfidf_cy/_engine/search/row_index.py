"""Runs searches and joins on an index's arrays: it picks the filter, the threads and the steps."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.search.building import chain_lengths
from tfidf_cy._core.search.collectors import BestCollector, GroupCollector, PairCollector
from tfidf_cy._core.search.few_queries import FewQueries
from tfidf_cy._core.search.prefixes import Prefixes
from tfidf_cy._core.search.queries import QuerySink
from tfidf_cy._core.search.rows import Rows
from tfidf_cy._core.search.searcher import Searcher, count_searchers, search_rows
from tfidf_cy._core.support.parallel import keep_threads
from tfidf_cy._engine.inputs.documents import with_progress_bar
from tfidf_cy._engine.search.tables import Tables
from tfidf_cy._engine.transform.plan import BasePlan
from tfidf_cy.errors import LimitError

MAX_PAIRS = 100_000_000
MAX_HITS = 2**32  # padding included

# Under this threshold, prefixes hold most of each row, and a scan is quicker.
PREFIXES_FROM = 0.55
# Listing the prefixes takes about as long as this many scans, whatever the number of documents.
SCANS_PER_LISTING = 2000

_QUERIES_IN_A_STEP = 4096  # for each thread; progress and limits are looked at between steps
_N_SAMPLES, _SAMPLE_SIZE = 4, 128  # for an estimate of the number of pairs


Best = tuple[NDArray[np.int64], NDArray[np.float32]]


class Run(NamedTuple):
    """How one call is to run."""

    min_score: float
    n_threads: int | None
    progress: bool


class RowIndex:
    """Threads may share an instance, since a search changes nothing in it."""

    def __init__(self, tables: Tables, n_columns: int) -> None:
        self.tables, self.postings = tables, tables.postings()
        self.n_rows, self.n_columns = len(tables.links), n_columns
        self.few = FewQueries(self.postings, tables.columns, n_columns)

    def search(self, plan: BasePlan, source: Any, k: int, run: Run) -> Best:
        sink = QuerySink(self.tables.columns, self.n_columns)
        with keep_threads():
            plan.pour(source, sink, run.n_threads)
            return self.best(sink.rows, k, run)

    def neighbors(self, k: int, run: Run) -> Best:
        return self.best(self.tables.rows_as_queries(), k, run, skips_own_row=True)

    def best(self, queries: Rows, k: int, run: Run, skips_own_row: bool = False) -> Best:
        if max(queries.n_rows, 1) * k > MAX_HITS:
            raise LimitError(
                f"{queries.n_rows:,} queries with k={k:,} need room for more than {MAX_HITS:,} "
                "hits. Lower k, or search in parts."
            )
        shape = queries.n_rows, k
        hits = np.empty(shape, np.int64), np.empty(shape, np.float32)
        chosen = np.arange(queries.n_rows, dtype=np.int32)
        collectors = self._searchers(
            lambda prefixes: BestCollector(self.postings, queries, prefixes), len(chosen), run
        )
        for collector in collectors:
            collector.write_to(*hits, run.min_score, skips_own_row)
        _search_in_steps(collectors, chosen, run)
        return hits

    def pairs(self, run: Run) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float32]]:
        chosen, lengths = self.tables.first_rows(), chain_lengths(self.tables.links)
        collectors = self._searchers(
            lambda prefixes: PairCollector(self.postings, prefixes, run.min_score, lengths),
            len(chosen),
            run,
        )

        def refuse_above_limit(n_pairs: int, how_many: str) -> None:
            if n_pairs > MAX_PAIRS:
                raise LimitError(
                    f"{how_many} {n_pairs:,} pairs score at least {run.min_score:g}, and the limit "
                    f"is {MAX_PAIRS:,}. Raise min_score, or use groups or neighbors."
                )

        if self.n_rows**2 > 2 * MAX_PAIRS:
            refuse_above_limit(_low_estimate(collectors, chosen), "About")
        for collector in collectors:
            collector.limit = MAX_PAIRS
        _search_in_steps(
            collectors, chosen, run, lambda: refuse_above_limit(_n_pairs(collectors), "At least")
        )
        found = np.concatenate([collector.to_array() for collector in collectors])
        collectors.clear()
        found = found[found["rows"].argsort(kind="stable")]  # quick on runs that are in order
        return found["rows"] >> 32, found["rows"] & 0xFFFFFFFF, found["score"].copy()

    def groups(self, run: Run) -> NDArray[np.int64]:
        chosen = self.tables.first_rows()
        collectors = self._searchers(
            lambda prefixes: GroupCollector(self.postings, prefixes, run.min_score),
            len(chosen),
            run,
        )
        _search_in_steps(collectors, chosen, run)
        return collectors[0].roots(collectors[1:])

    def _searchers[S: Searcher](
        self, make: Callable[[Prefixes | None], S], n_queries: int, run: Run
    ) -> list[S]:
        prefixes = None
        is_worthwhile = run.min_score >= PREFIXES_FROM and n_queries >= SCANS_PER_LISTING
        if is_worthwhile and self.postings.has_unit_rows:
            order = self.tables.first_rows(), self.tables.term_ranks()
            prefixes = Prefixes(self.postings, *order, run.min_score, run.n_threads)
        return [make(prefixes) for _ in range(count_searchers(n_queries, run.n_threads))]


def _search_in_steps(
    searchers: Sequence[Searcher],
    chosen: NDArray[np.int32],
    run: Run,
    after_step: Callable[[], Any] = lambda: None,
) -> None:
    step = _QUERIES_IN_A_STEP * len(searchers)
    parts: Any = (chosen[first : first + step] for first in range(0, len(chosen), step))
    if run.progress:
        parts = with_progress_bar(parts, len(chosen))
    with closing(parts), keep_threads():
        for part in parts:
            search_rows(searchers, part)
            after_step()


def _n_pairs(collectors: Sequence[PairCollector]) -> int:
    return sum(collector.n_pairs for collector in collectors)


def _low_estimate(collectors: list[PairCollector], chosen: NDArray[np.int32]) -> int:
    """The least of the estimates from several samples, so that no one row can sway it."""
    stride, estimates = max(len(chosen) // _SAMPLE_SIZE, _N_SAMPLES), []
    for sample in range(_N_SAMPLES):
        search_rows(collectors, chosen[stride * (sample + 1) // _N_SAMPLES - 1 :: stride].copy())
        estimates.append(_n_pairs(collectors) * stride)
        for collector in collectors:
            collector.n_pairs = 0
    return min(estimates)
