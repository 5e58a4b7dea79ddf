"""Times tfidf_cy beside scikit-learn in one run, and sets each figure against its target.

A time counts only once the matrix has been checked. The exit status is 1 if one is wrong.
"""

import argparse
import json
import os
import platform
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

from benchmarks.workloads import WORKLOADS
from harness.agreement import Disagreement
from harness.measurements import Measurement, Measurements
from harness.rows import TITLES, Row, skipped
from harness.tables import print_header, print_row

PACKAGES = ("tfidf-cy", "scikit-learn", "numpy", "scipy")


def parse_options() -> argparse.Namespace:
    names = list(Measurements(None).by_name())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(names)}")
    parser.add_argument("--corpus", type=Path, metavar="FOLDER", help="holds NAME.jsonl.gz files")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the rows here too")
    parser.add_argument("--peers", action="store_true", help="time LeNLP, polars and bm25s too")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in names]:
        parser.error(f"no row is named {unknown[0]!r}; choose from {', '.join(names)}")
    if options.corpus and not options.corpus.is_dir():
        parser.error(f"{str(options.corpus)!r} is not a folder")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"{str(options.json.parent)!r} is not a folder")
    options.rows = options.rows or names
    return options


def chosen_measurements(options: argparse.Namespace) -> Iterator[tuple[str, Measurement]]:
    measurements = Measurements(options.corpus)
    for name in options.rows:
        yield name, measurements.by_name()[name]
    for name in options.rows if options.peers else ():
        if name in WORKLOADS:
            yield name, partial(measurements.peers, WORKLOADS[name])


def measure(options: argparse.Namespace) -> Iterator[Row]:
    for name, measurement in chosen_measurements(options):
        try:
            yield from measurement()
        except Disagreement as error:
            yield Row("check", name, "wrong", note=str(error))
        except FileNotFoundError as error:  # a folder need not hold every corpus
            yield skipped("input", name, f"there is no {error.filename!r}")


def main() -> int:
    options = parse_options()
    setting = {
        "text": "a corpus folder" if options.corpus else "stand-ins",
        "processor": f"{platform.machine()}, {os.cpu_count()} cores",
        "Python": platform.python_version(),
        **{package: version(package) for package in PACKAGES},
    }
    print("; ".join(f"{name}: {value}" for name, value in setting.items()))
    print_header(*TITLES)
    rows = []
    for row in measure(options):
        print_row(*row.cells())
        rows.append(row)
    verdicts = Counter(row.verdict for row in rows)
    print("\n" + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()))
    if options.json:
        report = {"setting": setting, "rows": [row._asdict() for row in rows]}
        options.json.write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
    return int("wrong" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
