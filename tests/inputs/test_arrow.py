"""Arrow columns, read in place through the PyCapsule interface."""

import gc
import struct

import numpy as np
import pytest
from comparing import assert_identical
from generated import zipf_corpus
from hypothesis import given
from hypothesis import strategies as st

from tfidf_cy import CountVectorizer, HashingVectorizer, TfidfError, TfidfVectorizer

pa = pytest.importorskip("pyarrow")

TEXT_TYPES = ["string", "large_string", "string_view"]
BINARY_TYPES = ["binary", "large_binary", "binary_view"]
INDEX_TYPES = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]


class OnlyArray:
    """Has nothing but the interface, so there is no other way to read it."""

    def __init__(self, source):
        self.__arrow_c_array__ = source.__arrow_c_array__


class OnlyStream:
    def __init__(self, source):
        self.__arrow_c_stream__ = source.__arrow_c_stream__


def whole_texts(documents, **settings):
    """Rows that differ if any byte of a document does."""
    vec = HashingVectorizer(token_pattern=r"[\s\S]+", lowercase=False, missing="empty", **settings)
    return vec.transform(documents)


def from_buffers(type_name, length, *buffers):
    return pa.Array.from_buffers(
        pa.type_for_alias(type_name), length, [None, *map(pa.py_buffer, buffers)]
    )


# A view holds up to 12 bytes itself, and the validity bitmap has 8 rows to a byte.
columns = st.lists(
    st.sampled_from([None, "", "a\0b", "é学😀", "twelve bytes", "thirteen byte", "long " * 20]),
    max_size=20,
)


@pytest.mark.parametrize("type_name", TEXT_TYPES + BINARY_TYPES)
@given(texts=columns, start=st.integers(0, 10), cut=st.integers(0, 10))
def test_every_layout_sliced_and_chunked(type_name, texts, start, cut):
    array = pa.array(texts, pa.type_for_alias(type_name))[start:]
    chunked = pa.chunked_array([array[:cut], array[:0], array[cut:]])
    expected = whole_texts(texts[start:])
    for source in (array, OnlyArray(array), chunked, OnlyStream(chunked)):
        assert_identical(whole_texts(source), expected)


@pytest.mark.parametrize("index_type", INDEX_TYPES)
@pytest.mark.parametrize("type_name", TEXT_TYPES)
def test_dictionaries_with_nulls_and_offsets_on_both_levels(index_type, type_name):
    last = min(np.iinfo(index_type).max, 40_000)
    values = [None, *(f"the value {index}" for index in range(1, last + 1))]
    dictionary = pa.array(["cut", *values], pa.type_for_alias(type_name))[1:]
    indices = pa.array([2, last, None, 0, 1, last], index_type)
    array = pa.DictionaryArray.from_arrays(indices, dictionary)[1:]
    expected = whole_texts([values[last], None, None, values[1], values[last]])
    assert_identical(whole_texts(OnlyArray(array)), expected)


def test_each_chunk_has_its_own_dictionary():
    chunks = [pa.array(texts).dictionary_encode() for texts in (["aa", "bb"], ["bb", "cc"])]
    source = OnlyStream(pa.chunked_array(chunks))
    assert_identical(whole_texts(source), whole_texts(["aa", "bb", "bb", "cc"]))


@pytest.mark.parametrize(
    "source",
    [
        lambda table: table,
        lambda table: table.to_batches()[0],
        lambda table: table.to_reader(max_chunksize=2),
        lambda table: OnlyStream(table),
        lambda table: OnlyArray(table.to_batches()[0]),
    ],
    ids=["table", "batch", "reader", "stream", "array"],
)
def test_a_table_of_one_column_is_that_column(source):
    table = pa.table({"text": ["cut", "aa", None, "bb"]})[1:]
    assert_identical(whole_texts(source(table)), whole_texts(["aa", None, "bb"]))
    with pytest.raises(TfidfError, match=r"\['text', 'id'\]"):
        whole_texts(source(table.append_column("id", pa.array([1, 2, 3]))))


def test_a_structs_own_offset_and_nulls_apply_to_its_field():
    field = pa.array(["cut", "cut", "aa", "masked", "bb"])[1:]
    array = pa.StructArray.from_arrays(
        [field], ["text"], mask=pa.array([False, False, True, False])
    )
    assert_identical(whole_texts(OnlyArray(array[1:])), whole_texts(["aa", None, "bb"]))


@pytest.mark.parametrize("settings", [{}, {"tokenizer": str.split}], ids=list)
def test_a_null_is_named_by_its_row_in_the_whole_column(settings):
    with pytest.raises(TfidfError, match=r'row 3.*missing="empty"'):
        CountVectorizer(**settings).fit(pa.chunked_array([["aa", "bb"], ["cc", None]]))


