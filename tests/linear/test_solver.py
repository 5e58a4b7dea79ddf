"""The SVMs are LinearSVC's, whatever the threads, the instruction set and the storage."""

import signal
import time

import numpy as np
import pytest
from labelled import labelled_texts, multi_labelled_texts
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from tfidf_cy import (
    Bm25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    TextClassifier,
    TfidfVectorizer,
)
from tfidf_cy._core.linear.scorer import PIECE_LENGTH
from tfidf_cy._core.linear.solver import WIDTHS
from tfidf_cy._core.support import simd
from tfidf_cy._engine.linear import tables, training
from tfidf_cy.errors import ParameterError

# One for each width of vector, and one that takes a second group of labels.
LABEL_COUNTS = [2, 3, WIDTHS[1] + 1, WIDTHS[2] + 2]


def assert_same_weights(ours, coefficients, intercepts):
    np.testing.assert_allclose(ours.coef_, coefficients, atol=5e-3)
    np.testing.assert_allclose(ours.intercept_, intercepts, atol=5e-3)


def linear_svc(**parameters):
    return LinearSVC(tol=1e-8, dual=False, **{"C": 0.5} | parameters)


@pytest.mark.parametrize("n_labels", LABEL_COUNTS)
def test_weights_are_linear_svcs(n_labels):
    texts, labels = labelled_texts(40, n_labels)
    ours = TextClassifier(TfidfVectorizer(ngram_range=(1, 2))).fit(texts, labels)
    theirs = linear_svc().fit(ours.vectorizer_.transform(texts), labels)
    assert_same_weights(ours, theirs.coef_, theirs.intercept_)


@pytest.mark.parametrize("n_labels", [2, 3])
@pytest.mark.parametrize("class_weight", [None, "balanced", {"label000": 4, "label001": 0.5}])
def test_class_and_sample_weights_act_as_in_linear_svc(n_labels, class_weight):
    texts, labels = labelled_texts(30, n_labels)
    labels[:8] = ["label001"] * 8
    sample_weight = np.arange(30) % 4
    ours = TextClassifier(TfidfVectorizer(), C=0.8, class_weight=class_weight)
    ours.fit(texts, labels, sample_weight)
    theirs = linear_svc(C=0.8, class_weight=class_weight)
    theirs.fit(ours.vectorizer_.transform(texts), labels, sample_weight)
    assert_same_weights(ours, theirs.coef_, theirs.intercept_)


@pytest.mark.parametrize("n_labels", [2, 4])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_several_labels_are_one_svm_each(n_labels, class_weight):
    texts, labels = multi_labelled_texts(24, n_labels)
    ours = TextClassifier(TfidfVectorizer(), class_weight=class_weight).fit(texts, labels)
    theirs = OneVsRestClassifier(linear_svc(class_weight=class_weight))
    theirs.fit(ours.vectorizer_.transform(texts), MultiLabelBinarizer().fit_transform(labels))
    parts = theirs.estimators_
    assert_same_weights(ours, [p.coef_[0] for p in parts], [p.intercept_[0] for p in parts])


@pytest.mark.parametrize(
    "vectorizer",
    [
        CountVectorizer(),
        Bm25Vectorizer(),
        HashingVectorizer(n_features=64),
        TfidfVectorizer(vocabulary=["own0x0", "own1x0", "unseen"]),
    ],
    ids=repr,
)
def test_any_vectorizer_will_do(vectorizer):
    texts, labels = labelled_texts(24, 3)
    ours = TextClassifier(vectorizer).fit(texts, labels)
    theirs = linear_svc().fit(ours.vectorizer_.transform(texts), labels)
    assert_same_weights(ours, theirs.coef_, theirs.intercept_)


