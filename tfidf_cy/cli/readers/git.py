"""A git repository: the messages of HEAD's history, newest first, labelled with their authors."""

import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

from tfidf_cy.cli.errors import InputError
from tfidf_cy.cli.readers.base import Chunk, Reading, find_column, in_chunks
from tfidf_cy.cli.readers.streams import undecodable

# Unlike `git log`, rev-list ignores the user's settings for notes, signatures and decorations.
# It prints each commit as "commit HASH", a line break, and the format.
_LIST_COMMITS = (
    "git", "rev-list", "--encoding=UTF-8", "--format=%an%n%B%x00", "--ignore-missing", "HEAD", "--",
)  # fmt: skip
# Inside a hook, these point at another repository than the one that was asked for.
_LOCATING_VARIABLES = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE")


def is_repository(folder: Path) -> bool:
    return (folder / ".git").exists() or _is_bare(folder)


def _is_bare(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def holds(repository: Path, file: Path) -> bool:
    """Whether the file is git's own, as opposed to one in the working tree."""
    store = repository if _is_bare(repository) else repository / ".git"
    return file.resolve().is_relative_to(store.resolve())


def read(repository: Path | None, reading: Reading) -> Iterator[Chunk]:
    assert repository is not None
    if reading.by is not None:
        find_column(["author"], reading.by, "--by")
    return in_chunks(_records(repository, reading), reading)


def _records(repository: Path, reading: Reading) -> Iterator[tuple[str, str]]:
    """git recodes each commit that declares its encoding, so --encoding is for the others."""
    n_commits = n_damaged = 0
    for commit in _commits(repository):
        n_commits += 1
        try:
            text = commit.decode()
        except UnicodeDecodeError:
            text, is_damaged = _decode_undeclared(commit, reading)
            n_damaged += is_damaged
        author, _, message = text.partition("\n")[2].partition("\n")
        yield message.rstrip("\n"), author
    if not n_commits:
        raise InputError("the repository has no commits.")
    if n_damaged:
        warnings.warn(
            f"Bytes that are not {reading.encoding} were replaced in {n_damaged:,} of the commits. "
            "If you know their encoding, pass --encoding.",
            stacklevel=1,
        )


def _decode_undeclared(commit: bytes, reading: Reading) -> tuple[str, bool]:
    """History cannot be saved again as a file can, so by default a stray byte does not stop it."""
    try:
        return commit.decode(reading.encoding, reading.decode_error or "strict"), False
    except UnicodeDecodeError:
        if reading.decode_error == "strict":
            raise undecodable(commit[:19].decode(), reading) from None
        return commit.decode(reading.encoding, "replace"), True


def _commits(repository: Path) -> Iterator[bytes]:
    environment = {n: value for n, value in os.environ.items() if n not in _LOCATING_VARIABLES}
    if is_repository(repository):  # a damaged one must not be passed over for one around it
        environment["GIT_CEILING_DIRECTORIES"] = str(repository.resolve().parent)
    with tempfile.TemporaryFile() as complaints:
        try:
            git = subprocess.Popen(
                _LIST_COMMITS,
                cwd=repository,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=complaints,
            )
        except FileNotFoundError:
            raise InputError("reading a repository needs git, which is not on the PATH.") from None
        with git:
            assert git.stdout is not None
            lines = []
            for line in git.stdout:
                lines.append(line)
                if line.endswith(b"\0\n"):
                    yield b"".join(lines)[:-2]
                    lines.clear()
        if git.returncode:
            complaints.seek(0)
            raise InputError(f"git failed: {complaints.read().decode(errors='replace').strip()}")
