"""UnionVectorizer."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tfidf_cy._core.matrix.counts import Counts
from tfidf_cy._core.matrix.weigher import Weigher
from tfidf_cy._core.matrix.weighting import Weighting
from tfidf_cy._core.support.parallel import keep_threads
from tfidf_cy._engine.inputs.columns import ColumnReader
from tfidf_cy._engine.model.packing import Packed
from tfidf_cy._engine.model.weights import NORMS
from tfidf_cy._engine.transform.plan import Matrix, as_matrix
from tfidf_cy._engine.transform.union_plan import Part, UnionPlan
from tfidf_cy._support import checks
from tfidf_cy._support.names import StemmedName, spelling_of, with_spellings
from tfidf_cy.errors import ParameterError
from tfidf_cy.estimators._base.estimator import Estimator, pack, unpack
from tfidf_cy.estimators._base.parameters import Source, described
from tfidf_cy.estimators._base.remote import Learner, RemoteDocuments
from tfidf_cy.estimators._base.state import State, derived
from tfidf_cy.estimators._base.vectorizer import Vectorizer
from tfidf_cy.estimators._base.vocabulary import VocabularyVectorizer
from tfidf_cy.estimators.block import Block, parse_blocks
from tfidf_cy.insight.explanation import Dropped, Explanation
from tfidf_cy.options import AnalysisOptions, Missing, Norm, TfidfOptions


@dataclass(frozen=True, eq=False)
class UnionState(State):
    blocks: list[Block] | None = None


@described
class UnionVectorizer(Estimator[UnionState]):
    """Several vectorizers side by side as one model, each reading its own part of a document.

    Each block is normalised as its vectorizer says and scaled by its weight, and then `norm`
    applies to the whole row.

    Parameters
    ----------
    blocks : list of Block or of (name, vectorizer) pairs
        The union fits a copy of each vectorizer, and keeps those in `blocks_`.
    {parameters}

    Examples
    --------
    >>> from tfidf_cy import TfidfVectorizer
    >>> vec = UnionVectorizer([
    ...     Block("all", TfidfVectorizer()),
    ...     Block("subject", TfidfVectorizer(), first_line=True, weight=2),
    ... ])
    >>> vec.fit_transform(["Fix\\nleak"]).toarray().round(2)
    array([[0.32, 0.32, 0.89]])
    >>> vec.get_feature_names()
    ['all__fix', 'all__leak', 'subject__fix']
    """

    _state_type = UnionState

    def __init__(
        self,
        blocks: Iterable[Block | tuple[str, Vectorizer]] | Mapping[str, Vectorizer],
        *,
        norm: Norm | None = TfidfOptions.norm,
        dtype: DTypeLike = np.float64,
        missing: Missing = AnalysisOptions.missing,
        n_threads: int | None = None,
        progress: bool = False,
    ) -> None:
        self.blocks, self.norm, self.dtype = blocks, norm, dtype
        self.missing, self.n_threads, self.progress = missing, n_threads, progress

    def fit(self, raw_documents: Source | RemoteDocuments, y: object = None) -> Self:
        """Fit a copy of each block. The text is held in memory, since each block reads it."""
        blocks = self._new_blocks()
        if isinstance(raw_documents, RemoteDocuments):
            self._fit_remote(blocks, raw_documents)
        else:
            self._fit_blocks(blocks, raw_documents, False, self._threads(), self._shows_progress())
        self._state = UnionState(blocks)
        return self

    def fit_transform(self, raw_documents: Source, y: object = None) -> Matrix:
        """Fit, and give the documents' rows."""
        blocks, n_threads = self._new_blocks(), self._threads()
        with keep_threads():
            parts = self._fit_blocks(blocks, raw_documents, True, n_threads, self._shows_progress())
            matrix = as_matrix(Weigher(parts, NORMS[self._norm()]), self._dtype(), n_threads)
        self._state = UnionState(blocks)
        return matrix

    def transform(self, raw_documents: Source) -> Matrix:
        """The documents' rows, as one CSR matrix."""
        matrix = self._plan.few_as_matrix(raw_documents)
        if matrix is None:
            return self._plan.matrix(raw_documents, self._threads(), self._shows_progress())
        return matrix

    def transform_batches(
        self, raw_documents: Source, batch_size: int = 10_000
    ) -> Iterator[Matrix]:
        """The rows of each `batch_size` documents in turn."""
        plan, n_rows = self._plan, checks.positive_integer("batch_size", batch_size)
        groups = plan.rows_in_groups(raw_documents, n_rows, self._threads(), self._shows_progress())
        return (as_matrix(rows, plan.dtype, self._threads()) for rows in groups)

    def explain(self, text: Any) -> Explanation:
        """One document's terms and dropped words, by block. For columns, pass a mapping."""
        is_record = hasattr(text, "items")  # a mapping, or a dataframe's row
        source = {name: [value] for name, value in text.items()} if is_record else [text]
        texts = self._plan.reader.read(source)
        row = as_matrix(self._plan.rows_of(texts, 1), self._plan.dtype, 1)
        weights = dict(zip(row.indices.tolist(), row.data.tolist(), strict=True))
        terms, dropped, first_column = [], [], 0
        for block in self.blocks_:
            (document,) = block.excerpt.batches(texts)[0]
            part = block.vectorizer.explain("" if document is None else document)
            for term in part.terms:
                column = first_column + term.column
                name = block.prefixed(term.term)
                terms.append(term._replace(term=name, weight=weights[column], column=column))
            dropped += [Dropped(block.prefixed(word), reason) for word, reason in part.dropped]
            first_column += block.vectorizer._plan.n_columns
        return Explanation(terms, dropped)

    @property
    def blocks_(self) -> list[Block]:
        """The blocks with their fitted vectorizers."""
        if self._state.blocks is None:
            raise self._not_fitted()
        return self._state.blocks

    def get_feature_names(self) -> list[str]:
        """Each column's name, as `block__term`."""
        terms = [(block, term) for block in self.blocks_ for term in block.terms()]
        names = [block.prefixed(term) for block, term in terms]
        if not any(isinstance(term, StemmedName) for _, term in terms):
            return names
        return with_spellings(names, (block.prefixed(spelling_of(term)) for block, term in terms))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The same as an array of objects."""
        return np.array(self.get_feature_names(), object)

    def _fit_rows(self, source: Source, n_threads: int | None, progress: bool) -> Weigher:
        """Fit, and give the documents' rows, ready to pour into any sink."""
        blocks = self._new_blocks()
        parts = self._fit_blocks(blocks, source, True, n_threads, progress)
        self._state = UnionState(blocks)
        return Weigher(parts, NORMS[self._norm()])

    def _fit_blocks(
        self,
        blocks: list[Block],
        source: Source,
        wants_rows: bool,
        n_threads: int | None,
        progress: bool,
    ) -> list[tuple[Counts, Weighting, float]]:
        texts, parts = self._reader(blocks).read(source, progress), []
        with keep_threads():
            for block in blocks:
                with block.named_in_errors():
                    documents = block.excerpt.documents(texts, n_threads)
                    if counted := block.vectorizer._fit_counted(documents, wants_rows, n_threads):
                        parts.append((*counted, block.weight))
        return parts

    def _fit_remote(self, blocks: list[Block], source: RemoteDocuments) -> None:
        learners = {
            block.vectorizer: Learner(
                replace(block.vectorizer._fitter(), n_threads=self._threads()), block.excerpt
            )
            for block in blocks
            if isinstance(block.vectorizer, VocabularyVectorizer)
        }
        models = source.fit(list(learners.values()), self._reader(blocks)) if learners else []
        for (vectorizer, learner), model in zip(learners.items(), models, strict=True):
            vectorizer._accept(learner.fitter, model)

    def _new_blocks(self) -> list[Block]:
        """Unfitted copies, once the union's own parameters have been checked."""
        blocks = [block.unfitted() for block in parse_blocks(self.blocks)]
        _ = self._norm(), self._dtype(), AnalysisOptions(missing=self.missing)
        return blocks

    def _reader(self, blocks: list[Block]) -> ColumnReader:
        """All input passes through this, so a subclass can give one that prepares it."""
        return ColumnReader([block.excerpt for block in blocks], self.missing)

    def _norm(self) -> Norm | None:
        return TfidfOptions(norm=self.norm).norm

    def _dtype(self) -> np.dtype[Any]:
        name = checks.one_of("float64", "float32")("dtype", checks.dtype("dtype", self.dtype))
        return np.dtype(str(name))

    @property
    def _plan(self) -> UnionPlan:
        """A block's vectorizer is there for users to edit, which gives it a new plan."""
        plan = self._built_plan
        for block, part in zip(self.blocks_, plan.parts, strict=True):
            if block.vectorizer._state.derived.get("_plan") is not part.plan:
                self._state = replace(self._state)
                return self._built_plan
        return plan

    @derived
    def _built_plan(self) -> UnionPlan:
        parts = [Part(b.vectorizer._plan, b.excerpt, b.weight) for b in self.blocks_]
        return UnionPlan(parts, self._reader(self.blocks_), self._norm(), self._dtype())

    @derived
    def _query_plan(self) -> UnionPlan:
        """The plan for rows whose product with the documents' rows is a score."""
        return self._plan.counting_unknown_terms()

    def _inner_estimators(self) -> dict[str, Any]:
        try:
            return {block.name: block.vectorizer for block in parse_blocks(self.blocks)}
        except ParameterError:  # get_params must work on any parameters
            return {}

    def __sklearn_is_fitted__(self) -> bool:
        return self._state.blocks is not None

    def _pack(self) -> Packed:
        blocks = []
        arrays: dict[str, NDArray[Any]] = {}
        for index, block in enumerate(self.blocks_):
            packed = pack(block.vectorizer)
            blocks.append(vars(block) | {"vectorizer": packed.header})
            arrays |= packed.arrays_under(str(index))
        settings = {"norm": self._norm(), "dtype": self._dtype().name, "missing": self.missing}
        return Packed(settings | {"blocks": blocks}, arrays)

    @classmethod
    def _unpack(cls, packed: Packed) -> Self:
        header = packed.header
        fitted = [
            Block(**saved | {"vectorizer": unpack(packed.inner(str(index), saved["vectorizer"]))})
            for index, saved in enumerate(header["blocks"])
        ]
        dtype = np.dtype(checks.dtype("dtype", header["dtype"])).type
        union = cls(fitted, norm=header["norm"], dtype=dtype, missing=header["missing"])
        union.blocks = union._new_blocks()
        union._state = UnionState(fitted)
        return union


AnyVectorizer = Vectorizer | UnionVectorizer  # not a `type` statement, which isinstance refuses
