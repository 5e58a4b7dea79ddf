"""The files that the command writes: checked before the work, and written whole or not at all."""

import os
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from scipy.sparse import save_npz

from tfidf_cy._support.files import replacing
from tfidf_cy.cli.errors import UsageError
from tfidf_cy.cli.readers import Input
from tfidf_cy.cli.readers.base import require
from tfidf_cy.errors import MissingExtraError, StorageError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SYNC_SECONDS = 0.02
# What each flag's file may end in. Another ending would promise a format that the file lacks.
_ENDINGS = {
    "model": (".npz", ""),
    "matrix": (".npz", ""),
    "plot": (".png", ".svg", ".pdf"),
    "output": (".csv", ".jsonl", ".parquet"),
}


def check(paths: dict[str, str | None], sources: Sequence[Input], *also_read: str | None) -> None:
    """Refuse a path that cannot be written, or that is an input. `paths` goes by flag name."""
    flags: dict[Path, str] = {}
    for name, path in paths.items():
        if path is None:
            continue
        target = Path(os.path.realpath(path))
        if flags.setdefault(target, name) != name:
            raise UsageError(f"--{flags[target]} and --{name} both name {path}.")
        if path == "-" or path.endswith(os.sep) or (target.exists() and not target.is_file()):
            raise UsageError(f"--{name} needs the name of a regular file; got {path!r}.")
        if target.exists() and (
            any(source.reads(target) for source in sources)
            or any(target.samefile(other) for other in also_read if other is not None)
        ):
            raise UsageError(f"--{name} would overwrite {path}, which is an input.")
        _check_format(name, path)
        if not target.parent.is_dir():
            raise StorageError(f"Could not write {path}: its folder does not exist.")
        if not all(os.access(p, os.W_OK) for p in (target.parent, target) if p.exists()):
            raise StorageError(f"Could not write {path}: Permission denied.")


def write(vectorizer: Any, model_path: str | None, matrix: Any, matrix_path: str | None) -> None:
    """The matrix takes its place last, so that a failure leaves an earlier pair as it was."""
    with ExitStack() as pending:
        if matrix_path is not None:
            file = pending.enter_context(replacing(matrix_path))
            with _syncing(file):
                save_npz(file, matrix, compressed=False)  # deflate would take longer than the fit
            file.flush()
        if model_path is not None:
            vectorizer.save(model_path)


@contextmanager
def _syncing(file: BinaryIO) -> Iterator[None]:
    """Sends the file to the disk while it is being written, so that little is left to wait for."""
    is_written = threading.Event()

    def sync() -> None:
        while not is_written.wait(_SYNC_SECONDS):
            os.fsync(file.fileno())

    with ThreadPoolExecutor(1) as pool:
        syncs = pool.submit(sync)
        try:
            yield
        finally:
            is_written.set()
    syncs.result()  # a failure of the disk is reported only once


def _check_format(name: str, path: str) -> None:
    ending = Path(path).suffix.lower()
    if ending not in _ENDINGS[name]:
        endings = " or ".join(filter(None, _ENDINGS[name]))
        raise UsageError(f"--{name} needs a name that ends in {endings}; got {path!r}.")
    if name == "plot" and find_spec("matplotlib") is None:
        raise MissingExtraError.naming("--plot", "matplotlib", "plot")
    if ending == ".parquet":
        require("pyarrow", "Writing Parquet")


def write_chart(figure: Figure, path: str) -> None:
    with replacing(path) as file, warnings.catch_warnings(record=True) as caught:
        figure.savefig(file, format=path.rpartition(".")[2].lower(), dpi=150)
    if caught:  # matplotlib warns of each character that its font lacks
        more = f" (and {len(caught) - 1} more from matplotlib)" if caught[1:] else ""
        warnings.warn(f"{caught[0].message}{more}", stacklevel=1)
