"""The commands that learn labels, and give them to new records."""

import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from tfidf_cy._support.display import printable, text_table
from tfidf_cy.cli import charts, leading_terms, outputs, rows
from tfidf_cy.cli.commands.shared import labelled_rows, open_input, write_rows
from tfidf_cy.cli.errors import InputError, UsageError
from tfidf_cy.cli.evaluation import Evaluation, newest_fifth, random_fifth
from tfidf_cy.cli.feed import Feed
from tfidf_cy.cli.readers.columns import loosely
from tfidf_cy.cli.readers.records import Records
from tfidf_cy.cli.report import Report, counted, visible
from tfidf_cy.cli.settings import Settings
from tfidf_cy.estimators.classifier import TextClassifier
from tfidf_cy.estimators.commits import PATHS, CommitVectorizer
from tfidf_cy.estimators.presets import preset
from tfidf_cy.estimators.union import AnyVectorizer

_DEFAULT_LABELS = {"git": "type", "folder": "folder"}  # and for any table, "label"


def train(arguments: Namespace) -> Report:
    """Learn the labels of INPUT, and show how well they can be told apart."""
    settings = Settings(arguments)
    source = open_input(arguments, settings)
    if source.format == "text":
        raise UsageError(f"{source.name} is read as lines of text, which have no labels to learn.")
    by = source.reading.by or _DEFAULT_LABELS.get(source.format, "label")
    source.reading, is_git = replace(source.reading, by=by), source.format == "git"
    if loosely(by) in map(loosely, source.reading.column or ()):
        raise UsageError(f"{by!r} holds the labels, so as a --column it would give them away.")
    written = {"model": arguments.model, "plot": arguments.plot}
    outputs.check(written, [source], arguments.config)

    vectorizer = _vectorizer_to_train(settings, is_git)
    feed = Feed(source, vectorizer)
    records = feed.whole()
    kept, labels = labelled_rows(records.labels, source, arguments.exact_labels)
    records = _chosen(records, kept)._replace(labels=labels)
    sizes = dict(Counter(labels).most_common())
    if arguments.plot is not None and len(sizes) > charts.MAX_LABELS:
        raise InputError(f"--plot draws {charts.MAX_LABELS} labels at most; got {len(sizes):,}.")

    classifier = TextClassifier(
        vectorizer, precision=arguments.precision, n_threads=arguments.threads
    )
    is_held_out = newest_fifth(len(labels)) if is_git else random_fifth(records.texts, labels)
    evaluation = _evaluate(classifier, feed, records, is_held_out)
    classifier.fit(feed.documents(records), labels)
    if arguments.plot is not None:
        title = f"{counted(len(evaluation.truth), f'held-out {source.noun}')}"
        figure = charts.of_confusion(evaluation.confusion(list(sizes)), list(sizes), title)
        outputs.write_chart(figure, arguments.plot)
    classifier.save(arguments.model)

    top = {} if settings.is_hashed else leading_terms.of_classifier(classifier, arguments.top)
    values: dict[str, Any] = {"records": len(labels), "held_out": len(evaluation.truth)}
    values |= {"by": by, "column": feed.column, **evaluation.summary(), **written}
    values["threshold"] = classifier.threshold_
    values["labels"] = {
        label: {"records": sizes[label], **scores}
        | {"terms": [{"term": term, "score": score} for term, score in top.get(label, ())]}
        for label, scores in evaluation.by_label(list(sizes)).items()
    }
    return Report(_training_text(values, source.noun, arguments.precision), values)


def _vectorizer_to_train(settings: Settings, is_git: bool) -> AnyVectorizer | None:
    """None leaves the choice to the classifier. Commits' prefixes are hidden under any settings."""
    if not settings.choose_a_vectorizer:
        return preset("commits") if is_git else None
    vectorizer: AnyVectorizer = settings.new_vectorizer()
    is_bare = is_git and not isinstance(vectorizer, CommitVectorizer)
    return CommitVectorizer.around(vectorizer) if is_bare else vectorizer


def _chosen(records: Records, rows: Sequence[int]) -> Records:
    def of(column: list[Any]) -> list[Any]:
        return [column[row] for row in rows]

    beside = {name: of(column) for name, column in records.beside.items()}
    return records._replace(texts=of(records.texts), labels=of(records.labels), beside=beside)


def _evaluate(
    classifier: TextClassifier, feed: Feed, records: Records, is_held_out: list[bool]
) -> Evaluation:
    unseen = _chosen(records, list(compress(range(len(is_held_out)), is_held_out)))
    seen = _chosen(records, [row for row, is_out in enumerate(is_held_out) if not is_out])
    if not unseen.labels or len(set(seen.labels)) < 2:
        return Evaluation([], [], [])
    with warnings.catch_warnings(action="ignore"):  # the fit on all records will give the same
        classifier.fit(feed.documents(seen), seen.labels)
    probabilities = classifier.predict_proba(feed.documents(unseen))
    likeliest = classifier.classes_[probabilities.argmax(axis=1)].tolist()
    return Evaluation(unseen.labels, likeliest, _answers(classifier, probabilities))