@pytest.mark.slow
def test_a_large_fit_stops_within_a_thousandth_of_the_objective():
    texts, labels = labelled_texts(20_000, 5)
    ours = TextClassifier(TfidfVectorizer(ngram_range=(1, 2))).fit(texts, labels)
    matrix = ours.vectorizer_.transform(texts)
    signs = np.where(np.array(labels)[:, None] == ours.classes_, 1, -1)

    def objectives(model):
        losses = np.maximum(0, 1 - signs * (matrix @ model.coef_.T + model.intercept_)) ** 2
        return ((model.coef_**2).sum(axis=1) + model.intercept_**2) / 2 + 0.5 * losses.sum(axis=0)

    np.testing.assert_allclose(objectives(ours), objectives(linear_svc().fit(matrix, labels)), 1e-3)


def results(n_texts, n_labels, **parameters):
    texts, labels = labelled_texts(n_texts, n_labels)
    classifier = TextClassifier(TfidfVectorizer(), **parameters).fit(texts, labels)
    return classifier.coef_.tobytes(), classifier.predict_proba(texts).tobytes()


@pytest.mark.parametrize("n_labels", LABEL_COUNTS)
def test_the_instruction_set_changes_no_bit(instruction_set, n_labels):
    found = results(22, n_labels)
    simd.use("portable")
    assert found == results(22, n_labels)


@pytest.mark.slow
def test_the_threads_change_no_bit():
    assert results(9000, 20, n_threads=1) == results(9000, 20, n_threads=5)


@pytest.mark.parametrize("n_labels", LABEL_COUNTS[1:])
def test_packed_weights_give_the_same_bits(instruction_set, monkeypatch, n_labels):
    dense = results(22, n_labels, C=5)
    monkeypatch.setattr(tables, "DENSE_BYTES", 0)
    assert dense == results(22, n_labels, C=5)


@pytest.mark.parametrize("n_terms", [0, PIECE_LENGTH, 2 * PIECE_LENGTH + 1])
def test_a_row_of_any_length_scores_as_its_matrix_does(n_terms):
    words = [f"term{number}" for number in range(2 * PIECE_LENGTH + 1)]
    texts = [" ".join(words), " ".join(words[::2]), " ".join(words[::3])]
    classifier = TextClassifier(TfidfVectorizer()).fit(texts, [0, 1, 2])
    text = [" ".join(words[:n_terms])]
    expected = classifier.vectorizer_.transform(text) @ classifier.coef_.T + classifier.intercept_
    np.testing.assert_allclose(classifier.decision_function(text), expected, atol=1e-6)


def test_rows_without_terms_of_their_own_take_no_room_in_the_model():
    classifier = TextClassifier(TfidfVectorizer()).fit(["red", "blue"] * 9, ["r", "b"] * 9)
    assert len(classifier._model.weights.table.weights) == 2


def test_a_fit_that_has_not_converged_warns(monkeypatch):
    monkeypatch.setattr(training, "MAX_PASSES", 1)
    with pytest.warns(UserWarning, match="did not converge in 1 passes"):
        TextClassifier(TfidfVectorizer()).fit(*labelled_texts(10, 2))


@pytest.mark.parametrize("C", [1e38, 1e300])
def test_an_overflow_is_an_error(C):
    with pytest.raises(ParameterError, match="too large"):
        TextClassifier(CountVectorizer(), C=C).fit(*labelled_texts(10, 2))


def test_progress_reaches_the_end(capsys):
    TextClassifier(TfidfVectorizer(), progress=True).fit(*labelled_texts(20, 2))
    assert "Training: 100%" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_an_interrupt_ends_every_thread_and_keeps_the_earlier_model(monkeypatch):
    classifier = TextClassifier(TfidfVectorizer(), n_threads=3).fit(["red", "blue"], [0, 1])
    solve = training.Problem._solve

    def solve_for_ever(problem, group, sample_weights, tolerance):
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        return solve(problem, group, sample_weights, 1e-300)

    monkeypatch.setattr(training, "MAX_PASSES", 10**5)
    monkeypatch.setattr(training.Problem, "_solve", solve_for_ever)
    previous, start = signal.signal(signal.SIGALRM, signal.default_int_handler), time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            classifier.fit(*labelled_texts(5000, 3))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert time.monotonic() - start < 10
    assert classifier.predict(["blue"]).tolist() == [1]
