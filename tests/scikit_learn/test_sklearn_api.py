"""Our classes inside scikit-learn's tools, and its conventions for estimators and subclasses."""

import copy
import inspect
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from comparing import assert_close, assert_identical
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import text as sklearn_text
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import check_is_fitted

import tfidf_cy
from tfidf_cy import CountVectorizer, HashingVectorizer, TfidfError, TfidfVectorizer

DOCUMENTS = [
    *["Fix null pointer", "Fix the crash", "fix a leak in the parser", "crash on null input"],
    *["Add an option", "add the new parser", "Support new input", "add support for colour"],
]
LABELS = [0, 0, 0, 0, 1, 1, 1, 1]
COUNTS = np.array([[3, 0, 1], [2, 0, 0], [0, 4, 1]])

every_class = pytest.mark.parametrize(
    "name", ["CountVectorizer", "TfidfVectorizer", "HashingVectorizer", "TfidfTransformer"]
)


def estimator_and_input(name):
    return getattr(tfidf_cy, name)(), COUNTS if name == "TfidfTransformer" else DOCUMENTS


def with_both(make):
    """What `make(module)` gives with our classes and with scikit-learn's."""
    return make(tfidf_cy), make(sklearn_text)


@every_class
def test_the_parameters_and_defaults_are_scikit_learns(name):
    ours, theirs = with_both(lambda text: getattr(text, name)().get_params())
    assert {key for key in theirs if ours[key] != theirs[key]} <= {"token_pattern"}
    assert inspect.signature(getattr(tfidf_cy, name)).parameters.keys() == ours.keys()


@every_class
def test_the_methods_and_fitted_attributes_are_scikit_learns(name):
    ours, data = estimator_and_input(name)
    theirs = getattr(sklearn_text, name)().fit(data)
    ours.fit(data)
    public = [key for key in dir(theirs) if key[0] != "_" and hasattr(theirs, key)]
    assert [key for key in public if not hasattr(ours, key)] == []
    for method in ("fit", "transform"):
        arguments = [list(inspect.signature(getattr(e, method)).parameters) for e in (ours, theirs)]
        assert arguments[0] == arguments[1]


def test_a_pipeline():
    ours, theirs = with_both(
        lambda text: make_pipeline(
            text.CountVectorizer(ngram_range=(1, 2)), text.TfidfTransformer(), MultinomialNB()
        ).fit(DOCUMENTS, LABELS)
    )
    np.testing.assert_allclose(ours.predict_proba(DOCUMENTS), theirs.predict_proba(DOCUMENTS))
    assert_close(ours[:-1].transform(DOCUMENTS), theirs[:-1].transform(DOCUMENTS))
    assert list(ours[:-1].get_feature_names_out()) == list(theirs[:-1].get_feature_names_out())


def test_a_feature_union():
    ours, theirs = with_both(
        lambda text: FeatureUnion(
            [("words", text.TfidfVectorizer()), ("chars", text.CountVectorizer(analyzer="char"))],
            transformer_weights={"chars": 0.5},
        )
    )
    assert_close(ours.fit_transform(DOCUMENTS), theirs.fit_transform(DOCUMENTS))
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


@pytest.mark.parametrize("selector", ["title", ["title"]], ids=["series", "frame"])
def test_a_column_transformer(selector):
    frame = pd.DataFrame({"title": DOCUMENTS, "size": range(8)})
    ours = ColumnTransformer([("text", TfidfVectorizer(), selector)], remainder="passthrough")
    theirs = clone(ours).set_params(
        transformers=[("text", sklearn_text.TfidfVectorizer(), "title")]
    )
    for transformer in (ours, theirs):
        transformer.set_params(sparse_threshold=0, text__min_df=2).fit(frame)
    np.testing.assert_allclose(ours.transform(frame), theirs.transform(frame))
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


def test_a_grid_search_in_worker_processes():
    def scores(text, n_jobs):
        pipeline = Pipeline([("vec", text.TfidfVectorizer()), ("model", MultinomialNB())])
        grid = {"vec__ngram_range": [(1, 1), (1, 2)], "vec__use_idf": [True, False]}
        search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=2, n_jobs=n_jobs)
        return search.fit(DOCUMENTS, LABELS).cv_results_["mean_test_score"]

    with joblib.parallel_config("loky", idle_worker_timeout=1):
        np.testing.assert_allclose(scores(tfidf_cy, 2), scores(sklearn_text, 1), equal_nan=False)


