"""What only a real process shows: its imports, signals, pipes and terminal."""

import os
import pty
import signal
import subprocess
import sys
import termios
import time
from subprocess import PIPE

import pytest

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, "-m", "tfidf_cy"]
MORE_THAN_A_PIPE_HOLDS = b"fix the leak\n" * 100_000


def test_text_needs_no_optional_package(tmp_path):
    script = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys('pyarrow pandas sklearn tqdm matplotlib'.split()))\n"
        "from tfidf_cy.cli import main\n"
        "sys.exit(main(['fit', '-', '--matrix', sys.argv[1]]))"
    )
    command = [sys.executable, "-c", script, tmp_path / "x.npz"]
    done = subprocess.run(command, input=b"fix leak\n", capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.startswith(b"1 document x 2 features")


def test_version():
    assert subprocess.check_output([*COMMAND, "--version"]).startswith(b"tfidf-cy 0.")


def test_an_ascii_terminal_gets_escapes():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    out = subprocess.check_output([*COMMAND, "fit", "-"], input="café".encode(), env=environment)
    assert rb"caf\xe9" in out


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([*COMMAND, "fit", "-"], stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        process.stdin.write(b"fix leak\n")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_is_quiet_and_writes_nothing(tmp_path):
    with subprocess.Popen(
        [*COMMAND, "fit", "-", "--matrix", tmp_path / "x.npz"],
        stdin=PIPE,
        stderr=PIPE,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job's is off
    ) as process:
        process.stdin.write(MORE_THAN_A_PIPE_HOLDS)  # so it has begun to read
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert not list(tmp_path.iterdir())


def test_progress_shows_on_a_terminal():
    pytest.importorskip("tqdm")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen([*COMMAND, "fit", "-"], stdin=PIPE, stdout=PIPE, stderr=terminal) as fit:
        os.close(terminal)
        fit.stdin.write(MORE_THAN_A_PIPE_HOLDS)
        time.sleep(0.6)  # short work shows none
        assert fit.communicate(b"the end\n")[0].startswith(b"100,001 documents")
    with open(screen, "rb", buffering=0) as shown:
        assert b" documents" in shown.read(4096)
