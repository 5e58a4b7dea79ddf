"""The one rule for taking a caller's source: open it once, and read it as a series of parts.

A part is a table or a column that is in memory, a chunk of an Arrow stream, or an iterator over
single documents. Closing the generator of parts releases all that was opened for it. An iterator or
a file that the caller opened is left open.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sized
from contextlib import closing
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

import numpy as np

from tfidf_cy._core.inputs.arrow_column import Column
from tfidf_cy._core.inputs.arrow_stream import ArrowStream, Chunk
from tfidf_cy._support import checks
from tfidf_cy.errors import DocumentError

type Parts = Generator[Any]
type IsPart = Callable[[Any], bool]  # whether a stream's item holds documents, or is one

ROWS_AT_A_TIME = 1024  # where rows must be turned into Python objects


class Concatenation(NamedTuple):
    """Sources to read one after another, whatever they look like."""

    sources: Iterable[Any]


def parts_of(source: Any, is_part: IsPart) -> Parts:
    """An iterable is a stream of parts if its first item is one, and else it holds documents."""
    check_source(source)
    if isinstance(source, Concatenation):
        for inner in source.sources:
            yield from parts_of(inner, is_part)
    elif _is_hugging_face_dataset(source):
        yield from parts_of(Concatenation(_hugging_face_tables(source)), is_part)
    elif _is_arrow_stream(source):
        with closing(ArrowStream(source)) as chunks:
            yield from chunks
    elif type(source) in (list, tuple):
        if any(map(is_part, source[:1])):
            yield from parts_of(Concatenation(source), is_part)
        else:
            yield source
    elif isinstance(source, np.ndarray | Column) or is_table_or_column(source):
        yield source
    else:
        with closing(_iterate(source)) as rest:
            first = list(islice(rest, 1))
            is_stream_of_parts = any(map(is_part, first))
            items = chain(iter(first), rest)
            del first  # which may be a large table; the chain lets go of it once past it
            if is_stream_of_parts:
                yield from parts_of(Concatenation(items), is_part)
            else:
                yield items


def check_source(source: Any) -> None:
    """Refuse what would iterate over something other than documents."""
    if isinstance(source, str | bytes):
        raise DocumentError(
            "Iterable over raw text documents expected, string object received. "
            "For one document, pass [text]."
        )
    if hasattr(type(source), "collect") or hasattr(type(source), "__dask_graph__"):
        raise DocumentError(
            f"A {type(source).__name__} is lazy. Collect or compute it first, or for Dask use "
            "tfidf_cy.dask."
        )


def has_cheap_length(source: Any) -> bool:
    """A DuckDB relation has a length too, but runs its query again to find it."""
    return isinstance(source, Sized) and not (
        isinstance(source, Concatenation) or _is_arrow_stream(source)
    )


def known_length(source: Any) -> int | None:
    """The number of documents, where it can be told without reading them."""
    if isinstance(source, Mapping):
        return known_length(next(iter(source.values()), ()))
    if type(source) in (list, tuple) and any(map(is_table_or_column, source[:1])):
        return None
    return len(source) if has_cheap_length(source) else None


def column_names(source: Any) -> list[Any] | None:
    """The columns of a dataframe, a table or a mapping of columns, or None for anything else."""
    if isinstance(source, Mapping):
        return list(source) if len(source) and all(map(_may_be_column, source.values())) else None
    for attribute in ("column_names", "columns"):
        if hasattr(type(source), attribute):  # a pandas Series has an attribute for each label
            names = getattr(source, attribute)
            return None if names is None else list(names)
    return None


def select(table: Any, name: str) -> Any:
    """The named column of a part, as a source of its own."""
    names = list(table) if isinstance(table, Mapping) else column_names(table)
    if names is None:
        kind = "single documents" if isinstance(table, Iterator | Chunk) else type(table).__name__
        raise DocumentError(
            f"A block reads the column {name!r}, so the input must be a dataframe or a mapping "
            f"of columns; got {kind}."
        )
    if name not in names:
        choices = checks.suggest(name, map(str, names))
        raise DocumentError(f"The input has no column {name!r}. {choices}")
    if names.count(name) > 1:
        raise DocumentError(f"The input has {names.count(name)} columns named {name!r}.")
    return Column(table, names.index(name)) if isinstance(table, Chunk) else table[name]


def only_column_name(source: Any) -> list[Any]:
    """The name of a table's one column in a list, which is empty if the source is no table."""
    names = column_names(source)
    if isinstance(source, Mapping) and len(source) and (names is None or len(names) > 1):
        raise DocumentError(
            f"Expected documents or one column of them, but got a mapping with the keys "
            f"{list(islice(source, 10))!r:.300}. If its values are the documents, pass its "
            ".values(); if they are columns, pass the one that holds the documents."
        )
    if names is not None and len(names) != 1:
        raise DocumentError(
            f"Expected one column of text, but the table has {len(names)}: {names!r:.300}. "
            "Pass the one that holds the documents."
        )
    return names or []


