"""Reads a git repository's commits as a table, by running `git log`."""

import os
import subprocess
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tfidf_cy._support.conventional_commits import commit_type
from tfidf_cy.errors import TfidfError

__all__ = ["Commit", "GitError", "iter_commits", "read_commits"]

# Each option undoes a setting of the user's that would change what `git log` prints.
_LOG = ("log", "-z", "--no-color", "--no-show-signature", "--no-notes", "--encoding=UTF-8")
# %aN goes through the .mailmap. With no refs to name, %D only says where a shallow clone ends.
_FORMAT = ("--format=%H%n%D%n%aN%n%ad%n%B", "--date=format:%Y", "--decorate-refs=refs/none")
# Finding renames would read every file's contents, which a partial clone has to download.
_PATHS = ("--name-status", "--no-renames", "--root", "--no-relative", "--ignore-submodules=none")
# Inside a hook, these point at another repository than the one that was asked for.
_LOCATING_VARIABLES = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE")
_READ_BYTES = 2**16


class GitError(TfidfError, OSError):
    """git is missing, or could not read the repository."""


class Commit(NamedTuple):
    """One commit. Every field is text, and is empty where the commit has nothing to put in it.

    Attributes
    ----------
    hash : str
        The full hash.
    subject : str
        The message's first line that is not blank.
    message : str
        The whole message. Bytes that git cannot give as UTF-8 are replaced.
    paths : str
        A line for each changed file, as `git log --name-status` prints it: A (added), M (modified)
        or D (deleted), a tab, and the path. A merge has none, and nor has the oldest commit of a
        shallow clone, whose changes git cannot know.
    author : str
        The author's name, after the repository's `.mailmap`.
    year : str
        The year of the author's date.
    type : str
        The Conventional Commits type, such as "fix" or "feat".
    """

    hash: str
    subject: str
    message: str
    paths: str
    author: str
    year: str
    type: str


def read_commits(
    repository: str | os.PathLike[str] = ".",
    *revisions: str,
    merges: bool = False,
    since: str | None = None,
    grep: str | Sequence[str] = (),
    paths: bool = True,
    typed_only: bool = False,
) -> dict[str, list[str]]:
    """A repository's commits, newest first, as a list for each field of `Commit`.

    `preset("commits")` reads the result as it is, and so do the dataframe libraries.

    Parameters
    ----------
    repository : str or path, default="."
        A working tree or a bare repository.
    *revisions : str
        As for `git log`, such as "v1.0..main". The default is the history of HEAD.
    merges : bool, default=False
        Keep merge commits.
    since : str, optional
        Only commits after this date, in any form that git reads: "2024-01-31", "2 years ago".
    grep : str or sequence of str, default=()
        Only commits whose message matches one of these patterns, as in `git log --grep`.
    paths : bool, default=True
        Fill in `paths`. Comparing the commits' trees takes git most of its time.
    typed_only : bool, default=False
        Only commits that have a Conventional Commits type, as for training.

    Raises
    ------
    GitError
        If git is not on the PATH, or fails.
    """
    commits = iter_commits(
        repository, *revisions, merges=merges, since=since, grep=grep, paths=paths
    )
    kept = [commit for commit in commits if commit.type or not typed_only]
    return {name: [commit[i] for commit in kept] for i, name in enumerate(Commit._fields)}


def iter_commits(
    repository: str | os.PathLike[str] = ".",
    *revisions: str,
    merges: bool = False,
    since: str | None = None,
    grep: str | Sequence[str] = (),
    paths: bool = True,
) -> Generator[Commit]:
    """The same commits as `read_commits`, one at a time, for a history too long to hold."""
    arguments = [*_LOG, *_FORMAT, *(_PATHS if paths else ())]
    arguments += [] if merges else ["--no-merges"]
    arguments += [] if since is None else [f"--since={since}"]
    arguments += [f"--grep={pattern}" for pattern in ([grep] if isinstance(grep, str) else grep)]
    # A revision is never taken for an option or a file. A new repository has no HEAD yet.
    arguments += ["--end-of-options", *revisions] if revisions else ["--ignore-missing", "HEAD"]
    with closing(_printed_fields(Path(repository), [*arguments, "--"])) as fields:
        yield from _parse(fields)


def _parse(fields: Iterator[str]) -> Iterator[Commit]:
    """A commit is one field in our format, and then a status and a path for each changed file."""
    head = next(fields, None)
    while head is not None:
        changes = []
        # A status is one letter, after a line break if it is the commit's first.
        while (field := next(fields, None)) is not None and len(field) <= 2:
            changes.append("\t".join([field[-1:], *islice(fields, 1)]))
        name, marks, author, year, message = head.split("\n", 4)
        if "grafted" in marks:  # without its parent, every file would seem to have been added
            changes.clear()
        message, paths = message.rstrip("\n"), "\n".join(changes)
        subject = message.lstrip().partition("\n")[0].rstrip()
        yield Commit(name, subject, message, paths, author, year, commit_type(subject))
        head = field


def _printed_fields(repository: Path, arguments: list[str]) -> Generator[str]:
    """What git prints, cut at each NUL, which neither a message nor a path can hold."""
    environment = {n: value for n, value in os.environ.items() if n not in _LOCATING_VARIABLES}
    environment["GIT_FLUSH"] = "0"  # or git makes a system call for each commit
    if (repository / ".git").exists():  # a damaged one must not be passed over for one around it
        environment["GIT_CEILING_DIRECTORIES"] = str(repository.resolve().parent)
    # Under safe.bareRepository=explicit, git opens a bare repository only when it is named so.
    location = ["-C", str(repository), *(["--git-dir=."] if is_bare(repository) else [])]
    with tempfile.TemporaryFile() as complaints:
        try:
            git = subprocess.Popen(
                ["git", *location, *arguments],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=complaints,
            )
        except FileNotFoundError:
            raise GitError("Reading a repository needs git, which is not on the PATH.") from None
        with git:
            assert git.stdout is not None
            unfinished = b""
            for block in iter(partial(git.stdout.read, _READ_BYTES), b""):
                finished, end, unfinished = (unfinished + block).rpartition(b"\0")
                if end:
                    yield from finished.decode(errors="replace").split("\0")
        if git.returncode:
            complaints.seek(0)
            complaint = complaints.read().decode(errors="replace").strip()
            raise GitError(f"git failed in {repository}: {complaint}")


def is_bare(folder: Path) -> bool:
    """Whether the folder is itself git's store, and not a working tree around one."""
    has_store = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    return has_store and not (folder / ".git").exists()
