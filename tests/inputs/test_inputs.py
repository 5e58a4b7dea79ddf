"""Every container of documents gives what a list gives. See also test_arrow.py."""

import io
import sys
from collections import deque
from functools import partial

import numpy as np
import pandas as pd
import pytest
from comparing import assert_identical, term_counts

from tfidf_cy import CountVectorizer, HashingVectorizer, TfidfError, TfidfVectorizer

TEXTS = ["Fix the bug", "", "Café ΟΔΟΣ fix", "学习 😀 e\u0301te\u0301", "Fix the bug"]
DOCUMENTS = [f"{text} n{row % 7}" if text else "" for row, text in enumerate(TEXTS * 230)]


class Text(str):
    pass


def polars_series(documents, dtype="String"):
    polars = pytest.importorskip("polars")
    return polars.Series("text", documents, getattr(polars, dtype))


def arrow_backed_series(documents, dtype):
    pytest.importorskip("pyarrow")
    return pd.Series(documents, dtype=dtype)


def encoded(documents):
    return [None if text is None else text.encode() for text in documents]


NULLABLE_CONTAINERS = {
    "tuple": tuple,
    "deque": deque,
    "generator": lambda documents: (text for text in documents),
    "dict values": lambda documents: dict(enumerate(documents)).values(),
    "bytes": encoded,
    "numpy object": partial(np.array, dtype=object),
    "numpy strided": lambda documents: np.array(documents[::-1], object)[::-1],
    "numpy column": lambda documents: np.array(documents, object)[:, None],
    "numpy masked": lambda d: np.ma.array([t or "" for t in d], mask=[t is None for t in d]),
    "numpy StringDType": lambda documents: np.array(
        documents, np.dtypes.StringDType(na_object=None)
    ),
    "pandas default": pd.Series,
    "pandas object": partial(pd.Series, dtype=object),
    "pandas python": partial(pd.Series, dtype="string[python]"),
    "pandas pyarrow": partial(arrow_backed_series, dtype="string[pyarrow]"),
    "pandas ArrowDtype": partial(arrow_backed_series, dtype="large_string[pyarrow]"),
    "pandas category": partial(pd.Series, dtype="category"),
    "pandas reindexed": lambda documents: pd.Series(documents[::-1]).iloc[::-1],
    "pandas labelled": lambda documents: pd.Series(documents, ["columns"] * len(documents)),
    "pandas Index": pd.Index,
    "pandas array": partial(pd.array, dtype="string"),
    "pandas frame": lambda documents: pd.DataFrame({"text": documents}),
    "polars": polars_series,
    "polars sliced": lambda documents: polars_series([None, *documents, "cut"])[1:-1],
    "polars chunked": lambda documents: polars_series(documents[:1]).append(
        polars_series(documents[1:])
    ),
    "polars categorical": partial(polars_series, dtype="Categorical"),
    "polars binary": lambda documents: polars_series(encoded(documents), "Binary"),
    "polars object": partial(polars_series, dtype="Object"),
    "polars frame": lambda documents: polars_series(documents).to_frame(),
}
CONTAINERS = NULLABLE_CONTAINERS | {
    "str subclass": lambda documents: list(map(Text, documents)),
    "lines of a file": lambda documents: io.StringIO("\n".join(documents)),
    "numpy U": np.array,
    "numpy U items": lambda documents: list(np.array(documents)),
    "numpy S": lambda documents: np.array(encoded(documents)),
}


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize("settings", [{}, {"tokenizer": str.split}], ids=["compiled", "python"])
def test_a_container_gives_what_a_list_gives(container, settings):
    expected = TfidfVectorizer(**settings).fit_transform(DOCUMENTS)
    vec = TfidfVectorizer(**settings)
    assert_identical(vec.fit_transform(container(DOCUMENTS)), expected)
    assert_identical(vec.transform(container(DOCUMENTS)), expected)


