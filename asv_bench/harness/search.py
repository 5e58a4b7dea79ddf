"""TextIndex against bm25s, tantivy, sp_matmul_rs and string_grouper: searches and joins."""

import os
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from benchmarks.corpora import read_corpus
from benchmarks.search import N_QUERIES, cosine_vectorizer, subject_lines

from harness.product import best_products
from harness.rows import WHOLE_JOB, Disagreement, Row, cost, speedup
from harness.timing import best_time, median_latency, settled_time
from tfidf_cy import Bm25Vectorizer, TextIndex, load
from tfidf_cy._core.support import simd

N_CORES = os.process_cpu_count() or 1
PEER, RANGE = "peer", "search range"
BM25S_PATTERN = r"(?u)\b\w\w+\b"
LARGE = 2_000_000


def _require_same_scores(ours: Any, theirs: Any, min_score: float = 0) -> None:
    """Rows may differ where scores tie. Rounding decides about a score that is at the threshold."""
    ours, theirs = (np.where(s > min_score * 1.0001, s, min_score) for s in (ours, theirs))
    if not np.allclose(ours, theirs, rtol=2e-4):
        raise Disagreement("the best scores are not the rival's")


class Product:
    """Our float32 matrix, multiplied by sp_matmul_rs."""

    def __init__(self, vectorizer: Any, texts: list[str]) -> None:
        def prepare() -> tuple[Any, Any]:
            rows = self.vectorizer.fit_transform(texts)
            return rows, rows.T.tocsr()

        self.vectorizer = vectorizer.set_params(dtype=np.float32)
        self.fit_seconds, (self.rows, self.columns) = settled_time(prepare)

    def search(self, queries: list[str], k: int) -> tuple[float, Any]:
        """Seconds from the queries' text, and their best scores."""
        transform = getattr(self.vectorizer, "transform_queries", self.vectorizer.transform)
        to_rows, rows = settled_time(partial(transform, queries))
        seconds, best = best_products(rows, self.columns, k)
        return to_rows + seconds, _padded(best, k)

    def neighbors(self, k: int, min_score: float) -> tuple[float, Any]:
        """Seconds for the whole job, scaled from the first rows, and those rows' scores."""
        n_rows = self.rows.shape[0]
        sample = self.rows[: 2_000_000_000 // self.rows.nnz + 100]
        setup, _ = best_products(sample[:1], self.columns, k + 1, min_score)
        seconds, best = best_products(sample, self.columns, k + 1, min_score)
        scaled = setup + (seconds - setup) * n_rows / sample.shape[0]
        return self.fit_seconds + scaled, _padded(best, k + 1)[:, 1:]  # the first is the row itself


def _padded(best: Any, k: int) -> Any:
    scores = np.zeros((best.shape[0], k))
    scores[np.arange(k) < np.diff(best.indptr)[:, None]] = best.data
    return scores


@cache
def _texts(corpus: str, folder: Path | None, size: int | None = None) -> list[str]:
    """More documents than the corpus has are made from the halves of two of its first lines."""
    texts = read_corpus(corpus, folder)
    if size is None or size <= len(texts):
        return texts[:size]
    lines = [text.partition("\n")[0] for text in texts]
    pairs = np.random.default_rng(0).integers(0, len(texts), (2, size)).tolist()
    starts = [
        line[: line.rfind(" ", 0, len(line) // 2 + 1) + 1 or len(line) // 2] for line in lines
    ]
    ends = [line[len(start) :] for line, start in zip(lines, starts, strict=True)]
    return [starts[first] + ends[second] for first, second in zip(*pairs, strict=True)]


def _vectorizer(corpus: str, scoring: str) -> Any:
    return Bm25Vectorizer() if scoring == "bm25" else cosine_vectorizer(corpus)


@cache
def _product(corpus: str, scoring: str, folder: Path | None, size: int | None) -> Product:
    return Product(_vectorizer(corpus, scoring), _texts(corpus, folder, size))


@cache
def _index(corpus: str, scoring: str, folder: Path | None, size: int | None) -> TextIndex:
    return TextIndex(_vectorizer(corpus, scoring)).fit(_texts(corpus, folder, size))


@cache
def _indexing_seconds(folder: Path | None) -> float:
    texts, query = _texts("commits", folder), subject_lines(folder)[0]
    return best_time(lambda: TextIndex().fit(texts).search(query))


def _bm25s_search(model: Any, queries: list[str]) -> Any:
    import bm25s

    tokens = bm25s.tokenize(queries, stopwords=None, return_ids=False, show_progress=False)
    tokens = [query or [""] for query in tokens]
    n_threads = N_CORES if len(queries) > 1 else 1
    return model.retrieve(tokens, k=10, n_threads=n_threads, show_progress=False).scores


def against_bm25s(folder: Path | None) -> Iterator[Row]:
    import bm25s
    import numba  # noqa: F401  # without it, bm25s is far slower

    texts, queries = _texts("commits", folder), subject_lines(folder)

    def build(texts: list[str] = texts) -> Any:
        model = bm25s.BM25(backend="numba")
        model.index(bm25s.tokenize(texts, stopwords=None, show_progress=False), show_progress=False)
        _bm25s_search(model, queries[:1])
        return model

    build(texts[:100])  # which compiles its loops
    seconds, model = settled_time(build)
    # The default index also keeps one-letter words, so it does a little more than this one.
    same_words = TextIndex(Bm25Vectorizer(token_pattern=BM25S_PATTERN)).fit(texts)
    found, expected = same_words.search(queries).scores, _bm25s_search(model, queries)
    _require_same_scores(found, np.where(found[:, :1] > 0, expected, 0))
    yield speedup(WHOLE_JOB, "index", _indexing_seconds(folder), "bm25s", seconds, 16)

    index, theirs = _index("commits", "bm25", folder, None), partial(_bm25s_search, model)
    ours, (seconds, _) = (
        best_time(lambda: index.search(queries)),
        settled_time(lambda: theirs(queries)),
    )
    yield speedup(WHOLE_JOB, "search", ours, "bm25s", seconds, 5)
    ours = median_latency(lambda one: index.search(one[0]), queries)
    yield speedup(WHOLE_JOB, "search-one", ours, "bm25s", median_latency(theirs, queries), 6)

    with tempfile.TemporaryDirectory() as place:
        index.save(path := Path(place, "index.npz"))
        model.save(place, show_progress=False)
        ours = best_time(lambda: load(path).search(queries[0]))
        reopen = partial(bm25s.BM25.load, place, mmap=True, backend="numpy", show_progress=False)
        seconds, _ = settled_time(lambda: _bm25s_search(reopen(), queries[:1]))
    yield speedup(PEER, "open-index", ours, "bm25s", seconds, 1)


def against_tantivy(folder: Path | None) -> Iterator[Row]:
    """Its words, parameters and rounded lengths differ, so only the number of hits is checked."""
    import tantivy

    texts, queries = _texts("commits", folder), subject_lines(folder)
    schema = tantivy.SchemaBuilder().add_text_field("text", index_option="freq").build()

    def search(theirs: Any, searcher: Any, query: str) -> int:
        parsed, _ = theirs.parse_query_lenient(query.translate(syntax), ["text"])
        return len(searcher.search(parsed, 10, count=False).hits)

    def build() -> Callable[[str], int]:
        theirs = tantivy.Index(schema)
        writer = theirs.writer(256_000_000, N_CORES)
        for text in texts:
            writer.add_document(tantivy.Document(text=text))
        writer.commit()
        writer.wait_merging_threads()
        theirs.reload()
        return partial(search, theirs, theirs.searcher())

    syntax = {code: " " for code in range(128) if not chr(code).isalnum()}
    seconds, theirs = settled_time(build)
    index = _index("commits", "bm25", folder, None)
    if not np.isclose(sum(map(theirs, queries)), (index.search(queries).rows >= 0).sum(), 0.05):
        raise Disagreement("tantivy finds another number of hits")
    yield speedup(PEER, "index", _indexing_seconds(folder), "tantivy", seconds, 2)
    ours = median_latency(lambda one: index.search(one[0]), queries)
    seconds = median_latency(lambda one: theirs(one[0]), queries[:500])
    yield speedup(PEER, "search-one", ours, "tantivy", seconds, 2)


def against_string_grouper(folder: Path | None) -> Iterator[Row]:
    """Its trigrams run across words, so only that both find pairs is checked."""
    import pandas as pd
    from string_grouper import match_strings

    names = _texts("names", folder)
    seconds, matches = settled_time(
        lambda: match_strings(
            pd.Series(names), min_similarity=0.8, max_n_matches=11, number_of_processes=N_CORES
        )
    )
    ours, scores = _our_neighbors("names", folder, None, 10, 0.8)
    if not (scores.any() and len(matches) > len(names) / 2):
        raise Disagreement("one of the two finds no matches")
    yield speedup(PEER, "match-names", ours, "string_grouper", seconds, 2)


def _our_neighbors(
    corpus: str, folder: Path | None, size: int | None, k: int, min_score: float
) -> tuple[float, Any]:
    texts, index = _texts(corpus, folder, size), TextIndex(cosine_vectorizer(corpus))
    return settled_time(lambda: index.fit(texts).neighbors(k, min_score).scores)


def _neighbors_row(
    kind: str, name: str, least: float, corpus: str, k: int, min_score: float,
    folder: Path | None, size: int | None = None,
) -> Iterator[Row]:  # fmt: skip
    theirs, expected = _product(corpus, "cosine", folder, size).neighbors(k, min_score)
    ours, scores = _our_neighbors(corpus, folder, size, k, min_score)
    _require_same_scores(scores[: len(expected)], expected, min_score)
    yield speedup(kind, name, ours, "sp_matmul_rs", theirs, least)


def _search_row(
    kind: str, name: str, least: float, corpus: str, scoring: str, k: int,
    folder: Path | None, size: int | None = None,
) -> Iterator[Row]:  # fmt: skip
    """Under cosine the queries are documents, so they have no unknown terms."""
    queries = subject_lines(folder) if scoring == "bm25" else _texts(corpus, folder, size)
    queries, index = queries[:N_QUERIES], _index(corpus, scoring, folder, size)
    theirs, expected = _product(corpus, scoring, folder, size).search(queries, k)
    ours, hits = settled_time(partial(index.search, queries, k))
    _require_same_scores(hits.scores, expected)
    yield speedup(kind, name, ours, "sp_matmul_rs", theirs, least)


_SEARCHES = {
    "bm25": ("commits", "bm25"),
    "commits": ("commits", "cosine"),
    "names": ("names", "cosine"),
}


def other_k(folder: Path | None) -> Iterator[Row]:
    for name, case in _SEARCHES.items():
        for k in 1, 1000:
            yield from _search_row(RANGE, f"{name}, k={k}", 1, *case, k, folder)


def other_thresholds(folder: Path | None) -> Iterator[Row]:
    for corpus, size in ("names", None), ("commits", 50_000):
        for score in 0.3, 0.5, 0.7, 0.95:
            name = f"{corpus}, at least {score}"
            yield from _neighbors_row(RANGE, name, 1, corpus, 10, score, folder, size)


def other_sizes(size: int, folder: Path | None) -> Iterator[Row]:
    for name, case in _SEARCHES.items():
        yield from _search_row(RANGE, f"{name}, {size:,} documents", 1, *case, 10, folder, size)
    name = f"match-names, {size:,} documents"
    yield from _neighbors_row(RANGE, name, 1, "names", 10, 0.8, folder, size)
    for made in _index, _product, _texts:
        made.cache_clear()


def avx2(folder: Path | None) -> Iterator[Row]:
    if "avx2" not in simd.SUPPORTED:
        return
    simd.use("avx2")
    try:
        for name, case in _SEARCHES.items():
            yield from _search_row(RANGE, f"{name}, AVX2", 1, *case, 10, folder)
        yield from _neighbors_row(RANGE, "match-names, AVX2", 1, "names", 10, 0.8, folder)
    finally:
        simd.use(simd.SUPPORTED[-1])


def memory(folder: Path | None) -> Iterator[Row]:
    for name, case in _SEARCHES.items():
        arrays = _index(*case, folder, None)._contents.rows.tables
        ours, matrix = (sum(array.nbytes for array in part) for part in (arrays, arrays[:3]))
        yield cost("index size", name, ours, "float32 CSR", matrix, 3)._replace(unit="bytes")


MEASUREMENTS = {
    "bm25s": against_bm25s,
    "match-names": partial(_neighbors_row, WHOLE_JOB, "match-names", 12, "names", 10, 0.8),
    "nearest-names": partial(_neighbors_row, WHOLE_JOB, "nearest-names", 2.5, "names", 10, 0),
    "duplicates": partial(_neighbors_row, WHOLE_JOB, "duplicates", 30, "commits", 10, 0.8),
    "similar": partial(_search_row, WHOLE_JOB, "similar", 6, "commits", "cosine", 10),
    "sp_matmul_rs": partial(_search_row, PEER, "search", 2, "commits", "bm25", 10),
    "tantivy": against_tantivy,
    "string_grouper": against_string_grouper,
    "memory": memory,
    "k": other_k,
    "thresholds": other_thresholds,
    "avx2": avx2,
    "small": partial(other_sizes, 1000),
    "large": partial(other_sizes, LARGE),
}
