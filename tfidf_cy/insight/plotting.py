"""A bar chart of top terms."""

import math
from typing import TYPE_CHECKING

from tfidf_cy._support.display import printable
from tfidf_cy.errors import LimitError, MissingExtraError
from tfidf_cy.insight.ranking import TopTerms

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PANELS = 60
MAX_BARS = 100  # in a panel
_LONGEST_LABEL = 32


def plot_top_terms(top: TopTerms) -> "Figure":  # noqa: UP037  # for inspect.signature
    """A matplotlib figure of what `top_terms` gave, with a panel for each label.

    >>> figure = plot_top_terms({"bug": [("leak", 3.1), ("crash", 2.5)], "docs": [("typo", 4.0)]})
    >>> [panel.get_title("left") for panel in figure.axes]
    ['bug', 'docs']
    """
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise MissingExtraError.naming("plot_top_terms", "matplotlib", "plot") from error
    n_bars = max(map(len, top.values()), default=0)
    if not 0 < len(top) <= MAX_PANELS or n_bars > MAX_BARS:
        raise LimitError(
            f"A chart holds 1 to {MAX_PANELS} labels of up to {MAX_BARS} terms; "
            f"got {len(top):,} labels and {n_bars:,} terms."
        )
    n_columns = math.ceil(len(top) / math.ceil(len(top) / 4))
    n_rows = math.ceil(len(top) / n_columns)
    size = max(3.4 * n_columns, 5), n_rows * (0.6 + 0.24 * n_bars) + 0.4
    figure = Figure(figsize=size, layout="constrained")
    for index, (label, terms) in enumerate(top.items()):
        panel = figure.add_subplot(n_rows, n_columns, index + 1)
        panel.barh(range(len(terms)), [score for _, score in terms], color="#3b6ea5")
        # Terms are the user's text: dollar signs in them must not start a formula.
        panel.set_yticks(range(len(terms)), [_short(term) for term, _ in terms], parse_math=False)
        title = "All documents" if label is None else _short(str(label))
        panel.set_title(title, loc="left", fontweight="bold", parse_math=False)
        panel.set_ylim(max(n_bars, 1) - 0.4, -0.6)
        panel.tick_params(axis="y", length=0)
        panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Mean weight" if None in top else "Log-odds z-score", fontsize="medium")
    return figure


def _short(text: str) -> str:
    shown = printable(text)
    return shown if len(shown) <= _LONGEST_LABEL else f"{shown[: _LONGEST_LABEL - 1]}…"
