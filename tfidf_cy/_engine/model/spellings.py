"""Remembers the words behind each stem, so that `memori` can be shown as `memory`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.terms.gather import take
from tfidf_cy._core.terms.sorting import argsort
from tfidf_cy._core.terms.terms import Terms, concatenate
from tfidf_cy._engine.term_arrays import add_up, distinct


class Spellings(NamedTuple):
    """Distinct words, each with its stem and its count."""

    words: Terms
    stems: Terms
    counts: NDArray[np.int64]

    def commonest(self) -> dict[str, str]:
        """Each stem's commonest word, where that differs. A tie goes by code-point order."""
        order = argsort(self.words, 1)
        order = order[np.argsort(-self.counts[order], kind="stable")][::-1]
        stems, words = take(self.stems, order).to_list(), take(self.words, order).to_list()
        best = dict(zip(stems, words, strict=True))
        return {stem: word for stem, word in best.items() if stem != word}

    def used_in(self, terms: Iterable[str], separator: str) -> Spellings:
        """Just what is needed to show these terms. A model file reveals no other word."""
        used = {part for term in terms for part in _parts(term, separator)}
        pairs = sorted(self.commonest().items())
        kept = [pair for pair in pairs if used.issuperset(_parts(pair[0], separator))]
        return Spellings(
            Terms(word for _, word in kept),
            Terms(stem for stem, _ in kept),
            np.ones(len(kept), np.int64),
        )


def combine(parts: Sequence[Spellings]) -> Spellings:
    """The sum, in code-point order of the words."""
    words, ids = distinct(concatenate(part.words for part in parts))
    counts = add_up(ids, np.concatenate([part.counts for part in parts]), len(words))
    source = np.empty(len(words), np.int64)
    source[ids] = np.arange(len(ids))
    order = argsort(words, 1)
    order = order[counts[order] > 0]
    stems = take(concatenate(part.stems for part in parts), source[order])
    return Spellings(take(words, order), stems, counts[order])


def respell(term: str, commonest: dict[str, str], separator: str) -> str:
    if term in commonest:
        return commonest[term]
    return separator.join(commonest.get(part, part) for part in _parts(term, separator))


def _parts(term: str, separator: str) -> list[str]:
    return term.split(separator) if separator else [term]
