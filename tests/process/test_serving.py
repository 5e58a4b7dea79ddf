"""A fitted model in a service: its matrices, threads, forks and months of uptime."""

import copy
import gc
import pickle
import shutil
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from fixtures.models import DOCUMENTS, QUERIES, fitted
from fixtures.processes import run_python
from scipy import sparse

import tfidf_cy
from tfidf_cy import TfidfError, TfidfVectorizer, UnionVectorizer


def with_entry_set(matrix):
    matrix[0, matrix.indices[0]] = 5
    return matrix


def resized(matrix):
    matrix.resize((5, 4))
    return matrix


OPERATIONS = {
    "product": lambda m: m @ m.T,
    "vector": lambda m: m @ np.arange(m.shape[1]),
    "star": lambda m: m * (m.T if isinstance(m, sparse.spmatrix) else m),
    "add": lambda m: m + m / 2,
    "compare": lambda m: m > 0.3,
    "sum": lambda m: m.sum(axis=0),
    "argmax": lambda m: m.argmax(axis=1),
    "slice": lambda m: m[:1, 2:],
    "pick": lambda m: m[[0, 0]][:, [3, 1]],
    "stack": lambda m: sparse.vstack([sparse.hstack([m, m])] * 2),
    "convert": lambda m: m.tocsc().tocoo().tolil().tocsr().astype(np.float32),
    "pickle": lambda m: pickle.loads(pickle.dumps(m)),
    "deepcopy": copy.deepcopy,
    "assign": with_entry_set,
    "resize": resized,
    "text": lambda m: np.array([repr(m), str(m)]),
}


@pytest.fixture(params=["spmatrix", "sparray"])
def matrix_type(request):
    import sklearn

    if request.param == "spmatrix":
        yield sparse.csr_matrix
    elif "sparse_interface" in sklearn.get_config():
        with sklearn.config_context(sparse_interface="sparray"):
            yield sparse.csr_array
    else:
        pytest.skip("this scikit-learn has no sparse_interface")


def constructed(matrix, matrix_type):
    arrays = matrix.data, matrix.indices, matrix.indptr
    return matrix_type(arrays, shape=matrix.shape, copy=True)


@pytest.mark.parametrize("documents", [QUERIES[:1], QUERIES * 20, [""]], ids=len)
def test_the_matrix_has_the_state_that_scipys_constructor_gives(matrix_type, documents):
    ours = fitted("tfidf").transform(documents)
    theirs = constructed(ours, matrix_type)
    assert type(ours) is matrix_type
    np.testing.assert_equal(vars(ours), vars(theirs))
    assert ours.has_canonical_format
    assert ours.indices.dtype == ours.indptr.dtype == theirs.indices.dtype
    ours.check_format(full_check=True)


@pytest.mark.parametrize("name", OPERATIONS)
def test_the_matrix_behaves_as_a_constructed_one(matrix_type, name):
    ours = fitted("tfidf").transform(QUERIES[:1])
    expected = OPERATIONS[name](constructed(ours, matrix_type))
    found = OPERATIONS[name](ours)
    assert type(found) is type(expected)
    np.testing.assert_array_equal(
        *(m.toarray() if sparse.issparse(m) else m for m in (found, expected)), strict=True
    )


def test_matrices_share_nothing_with_each_other_or_the_model():
    vectorizer = fitted("tfidf")
    first, second = (vectorizer.transform(QUERIES[:1]) for _ in range(2))
    expected = first.toarray().tolist()
    second.data[:], second.indices[:], second.has_sorted_indices = 0, 0, False
    third = vectorizer.transform(QUERIES[:1])
    del vectorizer
    assert first.toarray().tolist() == third.toarray().tolist() == expected
    assert first.has_sorted_indices
    assert third.has_sorted_indices


class OneAtATime:
    """A plugin that is not safe for threads, and notices when two are inside it."""

    def __init__(self):
        self.inside = threading.Lock()

    def __call__(self, text):
        assert self.inside.acquire(blocking=False), "two threads are inside the plugin"
        time.sleep(0)
        self.inside.release()
        return text.split()


SHARED = {
    "compiled": lambda: TfidfVectorizer(ngram_range=(1, 2), stop_words="english"),
    "tokenizer": lambda: TfidfVectorizer(tokenizer=OneAtATime()),
    "filter": lambda: TfidfVectorizer(word_filters=[OneAtATime()]),
    "stemmer": lambda: TfidfVectorizer(stemmer=pytest.importorskip("Stemmer") and "english"),
    "union": lambda: UnionVectorizer({name: SHARED[name]() for name in ("compiled", "filter")}),
}


