"""One column of documents, from any source, as batches for one analyzer."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from tfidf_cy._core.analysis.reader import Analysis
from tfidf_cy._core.inputs.arrow_column import Column
from tfidf_cy._core.inputs.arrow_stream import ArrowStream, Chunk
from tfidf_cy._core.inputs.documents import BATCH_LOAD, Batch, Intake, ListCursor
from tfidf_cy._engine.analysis.analyzer import Analyzer
from tfidf_cy._engine.analysis.decoding import Decoder
from tfidf_cy._engine.inputs import sources
from tfidf_cy._engine.inputs.batch_tokenizing import (
    CALL_DOCUMENTS,
    CALL_LOAD,
    Batches,
    BatchTokenizing,
)
from tfidf_cy._engine.inputs.sources import ROWS_AT_A_TIME, IsPart
from tfidf_cy._support.progress import progress_bar
from tfidf_cy.errors import DocumentError

# Adds the documents of one part to a batch until that is full, and returns whether it is.
type Fill = Callable[[Batch], bool]
type Fills = Generator[Fill]


class Borrowed(NamedTuple):
    """Batches that were read once for several vectorizers."""

    batches: list[Batch]


class Documents:
    """A caller's documents, to be read once.

    Read them within a `with` block. A traceback keeps every frame's variables alive, so after an
    error nothing else would release the source. With `n_threads=1`, reading starts no thread.
    """

    def __init__(self, source: Any, progress: bool = False, n_threads: int | None = None) -> None:
        if type(source) not in (list, Borrowed):
            sources.check_source(source)
            sources.only_column_name(source)
        self.source, self.progress, self.n_threads = source, progress, n_threads
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._opened.close()

    @property
    def is_in_memory(self) -> bool:
        return type(self.source) is Borrowed or sources.has_cheap_length(self.source)

    def batches(
        self, analyzer: Analyzer, analysis: Analysis, max_documents: int | None = None
    ) -> Iterator[Batch]:
        """With `max_documents`, no batch runs across a multiple of that many rows."""
        group_size = max_documents or sys.maxsize
        if analyzer.splitter.batch_function is None:
            batches = _Reading(analyzer, analysis.intake).batches(self.source, group_size)
        else:
            tokenizing = BatchTokenizing(analyzer.python_steps)
            reading = _Reading(analyzer, tokenizing.intake())
            texts = reading.batches(self.source, group_size, CALL_DOCUMENTS, CALL_LOAD)
            self._opened.callback(texts.close)
            overlaps = self.n_threads != 1 and not analyzer.lock.is_held
            batches = tokenizing.tokenize(texts, group_size, overlaps)
        self._opened.callback(batches.close)
        if self.progress:
            batches = with_progress_bar(batches, sources.known_length(self.source))
            self._opened.callback(batches.close)
        return batches


class _Reading:
    """Turns each part of a source into a way to fill batches with its documents."""

    batch: Batch  # the one being filled

    def __init__(self, analyzer: Analyzer, intake: Intake) -> None:
        self.analyzer, self.intake = analyzer, intake
        steps = analyzer.python_steps
        self.reads_tokens = steps.reads_tokens
        self.reads_in_place = intake.takes_tokens or intake.takes_str
        self.is_part: IsPart = sources.is_part_of_objects
        if steps.reads_tokens:
            self.is_part = sources.is_part_of_token_lists
        elif steps.needs_text:
            self.is_part = sources.is_part_of_texts

    def batches(
        self,
        source: Any,
        group_size: int,
        max_documents: int = sys.maxsize,
        max_load: int = BATCH_LOAD,
    ) -> Batches:
        """Small parts share a batch, so that there is enough in it for the threads."""
        if type(source) is Borrowed and self.reads_in_place and max_load == BATCH_LOAD:
            yield from source.batches  # which are of the right size already
            return

        def batch_from(row: int) -> Batch:
            # The threads must wait for the first batch; later ones are filled while they work.
            load = max_load if row else min(max_load, BATCH_LOAD // 4)
            return Batch(row, min(max_documents, group_size - row % group_size), load)

        self.batch = batch_from(0)
        with closing(self._fills(source)) as fills:
            for fill in fills:
                while fill(self.batch):
                    yield self.batch
                    following = batch_from(self.batch.next_row())
                    following.token_type, self.batch = self.batch.token_type, following
        if self.batch:
            yield self.batch

    def _fills(self, source: Any) -> Fills:
        if type(source) is Borrowed:  # whose nulls have been allowed already
            items = chain.from_iterable(source.batches)
            yield partial(self.intake.fill, ("" if item is None else item for item in items))
            return
        with closing(sources.parts_of(source, self.is_part)) as parts:
            for part in parts:
                yield from self._fills_of_part(part)

    def _fills_of_part(self, part: Any) -> Fills:
        names = sources.only_column_name(part)
        if isinstance(part, Chunk):
            part = Column(part, 0 if names else None)
        if isinstance(part, Column):
            yield self._fill_from_arrow(part)
        elif names:
            yield from self._fills(part[names[0]])
        elif isinstance(part, Iterator):
            yield partial(self.intake.fill, part)
        elif isinstance(part, np.ndarray):
            yield from self._fills_from_numpy(part)
        elif (arrow := _arrow_within(part)) is None or not (yield from self._try_arrow(arrow)):
            documents = part if type(part) is list else sources.python_values(part)
            yield ListCursor(self.intake, documents).fill

    def _fills_from_numpy(self, array: Any) -> Fills:
        if array.ndim == 0:
            raise DocumentError("Iterable over raw text documents expected, 0-d array received.")
        if isinstance(array, np.matrix):  # whose rows and columns have two dimensions too
            array = np.asarray(array)
        is_one_wide = array.ndim == 2 and array.shape[1] == 1
        # Under input="tokens", that is a column only if its cells are the lists.
        if is_one_wide and (not self.reads_tokens or sources.has_list_cells(array[:, 0])):
            array = array[:, 0]
        for start in range(0, len(array), ROWS_AT_A_TIME):
            rows = array[start : start + ROWS_AT_A_TIME]
            yield ListCursor(self.intake, rows.tolist() if rows.ndim == 1 else list(rows)).fill

    def _try_arrow(self, column: Any) -> Generator[Fill, None, bool]:
        """Returns False, having read nothing, for a type that must go through Python."""
        with closing(ArrowStream(column)) as chunks:
            first = next(chunks)
            if first.column_names is None and not self._can_read(Column(first)):
                return False
            for chunk in chain([first], chunks):
                yield from self._fills_of_part(chunk)
        return True

    def _can_read(self, column: Column) -> bool:
        return column.holds_text or (column.holds_tokens and self.reads_tokens)

    def _fill_from_arrow(self, column: Column) -> Fill:
        decoder = self.analyzer.decoder
        if not self._can_read(column):
            expected = "lists of strings or of integers" if self.reads_tokens else "text"
            remedy = ' For lists of tokens, set input="tokens".' * column.holds_tokens
            raise DocumentError(
                f"Expected a column of {expected}, but its Arrow type is {column.format!r}.{remedy}"
            )
        is_utf8 = not column.holds_bytes or decoder.options.encoding == "utf-8"
        if self.reads_in_place and is_utf8 and column.holds_tokens == self.reads_tokens:
            return partial(column.fill, decoder.allow_missing)
        return partial(self.intake.fill, _python_cells(column, decoder, self.batch.next_row()))


def _python_cells(column: Column, decoder: Decoder, row: int) -> Iterator[Any]:
    """The cells from `row` on as objects, for the steps that run in Python."""
    has_more, holds_bytes = True, column.holds_bytes
    while has_more:
        cells = Batch(row, ROWS_AT_A_TIME)
        has_more = column.fill(lambda row: None, cells)  # a null becomes None, to be judged later
        for cell in cells:
            is_encoded_str = isinstance(cell, bytes) and not holds_bytes
            yield decoder.decode_utf8(cell, row) if is_encoded_str else cell
            row += 1


def _arrow_within(column: Any) -> Any:
    """What exports the column's own memory as Arrow, or None if exporting would convert it."""
    if hasattr(type(column), "to_numpy") and hasattr(type(column), "array"):  # pandas
        column = column.array
    if hasattr(column, "__arrow_array__"):
        is_arrow = getattr(column.dtype, "storage", None) == "pyarrow"
        return column.__arrow_array__() if is_arrow else None
    return column if sources.exports_arrow(column) else None


def in_groups(batches: Iterator[Batch], n_rows: int) -> Iterator[Iterator[Batch]]:
    """The batches of each `n_rows` rows, without reading ahead. Use up each group in turn."""

    def rest_of_group(batch: Batch | None) -> Iterator[Batch]:
        while batch and batch.next_row() % n_rows:
            if batch := next(batches, None):
                yield batch

    for first in batches:
        yield chain([first], rest_of_group(first))


def with_progress_bar(batches: Iterable[Batch], total: int | None) -> Batches:
    with progress_bar(total=total, unit=" documents", unit_scale=True) as bar:
        for batch in batches:
            yield batch
            bar.update(len(batch))
