"""Fits documents that lie in partitions, so that no process holds the counts of every term.

Whoever has the partitions runs each Pass that `fit_in_passes` asks for:

    count    each partition gives a Share: the counts of its own n-grams
    split    a Share is cut into shards, by a hash that puts a term in the same shard everywhere
    add_up   all Shares of one shard give its terms' true totals
    prune    so the shard can drop its terms that are too rare, and send only the rest on

With `min_df` or `max_features`, a pass counts one n-gram length, and only those n-grams whose
halves survived the pass before. That is the pruning of a local fit, by the same Selector. Each
pass reads the text again, so a process needs memory for one partition and for its shards.
"""

from collections.abc import Generator, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from tfidf_cy._core.terms.gather import take
from tfidf_cy._core.terms.sorting import argsort
from tfidf_cy._core.terms.terms import Terms
from tfidf_cy._core.terms.vocabulary import Vocabulary
from tfidf_cy._engine.analysis.analyzer import Analyzer
from tfidf_cy._engine.analysis.term_settings import term_settings
from tfidf_cy._engine.fit.accumulate import Accumulator
from tfidf_cy._engine.fit.corpus import Corpus
from tfidf_cy._engine.fit.fitter import Fitter
from tfidf_cy._engine.fit.pruning import has_one_reading
from tfidf_cy._engine.fit.selection import Floor, Selector
from tfidf_cy._engine.fit.tallied import Ngrams, df_and_counts
from tfidf_cy._engine.fit.term_counts import TermCounts
from tfidf_cy._engine.inputs.documents import Documents
from tfidf_cy._engine.model.model import Model
from tfidf_cy._engine.model.spellings import combine
from tfidf_cy._engine.term_arrays import Integers, Mask
from tfidf_cy._engine.transform.plan import terms_to_match
from tfidf_cy.errors import DocumentError
from tfidf_cy.options import SelectionOptions


class Share(NamedTuple):
    """The counts of some terms in some documents."""

    counts: TermCounts
    n_terms: int  # in those documents, of every length and whether counted here or not
    is_regular: bool = True  # each of their terms has one reading; see `has_one_reading`

    def only(self, indices: Integers, keeps_spellings: bool = True) -> Share:
        whole = self.counts
        counts = TermCounts(
            whole.settings,
            whole.n_documents,
            take(whole.packed_terms, indices),
            whole.document_frequency.take(indices),
            whole.counts.take(indices),
            whole.spellings if keeps_spellings else None,
        )
        return self._replace(counts=counts)


def split(share: Share, n_shards: int) -> list[Share]:
    """The hash is the low byte of the sum of a term's bytes, which is even enough for so few
    shards. The first shard takes all the words behind any stems."""
    text, lengths = share.counts.packed_terms.to_arrays()
    sums = np.concatenate([np.zeros(1, np.uint8), np.cumsum(text, dtype=np.uint8)])
    ends = np.cumsum(lengths, dtype=np.int64)
    shards = (sums[ends] - sums[ends - lengths.astype(np.int64)]) % n_shards
    return [share.only(np.flatnonzero(shards == shard), shard == 0) for shard in range(n_shards)]


def add_up(shares: Sequence[Share]) -> Share:
    """The Shares of different documents."""
    return Share(
        TermCounts.sum(share.counts for share in shares),
        sum(share.n_terms for share in shares),
        all(share.is_regular for share in shares),
    )


def join(shares: Sequence[Share]) -> Share:
    """The Shares of different terms in the same documents. The first has any spellings."""
    first = shares[0].counts
    if any(share.counts.n_documents != first.n_documents for share in shares):
        raise DocumentError("The documents changed during the fit, which reads them several times.")
    counts = copy(TermCounts.sum(share.counts for share in shares))
    counts.n_documents, counts.spellings = first.n_documents, first.spellings
    return shares[0]._replace(counts=counts)


