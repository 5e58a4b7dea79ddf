"""Parquet, a batch at a time. A null is an empty document, and numbers and dates become text."""

import gzip
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tfidf_cy.cli.errors import InputError
from tfidf_cy.cli.readers.base import Chunk, Reading, choose_columns, require_pyarrow
from tfidf_cy.cli.readers.streams import opened, undecodable

BATCH_ROWS = 16_384
_BATCH_BYTES = 2**22
_BUFFER_BYTES = 2**20  # without a buffer, a whole row group's column is read at once


def read(path: Path | None, reading: Reading) -> Iterator[Chunk]:
    require_pyarrow("Parquet")
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    with ExitStack() as stack:
        # Arrow gets an open file and never a name, which it might take for a URL.
        stream = stack.enter_context(opened(path))
        if isinstance(stream, gzip.GzipFile) or not stream.seekable():  # the index is at the end
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            stream = copy
        try:
            file = ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            schema = file.schema_arrow
            keys = [schema.names[index] for index in choose_columns(schema.names, reading)]
            if reading.encoding != "utf-8" and "binary" not in str(schema.field(keys[0]).type):
                raise InputError(f"--encoding cannot apply, as {keys[0]!r} does not hold bytes.")
            n_rows = _rows_in_a_batch(file.metadata)
            for batch in file.iter_batches(n_rows, columns=keys, use_threads=False):
                columns = [_as_text(batch[key], key, reading) for key in keys]
                labels = [] if reading.by is None else columns[1].to_pylist()
                yield Chunk(columns[0], labels, keys[0])
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"it is damaged, or is not Parquet ({str(error).strip()})") from None


def _rows_in_a_batch(metadata: Any) -> int:
    """Fewer where documents are long."""
    size = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    return int(min(BATCH_ROWS, 1 + _BATCH_BYTES * metadata.num_rows // max(size, 1)))


def _as_text(column: Any, name: str, reading: Reading) -> Any:
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    is_string = column.type in (pa.string(), pa.large_string())
    is_binary = column.type in (pa.binary(), pa.large_binary(), pa.binary_view())
    if is_binary or (is_string and reading.decode_error not in (None, "strict")):
        encoding, errors = (
            reading.encoding if is_binary else "utf-8",
            reading.decode_error or "strict",
        )
        cells = (column if is_binary else column.cast(pa.large_binary())).to_pylist()
        try:
            texts = [(cell or b"").decode(encoding, errors) for cell in cells]
        except UnicodeError:
            raise undecodable(f"the column {name!r}", reading) from None
        return pa.array(texts, pa.large_string())
    if not is_string:  # casting needs a slow import
        try:
            column = column.cast(pa.large_string())
        except pa.ArrowNotImplementedError:
            raise InputError(f"the column {name!r} holds {column.type}, and not text.") from None
    return column.fill_null("") if column.null_count else column