def test_a_pipelines_cache_tells_parameters_apart(tmp_path):
    pipeline = make_pipeline(TfidfVectorizer(), MultinomialNB(), memory=str(tmp_path))
    for limit in (2, 3, 2):
        pipeline.set_params(tfidfvectorizer__max_features=limit).fit(DOCUMENTS, LABELS)
        assert len(pipeline[0].vocabulary_) == limit


def test_metadata_routing():
    weights = np.arange(1.0, 9.0)

    def probabilities(text):
        model = MultinomialNB().set_fit_request(sample_weight=True)
        union = FeatureUnion([("counts", text.CountVectorizer())])
        pipeline = make_pipeline(union, text.TfidfTransformer(), model)
        return pipeline.fit(DOCUMENTS, LABELS, sample_weight=weights).predict_proba(DOCUMENTS)

    with sklearn.config_context(enable_metadata_routing=True):
        np.testing.assert_allclose(*with_both(probabilities))


def test_a_request_for_copy_is_routed_after_a_clone():
    counts = sparse.csr_matrix(COUNTS, dtype=float)
    with sklearn.config_context(enable_metadata_routing=True):
        transformer = tfidf_cy.TfidfTransformer().set_transform_request(copy=True)
        pipeline = clone(make_pipeline(transformer)).fit(counts)
        assert pipeline.transform(counts) is not counts
        assert pipeline.transform(counts, copy=False) is counts


@every_class
def test_sparse_interface(name):
    estimator, data = estimator_and_input(name)
    matrix = estimator.fit(data).transform(data)
    with sklearn.config_context(sparse_interface="sparray"):
        for array in (estimator.transform(data), estimator.fit_transform(data)):
            assert type(array) is sparse.csr_array
            assert_identical(array, matrix)
    assert type(matrix) is type(estimator.transform(data)) is sparse.csr_matrix


@every_class
def test_the_notebook_display(name):
    estimator, data = estimator_and_input(name)
    assert name in estimator._repr_html_()
    assert name in make_pipeline(estimator).fit(data)._repr_html_()
    assert name in estimator._repr_html_()


def test_the_notebook_display_escapes_parameters():
    assert "<marquee>" not in CountVectorizer(stop_words=["<marquee>"])._repr_html_()


def test_repr_shows_what_differs_from_the_defaults():
    assert repr(CountVectorizer(max_df=1, min_df=1)) == "CountVectorizer(max_df=1)"
    assert len(repr(CountVectorizer(vocabulary=list(map(str, range(9999)))))) < 200


@pytest.mark.parametrize("name", ["CountVectorizer", "TfidfVectorizer", "TfidfTransformer"])
def test_check_is_fitted_and_clone(name):
    estimator, data = estimator_and_input(name)
    parameters = estimator.set_params(n_threads=1).get_params()
    check_is_fitted(estimator.fit(data))
    unfitted = clone(estimator)
    assert unfitted.get_params() == estimator.get_params() == parameters
    with pytest.raises(NotFittedError):
        check_is_fitted(unfitted)
    with pytest.raises(NotFittedError) as raised:
        unfitted.transform(data)
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), NotFittedError)


def test_hashing_needs_no_fit():
    check_is_fitted(HashingVectorizer())
    assert make_pipeline(HashingVectorizer(n_features=4)).transform(DOCUMENTS).shape == (8, 4)


@every_class
def test_every_kind_of_copy_gives_the_same_bits(name, tmp_path):
    estimator, data = estimator_and_input(name)
    matrix = estimator.fit_transform(data)
    estimator.note = {"kept"}
    joblib.dump(estimator, tmp_path / "model")
    for twin in (
        copy.copy(estimator),
        copy.deepcopy(estimator),
        pickle.loads(pickle.dumps(estimator)),
        joblib.load(tmp_path / "model"),
        joblib.load(tmp_path / "model", mmap_mode="r"),
    ):
        assert_identical(twin.transform(data), matrix)
        assert (twin.get_params(), twin.note) == (estimator.get_params(), {"kept"})


def test_assigning_the_vocabulary_and_the_idf_takes_effect():
    vec = TfidfVectorizer(norm=None).fit(DOCUMENTS)
    vec.transform(DOCUMENTS)
    vec.vocabulary_ = {"null": 1, "fix": 0}
    with pytest.raises(TfidfError, match="must be equal to vocabulary size"):
        vec.transform(DOCUMENTS)
    vec.idf_ = [2, 3]
    assert vec.transform(["fix null null"]).toarray().tolist() == [[2, 6]]
    assert vec.get_feature_names() == ["fix", "null"]


