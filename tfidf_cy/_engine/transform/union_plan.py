"""The plan of several vectorizers side by side, which share one pass over the documents."""

from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from tfidf_cy._core.matrix.few_documents import FewDocuments
from tfidf_cy._core.matrix.weigher import Weigher
from tfidf_cy._engine.inputs.columns import ColumnReader, Excerpt, Texts
from tfidf_cy._engine.model.weights import NORMS
from tfidf_cy._engine.transform.plan import BasePlan, Plan


class Part(NamedTuple):
    plan: Plan
    excerpt: Excerpt
    weight: float


class UnionPlan(BasePlan):
    def __init__(
        self, parts: Sequence[Part], reader: ColumnReader, norm: str | None, dtype: np.dtype[Any]
    ) -> None:
        self.parts, self.reader, self.norm = parts, reader, norm
        blocks = [(plan.counter, weight, excerpt.cutter()) for plan, excerpt, weight in parts]
        # A list of strings has no columns to name, and is left to the reader to refuse.
        takes_few = reader.columns == [None] and all(part.plan.takes_few for part in parts)
        few = FewDocuments(blocks if takes_few else [], NORMS[norm])
        super().__init__(sum(part.plan.n_columns for part in parts), dtype, few)

    def counting_unknown_terms(self) -> UnionPlan:
        parts = [part._replace(plan=part.plan.counting_unknown_terms()) for part in self.parts]
        return UnionPlan(parts, self.reader, self.norm, self.dtype)

    def rows(self, source: Any, n_threads: int | None, progress: bool = False) -> Weigher:
        return self.rows_of(self.reader.read(source, progress), n_threads)

    def rows_in_groups(
        self, source: Any, n_rows: int, n_threads: int | None, progress: bool = False
    ) -> Generator[Weigher]:
        with closing(self.reader.read_in_groups(source, n_rows, progress)) as groups:
            for texts in groups:
                yield self.rows_of(texts, n_threads)

    def rows_of(self, texts: Texts, n_threads: int | None) -> Weigher:
        blocks = []
        for plan, excerpt, weight in self.parts:
            with excerpt.documents(texts, n_threads) as documents:
                counts = plan.count(plan.batches(documents), n_threads)
            blocks.append((counts, plan.weighting, weight))
        return Weigher(blocks, NORMS[self.norm])
