"""What the survey times: each case is one job, done by us and by scikit-learn."""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from benchmarks.containers import CONTAINERS
from benchmarks.corpora import UNTUNED, read_corpus
from sklearn.base import clone
from sklearn.feature_extraction import text as sklearn_text
from sklearn.pipeline import make_pipeline

import tfidf_cy
from harness.counterparts import counterpart
from tfidf_cy import CountVectorizer, HashingVectorizer, TfidfVectorizer, preset

Job = Callable[[], Any]
Jobs = tuple[Job, Job]  # ours, then scikit-learn's
Maker = Callable[[], Any]

MILLION = 1_000_000
SIZES = (1, 100, 10_000, MILLION)
FEWEST_TO_FIT = 1000  # so that one document is transformed by a model of a real size


class Case(NamedTuple):
    name: str
    size: int
    prepare: Callable[[], Jobs]
    is_compiled: bool = True  # text to matrix, with no Python a document or a token


def _tfidf(**parameters: Any) -> Maker:
    return partial(TfidfVectorizer, **parameters)


def _split_at_underscores(word: str) -> list[str]:
    return word.split("_")


_FIXED_VOCABULARY = ["add", "error", "file", "fix", "for", "in", "not", "test", "the", "to", "use"]
COMPILED_FEATURES: dict[str, Maker] = {
    "defaults": TfidfVectorizer,
    "counts": CountVectorizer,
    "hashing": HashingVectorizer,
    "hashing-bigrams": partial(HashingVectorizer, ngram_range=(1, 2)),
    "hashing-chars": partial(HashingVectorizer, analyzer="char_wb", ngram_range=(3, 3)),
    "bm25": tfidf_cy.Bm25Vectorizer,
    "bigrams": _tfidf(ngram_range=(1, 2)),
    "max-features": _tfidf(max_features=1000),
    "binary-l1": _tfidf(binary=True, norm="l1", use_idf=False),
    "float32": _tfidf(dtype=np.float32),
    "cased": _tfidf(lowercase=False),
    "fixed-vocabulary": _tfidf(vocabulary=_FIXED_VOCABULARY),
    "accents-ascii": _tfidf(strip_accents="ascii"),
    "accents-unicode": _tfidf(strip_accents="unicode"),
    "nfkc": _tfidf(unicode_form="NFKC"),
    "stop-list": _tfidf(stop_words="english"),
    "stop-words": _tfidf(stop_words=sorted(tfidf_cy.ENGLISH_STOP_WORDS)),
    "char": _tfidf(analyzer="char", ngram_range=(2, 3)),
    "char-wb": _tfidf(analyzer="char_wb", ngram_range=(3, 3)),
    "class-pattern": _tfidf(token_pattern=r"[a-z]{2,}"),
    "whitespace": _tfidf(tokenizer="whitespace"),
    "cjk": _tfidf(tokenizer="cjk"),
    "software": partial(preset, "software"),
    "defects": partial(preset, "defects"),
}
PYTHON_FEATURES: dict[str, Maker] = {
    "stemmer": _tfidf(stemmer="english"),
    "word-filter": _tfidf(word_filters=[_split_at_underscores]),
    "other-pattern": _tfidf(token_pattern=r"\w+(?:-\w+)*"),
    "tokenizer": _tfidf(tokenizer=str.split),
    "preprocessor": _tfidf(preprocessor=str.casefold),
    "analyzer": _tfidf(analyzer=str.split),
}
FEATURES = COMPILED_FEATURES | PYTHON_FEATURES

# Each takes a fitted vectorizer, its matrix and its pickle.
CALLS_ON_A_MODEL: dict[str, Callable[[Any, Any, bytes], Any]] = {
    "get_feature_names_out": lambda vec, matrix, pickled: vec.get_feature_names_out(),
    "inverse_transform": lambda vec, matrix, pickled: vec.inverse_transform(matrix),
    "pickle.dumps": lambda vec, matrix, pickled: pickle.dumps(vec),
    "pickle.loads+transform": lambda vec, matrix, pickled: pickle.loads(pickled).transform(["a"]),
}
# These are made at their first use, so each counts together with its fit.
CALLS_WITH_THE_FIT: dict[str, Callable[[Any], Any]] = {
    "fit": lambda vec: vec,
    "fit+vocabulary_": lambda vec: vec.vocabulary_,
    "fit+get_feature_names_out": lambda vec: vec.get_feature_names_out(),
}
CALLS_WITHOUT_TEXT: dict[str, Callable[[Any], Any]] = {
    "construct": lambda vec: type(vec)(min_df=2),
    "clone": clone,
    "get_params": lambda vec: vec.get_params(),
    "set_params": lambda vec: vec.set_params(min_df=2),
    "repr": repr,
    "build_analyzer": lambda vec: vec.build_analyzer(),
}

