"""Measures streaming fits, partial_fit, the size of TermCounts and Dask, as Markdown tables.

    python asv_bench/time_scaling.py --corpus FOLDER [SECTION ...]

The folder holds commits.jsonl.gz, with the documents under `text`; without it, stand-in text is
used. `workers` and `rival` need the `dask` extra, and `rival` uses dask-ml if that is installed.
"""

import argparse
import math
import pickle
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpora import read_corpus
from benchmarks.peak import added_peak
from benchmarks.workloads import WORKLOADS
from harness.tables import print_header, print_row
from harness.timing import best_times, forget_heap, format_time, timed

from tfidf_cy import CountVectorizer, TermCounts, TfidfVectorizer

SETTINGS: dict[str, dict[str, Any]] = {
    "defaults": {},
    "commits-5k": dict(WORKLOADS["commits-5k"].parameters),
}


class Job(NamedTuple):
    corpus: Path | None
    copies: int
    runs: int
    partitions: int

    @property
    def texts(self) -> list[str]:
        return read_corpus("commits", self.corpus)


def stream(texts: list[str], copies: int) -> Iterator[str]:
    return (text for _ in range(copies) for text in texts)


def peak_of_stream(job: Job, settings: dict[str, Any]) -> int:
    """The documents are new objects, as from a file, so that any that are kept would show."""
    fresh = (f"{text} " for text in stream(job.texts, job.copies))
    return added_peak(partial(TfidfVectorizer(**settings).fit, fresh))


def streaming(job: Job) -> None:
    """Targets, for commits-5k: at most 200 MB added, and at least 70% of the speed on a list."""
    print_header("Settings", "List", "Generator", "Share of the speed", "Added peak memory")
    listed = job.texts * job.copies
    for name, settings in SETTINGS.items():
        fit = TfidfVectorizer(**settings).fit
        on_list, on_stream = best_times(
            partial(fit, listed), lambda fit=fit: fit(stream(job.texts, job.copies)), runs=job.runs
        )
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            peak = process.submit(peak_of_stream, job, settings).result()
        times = map(format_time, (on_list, on_stream))
        print_row(name, *times, f"{on_list / on_stream:.0%}", f"{peak / 1e6:.0f} MB")


def fit_in_parts(settings: dict[str, Any], parts: list[list[str]]) -> Any:
    vectorizer = TfidfVectorizer(**settings)
    for part in parts:
        vectorizer.partial_fit(part)
    return vectorizer.idf_  # the columns are selected only now


