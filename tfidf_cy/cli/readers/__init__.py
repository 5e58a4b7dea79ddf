"""INPUT: tells its format, and hands it to the reader of that format.

A reader is a generator of Chunks. It gives every record, in order, or raises.
"""

import os
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from tfidf_cy.cli.errors import InputError, UsageError
from tfidf_cy.cli.readers import (
    delimited,
    folder,
    git,
    json_records,
    lines,
    parquet,
    spreadsheet,
    streams,
)
from tfidf_cy.cli.readers.ahead import items_ahead
from tfidf_cy.cli.readers.base import Chunk, Reading
from tfidf_cy.cli.readers.records import Records, records_of
from tfidf_cy.cli.settings import flag
from tfidf_cy.git import GitError


class _Format(NamedTuple):
    read: folder.Reader
    options: tuple[str, ...]  # the arguments that it obeys
    endings: tuple[str, ...] = ()


_DECODING = ("encoding", "decode_error")
_TABLE = ("column", "by", "id")
_DELIMITED = (*_TABLE, *_DECODING, "delimiter", "header_line", "quotes")
FORMATS = {
    "git": _Format(git.read, (*_TABLE, "merges", "since", "grep", "revisions")),
    "folder": _Format(folder.read_documents, (*_TABLE, *_DECODING)),
    "text": _Format(lines.read, _DECODING),
    "csv": _Format(delimited.read, _DELIMITED, (".csv",)),
    "tsv": _Format(delimited.read, _DELIMITED, (".tsv", ".tab")),
    "jsonl": _Format(json_records.read, (*_TABLE, *_DECODING), (".jsonl", ".ndjson", ".json")),
    "parquet": _Format(parquet.read, (*_TABLE, *_DECODING), (".parquet", ".pq")),
    "xlsx": _Format(
        spreadsheet.read, (*_TABLE, "header_line", "sheet"), (".xlsx", ".xlsm", ".xls", ".ods")
    ),
}
_TABLE_ENDINGS = {ending: name for name, kind in FORMATS.items() for ending in kind.endings}
# These would be taken for text in an unknown encoding, which is the wrong advice.
_UNREAD_ENDINGS = (".docx", ".pdf", ".npz", ".arrow", ".feather", ".tar", ".tgz", ".7z")


class Input:
    """A local path, or "-" for standard input. `given` holds the arguments that were given.

    `reading` may be changed until the records are read.
    """

    def __init__(self, name: str, given: Mapping[str, Any]) -> None:
        self.path = None if name == "-" else Path(name)
        self.name = "standard input" if self.path is None else name
        if self.path is not None:
            os.stat(name)  # a missing file is the first thing to report
        self.is_folder = self.path is not None and self.path.is_dir()
        with self._named_in_errors():
            self.format: str = given.get("format") or self._tell_format(given.get("include", "*"))
        if self.format in ("git", "folder") and not self.is_folder:
            raise UsageError(f"--format {self.format} cannot apply to {self.name}.")
        self.noun = "commit" if self.format == "git" else "record"
        self.has_named_columns = self.format not in ("git", "folder", "text")
        obeyed = {"format", *FORMATS[self.format].options}
        obeyed |= {"include"} if self.is_folder and self.format != "git" else set()
        self.unheeded = {name: value for name, value in given.items() if name not in obeyed}
        heeded = {name: value for name, value in given.items() if name in obeyed}
        self.reading = replace(Reading(**heeded), format=self.format)

    def refusal(self, option: str) -> UsageError:
        """The error for one of the `unheeded` arguments."""
        value, read_as = self.unheeded[option], f"{self.name}, which is read as {self.format}"
        if option == "revisions":
            return UsageError(
                f"The revisions {' '.join(value)} cannot apply to {read_as}. "
                "To read several files, name their folder."
            )
        name = flag(option, value)
        return UsageError(f"{name} cannot apply to {read_as}. If that is wrong, pass --format.")

    def records(self) -> Generator[Records]:
        read = FORMATS[self.format].read
        with self._named_in_errors(), ExitStack() as stack:
            if self.path is not None and self._has_parts():
                chunks = folder.read_parts(self.path, self.reading, read)
            else:
                chunks = read(self.path, self.reading)
            stack.callback(cast(Generator[Chunk], chunks).close)
            records = records_of(chunks, self.reading)
            if self.path is not None and (self.is_folder or self.path.is_file()):
                records = stack.enter_context(closing(items_ahead(records)))
            yield from records

    def reads(self, file: Path) -> bool:
        """Whether this existing file is, or is part of, the input."""
        if self.path is None:
            return os.path.samestat(os.fstat(streams.standard_input().fileno()), file.stat())
        if self.format == "git":
            return git.holds(self.path, file)
        if self.is_folder:
            return any(map(file.samefile, folder.files(self.path, self.reading.include)))
        return file.samefile(self.path)

    def _has_parts(self) -> bool:
        return self.is_folder and self.format not in ("git", "folder")

    def _tell_format(self, include: str) -> str:
        if self.path is None:
            return "text"
        if self.is_folder:
            return "git" if git.is_repository(self.path) else _format_of_folder(self.path, include)
        ending = streams.inner_ending(self.path)
        if ending in _UNREAD_ENDINGS:
            raise InputError(
                f"{ending} files are not read. Unpack it, or export it as text, CSV, JSON, "
                "Parquet or a workbook."
            )
        return _TABLE_ENDINGS.get(ending, "text")

    @contextmanager
    def _named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        except GitError as error:
            raise InputError(str(error)) from None
        except OSError as error:  # which would be taken for a failure to write --output
            raise InputError(f"{error.filename or self.name}: {error.strerror}.") from None


def _format_of_folder(path: Path, include: str) -> str:
    """The format of its parts, if it holds one kind of table; "folder" if it holds mostly text."""
    parts = folder.parts(path, include)
    formats = [_TABLE_ENDINGS.get(streams.inner_ending(part), "folder") for part in parts]
    counts = Counter(formats)
    if len(counts) == 1:
        return formats[0]
    if not parts or 2 * counts["folder"] > len(parts):
        return "folder"
    del counts["folder"]
    commonest = counts.most_common(1)[0][0]
    table = parts[formats.index(commonest)]
    other = next(part for part, format in zip(parts, formats, strict=True) if format != commonest)
    raise InputError(
        f"it holds tables such as {table.name} and other files such as {other.name}. Pass "
        f"--include '*{streams.inner_ending(table)}*' to read the tables' records, or "
        "--format folder to read each file as one document."
    )
