import csv
import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

from tfidf_cy import TextClassifier, TfidfVectorizer, load
from tfidf_cy.cli import charts
from tfidf_cy.cli.evaluation import Evaluation, random_fifth

WORDS = {"bug": ["leak", "crash", "hang"], "docs": ["typo", "guide", "manual"]}
LABELS = ["bug"] * 15 + ["docs"] * 10
TEXTS = [f"{WORDS[label][n % 3]} in part{n}" for n, label in enumerate(LABELS)]
TABLE = "text,label\n" + "".join(map("{},{}\n".format, TEXTS, LABELS, strict=True))


@pytest.fixture
def train(cli):
    return "train", cli.file("a.csv", TABLE), "--model", "m.npz"


def test_train_reports_on_held_out_rows_and_saves_a_model_of_all(cli, train):
    result = cli.json(*train, "-k", 3)
    assert (result["records"], result["held_out"], result["coverage"]) == (25, 5, 1)
    assert (result["accuracy"], result["majority_accuracy"]) == (1, 0.6)
    for label, row in result["labels"].items():
        assert (row["records"], row["precision"], row["recall"]) == (LABELS.count(label), 1, 1)
        assert [found["term"].split()[0] in WORDS[label] for found in row["terms"]] == [True] * 3
    expected = TextClassifier().fit(TEXTS, LABELS)
    np.testing.assert_array_equal(load("m.npz").coef_, expected.coef_)


def test_train_as_people_read_it(cli, train):
    lines = cli(*train, "--vectorizer", "count", "--precision", 0.5, "-k", 1).out.splitlines()
    assert lines[:6] == [
        "25 records from the column 'text', labelled by 'label'",
        "Held out: 5 records",
        "Accuracy: 100.0%, against 60.0% for the majority label, 'bug'",
        "Coverage: 100.0% answered, and 100.0% of those right (--precision 0.5)",
        "",
        "label  records  precision  recall  top terms",
    ]
    assert re.fullmatch(r"bug +15 +100% +100%  (leak|crash|hang)", lines[6])
    assert lines[-1] == "Trained on all 25, and wrote the model to m.npz"


def test_labels_that_cannot_be_learnt_get_a_low_accuracy(cli):
    chance = random.Random(1)
    rows = [f"word{n},{chance.choice('abcd')}\n" for n in range(50)]
    cli.file("a.csv", "text,label\n" + "".join(rows * 2))  # a copy would give each one away
    assert cli.json("train", "a.csv", "--model", "m.npz", "--n-features", 4096)["accuracy"] < 0.6


def test_a_fifth_of_each_label_is_held_out():
    is_held_out = np.array(random_fifth(TEXTS, LABELS))
    assert sorted(np.array(LABELS)[is_held_out]) == ["bug"] * 3 + ["docs"] * 2


def test_the_measures():
    results = Evaluation(list("aaab"), list("aabb"), ["a", None, "b", "b"])
    assert results.summary() == {
        "accuracy": 3 / 4,
        "majority_label": "a",
        "majority_accuracy": 3 / 4,
        "coverage": 3 / 4,
        "answered_accuracy": 2 / 3,
    }
    assert results.by_label("abc") == {
        "a": {"held_out": 3, "precision": 1, "recall": 1 / 3},
        "b": {"held_out": 1, "precision": 1 / 2, "recall": 1},
        "c": {"held_out": 0, "precision": None, "recall": None},
    }
    assert results.confusion("ab").tolist() == [[1, 1, 1], [0, 1, 0]]


def test_too_few_rows_give_a_model_and_no_accuracy(cli):
    cli.file("notes/bug/1", "leak")
    cli.file("notes/docs/2", "typo")
    assert "too few records" in cli("train", "notes", "--model", "m.npz").out
    rows = cli.json("predict", "notes", "--model", "m.npz")["rows"]
    assert [(row["id"], row["label"]) for row in rows] == [("bug/1", "bug"), ("docs/2", "docs")]


def test_what_train_refuses(cli, train, monkeypatch):
    assert "no labels" in cli.error("train", cli.file("a.txt", "a"), *train[2:], status=2)
    assert "Pass --by one of" in cli.error("train", cli.file("b.csv", "text,k\na,b"), *train[2:])
    assert "from 0 to 1" in cli.error(*train, "--precision", 80, status=2)
    pytest.importorskip("matplotlib")
    monkeypatch.setattr(charts, "MAX_LABELS", 1)
    assert "1 labels at most" in cli.error(*train, "--plot", "a.png")
    assert not Path("m.npz").exists()


@pytest.mark.slow
def test_the_confusion_matrix(cli):
    pytest.importorskip("matplotlib")
    cli.file("a.csv", TABLE.replace("docs", r"$\nonsense$"))
    cli.json("train", "a.csv", "--model", "m.npz", "--plot", "c.svg")
    assert all(text in Path("c.svg").read_text("utf-8") for text in ("True label", "nonsense"))


def test_predict_gives_the_librarys_answers(cli):
    texts, labels = [*TEXTS, *["unclear"] * 10], [*LABELS, *["bug", "docs"] * 5]
    classifier = TextClassifier(TfidfVectorizer(), precision=0.95).fit(texts, labels)
    classifier.save("m.npz")
    new = ["a leak", "unclear", "", "a typo"]
    rows = cli.json("predict", "-", "--model", "m.npz", stdin="\n".join(new))["rows"]
    assert [row["id"] for row in rows] == [1, 2, 3, 4]
    assert [row["label"] for row in rows] == classifier.predict(new).tolist()
    assert (rows[0]["label"], rows[1]["label"]) == ("bug", None)
    confidences = [row["confidence"] for row in rows]
    np.testing.assert_allclose(confidences, classifier.predict_proba(new).max(axis=1), atol=1e-6)
    summary = cli.json(
        "predict", cli.file("a", "leak\nunclear"), "--model", "m.npz", "--output", "o.csv"
    )
    assert summary == {"records": 2, "unsure": 1, "output": "o.csv"}


