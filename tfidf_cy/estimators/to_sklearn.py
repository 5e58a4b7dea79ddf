"""From our fitted estimators to scikit-learn's."""

from typing import Any

from sklearn.feature_extraction import text as sklearn_text

from tfidf_cy._engine.transform import terms_to_match
from tfidf_cy.errors import ParameterError
from tfidf_cy.tokenizers.pattern import SKLEARN_PATTERN

_STOCK_PATTERNS = {"words": SKLEARN_PATTERN, "whitespace": r"\S+"}
_CLASS_NAMES = ("CountVectorizer", "HashingVectorizer", "TfidfTransformer", "TfidfVectorizer")


def to_sklearn(ours: Any, exact: bool) -> Any:
    name = next((c.__name__ for c in type(ours).__mro__ if c.__name__ in _CLASS_NAMES), None)
    if name is None:
        raise ParameterError(f"scikit-learn has no counterpart of {type(ours).__name__}.")
    theirs = getattr(sklearn_text, name)()
    parameters = {key: getattr(ours, key) for key in theirs.get_params()}
    if name == "TfidfTransformer":
        theirs.set_params(**parameters).n_features_in_ = ours.n_features_in_
    else:
        plan, model = ours._plan, ours._current_model()
        parameters |= _analysis_parameters(ours, exact) | {"dtype": plan.dtype.type}
        if model is None:
            return theirs.set_params(**parameters)
        terms = terms_to_match(model, plan.analyzer).to_list()
        vocabulary = {term: column for column, term in enumerate(terms)}
        parameters |= {
            key: value for key, value in vars(model.weighting).items() if key in parameters
        }
        parameters["vocabulary"] = vocabulary if ours.fixed_vocabulary_ else None
        if name == "TfidfVectorizer":
            # Its weighting lives in a private object, which only a fit sets up in every case.
            weighting = vars(model.weighting) | {"smooth_idf": True, "dtype": plan.dtype.type}
            theirs.set_params(vocabulary=vocabulary, lowercase=False, **weighting).fit([""])
        theirs.set_params(**parameters)
        theirs.vocabulary_, theirs.fixed_vocabulary_ = vocabulary, ours.fixed_vocabulary_
    if hasattr(ours, "idf_"):
        if name == "TfidfVectorizer":
            theirs.use_idf = True
        theirs.idf_ = ours.idf_.copy()
    return theirs


def _analysis_parameters(ours: Any, exact: bool) -> dict[str, Any]:
    analyzer = ours._analyzer
    options = analyzer.options
    is_words = options.analyzer == "word"
    own_tokenizer = is_words and (
        options.tokenizer or ("words" if options.token_pattern is None else None)
    )
    on_ascii = {
        "a subclass's methods": ours._overridden_hooks(),
        "missing": options.missing != "error" and exact,
        "tokenizer": analyzer.splitter.cased
        or (isinstance(own_tokenizer, str) and own_tokenizer not in _STOCK_PATTERNS),
        "word_filters": analyzer.filters,
        "stemmer": analyzer.stem,
        "ngram_separator": analyzer.ngram_range[1] > 1 and options.ngram_separator != " ",
    }
    obstacles = [name for name, differs in on_ascii.items() if differs]
    if obstacles and not exact:
        raise ParameterError(
            f"scikit-learn's own parameters cannot express {', '.join(obstacles)}, so the features "
            "would differ. With exact=True, the result calls this library's analyzer."
        )
    if exact and (obstacles or analyzer.preprocess.form or own_tokenizer == "words"):
        defaults = sklearn_text.CountVectorizer().get_params()
        unused = (
            "input",
            "preprocessor",
            "tokenizer",
            "token_pattern",
            "stop_words",
            "ngram_range",
        )
        return {name: defaults[name] for name in unused} | {"analyzer": analyzer}
    is_named = isinstance(options.tokenizer, str)
    pattern = _STOCK_PATTERNS.get(options.tokenizer) if is_named else options.token_pattern
    return {
        "tokenizer": None if is_named else options.tokenizer,
        "token_pattern": None if callable(options.tokenizer) else pattern or SKLEARN_PATTERN,
        "stop_words": "english"
        if options.stop_words == "english"
        else sorted(analyzer.stop_words) or None,
        "ngram_range": options.ngram_range,
    }
