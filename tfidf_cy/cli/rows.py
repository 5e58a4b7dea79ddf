"""Writes result rows, a batch at a time, to standard output or to the file that --output names.

Wherever they go, users' text stays text: it cannot steer a terminal or run as a formula.
"""

import csv
import io
import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain
from pathlib import Path
from types import NoneType
from typing import Any, BinaryIO

import numpy as np

from tfidf_cy._support.display import printable, text_table
from tfidf_cy._support.files import replacing
from tfidf_cy.cli.errors import InputError
from tfidf_cy.cli.report import show

# Each column's cells, by its name. A cell is text, a number or None. There is always a first
# batch, even with no rows, and it gives the names.
type Batch = Mapping[str, Sequence[Any]]

SCORE_DIGITS = 6  # all that a float32 holds
_SCORE_COLUMNS = ("score", "confidence")
_OTHER_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")  # harmless, so not escaped
_COMMIT_HASH = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")
# What a spreadsheet would run, full-width forms included. A signed number is only a number.
_FORMULA = re.compile(r"(?![+-][0-9]+(?:\.[0-9]+)?\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def go_to_a_terminal(path: str | None, as_json: bool) -> bool:
    return path is None and not as_json and sys.stdout.isatty()


def write(batches: Iterable[Batch], path: str | None, as_json: bool) -> int:
    """To the file at `path`, whole or not at all, or else to standard output as they come.

    Gives the number of rows.
    """
    n_rows = 0

    def counted(batch: Batch) -> Batch:
        nonlocal n_rows
        n_rows += max(map(len, batch.values()))
        return batch

    if path is None:
        show_rows = _show_json if as_json else _show_table if sys.stdout.isatty() else _show_lines
        show_rows(map(counted, batches))
    else:
        with replacing(path) as file:
            _FILE_WRITERS[Path(path).suffix.lower()](map(counted, batches), file)
    return n_rows


def _show_table(batches: Iterable[Batch]) -> None:
    """For people: aligned under a header, and cut to about the terminal's width."""
    n_header_lines = 0
    for batch in batches:
        n_texts = sum(name.endswith("text") for name in batch)
        room = max(20, (shutil.get_terminal_size().columns - 32) // max(n_texts, 1))
        columns = [
            [_shortened(cell, room if name.endswith("text") else None) for cell in _shown(cells)]
            for name, cells in batch.items()
        ]
        if rows := list(zip(*columns, strict=True)):
            table = text_table(list(batch), rows, n_left=len(batch))
            show(table.split("\n", n_header_lines)[-1])
            n_header_lines = 1


def _shortened(cell: str, room: int | None) -> str:
    if _COMMIT_HASH.fullmatch(cell):
        return cell[:10]
    return cell if room is None or len(cell) <= room else f"{cell[: room - 1]}…"


def _show_lines(batches: Iterable[Batch]) -> None:
    """For `cut`, `sort` and `grep`: a line for each row, with tabs between its cells."""
    for batch in batches:
        if lines := "\n".join(map("\t".join, zip(*map(_shown, batch.values()), strict=True))):
            show(lines)


def _shown(cells: Sequence[Any]) -> list[str]:
    texts = [
        "-" if cell is None else f"{cell:.4f}" if type(cell) is float else str(cell)
        for cell in cells
    ]
    if "".join(texts).isprintable():
        return texts
    return [
        text if text.isprintable() else printable(_OTHER_SPACE.sub(" ", text)) for text in texts
    ]


def _show_json(batches: Iterable[Batch]) -> None:
    opening = '{"rows": [\n'
    for batch in batches:
        if objects := ",\n".join(_json_objects(batch)):
            show(opening + objects, end="")
            opening = ",\n"
    show("\n]}" if opening == ",\n" else '{"rows": []}')


def _json_objects(batch: Batch) -> Iterator[str]:
    """Encoding a column at once takes a fifth as long as encoding each row."""
    template = "{" + ", ".join(f'"{name}": %s' for name in batch) + "}"
    # JSON escapes a line break inside a string, so the only ones are those between the cells.
    encoded = (json.dumps(cells, separators=("\n", ":"))[1:-1] for cells in batch.values())
    return map(template.__mod__, zip(*map(str.splitlines, encoded), strict=True))


def _write_json_lines(batches: Iterable[Batch], file: BinaryIO) -> None:
    for batch in batches:
        file.write("\n".join([*_json_objects(batch), ""]).encode())


def _write_csv(batches: Iterable[Batch], file: BinaryIO) -> None:
    for number, batch in enumerate(batches):
        text = io.StringIO()
        writer = csv.writer(text)
        if number == 0:
            writer.writerow(batch)
        writer.writerows(zip(*map(_without_formulas, batch.values()), strict=True))
        file.write(text.getvalue().encode(errors="backslashreplace"))


def _without_formulas(cells: Sequence[Any]) -> list[Any]:
    """A leading apostrophe makes a spreadsheet take a cell as text."""
    return [f"'{cell}" if type(cell) is str and _FORMULA.match(cell) else cell for cell in cells]


def _write_parquet(batches: Iterable[Batch], file: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    # The types are told from the first batch that has rows, or else from the last.
    rest = iter(batches)
    for first in rest:
        if any(first.values()):
            break
    types = {name: _arrow_type(name, cells) for name, cells in first.items()}
    with ParquetWriter(file, schema := pa.schema(types)) as writer:
        for batch in chain([first], rest):
            if any(batch.values()):
                columns = [_arrow_array(name, batch[name], kind) for name, kind in types.items()]
                writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))


def _arrow_array(name: str, cells: Sequence[Any], kind: str) -> Any:
    """Made from buffers, since handing Arrow a list would make it import pandas."""
    import pyarrow as pa

    kinds, is_present = set(map(type, cells)), None
    if NoneType in kinds:
        is_present = np.packbits([cell is not None for cell in cells], bitorder="little")
        cells = [("" if kind == "string" else 0) if cell is None else cell for cell in cells]
    buffers: list[Any]
    if kind == "string":
        encoded = [str(cell).encode("utf-8", "backslashreplace") for cell in cells]
        offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int32)
        buffers = [offsets, b"".join(encoded)]
    elif str in kinds:
        raise InputError(
            f"The column {name!r} has both numbers and text, which Parquet cannot hold. "
            "Write .csv or .jsonl."
        )
    else:
        buffers = [
            np.packbits(cells, bitorder="little") if kind == "bool" else np.array(cells, kind)
        ]
    parts = [None if part is None else pa.py_buffer(part) for part in (is_present, *buffers)]
    return pa.Array.from_buffers(pa.type_for_alias(kind), len(cells), parts)


def _arrow_type(name: str, cells: Sequence[Any]) -> str:
    """By the column's first cells, which may be none or all None."""
    kinds = set(map(type, cells))
    if name in _SCORE_COLUMNS:
        return "float64"
    return "int64" if int in kinds else "bool" if bool in kinds else "string"


_FILE_WRITERS: dict[str, Callable[[Iterable[Batch], BinaryIO], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