_SKLEARN_COMMAND = """
import sys, scipy.sparse
from sklearn.feature_extraction.text import TfidfVectorizer
with open(sys.argv[1], encoding="utf-8") as lines:
    scipy.sparse.save_npz(sys.argv[2], TfidfVectorizer().fit_transform(lines), compressed=False)
"""


class Cases:
    """The parts of the survey. Only the plainest cases are run on a million documents."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def __iter__(self) -> Iterator[Case]:
        for part in (self._features, self._interfaces, self._texts, self._calls):
            yield from part()

    def _features(self) -> Iterator[Case]:
        for name in FEATURES:
            for size in SIZES if name in ("counts", "hashing", "bigrams") else SIZES[:-1]:
                yield from self._fit_and_transform(f"feature/{name}", name, "commits", size)

    def _texts(self) -> Iterator[Case]:
        for corpus in (*UNTUNED, "multilingual"):
            special = {"cjk": "cjk", "code": "software", "multilingual": "accents-unicode"}
            for name in ("defaults", "hashing", special.get(corpus, "bigrams")):
                size = 4 if corpus == "long" else 10_000
                yield from self._fit_and_transform(f"text/{corpus}/{name}", name, corpus, size)

    def _interfaces(self) -> Iterator[Case]:
        for size in SIZES:
            for name in (*CONTAINERS, "generator"):
                yield Case(f"interface/{name}", size, partial(self._container, name, size))
            yield Case("interface/pipeline", size, partial(self._pipeline, size))
            # Most of their time goes to starting Python and to scheduling.
            yield Case("interface/command", size, partial(self._command, size), False)
            yield Case("interface/dask", size, partial(self._dask, size), False)

    def _calls(self) -> Iterator[Case]:
        for name, plain in CALLS_WITHOUT_TEXT.items():
            yield Case(f"call/{name}", 0, partial(_on_both, plain), False)
        for size in SIZES[:-1]:
            for name, lazy in CALLS_WITH_THE_FIT.items():
                yield Case(f"call/{name}", size, partial(self._with_fit, lazy, size), False)
            for name, call in CALLS_ON_A_MODEL.items():
                yield Case(f"call/{name}", size, partial(self._on_model, call, size), False)
            yield Case("call/analyzer", size, partial(self._analyzer, size), False)
            yield Case("call/partial_fit", size, partial(self._partial_fit, size), False)
            for method in ("fit_transform", "transform"):
                prepare = partial(self._transformer, method, size)
                yield Case(f"call/TfidfTransformer.{method}", size, prepare, False)

    def _documents(self, size: int, corpus: str = "commits") -> list[str]:
        """A million are short ones, or scikit-learn would take minutes."""
        texts = read_corpus("short" if size == MILLION else corpus, self.folder, size)
        return list(islice(cycle(texts), size))

    def _fit_and_transform(self, label: str, name: str, corpus: str, size: int) -> Iterator[Case]:
        def fit() -> Jobs:
            make, texts = FEATURES[name], self._documents(size, corpus)
            theirs = counterpart(make())  # ours is new each time, so that it has no word cached
            return lambda: make().fit_transform(texts), lambda: theirs.fit_transform(texts)

        def transform() -> Jobs:
            make, texts = FEATURES[name], self._documents(size, corpus)
            known = texts if corpus == "long" else self._documents(FEWEST_TO_FIT, corpus)
            ours, theirs = make().fit(known), counterpart(make()).fit(known)
            return partial(ours.transform, texts), partial(theirs.transform, texts)

        yield Case(f"{label}/fit_transform", size, fit, name in COMPILED_FEATURES)
        if size < MILLION:
            yield Case(f"{label}/transform", size, transform, name in COMPILED_FEATURES)

    def _container(self, name: str, size: int) -> Jobs:
        """`transform` for the small sizes, where a fit would hide the container's cost."""
        texts = self._documents(size)
        column = CONTAINERS.get(name, list)(texts)

        def job(vectorizer: Any, read: Callable[[Any], Any]) -> Job:
            call = vectorizer.fit_transform
            if size < FEWEST_TO_FIT:
                call = vectorizer.fit(self._documents(FEWEST_TO_FIT)).transform
            if name == "generator":
                return lambda: call(text for text in texts)
            return lambda: call(read(column))

        # scikit-learn cannot read Arrow's scalars.
        for_sklearn = (lambda array: array.to_pylist()) if name == "arrow" else _same
        return job(TfidfVectorizer(), _same), job(sklearn_text.TfidfVectorizer(), for_sklearn)

    def _pipeline(self, size: int) -> Jobs:
        def run(library: Any) -> Any:
            steps = make_pipeline(library.CountVectorizer(), library.TfidfTransformer())
            return steps.fit_transform(texts)

        texts = self._documents(size)
        return partial(run, tfidf_cy), partial(run, sklearn_text)

    def _command(self, size: int) -> Jobs:
        def run(*arguments: str | Path) -> None:
            subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL, cwd=scratch.name)

        scratch = tempfile.TemporaryDirectory()  # removed with the jobs that refer to it
        lines = (" ".join(text.split()) + "\n" for text in self._documents(size))
        Path(scratch.name, "in.txt").write_text("".join(lines), encoding="utf-8")
        command = Path(sys.executable).with_name("tfidf-cy")
        return (
            partial(run, command, "fit", "in.txt", "--matrix", "ours.npz"),
            partial(run, sys.executable, "-c", _SKLEARN_COMMAND, "in.txt", "theirs.npz"),
        )

    def _dask(self, size: int) -> Jobs:
        """scikit-learn cannot fit by partition, so it is given the computed series."""
        tfidf_dask, dataframe = map(import_module, ("tfidf_cy.dask", "dask.dataframe"))
        column = CONTAINERS["pandas"](self._documents(size))
        series = dataframe.from_pandas(column, npartitions=min(size, 4))
        return (
            lambda: tfidf_dask.transform(
                tfidf_dask.fit(TfidfVectorizer(), series), series
            ).compute(),
            lambda: sklearn_text.TfidfVectorizer().fit_transform(series.compute()),
        )

    def _with_fit(self, call: Callable[[Any], Any], size: int) -> Jobs:
        texts = self._documents(size)
        return _on_both(lambda vec: call(type(vec)().fit(texts)))

    def _on_model(self, call: Callable[[Any, Any, bytes], Any], size: int) -> Jobs:
        def job(vec: Any) -> Job:
            return partial(call, vec, vec.fit_transform(self._documents(size)), pickle.dumps(vec))

        return job(TfidfVectorizer()), job(sklearn_text.TfidfVectorizer())

    def _analyzer(self, size: int) -> Jobs:
        texts = self._documents(size)
        ours, theirs = (job() for job in _on_both(lambda vec: vec.build_analyzer()))
        return lambda: list(map(ours, texts)), lambda: list(map(theirs, texts))

    def _partial_fit(self, size: int) -> Jobs:
        texts = self._documents(size)
        return (
            lambda: TfidfVectorizer().partial_fit(texts).idf_,
            lambda: sklearn_text.TfidfVectorizer().fit(texts).idf_,
        )

    def _transformer(self, method: str, size: int) -> Jobs:
        def job(library: Any) -> Job:
            return partial(getattr(library.TfidfTransformer().fit(counts), method), counts)

        counts = CountVectorizer().fit_transform(self._documents(size))
        return job(tfidf_cy), job(sklearn_text)


def _same(column: Any) -> Any:
    return column


def _on_both(call: Callable[[Any], Any]) -> Jobs:
    return partial(call, TfidfVectorizer()), partial(call, sklearn_text.TfidfVectorizer())
