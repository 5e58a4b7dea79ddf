"""The settings of the weighting formula, and its use on a count matrix made elsewhere."""

cimport cython
cimport numpy as cnp
from libc.math cimport isnan

import numpy as np

from tfidf_cy._core.buffers cimport Buffer, scratch
from tfidf_cy._core.parallel cimport Worker, count_workers, poll, run_tasks
from tfidf_cy._core.types cimport i32, i64, unlikely

from tfidf_cy.errors import MatrixError

cnp.import_array()

cdef size_t ENTRIES_PER_TASK = 1 << 15

cdef double[N_TABLED_LOGS] one_plus_log  # a stored zero stays zero
for tabled in range(1, N_TABLED_LOGS):
    one_plus_log[tabled] = 1 + log(tabled)


@cython.final
cdef class Weighting:
    """`idf` is a contiguous float32 or float64 array, read in place at each use, or None."""

    def __init__(
        self, Frequency frequency, cnp.ndarray idf, Norm norm,
        double saturation=0, double saturation_per_term=0,
    ):
        self.formula = Formula(
            frequency, norm, NULL, NULL, &one_plus_log[0], saturation, saturation_per_term
        )
        if idf is None:
            return
        self.idf = idf.view()  # while a view exists, numpy will not resize the array
        if is_plain(idf, cnp.NPY_FLOAT64):
            self.formula.idf = <double*>cnp.PyArray_DATA(idf)
        elif is_plain(idf, cnp.NPY_FLOAT32):
            self.formula.narrow_idf = <float*>cnp.PyArray_DATA(idf)
        else:
            raise TypeError("idf must be a contiguous array of float32 or float64")

    def apply(self, counts, values, indices, indptr, size_t n_columns, n_threads):
        """Weigh a CSR matrix's `counts` into `values`, which may be the same array."""
        if self.idf is not None and <size_t>len(self.idf) != n_columns:
            raise ValueError("idf must have one value for each column")
        cdef size_t n_tasks = len(values) // ENTRIES_PER_TASK + 1
        cdef list workers = [
            MatrixWeigher(self, counts, values, indices, indptr, n_columns, n_tasks)
            for _ in range(count_workers(n_tasks, n_threads))
        ]
        run_tasks(workers, n_tasks)


cdef bint is_plain(cnp.ndarray array, int type_number):
    return (
        cnp.PyArray_ISCARRAY_RO(array)
        and array.ndim == 1
        and cnp.PyArray_EquivTypenums(cnp.PyArray_TYPE(array), type_number)
    )


cdef struct Numbers:
    void* data
    bint is_integer
    bint is_wide


cdef Numbers numbers_in(cnp.ndarray array, size_t min_length) except *:
    cdef bint is_integer = is_plain(array, cnp.NPY_INT32) or is_plain(array, cnp.NPY_INT64)
    if not (is_integer or is_plain(array, cnp.NPY_FLOAT32) or is_plain(array, cnp.NPY_FLOAT64)):
        raise TypeError("expected a contiguous array of 32-bit or 64-bit numbers")
    if <size_t>len(array) < min_length:
        raise MatrixError("The sparse matrix is malformed: its arrays differ in length.")
    return Numbers(cnp.PyArray_DATA(array), is_integer, array.itemsize == 8)


cdef inline i64 integer_at(Numbers numbers, size_t i) noexcept nogil:
    return (<i64*>numbers.data)[i] if numbers.is_wide else (<i32*>numbers.data)[i]


cdef inline double number_at(Numbers numbers, size_t i) noexcept nogil:
    if numbers.is_integer:
        return integer_at(numbers, i)
    return (<double*>numbers.data)[i] if numbers.is_wide else (<float*>numbers.data)[i]


def count_columns(indices, size_t n_columns):
    """How often each column occurs among a CSR matrix's indices."""
    cdef Numbers columns = numbers_in(indices, 0)
    cdef cnp.ndarray totals = np.zeros(n_columns, np.int64)
    cdef i64* total = <i64*>cnp.PyArray_DATA(totals)
    cdef size_t i, column, n_entries = len(indices)
    with nogil:
        for i in range(n_entries):
            poll(i)
            column = integer_at(columns, i)
            if column < n_columns:  # `apply` reports any other
                total[column] += 1
    return totals


cdef int refuse_entry(size_t row, double count) except -1 with gil:
    if not isfinite(count):
        raise MatrixError(f"Input X contains NaN or infinity, in row {row}.")
    raise MatrixError(
        f"sublinear_tf=True needs counts that are not negative, and row {row} has {count:g}. "
        "If they come from HashingVectorizer, give it alternate_sign=False."
    )


cdef int refuse_infinite(size_t row) except -1 with gil:
    raise MatrixError(
        f"Row {row} has an infinite weight. With smooth_idf=False, that is the idf of a column "
        "that no document had during the fit."
    )


cdef int refuse_row(size_t row) except -1 with gil:
    raise MatrixError(f"The sparse matrix is malformed: row {row} has an index out of range.")


@cython.final
cdef class MatrixWeigher(Worker):
    cdef Weighting weighting
    cdef Numbers counts, values, indices, indptr
    cdef size_t n_entries, n_rows, n_columns, n_tasks
    cdef Buffer weights

    def __cinit__(self, weighting, counts, values, indices, indptr, n_columns, n_tasks):
        self.weighting, self.weights = weighting, Buffer(sizeof(double))
        self.n_entries, self.n_rows = len(values), len(indptr) - 1
        self.n_columns, self.n_tasks = n_columns, n_tasks
        self.counts = numbers_in(counts, self.n_entries)
        self.values = numbers_in(values, self.n_entries)
        self.indices = numbers_in(indices, self.n_entries)
        self.indptr = numbers_in(indptr, 1)

    cdef int run(self, size_t task) except -1 nogil:
        cdef Formula formula = self.weighting.formula
        cdef Numbers counts = self.counts, values = self.values, indices = self.indices
        cdef size_t row, i, first, end, column
        cdef double count, total
        cdef double* weights
        for row in range(
            self.n_rows * task // self.n_tasks, self.n_rows * (task + 1) // self.n_tasks
        ):
            first, end = integer_at(self.indptr, row), integer_at(self.indptr, row + 1)
            if not first <= end <= self.n_entries:
                refuse_row(row)
            weights, total = <double*>scratch(self.weights, end - first), 0
            for i in range(first, end):
                count, column = number_at(counts, i), integer_at(indices, i)
                if unlikely(column >= self.n_columns):
                    refuse_row(row)
                if unlikely(not isfinite(count) or formula.frequency == SUBLINEAR and count < 0):
                    refuse_entry(row, count)
                weights[i - first] = count = weigh(&formula, count, column, 0)
                total += magnitude(formula.norm, count)
            total = divisor(formula.norm, total)
            if unlikely(isnan(total)):
                refuse_infinite(row)
            for i in range(first, end):
                if values.is_wide:
                    (<double*>values.data)[i] = weights[i - first] / total
                else:
                    (<float*>values.data)[i] = <float>(weights[i - first] / total)
        return 0
