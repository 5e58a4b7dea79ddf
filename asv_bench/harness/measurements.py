"""Each measurement of compare.py, with its target."""

import multiprocessing
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.containers import COLUMNS
from benchmarks.corpora import read_corpus
from benchmarks.peak import added_peak
from benchmarks.workloads import (
    N_SINGLE_DOCUMENTS,
    PLUGINS,
    WORKLOADS,
    Workload,
    has_example_plugins,
    large_model,
)
from sklearn.feature_extraction import text as sklearn_text

import tfidf_cy
from harness import rows
from harness.agreement import require_same_values
from harness.counterparts import counterpart
from harness.peers import PEERS
from harness.rivals import Rivals
from harness.rows import Row
from harness.timing import best_time, best_times, median_latency

Measurement = Callable[[], Iterator[Row]]

ONE_THREAD_SHARE = 0.55  # of a workload's target
TEN_TIMES_GROWTH = 1.25  # in the time a byte takes


class Measurements:
    def __init__(self, folder: Path | None) -> None:
        self.folder, self.rivals = folder, Rivals(folder)

    def by_name(self) -> dict[str, Measurement]:
        return {
            **{name: partial(self.batch, workload) for name, workload in WORKLOADS.items()},
            "transformer": self.transformer,
            "memory": self.memory,
            "one-document": self.one_document,
            "one-message": self.one_message,
            "load": self.load,
            "import": self.import_time,
            "ten-times": self.ten_times,
            "columns": self.columns,
            "plugins": self.plugins,
        }

    def batch(self, workload: Workload) -> Iterator[Row]:
        texts, matrix = workload.documents(self.folder), self.rivals.checked_matrix(workload)
        rival, theirs = self.rivals.time(workload)
        for kind, n_threads, share in (("batch", None, 1), ("one thread", 1, ONE_THREAD_SHARE)):
            job = workload.job(texts, n_threads=n_threads)
            require_same_values(job(), matrix, tolerance=0)
            target = workload.target * share
            yield rows.speedup(kind, workload.name, best_time(job), rival, theirs, target)

    def transformer(self) -> Iterator[Row]:
        counts = tfidf_cy.CountVectorizer().fit_transform(read_corpus("commits", self.folder))
        ours, theirs = (
            partial(library.TfidfTransformer().fit_transform, counts)
            for library in (tfidf_cy, sklearn_text)
        )
        require_same_values(ours(), theirs())
        yield rows.speedup(
            "weighting", "transformer", best_time(ours), "scikit-learn", best_time(theirs), 3
        )

    def memory(self) -> Iterator[Row]:
        self.rivals.checked_matrix(WORKLOADS["trigrams"])
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
            ours, theirs = pool.map(partial(_trigram_peak, self.folder), (True, False))
        yield rows.size("added peak memory", "trigrams", ours, theirs, 0.25)

    def one_document(self) -> Iterator[Row]:
        workload = WORKLOADS["commits-5k"]
        texts, matrix = workload.documents(self.folder), self.rivals.checked_matrix(workload)
        small, large = workload.build().fit(texts), large_model(texts)
        theirs = self.rivals.fitted(workload)
        sample = _checked_sample(small, texts, matrix)
        _checked_sample(large, texts, large.transform(texts))
        small_time, large_time, their_time = (
            median_latency(model.transform, sample) for model in (small, large, theirs)
        )
        yield rows.speedup("latency", "one-document", small_time, "scikit-learn", their_time, 160)
        yield rows.cost("latency", "500,000 terms", large_time, "the small model", small_time, 2)

    def one_message(self) -> Iterator[Row]:
        workload = WORKLOADS["defects"]
        texts, matrix = workload.documents(self.folder), self.rivals.checked_matrix(workload)
        model = workload.build().fit(texts)
        latency = median_latency(model.transform, _checked_sample(model, texts, matrix))
        yield rows.duration("latency", "defects", latency, 100e-6)

    def load(self) -> Iterator[Row]:
        workload = WORKLOADS["trigrams"]
        texts, matrix = workload.documents(self.folder), self.rivals.checked_matrix(workload)
        with tempfile.TemporaryDirectory() as scratch:
            our_file, their_file = Path(scratch, "model.npz"), Path(scratch, "model.pickle")
            workload.build().fit(texts).save(our_file)
            their_file.write_bytes(pickle.dumps(self.rivals.fitted(workload), protocol=5))
            require_same_values(tfidf_cy.load(our_file).transform(texts), matrix, tolerance=0)
            ours = best_time(partial(_first_row, tfidf_cy.load, our_file, texts[0]))
            theirs = best_time(partial(_first_row, _unpickle, their_file, texts[0]))
            yield rows.speedup("load", "trigrams", ours, "pickle.load", theirs, 8)
            sizes = our_file.stat().st_size, their_file.stat().st_size
            yield rows.size("file size", "trigrams", *sizes, 1)

    def import_time(self) -> Iterator[Row]:
        """With cached bytecode, as after an install, whatever the environment says."""
        code = "import scipy.sparse, time; t = time.perf_counter(); import tfidf_cy; "
        command = [sys.executable, "-P", "-c", code + "print(time.perf_counter() - t)"]
        with tempfile.TemporaryDirectory() as cache:
            env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
            seconds = min(float(subprocess.check_output(command, env=env)) for _ in range(8))
        yield rows.duration("import", "after scipy.sparse", seconds, 0.030)

    def ten_times(self) -> Iterator[Row]:
        """On new text, since a repeated corpus would let every rare term past `min_df`."""
        for workload in WORKLOADS.values():
            large = read_corpus(
                workload.corpus, self.folder, workload.limit and 10 * workload.limit
            )
            yield _growth(workload.name, workload, large[: len(large) // 10], large)
        for name in ("commits", "trigrams"):
            texts = WORKLOADS[name].documents(self.folder)
            yield _growth(f"{name}, repeated", WORKLOADS[name], texts, texts * 10)

    def columns(self) -> Iterator[Row]:
        for workload in (WORKLOADS["commits"], WORKLOADS["commits-transform"]):
            texts, matrix = workload.documents(self.folder), self.rivals.checked_matrix(workload)
            for name, make in COLUMNS.items():
                job = workload.job(make(list(map(_copy, texts))))
                require_same_values(job(), matrix, tolerance=0)
                column_time, list_time = best_times(job, workload.job(texts))
                yield rows.cost(name, workload.name, column_time, "a list", list_time, 1)

    def plugins(self) -> Iterator[Row]:
        workload = WORKLOADS["commits"]
        texts = workload.documents(self.folder)
        for name, (plugin, built_in, most) in PLUGINS.items():
            if not has_example_plugins():
                yield rows.skipped("plugin", name, "examples/log_plugins is not installed")
                continue
            times = best_times(workload.job(texts, **plugin), workload.job(texts, **built_in))
            rival = built_in.get("tokenizer", "no filter")
            yield rows.cost("plugin", name, times[0], rival, times[1], most)

    def peers(self, workload: Workload) -> Iterator[Row]:
        texts = workload.documents(self.folder)
        self.rivals.checked_matrix(workload)
        ours = best_time(workload.job(texts))
        for name, peer in PEERS.items():
            if find_spec(peer.module) is None:
                yield rows.skipped("peer", workload.name, f"{name} is not installed")
            elif prepared := peer.prepare(workload, texts):
                job, difference = prepared
                row = rows.speedup("peer", workload.name, ours, name, best_time(job), 2)
                yield row._replace(note=difference)


def _copy(text: str) -> str:
    """Arrow leaves a UTF-8 copy attached to each string that it reads, which a list would reuse."""
    return text.encode().decode()


def _trigram_peak(folder: Path | None, is_ours: bool) -> int:
    workload = WORKLOADS["trigrams"]
    vectorizer = workload.build() if is_ours else counterpart(workload.build())
    return added_peak(partial(vectorizer.fit_transform, workload.documents(folder)))


def _checked_sample(model: Any, texts: list[str], matrix: Any) -> list[str]:
    """The first texts, each of which gives alone the row that it has in `matrix`."""
    sample = texts[:N_SINGLE_DOCUMENTS]
    for row, text in enumerate(sample):
        require_same_values(model.transform([text]), matrix[row : row + 1], tolerance=0)
    return sample


def _unpickle(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def _first_row(load: Callable[[Path], Any], path: Path, text: str) -> tuple[Any, Any]:
    model = load(path)
    return model, model.transform([text])  # with the model, so that freeing it is not timed


def _growth(name: str, workload: Workload, small: list[str], large: list[str]) -> Row:
    small_time, large_time = (
        best_time(workload.job(texts), seconds=0.2) / sum(len(t.encode()) for t in texts) * 1e6
        for texts in (small, large)
    )
    return rows.cost("ten times, per MB", name, large_time, "a tenth", small_time, TEN_TIMES_GROWTH)