def _answers(classifier: TextClassifier, probabilities: Any) -> list[Any]:
    """What `predict` gives, without reading the documents again."""
    likeliest = classifier.classes_[probabilities.argmax(axis=1)].astype(object)
    likeliest[probabilities.max(axis=1) < classifier.threshold_] = None
    return list(likeliest)


def _training_text(values: dict[str, Any], noun: str, precision: float | None) -> str:
    def percent(share: float | None, digits: int = 1) -> str:
        return "-" if share is None else f"{share:.{digits}%}"

    origin = "" if values["column"] is None else f" from the column {values['column']!r}"
    lines = [f"{counted(values['records'], noun)}{origin}, labelled by {values['by']!r}"]
    if values["accuracy"] is None:
        lines.append(f"There are too few {noun}s to hold some out, so accuracy is not known.")
    else:
        held_out = counted(values["held_out"], noun)
        lines += [
            f"Held out: {f'the newest {held_out}' if noun == 'commit' else held_out}",
            f"Accuracy: {percent(values['accuracy'])}, against "
            f"{percent(values['majority_accuracy'])} for the majority label, "
            f"{values['majority_label']!r}",
            f"Coverage: {percent(values['coverage'])} answered",
        ]
        if precision is None:
            lines[-1] += " (--precision trades coverage for fewer wrong answers)"
        elif values["coverage"]:
            right = percent(values["answered_accuracy"])
            lines[-1] += f", and {right} of those right (--precision {precision:g})"
    table = text_table(
        ("label", f"{noun}s", "precision", "recall"),
        [
            (label, f"{row['records']:,}", percent(row["precision"], 0), percent(row["recall"], 0))
            for label, row in values["labels"].items()
        ],
    )
    terms = (
        ", ".join(visible(found["term"]) for found in row["terms"])
        for row in values["labels"].values()
    )
    lines += ["", *map("{}  {}".format, table.split("\n"), ["top terms", *terms], strict=True), ""]
    lines.append(f"Trained on all {values['records']:,}, and wrote the model to {values['model']}")
    if values["plot"] is not None:
        lines.append(f"Wrote the confusion matrix to {values['plot']}")
    return "\n".join(printable(line.rstrip()) for line in lines)


def predict(arguments: Namespace) -> Report | None:
    """Give each record of INPUT its label and confidence, with a model from `train`."""
    settings = Settings(arguments)
    is_watched = rows.go_to_a_terminal(arguments.output, arguments.json)  # and ids say little
    source = open_input(arguments, settings, wants_ids=True, wants_first_lines=is_watched)
    outputs.check({"output": arguments.output}, [source], arguments.config, arguments.model)
    classifier = settings.saved_model(TextClassifier, "`train`")
    feed, n_unsure = Feed(source, classifier.vectorizer_, keeps=False), 0

    def batches() -> Iterator[rows.Batch]:
        nonlocal n_unsure
        for number, records in enumerate(feed.batches()):
            if number == 0 and PATHS in source.reading.beside and PATHS not in records.beside:
                warnings.warn(
                    f"The model also reads a commit's changed paths, which {source.name} lacks, so "
                    "it is less accurate here than `train` measured.",
                    stacklevel=1,
                )
            labels, confidences = _predictions(classifier, feed.documents(records))
            n_unsure += labels.count(None)
            batch = {"id": records.ids, "label": labels, "confidence": confidences}
            yield batch | {"text": records.first_lines} if is_watched else batch

    def summary() -> Report:
        text = f"Labelled {counted(feed.n_records - n_unsure, source.noun)}"
        text += f", and left {n_unsure:,} without a label as too unsure" if n_unsure else ""
        return Report(text, {"records": feed.n_records, "unsure": n_unsure})

    return write_rows(batches(), arguments, summary)


def _predictions(classifier: TextClassifier, documents: Any) -> tuple[list[Any], list[Any]]:
    """Each document's label, or None, and the probability of its likeliest one.

    Only Python makes the other two kinds of classifier: one of several labels to a document, and
    a converted one that has no probabilities.
    """
    model = classifier._model
    if model.calibration.curve is None:
        labels = np.asarray(classifier.predict(documents)).tolist()
        return labels, [None] * len(labels)
    probabilities = classifier.predict_proba(documents)
    confidences = probabilities.max(axis=1).round(rows.SCORE_DIGITS).tolist()
    if model.is_multi_label:
        joined = (", ".join(map(str, labels)) for labels in classifier.predict(documents))
        return [labels or None for labels in joined], confidences
    return _answers(classifier, probabilities), confidences
