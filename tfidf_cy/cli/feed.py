"""Streams an input's documents into a vectorizer, keeping their count and their labels."""

import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import chain
from typing import Any

from tfidf_cy.cli.errors import InputError
from tfidf_cy.cli.readers import Input
from tfidf_cy.cli.readers.base import Chunk


class Feed:
    def __init__(self, source: Input) -> None:
        self.source = source
        self.column: str | None = None
        self.n_documents = 0
        self.labels: list[str] = []
        self._failure: BaseException | None = None

    def into(self, consume: Callable[[Any], Any]) -> Any:
        """What `consume` returns for the documents. It gets them a chunk at a time."""
        with closing(self.source.chunks()) as chunks, _progress() as advance:
            first = next(chunks, None)
            if first is None:
                raise InputError(f"{self.source.name} has no documents.")
            self.column, texts = first.column, self._texts(chain([first], chunks), advance)
            try:
                if isinstance(first.texts, list):
                    return consume(chain.from_iterable(texts))
                return consume(_arrow_stream(texts, first.texts.type))
            except Exception:
                if self._failure is None:
                    raise
                raise self._failure from None

    def _texts(self, chunks: Iterator[Chunk], advance: Callable[[int], object]) -> Iterator[Any]:
        tidy = cache(_tidy_label)
        try:
            for chunk in chunks:
                self.n_documents += len(chunk.texts)
                self.labels += map(tidy, chunk.labels)
                advance(len(chunk.texts))
                yield chunk.texts
        except (Exception, KeyboardInterrupt) as failure:
            self._failure = failure  # Arrow's C interface would pass on its text alone
            raise


def _tidy_label(label: str) -> str:
    """Labels that look the same are the same."""
    return unicodedata.normalize("NFC", " ".join(label.split()))


def _arrow_stream(arrays: Iterator[Any], text_type: Any) -> Any:
    import pyarrow as pa

    schema = pa.schema({"text": text_type})
    batches = (pa.RecordBatch.from_arrays([array], schema=schema) for array in arrays)
    return pa.RecordBatchReader.from_batches(schema, batches)


@contextmanager
def _progress() -> Iterator[Callable[[int], object]]:
    """A counter that shows on a terminal only, once the work proves long, and leaves no trace."""
    bar = None
    if sys.stderr.isatty():
        with suppress(ImportError):  # tqdm comes with an extra
            from tqdm import tqdm

            bar = tqdm(unit=" documents", unit_scale=True, delay=0.5, leave=False)
    if bar is None:
        yield lambda n_documents: None
    else:
        with bar:
            yield bar.update
