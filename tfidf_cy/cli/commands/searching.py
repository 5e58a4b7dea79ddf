"""The commands that find a text's nearest texts."""

import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tfidf_cy.cli import outputs, rows
from tfidf_cy.cli.commands.shared import (
    open_input,
    reading_arguments,
    refuse_reading_flags,
    typed_text,
    write_rows,
)
from tfidf_cy.cli.errors import UsageError
from tfidf_cy.cli.feed import Feed
from tfidf_cy.cli.readers import Input
from tfidf_cy.cli.readers.records import Records, first_lines
from tfidf_cy.cli.report import Report, counted
from tfidf_cy.cli.settings import Settings
from tfidf_cy.estimators.index import TextIndex
from tfidf_cy.estimators.presets import preset
from tfidf_cy.estimators.tfidf import TfidfVectorizer
from tfidf_cy.estimators.union import AnyVectorizer

# Below this median length, one mistyped word is much of a text, so its letters are compared. Above
# it, letters would make any two texts of one language look alike.
_SHORT_TEXT = 100
_LENGTH_SAMPLE = 10_000


def index(arguments: Namespace) -> Report:
    """Save an index of INPUT, for `search`."""
    settings = Settings(arguments)
    source = open_input(arguments, settings, wants_ids=True)
    outputs.check({"model": arguments.model}, [source], arguments.config)
    fitted, feed = _new_index(source, settings, arguments.threads)
    fitted.save(arguments.model)
    origin = "" if feed.column is None else f" from the column {feed.column!r}"
    return Report(
        f"Indexed {counted(feed.n_records, source.noun)}{origin}",
        {"records": feed.n_records, "column": feed.column},
    ).after_writing("model", arguments.model)


def _new_index(source: Input, settings: Settings, n_threads: int | None) -> tuple[TextIndex, Feed]:
    vectorizer = settings.new_vectorizer(default="bm25")
    source.reading = replace(source.reading, wants_first_lines=True)
    feed = Feed(source, vectorizer)
    # The index reads the ids and titles after the documents, by when the feed has gathered them.
    fitted = feed.into(
        partial(
            TextIndex(vectorizer, n_threads=n_threads).fit, ids=feed.ids, titles=feed.first_lines
        )
    )
    return fitted, feed


def search(arguments: Namespace) -> Report | None:
    """Show the records that best answer QUERY, with their ids, scores and first lines."""
    settings = Settings(arguments)
    has_input = arguments.input is not None
    sources = [open_input(arguments, settings, wants_ids=True)] if has_input else []
    outputs.check({"output": arguments.output}, sources, arguments.config, arguments.model)
    query = typed_text(arguments.query, arguments, settings)
    if has_input:
        searched, _ = _new_index(sources[0], settings, arguments.threads)
    else:
        refuse_reading_flags(arguments, settings, but=settings.decoding)
        searched = settings.saved_model(TextIndex, "`index`")
    found, scores = searched.search(query, arguments.top, arguments.min_score)
    batch = {
        "id": _cells(searched.ids_, found) or found.tolist(),
        "score": _rounded(scores),
        "text": _cells(searched.titles_, found) or [None] * len(found),
    }
    text = counted(len(found), "hit") if len(found) else "Nothing matches the query."
    return write_rows([batch], arguments, lambda: Report(text, {"hits": len(found)}))


def dedupe(arguments: Namespace) -> Report | None:
    """List the records of INPUT that are nearly the same, in groups."""
    settings = Settings(arguments)
    source = open_input(arguments, settings, wants_ids=True)
    outputs.check({"output": arguments.output}, [source], arguments.config)
    chosen = _chosen_for_comparing(settings)
    records = Feed(source).whole()
    vectorizer, unit = chosen or _suited_to(records.texts)
    fitted = TextIndex(vectorizer, n_threads=arguments.threads).fit(records.texts)
    first_of = np.asarray(fitted.groups(arguments.min_score))
    members = np.flatnonzero(np.bincount(first_of)[first_of] > 1)
    members = members[np.argsort(first_of[members], kind="stable")]
    firsts, texts = first_of[members], _cells(records.texts, members)
    # Each group's first record comes first, so a binary search finds its place among the members.
    weights = fitted.vectorizer_.transform(texts)
    scores = weights.multiply(weights[np.searchsorted(firsts, firsts)]).sum(axis=1)
    batch = {
        "group": _cells(records.ids, firsts),
        "id": _cells(records.ids, members),
        "score": _rounded(np.ravel(scores)),
        "text": first_lines(texts),
    }
    _warn_of_shared_ids(batch["id"], records.ids)
    n_records, n_groups = len(records.texts), len(np.unique(firsts))
    n_repeats = len(members) - n_groups
    summary = Report(
        f"{n_repeats:,} of {counted(n_records, source.noun)} repeat an earlier one, in "
        f"{counted(n_groups, 'group')} ({_rule(unit, arguments.min_score)})",
        {"records": n_records, "groups": n_groups, "repeats": n_repeats},
    )
    return write_rows([batch], arguments, lambda: summary)


