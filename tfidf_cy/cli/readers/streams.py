"""From a file or standard input to bytes and lines, and the format of a document a line."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, cast

from tfidf_cy.cli.errors import InputError
from tfidf_cy.cli.readers.base import Chunk, Reading, in_chunks

_GZIP_START = b"\x1f\x8b"


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise InputError("there is nothing to read: the stream is closed.")
    return sys.stdin.buffer


@contextmanager
def opened(path: Path | None) -> Iterator[BinaryIO]:
    """The file's bytes, unzipped if need be. None is standard input."""
    with nullcontext(standard_input()) if path is None else path.open("rb") as file:
        if not cast(Any, file).peek(len(_GZIP_START)).startswith(_GZIP_START):
            yield file
            return
        try:
            with gzip.open(file) as unzipped:
                yield cast(BinaryIO, unzipped)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"the gzip data is damaged or cut short ({error}).") from None


def decoded_lines(stream: BinaryIO, reading: Reading) -> Iterator[str]:
    """Each line with its own ending, which is LF, CRLF or CR."""
    encoding = "utf-8-sig" if reading.encoding == "utf-8" else reading.encoding
    text = io.TextIOWrapper(stream, encoding, reading.decode_error, newline="")
    n_lines = 0
    try:
        for line in text:
            n_lines += 1
            yield line
    except UnicodeError as error:
        # Decoding runs a buffer ahead of the lines that were given.
        ahead = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        line_number = n_lines + ahead.count(b"\n") + 1
        raise undecodable(f"line {line_number:,}", reading) from None
    finally:
        if not stream.closed:
            text.detach()  # the stream is the caller's to close


def undecodable(place: str, reading: Reading) -> InputError:
    return InputError(
        f"{place} has bytes that are not {reading.encoding}. Pass the right --encoding, such as "
        "cp1252 or utf-16, or --decode-error replace."
    )


def read_lines(path: Path | None, reading: Reading) -> Iterator[Chunk]:
    """A blank line is an empty document, so that row and line numbers agree."""
    with opened(path) as stream:
        lines = decoded_lines(stream, reading)
        yield from in_chunks(((line.rstrip("\r\n"), "") for line in lines), reading)
