"""Puts a classifier's weights into words, for `explain` and `top_terms`.

One vectorizer's terms are shown as they are. A union has the same word in several blocks, and
fragments of it in others, so there the words are gathered and the blocks' names left out.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._engine.linear.labels import Label
from tfidf_cy._engine.linear.model import LinearModel
from tfidf_cy._engine.model.model import Model
from tfidf_cy._support import checks
from tfidf_cy.errors import ParameterError
from tfidf_cy.estimators._base.vectorizer import Vectorizer
from tfidf_cy.estimators.commits import PATHS, CommitVectorizer
from tfidf_cy.estimators.union import AnyVectorizer, UnionVectorizer
from tfidf_cy.insight.verdict import Verdict

_LONGEST_WORD = 24  # a longer run between spaces is an address, or a script that has no spaces
_CANDIDATES_PER_TERM = 50  # of a union's heaviest columns, most are repeats of one another


def explain(
    vectorizer: AnyVectorizer, model: LinearModel, document: Any, label: Label | None
) -> Verdict:
    classes = model.classes.tolist()
    if label is not None and label not in classes:
        choices = checks.suggest(label, map(str, classes))
        raise ParameterError(f"There is no label {label!r}. {choices:.300}")
    terms = vectorizer.explain(document).terms
    # Terms that are hashed to one column each carry the whole of its value, and so must share it.
    columns = np.array([term.column for term in terms], np.int64)
    _, column_of, n_sharing = np.unique(columns, return_inverse=True, return_counts=True)
    values = np.array([term.weight for term in terms]) / n_sharing[column_of]
    scores = model.scorer.score_matrix(values, columns, np.array([0, len(terms)], np.int64))
    likeliest = int(scores[0, 0] > 0 if model.is_binary else scores.argmax())
    index = likeliest if label is None else classes.index(label)

    score, sign = (0, 1 if index else -1) if model.is_binary else (index, 1)
    weights = sign * model.weights.of_columns(columns)[:, score]
    name_of = _word_finder(vectorizer, document) if isinstance(vectorizer, UnionVectorizer) else str
    contributions: dict[str, float] = defaultdict(float)
    for term, contribution in zip(terms, (weights * values).tolist(), strict=True):
        contributions[name_of(term.term)] += contribution
    curve, (answer,) = model.calibration.curve, model.chooser.choose(scores)
    return Verdict(
        classes[index],
        None if curve is None else float(curve.probabilities(scores)[0, index]),
        classes[index] in (answer if model.is_multi_label else [answer]),
        contributions.items(),
        sign * float(model.weights.intercepts[score]),
    )


def _word_finder(union: UnionVectorizer, document: Any) -> Callable[[str], str]:
    """The function from one of the document's features to the words that it stands for.

    Words from any column but the first block's are shown after that column's name.
    """
    is_record = hasattr(document, "items")
    source = {name: [value] for name, value in document.items()} if is_record else [document]
    texts, blocks = union._plan.reader.read(source), {block.name: block for block in union.blocks_}
    spaced_texts = {}  # for each block of character n-grams
    for block in filter(lambda block: _makes_fragments(block.vectorizer), blocks.values()):
        (text,) = texts[block.column][0]
        words = (text.decode() if isinstance(text, bytes) else text or "").lower().split()
        spaced_texts[block.name] = f" {' '.join(words)} "

    def name_of(feature: str) -> str:
        name, _, term = feature.partition("__")
        if name in spaced_texts:
            words = _word_around(term, spaced_texts[name])
        else:
            words = " ".join(map(_bare, term.lower().split(" ")))
        column = blocks[name].column
        return words if column == union.blocks_[0].column else f"{column}: {words}"

    return name_of


def _word_around(fragment: str, text: str) -> str:
    """The first word of the text that holds the fragment's longest part, or else the fragment."""
    lowered = fragment.lower()
    start = text.find(lowered)
    if start < 0 or lowered.isspace():
        return fragment
    start += lowered.index(max(lowered.split(), key=len))
    word = text[text.rfind(" ", 0, start) + 1 : text.find(" ", start)]
    return _bare(word) if len(word) <= _LONGEST_WORD else fragment


