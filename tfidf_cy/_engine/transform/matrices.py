"""Matrices that come from the caller: counts to weigh, and rows to turn back into terms."""

from itertools import pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tfidf_cy._core.matrix.csr import sparse_interface, wrap
from tfidf_cy._core.matrix.reweigh import count_columns, weigh_into
from tfidf_cy._core.matrix.weighting import Weighting
from tfidf_cy._engine.transform.plan import Matrix
from tfidf_cy.errors import MatrixError

_KERNEL_DTYPES = tuple(np.dtype(name) for name in ("float64", "float32", "int64", "int32"))


def as_csr(matrix: Any, may_change: bool = False) -> Matrix:
    """Canonical CSR, of a type that the kernels read. With `may_change`, the caller's own matrix
    of floats is put in order, and not a copy."""
    if not sparse.issparse(matrix):
        try:
            matrix = np.asarray(matrix)
            matrix = matrix.astype(np.float64) if matrix.dtype.kind in "Oe" else matrix
        except (TypeError, ValueError) as error:
            raise MatrixError(f"Expected a matrix of numbers: {error}") from None
    # These messages have the words that scikit-learn's checks of an estimator look for.
    if matrix.dtype.kind not in "biuf":
        note = " Complex data not supported." if matrix.dtype.kind == "c" else ""
        raise MatrixError(f"Expected a matrix of real numbers; got {matrix.dtype}.{note}")
    if matrix.ndim != 2:
        raise MatrixError(f"Expected a 2D matrix; got {matrix.ndim}D data. Reshape your data.")
    if matrix.dtype not in _KERNEL_DTYPES:
        matrix = matrix.astype(np.float64)
    csr = cast("Matrix", matrix if sparse.issparse(matrix) else sparse.csr_array(matrix)).tocsr()
    if not csr.has_canonical_format:
        arrays = csr.data, csr.indices, csr.indptr
        if not (may_change and csr.dtype.kind == "f" and all(a.flags.writeable for a in arrays)):
            csr = csr.copy()
        csr.sum_duplicates()
    return csr


def document_frequency(counts: Matrix, n_threads: int | None) -> NDArray[np.int64]:
    if 0 in counts.shape:
        lack = "feature(s)" if counts.shape[0] else "sample(s)"
        raise MatrixError(
            f"There is nothing to fit on: the matrix has 0 {lack} (shape={counts.shape}) while a "
            "minimum of 1 is required."
        )
    if counts.dtype.kind == "f" and not np.isfinite(counts.data).all():
        raise MatrixError("Input X contains NaN or infinity.")
    return count_columns(
        np.ascontiguousarray(counts.indices[: counts.nnz]), counts.shape[1], n_threads
    )


def weigh_matrix(counts: Matrix, weighting: Weighting, copy: bool, n_threads: int | None) -> Matrix:
    arrays = counts.data[: counts.nnz], counts.indices[: counts.nnz], counts.indptr
    data, indices, indptr = map(np.ascontiguousarray, arrays)
    is_in_place = not copy and data.dtype.kind == "f" and data.flags.writeable
    values = data if is_in_place else np.empty(len(data), "f" if data.dtype == np.float32 else "d")
    new_indices = indices if is_in_place else np.empty_like(indices)
    weigh_into(weighting, (data, indices, indptr, counts.shape[1]), values, new_indices, n_threads)
    if not is_in_place:
        return wrap(values, new_indices, indptr.copy(), counts.shape)
    weighted = wrap(values, indices, indptr, counts.shape)
    keeps_type = type(weighted) is type(counts) or sparse_interface() is None
    return counts if keeps_type and data is arrays[0] else weighted


def terms_of_rows(matrix: Any, names: NDArray[np.object_]) -> list[NDArray[np.object_]]:
    rows = as_csr(matrix)
    if rows.shape[1] != len(names):
        raise MatrixError(f"X has {rows.shape[1]} columns, but there are {len(names)} terms.")
    if not rows.data.all():
        rows = rows.copy()
        rows.eliminate_zeros()
    terms = names[rows.indices]
    return [terms[start:end] for start, end in pairwise(rows.indptr.tolist())]