def is_table_or_column(item: Any) -> bool:
    """Whether it is one of Arrow's, of a dataframe library's, or a mapping."""
    kind = type(item)
    return kind is not str and (
        isinstance(item, Mapping | Chunk)
        or exports_arrow(item)
        or hasattr(kind, "to_list")
        or hasattr(kind, "__arrow_array__")
        or (hasattr(kind, "__getitem__") and column_names(item) is not None)
    )


def is_part_of_texts(item: Any) -> bool:
    return is_table_or_column(item) and not (isinstance(item, Mapping) and not column_names(item))


def is_part_of_objects(item: Any) -> bool:
    """A user's callable may well take a record, a series or a group of rows as a document."""
    return not isinstance(item, Mapping) and len(column_names(item) or ()) == 1


def is_part_of_token_lists(item: Any) -> bool:
    """A series may be one document's tokens, so its first cells decide."""
    if column_names(item) is not None:
        return True
    if not is_part_of_texts(item) or not hasattr(type(item), "__getitem__"):
        return False
    return has_list_cells(item)


def has_list_cells(column: Any) -> bool:
    return any(map(_may_be_column, python_values(column[:ROWS_AT_A_TIME])))


def exports_arrow(source: Any) -> bool:
    return hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__")


def python_values(column: Any) -> list[Any]:
    """Columns iterate slowly, or over wrapped scalars, so each is asked for a list."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(type(column), method):
            return list(getattr(column, method)())
    return list(column)


def _may_be_column(value: Any) -> bool:
    return not isinstance(value, str | bytes) and (
        isinstance(value, Iterable) or exports_arrow(value)
    )


def _is_arrow_stream(source: Any) -> bool:
    """Whether it is to be read through Arrow alone. pyarrow's, polars' and pandas' own tables and
    columns can each be told by one of these methods, and are in memory."""
    methods = "to_pylist", "to_list", "estimated_size", "memory_usage"
    return exports_arrow(source) and not any(hasattr(type(source), name) for name in methods)


def _iterate(source: Any) -> Parts:
    """This calls `__iter__` once, and `__next__` never again after the end. It holds the only
    reference to the iterator, which closing it therefore frees, even while a traceback lives."""
    kind = type(source)
    if not (hasattr(kind, "__iter__") or hasattr(kind, "__getitem__")):
        if not hasattr(kind, "__next__"):
            raise DocumentError(
                f"Iterable over raw text documents expected, {kind.__name__} received."
            )
        source = map(next, repeat(source))
    for item in source:  # noqa: UP028, since `yield from` would close the caller's own generator
        yield item


def _is_hugging_face_dataset(source: Any) -> bool:
    kind = type(source)
    is_column = (kind.__module__, kind.__name__) == ("datasets.arrow_dataset", "Column")
    return is_column or (hasattr(kind, "with_format") and hasattr(kind, "iter"))


def _hugging_face_tables(dataset: Any) -> Iterator[Any]:
    """A dataset in slices: going by rows takes some 40 microseconds for each."""
    if not hasattr(dataset, "iter"):  # one column
        starts = range(0, len(dataset), ROWS_AT_A_TIME)
        return (dataset[start : start + ROWS_AT_A_TIME] for start in starts)
    is_stored = hasattr(dataset, "__len__")
    if is_stored and dataset.format["type"] is None:  # and so has no transform to lose
        dataset = dataset.with_format("arrow", columns=dataset.format["columns"])
    tables: Iterator[Any] = dataset.iter(ROWS_AT_A_TIME)
    return tables
