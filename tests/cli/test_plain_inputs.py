import gzip
import os
import shutil
import subprocess
from pathlib import Path

import pytest

LINES = ["Fix the café", "", 'NA, "007"\x0c\u2028on', " last "]
TEXT = "\n".join(LINES) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT[:-1],
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        gzip.compress(TEXT.encode(), mtime=0),
    ],
    ids=["clean", "no last line end", "bom", "crlf", "cr", "gzipped"],
)
def test_each_line_is_a_document(cli, content):
    cli.assert_reads(LINES, cli.file("notes", content))
    cli.assert_reads(LINES, "-", stdin=content)


def test_lines_stay_in_order_across_chunks(cli):
    lines = [str(number % 7) for number in range(5000)]
    cli.assert_reads(lines, cli.file("a.txt", "\n".join(lines)))


def test_undecodable_bytes_name_their_line(cli):
    cli.file("a.txt", b"some words\n" * 2000 + b"caf\xe9\n")
    assert "a.txt: line 2,001 has bytes that are not utf-8" in cli.error("fit", "a.txt")
    cli.file("b.txt", b"caf\xe9\n")
    cli.assert_reads(["café"], "b.txt", "--encoding", "cp1252")
    cli.assert_reads(["café"], "b.txt", "--config", cli.file("c.toml", 'encoding = "cp1252"'))
    cli.assert_reads(["caf"], "b.txt", "--decode-error", "ignore")


def test_files_that_cannot_be_read(cli):
    assert "a.txt: No such file" in cli.error("fit", "a.txt")
    assert "has no documents" in cli.error("fit", cli.file("a.txt", ""))
    assert "cut short" in cli.error("fit", cli.file("a.gz", gzip.compress(TEXT.encode())[:-9]))
    assert ".xlsx files are not read" in cli.error("fit", cli.file("a.xlsx", b"PK\x03\x04\xff"))


@pytest.mark.parametrize(
    "flags", [("--column", "text"), ("--delimiter", "tab"), ("--include", "*"), ("--format", "git")]
)
def test_a_flag_of_another_format_is_refused(cli, flags):
    message = cli.error("fit", cli.file("a.txt", TEXT), *flags, status=2)
    assert flags[0] in message
    assert "cannot apply" in message


def test_each_file_of_a_folder_is_a_document(cli):
    cli.file("notes/b.txt", "\ufeffsecond\r\nfile")
    cli.file("notes/a/z.md.gz", gzip.compress(b"first"))
    cli.file("notes/c.txt", "")
    cli.file("notes/.hidden/d.txt", "hidden")
    Path("notes/loop").symlink_to(".")
    cli.assert_reads(["first", "second\nfile", ""], "notes")
    cli.file("notes/picture.png", b"\x89PNG")
    assert "picture.png" in cli.error("fit", "notes")
    cli.assert_reads(["second\nfile", ""], "notes", "--include", "*.txt")


def test_subfolders_are_labels(cli):
    for name, text in {"bug/1": "fix leak", "bug/old/2": "fix crash", "docs/1": "typo"}.items():
        cli.file(f"notes/{name}", text)
    top = cli.json("terms", "notes", "--by", "folder", "-k", 1)["labels"]
    assert {label: terms[0]["term"] for label, terms in top.items()} == {
        "bug": "fix",
        "docs": "typo",
    }


def git(*arguments, stdin=b""):
    return subprocess.run(["git", *arguments], input=stdin, check=True, capture_output=True).stdout


@pytest.fixture
def commit(cli, monkeypatch):
    """Adds to the repository `repo` a commit of exactly these bytes."""
    if shutil.which("git") is None:
        pytest.skip("needs git")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.path.abspath(cli.file("gitconfig", "")))
    git("init", "repo")
    tree, parents = git("-C", "repo", "write-tree"), []

    def add(message, author=b"one", headers=b""):
        person = author + b" <user@example.org> 1700000000 +0000\n"
        content = b"tree %b%bauthor %bcommitter %b" % (tree, b"".join(parents), person, person)
        store = "hash-object", "-w", "-t", "commit", "--stdin"
        name = git("-C", "repo", *store, stdin=content + headers + b"\n" + message)
        git("-C", "repo", "update-ref", "HEAD", name.decode().strip())
        parents[:] = [b"parent " + name]

    return add


def test_commit_messages_newest_first(cli, commit):
    commit(b"Fix leak\n\ncommit 123\nwas wrong\n")
    commit(b"")
    commit("修正".encode("shift_jis"), headers=b"encoding Shift_JIS\n")
    commit("Add café\n".encode())
    messages = ["Add café", "修正", "", "Fix leak\n\ncommit 123\nwas wrong"]
    cli.file("repo/HEAD", "a file that has the name of a revision")
    cli.assert_reads(messages, "repo")
    git("clone", "--bare", "repo", "bare.git")
    cli.assert_reads(messages, "bare.git")
    git("clone", "--depth=1", Path("repo").resolve().as_uri(), "shallow")
    cli.assert_reads(messages[:1], "shallow")
    git("-C", "repo", "worktree", "add", "../linked")
    cli.assert_reads(messages, "linked")


def test_a_commit_in_an_undeclared_encoding(cli, commit):
    commit(b"caf\xe9")
    commit("thé".encode())
    cli.assert_reads(["thé", "caf\ufffd"], "repo", warning="replaced in 1 of the commits")
    cli.assert_reads(["thé", "café"], "repo", "--encoding", "latin-1")
    assert "not utf-8" in cli.error("fit", "repo", "--decode-error", "strict")


def test_the_settings_of_git_do_not_change_the_messages(cli, commit, monkeypatch):
    commit("café".encode())
    git("-C", "repo", "config", "i18n.logOutputEncoding", "latin-1")
    git("init", "other")
    monkeypatch.setenv("GIT_DIR", str(Path("other/.git").resolve()))
    cli.assert_reads(["café"], "repo")


def test_authors_are_labels(cli, commit):
    commit(b"fix leak", author=b"one")
    commit(b"add flag", author=b"two")
    assert list(cli.json("terms", "repo", "--by", "author")["labels"]) == ["one", "two"]
    assert "'author'" in cli.error("terms", "repo", "--by", "type")


def test_repositories_that_cannot_be_read(cli, commit, monkeypatch):
    assert "no commits" in cli.error("fit", "repo")
    commit(b"fix leak")
    Path("repo/damaged/.git").mkdir(parents=True)
    assert "git failed" in cli.error("fit", "repo/damaged")
    assert "is an input" in cli.error("fit", "repo", "--matrix", "repo/.git/HEAD", status=2)
    monkeypatch.setenv("PATH", "")
    assert "needs git" in cli.error("fit", "repo")
