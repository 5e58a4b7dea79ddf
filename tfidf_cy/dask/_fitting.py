"""Runs a fit's passes over partitions. `_engine/fit/in_passes.py` says what a pass is.

All the vocabularies of a union share each reading of the text, so a task's result is a list with
a Share for each one that still needs a pass.
"""

import math
import pickle
from collections.abc import Callable, Generator, Sequence
from operator import getitem
from typing import Any, NamedTuple
from uuid import uuid4

import cloudpickle
from dask.array.optimization import optimize
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.sizeof import sizeof

from tfidf_cy._engine.analysis import plugin_record
from tfidf_cy._engine.analysis.analyzer import Analyzer
from tfidf_cy._engine.fit import in_passes
from tfidf_cy._engine.fit.fitter import Fitter
from tfidf_cy._engine.fit.in_passes import Pass, Share
from tfidf_cy._engine.fit.term_counts import TermCounts
from tfidf_cy._engine.inputs.columns import ColumnReader, Excerpt
from tfidf_cy._engine.inputs.documents import Documents
from tfidf_cy._engine.model.model import Model
from tfidf_cy.dask._graphs import Parcel, naming_partition, partitions_of
from tfidf_cy.estimators._base.remote import Learner, RemoteDocuments

FAN_IN = 4  # Shares added by one task: more means less data to move, but more memory
MOST_SHARDS = 64  # each costs a task for every FAN_IN partitions

# Dask places and spills results by their size.
sizeof.register(Share, lambda share: share.counts.nbytes)  # type: ignore[no-untyped-call]


class Reading(NamedTuple):
    """One vocabulary's part in a pass."""

    analyzer: Analyzer
    excerpt: Excerpt | None
    step: Pass


class Partitions(RemoteDocuments):
    def __init__(self, texts: Any) -> None:
        self.partitions = partitions_of(texts)

    def fit(self, learners: Sequence[Learner], reader: ColumnReader | None = None) -> list[Model]:
        return self._drive(in_passes.fit_in_passes, learners, reader)

    def count(
        self, learners: Sequence[Learner], reader: ColumnReader | None = None
    ) -> list[TermCounts]:
        return self._drive(in_passes.count_in_one_pass, learners, reader)

    def _drive[T](
        self,
        plan: Callable[[Fitter], Generator[Pass, Share, T]],
        learners: Sequence[Learner],
        reader: ColumnReader | None,
    ) -> list[T]:
        """Run the passes that each learner's plan asks for, until each has returned its result."""
        plans = [plan(learner.fitter) for learner in learners]
        steps, results = dict(enumerate(map(next, plans))), {}
        while steps:
            totals = self._run([(learners[i], step) for i, step in steps.items()], reader)
            for i, total in zip(list(steps), totals, strict=True):
                try:
                    steps[i] = plans[i].send(total)
                except StopIteration as end:
                    results[i] = end.value
                    del steps[i]
        return [results[i] for i in range(len(plans))]

    def _run(self, steps: list[tuple[Learner, Pass]], reader: ColumnReader | None) -> list[Share]:
        packed = [(_packed(one.fitter.analyzer), one.excerpt, step) for one, step in steps]
        parcel = Parcel.send(_unpacked, packed, reader)
        run = uuid4().hex  # files may change between fits, so no counts are ever reused
        tasks: dict[Any, Any] = {}

        def task(function: Callable[..., Any], *arguments: Any) -> tuple[str, int]:
            key = f"{function.__name__.strip('_')}-{run}", len(tasks)
            tasks[key] = (function, *arguments)
            return key

        def added_in_groups(keys: list[Any]) -> list[Any]:
            return [task(_add, *keys[at : at + FAN_IN]) for at in range(0, len(keys), FAN_IN)]

        # Neighbours are added before they are split, which makes FAN_IN times fewer pieces.
        counted = [task(_count, parcel.key, part.key, i) for i, part in enumerate(self.partitions)]
        n_shards = min(math.isqrt(len(counted)), MOST_SHARDS) or 1
        groups = [task(_split, key, n_shards) for key in added_in_groups(counted)]
        shards = []
        for shard in range(n_shards):
            pieces = [task(getitem, group, shard) for group in groups]
            while len(pieces) > 1:
                pieces = added_in_groups(pieces)
            shards.append(task(_prune, parcel.key, pieces[0]))
        root = task(_join, *shards)
        graph = HighLevelGraph.from_collections(run, tasks, [parcel, *self.partitions])
        # Dask fuses the caller's tasks in the graph of an array, such as `transform` gives. Unless
        # they are fused here too, one key has two definitions, and the scheduler warns of a
        # "different run_spec" if it has not yet forgotten the first.
        graph = optimize(graph, [root])  # type: ignore[no-untyped-call]
        return Delayed(root, graph).compute()  # type: ignore[no-untyped-call, no-any-return]


def _packed(analyzer: Analyzer) -> tuple[plugin_record.Provenance, bytes]:
    return plugin_record.record(analyzer, None), cloudpickle.dumps(analyzer)


def _unpacked(
    packed: list[tuple[tuple[plugin_record.Provenance, bytes], Excerpt | None, Pass]],
    reader: ColumnReader | None,
) -> tuple[list[Reading], ColumnReader | None]:
    """A worker refuses an analysis whose plugins it lacks, or whose probes it reads otherwise."""
    readings = []
    for (record, pickled), excerpt, step in packed:
        plugin_record.require_plugins(record)
        analyzer = pickle.loads(pickled)
        plugin_record.verify(record, analyzer)
        readings.append(Reading(analyzer, excerpt, step))
    return readings, reader


def _count(parcel: Parcel, partition: Any, index: int) -> list[Share]:
    with naming_partition(index):
        readings, reader = parcel.open()
        texts = reader and reader.read(partition)
        return [
            step.share_of(analyzer, excerpt.documents(texts) if excerpt else Documents(partition))
            for analyzer, excerpt, step in readings
        ]


def _add(*parts: list[Share]) -> list[Share]:
    return [in_passes.add_up(shares) for shares in zip(*parts, strict=True)]


def _split(shares: list[Share], n_shards: int) -> list[tuple[Share, ...]]:
    return list(zip(*(in_passes.split(share, n_shards) for share in shares), strict=True))


def _prune(parcel: Parcel, totals: list[Share]) -> list[Share]:
    readings, _ = parcel.open()
    return [reading.step.prune(total) for reading, total in zip(readings, totals, strict=True)]


def _join(*shards: list[Share]) -> list[Share]:
    return [in_passes.join(shares) for shares in zip(*shards, strict=True)]
