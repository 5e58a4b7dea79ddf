"""Calls a tokenizer's `tokenize_batch`, on the next texts while the kernels work on the last."""

from collections.abc import Generator, Iterable
from copy import copy
from typing import Any

import numpy as np

from tfidf_cy._core.analysis.normalize_str import StrNormalizer
from tfidf_cy._core.inputs.documents import Batch, Intake
from tfidf_cy._engine.analysis.decoding import token_list
from tfidf_cy._engine.analysis.preprocess import normalizer
from tfidf_cy._engine.analysis.python_steps import PythonSteps, add_result, bad_result
from tfidf_cy._engine.analysis.strategies import check_count
from tfidf_cy.errors import DocumentError
from tfidf_cy.preprocessing import Preprocess

type Batches = Generator[Batch]
type Texts = list[str | None]  # None for a missing document, which the tokenizer never sees

# One call gets enough for the tokenizer's own threads, and no more: its results may be Python
# objects of some 50 bytes a token, and Ctrl-C waits for it to return.
CALL_DOCUMENTS = 4096
CALL_LOAD = 1 << 20


class BatchTokenizing:
    """Turns batches of texts into batches of tokens, for one pass over a source."""

    def __init__(self, steps: PythonSteps) -> None:
        assert steps.splitter is not None
        self.splitter, self.lock = steps.splitter, steps.lock
        self._token_type = Batch().token_type
        self._first_steps = copy(steps)
        self._first_steps.splitter = None
        # Our own preprocessing is left for whole batches. With a normalizer of its own it needs no
        # lock, and so can run beside the tokenizer.
        if steps.preprocess is not None:
            self._first_steps.preprocessor = None
        preprocess = steps.preprocess or Preprocess()
        self._normalizer = StrNormalizer(normalizer(preprocess, steps.decoder.decode_utf8))

    def intake(self) -> Intake:
        """For filling the batches of texts."""
        return self._first_steps.intake()

    def tokenize(self, batches: Iterable[Batch], group_size: int, overlaps: bool) -> Batches:
        """With `overlaps`, a helper thread makes the calls, one at a time and in order. The source
        is still read on the calling thread, and never past a multiple of `group_size` rows."""
        from concurrent.futures import Future, ThreadPoolExecutor

        helper = ThreadPoolExecutor(1, "tfidf_cy-tokenizer")  # its thread starts at the first call
        running: list[tuple[int, Future[list[Any]]]] = []  # at most two, each with its first row
        try:
            for batch in batches:
                row, texts = batch.first_row, self._normalizer.texts(batch)
                has_sequel = batch.is_full() and batch.next_row() % group_size != 0
                if running or (overlaps and has_sequel):
                    running.append((row, helper.submit(self._call, texts, row)))
                else:
                    yield self._to_batch(self._call(texts, row), row)
                while len(running) > has_sequel:
                    row, call = running.pop(0)
                    yield self._to_batch(call.result(), row)
            for row, call in running:
                yield self._to_batch(call.result(), row)
        finally:
            helper.shutdown(cancel_futures=True)

    def _call(self, texts: Texts, first_row: int) -> list[Any]:
        """The tokens of each text. All of the plugin's code runs here, generators included."""
        present = [text for text in texts if text is not None]
        if not present:
            return [[]] * len(texts)
        assert self.splitter.batch_function is not None
        with self.lock.current:
            try:
                results = check_count(self.splitter.batch_function(present), present)
                if not set(map(type, results)) <= {list, np.ndarray}:
                    results = list(map(_evaluated, results))
            except Exception as error:
                self.splitter.blame(error, first_row, len(texts))
        each = iter(results)
        return [[] if text is None else next(each) for text in texts]

    def _to_batch(self, results: list[Any], first_row: int) -> Batch:
        batch = Batch(first_row)
        batch.token_type = self._token_type
        try:
            batch.add_plain_token_lists(results, self.splitter.token_names)
        except DocumentError as error:
            raise bad_result(self.splitter, str(error)) from None
        for tokens in results[len(batch) :]:
            add_result(batch, self.splitter, tokens)
        self._token_type = batch.token_type
        return batch


def _evaluated(tokens: Any) -> Any:
    """What holds no tokens is left as it is, to be refused with its row."""
    is_iterable = isinstance(tokens, Iterable) and not isinstance(tokens, str | bytes)
    return token_list(tokens) if is_iterable else tokens