def test_a_model_can_be_rebuilt_from_its_vocabulary_and_idf():
    fitted, rebuilt = TfidfVectorizer().fit(DOCUMENTS), TfidfVectorizer()
    rebuilt.idf_, rebuilt.vocabulary_ = fitted.idf_, fitted.vocabulary_
    assert_identical(rebuilt.transform(DOCUMENTS), fitted.transform(DOCUMENTS))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_editing_the_idf_in_place_takes_effect(dtype):
    vec = TfidfVectorizer(norm=None, dtype=dtype).fit(["fix bug"])
    vec.transform(["fix bug"])
    vec.idf_[0] = 5
    for twin in (vec, copy.deepcopy(vec)):
        assert twin.transform(["fix bug"]).toarray().tolist() == [[5, 1]]


@pytest.mark.parametrize("idf", [[1], [[1, 2]], ["1", "2"], [1, np.nan]], ids=str)
def test_an_idf_that_does_not_fit_is_refused(idf):
    vec = TfidfVectorizer().fit(["fix bug"])
    with pytest.raises(TfidfError, match="idf"):
        vec.idf_ = idf
    assert vec.idf_.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("__setitem__", ["new", 2]),
        ("__delitem__", ["fix"]),
        ("__ior__", [{"new": 2}]),
        ("update", [{"new": 2}]),
        ("setdefault", ["new", 2]),
        ("pop", ["fix"]),
        ("popitem", []),
        ("clear", []),
    ],
)
def test_the_vocabulary_is_a_dict_that_refuses_edits(method, arguments):
    vocabulary = CountVectorizer().fit(["fix bug"]).vocabulary_
    assert isinstance(vocabulary, dict)
    with pytest.raises(TfidfError, match="assign"):
        getattr(vocabulary, method)(*arguments)
    assert type(vocabulary.copy()) is type(copy.deepcopy(vocabulary)) is dict


@pytest.mark.parametrize(
    "change",
    [
        *[{"norm": "l1"}, {"use_idf": False}, {"smooth_idf": False}, {"sublinear_tf": True}],
        *[{"binary": True}, {"lowercase": False}, {"stop_words": ["fix"]}, {"max_df": 2}],
    ],
    ids=str,
)
def test_a_parameter_set_after_a_fit_acts_when_scikit_learns_does(change):
    documents = [*DOCUMENTS, "fix fix the crash"]
    ours, theirs = with_both(lambda text: text.TfidfVectorizer().fit(documents))
    ours.transform(documents)
    ours.set_params(**change), theirs.set_params(**change)
    assert_close(ours.transform(documents), theirs.transform(documents))
    assert_close(ours.fit_transform(documents), theirs.fit_transform(documents))


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array, np.array, list])
def test_inverse_transform(form):
    vec = CountVectorizer().fit(["aa bb cc"])
    rows = vec.inverse_transform(form([[0, 2, 0.5], [0, 0, 0]]))
    assert [row.tolist() for row in rows] == [["bb", "cc"], []]
    with pytest.raises(TfidfError, match="2 columns"):
        vec.inverse_transform(form([[1, 1]]))


def test_inverse_transform_skips_stored_zeros():
    vec = CountVectorizer()
    matrix = vec.fit_transform(["aa bb"])
    matrix.data[0] = 0
    assert vec.inverse_transform(matrix)[0].tolist() == ["bb"]
    assert matrix.nnz == 2


def test_stop_words_are_checked_again_when_they_change():
    vec = CountVectorizer(stop_words=["you", "ve", "you've"]).fit(DOCUMENTS)
    with pytest.warns(UserWarning, match=r"tokens \['and', 'll'\] not in stop_words"):
        vec.set_params(stop_words=["you", "you'll", "AND"]).fit(DOCUMENTS)
    assert vec.transform(DOCUMENTS).nnz  # without a second warning


def test_stop_words_are_checked_with_the_users_own_steps():
    with pytest.warns(UserWarning, match=r"tokens \['a', 'd', 'n'\]"):
        CountVectorizer(tokenizer=list, stop_words=["and"]).fit(DOCUMENTS)
    vec = CountVectorizer(preprocessor=lambda record: record["text"], stop_words=["and"])
    assert vec.fit([{"text": "this and that"}]).get_feature_names() == ["that", "this"]


@pytest.mark.filterwarnings("ignore")  # that it is no BaseEstimator, and that a check is skipped
def test_the_transformer_passes_scikit_learns_checks():
    results = check_estimator(tfidf_cy.TfidfTransformer(), on_fail=None)
    assert len(results) > 30
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []
