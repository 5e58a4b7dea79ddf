"""Finds the n-grams of each length that are too rare to be, or to be part of, a column."""

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.terms import Terms, from_arrays
from tfidf_cy._engine.analyzer import Analyzer
from tfidf_cy._engine.corpus import Tallied
from tfidf_cy._engine.selection import Selector
from tfidf_cy._engine.term_arrays import Integers, Mask, add_up, distinct

Ids = NDArray[np.int32]


class Pruner:
    """Where each term has one reading, it is no more frequent than any n-gram within it.

    The methods give the survivors' indices, and are called for one length after another.
    """

    def __init__(self, selector: Selector, min_n: int) -> None:
        self.selector, self.min_n = selector, min_n

    def keep_words(self, words: Tallied) -> Integers:
        return self._keep(1, words)

    def keep_ngrams(self, n: int, ngrams: Tallied, halves: Ids) -> Integers:
        return self._keep(n, ngrams)

    def _keep(self, n: int, level: Tallied) -> Integers:
        df, counts = level.document_frequency, level.counts
        return np.flatnonzero(self.selector.worth_extending(df, counts, n >= self.min_n))


class PiecePruner(Pruner):
    """With `_`, the term `a_b_c` has several readings, and one may be rare while the term is not.

    But every reading has the pieces `a`, `b` and `c` and the joints between them, so the term is
    no more frequent than any piece or joint, counted wherever it occurs.
    """

    def __init__(self, selector: Selector, min_n: int, separator: int) -> None:
        super().__init__(selector, min_n)
        self.separator = separator

    def keep_words(self, words: Tallied) -> Integers:
        pieces, n_pieces = _split(words.terms, self.separator)
        last = np.cumsum(n_pieces) - 1
        first, counts = last + 1 - n_pieces, np.repeat(words.counts, n_pieces)
        totals = add_up(pieces, counts, len(pieces))
        bounds = np.minimum.reduceat(totals.take(pieces), first)
        kept = self._keep_by_bound(1, words, n_pieces == 1, bounds)

        inner = np.delete(np.arange(len(pieces)), last)
        self._inner_joints = _joints(pieces[inner], pieces[inner + 1])
        self._inner_counts = counts[inner]
        self._first_piece, self._last_piece = pieces[first[kept]], pieces[last[kept]]
        self._is_whole = n_pieces[kept] == 1
        return kept

    def keep_ngrams(self, n: int, ngrams: Tallied, halves: Ids) -> Integers:
        if n > 2:  # each of their joints has passed
            return np.arange(len(halves))
        left, right = halves.T.astype(np.intp)
        joints = _joints(self._last_piece.take(left), self._first_piece.take(right))
        joints = np.concatenate([joints, self._inner_joints])
        n_bits = len(joints).bit_length() + 1
        cells = (joints >> np.uint64(64 - n_bits)).view(np.int64)
        totals = add_up(cells, np.concatenate([ngrams.counts, self._inner_counts]), 1 << n_bits)
        is_whole = self._is_whole.take(left) & self._is_whole.take(right)
        return self._keep_by_bound(n, ngrams, is_whole, totals.take(cells[: len(halves)]))

    def _keep_by_bound(self, n: int, level: Tallied, is_whole: Mask, bounds: Integers) -> Integers:
        """N-grams of whole words all differ in spelling, so they can raise the selector's cut."""
        df, counts, are_terms = level.document_frequency, level.counts, is_whole & (n >= self.min_n)
        return np.flatnonzero(self.selector.worth_extending_by_bound(df, counts, are_terms, bounds))


def make_pruner(selector: Selector | None, analyzer: Analyzer, is_regular: bool) -> Pruner | None:
    """`is_regular` says that no word holds the separator."""
    (min_n, max_n), separator = analyzer.ngram_range, analyzer.separator
    if selector is None or max_n == 1 or not selector.drops_rare_terms:
        return None
    if is_regular:
        return Pruner(selector, min_n)
    # A longer separator can overlap itself, so that a term has no one set of pieces.
    return PiecePruner(selector, min_n, separator[0]) if len(separator) == 1 else None


def _split(words: Terms, separator: int) -> tuple[Ids, Integers]:
    """An id for each piece of each word in turn, and each word's number of pieces."""
    text, lengths = words.to_arrays()
    cuts = np.flatnonzero(text == separator)
    ends = np.cumsum(lengths, dtype=np.int64)
    cuts_so_far = np.searchsorted(cuts, ends)
    # These are places in the text without its separators.
    piece_ends = np.concatenate([cuts - np.arange(len(cuts)), ends - cuts_so_far])
    piece_lengths = np.diff(np.sort(piece_ends, kind="stable"), prepend=0).view(np.uint64)
    _, ids = distinct(from_arrays(np.delete(text, cuts), piece_lengths))
    return ids, np.diff(cuts_so_far, prepend=0) + 1


def _joints(before: Ids, after: Ids) -> NDArray[np.uint64]:
    """Hashes of pairs of pieces. A collision only loosens a bound."""
    pairs: NDArray[np.uint64] = before.astype(np.uint64) << np.uint64(32) | after.astype(np.uint64)
    return pairs * np.uint64(0x9E3779B97F4A7C15)
