"""Ctrl-C, and running out of memory or threads. scripts/stress.py times the interrupts."""

import sys
import threading
import time
from itertools import count, repeat

import pytest
from fixtures.interrupts import interrupt, press_ctrl_c
from fixtures.models import DOCUMENTS, fitted, output
from fixtures.processes import run_python

from tfidf_cy import CountVectorizer, HashingVectorizer, TfidfVectorizer
from tfidf_cy._core.support import parallel

MANY = [f"word{i} and word{i // 2}" for i in range(6000)]  # enough for two threads


def long_stream():
    return repeat("some other words " * 100, 2_000_000)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["count", "tfidf", "union"])
@pytest.mark.parametrize("method", ["fit", "fit_transform", "transform"])
def test_ctrl_c_leaves_the_model_as_it_was(name, method):
    estimator = fitted(name)
    for delay in (0.001, 0.02, 0.1):
        interrupt(getattr(estimator, method), long_stream(), after=delay)
        assert output(estimator) == output(fitted(name))


@pytest.mark.slow
def test_ctrl_c_takes_back_all_of_a_partial_fit():
    vectorizer = TfidfVectorizer().partial_fit(DOCUMENTS[:1])
    interrupt(vectorizer.partial_fit, long_stream(), after=0.1)
    vectorizer.partial_fit(DOCUMENTS[1:])
    assert output(vectorizer) == output(TfidfVectorizer().fit(DOCUMENTS))


@pytest.mark.slow
@pytest.mark.parametrize("n_threads", [1, 2])
def test_ctrl_c_is_heard_inside_one_huge_document(n_threads):
    """The kernels come to the last word, and so to the filter, only if nothing stops them."""
    seen = []
    documents = ["é " * 30_000_000 + "last"] * 2
    for _ in range(5):  # on a busy machine, the interrupt itself may come too late
        seen.clear()
        vectorizer = CountVectorizer(
            word_filters=[lambda word: seen.append(word) or [word]], n_threads=n_threads
        )
        interrupt(vectorizer.fit, MANY * (n_threads - 1) + documents, after=0.02)
        if "last" not in seen:
            break
    assert "last" not in seen


@pytest.mark.slow
def test_ctrl_c_stops_a_helper_thread_that_is_calling_a_slow_plugin():
    caller, words_since = threading.get_ident(), []

    def slow_on_helpers(word):
        if threading.get_ident() != caller:
            if not words_since:
                press_ctrl_c()
            words_since.append(word)
            time.sleep(0.005)
        return [word]

    documents = [f"word{i}" for i in range(100_000)]
    interrupt(CountVectorizer(word_filters=[slow_on_helpers], n_threads=2).fit, documents, after=60)
    assert 0 < len(words_since) < 200  # the thread's task has about 800


@pytest.mark.slow
def test_ctrl_c_leaves_the_plugins_free_for_other_threads():
    vectorizer, numbers = HashingVectorizer(word_filters=[str.split], n_threads=1), count()
    for attempt in range(20):
        documents = [" ".join(f"w{next(numbers)}" for _ in range(100)) for _ in range(300)]
        interrupt(vectorizer.transform, documents, after=0.002 + attempt / 2000)
    other = threading.Thread(target=vectorizer.transform, args=[["unseen"]], daemon=True)
    other.start()
    other.join(20)
    assert not other.is_alive()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer that works without the GIL")
@pytest.mark.parametrize("kind", ["CountVectorizer", "HashingVectorizer"])
def test_ctrl_c_stops_a_pattern_that_takes_exponential_time(kind):
    """The slow words come late, so that with threads a helper is as likely to meet one first."""
    code = f"""
        import signal
        from tfidf_cy import CountVectorizer, HashingVectorizer

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        vec = {kind}(token_pattern="(?:[a-z]+-?)+:", n_threads=4)
        for n_quick in range(20_000, 28_000, 1000):
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.05)
                vec.fit_transform(["fix: a bug"] * n_quick + ["x" * 60] * 20_000)
            except KeyboardInterrupt:
                print("stopped")
    """
    assert run_python(code).split() == ["stopped"] * 8


def test_without_threads_to_be_had_the_caller_does_all_the_work(monkeypatch):
    refusals = []

    def refuse(*arguments):
        refusals.append(arguments)
        raise RuntimeError("can't start new thread")

    expected = CountVectorizer(n_threads=1).fit_transform(MANY)
    monkeypatch.setattr(parallel, "start_new_thread", refuse)
    assert (CountVectorizer(n_threads=2).fit_transform(MANY) != expected).nnz == 0
    assert refusals


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
@pytest.mark.parametrize("method", ["fit_transform", "partial_fit", "transform"])
@pytest.mark.parametrize(
    "settings", ["dict(ngram_range=(1, 3))", "dict(word_filters=[str.split], tokenizer='software')"]
)
def test_running_out_of_memory_at_any_point_is_survived(method, settings):
    """The limit rises until the call succeeds, so that one allocation after another fails."""
    # A smaller transform can fit in the memory that Python's imports have freed.
    n_documents = 150_000 if method == "transform" else 30_000
    code = f"""
        import itertools, resource, threading
        from fixtures.models import DOCUMENTS, output
        from tfidf_cy import TfidfVectorizer

        def make():
            vectorizer = TfidfVectorizer(n_threads=2, **{settings}).partial_fit(DOCUMENTS)
            output(vectorizer)  # which fixes the columns so far, as the checks below would
            return vectorizer

        def result_of(returned):
            return output(returned) if "{method}" == "partial_fit" else returned.data.tobytes()

        documents = [f"fix the mémory leak w{{i}} w{{i // 3}}" for i in range({n_documents})]
        threading.stack_size(256 << 10)  # so that helper threads start, and fail too
        vectorizer, before = make(), output(make())
        original = resource.getrlimit(resource.RLIMIT_AS)
        for n_failures in itertools.count():
            in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (in_use + n_failures * 700_000, original[1]))
            try:
                returned = vectorizer.{method}(documents)
                break
            except MemoryError:
                pass
            finally:
                resource.setrlimit(resource.RLIMIT_AS, original)
            assert output(vectorizer) == before
        assert result_of(returned) == result_of(make().{method}(documents))
        print(n_failures)
    """
    assert int(run_python(code, MALLOC_ARENA_MAX="1")) > 0


def test_a_list_cleared_in_the_middle_of_a_batch_is_still_read():
    documents = [f"word{i} " * 20 for i in range(2000)]  # the list holds the only references

    def clear(word):
        documents.clear()
        return [word]

    matrix = CountVectorizer(word_filters=[clear], n_threads=2).fit_transform(documents)
    assert matrix.data.tolist() == [20] * 2000
