"""Times every feature, interface, kind of text and side call beside scikit-learn, worst first."""

import argparse
import re
import sys
import warnings
from pathlib import Path
from typing import NamedTuple

from harness.survey_cases import SIZES, Case, Cases, Job
from harness.tables import print_header, print_row
from harness.timing import best_time, forget_heap, format_number, format_time, timed

COMPILED_FLOOR = 10  # times scikit-learn's speed
BULK = 10_000  # documents from which the floor holds
SLOW_SECONDS = 0.3  # scikit-learn runs a job that takes longer only once


class Result(NamedTuple):
    case: Case
    ours: float
    theirs: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    @property
    def flag(self) -> str:
        if self.ratio < 1:
            return "slower"
        has_floor = self.case.is_compiled and self.case.size >= BULK
        return f"under {COMPILED_FLOOR}x" if has_floor and self.ratio < COMPILED_FLOOR else ""


def measure(case: Case) -> Result:
    ours, theirs = case.prepare()
    forget_heap()
    return Result(case, _quick_time(ours), _rival_time(theirs))


def _quick_time(job: Job) -> float:
    return best_time(job, seconds=0.05)


def _rival_time(job: Job) -> float:
    first, _ = timed(job)
    return first if first > SLOW_SECONDS else min(first, best_time(job, runs=2, seconds=0.05))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", type=re.compile, help="of case names")
    parser.add_argument("--corpus", type=Path, metavar="FOLDER")
    parser.add_argument("--max-size", type=int, default=max(SIZES), metavar="DOCUMENTS")
    parser.add_argument("--flagged", action="store_true", help="print only the flagged cases")
    options = parser.parse_args()
    if options.corpus and not options.corpus.is_dir():
        parser.error(f"{str(options.corpus)!r} is not a folder")
    cases = [
        case
        for case in Cases(options.corpus)
        if options.pattern.search(case.name) and case.size <= options.max_size
    ]
    if not cases:
        parser.error("no case matches; names start with feature/, interface/, text/ or call/")

    warnings.simplefilter("ignore", UserWarning)  # advice on settings, from both libraries
    results = []
    for number, case in enumerate(cases, 1):
        print(f"{number}/{len(cases)} {case.name} {case.size:,}", file=sys.stderr)
        try:
            results.append(measure(case))
        except FileNotFoundError as error:  # a folder need not hold every corpus
            print(f"skipped: there is no {error.filename!r}", file=sys.stderr)

    print_header("Case", "Documents", "tfidf_cy", "scikit-learn", "Ratio", "Flag")
    for result in sorted(results, key=lambda result: result.ratio):
        if result.flag or not options.flagged:
            times = map(format_time, (result.ours, result.theirs))
            ratio = f"{format_number(result.ratio)}x"
            print_row(result.case.name, f"{result.case.size:,}", *times, ratio, result.flag)
    n_flagged = sum(bool(result.flag) for result in results)
    print(f"\n{n_flagged} of {len(results)} cases are flagged.")
    return int(n_flagged > 0)


if __name__ == "__main__":
    sys.exit(main())
