"""Times tfidf_cy beside other libraries in one run, and sets each figure against its target.

A time counts only once the result has been checked. The exit status is 1 if a result is wrong or a
measurement fails, and never depends on a time.
"""

import argparse
import compileall
import json
import os
import platform
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any

from harness.rows import TITLES, Disagreement, Measurement, Row, skipped
from harness.timing import forget_heap

# Each is a module of harness/ with a dictionary named MEASUREMENTS. They run in this order.
GROUPS = (
    "classifying",
    "search",
    "tokens",
    "matrix",
    "first_call",
    "languages",
    "threads",
    "serial_share",
    "cluster",
    "interfaces",
    "command",
    "growth",
    "peers",
    "survey",
    "survey_jobs",
)
ONLY_WHEN_NAMED = ("survey", "survey_jobs")
PACKAGES = ("tfidf-cy", "scikit-learn", "numpy", "scipy")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"a group ({', '.join(GROUPS)}), or GROUP/MEASUREMENT with * for any text; "
        f"by default all but {', '.join(ONLY_WHEN_NAMED)}",
    )
    parser.add_argument("--list", action="store_true", help="print the names, and measure nothing")
    parser.add_argument("--corpus", type=Path, metavar="FOLDER", help="holds NAME.jsonl.gz files")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the rows here as it goes")
    parser.add_argument("--chart", type=Path, metavar="IMAGE", help="draw them, as .svg or .png")
    parser.add_argument(
        "--from",
        dest="earlier",
        type=Path,
        metavar="FILE",
        help="start from the JSON of an earlier run, and measure only what is named",
    )
    return parser


def choose(name: str) -> dict[str, Measurement]:
    """The measurements that `name` stands for, by their full names."""
    group, _, pattern = name.partition("/")
    if group not in GROUPS:
        return {}
    measurements = import_module(f"harness.{group}").MEASUREMENTS
    chosen = (key for key in measurements if fnmatchcase(key, pattern or "*"))
    return {f"{group}/{key}": measurements[key] for key in chosen}


def measure(name: str, measurement: Measurement, folder: Path | None) -> Iterator[Row]:
    """Gives a row for a failure too, so that one measurement cannot end a long run."""
    forget_heap()
    try:
        yield from measurement(folder)
    except Disagreement as error:
        yield Row("check", name, "wrong", note=str(error))
    except Exception as error:
        if reason := _missing_input(error, folder):
            yield skipped("input", name, reason)
        else:
            traceback.print_exc()
            yield Row("check", name, "failed", note=repr(error))


def _missing_input(error: Exception, folder: Path | None) -> str | None:
    if isinstance(error, FileNotFoundError) and Path(error.filename or "").parent == folder:
        return f"there is no {error.filename!r}"
    if isinstance(error, ModuleNotFoundError) and not str(error.name).startswith("tfidf_cy"):
        return f"{error.name} is not installed"
    return None


def new_report(folder: Path | None) -> dict[str, Any]:
    """`rows` and `seconds` hold each measurement's rows and duration, under its full name."""
    setting = {
        "text": "a corpus folder" if folder else "stand-ins",
        "processor": f"{platform.machine()}, {os.process_cpu_count()} cores",
        "Python": platform.python_version(),
        **{package: version(package) for package in PACKAGES},
    }
    return {"setting": setting, "rows": {}, "seconds": {}}


def print_line(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(title: str) -> None:
    print(f"\n{title}\n")
    print_line(*TITLES)
    print_line(*["---"] * len(TITLES))


def print_summary(rows: list[Row], seconds: dict[str, float]) -> None:
    if unmet := [row for row in rows if row.verdict in ("short", "wrong", "failed")]:
        print_header("Not met, the furthest first:")
        for row in sorted(unmet, key=Row.share_of_target):
            print_line(*row.cells())
    verdicts, durations = Counter(row.verdict for row in rows), Counter[str]()
    for name, duration in seconds.items():
        durations[name.partition("/")[0]] += round(duration)
    print("\nRows: " + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()))
    print("Time: " + ", ".join(f"{group} {total} s" for group, total in durations.items()))


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    for folder in (
        options.corpus,
        *(path and path.parent for path in (options.json, options.chart)),
    ):
        if folder and not folder.is_dir():
            parser.error(f"{str(folder)!r} is not a folder")
    report = new_report(options.corpus)
    names = options.names or [group for group in GROUPS if group not in ONLY_WHEN_NAMED]
    if options.earlier:
        setting, names = report["setting"], options.names
        report = json.loads(options.earlier.read_text(encoding="utf-8"))
        if names and report["setting"] != setting:
            parser.error(f"that run had {report['setting']}, and this one has {setting}")
    chosen: dict[str, Measurement] = {}
    for name in names:
        chosen |= choose(name) or parser.error(f"nothing is named {name!r}; --list gives the names")
    if options.list:
        print(*chosen, sep="\n")
        return 0

    # As an install does, so that no new process is timed while it compiles our Python files.
    compileall.compile_dir(import_module("tfidf_cy").__path__[0], quiet=2)
    print_header("; ".join(f"{name}: {value}" for name, value in report["setting"].items()))
    for name, measurement in chosen.items():
        start, report["rows"][name] = perf_counter(), []
        for row in measure(name, measurement, options.corpus):
            print_line(*row.cells())
            report["rows"][name].append(row._asdict())
        report["seconds"][name] = perf_counter() - start
        if options.json:
            options.json.write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")

    rows = [Row(**fields) for measured in report["rows"].values() for fields in measured]
    print_summary(rows, report["seconds"])
    if options.chart:
        import_module("harness.chart").save(rows, report["setting"], options.chart)
    return int(any(row.verdict in ("wrong", "failed") for row in rows))


if __name__ == "__main__":
    sys.exit(main())
