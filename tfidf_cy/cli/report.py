"""What the commands print, for people and as JSON."""

import errno
import json
import os
import sys
from typing import Any, NamedTuple

import numpy as np

from tfidf_cy._support.display import printable, text_table
from tfidf_cy.insight.ranking import TopTerms
from tfidf_cy.plugins import Plugin

_SCORE_FORMATS = {"mean weight": ".4f", "z-score": ".2f", "documents": ","}


class Report(NamedTuple):
    text: str
    values: dict[str, Any]

    def to_json(self) -> str:
        return json.dumps(self.values)

    def after_writing(self, name: str, path: str) -> Report:
        """The same, and where the file of the flag `name` went."""
        text = "\n".join(map(printable, [self.text, f"Wrote the {name} to {path}"]))
        return Report(text, self.values | {name: path})


class Ranking(NamedTuple):
    measure: str
    terms: TopTerms


def show(text: str, end: str = "\n") -> None:
    """Print on standard output, at once."""
    try:
        print(text, end=end, flush=True)
    except OSError as error:
        # Python flushes again on the way out, and would complain of what is still buffered.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EINVAL:  # how Windows reports a pipe that nobody reads
            raise BrokenPipeError from error
        raise


def say(kind: str, message: str) -> None:
    """Print an error or a warning, as one line."""
    print(f"tfidf-cy: {kind}: {printable(' '.join(message.splitlines()))}", file=sys.stderr)


def summary(
    shape: tuple[int, int],
    matrix: Any,
    column: str | None,
    seconds: float,
    written: dict[str, str | None],
    ranking: Ranking | None,
) -> Report:
    """`matrix` is None where a fit did not need to make one."""
    n_values = None if matrix is None else int(matrix.nnz)
    n_empty = None if matrix is None else int(np.count_nonzero(np.diff(matrix.indptr) == 0))
    origin = "" if column is None else f" from the column {column!r}"
    duration = f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"
    size = f"{counted(shape[0], 'document')} x {counted(shape[1], 'feature')}"
    lines = [f"{size}{origin} in {duration}"]
    if n_empty:
        lines.append(f"{counted(n_empty, 'empty row')}: no text, or none of the terms")
    lines += [f"Wrote the {name} to {path}" for name, path in written.items() if path is not None]
    text = "\n".join(map(printable, lines))
    values: dict[str, Any] = {"shape": shape, "nonzeros": n_values, "empty_rows": n_empty}
    values |= {"column": column, "seconds": round(seconds, 4), **written}
    if ranking is None:
        return Report(text, values)
    leading = top_terms(ranking)
    return Report(f"{text}\n\n{leading.text}", values | leading.values)


def top_terms(ranking: Ranking) -> Report:
    measure, by_label = ranking
    rows = [
        (label if rank == 0 else "", visible(term), format(score, _SCORE_FORMATS[measure]))
        for label, terms in by_label.items()
        for rank, (term, score) in enumerate(terms)
    ]
    listed = {
        label: [{"term": term, "score": score} for term, score in terms]
        for label, terms in by_label.items()
    }
    if None in by_label:
        text = text_table(("term", measure), [row[1:] for row in rows])
        return Report(text, {"measure": measure, "terms": listed[None]})
    text = text_table(("label", "term", measure), rows, n_left=2)
    return Report(text, {"measure": measure, "labels": listed})


def plugins(found: list[Plugin]) -> Report:
    header = "group", "name", "distribution", "version"
    rows = [(p.group, p.name, p.distribution, p.version) for p in found]
    text = text_table(header, [[cell or "-" for cell in row] for row in rows], n_left=len(header))
    return Report(text, {"plugins": [dict(zip(header, row, strict=True)) for row in rows]})


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def visible(term: str) -> str:
    """A character n-gram's outer spaces count."""
    return term if term == term.strip() else repr(term)
