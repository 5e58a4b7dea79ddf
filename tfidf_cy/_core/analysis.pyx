"""The one way from text to terms: fold, scan, rewrite, join."""

cimport cython

from tfidf_cy._core.documents cimport Text, task_start
from tfidf_cy._core.tokens cimport end_document


@cython.final
cdef class Analysis:
    """The stages, which all threads share. Calling it gives one document's terms."""

    def __init__(
        self, Intake intake not None, Folder folder not None, Scanner scanner not None,
        WordRules rules, Joiner joiner,
    ):
        self.intake, self.folder, self.scanner = intake, folder, scanner
        self.rules, self.joiner = rules, joiner

    def __call__(self, document):
        cdef Batch batch = Batch()
        cdef Reader reader = Reader(self)
        self.intake.add(batch, document)
        reader.read(batch, 0)
        return reader.tokens.to_list()


@cython.final
cdef class Reader:
    """One thread's memory for an Analysis."""

    def __cinit__(self, Analysis analysis not None):
        self.analysis = analysis
        self.rewriter = None if analysis.rules is None else Rewriter(analysis.rules)
        self.tokens, self.spare = Tokens(), Tokens()

    cdef int read(self, Batch batch, size_t task) except -1 nogil:
        """Leave the terms of the task's documents in `self.tokens`."""
        cdef size_t document, start, first = task_start(batch, task)
        cdef bint is_ascii
        self.tokens.clear()
        self.tokens.first_row = batch.first_row + first
        for document in range(first, task_start(batch, task + 1)):
            start = self.tokens.text.size
            is_ascii = self.analysis.folder.fold(<Text*>batch.texts.data + document, self.tokens)
            self.tokens.check_size()
            self.analysis.scanner.scan(self.tokens, start, is_ascii)
            self.tokens.check_size()
            end_document(self.tokens)
        if self.rewriter is not None:
            self.rewriter.rewrite(self.tokens, self.spare)
        if self.analysis.joiner is not None:
            self.analysis.joiner.join(self.tokens, self.spare)
        return 0
