"""Reads ahead of the vectorizer, whose threads would otherwise wait for each batch."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice, repeat
from typing import TypeVar

T = TypeVar("T")

_CALLS_AHEAD = 6


def results_ahead(calls: Iterator[Callable[[], T]], n_threads: int) -> Generator[T, None, None]:
    """The calls' results in order. Close it before closing anything that they read."""
    pool = ThreadPoolExecutor(min(n_threads, _CALLS_AHEAD))
    try:
        waiting = deque(map(pool.submit, islice(calls, _CALLS_AHEAD)))
        for call in calls:
            waiting.append(pool.submit(call))
            yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        pool.shutdown(cancel_futures=True)


def items_ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, none of which is None. Stopping waits for the one being made, so it is not
    for pipes."""
    with closing(results_ahead(repeat(partial(next, items, None)), n_threads=1)) as results:
        while (item := next(results)) is not None:
            yield item
