"""From a file or standard input to bytes, and from bytes to text."""

import codecs
import io
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, cast

from tfidf_cy.cli.errors import InputError
from tfidf_cy.cli.readers.base import Reading
from tfidf_cy.cli.readers.columns import listed

BLOCK_BYTES = 2**18  # small enough to stay in cache between reading and parsing


def _only_member(archive: zipfile.ZipFile) -> str:
    """Archives made on macOS also hold a hidden twin of each file."""
    names = [
        member.filename
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if len(names) != 1:
        raise InputError(f"a .zip must hold one file, and this holds {listed(names)}. Unpack it.")
    return names[0]


def _unzip(file: BinaryIO) -> Any:
    archive = zipfile.ZipFile(file)
    return archive.open(_only_member(archive))


_DECOMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": lambda file: import_module("gzip").open(file),
    ".bz2": lambda file: import_module("bz2").open(file),
    ".xz": lambda file: import_module("lzma").open(file),
    ".zst": lambda file: import_module("compression.zstd").open(file),
    ".zip": _unzip,
}


def _is_from_decompressing(error: Exception) -> bool:
    if type(error).__name__ in ("LZMAError", "ZstdError"):  # Python may lack their modules
        return True
    # zipfile raises RuntimeError for a password and for a method that it lacks.
    return isinstance(error, OSError | EOFError | RuntimeError | zlib.error | zipfile.BadZipFile)


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise InputError("there is nothing to read: the stream is closed.")
    return sys.stdin.buffer


@contextmanager
def opened(path: Path | None) -> Iterator[BinaryIO]:
    """The file's bytes, decompressed as its ending says. None is standard input."""
    if path is None:
        yield standard_input()
        return
    with path.open("rb") as file:
        if (ending := path.suffix.lower()) not in _DECOMPRESSORS:
            yield file
            return
        try:
            with _DECOMPRESSORS[ending](file) as stream:
                yield stream
        except Exception as error:
            if isinstance(error, ImportError) and error.name in ("_bz2", "_lzma", "_zstd"):
                raise InputError(f"this Python was built without {ending}. Unpack it.") from None
            if not _is_from_decompressing(error):
                raise
            problem = f"it is damaged, cut short or not a readable {ending} file ({error})."
            raise InputError(problem) from None


@contextmanager
def seekable(path: Path | None) -> Iterator[BinaryIO]:
    """The same, for formats that keep their table of contents at the end."""
    with ExitStack() as stack:
        stream = stack.enter_context(opened(path))
        if not stream.seekable() or (path is not None and path.suffix.lower() in _DECOMPRESSORS):
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            stream = cast(BinaryIO, copy)
        yield stream


def inner_ending(path: Path) -> str:
    """The ending, in lower case, that the file would have once decompressed."""
    ending = path.suffix.lower()
    if ending == ".zip":
        with opened(path) as member:
            return PurePosixPath(member.name).suffix.lower()
    return Path(path.stem).suffix.lower() if ending in _DECOMPRESSORS else ending


def byte_blocks(stream: BinaryIO) -> Iterator[bytes]:
    """From a pipe, a block is whatever has arrived, so that each line is answered at once."""
    is_live = sys.stdin is not None and stream is getattr(sys.stdin, "buffer", None)
    read = cast(io.BufferedReader, stream).read1 if is_live else stream.read
    return iter(lambda: read(BLOCK_BYTES), b"")


def text_blocks(stream: BinaryIO, reading: Reading) -> Iterator[str]:
    """The text in blocks of whole lines, with each CRLF or CR turned into LF."""
    encoding = "utf-8-sig" if reading.encoding == "utf-8" else reading.encoding
    codec = codecs.getincrementaldecoder(encoding)(reading.decode_error)
    decoder = io.IncrementalNewlineDecoder(codec, translate=True)
    unfinished: list[str] = []
    n_lines = 0
    for block in chain(byte_blocks(stream), [b""]):
        try:
            lines, end, rest = decoder.decode(block, final=not block).rpartition("\n")
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            line = n_lines + before.count(b"\n") + 1
            raise undecodable(f"line {line:,}", reading) from None
        if end:
            yield "".join([*unfinished, lines, end])
            unfinished, n_lines = [], n_lines + lines.count("\n") + 1
        unfinished.append(rest)
    if last_line := "".join(unfinished):
        yield last_line


def undecodable(place: str, reading: Reading) -> InputError:
    return InputError(
        f"{place} has bytes that are not {reading.encoding}. Pass the right --encoding, such as "
        "cp1252 or utf-16, or --decode-error replace. A compressed file needs its ending, as .gz."
    )
