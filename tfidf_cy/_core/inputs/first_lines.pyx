"""Cuts out each text's first line, without making a str of the whole text."""

from cpython.unicode cimport PyUnicode_DecodeUTF8, PyUnicode_FromKindAndData

from tfidf_cy._core.inputs.documents cimport (
    UTF8, Batch, Text, head_length, text_of, texts_of, unit_size,
)


def cut_first_lines(Batch batch not None, size_t max_chars):
    """Each text's first line that is not blank, with no white space at its ends.

    Bytes that are not UTF-8 are replaced. It is for the vectorizer to refuse them.
    """
    cdef size_t index
    return [first_line(texts_of(batch)[index], max_chars) for index in range(batch.texts.size)]


cdef str first_line(Text text, size_t max_chars):
    cdef str stripped, line = start_of(text, head_length(&text, True, max_chars))
    if not line or line[0].isspace():
        stripped = start_of(text, text.length).lstrip()
        text = text_of(stripped)
        line = stripped[:head_length(&text, True, max_chars)]
    return line.rstrip()


cdef inline str start_of(Text text, size_t n_units):
    if text.encoding == UTF8:
        return PyUnicode_DecodeUTF8(<const char*>text.data, n_units, "replace")
    return PyUnicode_FromKindAndData(unit_size(text.encoding), text.data, n_units)
