import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from scipy.sparse import load_npz

from tfidf_cy import CountVectorizer, load
from tfidf_cy.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Command:
    """Runs `tfidf-cy` in this process, in an empty folder."""

    def __init__(self, capsys, monkeypatch):
        self.capsys, self.monkeypatch = capsys, monkeypatch

    def __call__(self, *arguments, stdin=None):
        if stdin is None:
            status = main(list(map(str, arguments)))
        else:
            with open(self.file("redirected", stdin), encoding="utf-8") as file:
                self.monkeypatch.setattr("sys.stdin", file)
                status = main(list(map(str, arguments)))
        return Outcome(status, *self.capsys.readouterr())

    def file(self, name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def json(self, *arguments, **options):
        outcome = self(*arguments, "--json", **options)
        assert (outcome.status, outcome.err) == (0, "")
        return json.loads(outcome.out)

    def error(self, *arguments, status=1, **options):
        """The one line that a failure prints."""
        outcome = self(*arguments, **options)
        assert (outcome.status, outcome.out) == (status, "")
        assert outcome.err.startswith("tfidf-cy: error: ")
        assert outcome.err.count("\n") == 1
        return outcome.err

    def assert_reads(self, documents, *arguments, warning=None, **options):
        """Compares character n-grams, which tell apart texts that have the same words."""
        settings = "--vectorizer count --analyzer char --ngram-range 1 3 --no-lowercase"
        outputs = "--model .model --matrix .matrix"
        outcome = self("fit", *settings.split(), *outputs.split(), *arguments, **options)
        assert outcome.status == 0, outcome.err
        assert outcome.err == "" if warning is None else warning in outcome.err
        reference = CountVectorizer(analyzer="char", ngram_range=(1, 3), lowercase=False)
        expected = reference.fit_transform(documents).toarray()
        assert load(".model").get_feature_names() == reference.get_feature_names()
        np.testing.assert_array_equal(load_npz(".matrix").toarray(), expected)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return Command(capsys, monkeypatch)
