"""What all readers share: their options, and what they give."""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, NamedTuple

from tfidf_cy.errors import MissingExtraError

_CHUNK_ROWS = 4096
_CHUNK_CHARACTERS = 2**22

# A list of Python values, or an Arrow string array without nulls.
type Column = Any


@dataclass(frozen=True)
class Reading:
    """How to read INPUT. Down to `revisions`, each field is the argument of that name."""

    format: str | None = None
    column: Sequence[str] = ()
    by: str | None = None
    id: str | None = None
    encoding: str = "utf-8"
    decode_error: str = "strict"
    delimiter: str | None = None
    header_line: int | None = None
    quotes: bool | None = None
    sheet: str | None = None
    include: str = "*"
    merges: bool | None = None
    since: str | None = None
    grep: Sequence[str] = ()
    revisions: Sequence[str] = ()

    wants_ids: bool = False
    wants_first_lines: bool = False
    hides_type: bool = False  # leaves out the prefixes of commits that are labelled by type
    beside: Sequence[str] = ()  # columns that a model reads by name, where INPUT has them
    implied: Mapping[str, str] = field(default_factory=dict)  # cells that a part's path gives


class Columns(NamedTuple):
    """The columns that are read, by their role, named as INPUT spells them."""

    text: tuple[str, ...]
    label: str | None
    id: str | None
    beside: Mapping[str, str]  # goes by the model's name for each

    def among(self, names: Sequence[str]) -> list[str]:
        """Those of them that are in `names`, once each."""
        chosen = dict.fromkeys([*self.text, self.label, self.id, *self.beside.values()])
        return [name for name in chosen if name is not None and name in names]


class Chunk(NamedTuple):
    """Some consecutive records, as their cells in each column that is read."""

    columns: Columns
    cells: dict[str, Column]


def in_chunks(
    rows: Iterable[Sequence[Any]], names: Sequence[str], columns: Columns
) -> Iterator[Chunk]:
    """Turns rows of text, whose cells have these names, into chunks of a bounded size."""
    places = {name: names.index(name) for name in columns.among(names)}
    text_place = places.get(columns.text[-1], 0)

    def chunk(held: list[Sequence[Any]]) -> Chunk:
        return Chunk(columns, {name: [row[i] for row in held] for name, i in places.items()})

    held, size = [], 0
    for row in rows:
        held.append(row)
        size += len(row[text_place])
        if size >= _CHUNK_CHARACTERS or len(held) == _CHUNK_ROWS:
            yield chunk(held)
            held, size = [], 0
    yield chunk(held)


def arrow_text(text: bytes) -> Any:
    """An Arrow large_string scalar. `pyarrow.scalar` would import pandas, which takes 0.3 s."""
    import pyarrow as pa

    buffers = [None, pa.py_buffer(struct.pack("2q", 0, len(text))), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_string(), 1, buffers)[0]


def require(module: str, feature: str) -> None:
    if find_spec(module) is None:
        raise MissingExtraError.naming(feature, module.replace("_", "-"), "cli")
