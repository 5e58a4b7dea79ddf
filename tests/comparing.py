"""Assertions about sparse matrices, and a way to make one from the reference's rows."""

from itertools import pairwise

import numpy as np
from scipy import sparse


def from_rows(rows, n_columns, dtype=np.float64):
    """The matrix of one dict from column to value for each row."""
    data = np.array([value for row in rows for value in row.values()], dtype)
    indices = np.array([column for row in rows for column in row], np.int64)
    indptr = np.cumsum([0, *map(len, rows)])
    return sparse.csr_matrix((data, indices, indptr), (len(rows), n_columns))


def assert_canonical(matrix):
    """Reads the arrays, since the package sets scipy's flags without scipy's checks."""
    assert matrix.format == "csr"
    assert matrix.indices.dtype == matrix.indptr.dtype == np.int32
    assert len(matrix.indptr) == matrix.shape[0] + 1
    assert matrix.indptr[0] == 0
    assert matrix.indptr[-1] == len(matrix.indices) == len(matrix.data)
    assert ((matrix.indices >= 0) & (matrix.indices < matrix.shape[1])).all()
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int64), np.diff(matrix.indptr))
    assert (np.diff(rows * matrix.shape[1] + matrix.indices) > 0).all()


def assert_close(ours, expected):
    """The same type and entries, with values within the documented tolerance."""
    assert_canonical(ours)
    expected = expected.tocsr().sorted_indices()
    assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(ours.indptr, expected.indptr)
    np.testing.assert_array_equal(ours.indices, expected.indices)
    tolerance = 1e-6 if ours.dtype == np.float32 else 1e-12
    np.testing.assert_allclose(ours.data, expected.data, rtol=tolerance, equal_nan=False)


def assert_identical(first, second):
    """Bit for bit."""
    assert (first.shape, first.dtype) == (second.shape, second.dtype)
    np.testing.assert_array_equal(first.indptr, second.indptr)
    np.testing.assert_array_equal(first.indices, second.indices)
    np.testing.assert_array_equal(first.data.view(np.uint8), second.data.view(np.uint8))


def term_counts(matrix, names):
    """Each row as a dict from term to value."""
    entries = list(zip(map(names.__getitem__, matrix.indices), matrix.data.tolist(), strict=True))
    return [dict(entries[start:end]) for start, end in pairwise(matrix.indptr)]
