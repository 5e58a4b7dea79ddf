"""INPUT: tells its format, and hands it to the reader of that format.

A reader is a generator of Chunks. It gives one document for each record, in order, or raises.
"""

import os
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tfidf_cy.cli.errors import InputError, UsageError
from tfidf_cy.cli.readers import delimited, folder, git, json_lines, parquet, streams
from tfidf_cy.cli.readers.ahead import items_ahead
from tfidf_cy.cli.readers.base import Chunk, Reading
from tfidf_cy.cli.settings import flag


class _Format(NamedTuple):
    read: Callable[[Path | None, Reading], Iterator[Chunk]]
    options: tuple[str, ...]  # the fields of Reading that it obeys
    endings: tuple[str, ...] = ()
    releases_gil: bool = False


_TEXT = ("encoding", "decode_error")
_TABLE = (*_TEXT, "column", "by")
_DELIMITED = (*_TABLE, "delimiter", "header_line", "no_quotes")
FORMATS = {
    "git": _Format(git.read, (*_TEXT, "by")),
    "folder": _Format(folder.read, (*_TEXT, "by", "include")),
    "text": _Format(streams.read_lines, _TEXT),
    "csv": _Format(delimited.read, _DELIMITED, (".csv",)),
    "tsv": _Format(delimited.read, _DELIMITED, (".tsv", ".tab")),
    "jsonl": _Format(json_lines.read, _TABLE, (".jsonl", ".ndjson", ".json"), releases_gil=True),
    "parquet": _Format(parquet.read, _TABLE, (".parquet", ".pq"), releases_gil=True),
}
# These would be taken for text in an unknown encoding, which is the wrong advice.
_UNREAD_ENDINGS = (
    ".xlsx", ".xls", ".ods", ".docx", ".pdf", ".npz", ".arrow", ".feather",
    ".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst",
)  # fmt: skip


class Input:
    """A local path, or "-" for standard input. `options` are the fields of Reading to set."""

    def __init__(self, name: str, options: dict[str, Any]) -> None:
        self.path = None if name == "-" else Path(name)
        self.name = "standard input" if self.path is None else name
        if self.path is not None:
            os.stat(name)  # a missing file is the first thing to report
        self.format = options.get("format") or self._guess_format()
        self.reading = replace(Reading(**options), format=self.format)
        if (self.format in ("git", "folder")) != (self.path is not None and self.path.is_dir()):
            raise UsageError(f"--format {self.format} cannot apply to {self.name}.")
        for option in sorted(options.keys() - {"format", *FORMATS[self.format].options}):
            raise UsageError(
                f"{flag(option)} cannot apply to {self.name}, which is read as {self.format}. "
                "If it is something else, pass --format."
            )

    def _guess_format(self) -> str:
        if self.path is None:
            return "text"
        if self.path.is_dir():
            return "git" if git.is_repository(self.path) else "folder"
        name = self.path.name.lower().removesuffix(".gz")
        if name.endswith(_UNREAD_ENDINGS):
            raise InputError(
                f"{self.name}: {Path(name).suffix} files are not read. Unpack it, or export it as "
                "text, CSV, JSON Lines or Parquet."
            )
        return next((key for key, kind in FORMATS.items() if name.endswith(kind.endings)), "text")

    def chunks(self) -> Generator[Chunk]:
        """None of them is empty."""
        kind = FORMATS[self.format]
        is_ahead = kind.releases_gil and self.path is not None and self.path.is_file()
        try:
            chunks = kind.read(self.path, self.reading)
            for chunk in items_ahead(chunks) if is_ahead else chunks:
                if len(chunk.texts):
                    yield chunk
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def reads(self, file: Path) -> bool:
        """Whether this existing file is, or is part of, the input."""
        if self.path is None:
            return os.path.samestat(os.fstat(streams.standard_input().fileno()), file.stat())
        if self.format == "git":
            return git.holds(self.path, file)
        if self.format == "folder":
            return any(map(file.samefile, folder.files(self.path, self.reading)))
        return file.samefile(self.path)
