"""Makes or reuses a virtual environment with the project, for scripts/run and scripts/test.

VENV moves it from .venv, and PYTHON chooses the interpreter of a new one. This file itself must
run on whichever `python3` the system has, however old.
"""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = Path(os.environ.get("VENV") or ROOT / ".venv").resolve()
PROGRAMS = VENV / ("Scripts" if sys.platform == "win32" else "bin")


def is_new_enough(python):
    check = "import sys; sys.exit(sys.version_info < (3, 14))"
    return not subprocess.call([python, "-c", check], stderr=subprocess.DEVNULL)


def find_python():
    usual = [sys.executable, "python3.15", "python3.14", "python"]
    for name in [os.environ["PYTHON"]] if os.environ.get("PYTHON") else usual:
        python = shutil.which(name)
        if python and is_new_enough(python):
            return python
    sys.exit("tfidf-cy needs Python 3.14 or newer. Set PYTHON to such an interpreter.")


def set_up(*command):
    """Standard input and output are left to the program that follows."""
    status = subprocess.call(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=sys.stderr)
    if status:
        sys.exit(status)


def run(extra, program, *arguments):
    """Installs the project with the extra, and hands over to a program of the environment."""
    if not all(shutil.which(name, path=str(PROGRAMS)) for name in ("python", "pip")):
        print("Making a virtual environment in", VENV, file=sys.stderr, flush=True)
        set_up(find_python(), "-m", "venv", VENV)
    elif not is_new_enough(str(PROGRAMS / "python")):
        sys.exit(
            f"{VENV} has a Python older than 3.14. Delete that folder, or set VENV to another."
        )
    set_up(PROGRAMS / "python", ROOT / "scripts" / "install.py", extra)
    os.environ["PATH"] = str(PROGRAMS) + os.pathsep + os.environ.get("PATH", "")
    command = [str(PROGRAMS / program), *arguments]
    if sys.platform != "win32":
        os.execv(command[0], command)
    # Windows cannot replace a process. Ctrl-C goes to both, and only the child should act on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(subprocess.call(command))
