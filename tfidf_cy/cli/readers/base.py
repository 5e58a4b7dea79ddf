"""What all readers share: their options, what they give, and how a column is found by name."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, NamedTuple

from tfidf_cy.cli.errors import InputError
from tfidf_cy.errors import MissingExtraError

DEFAULT_COLUMN = "text"
_CHUNK_ROWS = 4096
_CHUNK_CHARACTERS = 2**22


@dataclass(frozen=True)
class Reading:
    """How to read INPUT. Each field is the flag of that name."""

    format: str | None = None
    column: str | None = None
    by: str | None = None
    encoding: str = "utf-8"
    decode_error: str | None = None
    delimiter: str | None = None
    header_line: int | None = None
    no_quotes: bool = False
    include: str = "*"


class Chunk(NamedTuple):
    """Some documents in a row, as a list or as an Arrow string array without nulls."""

    texts: Any
    labels: Sequence[str]  # empty without --by
    column: str | None


def in_chunks(
    records: Iterable[tuple[str, str]], reading: Reading, column: str | None = None
) -> Iterator[Chunk]:
    """`records` are pairs of a document and its label."""
    texts, labels, size = [], [], 0
    for text, label in records:
        texts.append(text)
        if reading.by is not None:
            labels.append(label)
        size += len(text)
        if size >= _CHUNK_CHARACTERS or len(texts) == _CHUNK_ROWS:
            yield Chunk(texts, labels, column)
            texts, labels, size = [], [], 0
    yield Chunk(texts, labels, column)


def require_pyarrow(format: str) -> None:
    if find_spec("pyarrow") is None:
        raise MissingExtraError.naming(f"Reading {format}", "pyarrow", "cli")


def loosely(name: str) -> str:
    """A name without the differences that people do not mean."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_column(names: Sequence[str], wanted: str, flag: str) -> int:
    """The index of the exact name, or else of the one in another letter case or spacing."""
    found = [index for index, name in enumerate(names) if name == wanted]
    found = found or [i for i, name in enumerate(names) if loosely(name) == loosely(wanted)]
    if not found:
        raise InputError(f"there is no column {wanted!r}. Pass {flag} one of {_listed(names)}.")
    if len(found) > 1:
        rivals = [names[index] for index in found]
        remedy = (
            f"Pass {flag} the exact name" if len(set(rivals)) > 1 else f"For {flag}, rename one"
        )
        raise InputError(f"{wanted!r} is ambiguous among the columns {_listed(rivals)}. {remedy}.")
    return found[0]


def find_text_column(names: Sequence[str], reading: Reading) -> int:
    """The column that --column names, or `text`, or the only one besides the labels."""
    if reading.column is not None:
        return find_column(names, reading.column, "--column")
    if DEFAULT_COLUMN in map(loosely, names):
        return find_column(names, DEFAULT_COLUMN, "--column")
    taken = None if reading.by is None else find_column(names, reading.by, "--by")
    others = [index for index, name in enumerate(names) if name.strip() and index != taken]
    if len(others) != 1:
        raise InputError(
            f"it is not clear which column holds the text. Pass --column one of {_listed(names)}."
        )
    return others[0]


def choose_columns(names: Sequence[str], reading: Reading) -> list[int]:
    """The index of the documents and, with --by, that of their labels."""
    text = find_text_column(names, reading)
    return [text] if reading.by is None else [text, find_column(names, reading.by, "--by")]


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"{name!r:.40}" for name in names[:30] if name) or "(none)"
    return shown if len(names) <= 30 else f"{shown} and {len(names) - 30:,} more"
