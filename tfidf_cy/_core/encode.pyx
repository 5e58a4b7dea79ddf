"""The pass over the text in a fit: numbers its terms, counts them, and keeps a stream of ids."""

cimport cython

import numpy as np

from tfidf_cy._core.analysis cimport Analysis, Reader
from tfidf_cy._core.buffers cimport extend, room
from tfidf_cy._core.documents cimport Batch, task_start
from tfidf_cy._core.parallel cimport count_workers, poll_after, run_tasks
from tfidf_cy._core.streams cimport Piece, Relabelling, piece_of
from tfidf_cy._core.tally cimport Tally, tally
from tfidf_cy._core.terms cimport count_terms
from tfidf_cy._core.tokens cimport document_end
from tfidf_cy._core.types cimport i64, u32

cdef size_t LOAD_PER_WORD = 6  # a guess, which only saves the stream from growing by copying


cdef class EncodeWorker(Worker):
    """Subclasses make a task's tokens, and pass them to `encode`."""

    def __cinit__(self):
        self.vocabulary = Vocabulary()
        self.tallies = Buffer(sizeof(Tally))

    cdef int encode(self, Tokens tokens, size_t task) except -1 nogil:
        cdef size_t document, first = 0, n_documents = tokens.ends.size
        piece_of(self.stream, task)[0] = Piece(
            tokens.first_row, n_documents, self.owner, self.output.size, tokens.spans.size
        )
        if tokens.spans.size == 0:
            return 0
        cdef u32* lengths = <u32*>extend(self.output, n_documents + tokens.spans.size)
        cdef u32* ids = lengths + n_documents
        self.vocabulary.intern(tokens, ids)
        extend(self.tallies, count_terms(self.vocabulary.terms) - self.tallies.size)
        for document in range(n_documents):
            lengths[document] = document_end(tokens, document) - first
            tally(<Tally*>self.tallies.data, ids + first, lengths[document], tokens.first_row + document)
            first += lengths[document]
        return poll_after(first)


cdef class Encoder:
    """Keeps each thread's vocabulary from one batch to the next, and merges them at the end."""

    def __cinit__(self):
        self.workers = []

    cdef EncodeWorker new_worker(self):
        raise NotImplementedError

    cdef list hire(self, size_t n_tasks, object n_threads):
        cdef size_t n_workers = count_workers(n_tasks, n_threads)
        cdef EncodeWorker worker
        while <size_t>len(self.workers) < n_workers:
            worker = self.new_worker()
            worker.owner = len(self.workers)
            self.workers.append(worker)
        return self.workers[:n_workers]

    cdef Stream run(self, list workers, size_t n_tasks, size_t expected_ids):
        cdef Stream stream = Stream(n_tasks, len(workers))
        cdef EncodeWorker worker
        for worker in workers:
            worker.stream, worker.output = stream, stream.buffers[worker.owner]
            room(worker.output, expected_ids // len(workers))
        try:
            run_tasks(workers, n_tasks)
        finally:
            for worker in workers:
                worker.stream = worker.output = None
        return stream

    def merge(self):
        """The terms, their document frequencies and counts, and the Relabelling to their ids.

        The threads' own ids stay valid, so more batches may follow.
        """
        cdef EncodeWorker worker, first = self.hire(0, 1)[0]
        cdef list ids = [np.arange(len(first.vocabulary.terms), dtype=np.int32)]
        for worker in self.workers[1:]:
            ids.append(np.frombuffer(first.vocabulary.add(worker.vocabulary.terms), np.int32))
        terms = first.vocabulary.terms
        cdef Relabelling relabelling = Relabelling(ids)
        cdef Buffer totals = Buffer(sizeof(i64), 2 * len(terms))
        for worker in self.workers:
            add_tallies(totals, worker.tallies, (<u32**>relabelling.addresses.data)[worker.owner])
        return terms, *np.frombuffer(totals, np.int64).reshape(2, -1), relabelling


cdef void add_tallies(Buffer totals, Buffer tallies, const u32* ids) noexcept:
    cdef i64* n_documents = <i64*>totals.data
    cdef i64* counts = n_documents + totals.size // 2
    cdef size_t i
    for i in range(tallies.size):
        n_documents[ids[i]] += (<Tally*>tallies.data)[i].n_documents
        counts[ids[i]] += (<Tally*>tallies.data)[i].count


@cython.final
cdef class TextWorker(EncodeWorker):
    cdef Reader reader
    cdef Batch batch
    cdef size_t first_row  # the batch's, within the corpus

    cdef int run(self, size_t task) except -1 nogil:
        self.reader.read(self.batch, task)
        self.reader.tokens.first_row = self.first_row + task_start(self.batch, task)
        return self.encode(self.reader.tokens, task)


@cython.final
cdef class TextEncoder(Encoder):
    cdef Analysis analysis

    def __init__(self, Analysis analysis not None):
        self.analysis = analysis

    cdef EncodeWorker new_worker(self):
        cdef TextWorker worker = TextWorker()
        worker.reader = Reader(self.analysis)
        return worker

    def encode(self, Batch batch not None, size_t first_row, n_threads):
        cdef list workers = self.hire(batch.task_starts.size, n_threads)
        cdef TextWorker worker
        for worker in workers:
            worker.batch, worker.first_row = batch, first_row
        try:
            return self.run(workers, batch.task_starts.size, batch.load // LOAD_PER_WORD)
        finally:
            for worker in workers:
                worker.batch = None
