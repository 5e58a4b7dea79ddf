"""Learns, from held-out scores, how sure a score is and how sure an answer must be.

The slope of the curve is the one at which mean confidence equals accuracy (Clarté, Loureiro,
Krzakala and Zdeborová, "Expectation consistency for calibration of neural networks", 2023). It
never changes which label wins.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.linear.decisions import Curve, Link
from tfidf_cy._engine.linear.held_out import FEWEST_ROWS
from tfidf_cy._engine.linear.labels import Labels
from tfidf_cy._support.warn import warn
from tfidf_cy.errors import PrecisionError

USUAL_SLOPE = 3.0  # about what an SVM on text gets, for when there is nothing to learn it from
# A precision counts as reached only over this many answers, since a few are often right by chance.
FEWEST_ANSWERS = 20

_SLOPE_RANGE = (1 / 64, 1024.0)
_N_HALVINGS = 6  # of that range, on a log scale; what is left is short enough to take as straight


class Calibration(NamedTuple):
    curve: Curve | None  # None for a converted model that gave no probabilities
    threshold: float | None = None  # None to answer always
    coverage: float | None = None  # None if it was not measured


class Answers(NamedTuple):
    """Predictions on held-out rows: their scores, whether each was right, and what it weighs."""

    scores: NDArray[np.float64]
    is_right: NDArray[np.bool_]
    weights: NDArray[np.float64]

    def where(self, is_chosen: NDArray[np.bool_]) -> Answers:
        return Answers(*(array[is_chosen] for array in self))  # type: ignore[arg-type]


def calibrate(
    scores: NDArray[np.float64],
    rows: NDArray[Any],
    labels: Labels,
    sample_weights: NDArray[np.float64],
    precision: float | None,
) -> Calibration:
    """`scores` are those of the held-out `rows`, each from weights that were fitted without it."""
    link = Link.SIGMOID if labels.is_binary or labels.is_multi_label else Link.SOFTMAX
    if not len(rows):
        if precision is not None:
            warn(
                f"With fewer than {FEWEST_ROWS} documents there is nothing to calibrate on, so "
                f"answers may be right less often than precision={precision}."
            )
        return Calibration(Curve(link, USUAL_SLOPE, USUAL_SLOPE), precision)
    weights = sample_weights[rows] / sample_weights[rows].mean()
    answers = _answers(scores, rows, labels, weights)
    if link == Link.SOFTMAX:
        curve = Curve(link, _slope(link, answers), USUAL_SLOPE)
    else:  # a rare label's yes is less sure than its no, so each side gets its own slope
        says_yes = answers.scores[:, 0] > 0
        yes, no = answers.where(says_yes), answers.where(~says_yes)
        curve = Curve(link, _slope(link, yes), _slope(link, no))
        answers = yes if labels.is_multi_label else answers
    threshold = None if precision is None else _threshold(curve, answers, precision, len(rows))
    if labels.is_multi_label:
        top = scores.max(axis=1, keepdims=True)
        is_answered = (top[:, 0] > 0) & (curve.confidences(top) >= (threshold or 0))
    elif threshold:
        is_answered = curve.confidences(scores) >= threshold
    else:
        return Calibration(curve, threshold, 1.0)
    return Calibration(curve, threshold, float(np.average(is_answered, weights=weights)))


def _answers(
    scores: NDArray[np.float64], rows: NDArray[Any], labels: Labels, weights: NDArray[np.float64]
) -> Answers:
    if not labels.is_multi_label:
        chosen = scores[:, 0] > 0 if labels.is_binary else scores.argmax(axis=1)
        return Answers(scores, chosen == labels.codes[rows], weights)
    place_of = np.full(labels.n_documents, len(rows))  # a row that is not held out goes last
    place_of[rows] = np.arange(len(rows))
    has_label = np.zeros((len(rows) + 1, len(labels.classes)), bool)
    has_label[place_of[labels.rows], labels.codes] = True
    is_right = (scores > 0) == has_label[:-1]
    return Answers(scores.reshape(-1, 1), is_right.ravel(), weights.repeat(len(labels.classes)))


def _slope(link: Link, answers: Answers) -> float:
    scores, is_right, weights = answers
    if not len(scores):
        return USUAL_SLOPE
    # One more right answer and one more wrong one keep a perfect record from meaning certainty.
    total = weights.sum()
    wanted = total * ((weights * is_right).sum() + 1) / (total + 2)
    (low, high), too_little, too_much = _SLOPE_RANGE, 0.0, 0.0
    for _ in range(_N_HALVINGS):
        slope = math.sqrt(low * high)
        excess = float((Curve(link, slope, slope).confidences(scores) * weights).sum() - wanted)
        if excess > 0:
            high, too_much = slope, excess
        else:
            low, too_little = slope, -excess
    return low + (high - low) * too_little / (too_little + too_much or 1)


def _threshold(curve: Curve, answers: Answers, precision: float, n_rows: int) -> float:
    """The lowest confidence such that the answers from it upwards are right often enough."""
    confidences = curve.confidences(answers.scores)
    order = np.argsort(-confidences, kind="stable")
    confidences, weights = confidences[order], answers.weights[order]
    precisions = np.cumsum(weights * answers.is_right[order]) / np.cumsum(weights)
    can_end = np.diff(confidences, append=-1) < 0  # equal confidences cannot be told apart
    can_end[: min(FEWEST_ANSWERS, n_rows // 4) - 1] = False
    # The last place to pass is more often a lucky one. Half a standard error makes up for that.
    margins = np.sqrt(precision * (1 - precision) / np.arange(1, len(order) + 1)) / 2
    reached = np.flatnonzero(can_end & (precisions >= np.minimum(precision + margins, 1)))
    if not len(reached):
        best = precisions[can_end].max(initial=0)
        if best >= precision or not can_end.any():
            reason = "too few of the answers were that sure to tell it from luck"
        else:
            percent = math.floor(1000 * best) / 10
            reason = f"even the surest answers were right only {percent}% of the time"
        raise PrecisionError(
            f"precision={precision} cannot be reached: on {n_rows:,} held-out documents, {reason}. "
            "Ask for less, or train on more documents or clearer labels."
        )
    return 0.0 if reached[-1] == len(order) - 1 else float(confidences[reached[-1]])
