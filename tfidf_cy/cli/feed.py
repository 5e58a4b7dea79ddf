"""Hands an input's records to a model, in the form that it reads."""

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import Any

from tfidf_cy._core.terms.terms import Terms
from tfidf_cy._engine.inputs.sources import Concatenation
from tfidf_cy.cli.errors import InputError, UsageError
from tfidf_cy.cli.readers import Input
from tfidf_cy.cli.readers.records import Records, as_list, cell_text
from tfidf_cy.estimators.block import parse_blocks
from tfidf_cy.estimators.commits import MESSAGE, PATHS, CommitVectorizer
from tfidf_cy.estimators.union import UnionVectorizer


class Feed:
    """One pass over `source`, for `vectorizer`, which may read columns by name.

    As the records go by, it notes `n_records` and the `column` of their text. Unless `keeps` is
    False, it also gathers their `labels`, `ids` and `first_lines`.
    """

    def __init__(self, source: Input, vectorizer: object = None, keeps: bool = True) -> None:
        self.source = source
        self.column: str | None = None
        self.n_records = 0
        self.labels: list[str] = []
        self.ids: list[Any] = []
        self.first_lines = Terms()  # packed, as an index keeps them
        self._keeps = keeps
        self._reads_commits = isinstance(vectorizer, CommitVectorizer)
        named = _columns_named_by(vectorizer)
        if self._reads_commits:
            source.reading = replace(source.reading, beside=[PATHS] if PATHS in named else [])
        elif named:
            if source.reading.column:
                raise UsageError(f"--column cannot apply: the model reads {', '.join(named)}.")
            source.reading = replace(source.reading, column=named, beside=named)

    def batches(self) -> Generator[Records]:
        """There is at least one."""
        with closing(self.source.records()) as batches, _progress() as advance:
            for records in batches:
                self.n_records += len(records.texts)
                if self._keeps:
                    self.labels += records.labels
                    self.ids += records.ids
                    self.first_lines.extend(records.first_lines)
                if self.source.has_named_columns:
                    self.column = " + ".join(records.text_columns)
                advance(len(records.texts))
                yield records
        if set(map(type, self.ids)) not in ({int}, {str}):
            self.ids[:] = map(cell_text, self.ids)
        if not self.n_records:
            are_chosen = self.source.format == "git"
            lack = "commits that match the arguments" if are_chosen else "documents"
            raise InputError(f"{self.source.name} has no {lack}.")

    def whole(self) -> Records:
        """All the records at once, with lists for columns, and without first lines."""
        texts: list[str] = []
        beside: dict[str, list[str]] = {}
        for records in self.batches():
            texts += as_list(records.texts)
            for name, cells in records.beside.items():
                beside.setdefault(name, []).extend(as_list(cells))
        return Records(texts, self.labels, self.ids, [], beside, records.text_columns)

    def documents(self, records: Records) -> Any:
        """The records as the vectorizer takes them."""
        if self._reads_commits:
            return {MESSAGE: records.texts} | records.beside
        return records.beside or records.texts

    def into[T](self, consume: Callable[[Any], T]) -> T:
        """What `consume` returns for all the documents, which it gets as a stream."""
        with closing(self.batches()) as batches:
            return consume(Concatenation(map(self.documents, batches)))


def _columns_named_by(vectorizer: object) -> list[str]:
    if not isinstance(vectorizer, UnionVectorizer):
        return []
    names = (block.column for block in parse_blocks(vectorizer.blocks))
    return list(dict.fromkeys(filter(None, names)))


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
