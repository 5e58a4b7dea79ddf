"""Reads several columns of one table, or of one stream of tables, in a single pass."""

import re
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import zip_longest
from typing import Any, NamedTuple

from tfidf_cy._core.analysis.reader import Analysis
from tfidf_cy._core.inputs.documents import Batch
from tfidf_cy._engine.analysis.analyzer import Analyzer
from tfidf_cy._engine.inputs import sources
from tfidf_cy._engine.inputs.documents import Borrowed, Documents, in_groups, with_progress_bar
from tfidf_cy._support.caching import cached
from tfidf_cy.errors import DocumentError, ParameterError
from tfidf_cy.options import AnalysisOptions, Input, Missing

type ColumnName = str | None  # None stands for the whole input
type Texts = dict[ColumnName, list[Batch]]

_LINE_BREAK = re.compile("[\r\n]")


class Excerpt(NamedTuple):
    """The part of each document that a block reads."""

    column: ColumnName
    first_line: bool
    max_chars: int | None
    input: Input = "content"

    def batches(self, texts: Texts) -> list[Batch]:
        if not self.first_line and self.max_chars is None:
            return texts[self.column]
        limit = self.max_chars or sys.maxsize
        return [batch.heads(self.first_line, limit) for batch in texts[self.column]]

    def documents(self, texts: Texts, n_threads: int | None = None) -> Documents:
        return Documents(Borrowed(self.batches(texts)), n_threads=n_threads)

    def cutter(self) -> Callable[[tuple[str, ...]], tuple[str, ...]] | None:
        """The same cut for a few strings, which are not worth putting in a batch."""
        limit = self.max_chars
        if self.first_line:
            return lambda texts: tuple([_LINE_BREAK.split(text[:limit], 1)[0] for text in texts])
        return None if limit is None else lambda texts: tuple([text[:limit] for text in texts])


class ColumnReader:
    """Reads each column that the excerpts name, once."""

    def __init__(self, excerpts: Iterable[Excerpt], missing: Missing) -> None:
        inputs: dict[ColumnName, Input] = {}
        for excerpt in excerpts:
            if excerpt.input == "tokens" and (excerpt.first_line or excerpt.max_chars):
                raise ParameterError('first_line and max_chars do not apply to input="tokens".')
            if inputs.setdefault(excerpt.column, excerpt.input) != excerpt.input:
                where = "the input" if excerpt.column is None else repr(excerpt.column)
                raise ParameterError(f"One block reads {where} as text, and another as tokens.")
        self.columns = list(inputs)
        self._options = [AnalysisOptions(input=kind, missing=missing) for kind in inputs.values()]

    @cached
    def _readers(self) -> dict[ColumnName, tuple[Analyzer, Analysis]]:
        analyzers = zip(self.columns, map(Analyzer, self._options), strict=True)
        return {name: (one, one.analysis(stem=False, speller=None)) for name, one in analyzers}

    def __getstate__(self) -> dict[str, Any]:
        """Dask sends a reader to its workers."""
        return {name: value for name, value in vars(self).items() if name != "_readers"}

    def read(self, source: Any, progress: bool = False) -> Texts:
        with ExitStack() as opened:
            return _collect(self._open(source, sys.maxsize, progress, opened))

    def read_in_groups(self, source: Any, n_rows: int, progress: bool) -> Generator[Texts]:
        """Each `n_rows` rows in turn. The caller closes the result, to release the source."""
        with ExitStack() as opened:
            columns = self._open(source, n_rows, progress, opened)
            for group in zip_longest(*(in_groups(batches, n_rows) for batches in columns.values())):
                yield _collect(dict(zip(columns, group, strict=True)))

    def _open(
        self, source: Any, n_rows: int, progress: bool, opened: ExitStack
    ) -> dict[ColumnName, Iterator[Batch]]:
        column_sources: dict[ColumnName, Any] = {None: source}
        if self.columns != [None]:
            parts = sources.parts_of(source, sources.is_table_or_column)
            column_sources = _split(opened.enter_context(closing(parts)), self.columns)
        batches = {
            column: opened.enter_context(Documents(column_sources[column])).batches(*reader, n_rows)
            for column, reader in self._readers.items()
        }
        if progress:  # the first column stands for all, since reading it draws in the others
            counted = with_progress_bar(batches[self.columns[0]], sources.known_length(source))
            batches[self.columns[0]] = opened.enter_context(closing(counted))
        return batches


def _split(tables: Iterator[Any], columns: list[ColumnName]) -> dict[ColumnName, Any]:
    """A source for each column. Whichever is ahead takes the next table, and leaves the others'
    columns waiting for them. itertools.tee would hold on to dozens of tables at a time."""
    waiting: dict[ColumnName, deque[Any]] = {column: deque() for column in columns}

    def take_table() -> bool:
        for table in tables:
            for column, queue in waiting.items():
                queue.append(table if column is None else sources.select(table, column))
            return True
        return False

    def pieces(queue: deque[Any]) -> Iterator[Any]:
        while queue or take_table():
            yield queue.popleft()

    return {column: sources.Concatenation(pieces(queue)) for column, queue in waiting.items()}


def _collect(columns: Mapping[ColumnName, Iterable[Batch] | None]) -> Texts:
    texts = {column: list(batches or ()) for column, batches in columns.items()}
    lengths = {column: sum(map(len, batches)) for column, batches in texts.items()}
    if len(set(lengths.values())) > 1:
        raise DocumentError(f"The columns differ in length: {lengths}.")
    return texts
