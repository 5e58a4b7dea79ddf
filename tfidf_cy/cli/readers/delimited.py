"""CSV and TSV. Every cell is text, and a row that does not fit the header is an error.

The `csv` module parses them because its strict mode refuses a stray quote mark. Arrow's parser
reads on from one to the next, and joins the rows between into a single cell.
"""

import csv
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from pathlib import Path

from tfidf_cy.cli.errors import InputError
from tfidf_cy.cli.readers.base import Chunk, Reading, choose_columns, in_chunks
from tfidf_cy.cli.readers.header import SAMPLE_LINES, Header, find_header, parser
from tfidf_cy.cli.readers.streams import decoded_lines, opened

_LONGEST_CELL = 1_000_000_000  # as long as a document may be


def read(path: Path | None, reading: Reading) -> Iterator[Chunk]:
    csv.field_size_limit(_LONGEST_CELL)
    with opened(path) as stream:
        lines = decoded_lines(stream, reading)
        sample = list(islice(lines, SAMPLE_LINES + (reading.header_line or 0)))
        if not "".join(sample).strip():
            return
        header = find_header(sample, reading)
        columns = choose_columns(header.names, reading)
        rows = _rows(chain(sample[header.last_line :], lines), header, reading)
        text, label = columns[0], columns[-1]
        records = ((row[text], row[label]) for row in rows)
        yield from in_chunks(records, reading, header.names[text])


def _rows(lines: Iterable[str], header: Header, reading: Reading) -> Iterator[list[str]]:
    """A blank line is an empty cell where there is one column, and no row where there are more."""
    width, empty_row = len(header.names), [""] * len(header.names)
    rows = parser(lines, header.delimiter, reading, header.is_spaced, strict=True)
    next_line, n_held = header.last_line + 1, 0
    try:
        for row in rows:
            line, next_line = next_line, header.last_line + rows.line_num + 1
            if width == 1 and len(row) <= 1:
                yield row or empty_row
            elif not any(map(str.strip, row)):
                n_held += len(row) > 1 or width == 1  # a row, unless only such rows follow it
            elif len(row) < width or any(map(str.strip, row[width:])):
                raise InputError(
                    f"the header on line {header.last_line} has {width} cells, and line {line:,} "
                    f"has {len(row)}. Quote any cell that holds a delimiter or a line break, or "
                    "pass --delimiter or --header-line."
                )
            else:
                if n_held:
                    yield from repeat(empty_row, n_held)
                    n_held = 0
                yield row
    except csv.Error:
        raise InputError(
            f"the row at line {next_line:,} opens a quote that does not close at the end of its "
            "cell. If quote marks are just text in this file, pass --no-quotes."
        ) from None
    if n_held:
        message = f"Rows of nothing but delimiters below the table are left out: {n_held:,}."
        warnings.warn(message, stacklevel=1)