@pytest.mark.parametrize("name", SHARED)
def test_threads_can_share_a_model_from_its_first_use(name):
    vectorizer, reference = (SHARED[name]().fit(DOCUMENTS) for _ in range(2))
    requests = [
        [f"fix the memory leaks{i} {chr(0x400 + 64 * i)}x" + " typo" * i] * (1 if i % 4 else 20)
        for i in range(48)
    ]
    start = threading.Barrier(4)

    def serve(_):
        start.wait()
        return [vectorizer.transform(request).toarray().tolist() for request in requests]

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(serve, range(4)))
    assert answers == [[reference.transform(r).toarray().tolist() for r in requests]] * 4


def test_a_plugin_may_call_the_model_that_called_it():
    def expand(word):
        return ["fix"] * vectorizer.transform(["bug fix"]).nnz if word == "both" else [word]

    vectorizer = TfidfVectorizer(word_filters=[expand], norm=None).fit(["bug fix"])
    assert vectorizer.transform(["bug both"]).toarray().tolist() == [[1, 2]]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
@pytest.mark.parametrize("role", ["tokenizer", "word_filters"])
def test_a_child_can_use_a_model_forked_while_a_thread_was_in_its_plugin(role):
    code = """
        import os, signal, sys, threading
        from tfidf_cy import TfidfVectorizer

        inside, forked = threading.Event(), threading.Event()

        def split(text):
            if text == "wait":
                inside.set()
                forked.wait()
            return text.split()

        documents = [f"fix bug{i}" for i in range(20_000)]
        setting = {sys.argv[1]: split if sys.argv[1] == "tokenizer" else [split]}
        vectorizer = TfidfVectorizer(n_threads=2, **setting)
        expected = vectorizer.fit_transform(documents)
        threading.Thread(target=vectorizer.transform, args=[["wait"]]).start()
        inside.wait()
        if os.fork() == 0:
            signal.alarm(60)
            print(vectorizer.transform(["fix unseen"]).nnz, flush=True)
            print((vectorizer.transform(documents) != expected).nnz, flush=True)
            print((vectorizer.fit_transform(documents) != expected).nnz, flush=True)
            os._exit(0)
        forked.set()
        print(os.wait()[1])
    """
    assert run_python(code, role).split() == ["1", "0", "0", "0"]


def picky(word):
    if word == "poison":
        raise KeyError(word)
    return [word]


@pytest.mark.parametrize("bad", [[], [None], [b"\xff"], ["poison"]], ids=str)
@pytest.mark.parametrize("method", ["transform", "fit_transform", "partial_fit"])
@pytest.mark.parametrize("n_copies", [1, 100])
def test_no_call_keeps_or_alters_a_document(method, bad, n_copies):
    vectorizer = TfidfVectorizer(word_filters=[picky]).partial_fit(DOCUMENTS)
    document = " ".join(["fix", "café"])  # a literal may be immortal
    before = sys.getrefcount(document), sys.getsizeof(document)
    try:
        getattr(vectorizer, method)([document] * n_copies + bad)
    except TfidfError, KeyError:
        assert bad
    gc.collect()
    assert (sys.getrefcount(document), sys.getsizeof(document)) == before


@pytest.mark.parametrize("name", ["tokenizer", "filter"])
def test_a_dropped_model_is_freed_without_the_cycle_collector(name):
    vectorizer = SHARED[name]().fit(DOCUMENTS)
    vectorizer.transform(QUERIES), vectorizer.transform(QUERIES * 20)
    plugin = weakref.ref(vectorizer.tokenizer or vectorizer.word_filters[0])
    del vectorizer
    assert plugin() is None


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_many_transforms_and_fits_leak_nothing():
    """A smaller run of the check in scripts/stress.py, which counts objects and resident memory."""
    code = """
        import runpy, sys
        for line, is_within_limit in runpy.run_path(sys.argv[1])["leaks"](scale=0.15):
            assert is_within_limit, line
            print(line)
    """
    stress = Path(__file__).parents[2] / "scripts" / "stress.py"
    assert len(run_python(code, stress).splitlines()) == 2


@pytest.mark.slow
def test_importing_loads_no_optional_package():
    code = """
        import sys, scipy.sparse
        before = set(sys.modules)
        import tfidf_cy
        added = {name.partition(".")[0] for name in set(sys.modules) - before}
        print(*(name for name in added - sys.stdlib_module_names if "cython" not in name))
    """
    assert run_python(code).split() == ["tfidf_cy"]


@pytest.mark.slow
def test_importing_an_unbuilt_tree_says_what_to_do(tmp_path, monkeypatch):
    unbuilt = shutil.ignore_patterns("*.so", "*.pyd", "*.c", "__pycache__")
    shutil.copytree(tfidf_cy.__path__[0], tmp_path / "tfidf_cy", ignore=unbuilt)
    monkeypatch.chdir(tmp_path)
    code = """
        try:
            import tfidf_cy
        except ImportError as error:
            print(error)
    """
    message = run_python(code)
    assert tmp_path.name in message
    assert "not built" in message
    assert "pip install -e ." in message
