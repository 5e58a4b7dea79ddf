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
            names = file.schema_arrow.names
            keys = [names[index] for index in choose_columns(names, reading)]
            for batch in file.iter_batches(BATCH_ROWS, columns=keys, use_threads=False):
                columns = [_as_text(batch[key], key, reading) for key in keys]
                labels = [] if reading.by is None else columns[1].to_pylist()
                yield Chunk(columns[0], labels, keys[0])
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"it is damaged, or is not Parquet ({str(error).strip()})") from None


def _as_text(column: Any, name: str, reading: Reading) -> Any:
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.type in (pa.binary(), pa.large_binary(), pa.binary_view()):
        errors = reading.decode_error or "strict"
        try:
            texts = [(cell or b"").decode(reading.encoding, errors) for cell in column.to_pylist()]
        except UnicodeError:
            raise undecodable(f"the column {name!r}", reading) from None
        return pa.array(texts, pa.large_string())
    if reading.encoding != "utf-8" and not reading.by:
        raise InputError(f"--encoding cannot apply, as the column {name!r} does not hold bytes.")
    try:
        column = column.cast(pa.large_string())
    except pa.ArrowNotImplementedError:
        raise InputError(f"the column {name!r} holds {column.type}, and not text.") from None
    return column.fill_null("") if column.null_count else column