def incremental(job: Job) -> None:
    """Target: 100 calls of partial_fit cost at most twice one count_terms."""
    print_header("Settings", "count_terms", "100 x partial_fit, then idf_", "Ratio")
    edges = (len(job.texts) * call // 100 for call in range(101))
    parts = [job.texts[start:end] for start, end in pairwise(edges)]
    for name, settings in SETTINGS.items():
        once, in_parts = best_times(
            partial(TfidfVectorizer(**settings).count_terms, job.texts),
            partial(fit_in_parts, settings, parts),
            runs=job.runs,
        )
        print_row(name, format_time(once), format_time(in_parts), f"{in_parts / once:.2f}")


def growth(job: Job) -> None:
    """Target: at ten times the input, time per byte grows by at most a quarter."""
    print_header("Call on a generator", "Settings", "Once", f"{job.copies} times", "Time per byte")
    for name, settings in SETTINGS.items():
        fitted = TfidfVectorizer(**settings).fit(job.texts)
        calls: dict[str, Callable[[Any], Any]] = {
            "fit": TfidfVectorizer(**settings).fit,
            "count_terms": fitted.count_terms,
            "transform_batches": partial(count_entries, fitted),
        }
        for label, call in calls.items():
            jobs = (partial(call_on_stream, call, job.texts, n) for n in (1, job.copies))
            small, large = best_times(*jobs, runs=job.runs)
            change = f"{large / job.copies / small - 1:+.0%}"
            print_row(label, name, format_time(small), format_time(large), change)


def call_on_stream(call: Callable[[Any], Any], texts: list[str], copies: int) -> Any:
    return call(stream(texts, copies))


def count_entries(vectorizer: Any, texts: Iterator[str]) -> int:
    return sum(block.nnz for block in vectorizer.transform_batches(texts))


def sizes(job: Job) -> None:
    """Terms grow as documents to some power (Heaps' law), which repeated text would hide."""
    texts = list(dict.fromkeys(job.texts))
    lengths = [len(texts) // 100, len(texts) // 10, len(texts)]
    titles = (f"{length:,} documents" for length in lengths)
    print_header("N-grams", *titles, "Exponent", "A billion (estimate)", "Peak of a sum")
    for longest in (1, 2, 3):
        vectorizer = CountVectorizer(ngram_range=(1, longest))
        counts = [vectorizer.count_terms(texts[:length]) for length in lengths]
        measured = [(len(part), len(pickle.dumps(part))) for part in counts]
        exponent = math.log(len(counts[2]) / len(counts[1]), lengths[2] / lengths[1])
        estimate = tuple(size * (1e9 / len(texts)) ** exponent for size in measured[2])
        halves = vectorizer.count_terms(texts[::2]), vectorizer.count_terms(texts[1::2])
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            peak = process.submit(peak_of_sum, halves).result()
        cells = [
            f"{terms:,.0f} terms, {size / 1e6:,.2f} MB" for terms, size in [*measured, estimate]
        ]
        ratio = f"{peak / counts[2].nbytes:.1f} x the result"
        print_row(f"1 to {longest}", *cells[:3], f"{exponent:.2f}", cells[3], ratio)


def peak_of_sum(parts: list[TermCounts]) -> int:
    """With the parts themselves."""
    return added_peak(partial(TermCounts.sum, parts)) + sum(part.nbytes for part in parts)


@contextmanager
def parquet_column(job: Job) -> Iterator[Any]:
    import dask.dataframe
    import pyarrow
    import pyarrow.parquet

    texts = job.texts * job.copies
    edges = (len(texts) * part // job.partitions for part in range(job.partitions + 1))
    with tempfile.TemporaryDirectory() as folder:
        for index, (start, end) in enumerate(pairwise(edges)):
            table = pyarrow.table({"text": texts[start:end]})
            pyarrow.parquet.write_table(table, Path(folder, f"{index:04}.parquet"))
        yield dask.dataframe.read_parquet(folder)["text"]


@contextmanager
def one_thread_workers(n_workers: int, column: Any) -> Iterator[None]:
    """Started and past their imports. Arrow's reader is held to one thread as well."""
    import distributed
    import pyarrow

    import tfidf_cy.dask

    with distributed.Client(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as client:
        client.run(pyarrow.set_cpu_count, 1)
        tfidf_cy.dask.fit(CountVectorizer(), column)
        yield


def time_dask_fit(job: Job, vectorizer: Any, column: Any) -> float:
    import tfidf_cy.dask

    return best_times(partial(tfidf_cy.dask.fit, vectorizer, column), runs=job.runs)[0]


def workers(job: Job) -> None:
    """Target: two one-thread workers fit from Parquet at least 1.5 times as fast as one."""
    print_header("Settings", "One worker", "Two workers", "Speed-up")
    with parquet_column(job) as column:
        for name, settings in SETTINGS.items():
            expected, times = TfidfVectorizer(**settings).fit(job.texts * job.copies), []
            for n_workers in (1, 2):
                vectorizer = TfidfVectorizer(**settings)
                with one_thread_workers(n_workers, column):
                    times.append(time_dask_fit(job, vectorizer, column))
                require_equal(vectorizer.vocabulary_, expected.vocabulary_)
                require_equal(vectorizer.idf_.tolist(), expected.idf_.tolist())
            print_row(name, *map(format_time, times), f"{times[0] / times[1]:.2f}x")


def rival(job: Job) -> None:
    """Target: at least 8x, on two one-thread workers. The rival is run once, being slow."""
    print_header("Rival", "Its fit", "Ours", "Ratio")
    # Default settings: dask-ml applies min_df, max_df and max_features to each partition alone.
    ours = CountVectorizer(token_pattern=r"(?u)\b\w\w+\b")
    with parquet_column(job) as column, one_thread_workers(2, column):
        our_time = time_dask_fit(job, ours, column)
        try:
            from dask_ml.feature_extraction.text import CountVectorizer as Rival
        except ImportError:
            from sklearn.feature_extraction.text import CountVectorizer as Rival

            name, texts = "scikit-learn, in one process", job.texts * job.copies
        else:
            name, texts = "dask-ml", column.to_bag()
            Rival().fit(texts.map_partitions(lambda part: list(part)[:9]))  # for its imports
        their_time, theirs = timed(partial(Rival().fit, texts))
    require_equal(ours.vocabulary_, theirs.vocabulary_)
    print_row(name, *map(format_time, (their_time, our_time)), f"{their_time / our_time:.1f}x")


def require_equal(ours: object, expected: object) -> None:
    if ours != expected:
        raise SystemExit("The models differ, so the times do not count.")


SECTIONS = {
    section.__name__: section for section in (streaming, incremental, growth, sizes, workers, rival)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all if none")
    parser.add_argument("--corpus", type=Path, help="a folder that holds commits.jsonl.gz")
    parser.add_argument("--copies", type=int, default=10, help="times to repeat the corpus")
    parser.add_argument("--runs", type=int, default=3, help="runs to take the best of")
    parser.add_argument("--partitions", type=int, default=10, help="Parquet files to write")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown sections {sorted(unknown)}; choose from {', '.join(SECTIONS)}")
    job = Job(arguments.corpus, arguments.copies, arguments.runs, arguments.partitions)
    n_bytes = sum(len(text.encode()) for text in job.texts)
    print(
        f"{len(job.texts):,} documents, {n_bytes / 1e6:.1f} MB; large runs use {job.copies} copies"
    )
    forget_heap()
    for name in arguments.sections or SECTIONS:
        print(f"\n{name}. {SECTIONS[name].__doc__}")
        SECTIONS[name](job)


if __name__ == "__main__":
    main()
