"""Inputs that cross the kernels' thresholds: blocks, tasks, batches, threads and sorts."""

import random
from collections import Counter
from functools import cache

import numpy as np
import pytest
import reference
from comparing import assert_close, assert_identical, from_rows, term_counts
from generated import zipf_corpus
from hypothesis import given
from hypothesis import strategies as st

from tfidf_cy import CountVectorizer, TfidfVectorizer
from tfidf_cy._core.inputs.documents import BATCH_LOAD, TASK_LOAD
from tfidf_cy._core.matrix import csr
from tfidf_cy._core.matrix.counts import LONGEST_FOR_NETWORK, SHORT_ROW
from tfidf_cy._core.support.parallel import TASKS_PER_THREAD
from tfidf_cy._core.terms.gather import spell, split, take
from tfidf_cy._core.terms.radix_sort import SHORT_RANGE
from tfidf_cy._core.terms.sorting import SortedUnion, argsort
from tfidf_cy._core.terms.terms import Terms
from tfidf_cy._core.terms.vocabulary import Vocabulary
from tfidf_cy._engine.fit import corpus as corpus_module

WORKLOADS = {
    "words": ({}, {}),
    "stop words": ({"stop_words": ["null"], "ngram_range": (1, 2)}, {"min_df": 2}),
    "pruned": ({"ngram_range": (1, 3)}, {"min_df": 3, "max_df": 0.2, "max_features": 700}),
    "binary": ({"ngram_range": (2, 3)}, {"binary": True, "max_features": 3000}),
    "colliding": ({"ngram_range": (1, 3), "ngram_separator": "_"}, {"min_df": 2}),
    "re": ({"token_pattern": r"[a-z]+|\d+"}, {}),
    "char_wb": ({"analyzer": "char_wb", "ngram_range": (5, 5)}, {"min_df": 2}),
}


@cache
def corpus():
    documents = zipf_corpus(2500)
    assert sum(map(len, documents)) > 5 * TASKS_PER_THREAD * TASK_LOAD
    return documents


@cache
def checked_result(workload):
    """The names and the matrix from one thread, once they have been compared with the reference."""
    analysis, selection = WORKLOADS[workload]
    analyzed = [reference.analyze(text, **analysis) for text in corpus()]
    names, df, _ = reference.fit(analyzed, **selection)
    idf = reference.idf(df, len(analyzed))
    counts = reference.count(analyzed, names, selection.get("binary", False))
    matrix = TfidfVectorizer(**analysis, **selection, n_threads=1).fit_transform(corpus())
    assert_close(matrix, from_rows([reference.weigh(row, idf) for row in counts], len(names)))
    return names, matrix


def assert_gives_checked_result(workload, n_threads):
    names, matrix = checked_result(workload)
    analysis, selection = WORKLOADS[workload]
    vec = TfidfVectorizer(**analysis, **selection, n_threads=n_threads)
    assert_identical(vec.fit_transform(corpus()), matrix)
    assert vec.get_feature_names() == names
    assert_identical(vec.fit(iter(corpus())).transform(corpus()), matrix)


@pytest.mark.parametrize("n_threads", [1, 2, 3, 4, 5, 64, None])
@pytest.mark.parametrize("workload", WORKLOADS)
def test_every_thread_count_gives_the_same_bits(workload, n_threads):
    assert_gives_checked_result(workload, n_threads)


@pytest.mark.parametrize("workload", WORKLOADS)
def test_every_instruction_set_gives_the_same_bits(workload, instruction_set):
    assert_gives_checked_result(workload, n_threads=2)


