"""The pictures that --plot draws."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._support.display import printable
from tfidf_cy.cli.report import Ranking
from tfidf_cy.insight.plotting import plot_top_terms

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_LABELS = 40  # in a confusion matrix
_LONGEST_LABEL = 24


def of_ranking(ranking: Ranking) -> Figure:
    figure = plot_top_terms(ranking.terms)
    if ranking.measure == "documents":
        figure.supxlabel("Documents", fontsize="medium")
    return figure


def of_confusion(counts: NDArray[np.int64], labels: Sequence[str], title: str) -> Figure:
    """`counts` has a row for each true label, and a column for each answer and then for none.

    A cell's shade is its share of its row, so that a small label shows as clearly as a large one.
    """
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    names = [_short(label) for label in labels]
    answers = [*names, "(unsure)"] if counts[:, -1].any() else names
    counts = counts[:, : len(answers)]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    margin = 0.08 * max(map(len, answers))
    size = max(0.55 * len(answers), 3) + margin + 2, max(0.55 * len(names), 2.5) + margin + 1.2
    figure = Figure(figsize=size, layout="compressed")
    panel = figure.add_subplot()
    image = panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*np.nonzero(counts), strict=True):
        colour = "white" if shares[row, column] > 0.55 else "black"
        count = f"{counts[row, column]:,}"
        panel.text(column, row, count, ha="center", va="center", color=colour, fontsize="small")
    # Labels are the user's text: dollar signs in them must not start a formula.
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    panel.set_xticks(range(len(answers)), answers, parse_math=False, **slanted)
    panel.set_yticks(range(len(names)), names, parse_math=False)
    panel.set(xlabel="Predicted label", ylabel="True label", title=title)
    panel.tick_params(length=0)
    figure.colorbar(image, label="Share of the true label", format=PercentFormatter(1), shrink=0.8)
    return figure


def _short(label: str) -> str:
    shown = printable(label)
    return shown if len(shown) <= _LONGEST_LABEL else f"{shown[: _LONGEST_LABEL - 1]}…"