def test_predict_on_a_terminal_shows_each_text_and_a_summary(cli, train, monkeypatch):
    cli.json(*train)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    _, out, err = cli("predict", "-", "--model", "m.npz", stdin="a leak")
    assert re.fullmatch(r"id  label  confidence  text\n1   bug    [\d.]+ +a leak\n", out)
    assert err == "Labelled 1 record\n"


def test_an_input_that_fails_is_not_blamed_on_the_output(cli, train, monkeypatch):
    def fail(stream):
        raise OSError(5, "Input/output error")

    cli.json(*train)
    monkeypatch.setattr("tfidf_cy.cli.readers.streams.byte_blocks", fail)
    message = cli.error("predict", *train[1:], "--output", "o.csv")
    assert message.endswith("error: a.csv: Input/output error.\n")


def test_predict_with_models_that_only_python_makes(cli):
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    from tfidf_cy import Block, UnionVectorizer, from_sklearn

    def predicted(classifier):
        classifier.save("m.npz")
        cli.file("a.csv", "text,Other\nleak,typo\n")
        return cli("predict", "a.csv", "--model", "m.npz").out.split("\t")

    tags = [[label, "any"] for label in LABELS[1:]]
    assert predicted(TextClassifier().fit(TEXTS, [[], *tags]))[1] == "any, bug"
    pipeline = make_pipeline(TfidfVectorizer(), LinearSVC()).fit(
        TEXTS, [k == "bug" for k in LABELS]
    )
    assert predicted(from_sklearn(pipeline)) == ["1", "True", "-\n"]
    union = UnionVectorizer([Block("o", TfidfVectorizer(), column="other")])
    assert predicted(TextClassifier(union).fit({"other": TEXTS}, LABELS))[1] == "docs"
    assert "reads other" in cli.error(
        "predict", "a.csv", "--model", "m.npz", "--column", "text", status=2
    )


def test_other_commands_take_a_classifier(cli, train):
    cli.json(*train)
    classifier = load("m.npz")
    assert (
        cli.json("explain", "a leak", "--model", "m.npz") == classifier.explain("a leak").to_dict()
    )
    assert "leak" in cli("terms", "--model", "m.npz", "-k", 5).out
    shape = cli.json("transform", "a.csv", "--model", "m.npz", "--matrix", "x.npz")["shape"]
    assert shape == [25, classifier.coef_.shape[1]]
    cli.json("fit", "a.csv", "--model", "v.npz")
    assert "what `train` saves" in cli.error("predict", "a.csv", "--model", "v.npz")


def test_the_labels_cannot_be_the_text(cli):
    table = cli.file("t.csv", "text,label\nfix a leak,bug\nadd a flag,feature\n")
    flags = "--column", "text", "--column", "Label", "--model", "m.npz"
    assert "give them away" in cli.error("train", table, *flags, status=2)


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--preset", "software")])
def test_a_repository_is_labelled_by_type_and_its_prefixes_are_hidden(cli, repo, flags):
    pytest.importorskip("Stemmer")
    types = [{"bug": "fix", "docs": "docs"}[label] for label in LABELS]
    commits = [repo.described(f"{t}(core): {text}") for t, text in zip(types, TEXTS, strict=True)]
    newest = [repo.described(f"feat: option {n}") for n in range(6)]
    head = repo.add([*commits, *newest, repo.described("release 1.0")])
    outcome = cli("train", "repo", "--model", "m.npz", "--json", *flags)
    assert "without a Conventional Commits type are left out: 1" in outcome.err
    result = json.loads(outcome.out)
    assert (result["held_out"], result["majority_label"], result["accuracy"]) == (6, "feat", 0)
    assert not any("core" in name for name in load("m.npz").vectorizer_.get_feature_names())
    cli.json("predict", "repo", "--model", "m.npz", "--output", "o.csv")
    with open("o.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (rows[0]["id"], rows[1]["label"], len(rows)) == (head, "feat", 32)
    typed, bare = cli.json("predict", "-", "--model", "m.npz", stdin="feat: a typo\na typo")["rows"]
    assert typed | {"id": 2} == bare
    explain = "explain", "--model", "m.npz"
    assert cli.json(*explain, "feat: a typo") == cli.json(*explain, "a typo")


@pytest.mark.slow
def test_the_changed_paths_are_read(cli, repo):
    pytest.importorskip("Stemmer")
    kinds = [("docs", "manual"), ("test", "checks")] * 15
    repo.add(
        repo.described(f"{kind}: update it", files={f"{folder}/{n}": "1"})
        for n, (kind, folder) in enumerate(kinds)
    )
    assert cli.json("train", "repo", "--model", "m.npz")["accuracy"] == 1
    rows = cli.json("predict", "repo", "HEAD~2..", "--model", "m.npz")["rows"]
    assert [row["label"] for row in rows] == ["test", "docs"]
    assert "changed paths" in cli("predict", "-", "--model", "m.npz", stdin="update it").err