def _bare(word: str) -> str:
    """Without the punctuation around it, unless it is nothing else."""
    marks = "".join(c for c in word if c not in "#_" and unicodedata.category(c).startswith("P"))
    return word.strip(f"{marks}`") or word


def _makes_fragments(vectorizer: Vectorizer) -> bool:
    return vectorizer.analyzer in ("char", "char_wb")


def heaviest_terms(
    vectorizer: AnyVectorizer, model: LinearModel, k: int
) -> dict[Any, list[tuple[str, float]]]:
    """For each label, up to `k` terms with the highest weights above 0."""
    is_union = isinstance(vectorizer, UnionVectorizer)
    firsts, vocabularies = zip(*_vocabularies(vectorizer), strict=True)
    columns = np.concatenate(
        [
            np.arange(first, first + len(vocabulary.names), dtype=np.int64)
            for first, vocabulary in zip(firsts, vocabularies, strict=True)
        ]
    )

    def spelled(column: int) -> str:
        part = np.searchsorted(firsts, column, side="right") - 1
        return str(vocabularies[part].spell(vocabularies[part].names[column - firsts[part]]))

    def best(
        candidates: NDArray[np.int64], weights: NDArray[np.float64]
    ) -> list[tuple[str, float]]:
        found: dict[str, float] = {}
        for place in np.lexsort((candidates, -weights)):
            if len(found) == k or weights[place] <= 0:
                break
            term = spelled(candidates[place])
            if not is_union or all(map(is_word, term.split())):
                found.setdefault(term.lower() if is_union else term, float(weights[place]))
        return list(found.items())

    lists = map(best, *_heaviest_columns(model, columns, k * _CANDIDATES_PER_TERM), strict=True)
    return dict(zip(model.classes.tolist(), lists, strict=True))


def is_word(piece: str) -> bool:
    """Not punctuation, nor a word with some around it, nor a placeholder such as <version>."""
    return piece == _bare(piece).strip("<>") and any(map(str.isalnum, piece))


def _vocabularies(vectorizer: AnyVectorizer) -> list[tuple[int, Model]]:
    """The vocabularies to show, each with its first column: those of words, if there are any."""
    if isinstance(vectorizer, UnionVectorizer):
        parts = [(block.vectorizer, block.column) for block in vectorizer.blocks_]
    else:
        parts = [(vectorizer, None)]
    words: list[tuple[int, Model]] = []
    fragments: list[tuple[int, Model]] = []
    first = 0
    for part, column in parts:
        reads_paths = isinstance(vectorizer, CommitVectorizer) and column == PATHS
        n_columns, vocabulary = part._plan.n_columns, part._model()
        if vocabulary is not None and vocabulary.terms is not None:
            (fragments if reads_paths or _makes_fragments(part) else words).append(
                (first, vocabulary)
            )
        first += n_columns
    if not (words or fragments):
        raise ParameterError("top_terms needs a vocabulary, and a HashingVectorizer keeps none.")
    return words or fragments


def _heaviest_columns(
    model: LinearModel, columns: NDArray[np.int64], count: int
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """A row for each label: its `count` heaviest columns in any order, and their weights."""
    kept, weights = np.empty((len(model.classes), 0), np.int64), np.empty((len(model.classes), 0))
    for part, new in model.weights.in_parts(columns):
        new = np.vstack([-new.T, new.T]) if model.is_binary else new.T
        kept, weights = (
            np.hstack([kept, np.broadcast_to(part, new.shape)]),
            np.hstack([weights, new]),
        )
        if weights.shape[1] > count:
            top = np.argpartition(weights, -count)[:, -count:]
            kept, weights = np.take_along_axis(kept, top, 1), np.take_along_axis(weights, top, 1)
    return kept, weights
