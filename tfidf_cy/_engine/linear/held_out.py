"""Chooses the rows to calibrate on, and makes them look as new text would."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.linear.solver import shuffled_range
from tfidf_cy._core.linear.training_rows import hash_term_sets
from tfidf_cy._engine.linear.labels import Labels
from tfidf_cy._engine.transform.plan import Matrix

N_FOLDS = 5
FEWEST_ROWS = 20  # with fewer there is no calibration
# Each fold costs one more fit, so they are added only until this many rows have been held out.
# That measures accuracy to under a point. A precision rests on only the rows that are answered.
ENOUGH_ROWS = 4000
ENOUGH_FOR_PRECISION = 12_000
MOST_ROWS = 20_000  # in one fold, copies aside
_STOCK_SHARE = 0.01  # a text that is more than this share of the documents is a stock phrase


class Span(NamedTuple):
    """The columns of one vectorizer, and how it would treat a term that its fit did not see."""

    n_columns: int
    drops_unseen_terms: bool  # as a learned vocabulary does, and a given or hashed one does not
    norm: str | None


class RowShape(NamedTuple):
    spans: Sequence[Span]
    norm: str | None  # of the whole row, after each span's own


class HeldOut(NamedTuple):
    """The arrays of a CSR matrix."""

    values: NDArray[np.float64]
    indices: NDArray[np.int64]
    indptr: NDArray[np.int64]


def find_originals(matrix: Matrix) -> NDArray[np.intp]:
    """For each row, the first with the same terms. The two must be held out together, or else the
    model would be tested on a text that it was trained on.

    Stock phrases are the exception, since new text will repeat them too. Each stands for itself.
    """
    indices, indptr = matrix.indices.astype(np.int32, copy=False), matrix.indptr.astype(np.int64)
    hashes = hash_term_sets(indices, indptr)
    _, firsts, text_of, n_copies = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    is_stock = (n_copies > max(N_FOLDS, _STOCK_SHARE * len(hashes))) | (len(firsts) < FEWEST_ROWS)
    return np.where(is_stock[text_of], np.arange(len(hashes)), firsts[text_of])


def choose_folds(
    labels: Labels, weights: NDArray[np.float64], originals: NDArray[np.intp], for_precision: bool
) -> list[NDArray[Any]]:
    """The rows that each fold holds out. Each gets its share of every label."""
    is_counted, is_dealt = weights > 0, np.zeros(len(weights), bool)
    is_dealt[originals[is_counted]] = True
    rows = shuffled_range(len(weights))
    rows = rows[is_dealt[rows]]
    if len(rows) < FEWEST_ROWS:
        return []
    if not labels.is_multi_label:
        # As 16-bit numbers, numpy sorts the labels by counting.
        rows = rows[np.argsort(labels.codes.astype(np.uint16)[rows], kind="stable")]
    step = max(N_FOLDS, len(rows) // MOST_ROWS)
    wanted = ENOUGH_FOR_PRECISION if for_precision else ENOUGH_ROWS
    n_folds = min(N_FOLDS, -(-wanted * step // len(rows)))
    fold_of = np.empty(len(weights), np.intp)
    fold_of[rows] = np.arange(len(rows)) % step
    fold_of = np.where(is_counted, fold_of[originals], -1)
    return [np.flatnonzero(fold_of == fold) for fold in range(n_folds)]


def as_new_text(
    matrix: Matrix, rows: NDArray[Any], frequencies: NDArray[np.int64], shape: RowShape
) -> HeldOut:
    """The rows that a vectorizer fitted without these documents would give them.

    Their own terms would be unknown, so the other terms would take up the rows' whole length.
    Without this step the held-out scores are too small, and the model learns to exaggerate.
    """
    held = matrix[rows]
    values, indices = held.data.astype(np.float64), held.indices.astype(np.int64)
    n_rows, n_spans = len(rows), len(shape.spans)
    elsewhere = frequencies - np.bincount(indices, minlength=len(frequencies))
    is_known, span_of, first = np.ones(len(frequencies), bool), np.zeros(len(frequencies), "i2"), 0
    for number, span in enumerate(shape.spans):
        columns = slice(first, first + span.n_columns)
        if span.drops_unseen_terms:  # and if it has kept no term of just one row, those too
            is_known[columns] = elsewhere[columns] >= frequencies[columns].min(initial=2)
        span_of[columns], first = number, columns.stop
    row_of = np.arange(n_rows).repeat(np.diff(held.indptr))
    kept = values * is_known[indices]
    part_of = row_of * n_spans + span_of[indices] if n_spans > 1 else row_of
    factors = np.ones((n_rows, n_spans))
    for norm in {span.norm for span in shape.spans} - {None}:
        has_norm = [span.norm == norm for span in shape.spans]
        ratios = _length_ratios(values, kept, part_of, factors.size, norm)
        factors[:, has_norm] = ratios.reshape(factors.shape)[:, has_norm]
    kept *= factors.ravel()[part_of]
    if shape.norm is not None:
        kept *= _length_ratios(values, kept, row_of, n_rows, shape.norm)[row_of]
    return HeldOut(kept, indices, held.indptr.astype(np.int64))


def _length_ratios(
    whole: NDArray[np.float64],
    kept: NDArray[np.float64],
    part_of: NDArray[Any],
    n_parts: int,
    norm: str | None,
) -> NDArray[np.float64]:
    """For each part, the factor that gives its kept values the length that all of them had."""
    magnitude = np.square if norm == "l2" else np.abs
    before, after = (np.bincount(part_of, magnitude(values), n_parts) for values in (whole, kept))
    ratios = np.divide(before, after, out=np.ones(n_parts), where=after > 0)
    return np.sqrt(ratios) if norm == "l2" else ratios