@pytest.mark.parametrize("container", NULLABLE_CONTAINERS.values(), ids=NULLABLE_CONTAINERS)
def test_a_containers_missing_value(container):
    with pytest.raises(TfidfError, match=r'row 1.*missing="empty"'):
        CountVectorizer().fit(container(["ok", None, "go"]))
    matrix = CountVectorizer(missing="empty").fit_transform(container(["ok", None, "go"]))
    assert matrix.toarray().tolist() == [[0, 1], [0, 0], [1, 0]]


@pytest.mark.parametrize(
    ("module", "name"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")]
)
def test_several_columns_are_an_error_that_names_them(module, name):
    table = getattr(pytest.importorskip(module), name)({"title": ["fix"], "body": ["bug"]})
    with pytest.raises(TfidfError, match=r"\['title', 'body'\]"):
        CountVectorizer().fit(table)
    with pytest.raises(TfidfError, match=r"\['title', 'body'\]"):
        HashingVectorizer().transform(table)


def test_a_lazy_frame_is_an_error_that_says_what_to_do():
    with pytest.raises(TfidfError, match="Collect"):
        CountVectorizer().fit(polars_series(["fix"]).to_frame().lazy())


@pytest.mark.parametrize("container", [np.array, pd.Series, partial(polars_series, dtype="Int64")])
def test_a_column_of_numbers_needs_a_preprocessor(container):
    with pytest.raises(TfidfError, match="row 0 is not text"):
        CountVectorizer().fit(container([10, 20]))
    assert CountVectorizer(preprocessor=str).fit(container([10, 20])).vocabulary_ == {
        "10": 0,
        "20": 1,
    }


@pytest.mark.parametrize("container", [list, pd.Series, partial(polars_series, dtype="List")])
def test_a_column_of_token_lists(container):
    vec = CountVectorizer(analyzer=list)
    matrix = vec.fit_transform(container([["A b", "", "A b"], [], ["\0", "ÿ"]]))
    assert term_counts(matrix, vec.get_feature_names()) == [
        {"A b": 2, "": 1},
        {},
        {"\0": 1, "ÿ": 1},
    ]


def test_ngrams_of_token_lists():
    vec = CountVectorizer(tokenizer=list, lowercase=False, ngram_range=(2, 2))
    assert vec.fit([["Fix", "a", "bug"]]).get_feature_names() == ["Fix a", "a bug"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("source", ["content", "file", "filename"])
def test_bytes_and_files_are_decoded(tmp_path, source, encoding):
    data, path = "Café crème".encode(encoding), tmp_path / "document"
    path.write_bytes(data)
    documents = {
        "content": [data, "Café crème"],
        "file": [io.BytesIO(data), io.StringIO("Café crème")],
        "filename": [path, str(path)],
    }
    vec = CountVectorizer(input=source, encoding=encoding)
    matrix = vec.fit_transform(documents[source])
    assert term_counts(matrix, vec.get_feature_names()) == [{"café": 1, "crème": 1}] * 2


def test_a_column_of_file_names(tmp_path):
    (path := tmp_path / "é.txt").write_text("fix bug")
    vec = CountVectorizer(input="filename").fit(pd.Series([str(path)]))
    assert vec.transform([str(path)]).toarray().tolist() == [[1, 1]]


@pytest.mark.parametrize(("policy", "names"), [("ignore", ["aabb"]), ("replace", ["aa", "bb"])])
@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_decode_error(policy, names, encoding):
    vec = CountVectorizer(decode_error=policy, encoding=encoding)
    assert vec.fit([b"AA\xffbb"]).get_feature_names() == names


@pytest.mark.parametrize("settings", [{}, {"analyzer": lambda text: [text]}], ids=list)
@pytest.mark.parametrize("container", [list, iter, partial(np.array, dtype=object)])
def test_the_callers_strings_are_left_as_they_were(settings, container):
    """No UTF-8 copy stays attached to them, and no reference to them is kept."""
    documents = [word * 50 for word in ("café ", "学习 ", "😀 ok ")]

    def footprints():
        return [(sys.getsizeof(text), sys.getrefcount(text)) for text in documents]

    before = footprints()
    vec = TfidfVectorizer(**settings).fit(container(documents))
    vec.transform(container(documents))
    assert footprints() == before
