"""The values that pass between a fit's stages: terms with their tallies and the way to them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.fit.id_streams import Relabelling, look_up
from tfidf_cy._core.terms.gather import spell, take
from tfidf_cy._core.terms.terms import Terms
from tfidf_cy._engine.term_arrays import Ids, Integers, Mask, labels_for

# A structured array, with the fields "n_documents" and "count".
type Tallies = NDArray[np.void]


def df_and_counts(tallies: Tallies) -> tuple[Integers, Integers]:
    return tallies["n_documents"], tallies["count"]


class Ngrams(NamedTuple):
    """The n-grams of one length. Words are those of length one."""

    terms: Terms
    tallies: Tallies
    relabelling: Relabelling  # from the ids in this length's streams to places in `terms`
    words: Terms
    last_words: Ids  # each n-gram's last word, as its place in `words`

    @staticmethod
    def of_words(words: Terms, tallies: Tallies, relabelling: Relabelling) -> Ngrams:
        return Ngrams(words, tallies, relabelling, words, np.arange(len(words), dtype=np.int32))

    def only(self, is_kept: Mask, n_threads: int | None) -> Ngrams:
        if is_kept.all():
            return self
        kept = np.flatnonzero(is_kept)
        return Ngrams(
            take(self.terms, kept, n_threads),
            self.tallies.take(kept),
            self.relabelling.then(labels_for(kept, len(is_kept)), n_threads),
            self.words,
            self.last_words.take(kept),
        )


class Pairs(NamedTuple):
    """N-grams not yet spelled. Each is two overlapping shorter ones, given by their places."""

    first: Ids
    second: Ids
    tallies: Tallies
    relabelling: Relabelling

    def only(self, is_kept: Mask, n_threads: int | None) -> Pairs:
        if is_kept.all():
            return self
        kept = np.flatnonzero(is_kept)
        return Pairs(
            self.first.take(kept),
            self.second.take(kept),
            self.tallies.take(kept),
            self.relabelling.then(labels_for(kept, len(is_kept)), n_threads),
        )

    def spelled(self, shorter: Ngrams, separator: bytes, n_threads: int | None) -> Ngrams:
        """Each is its first half, followed by the last word of its second."""
        last_words = look_up(shorter.last_words, self.second, n_threads)
        terms = spell(shorter.terms, self.first, separator, shorter.words, last_words, n_threads)
        return Ngrams(terms, self.tallies, self.relabelling, shorter.words, last_words)


class Candidates(NamedTuple):
    """Terms of all lengths, distinct and in code-point order, with exact tallies."""

    terms: Terms
    tallies: Tallies
    relabellings: dict[int, Relabelling]  # by n-gram length

    def only(self, is_kept: Mask, n_threads: int | None) -> Candidates:
        if is_kept.all():
            return self
        kept = np.flatnonzero(is_kept)
        labels = labels_for(kept, len(is_kept))
        return Candidates(
            take(self.terms, kept, n_threads),
            self.tallies.take(kept),
            {n: earlier.then(labels, n_threads) for n, earlier in self.relabellings.items()},
        )
