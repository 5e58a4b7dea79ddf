"""scikit-learn's side of each workload: checked once, timed once, and reused."""

from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.workloads import WORKLOADS, Workload

from harness.agreement import check
from harness.counterparts import counterpart
from harness.peers import bm25s_index
from harness.timing import best_time, forget_heap


class Rivals:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._matrices: dict[str, Any] = {}
        self._models: dict[str, Any] = {}
        self._times: dict[str, float] = {}

    def checked_matrix(self, workload: Workload) -> Any:
        """Our result. Raises Disagreement unless it is right."""
        workload = _fit_of(workload)
        if workload.name not in self._matrices:
            ours, texts = workload.build(), workload.documents(self.folder)
            matrix = ours.fit_transform(texts)
            check(ours, matrix, texts)
            self._matrices[workload.name] = matrix
        return self._matrices[workload.name]

    def fitted(self, workload: Workload) -> Any:
        workload = _fit_of(workload)
        if workload.name not in self._models:
            texts = workload.documents(self.folder)
            self._models[workload.name] = counterpart(workload.build()).fit(texts)
        return self._models[workload.name]

    def time(self, workload: Workload) -> tuple[str, float]:
        """The rival's name and its best time."""
        rival = WORKLOADS[workload.rival or workload.name]
        is_bm25 = rival.estimator == "Bm25Vectorizer"
        if rival.name not in self._times:
            job = bm25s_index if is_bm25 else partial(self._fit_transform, rival)
            if rival.call == "transform":
                job = self.fitted(rival).transform
            texts = rival.documents(self.folder)
            forget_heap()
            self._times[rival.name] = best_time(partial(job, texts))
        name = "bm25s" if is_bm25 else "scikit-learn"
        return f"{name} on {rival.name}" if workload.rival else name, self._times[rival.name]

    def _fit_transform(self, workload: Workload, texts: list[str]) -> tuple[Any, Any]:
        """Keeps the model for later rows, and returns the last so that freeing it is not timed."""
        last = self._models.get(workload.name)
        model = self._models[workload.name] = counterpart(workload.build())
        return last, model.fit_transform(texts)


def _fit_of(workload: Workload) -> Workload:
    return WORKLOADS[workload.name.removesuffix("-transform")]
