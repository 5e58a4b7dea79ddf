"""Finds the terms of a corpus that may become columns, one n-gram length at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.ngrams import halves, spell
from tfidf_cy._core.streams import Relabelling
from tfidf_cy._core.terms import Terms, concatenate
from tfidf_cy._engine.corpus import Corpus, Integers, Tallied
from tfidf_cy._engine.selection import Selector
from tfidf_cy._engine.spellings import Spellings
from tfidf_cy._engine.term_arrays import distinct, labels_for, with_drop_label


class Candidates(NamedTuple):
    """Distinct terms in no order, with exact statistics."""

    terms: Terms
    document_frequency: Integers
    counts: Integers
    spellings: Spellings | None
    has_words: bool
    # For each n-gram length in the range: from stream ids to its n-grams, and from those to terms.
    levels: dict[int, tuple[Relabelling, NDArray[np.int32]]]

    def relabellings(self, labels: NDArray[np.int32]) -> dict[int, Relabelling]:
        """For each length, from stream ids to the terms' labels."""
        return {
            n: relabelling.then(with_drop_label(labels[term_ids]))
            for n, (relabelling, term_ids) in self.levels.items()
        }


def find_candidates(corpus: Corpus, selector: Selector | None, keep_ids: bool) -> Candidates:
    """Without a selector, every term. `keep_ids` leaves the corpus able to give rows."""
    words, spellings = _stemmed_words(corpus)
    is_ambiguous = _is_ambiguous(corpus, words.terms)
    selector = None if is_ambiguous else selector
    levels = dict(_count_levels(corpus, words, selector, keep_ids or is_ambiguous))
    terms = concatenate(level.terms for level in levels.values())
    term_ids = np.arange(len(terms), dtype=np.int32)
    if is_ambiguous:
        terms, term_ids = distinct(terms)
    ends = np.cumsum([len(level.terms) for level in levels.values()])
    none = np.empty(0, np.int64)
    candidates = Candidates(
        terms,
        np.concatenate([none, *(level.document_frequency for level in levels.values())]),
        np.concatenate([none, *(level.counts for level in levels.values())]),
        spellings,
        bool(words.counts.any()),
        {
            n: (level.relabelling, term_ids[end - len(level.terms) : end])
            for (n, level), end in zip(levels.items(), ends, strict=True)
        },
    )
    if len(terms) == len(term_ids):
        return candidates
    by_term = candidates.relabellings(np.arange(len(terms), dtype=np.int32))
    document_frequency, counts = corpus.recount(by_term, len(terms))
    return candidates._replace(document_frequency=document_frequency, counts=counts)


def _is_ambiguous(corpus: Corpus, words: Terms) -> bool:
    """Whether two sequences of words may spell one term, as `a_b` and `a`, `b` do with `_`.

    Then a rare word can be part of a frequent term, so nothing may be skipped.
    """
    separator = corpus.analyzer.separator
    return corpus.analyzer.ngram_range[1] > 1 and (not separator or words.has_byte(separator[0]))


def _stemmed_words(corpus: Corpus) -> tuple[Tallied, Spellings | None]:
    words, stem = corpus.words(), corpus.analyzer.stem
    if stem is None:
        return words, None
    with corpus.analyzer.lock:
        stem_of_word = Terms(map(stem, words.terms.to_list()))
    stems, stem_ids = distinct(stem_of_word)
    relabelling = words.relabelling.then(with_drop_label(stem_ids))
    return (
        Tallied(stems, *corpus.recount({1: relabelling}, len(stems)), relabelling),
        Spellings(words.terms, stem_of_word, words.counts),
    )


def _count_levels(
    corpus: Corpus, level: Tallied, selector: Selector | None, keep_ids: bool
) -> Iterator[tuple[int, Tallied]]:
    """The n-grams that survive at each length in the range, starting from the words."""
    min_n, max_n = corpus.analyzer.ngram_range
    if max_n == 1 and level.document_frequency.all():
        yield 1, level
        return
    kept = _survivors(level, selector, min_n == 1)
    words = level.terms.take(kept)
    level, last_word = _keep(level, kept, words), np.arange(len(kept), dtype=np.int32)
    for n in range(1, max_n + 1):
        if n >= min_n:
            yield n, level
        if n == max_n or not level.terms:
            return
        pairs = corpus.lengthen(level.relabelling, keep_shorter=keep_ids and (n >= min_n or n == 1))
        first_half, second_half = halves(pairs.terms).T
        pairs.document_frequency[first_half < 0] = 0  # the gap is no n-gram
        kept = _survivors(pairs, selector, n + 1 >= min_n)
        last_word = last_word[second_half[kept]]
        spelled = spell(level.terms, first_half[kept], corpus.analyzer.separator, words, last_word)
        level = _keep(pairs, kept, spelled)
        del pairs, first_half, second_half


def _survivors(level: Tallied, selector: Selector | None, are_terms: bool) -> Integers:
    if selector is None:
        return np.flatnonzero(level.document_frequency)
    return np.flatnonzero(
        selector.worth_extending(level.document_frequency, level.counts, are_terms)
    )


def _keep(level: Tallied, kept: Integers, spelled: Terms) -> Tallied:
    relabelling = level.relabelling.then(labels_for(kept, len(level.terms)))
    return Tallied(spelled, level.document_frequency[kept], level.counts[kept], relabelling)
