"""From labelled text to a model and to labels, against scikit-learn's pipeline and fastText."""

import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from benchmarks.classifying import BIGRAMS, N_SINGLE_TEXTS, labelled, million_texts
from sklearn.feature_extraction.text import TfidfVectorizer as TheirVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from harness import rows
from harness.rows import WHOLE_JOB, Disagreement, Row
from harness.timing import best_time, median_latency, rival_time, timed
from tfidf_cy import TextClassifier, TfidfVectorizer, preset

PIPELINE = "scikit-learn with LinearSVC"
LEAST_AGREEMENT = 0.99  # the solvers stop near the same minimum, so a close call can differ
N_SAMPLED = 5000  # of the rows, for a rival that is slow on 200 labels
FASTTEXT = {"epoch": 25, "wordNgrams": 2, "thread": 2, "verbose": 0}


def _ours() -> TextClassifier:
    return TextClassifier(TfidfVectorizer(**BIGRAMS))


def _theirs(vectorizer: Any = None) -> Any:
    return make_pipeline(vectorizer or TheirVectorizer(**BIGRAMS), LinearSVC(C=0.5))


def _require_same_labels(ours: Any, theirs: Any) -> None:
    if (agreement := np.mean(ours == np.asarray(theirs, object))) < LEAST_AGREEMENT:
        raise Disagreement(f"only {agreement:.1%} of the predictions are LinearSVC's")


@cache
def _fitted(folder: Path | None, n_labels: int | None = None, limit: int | None = None) -> Any:
    """Both models, checked against each other, and the time of their fit."""
    texts, labels = (column[:limit] for column in labelled(folder, n_labels))
    their_time, theirs = rival_time(lambda: _theirs().fit(texts, labels))
    ours = _ours().fit(texts, labels)
    _require_same_labels(ours.predict(texts), theirs.predict(texts))
    return ours, theirs, their_time


def train(folder: Path | None) -> Iterator[Row]:
    our_time = best_time(lambda: _ours().fit(*labelled(folder)))
    yield rows.speedup(WHOLE_JOB, "train", our_time, PIPELINE, _fitted(folder)[2], 15)


def train_defects(folder: Path | None) -> Iterator[Row]:
    texts, labels = labelled(folder)
    their_time, theirs = rival_time(lambda: _theirs(preset("defects")).fit(texts, labels))
    ours = TextClassifier(preset("defects"))
    our_time = best_time(lambda: ours.fit(texts, labels))
    _require_same_labels(ours.predict(texts), theirs.predict(texts))
    yield rows.speedup(WHOLE_JOB, "train-defects", our_time, "LinearSVC", their_time, 6)


def predict(folder: Path | None) -> Iterator[Row]:
    (ours, theirs, _), (texts, _) = _fitted(folder), labelled(folder)
    their_time, _ = rival_time(partial(theirs.predict, texts))
    our_time = best_time(partial(ours.predict, texts))
    yield rows.speedup(WHOLE_JOB, "predict", our_time, PIPELINE, their_time, 30)
    times = [median_latency(model.predict, texts[:N_SINGLE_TEXTS]) for model in (ours, theirs)]
    yield rows.speedup(WHOLE_JOB, "predict-one", times[0], PIPELINE, times[1], 150)


def fasttext(folder: Path | None) -> Iterator[Row]:
    """Both learn from four fifths of the texts, and are scored on the last."""
    import fasttext

    texts, labels = labelled(folder)
    cut, lines = len(texts) * 4 // 5, [" ".join(text.lower().split()) for text in texts]
    marked = [f"__label__{label}" for label in labels]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "train.txt")
        path.write_text(
            "".join(map("{} {}\n".format, marked[:cut], lines[:cut], strict=True)), "utf-8"
        )
        their_time, theirs = rival_time(lambda: fasttext.train_supervised(str(path), **FASTTEXT))
    answers = [answer for (answer,) in theirs.predict(lines[cut:])[0]]
    their_accuracy = np.mean(np.array(answers) == marked[cut:])
    ours = _ours()
    our_time = best_time(lambda: ours.fit(texts[:cut], labels[:cut]))
    accuracy = ours.score(texts[cut:], labels[cut:])
    note = f"{accuracy:.1%} right against {their_accuracy:.1%}"
    row = rows.speedup("classifying", "train", our_time, "fastText", their_time, 10)
    yield row._replace(note=note, verdict=row.verdict if accuracy > their_accuracy else "short")
    our_time = median_latency(ours.predict, texts[:N_SINGLE_TEXTS])
    their_time = median_latency(theirs.predict, lines[:N_SINGLE_TEXTS])
    yield rows.comparison("classifying", "predict-one", our_time, "fastText", their_time)


def shapes(folder: Path | None) -> Iterator[Row]:
    for name, n_labels, limit in (
        ("2 labels", 2, None),
        (f"200 labels, {N_SAMPLED:,} texts", 200, N_SAMPLED),
        ("100 texts", None, 100),
    ):
        ours, theirs, their_time = _fitted(folder, n_labels, limit)
        texts, labels = (column[:limit] for column in labelled(folder, n_labels))
        our_time = best_time(partial(_ours().fit, texts, labels))
        yield rows.comparison(name, "train", our_time, PIPELINE, their_time)
        our_time = best_time(partial(ours.predict, texts), seconds=0.1)
        their_time, _ = rival_time(partial(theirs.predict, texts))
        yield rows.comparison(name, "predict", our_time, PIPELINE, their_time)


def million(folder: Path | None) -> Iterator[Row]:
    """Against our own time on the first fiftieth, scaled: the rival would take minutes."""
    texts, labels = million_texts(folder)
    part = len(texts) // 50
    small = _ours()
    part_time = best_time(partial(small.fit, texts[:part], labels[:part]))
    whole_time, large = timed(partial(_ours().fit, texts, labels))
    unseen = texts[-part:], labels[-part:]
    if large.score(*unseen) <= small.score(*unseen):
        raise Disagreement("a million texts taught it no more than a fiftieth of them")
    yield rows.comparison("a million texts", "train", whole_time, "50 small fits", 50 * part_time)


MEASUREMENTS = {
    "train": train,
    "train-defects": train_defects,
    "predict": predict,
    "fasttext": fasttext,
    "shapes": shapes,
    "million": million,
}
