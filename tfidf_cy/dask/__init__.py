"""Fits, transforms, predicts and searches over a Dask bag or dataframe, as one process would.

This package only builds graphs; Dask schedules them, moves the data and repeats lost work. Dask
runs as many tasks at once as a worker has threads, so each task here keeps to one.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._engine.fit.term_counts import TermCounts
from tfidf_cy._support import checks
from tfidf_cy.errors import MissingExtraError
from tfidf_cy.estimators._base.vocabulary import VocabularyVectorizer
from tfidf_cy.estimators.classifier import TextClassifier
from tfidf_cy.estimators.index import Hits, TextIndex
from tfidf_cy.estimators.union import AnyVectorizer

try:
    import dask  # noqa: F401  # by itself, since its submodules may be cached without it
    from dask.array.core import Array
except ImportError as error:
    raise MissingExtraError.naming("tfidf_cy.dask", "dask", "dask") from error

from tfidf_cy.dask._fitting import Partitions
from tfidf_cy.dask._mapping import map_partitions

__all__ = ["count_terms", "fit", "predict", "search", "transform"]


def fit[V: AnyVectorizer](vectorizer: V, texts: Any) -> V:
    """Fit the vectorizer now, as its own `fit` would on all the documents, and return it.

    With word n-grams and `min_df` or `max_features`, the texts are read once for each length.

    >>> import dask.bag
    >>> from tfidf_cy import TfidfVectorizer
    >>> texts = dask.bag.from_sequence(["fix bug", "add test", "fix test"], npartitions=2)
    >>> fit(TfidfVectorizer(min_df=2), texts).get_feature_names()
    ['fix', 'test']
    """
    _require(vectorizer, AnyVectorizer, "vectorizer", "a tfidf_cy vectorizer")
    vectorizer.fit(Partitions(texts))
    return vectorizer


def count_terms(vectorizer: VocabularyVectorizer, texts: Any) -> TermCounts:
    """The unpruned counts of all the documents, to add to others or to fit many settings from.

    >>> import dask.bag
    >>> from tfidf_cy import TfidfVectorizer
    >>> count_terms(TfidfVectorizer(), dask.bag.from_sequence(["fix bug", "fix test"]))
    <TermCounts of 3 terms in 2 documents>
    """
    _require(vectorizer, VocabularyVectorizer, "vectorizer", "a vectorizer that has count_terms")
    return vectorizer.count_terms(Partitions(texts))


def transform(vectorizer: AnyVectorizer, texts: Any) -> Array:
    """A lazy array with a CSR block for each partition, from the model as it is now.

    >>> import dask.bag
    >>> from tfidf_cy import CountVectorizer
    >>> texts = dask.bag.from_sequence(["fix bug", "fix fix"], npartitions=2)
    >>> transform(CountVectorizer().fit(["fix bug"]), texts).compute().toarray()
    array([[1, 1],
           [0, 2]])
    """
    _require(vectorizer, AnyVectorizer, "vectorizer", "a tfidf_cy vectorizer")
    return map_partitions("transform", vectorizer, _rows, texts)[0]


def predict(classifier: TextClassifier, texts: Any) -> Array:
    """A lazy array of each document's label or, if it is multi-label, of its list of labels.

    >>> import dask.bag
    >>> from tfidf_cy import TextClassifier
    >>> classifier = TextClassifier().fit(["fix crash", "add flag"], ["bug", "feature"])
    >>> predict(classifier, dask.bag.from_sequence(["a crash", "a flag"])).compute().tolist()
    ['bug', 'feature']
    """
    _require(classifier, TextClassifier, "classifier", "a TextClassifier")
    return map_partitions("predict", classifier, _labels, texts)[0]


def search(index: TextIndex, queries: Any, k: int = 10, min_score: float = 0.0) -> Hits:
    """The Hits of `index.search`, as two lazy arrays. Compute them together to search only once.

    >>> import dask.bag
    >>> from tfidf_cy import TextIndex
    >>> index = TextIndex().fit(["fix crash", "add flag"])
    >>> rows, scores = dask.compute(*search(index, dask.bag.from_sequence(["flag", "fix"]), k=1))
    >>> rows.tolist()
    [[1], [0]]
    """
    _require(index, TextIndex, "index", "a TextIndex")
    lazy: Any = map_partitions("search", index, partial(_hits, k=k, min_score=min_score), queries)
    return Hits(*lazy)


def _require(value: object, kind: Any, name: str, expected: str) -> None:
    if not isinstance(value, kind):
        raise checks.refuse(name, expected, value)


def _rows(vectorizer: AnyVectorizer, documents: Any) -> tuple[Any]:
    return (vectorizer.transform(documents),)


def _labels(classifier: TextClassifier, documents: Any) -> tuple[NDArray[Any]]:
    labels = classifier.predict(documents)
    return (np.fromiter(labels, object, len(labels)) if isinstance(labels, list) else labels,)


def _hits(index: TextIndex, queries: Any, k: int, min_score: float) -> Hits:
    # Under input="tokens", `search` would take an empty list for one query.
    return index.search(iter(queries) if isinstance(queries, list) else queries, k, min_score)
