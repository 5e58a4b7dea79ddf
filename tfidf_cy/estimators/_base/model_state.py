"""The fitted state of the estimators that learn one Model."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

from tfidf_cy._core.terms.terms import Terms
from tfidf_cy._engine.analysis.plugin_record import Provenance
from tfidf_cy._engine.fit.accumulate import Accumulator
from tfidf_cy._engine.fit.fitter import Fitter
from tfidf_cy._engine.model.model import Model
from tfidf_cy._engine.model.packing import Packed, pack_model, unpack_model
from tfidf_cy.estimators._base.state import State, derived


@dataclass(eq=False)
class Growth:
    """What `partial_fit` goes on from. Columns are selected from it only when they are needed."""

    counts: Accumulator
    fitter: Fitter | None = None  # with the parameters of the latest call
    # The columns of the last rows that were handed out. Each of them keeps its term.
    columns: Terms | None = None


@dataclass(frozen=True, eq=False)
class ModelState(State):
    model: Model | None = None
    growth: Growth | None = None
    # From a file or a pickle: a named stop list's words and the plugins, as they were when saved.
    record: Provenance | None = None
    # The analyzer holds the plugins as they were at the fit, so it lasts for as long as the
    # analysis parameters do, and is passed on from one state to the next until then.
    analysis: dict[str, Any] = field(default_factory=dict)

    def to_plain(self) -> dict[str, Any]:
        growth = self.growth
        return {
            "model": self.model and tuple(pack_model(self.model)),
            "counts": growth and growth.counts.total(None),
            "columns": growth and growth.columns and growth.columns.to_list(),
            "record": self.record and json.dumps(self.record, sort_keys=True),
        }

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        growth = None
        if plain["counts"] is not None:
            columns = plain.get("columns")
            growth = Growth(Accumulator(plain["counts"]), None, columns and Terms(columns))
        return cls(
            plain["model"] and unpack_model(Packed(*plain["model"])),
            growth,
            plain["record"] and json.loads(plain["record"]),
        )


class derived_from_analysis[T](derived[T]):
    """Like `derived`, but kept until an analysis parameter is set."""

    def store(self, state: ModelState) -> dict[str, T]:
        return state.analysis
