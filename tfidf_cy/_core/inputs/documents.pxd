cimport cython
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND

from tfidf_cy._core.inputs.arrow_tokens cimport TokenRange
from tfidf_cy._core.inputs.strings cimport is_ascii_str
from tfidf_cy._core.inputs.token_lists cimport TokenLists, TokenNames, TokenType
from tfidf_cy._core.support.buffers cimport Buffer, as_sizes
from tfidf_cy._core.support.types cimport u32


cdef enum Encoding:
    # A str is read in the width that Python keeps it in.
    ASCII
    LATIN1
    UCS2
    UCS4
    UTF8  # from outside, and not yet checked
    MISSING  # a null, read as empty text
    TOKENS  # no text: the document is in the batch's `token_lists`


cdef struct Text:
    const void* data
    u32 length  # in the encoding's units
    Encoding encoding


@cython.final
cdef class Batch:
    cdef Buffer texts  # Text: one for each document
    cdef TokenLists token_lists  # None in a batch of texts
    cdef Buffer task_starts  # size_t: the first document of each task
    cdef size_t task_load  # that of the last task so far
    cdef list owners  # whatever keeps the documents alive
    cdef size_t max_documents
    cdef size_t max_load
    cdef public TokenType token_type  # of this batch and of those before it
    cdef readonly size_t first_row
    cdef readonly size_t load  # units of text, plus a charge for each document

    cdef int add(self, const void* data, size_t length, Encoding encoding) except -1
    cdef int add_token_range(self, TokenRange tokens) except -1
    cpdef int add_tokens(self, object tokens, TokenNames names=*) except -1
    cpdef int add_text(self, object text) except -1
    cpdef size_t next_row(self) noexcept
    cpdef bint is_full(self) noexcept
    cdef void clear(self) noexcept


@cython.final
cdef class Intake:
    cdef object add_other
    cdef readonly bint takes_str
    cdef bint takes_utf8
    cdef readonly bint takes_tokens

    cdef int add(self, Batch batch, object document) except -1
    cdef int add_held(self, Batch batch, object document) except -1


# The units in the first `max_chars` characters and, with `first_line`, before any line break.
cdef size_t head_length(const Text* text, bint first_line, size_t max_chars) noexcept


cdef inline Encoding encoding_of(object text) noexcept:
    if is_ascii_str(<PyObject*>text):
        return ASCII
    return LATIN1 if PyUnicode_KIND(text) == 1 else UCS2 if PyUnicode_KIND(text) == 2 else UCS4


cdef inline Text text_of(object text) noexcept:
    """A str of at most MAX_DOCUMENT_LENGTH characters, where it lies."""
    return Text(PyUnicode_DATA(text), <u32>PyUnicode_GET_LENGTH(text), encoding_of(text))


cdef inline Text* texts_of(Batch batch) noexcept nogil:
    return <Text*>batch.texts.data


cdef inline int unit_size(Encoding encoding) noexcept nogil:
    return 4 if encoding == UCS4 else 2 if encoding == UCS2 else 1


cdef inline size_t task_start(Batch batch, size_t task) noexcept nogil:
    """The first document of a task. The task after the last starts at the batch's end."""
    if task == batch.task_starts.size:
        return batch.texts.size
    return as_sizes(batch.task_starts)[task]