class Pass(NamedTuple):
    """What to count in one reading of the documents, and what to keep of it."""

    # The n-grams of each length that survived so far. Without it, every length is counted at once.
    survivors: list[Terms] | None = None
    wanted: Terms | None = None  # a given vocabulary
    selection: SelectionOptions | None = None  # without it, nothing is too rare
    selector: Selector | None = None  # which knows the frequencies of the shorter n-grams
    are_terms: bool = True  # false for a length below the range, which only leads to terms

    def share_of(self, analyzer: Analyzer, documents: Documents) -> Share:
        if self.survivors is not None:
            return _count_next_length(analyzer, documents, self.survivors)
        accumulator = Accumulator()
        accumulator.add(documents, analyzer, n_threads=1)
        counts = accumulator.total(n_threads=1)
        counts.settings = {}  # the caller's hold for all, though a callable's state may drift here
        share = Share(counts, int(counts.counts.sum()))
        if self.wanted is None:
            return share
        return share.only(np.flatnonzero(_are_among(counts.packed_terms, self.wanted)))

    def prune(self, total: Share) -> Share:
        """The best terms of one shard give a lower bound for the cut of `max_features`."""
        if self.selection is None or not total.counts.n_documents:
            return total
        selector = copy(self.selector) or Selector(self.selection, total.counts.n_documents)
        return _worth_extending(total, selector, self.are_terms)


def count_in_one_pass(fitter: Fitter) -> Generator[Pass, Share, TermCounts]:
    """Yields the Pass to run, and is sent its shards, joined."""
    return _with_settings((yield Pass()), fitter)


def fit_in_passes(fitter: Fitter) -> Generator[Pass, Share, Model]:
    """Yields each Pass to run, and is sent its shards, pruned and joined."""
    selection, total = fitter.selection, None
    if selection.vocabulary is not None:
        total = yield Pass(wanted=terms_to_match(fitter.given_model(), fitter.analyzer))
    elif fitter.analyzer.ngram_range[1] > 1 and _may_drop_rare_terms(selection):
        total = yield from _length_by_length(fitter)
    if total is None:
        total = yield Pass(selection=selection)
    return fitter.fit_counts(_with_settings(total, fitter), n_terms=total.n_terms)


def _may_drop_rare_terms(selection: SelectionOptions) -> bool:
    """A share is more than one document only in a large enough corpus."""
    return Selector(SelectionOptions(selection.min_df), 2**40).drops_rare_terms or bool(
        selection.max_features
    )


def _length_by_length(fitter: Fitter) -> Generator[Pass, Share, Share | None]:
    """None if a term can have several readings, since it may then be commoner than each."""
    (min_n, max_n), selection = fitter.analyzer.ngram_range, fitter.selection
    selector, by_length = None, list[Share]()
    for n in range(1, max_n + 1):
        survivors = [share.counts.packed_terms for share in by_length]
        total = yield Pass(survivors, None, selection, selector, n >= min_n)
        if not total.is_regular:
            return None
        selector = selector or Selector(selection, total.counts.n_documents)
        by_length.append(_worth_extending(total, selector, n >= min_n))
        if not len(by_length[-1].counts):
            break
    no_terms = np.empty(0, np.int64)
    return join([s if n >= min_n else s.only(no_terms) for n, s in enumerate(by_length, 1)])


def _worth_extending(total: Share, selector: Selector, are_terms: bool) -> Share:
    df, counts = total.counts.document_frequency, total.counts.counts
    return total.only(np.flatnonzero(selector.worth_extending(df, counts, are_terms)))


def _count_next_length(analyzer: Analyzer, documents: Documents, survivors: list[Terms]) -> Share:
    corpus = Corpus(analyzer, n_threads=1)
    corpus.read(documents)
    ngrams, spellings = corpus.words()
    is_regular = has_one_reading(ngrams.terms, analyzer.separator)
    for n, surviving in enumerate(survivors, 1):
        ngrams = ngrams.only(_are_among(ngrams.terms, surviving), 1)
        pairs = corpus.lengthen(ngrams, Floor(), keep_shorter=False, keep_longer=n < len(survivors))
        ngrams = pairs.spelled(ngrams, analyzer.separator, 1)
    words_behind = combine([spellings]) if spellings and not survivors else None
    counts = TermCounts({}, corpus.n_documents, *_in_text_order(ngrams), words_behind)
    return Share(counts, corpus.n_terms, is_regular)


def _in_text_order(ngrams: Ngrams) -> tuple[Terms, Integers, Integers]:
    order = argsort(ngrams.terms, 1)
    return take(ngrams.terms, order), *df_and_counts(ngrams.tallies.take(order))


def _are_among(terms: Terms, others: Terms) -> Mask:
    """The table is made of the shorter list, since either may be far the longer."""
    if len(others) <= len(terms):
        return Vocabulary(others).find_all(terms, 1) >= 0
    places = Vocabulary(terms).find_all(others, 1)
    return np.bincount(places[places >= 0], minlength=len(terms)) > 0


def _with_settings(total: Share, fitter: Fitter) -> TermCounts:
    total.counts.settings = term_settings(fitter.analyzer.options)
    return total.counts
