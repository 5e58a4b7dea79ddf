"""A folder: each file under it is a document, labelled with the subfolder that it is in."""

import os
from collections.abc import Iterator
from pathlib import Path

from tfidf_cy.cli.errors import InputError, UsageError
from tfidf_cy.cli.readers.base import Chunk, Reading, find_column, in_chunks
from tfidf_cy.cli.readers.streams import decoded_lines, opened


def files(folder: Path, reading: Reading) -> Iterator[Path]:
    """In code-point order of their names, leaving out hidden ones and links to folders."""
    for name in sorted(os.listdir(folder)):
        path = folder / name
        if name.startswith("."):
            continue
        if path.is_dir():
            if not path.is_symlink():
                yield from files(path, reading)
        elif path.match(reading.include) and (path.is_file() or not path.exists()):
            yield path  # a broken link too, so that it is reported and no row goes missing


def read(folder: Path | None, reading: Reading) -> Iterator[Chunk]:
    assert folder is not None
    if not Path(reading.include).parts:
        raise UsageError("--include needs a pattern, such as '*.txt'.")
    if reading.by is not None:
        find_column(["folder"], reading.by, "--by")
    return in_chunks((_record(folder, path, reading) for path in files(folder, reading)), reading)


def _record(folder: Path, path: Path, reading: Reading) -> tuple[str, str]:
    name = path.relative_to(folder)
    try:
        with opened(path) as stream:
            text = "".join(decoded_lines(stream, reading))
    except InputError as error:
        raise InputError(f"in {name}, {error} If it is not text, use --include.") from None
    return text.replace("\r\n", "\n"), name.parts[0] if name.parent.parts else ""
