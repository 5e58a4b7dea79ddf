"""Counts documents' terms in known columns: the first half of a transform.

Each task's documents are analysed, each term is given a key (see `columns`), and each document's
keys become a row of a Counts. One ColumnCounter serves any number of calls at once.
"""

cimport cython

from collections import deque

from tfidf_cy._core.inputs.documents cimport task_start
from tfidf_cy._core.matrix.counts cimport Counts, row_at
from tfidf_cy._core.support.buffers cimport extend, scratch
from tfidf_cy._core.support.parallel cimport count_workers, poll_after, run_tasks_beside
from tfidf_cy._core.support.simd cimport close_up
from tfidf_cy._core.support.types cimport u32
from tfidf_cy._core.terms.tokens cimport document_end

from tfidf_cy._core.support.read_ahead import ReadAhead

# Workers are kept between calls, with their word caches, unless a large document has bloated them.
cdef size_t MAX_IDLE_WORKERS = 16
cdef size_t MAX_IDLE_BYTES = 16 << 20


@cython.final
cdef class CountWorker(Worker):
    def __cinit__(self, ColumnCounter owner not None):
        self.reader, self.columns = Reader(owner.analysis), owner.columns
        self.keys = Buffer(sizeof(u32))
        self.counter = RowCounter(Counts(owner.columns.n_columns), owner.columns.is_signed)
        if owner.weighting.counts_unknown_terms:
            self.unknown = UnknownTerms(owner.weighting)

    cdef int run(self, size_t task) except -1 nogil:
        self.reader.read(self.batch, task)
        cdef u32* keys = <u32*>scratch(self.keys, self.reader.tokens.spans.size)
        cdef size_t document, end, n_known, first = 0
        cdef size_t first_row = self.first_row + task_start(self.batch, task)
        cdef float unknown_length = 0
        self.columns.assign(self.reader.tokens, keys)
        if self.unknown is not None:
            self.unknown.begin_task(self.reader.tokens)
        for document in range(self.reader.tokens.ends.size):
            end = document_end(self.reader.tokens, document)
            if self.unknown is not None:
                unknown_length = self.unknown.length(keys, first, end)
            poll_after(end - first)
            n_known = close_up(keys + first, end - first)
            self.counter.count(first_row + document, keys + first, n_known)
            row_at(self.counter.counts, first_row + document).unknown_length = unknown_length
            first = end
        return 0

    cdef bint is_bloated(self) noexcept:
        return self.reader.tokens.footprint() + self.reader.spare.footprint() > MAX_IDLE_BYTES


@cython.final
cdef class ColumnCounter:
    def __init__(
        self, Analysis analysis not None, Columns columns not None, Weighting weighting not None
    ):
        self.analysis, self.columns, self.weighting = analysis, columns, weighting
        # A call takes workers from here, and gives them back only on success. Threads can share
        # a deque without the GIL.
        self.idle_workers = deque(maxlen=MAX_IDLE_WORKERS)

    def count(self, batches, n_threads):
        """The Counts of all the batches' documents."""
        cdef Counts counts = Counts(self.columns.n_columns)
        cdef list workers = []
        cdef CountWorker worker
        cdef Batch batch
        cdef size_t n_workers
        ahead = ReadAhead(batches)
        for batch in ahead:
            n_workers = count_workers(batch.task_starts.size, n_threads)
            while <size_t>len(workers) < n_workers:
                try:
                    worker = self.idle_workers.pop()
                except IndexError:
                    worker = CountWorker(self)
                worker.counter.restart(counts)
                workers.append(worker)
            for worker in workers:
                worker.batch, worker.first_row = batch, counts.rows.size
            extend(counts.rows, batch.texts.size)
            run_tasks_beside(workers[:n_workers], batch.task_starts.size, ahead.chores())
        for worker in workers:
            worker.batch = None
            worker.counter.restart(None)
            if not worker.is_bloated():
                self.idle_workers.append(worker)
        return counts
