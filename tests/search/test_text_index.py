"""TextIndex as users meet it."""

import copy
import io
import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fixtures.interrupts import interrupt

from tfidf_cy import (
    Block,
    Bm25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    TextIndex,
    TfidfVectorizer,
    UnionVectorizer,
    load,
    preset,
)
from tfidf_cy._engine.model.archive import read_archive, write_archive
from tfidf_cy._engine.search import row_index, tables
from tfidf_cy.errors import (
    EmptyVocabularyError,
    LimitError,
    MatrixError,
    ModelFileError,
    NotFittedError,
    ParameterError,
)

TEXTS = [
    "Fix a memory leak in the pool",
    "Add a memory limit to the cache\nIt was unbounded",
    "",
    "Close the pool",
    "Fix a memory leak in the pool",
    "Describe the cache limit",
]
QUERIES = ["memory leak", "the cache", "", "close the pool pool"]
VECTORIZERS = {
    "bm25": Bm25Vectorizer(),
    "pruned bm25": Bm25Vectorizer(min_df=2),
    "cosine": TfidfVectorizer(dtype=np.float32),
    "pruned cosine": TfidfVectorizer(min_df=2, ngram_range=(1, 2)),
    "l1": TfidfVectorizer(norm="l1"),
    "counts": CountVectorizer(),
    "hashed": HashingVectorizer(alternate_sign=False, n_features=2**30),
    "union": UnionVectorizer(
        [Block("all", TfidfVectorizer()), Block("top", CountVectorizer(), first_line=True)]
    ),
}


def made_up_texts(n_texts, seed=0):
    words = (30_000 ** np.random.default_rng(seed).random((n_texts, 12))).astype(int)
    return [" ".join(f"w{word}" for word in text) for text in words.tolist()]


