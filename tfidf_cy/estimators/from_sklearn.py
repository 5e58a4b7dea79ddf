"""From scikit-learn's fitted estimators to ours."""

import inspect
from typing import TYPE_CHECKING, Any, cast

from scipy import sparse

from tfidf_cy._core.terms.terms import Terms
from tfidf_cy._engine.model.model import Model
from tfidf_cy._support.checks import refuse
from tfidf_cy.errors import not_fitted
from tfidf_cy.estimators._base.estimator import Estimator
from tfidf_cy.estimators._base.hooks import HOOKS, NGRAM_HOOKS
from tfidf_cy.estimators.count import CountVectorizer
from tfidf_cy.estimators.hashing import HashingVectorizer
from tfidf_cy.estimators.tfidf import TfidfVectorizer
from tfidf_cy.estimators.transformer import TfidfTransformer

if TYPE_CHECKING:
    from tfidf_cy.estimators._base.any_model import AnyModel


def from_sklearn(fitted: Any) -> "AnyModel":  # noqa: UP037  # for inspect.signature
    """Our estimator that does what scikit-learn's does on every text, without a fit.

    Parameters
    ----------
    fitted : estimator
        A text vectorizer or TfidfTransformer gives ours of the same name. A Pipeline of a
        vectorizer, ours or theirs, and a linear classifier or naive Bayes gives a TextClassifier.
        Anything that cannot be reproduced is refused.

    Examples
    --------
    >>> from sklearn.feature_extraction import text
    >>> from_sklearn(text.TfidfVectorizer().fit(["fix bug"])).transform(["bug"]).toarray()
    array([[1., 0.]])
    """
    from sklearn.pipeline import Pipeline

    from tfidf_cy.estimators.from_pipeline import from_pipeline  # the classifier is slow to import

    ours = from_pipeline(fitted, _text_step) if isinstance(fitted, Pipeline) else _text_step(fitted)
    return cast("AnyModel", ours)


def _text_step(fitted: Any) -> Estimator[Any]:
    from sklearn.feature_extraction import text

    kinds = (TfidfVectorizer, CountVectorizer, HashingVectorizer, TfidfTransformer)
    kind = next((kind for kind in kinds if isinstance(fitted, getattr(text, kind.__name__))), None)
    if kind is None:
        raise refuse(
            "fitted", "a scikit-learn text vectorizer, TfidfTransformer or Pipeline", fitted
        )
    stock = getattr(text, kind.__name__)
    if inspect.unwrap(type(fitted).transform) is not inspect.unwrap(stock.transform):
        raise refuse("fitted", "of a class that does not override transform", fitted)
    parameters = {name: getattr(fitted, name) for name in stock().get_params()}
    if kind is TfidfTransformer:
        return _transformer(fitted, TfidfTransformer(**parameters))
    parameters |= _analysis_parameters(fitted, stock)
    if kind is HashingVectorizer:
        return HashingVectorizer(**parameters)
    if not hasattr(fitted, "vocabulary_") and (
        kind is TfidfVectorizer or fitted.vocabulary is None
    ):
        raise not_fitted(f"This {type(fitted).__name__} is not fitted yet. Call 'fit' first.")
    names = fitted.get_feature_names_out().tolist()
    if fitted.vocabulary is not None:
        parameters["vocabulary"] = names
    if kind is TfidfVectorizer:  # parameters set after its fit have no effect on its weights
        parameters |= getattr(fitted, "_tfidf", fitted).get_params()
    ours = kind(**parameters)
    ours._set_model(Model(ours.config.weighting, Terms(names), fitted.vocabulary is not None))
    if hasattr(fitted, "idf_"):
        ours.idf_ = fitted.idf_
    return ours


def _transformer(fitted: Any, ours: TfidfTransformer) -> TfidfTransformer:
    if hasattr(fitted, "idf_"):
        ours.set_params(use_idf=True).idf_ = fitted.idf_
    elif hasattr(fitted, "n_features_in_"):
        ours.fit(sparse.csr_array((1, fitted.n_features_in_)))
    else:
        raise not_fitted("This TfidfTransformer is not fitted yet. Call 'fit' first.")
    return ours


def _analysis_parameters(fitted: Any, stock: type) -> dict[str, Any]:
    """Turns off what we do beyond scikit-learn, and takes a subclass's analyzer whole."""
    is_overridden = any(
        name in vars(fitted) or getattr(type(fitted), name) is not getattr(stock, name)
        for name in (*HOOKS, *NGRAM_HOOKS)
    )
    if not is_overridden:
        return {"unicode_form": None}
    return {
        "analyzer": fitted.build_analyzer(),
        "input": "content",  # that analyzer opens any files itself
        "unicode_form": None,
        "preprocessor": None,
        "tokenizer": None,
        "token_pattern": None,
        "stop_words": None,
        "ngram_range": (1, 1),
    }
