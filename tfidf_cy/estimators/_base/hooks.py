"""Makes a vectorizer's Analyzer, obeying the scikit-learn hooks that a subclass may override."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tfidf_cy._engine.analysis import plugin_record
from tfidf_cy._engine.analysis.analyzer import Analyzer
from tfidf_cy._engine.analysis.plugin_record import Provenance
from tfidf_cy.errors import ParameterError
from tfidf_cy.options import AnalysisOptions
from tfidf_cy.preprocessing import unchanged

if TYPE_CHECKING:
    from tfidf_cy.estimators._base.vectorizer import Vectorizer

HOOKS = ("build_analyzer", "build_preprocessor", "build_tokenizer", "get_stop_words", "decode")
NGRAM_HOOKS = ("_word_ngrams", "_char_ngrams", "_char_wb_ngrams")  # private to scikit-learn

# A document has about this many n-grams for each of its words or characters, each as long as this.
LONGEST_NGRAM = 128


def overridden_hooks(vectorizer: Vectorizer) -> list[str]:
    kind, stock = type(vectorizer), vectorizer._stock_hooks
    return [n for n in HOOKS if n in vars(vectorizer) or getattr(kind, n) is not stock[n]]


def new_analyzer(
    vectorizer: Vectorizer, options: AnalysisOptions, saved: Provenance | None
) -> Analyzer:
    """`saved` is the record of an analysis that this one must repeat."""
    if "build_analyzer" not in overridden_hooks(vectorizer):
        return stock_analyzer(vectorizer, options, saved)
    return Analyzer(replace(options, analyzer=vectorizer.build_analyzer()), decode=unchanged)


def stock_analyzer(
    vectorizer: Vectorizer, options: AnalysisOptions, saved: Provenance | None
) -> Analyzer:
    """What `build_analyzer` gives unless it is overridden. It obeys the other hooks."""
    hooks = overridden_hooks(vectorizer)
    ignored = [name for name in NGRAM_HOOKS if hasattr(vectorizer, name)]
    if ignored and "build_analyzer" not in hooks:
        raise ParameterError(
            f"{type(vectorizer).__name__} defines {ignored[0]}, a private method of "
            "scikit-learn's that nothing here calls. Override build_analyzer instead."
        )
    if saved is None and options.ngram_range[1] > LONGEST_NGRAM:
        raise ParameterError(
            f"The 'ngram_range' parameter can reach {LONGEST_NGRAM}, the limit on an n-gram's "
            f"length; got {options.ngram_range}."
        )
    changes: dict[str, Any] = {}
    steps = ["build_preprocessor", "build_tokenizer"]
    if set(steps) & set(hooks) and Analyzer(options.with_stop_words(None)).lowers_words:
        hooks += steps  # lower-casing has moved from one to the other, so neither goes alone
    if "build_preprocessor" in hooks:
        changes["preprocessor"] = vectorizer.build_preprocessor()
    if "build_tokenizer" in hooks:
        changes |= {"tokenizer": vectorizer.build_tokenizer(), "tokenizer_options": None}
    if "get_stop_words" in hooks:
        options = options.with_stop_words(vectorizer.get_stop_words())
    decode = vectorizer.decode if "decode" in hooks else None
    return plugin_record.restore(saved, replace(options, **changes) if changes else options, decode)