def assert_same(left, right):
    for ours, theirs in zip(left, right, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def reloaded(index):
    index.save(file := io.BytesIO())
    return load(io.BytesIO(file.getvalue()), TextIndex)


@pytest.mark.parametrize("name", VECTORIZERS)
def test_a_score_is_the_product_of_the_rows(name):
    index = TextIndex(VECTORIZERS[name]).fit(TEXTS)
    vectorizer = index.vectorizer_
    queries = getattr(vectorizer, "transform_queries", vectorizer.transform)(QUERIES)
    documents = vectorizer.transform(TEXTS)
    expected = np.array([[q.multiply(d).sum() for d in documents] for q in queries], float)
    hits = index.search(QUERIES, k=8)
    np.testing.assert_allclose(hits.scores[:, :6], -np.sort(-expected), rtol=1e-6)
    np.testing.assert_array_equal(hits.rows < 0, hits.scores == 0)
    assert_same(hits, index.search(iter(QUERIES), k=8))
    for query, rows, scores, products in zip(QUERIES, *hits, expected, strict=True):
        np.testing.assert_allclose(products[rows[rows >= 0]], scores[rows >= 0], rtol=1e-6)
        for k in 8, 10**30:
            assert_same(index.search(query, k), (rows[rows >= 0], scores[rows >= 0]))
    for twin in reloaded(index), pickle.loads(pickle.dumps(index)), copy.deepcopy(index):
        assert_same(twin.search(QUERIES, k=8), hits)
    assert vectorizer is not VECTORIZERS[name]


@pytest.mark.parametrize("name", VECTORIZERS)
def test_a_documents_neighbors_are_what_a_search_for_it_finds(name):
    texts = [*TEXTS, "aa aa aa aa bb", "aa cc cc cc dd", "bb ee", "aa"]
    index = TextIndex(VECTORIZERS[name]).fit(texts)
    for twin in index, reloaded(index):
        for row, (rows, scores) in enumerate(zip(*twin.neighbors(len(texts)), strict=True)):
            hits = index.search(texts[row], len(texts))
            is_other, is_hit = hits.rows != row, rows >= 0
            assert_same((rows[is_hit], scores[is_hit]), (part[is_other] for part in hits))


@pytest.mark.parametrize("name", ["cosine", "pruned cosine", "hashed", "union"])
def test_identical_texts_score_exactly_one(name):
    index = TextIndex(VECTORIZERS[name]).fit(TEXTS)
    for row in 0, 1, 3, 5:
        rows, scores = index.search(TEXTS[row], min_score=1)
        assert row in rows
        assert set(scores) == {1}
    assert index.neighbors(1, 1).rows.ravel()[[0, 2, 4]].tolist() == [4, -1, 0]
    assert index.groups(1)[[0, 2, 4]].tolist() == [0, 2, 0]


def test_a_threshold_that_is_met_exactly_gives_a_hit():
    index = TextIndex(TfidfVectorizer(use_idf=False)).fit(["aa bb", "aa cc", "dd ee ff gg hh"])
    assert index.pairs(0.5).scores.tolist() == [0.5]
    assert index.search("dd ee ff gg aa", min_score=0.8).rows.tolist() == [2]


def test_unknown_terms_count_in_a_querys_length():
    index = TextIndex(preset("names")).fit(["Bern", "Basel"])
    assert index.search("Bern Township").scores[0] == pytest.approx((4 / 12) ** 0.5)
    assert index.search("xyz").rows.shape == index.search(b"").scores.shape == (0,)
    assert index.search([]).rows.shape == (0, 10)


@pytest.mark.parametrize("n_repeats", [1, 15, 16, 17, 63, 64, 100])
def test_an_unknown_term_with_the_largest_hash_counts_too(n_repeats, instruction_set):
    """The hash of aslxwnmo has every bit set, like what a sorting network pads a row with."""
    index = TextIndex(TfidfVectorizer(use_idf=False)).fit(["Bern", "Basel"])
    score = index.search("Bern Township" + " aslxwnmo" * n_repeats).scores[0]
    assert score == pytest.approx((2 + n_repeats**2) ** -0.5)


@pytest.mark.parametrize("limit", [{"max_features": 10**6}, {"min_df": 0.01}, {"max_df": 50}])
def test_a_limit_that_cannot_have_dropped_a_term_changes_no_score(limit):
    index = TextIndex(TfidfVectorizer(**limit)).fit(["Bern", "Oslo"])
    assert index.search("Bern Township").scores[0] == pytest.approx(0.5**0.5)


@pytest.mark.parametrize("limit", [{"max_features": 1}, {"vocabulary": ["bern"]}, {"max_df": 1}])
def test_dropped_terms_do_not_lower_the_score_of_an_identical_text(limit):
    index = TextIndex(TfidfVectorizer(**limit)).fit(["Bern Township", "Bern"])
    assert 0 in index.search("Bern Township", min_score=1).rows


def test_empty_documents_are_in_no_pair():
    index = TextIndex(VECTORIZERS["hashed"]).fit(["", ""])
    assert index.groups(0).tolist() == [0, 1]
    assert len(index.pairs(0).left) == len(reloaded(index).search("fix").rows) == 0


def test_a_flat_sequence_of_tokens_is_one_query():
    index = TextIndex(Bm25Vectorizer(input="tokens")).fit([["a", "b"], ["7", "8"], ["b"]])
    assert index.search(["a", "b"]).rows.tolist() == [0, 2]
    assert index.search(np.array([8])).rows.tolist() == [1]
    assert index.search([["a"], ["7"]], k=1).rows.tolist() == [[0], [1]]


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_columns_serve_as_documents_queries_and_ids(library):
    module = pytest.importorskip(library)
    column = module.array if library == "pyarrow" else module.Series
    index = TextIndex().fit(column(TEXTS), column([*range(10, 16)]), titles=column(TEXTS))
    assert index.ids_[index.search(column(["close"]), k=1).rows].tolist() == [[13]]
    assert index.titles_.tolist() == TEXTS


@pytest.mark.parametrize(
    "ids", [["a", "é", "", "a", "\ud800", "x\0"], np.arange(-3, 3), [2**63, 1, 2, 3, 4, 5]]
)
def test_ids_are_kept_and_saved(ids):
    index = TextIndex().fit(TEXTS, iter(ids))
    for twin in index, reloaded(index), pickle.loads(pickle.dumps(index)):
        assert (twin.ids_.tolist(), twin.titles_, twin.n_documents_) == (list(ids), None, 6)
    assert index.fit(TEXTS).ids_ is None


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        ([1, 2], "2 ids for 6 documents"),
        ([], "0 ids for 6"),
        ("abcdef", "a sequence of strings"),
        (6, "a sequence of strings"),
        ([1, 2, 3, 4, 5, None], "got NoneType, int"),
        ([1, 2, 3, 4, 5, "6"], "got int, str"),
        ([1, 2, 3, 4, 5, 2**64], "64 bits"),
    ],
)
def test_bad_ids_leave_the_earlier_index(ids, message):
    index = TextIndex().fit(["kettle"])
    with pytest.raises(ParameterError, match=message):
        index.fit(TEXTS, ids)
    assert index.search("kettle").rows.tolist() == [0]


