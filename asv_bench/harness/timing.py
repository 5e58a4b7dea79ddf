"""Clocks, and how times are written."""

import gc
import multiprocessing
import statistics
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from time import perf_counter
from typing import Any


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    """Seconds and result. The result is freed by the caller, outside the time."""
    start = perf_counter()
    result = job()
    return perf_counter() - start, result


def best_time(job: Callable[[], Any], runs: int = 3, seconds: float = 0.5) -> float:
    """The best of at least `runs`. A quick job runs again until `seconds` are spent."""
    deadline, times = perf_counter() + seconds, list[float]()
    while len(times) < runs or perf_counter() < deadline:
        times.append(timed(job)[0])
    return min(times)


def rival_time(job: Callable[[], Any]) -> tuple[float, Any]:
    """The best of three runs, and the last result."""
    forget_heap()
    times = list[float]()
    for _ in range(3):
        seconds, result = timed(job)
        times.append(seconds)
    return min(times), result


def settled_time(job: Callable[[], Any]) -> tuple[float, Any]:
    """Seconds and result, for either side. Three runs are too few for a job of milliseconds."""
    seconds, result = rival_time(job)
    return best_time(job, seconds=0.2) if seconds < 0.05 else seconds, result


def quick_time(job: Callable[[], Any]) -> float:
    """A rough time: that of one run if the job is slow, and otherwise the best of a few."""
    first, _ = timed(job)
    return first if first > 1 else min(first, best_time(job, runs=2, seconds=0.05))


def best_times(*jobs: Callable[[], Any], runs: int = 7) -> list[float]:
    """The best of each job, run in turns so that a busy moment does not fall on one alone."""
    rounds = [[timed(job)[0] for job in jobs] for _ in range(runs)]
    return [min(times) for times in zip(*rounds, strict=True)]


def median_latency(transform: Callable[[list[str]], Any], texts: Iterable[str]) -> float:
    """The median time of `transform([text])`, in the best of three passes."""
    batches, medians = [[text] for text in texts], []
    for _ in range(3):
        times = []
        for batch in batches:
            start = perf_counter()
            transform(batch)
            times.append(perf_counter() - start)
        medians.append(statistics.median(times))
    return min(medians)


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """The process imports the function's module, and has run nothing else."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def forget_heap() -> None:
    """Spare the next job the collector's passes over corpora and models that are not its own."""
    gc.collect()
    gc.freeze()


def format_time(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{format_number(seconds * scale)} {unit}"


def format_number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"
