"""Draws each workload's speed as a multiple of scikit-learn's, from compare.py's JSON."""

import argparse
import json
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

DEFAULT_IMAGE = Path(__file__).parent.parent / "docs" / "images" / "speed.svg"
SERIES = (("batch", "all threads", "#1f5fa8", 0.21), ("one thread", "one thread", "#a9c7e8", -0.21))


def ratios(rows: list[dict[str, Any]], kind: str) -> dict[str, float]:
    """Leaves out BM25, and the workloads that scikit-learn is timed on other settings for."""
    alike = (row for row in rows if row["rival"] == "scikit-learn")
    return {row["name"]: row["ratio"] for row in alike if row["kind"] == kind}


def draw(report: dict[str, Any]) -> Figure:
    threaded = ratios(report["rows"], "batch")
    names = sorted(threaded, key=threaded.__getitem__)
    figure = Figure(figsize=(7.5, 1.3 + 0.34 * len(names)), layout="constrained")
    axes = figure.subplots()
    for kind, legend, color, offset in SERIES:
        by_name = ratios(report["rows"], kind)
        values = [by_name[name] for name in names]
        places = [place + offset for place in range(len(names))]
        bars = axes.barh(places, values, 0.42, color=color, label=legend)
        labels = [f"{value:.{0 if value >= 10 else 1}f}×" for value in values]
        axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set_yticks(range(len(names)), names)
    setting = report["setting"]
    axes.set_title(f"Times as fast as scikit-learn {setting['scikit-learn']}", loc="left")
    axes.set_xlabel(f"From a list of texts to a CSR matrix; {setting['processor']}")
    axes.margins(x=0.1, y=0.02)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="written by compare.py --json")
    parser.add_argument("image", type=Path, nargs="?", default=DEFAULT_IMAGE, help=".svg or .png")
    options = parser.parse_args()
    report = json.loads(options.results.read_text(encoding="utf-8"))
    if not ratios(report["rows"], "batch"):
        parser.error("the results hold no workload that was timed beside scikit-learn")
    options.image.parent.mkdir(parents=True, exist_ok=True)
    with rc_context({"svg.hashsalt": "speed"}):  # the same results give the same file
        draw(report).savefig(options.image, dpi=150, metadata={"Date": None})


if __name__ == "__main__":
    main()