def _warn_of_shared_ids(listed: Sequence[Any], ids: Sequence[Any]) -> None:
    """Whoever drops the copies by id would drop the wrong records, or none."""
    counts = Counter(filter(set(listed).__contains__, ids))
    if shared := [id for id, count in counts.items() if count > 1]:
        warnings.warn(
            f"Several records have the id {shared[0]!r}, so `id` and `group` do not tell them "
            "apart. Pass --id a column whose values are all different.",
            stacklevel=1,
        )


def match(arguments: Namespace) -> Report | None:
    """Find each record of LEFT its most similar record in RIGHT."""
    settings = Settings(arguments)
    sources = _open_both(arguments, settings)
    outputs.check({"output": arguments.output}, sources, arguments.config)
    chosen = _chosen_for_comparing(settings)
    left_feed, right = Feed(sources[0], keeps=False), Feed(sources[1]).whole()
    vectorizer, unit = chosen or _suited_to(right.texts)
    fitted = TextIndex(vectorizer, n_threads=arguments.threads).fit(right.texts)
    k, n_matched = min(arguments.top, len(right.texts)), 0

    def matches(left: Records) -> rows.Batch:
        nonlocal n_matched
        found, scores = fitted.search(left.texts, k, arguments.min_score)
        is_listed = found >= 0
        n_matched += int(is_listed[:, 0].sum())
        is_listed[:, 0] |= arguments.keep_unmatched
        lefts, rights = np.nonzero(is_listed)[0], found[is_listed]

        def of_right(cells: list[Any]) -> list[Any]:
            for unmatched in np.flatnonzero(rights < 0).tolist():
                cells[unmatched] = None
            return cells

        return {
            "left_id": _cells(left.ids, lefts),
            "right_id": of_right(_cells(right.ids, rights)),
            "score": of_right(_rounded(scores[is_listed])),
            "left_text": _cells(first_lines(left.texts), lefts),
            "right_text": of_right(first_lines(_cells(right.texts, rights))),
        }

    def summary() -> Report:
        total = counted(left_feed.n_records, sources[0].noun)
        text = f"Matched {n_matched:,} of {total} ({_rule(unit, arguments.min_score)})"
        if n_matched < left_feed.n_records and not arguments.keep_unmatched:
            text += "; --keep-unmatched lists the others too"
        return Report(text, {"records": left_feed.n_records, "matched": n_matched})

    return write_rows(map(matches, left_feed.batches()), arguments, summary)


def _open_both(arguments: Namespace, settings: Settings) -> list[Input]:
    """A reading flag applies to whichever of the two it can, and must apply to one."""
    if arguments.left == arguments.right == "-":
        raise UsageError("LEFT and RIGHT cannot both be standard input.")
    shared = reading_arguments(arguments, settings)
    named = {"column": arguments.right_column, "id": arguments.right_id}
    own = {name: value for name, value in named.items() if value is not None}
    left, right = Input(arguments.left, shared), Input(arguments.right, shared | own)
    for option in own.keys() & right.unheeded:
        raise right.refusal(option)
    for option in left.unheeded.keys() & (right.unheeded | own):
        raise left.refusal(option)
    for source in left, right:
        source.reading = replace(source.reading, wants_ids=True)
    return [left, right]


def _chosen_for_comparing(settings: Settings) -> tuple[AnyVectorizer, str] | None:
    return (settings.new_vectorizer(), "your settings") if settings.choose_a_vectorizer else None


def _suited_to(texts: Sequence[str]) -> tuple[AnyVectorizer, str]:
    """A vectorizer for comparing such texts, and what it compares."""
    sample = texts[:: 1 + len(texts) // _LENGTH_SAMPLE]
    if np.median([len(text) for text in sample if text] or [0]) < _SHORT_TEXT:
        return preset("names"), "character trigrams"
    return TfidfVectorizer(sublinear_tf=True), "words"


def _rule(unit: str, min_score: float) -> str:
    return f"by {unit}, at --min-score {min_score:g}"


def _cells(column: Any, at: Any) -> list[Any]:
    """The column's cells at these rows, as Python's own values. A column of None has none."""
    if isinstance(column, np.ndarray):
        return list(column[at].tolist())
    return [] if column is None else [column[row] for row in at.tolist()]


def _rounded(scores: Any) -> list[float]:
    return list(scores.astype(np.float64).round(rows.SCORE_DIGITS).tolist())
