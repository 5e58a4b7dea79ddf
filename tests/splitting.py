"""For the tests that a corpus read in pieces gives the model of one `fit`."""

import pickle
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from tfidf_cy import Bm25Vectorizer, CountVectorizer, TfidfError, TfidfVectorizer

needs_stemmer = pytest.mark.skipif(not find_spec("Stemmer"), reason="needs PyStemmer")

# Few words, so that n-grams repeat and counts tie. `null_pointer` is also a bigram with "_".
WORDS = ["null", "pointer", "null_pointer", "fix", "Fixes", "fixed", "the", "leak", "leaks", "a"]
WORDS += ["café", "cafe\u0301", "память"]
documents = st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join)
corpora = st.lists(documents, max_size=14)

VECTORIZERS = [
    pytest.param(TfidfVectorizer, {}, id="defaults"),
    pytest.param(CountVectorizer, {"binary": True, "max_features": 4}, id="binary"),
    pytest.param(
        TfidfVectorizer,
        {"ngram_range": (1, 3), "min_df": 2, "max_df": 0.7, "max_features": 9},
        id="pruned-ngrams",
    ),
    pytest.param(
        TfidfVectorizer,
        {"ngram_range": (2, 3), "stop_words": "english", "dtype": np.float32},
        id="no-unigrams",
    ),
    pytest.param(
        TfidfVectorizer,
        {"ngram_range": (1, 3), "ngram_separator": "_", "min_df": 2},
        id="underscores",
    ),
    pytest.param(
        TfidfVectorizer,
        {"stemmer": "english", "ngram_range": (1, 2), "max_features": 8},
        id="stemmed",
        marks=needs_stemmer,
    ),
    pytest.param(TfidfVectorizer, {"analyzer": "char", "ngram_range": (2, 3)}, id="char"),
    pytest.param(
        TfidfVectorizer, {"analyzer": "char_wb", "ngram_range": (3, 4), "min_df": 2}, id="char_wb"
    ),
    pytest.param(TfidfVectorizer, {"tokenizer": "software", "sublinear_tf": True}, id="software"),
    pytest.param(Bm25Vectorizer, {"ngram_range": (1, 2), "min_df": 2}, id="bm25"),
    pytest.param(
        Bm25Vectorizer,
        {"vocabulary": ["null pointer", "unseen", "cafe\u0301", "fix"], "ngram_range": (1, 2)},
        id="given-vocabulary",
    ),
]
each_vectorizer = pytest.mark.parametrize(("kind", "settings"), VECTORIZERS)


@st.composite
def splits(draw):
    """A corpus, and the same documents shuffled into parts, of which some may be empty."""
    corpus = draw(corpora)
    parts = [[] for _ in range(draw(st.integers(1, 5)))]
    for document in draw(st.permutations(corpus)):
        parts[draw(st.integers(0, len(parts) - 1))].append(document)
    return corpus, parts


def make_corpus(n_documents, seed=0):
    """Documents of common words and of rare ones."""
    random = np.random.default_rng(seed)
    words = np.array(WORDS + [f"word{number}" for number in range(2000)])
    drawn = words[random.zipf(1.3, (n_documents, 10)) % len(words)].tolist()
    return [" ".join(row[: 10 - index % 11]) for index, row in enumerate(drawn)]


def bits(matrix):
    arrays = matrix.data, matrix.indices, matrix.indptr
    return matrix.format, matrix.shape, [(array.dtype, array.tobytes()) for array in arrays]


def fingerprint(vectorizer):
    """All that a fit decides: the columns, the rows of some text, and the saved file."""
    with tempfile.TemporaryDirectory() as folder:
        vectorizer.save(path := Path(folder, "model.npz"))
        saved = path.read_bytes()
    rows = vectorizer.transform([" ".join(WORDS), *WORDS, "null pointer leak leak"])
    return vectorizer.get_feature_names(), bits(rows), saved


def outcome(fit):
    """The fingerprint of what `fit()` returns, or the class of its error."""
    try:
        return fingerprint(fit())
    except TfidfError as error:
        return type(error)


def through_pickle(value):
    return pickle.loads(pickle.dumps(value))