@pytest.mark.parametrize("workload", ["words", "pruned", "colliding"])
def test_several_batches_give_the_same_bits(workload):
    """The padding also makes tasks with no words, and a last batch too small for threads."""
    padded = list(corpus())
    for row in (0, 1200, 1201, 2490):
        padded[row] += " " * (BATCH_LOAD // 2 if row else TASK_LOAD)
    padded[2490] += " " * (BATCH_LOAD // 2)
    analysis, selection = WORKLOADS[workload]
    vec = TfidfVectorizer(**analysis, **selection, n_threads=3)
    assert_identical(vec.fit_transform(padded), checked_result(workload)[1])
    assert_identical(vec.fit(iter(padded)).transform(iter(padded)), checked_result(workload)[1])


@pytest.mark.slow
@pytest.mark.parametrize("n_threads", [1, 3])
@pytest.mark.parametrize("workload", ["words", "pruned", "binary", "colliding"])
def test_several_segments_give_the_same_bits(workload, n_threads, monkeypatch):
    monkeypatch.setattr(corpus_module, "SEGMENT_IDS", 0)
    monkeypatch.setattr(
        corpus_module.Corpus,
        "batches",
        lambda self, source: source.batches(self.analyzer, self._analysis, 1100),
    )
    assert_gives_checked_result(workload, n_threads)


def test_a_few_rows_at_a_time_give_the_same_bits():
    vec = TfidfVectorizer().fit(corpus())
    for start in range(0, 2000, 50):
        rows = slice(start, start + start // 50 % 20 + 1)
        assert_identical(vec.transform(corpus()[rows]), checked_result("words")[1][rows])


def test_a_result_does_not_change_with_later_calls():
    vec = CountVectorizer(analyzer="char", ngram_range=(1, 4)).fit(corpus()[:200])
    calls = [[text * 8] * 3 for text in corpus()[:60]]
    for matrix, documents in zip(list(map(vec.transform, calls)), calls, strict=True):
        assert_identical(matrix, vec.transform(iter(documents)))


def test_tasks_without_ngrams_between_tasks_with_them():
    documents = ["aa bb cc", *[""] * 5000, *["aa"] * 5000, "aa bb cc"]
    vec = CountVectorizer(ngram_range=(2, 3), min_df=2, n_threads=3)
    rows = term_counts(vec.fit_transform(documents), vec.get_feature_names())
    assert rows[0] == rows[-1] == {"aa bb": 1, "bb cc": 1, "aa bb cc": 1}
    assert not any(rows[1:-1])


@pytest.mark.parametrize("letter", ["a", "é", "학", "𐐨"], ids=ascii)
def test_a_word_at_every_place_in_a_block(letter, instruction_set):
    analyze = CountVectorizer().build_analyzer()
    for n_before in range(66):
        for length in (1, 2, 21, 63, 64, 65, 128):
            word = letter * length
            assert analyze(" " * n_before + word) == [word] * (length > 1)


@pytest.mark.parametrize("pattern", [r"\w+", r"\W+", r"\S+", r"[\0@-\[\x7f]+"])
def test_blocks_with_any_number_of_edges(pattern, instruction_set):
    analyze = CountVectorizer(token_pattern=pattern).build_analyzer()
    ascii_characters = list(map(chr, range(128)))
    texts = ["a " * n + "b" * 70 for n in range(70)]
    texts += ["".join(random.Random(n).choices(ascii_characters, k=n)) for n in range(200)]
    for text in texts:
        assert analyze(text) == reference.analyze(text, token_pattern=pattern)


@pytest.mark.parametrize("shortest", [1, 2, 3, 15, 16, 17, 70])
def test_short_runs_are_left_out_at_every_place_in_a_block(shortest, instruction_set):
    pattern = f"[a-z]{{{shortest},}}"
    analyze = CountVectorizer(token_pattern=pattern).build_analyzer()
    words = ["a" * (shortest - 1), "b" * shortest, "c" * (shortest + 1), "d" * (shortest - 1)]
    for n_before in range(130):
        assert analyze(" " * n_before + " ".join(words)) == words[1:3]


def test_unknown_words_are_left_out_in_every_arrangement(instruction_set):
    names = [f"w{column}" for column in range(40)]
    rng = random.Random(0)
    rows = [
        [name if rng.random() < share else "other" for name in names[:length]]
        for length in range(41)
        for share in (0, 0.3, 0.7, 1)
    ]
    matrix = CountVectorizer(vocabulary=names).transform(map(" ".join, rows))
    assert_close(matrix, from_rows(reference.count(rows, names), len(names), np.int64))


@pytest.mark.parametrize("n_columns", [1, 2, 3, 256, 257, 5000])
def test_rows_on_both_sides_of_the_sort_threshold(n_columns, instruction_set):
    names = [f"w{column}" for column in range(n_columns)]
    lengths = [*range(70), *range(70, 600, 15), 1023, 1024]
    lengths += [limit + extra for limit in (SHORT_ROW, LONGEST_FOR_NETWORK) for extra in (0, 1)]
    rows = [random.Random(length).choices(names, k=length) for length in lengths]
    matrix = CountVectorizer(vocabulary=names).transform(map(" ".join, rows))
    assert_close(matrix, from_rows(reference.count(rows, names), n_columns, np.int64))


def test_a_count_past_16_bits():
    vec = CountVectorizer(ngram_range=(1, 2))
    assert vec.fit_transform(["aa " * 70_000]).data.tolist() == [70_000, 69_999]


def test_a_long_word_is_kept_whole():
    words = ["a" * 100_000 + end for end in ("", "b", "c")]
    vec = CountVectorizer()
    assert term_counts(vec.fit_transform([" ".join(words * 2)]), vec.get_feature_names()) == [
        Counter(words * 2)
    ]


def test_indices_widen_when_they_must(monkeypatch):
    narrow = checked_result("words")[1]
    monkeypatch.setattr(csr, "INT32_LIMIT", narrow.nnz - 1)
    wide = TfidfVectorizer().fit_transform(corpus())
    assert wide.indices.dtype == wide.indptr.dtype == np.int64
    assert_identical(wide, narrow)


# A sort key holds 7 bytes padded with NULs, and a vocabulary's slot 11.
similar_terms = st.lists(
    st.tuples(
        st.sampled_from(["", "\0" * 7, "prefix_", "prefix_8", "eleven_char", "shared" * 7]),
        st.text(st.sampled_from("\0\0ab\x7fé\ud800\uffff😀"), max_size=4),
    ).map("".join),
    max_size=120,
)


@given(similar_terms)
def test_terms_sort_in_code_point_order(strings):
    assert [strings[index] for index in argsort(Terms(strings))] == sorted(strings)


@pytest.mark.parametrize("n_terms", [SHORT_RANGE - 1, SHORT_RANGE, SHORT_RANGE + 1])
def test_terms_on_both_sides_of_the_sort_threshold(n_terms, instruction_set):
    choices = random.Random(0).choices
    strings = ["".join(choices("\0aé", k=i % 12)) for i in range(n_terms)]
    assert [strings[index] for index in argsort(Terms(strings))] == sorted(strings)


@pytest.mark.parametrize("n_threads", [1, 3])
@pytest.mark.parametrize("prefix", ["", "shared" * 5])
def test_many_terms_sort_in_code_point_order(prefix, n_threads):
    choices = random.Random(0).choices
    strings = [prefix + "".join(choices("\0\0aé😀", k=i % 20)) for i in range(20_000)]
    assert [strings[index] for index in argsort(Terms(strings), n_threads)] == sorted(strings)


@given(st.lists(similar_terms, max_size=5))
def test_a_union_has_each_term_once_and_says_where(parts):
    union = SortedUnion(map(Terms, parts), 1)
    terms = union.terms.to_list()
    assert terms == sorted(set().union(*parts))
    assert [[terms[place] for place in places] for places in union.places_by_part()] == parts


@given(similar_terms)
def test_terms_split_as_strings_do(strings):
    parts, n_parts = split(Terms(strings), ord("a"))
    assert parts.to_list() == [part for string in strings for part in string.split("a")]
    assert n_parts.tolist() == [string.count("a") + 1 for string in strings]


@given(similar_terms, similar_terms)
def test_a_vocabulary_numbers_terms_like_a_dict(added, sought):
    vocabulary, expected = Vocabulary(), {}
    ids = np.frombuffer(vocabulary.add(Terms(added)), np.int32)
    assert ids.tolist() == [expected.setdefault(term, len(expected)) for term in added]
    assert vocabulary.terms.to_list() == list(expected)
    found = np.frombuffer(vocabulary.find_all(Terms(sought), 1), np.int32)
    assert found.tolist() == [expected.get(term, -1) for term in sought]


def test_favouring_terms_loses_none_of_the_others():
    terms = Terms([f"{'long_prefix' * (i % 2)}{i}" for i in range(30_000)])  # a crowded table
    vocabulary = Vocabulary(terms)
    vocabulary.favour(take(terms, np.random.default_rng(0).integers(0, len(terms), 20_000), 1))
    vocabulary.favour(Terms([f"absent{i}" for i in range(100)]))
    assert vocabulary.find_all(terms, 1).tolist() == [*range(len(terms))]


def test_terms_that_differ_in_one_byte_are_distinct(instruction_set):
    strings = ["a" * at + "b" + "a" * (n - at - 1) for n in range(70) for at in range(n)]
    vocabulary = Vocabulary()
    vocabulary.add(Terms(strings * 2))
    assert vocabulary.terms.to_list() == strings


def test_threads_splice_terms_without_overwriting_each_other():
    strings = ["é" * (i % 23) + str(i) for i in range(500)]
    terms, (heads, tails) = Terms(strings), np.random.default_rng(0).integers(500, size=(2, 40_000))
    assert take(terms, heads, 3).to_list() == [strings[head] for head in heads]
    assert spell(terms, heads, b"__", terms, tails, 3).to_list() == [
        f"{strings[head]}__{strings[tail]}" for head, tail in zip(heads, tails, strict=True)
    ]
    with pytest.raises(IndexError):
        take(terms, [500])


@pytest.mark.parametrize("analyzer", ["char", "char_wb"])
@pytest.mark.parametrize("ngram_range", [(1, 1), (3, 3), (2, 4), (40, 40)], ids=str)
def test_short_texts_with_and_without_stray_white_space(analyzer, ngram_range):
    settings = {"analyzer": analyzer, "ngram_range": ngram_range}
    analyze, rng = CountVectorizer(**settings).build_analyzer(), random.Random(0)
    for length in list(range(36)) * 6:
        text = "".join(rng.choices("ab \t\x1f\x7f", [30, 30, 8, 1, 1, 1], k=length))
        assert analyze(text) == reference.analyze(text, **settings), ascii(text)
