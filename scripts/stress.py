"""Runs the inputs and repetitions that are too large for the tests. Linux; needs 10 GB of memory.

    python scripts/stress.py                       everything
    python scripts/stress.py growth --scale 0.1    one check, on inputs a tenth of the size

Exits with 1 if a figure is past its limit. Times mean little on a busy machine.
"""

import argparse
import ctypes
import gc
import multiprocessing
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from tfidf_cy import HashingVectorizer, TfidfError, TfidfVectorizer

MAX_GROWTH = 2.0  # of the cost per byte, at ten times the size: caches explain some, n**2 gives 10
MAX_LATENCY = 0.3
MAX_LEAK_MB = 2.0
N_INTERRUPTS = 6
M_ARENA_MAX = -8  # from malloc.h

Finding = tuple[str, bool]  # a line to print, and whether it is within its limit


def one_document(scale: float) -> list[str]:
    paragraph = " ".join(f"word{i * i % 50_021}" for i in range(100_000))[:999_999] + " "
    return [paragraph * int(500e6 * scale / len(paragraph))]


def distinct_words(scale: float) -> list[str]:
    starts = range(0, int(10e6 * scale), 20)
    return [" ".join(f"w{i * 7919:x}" for i in range(start, start + 20)) for start in starts]


INPUTS: dict[str, Callable[[float], list[str]]] = {
    "500 MB document": one_document,
    "50 MB word": lambda scale: ["x" * int(50e6 * scale)],
    "10M empty documents": lambda scale: ["one word"] + [""] * int(10e6 * scale),
    "10M distinct words": distinct_words,
    "shared prefixes": lambda scale: [f"{'p' * 1000}{i}" for i in range(int(300_000 * scale))],
    "nested prefixes": lambda scale: ["p" * n for n in range(2, int(25_000 * scale**0.5))],
    "NULs and surrogates": lambda scale: ["ab\0cd\ud800éf " * 100] * int(100_000 * scale),
}


def transform_with_own_model(documents: list[str]) -> Callable[[], Any]:
    return partial(TfidfVectorizer().fit(documents).transform, documents)


def fit_with(**settings: Any) -> Callable[[list[str]], Callable[[], Any]]:
    return lambda documents: partial(TfidfVectorizer(**settings).fit_transform, documents)


CALLS: dict[str, Callable[[list[str]], Callable[[], Any]]] = {
    "fit_transform": fit_with(),
    "transform": transform_with_own_model,
    "hashing": lambda documents: partial(HashingVectorizer().transform, documents),
    "bigrams": fit_with(ngram_range=(1, 2)),
    "software": fit_with(tokenizer="software"),
}


def megabytes(field: str) -> float:
    found = re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(found[0]) / 1024


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def cost(name: str, scale: float) -> tuple[float, float]:
    """The processor time and the added peak memory of a fit and a transform."""
    documents = INPUTS[name](scale)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, started = megabytes("VmRSS"), time.process_time()
    vectorizer = TfidfVectorizer()
    n_entries = vectorizer.fit_transform(documents).nnz
    assert vectorizer.transform(documents).nnz == n_entries > 0
    return time.process_time() - started, megabytes("VmHWM") - before


def growth(scale: float) -> Iterator[Finding]:
    for name in INPUTS:
        small, full = (in_new_process(cost, name, size) for size in (scale / 10, scale))
        slower, larger = (a / b / 10 for a, b in zip(full, small, strict=True))
        yield (
            f"{name}: {full[0]:.2f} s and {full[1]:,.0f} MB; per byte, {slower:.2f} times the time "
            f"and {larger:.2f} times the memory of a tenth",
            max(slower, larger) <= MAX_GROWTH,
        )


def longest_deafness(call: Callable[[], Any]) -> tuple[float, str]:
    """The most that this thread computed without handling a signal, and the line it was on."""
    heard = [(time.thread_time(), "")]

    def note(_: int, frame: Any) -> None:
        while frame.f_code is note.__code__:  # the next signal can interrupt this handler
            frame = frame.f_back
        heard.append(
            (time.thread_time(), f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}")
        )

    signal.signal(signal.SIGALRM, note)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    call()
    signal.setitimer(signal.ITIMER_REAL, 0)
    heard.append((time.thread_time(), "the end"))
    return max((later - earlier, place) for (earlier, _), (later, place) in pairwise(heard))


def time_to_stop(call: Callable[[], Any], delay: float) -> float:
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    due = time.monotonic() + delay
    with suppress(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, delay)
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
    return max(time.monotonic() - due, 0)


def latency(name: str, call_name: str, scale: float) -> Finding:
    call = CALLS[call_name](INPUTS[name](scale))
    started = time.monotonic()
    deafness, place = longest_deafness(call)
    duration = time.monotonic() - started
    moments = [duration * (i + 0.5) / N_INTERRUPTS for i in range(N_INTERRUPTS)]
    slowest = max(time_to_stop(call, moment) for moment in moments)
    return (
        f"{name}, {call_name}: takes {duration:.2f} s, is deaf for {deafness:.2f} s at most "
        f"({place}), and stopped within {slowest:.2f} s",
        max(deafness, slowest) <= MAX_LATENCY,
    )


def interrupts(scale: float) -> Iterator[Finding]:
    for name in INPUTS:
        for call_name in CALLS:
            yield in_new_process(latency, name, call_name, scale)


def call_glibc(name: str, *arguments: int) -> None:
    with suppress(AttributeError):  # another C library
        getattr(ctypes.CDLL(None), name)(*arguments)


def memory_in_use() -> tuple[float, int]:
    """Resident megabytes and Python's objects, less what the interpreter and glibc only cache."""
    gc.collect()
    sys._clear_type_cache()
    call_glibc("malloc_trim", 0)
    return megabytes("VmRSS"), sys.getallocatedblocks()


def leaks(scale: float) -> Iterator[Finding]:
    # glibc gives each thread an arena, and malloc_trim leaves a varying part of those resident.
    call_glibc("mallopt", M_ARENA_MAX, 1)
    documents = [f"fix bug {i} in the café of module{i % 97}" for i in range(10_000)]
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), word_filters=[str.split]).fit(documents)

    def transform(i: int) -> None:
        vectorizer.transform([documents[i % len(documents)]] + [b"\xff"] * (i % 10 == 0))

    def fit(i: int) -> None:
        vectorizer.fit_transform(documents + [b"\xff"] * (i % 3 == 0))

    for call, n_calls in (transform, int(1e6 * scale)), (fit, int(1000 * scale)):
        usage = []
        for repeats in (n_calls // 10, n_calls):  # the first round fills the caches
            for i in range(repeats):
                with suppress(TfidfError):
                    call(i)
            usage.append(memory_in_use())
        memory, blocks = (after - before for before, after in zip(*usage, strict=True))
        yield (
            f"{n_calls:,} {call.__name__}s, some failing: {memory:+.1f} MB, {blocks:+} objects",
            memory <= MAX_LEAK_MB and blocks < 40,
        )


def main() -> int:
    checks = {check.__name__: check for check in (growth, interrupts, leaks)}
    parser = argparse.ArgumentParser(description="Huge inputs, Ctrl-C and leaks, at full size.")
    parser.add_argument("check", nargs="?", choices=checks)
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the full size")
    arguments = parser.parse_args()
    n_failures = 0
    for name in [arguments.check] if arguments.check else checks:
        for line, is_within_limit in checks[name](arguments.scale):
            print("ok  " if is_within_limit else "FAIL", line, flush=True)
            n_failures += not is_within_limit
    return int(n_failures > 0)


if __name__ == "__main__":
    sys.exit(main())
