"""The `tfidf-cy` command. This file turns every way of ending into one line and an exit status."""

import gc
import io
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from tfidf_cy._core.support.parallel import keep_threads
from tfidf_cy.cli.arguments import parse
from tfidf_cy.cli.errors import UsageError
from tfidf_cy.cli.report import say, show
from tfidf_cy.errors import TfidfError

FAILED, MISUSED = 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and give its exit status.

    >>> main(["explain", "a leak"])
    term  count    idf  weight
    leak      1  1.000  1.0000
    <BLANKLINE>
    dropped  reason
    a        one-letter word
    0
    """
    if argv is None:  # the process is ours, so its modules stay until it ends
        gc.freeze()  # which spares searching them for garbage, above all at the exit
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # terms come in any script
    try:
        with warnings.catch_warnings(action="default", category=UserWarning):
            warnings.showwarning = _show_warning
            arguments = parse(argv)
            with keep_threads():  # from one batch to the next
                report = arguments.run(arguments)
        if report is not None:  # or else the command has printed rows
            show(report.to_json() if arguments.json else report.text)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except (TfidfError, OSError, MemoryError) as error:
        say("error", " ".join([_describe(error), *getattr(error, "__notes__", ())]))
        return MISUSED if isinstance(error, UsageError) else FAILED
    return 0


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Out of memory. A higher --min-df or a --max-features makes the matrix smaller."
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}."
    return str(error)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say("warning", str(message))