def test_columns_without_any_text():
    assert whole_texts(OnlyArray(pa.nulls(3))).shape[0] == 3
    assert whole_texts(OnlyStream(pa.chunked_array([], pa.string()))).shape[0] == 0
    with pytest.raises(TfidfError, match="row 0"):
        CountVectorizer().fit(pa.nulls(3))


def test_a_column_of_another_type():
    with pytest.raises(TfidfError, match="row 0 is not text"):
        CountVectorizer().fit(pa.array([1, 2]))
    with pytest.raises(TfidfError, match="Arrow type"):
        CountVectorizer().fit(OnlyArray(pa.array([1, 2])))
    assert CountVectorizer(analyzer=list).fit(pa.array([["a", "b"]])).vocabulary_ == {
        "a": 0,
        "b": 1,
    }


@pytest.mark.parametrize("settings", [{}, {"preprocessor": str}], ids=list)
def test_encoding_applies_to_binary_columns_only(settings):
    for source in (pa.array(["café"]), pa.array(["café".encode("latin-1")])):
        assert CountVectorizer(encoding="latin-1", **settings).fit(source).vocabulary_ == {
            "café": 0
        }


@pytest.mark.parametrize("settings", [{}, {"preprocessor": str}], ids=list)
def test_invalid_utf8_follows_decode_error(settings):
    """Row 1 ends in half a character, which the next row's first byte would complete."""
    array = pa.array([b"ok", b"caf\xc3", b"\xa9 \xed\xa0\x80"]).view(pa.string())
    with pytest.raises(UnicodeDecodeError, match="row 1"):
        whole_texts(array, **settings)
    expected = whole_texts(["ok", "caf\ufffd", "\ufffd \ufffd\ufffd\ufffd"])
    assert_identical(whole_texts(array, decode_error="replace", **settings), expected)


@pytest.mark.parametrize(("type_name", "dtype"), [("string", "i4"), ("large_string", "i8")])
@pytest.mark.parametrize("offsets", [[0, 2, 1, 4], [0, 2, 99, 4], [0, 2, -1, 4]], ids=str)
def test_malformed_offsets(type_name, dtype, offsets):
    array = from_buffers(type_name, 3, np.array(offsets, dtype), b"aabb")
    with pytest.raises(TfidfError, match="malformed at row 1"):
        whole_texts(array)


@pytest.mark.parametrize(
    ("length", "buffer", "offset"), [(-1, 0, 0), (21, 0, 0), (13, 0, 8), (13, 0, -1), (13, 1, 0)]
)
def test_malformed_views(length, buffer, offset):
    view = struct.pack("i4sii", length, b"aaaa", buffer, offset)
    with pytest.raises(TfidfError, match="malformed at row 0"):
        whole_texts(from_buffers("string_view", 1, view, b"a" * 20))


@pytest.mark.parametrize("index", [-1, 2])
def test_a_dictionary_index_out_of_range(index):
    array = pa.DictionaryArray.from_arrays(pa.array([0, index]), pa.array(["aa", "bb"]), safe=False)
    with pytest.raises(TfidfError, match="malformed at row 1"):
        whole_texts(array)


def test_offsets_need_not_be_aligned():
    offsets = pa.py_buffer(b"\0" + np.array([0, 2, 4], "i4").tobytes())[1:]
    array = from_buffers("string", 2, offsets, b"aabb")
    assert_identical(whole_texts(array), whole_texts(["aa", "bb"]))


def reader_of(chunks):
    batches = (pa.record_batch({"text": texts}) for texts in chunks)
    return pa.RecordBatchReader.from_batches(pa.schema({"text": pa.string()}), batches)


def test_a_stream_that_fails_gives_its_reason():
    def chunks():
        yield ["fix"]
        raise OSError("the disk is gone")

    with pytest.raises(TfidfError, match="the disk is gone"):
        CountVectorizer().fit(reader_of(chunks()))


def test_a_capsule_that_was_already_read():
    source = OnlyArray(pa.array(["fix"]))
    capsules = source.__arrow_c_array__()
    source.__arrow_c_array__ = lambda: capsules
    CountVectorizer().fit(source)
    with pytest.raises(TfidfError, match="already been read"):
        CountVectorizer().fit(source)


def test_a_streams_chunks_live_while_threads_read_them_and_no_longer():
    documents = zipf_corpus(3000)
    documents[1500] += " " * (9 << 20)  # which ends a batch in the middle of a chunk
    gc.collect()
    allocated = pa.total_allocated_bytes()
    vec = TfidfVectorizer(n_threads=3)
    matrix = vec.fit_transform(reader_of(documents[at : at + 70] for at in range(0, 3000, 70)))
    assert pa.total_allocated_bytes() == allocated
    assert_identical(matrix, vec.fit_transform(documents))