@pytest.mark.parametrize(
    ("name", "value"),
    [("k", 0), ("k", 1.5), ("k", True), ("k", None)]
    + [("min_score", value) for value in (-0.1, float("nan"), float("inf"), "0.5", None)],
)
def test_bad_arguments_are_named(name, value):
    index = TextIndex().fit(TEXTS)
    with pytest.raises(ParameterError, match=repr(name)):
        index.search("fix", **{name: value})
    with pytest.raises(ParameterError, match=repr(name)):
        index.neighbors(**{name: value})


def test_what_an_index_cannot_do_is_refused(monkeypatch):
    for method in TextIndex().fit(TEXTS).pairs, TextIndex().fit(TEXTS).groups:
        with pytest.raises(ParameterError, match="symmetric score"):
            method(0.5)
    for signed in HashingVectorizer(), UnionVectorizer([("h", HashingVectorizer())]):
        with pytest.raises(ParameterError, match="alternate_sign=False"):
            TextIndex(signed).fit(TEXTS)
    with pytest.raises(ParameterError, match="a tfidf_cy vectorizer"):
        TextIndex("bm25").fit(TEXTS)
    with pytest.raises(NotFittedError):
        pickle.loads(pickle.dumps(TextIndex())).search("fix")
    with pytest.raises(EmptyVocabularyError, match="no documents"):
        TextIndex(VECTORIZERS["hashed"]).fit([])
    with pytest.raises(MatrixError, match="fit in a float32"):
        TextIndex(UnionVectorizer([Block("a", CountVectorizer(), weight=1e50)], norm=None)).fit(
            TEXTS
        )
    with pytest.raises(LimitError, match="Lower k"):
        TextIndex().fit(TEXTS).neighbors(10**30)
    monkeypatch.setattr(tables, "MAX_DOCUMENTS", 5)
    with pytest.raises(LimitError, match="at most 5 documents"):
        TextIndex().fit(TEXTS)


def test_an_edited_vectorizer_is_noticed():
    index = TextIndex(TfidfVectorizer()).fit(TEXTS)
    index.vectorizer_.idf_ = -index.vectorizer_.idf_
    with pytest.raises(MatrixError, match="negative"):
        index.search("fix")
    index.fit(TEXTS).vectorizer_.fit(["other words"])
    with pytest.raises(ParameterError, match="changed since the fit"):
        index.search("words")
    with pytest.raises(ModelFileError, match="do not fit its vectorizer"):
        reloaded(index)


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(row_index, "MAX_PAIRS", 10)
    cosine = TextIndex(TfidfVectorizer())
    assert len(cosine.fit(["same text"] * 5).pairs(1).left) == 10
    with pytest.raises(LimitError, match="At least 15 pairs"):
        cosine.fit(["same text"] * 6).pairs(1)
    with pytest.raises(LimitError, match=r"About \d+ pairs"):
        cosine.fit([f"same w{n}" for n in range(20)]).pairs(0.01)


