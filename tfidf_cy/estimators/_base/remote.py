"""The contract of documents that lie elsewhere, as on a cluster, and are fitted where they lie."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tfidf_cy._engine.fit.fitter import Fitter
from tfidf_cy._engine.fit.term_counts import TermCounts
from tfidf_cy._engine.inputs.columns import ColumnReader, Excerpt
from tfidf_cy._engine.model.model import Model
from tfidf_cy.estimators._base.estimator import Estimator
from tfidf_cy.estimators._base.model_state import ModelState


class Learner(NamedTuple):
    """One vocabulary to learn."""

    fitter: Fitter
    excerpt: Excerpt | None = None  # what it reads, if it is a block of a union


class RemoteDocuments(ABC):
    """A vectorizer's `fit` and `count_terms` take one of these in place of documents.

    So parameters are checked and the result is accepted in one way, wherever the work is done.
    """

    @abstractmethod
    def count(
        self, learners: Sequence[Learner], reader: ColumnReader | None = None
    ) -> list[TermCounts]:
        """Each learner's counts, from one pass. A union gives the `reader` of its columns."""

    @abstractmethod
    def fit(self, learners: Sequence[Learner], reader: ColumnReader | None = None) -> list[Model]:
        """The same for their models."""


def for_workers[E: Estimator[Any]](estimator: E) -> E:
    """A copy that only gives rows: on one thread, with no bar and without partial_fit's counts."""
    twin = object.__new__(type(estimator))
    if isinstance(estimator._state, ModelState):
        _ = estimator._plan  # type: ignore[attr-defined]  # from now on, its columns stay put
        vars(twin)["_state"] = replace(estimator._state, growth=None)
    vars(twin).update(vars(estimator) | vars(twin), n_threads=1, progress=False)
    return twin
