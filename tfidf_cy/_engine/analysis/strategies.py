"""Resolves the names in a Config to the tokenizer, filters, stop words and stemmer to call."""

from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, NamedTuple, NoReturn

from tfidf_cy import plugins
from tfidf_cy._core.analysis.scan_native import NativeScanner
from tfidf_cy._core.analysis.scanner import Scanner
from tfidf_cy._core.inputs.token_lists import TokenNames
from tfidf_cy._engine.analysis.decoding import token_list
from tfidf_cy._support import checks
from tfidf_cy.errors import MissingExtraError, ParameterError, PluginError
from tfidf_cy.options import AnalysisOptions
from tfidf_cy.plugins import Plugin
from tfidf_cy.tokenizers.pattern import pattern_tokenizer


class Strategy(NamedTuple):
    """A callable, with what to say when it fails and what a plugin says of itself."""

    function: Callable[[Any], Any]
    role: str
    plugin: Plugin | None = None
    cased: bool = False
    batch_function: Callable[[list[str]], Any] | None = None  # a tokenizer's `tokenize_batch`
    token_names: TokenNames | None = None
    fingerprint: str | None = None
    probes: tuple[str, ...] = ()
    saved_options: Mapping[str, Any] | None = None

    def spelled_tokens(self, text: Any) -> list[str]:
        """A splitter's tokens, with any integers spelled out."""
        tokens = self.function(text)
        if is_compiled(self):
            return list(tokens)
        spell: Any = str if self.token_names is None else self.token_names.__getitem__
        return [token if isinstance(token, str) else spell(token) for token in token_list(tokens)]

    def blame(self, error: Exception, row: int, n_rows: int = 1) -> NoReturn:
        """A plugin's error is wrapped. A plain callable's keeps its type, as in scikit-learn."""
        rows = f"row {row}" if n_rows == 1 else f"rows {row} to {row + n_rows - 1}"
        if self.plugin is not None or isinstance(error, _WrongCountError):
            reason = f"{type(error).__name__}: {error}".removeprefix("_WrongCountError: ")
            raise PluginError(f"The {self} failed on {rows}. {reason}") from error
        error.add_note(f"Raised by the {self} on {rows}.")
        raise error

    def __str__(self) -> str:
        if self.function is token_list:
            return 'setting input="tokens"'
        function = self.batch_function or self.function
        name = getattr(function, "__qualname__", type(function).__qualname__)
        return str(self.plugin or f"{self.role} {name}")


class _WrongCountError(PluginError):
    """Raised where the rows are not known, for `Strategy.blame` to add them."""


def check_count(results: Iterable[Any], texts: list[str]) -> list[Any]:
    """What `tokenize_batch` gave for the texts, as a list."""
    listed = list(results)
    if len(listed) != len(texts):
        raise _WrongCountError(
            f"Its tokenize_batch gave {len(listed)} results for {len(texts)} texts."
        )
    return listed


def resolve_tokenizer(
    options: AnalysisOptions, saved_options: Mapping[str, Any] | None = None
) -> Strategy:
    """`saved_options`, from a model file, go to the factory in place of `tokenizer_options`."""
    if options.input == "tokens":
        return Strategy(token_list, "input")
    tokenizer: Any = options.tokenizer
    if tokenizer is None:
        if options.token_pattern is not None:
            return Strategy(pattern_tokenizer(options.token_pattern), "tokenizer")
        default = plugins.find(plugins.TOKENIZERS, "words")
        return Strategy(default.create(**options.tokenizer_options or {}), "tokenizer")
    if isinstance(tokenizer, str):
        plugin = plugins.find(plugins.TOKENIZERS, tokenizer)
        strategy = _create(plugin, "tokenizer", saved_options or options.tokenizer_options)
        tokenizer, name = strategy.function, plugin.name
    else:
        strategy, name = Strategy(tokenizer, "tokenizer"), type(tokenizer).__name__
    strategy = strategy._replace(cased=getattr(tokenizer, "cased", False) is True)
    strategy = strategy._replace(token_names=_stated(strategy, "token_names", _names))
    if (capsule := getattr(tokenizer, "tfidf_cy_capsule", None)) is not None:
        return strategy._replace(function=NativeScanner(tokenizer, capsule, name))
    if callable(tokenize_batch := getattr(tokenizer, "tokenize_batch", None)):
        return strategy._replace(
            function=lambda text: check_count(tokenize_batch([text]), [text])[0],
            batch_function=tokenize_batch,
        )
    return _callable(strategy)


def resolve_filter(word_filter: Any) -> Strategy:
    """From a callable, a plugin's name, or a pair of a name and its options."""
    if callable(word_filter):
        return Strategy(word_filter, "word filter")
    name, options = word_filter if isinstance(word_filter, tuple) else (word_filter, None)
    return _callable(_create(plugins.find(plugins.WORD_FILTERS, name), "word filter", options))


def _create(plugin: Plugin, role: str, options: Mapping[str, Any] | None) -> Strategy:
    """Call the factory, and note what the result says of itself.

    That is read at once, so that it tells of the dictionary that a fit is about to use.
    """
    strategy = Strategy(plugin.create(**options or {}), role, plugin)
    return strategy._replace(
        fingerprint=_stated(strategy, "fingerprint", checks.text),
        probes=_stated(strategy, "probes", _texts) or (),
        saved_options=_stated(strategy, "saved_options", checks.json_object),
    )


def _stated(strategy: Strategy, attribute: str, check: checks.Check) -> Any:
    """An optional attribute of a plugin, checked."""
    try:
        return checks.optional(check)(attribute, getattr(strategy.function, attribute, None))
    except ParameterError as error:
        raise PluginError(f"The {strategy} has a faulty attribute. {error}") from None


def _names(name: str, value: Any) -> TokenNames:
    if isinstance(value, Mapping | Set):  # whose order says nothing of the ids
        raise checks.refuse(name, "a list of the tokens in the order of their ids", value)
    return TokenNames(_texts(name, value))


def _texts(name: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise checks.refuse(name, "a collection of texts", value)
    texts = tuple(value)
    if not all(issubclass(kind, str) for kind in set(map(type, texts))):
        raise checks.refuse(name, "a collection of texts", value)
    return texts


def _callable(strategy: Strategy) -> Strategy:
    if not callable(strategy.function):
        raise PluginError(f"The {strategy} must be a callable; got {strategy.function!r:.60}.")
    return strategy


def is_compiled(strategy: Strategy) -> bool:
    """Whether the kernels can be given the text, rather than its tokens."""
    return isinstance(strategy.function, Scanner)


def resolve_stemmer(algorithm: str) -> Callable[[str], str]:
    """The result is for one thread at a time."""
    try:
        import Stemmer
    except ImportError as error:
        raise MissingExtraError.naming("stemmer=", "PyStemmer", "stem") from error
    try:
        stem_word = Stemmer.Stemmer(algorithm, 0).stemWord  # its cache would only repeat ours
    except KeyError, ValueError:
        choices = checks.suggest(algorithm, Stemmer.algorithms())
        raise ParameterError(f"There is no stemmer named {algorithm!r}. {choices}") from None

    def stem(word: str) -> str:
        try:
            return stem_word(word)  # type: ignore[no-any-return]
        except UnicodeEncodeError:  # a lone surrogate
            return word

    return stem