def test_a_join_shows_progress(capsys):
    pytest.importorskip("tqdm")
    TextIndex().fit(TEXTS).set_params(progress=True).neighbors()
    assert "100%" in capsys.readouterr().err


def test_scikit_learn_can_clone_it():
    clone = pytest.importorskip("sklearn").clone
    index = clone(TextIndex(TfidfVectorizer()).fit(TEXTS)).set_params(vectorizer__min_df=2)
    assert (index.vectorizer.min_df, hasattr(index, "ids_")) == (2, False)
    assert index.__sklearn_tags__().transformer_tags is None


@pytest.mark.parametrize("name", [name for name in tables.Tables._fields if name != "entries"])
@pytest.mark.parametrize("change", ["value", "length", "type"])
def test_arrays_that_would_lead_a_kernel_astray_are_refused(tmp_path, name, change):
    vectorizer = VECTORIZERS["hashed" if name == "columns" else "bm25"]
    TextIndex(vectorizer).fit(TEXTS * 4).save(path := tmp_path / "index.npz")
    packed = read_archive(io.BytesIO(path.read_bytes()))
    array = packed.arrays[name].copy()
    if change == "value" and name != "dense_codes":
        array[1] = -1
    else:
        array = array.astype(np.int16) if change == "type" else array[:-1]
    packed.arrays[name] = array
    write_archive(path, packed)
    with pytest.raises(ModelFileError, match="damaged"):
        load(path)


def test_a_changed_byte_is_refused(tmp_path):
    index = TextIndex().fit(TEXTS)
    index.save(path := tmp_path / "index.npz")
    contents = bytearray(path.read_bytes())
    contents[contents.index(index._contents.rows.tables.weights.tobytes())] ^= 1
    path.write_bytes(contents)
    with pytest.raises(ModelFileError, match="checksum"):
        load(path)


def test_a_loaded_index_uses_its_file_in_place_and_outlives_it(tmp_path):
    TextIndex().fit(TEXTS).save(path := tmp_path / "index.npz")
    index = load(path)
    assert not any(array.flags.owndata for array in index._contents.rows.tables)
    TextIndex().fit(["kettle"]).save(path)
    assert index.search("close").rows.tolist() == [3]


@pytest.mark.slow
@pytest.mark.parametrize(
    "vectorizer", [None, TfidfVectorizer(ngram_range=(3, 3)), VECTORIZERS["hashed"]]
)
def test_the_index_is_at_most_three_times_the_matrix(vectorizer):
    arrays = TextIndex(vectorizer).fit(made_up_texts(3000))._contents.rows.tables
    assert sum(a.nbytes for a in arrays) <= 3 * sum(a.nbytes for a in arrays[:3])


@pytest.mark.slow
def test_identical_documents_cost_no_more_than_one():
    index = TextIndex(TfidfVectorizer()).fit(["other"] + ["the same text"] * 100_000)
    assert index.groups(0.9).tolist() == [0] + [1] * 100_000
    assert index.neighbors(2).rows[[1, 2, -1]].tolist() == [[2, 3], [1, 3], [1, 2]]
    with pytest.raises(LimitError, match="4,999,950,000 pairs"):
        index.pairs(0.9)


@pytest.mark.slow
def test_threads_share_an_index():
    index, queries = TextIndex().fit(made_up_texts(5000)), made_up_texts(40_000, seed=1)
    expected = index.search(queries)
    with ThreadPoolExecutor(4) as pool:
        assert_same(zip(*pool.map(index.search, queries[-2000:]), strict=True), (
            expected.rows[-2000:], expected.scores[-2000:]
        ))  # fmt: skip


@pytest.mark.slow
def test_ctrl_c_stops_a_join():
    index = TextIndex(TfidfVectorizer(), n_threads=2).fit(made_up_texts(100_000))
    start = time.monotonic()
    interrupt(index.groups, 0.001, after=0.1)  # which would score billions of pairs
    assert time.monotonic() - start < 5
    assert index.search("w1", k=1).rows.size == 1
