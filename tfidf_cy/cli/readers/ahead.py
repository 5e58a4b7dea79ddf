"""Reads ahead of the vectorizer, whose threads would otherwise wait for each batch."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor

_ITEMS_AHEAD = 8  # of a few megabytes each: more than the vectorizer takes at a time


def items_ahead[T](items: Iterator[T]) -> Generator[T]:
    """The same items, none of which is None, made on another thread.

    Closing it waits for the item that is being made, so it is not for pipes.
    """
    pool = ThreadPoolExecutor(1)
    try:
        waiting = deque(pool.submit(next, items, None) for _ in range(_ITEMS_AHEAD))
        while (item := waiting.popleft().result()) is not None:
            waiting.append(pool.submit(next, items, None))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)
