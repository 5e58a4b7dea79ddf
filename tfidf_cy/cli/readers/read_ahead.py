"""Lets a reader that releases the GIL work on the next chunks while the library takes this one."""

from collections import deque
from collections.abc import Iterator

from tfidf_cy.cli.readers.base import Chunk

_DEPTH = 8  # chunks of a few megabytes each: about one batch of the library's


def read_ahead(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """The same chunks and errors. Stopping waits for the current read, so pipes must not use it."""
    from concurrent.futures import ThreadPoolExecutor

    reader = ThreadPoolExecutor(max_workers=1)
    try:
        pending = deque(reader.submit(next, chunks, None) for _ in range(_DEPTH))
        while (chunk := pending.popleft().result()) is not None:
            pending.append(reader.submit(next, chunks, None))
            yield chunk
    finally:
        reader.shutdown(cancel_futures=True)
