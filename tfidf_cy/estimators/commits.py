"""CommitVectorizer."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from typing import Any, Self

from tfidf_cy._core.inputs.documents import Batch
from tfidf_cy._core.matrix.counts import Counts
from tfidf_cy._core.matrix.weighting import Weighting
from tfidf_cy._engine.inputs import sources
from tfidf_cy._engine.inputs.columns import ColumnReader, Excerpt, Texts
from tfidf_cy._support.conventional_commits import without_prefixes
from tfidf_cy.errors import DecodeError
from tfidf_cy.estimators._base.parameters import Source
from tfidf_cy.estimators.block import Block, parse_blocks
from tfidf_cy.estimators.union import AnyVectorizer, UnionVectorizer
from tfidf_cy.options import Missing

MESSAGE, PATHS = "message", "paths"

_GROUP_ROWS = 8192


class CommitVectorizer(UnionVectorizer):
    """A union that reads commits, and never sees their Conventional Commits prefixes.

    A prefix such as `fix(pool):` is the label that a classifier is to learn. Hiding it here, in the
    model, gives the same reading in training and in prediction, wherever the model is loaded.

    Its input is either messages alone, or a table with the column "message" and perhaps "paths",
    as `tfidf_cy.git.read_commits` gives. Its blocks read those two columns. Where a fit finds no
    paths, the blocks that read them are left out of `blocks_`.

    Parameters
    ----------
    blocks, norm, dtype, missing, n_threads, progress : optional
        As for `UnionVectorizer`. `preset("commits")` and `around` fill them in.

    Examples
    --------
    >>> from tfidf_cy import CountVectorizer
    >>> vec = CommitVectorizer.around(CountVectorizer()).fit(["fix(pool): close sockets"])
    >>> vec.get_feature_names()
    ['message__close', 'message__sockets']
    """

    @classmethod
    def around(cls, vectorizer: AnyVectorizer, *more_blocks: Block) -> Self:
        """One that reads each message as `vectorizer` would, beside any further blocks."""
        if not isinstance(vectorizer, UnionVectorizer):
            return cls([Block(MESSAGE, vectorizer, column=MESSAGE), *more_blocks], norm=None)
        blocks = [replace(b, column=b.column or MESSAGE) for b in parse_blocks(vectorizer.blocks)]
        parameters = vectorizer.get_params(deep=False)
        del parameters["blocks"]
        return cls([*blocks, *more_blocks], **parameters)

    def _reader(self, blocks: list[Block]) -> _CommitReader:
        return _CommitReader([block.excerpt for block in blocks], self.missing)

    def _fit_blocks(
        self,
        blocks: list[Block],
        source: Source,
        wants_rows: bool,
        n_threads: int | None,
        progress: bool,
    ) -> list[tuple[Counts, Weighting, float]]:
        """This edits `blocks`, which the caller goes on to keep as the fitted ones."""
        tables = _Prepared(self._reader(blocks).prepared(source))
        if not any(any(table[PATHS]) for table in tables):
            blocks[:] = [block for block in blocks if block.column != PATHS] or blocks
        return super()._fit_blocks(blocks, tables, wants_rows, n_threads, progress)


class _Prepared(list[dict[str, list[str]]]):
    """Tables whose prefixes have been hidden already."""


class _CommitReader(ColumnReader):
    def __init__(self, excerpts: list[Excerpt], missing: Missing) -> None:
        super().__init__(excerpts, missing)
        self._missing = missing

    def read(self, source: Any, progress: bool = False) -> Texts:
        with closing(self.prepared(source)) as tables:
            return super().read(sources.Concatenation(tables), progress)

    def read_in_groups(self, source: Any, n_rows: int, progress: bool) -> Generator[Texts]:
        with closing(self.prepared(source)) as tables:
            yield from super().read_in_groups(sources.Concatenation(tables), n_rows, progress)

    def prepared(self, source: Any) -> Generator[dict[str, list[str]]]:
        """Any input, as tables of both columns."""
        if isinstance(source, _Prepared):
            yield from source
            return
        with closing(sources.parts_of(source, sources.is_table_or_column)) as parts:
            first = list(islice(parts, 1))
            names = next(map(sources.column_names, first), None) or []
            columns = [MESSAGE if MESSAGE in names or len(names) > 1 else None]
            columns += [PATHS] if PATHS in names and len(names) > 1 else []
            reader = ColumnReader([Excerpt(name, False, None) for name in columns], self._missing)
            whole = sources.Concatenation(chain(first, parts))
            with closing(reader.read_in_groups(whole, _GROUP_ROWS, False)) as groups:
                for texts in groups:
                    messages = list(map(without_prefixes, _strings(texts[columns[0]])))
                    paths = _strings(texts[PATHS]) if PATHS in texts else [""] * len(messages)
                    yield {MESSAGE: messages, PATHS: paths}


def _strings(batches: list[Batch]) -> list[str]:
    """A batch gives a text as it came: a str, UTF-8 or, where that is allowed, None."""
    try:
        return [t.decode() if isinstance(t, bytes) else t or "" for t in chain(*batches)]
    except UnicodeDecodeError as error:
        raise DecodeError(*error.args) from None
