"""Turns a reader's cells, whatever their types, into documents with their labels and ids."""

import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from types import NoneType
from typing import Any, NamedTuple

from tfidf_cy._core.inputs.arrow_column import Column as ArrowColumn
from tfidf_cy._core.inputs.arrow_stream import ArrowStream
from tfidf_cy._core.inputs.documents import Batch
from tfidf_cy._core.inputs.first_lines import cut_first_lines
from tfidf_cy.cli.errors import InputError
from tfidf_cy.cli.readers.base import Chunk, Column, Reading, arrow_text

_LARGEST_ID = 2**63 - 1
_LONGEST_FIRST_LINE = 200


class Records(NamedTuple):
    """One or more consecutive records."""

    texts: Column
    labels: list[str]  # empty without --by
    ids: list[Any]  # all text, or whole numbers and None; empty unless they are wanted
    first_lines: list[str]  # likewise
    beside: dict[str, Column]
    text_columns: tuple[str, ...]


def records_of(chunks: Iterable[Chunk], reading: Reading) -> Iterator[Records]:
    """Where no column gives ids, a record's id is its number, counted from 1."""
    first, tidy = 1, cache(_tidy_label)
    for columns, cells in chunks:
        n_records = len(cells[columns.text[0]])
        if not n_records:
            continue
        names = [*columns.text, *columns.beside.values(), *filter(None, [columns.label])]
        text_of = {name: _as_text(cells[name], name, first) for name in names}
        if columns.id is not None:
            ids = _as_ids(as_list(cells[columns.id]), columns.id, first)
        else:
            ids = list(range(first, first + n_records)) if reading.wants_ids else []
        texts = _joined([text_of[name] for name in columns.text])
        yield Records(
            texts,
            [] if columns.label is None else list(map(tidy, as_list(text_of[columns.label]))),
            ids,
            first_lines(texts) if reading.wants_first_lines else [],
            {name: text_of[spelling] for name, spelling in columns.beside.items()},
            columns.text,
        )
        first += n_records


def as_list(column: Column) -> list[Any]:
    try:
        return column if isinstance(column, list) else column.to_pylist()
    except UnicodeDecodeError:
        raise InputError("a cell has bytes that are not utf-8. Pass --decode-error.") from None


def first_lines(texts: Column) -> list[str]:
    """What stands for each document in a row: its first line that is not blank, cut short."""
    batch = Batch(max_documents=sys.maxsize, max_load=sys.maxsize)
    if isinstance(texts, list):
        for text in texts:
            batch.add_text(text)
    else:
        for chunk in ArrowStream(texts):
            ArrowColumn(chunk).fill(lambda row: None, batch)
    return cut_first_lines(batch, _LONGEST_FIRST_LINE)


def cell_text(value: object) -> str:
    """A value as it was typed: a spreadsheet keeps 7 as 7.0."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _as_text(column: Column, name: str, first: int) -> Column:
    if not isinstance(column, list) or set(map(type, column)) == {str}:
        return column
    for number, value in enumerate(column, first):
        if isinstance(value, list | dict):
            raise InputError(
                f"in record {number:,}, {name!r} holds a list or an object, and not text. "
                "If the records are within it, pass a file of those alone."
            )
    return list(map(cell_text, column))


def _as_ids(values: list[Any], name: str, first: int) -> list[Any]:
    """Whole numbers stay numbers, so that the output can be joined to the input."""
    are_numbers = set(map(type, values)) <= {int, NoneType}
    if are_numbers and max(map(abs, filter(None, values)), default=0) <= _LARGEST_ID:
        return values
    return list(_as_text(values, name, first))


def _joined(columns: Sequence[Column]) -> Column:
    """Each column starts a line, so that a title stays the document's first line."""
    if len(columns) == 1:
        return columns[0]
    if any(isinstance(column, list) for column in columns):
        return list(map("\n".join, zip(*map(as_list, columns), strict=True)))
    import pyarrow as pa
    import pyarrow.compute

    parts = [column.cast(pa.large_string()) for column in columns]
    return pyarrow.compute.binary_join_element_wise(*parts, arrow_text(b"\n"))


def _tidy_label(label: str) -> str:
    """Labels that look the same are the same."""
    return unicodedata.normalize("NFC", " ".join(label.split()))
