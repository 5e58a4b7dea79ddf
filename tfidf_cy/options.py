"""The parts of a Config: every setting, with its default, check and description, declared once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, get_args

from tfidf_cy._support import checks
from tfidf_cy._support.checks import Check, one_of, optional
from tfidf_cy._support.migration import FORMAT_VERSION, VERSION_KEY, unpickled_settings
from tfidf_cy.errors import ParameterError

type Tokenize = Callable[[Any], Any]

# Checks and docstrings are made from these at run time, and a `type` statement would hide them.
WordFilterSetting = str | tuple[str, Mapping[str, Any]] | Callable[[str], Any]
Input = Literal["content", "file", "filename", "tokens"]
DecodeError = Literal["strict", "ignore", "replace"]
Missing = Literal["error", "empty"]
UnicodeForm = Literal["auto", "NFC", "NFKC"]
CaseRules = Literal["auto", "unicode", "turkish"]
Accents = Literal["ascii", "unicode", "latin"]
Unit = Literal["word", "char", "char_wb"]
Norm = Literal["l1", "l2"]
DocumentLength = Literal["all", "known"]

# These say how documents arrive, not what their terms are.
READING_SETTINGS = ("input", "encoding", "decode_error", "missing")

TURKISH_STEMMERS = ("turkish", "tr", "tur")

# What the built-in tokenizers are told under BM25, unless `tokenizer_options` says otherwise.
_PLAIN_OPTIONS = {"min_length": 2, "pairs": True}
_SEARCH_OPTIONS: dict[str, dict[str, Any]] = {
    "words": {"min_length": 1, "pairs": "search"},
    "cjk": {"min_length": 1, "pairs": "search"},
    "software": {"pairs": "search"},
}


def chosen_options(
    tokenizer: object, options: Mapping[str, Any] | None
) -> Mapping[str, Any] | None:
    """`options` without those that only restate a built-in tokenizer's defaults."""
    if not options or tokenizer not in (None, *_SEARCH_OPTIONS):
        return options
    return dict(item for item in options.items() if item not in _PLAIN_OPTIONS.items()) or None


class StopList(frozenset[str]):
    """A named list's words, perhaps edited, as `stop_list` gives them.

    A vectorizer treats it as it does the name. It drops whatever tokens the words become, except
    those in `kept`, which were removed from the list. `|` and `-` give another StopList.
    """

    name: str
    kept: frozenset[str]

    def __new__(cls, words: Iterable[str], name: str, kept: Iterable[str] = ()) -> Self:
        stop_list = super().__new__(cls, words)
        stop_list.name, stop_list.kept = name, frozenset(kept).difference(stop_list)
        return stop_list

    def union(self, *others: Iterable[Any]) -> StopList:
        return StopList(super().union(*others), self.name, self.kept)

    def difference(self, *others: Iterable[Any]) -> StopList:
        removed = frozenset[str]().union(*others)
        return StopList(super().difference(removed), self.name, self.kept | removed)

    __or__, __sub__ = union, difference

    def to_dict(self) -> dict[str, Any]:
        """As JSON values, which `stop_words` takes too."""
        return {"words": sorted(self), "name": self.name, "kept": sorted(self.kept)}

    def __reduce__(self) -> tuple[Any, ...]:
        return StopList, tuple(self.to_dict().values())


def _stop_words(name: str, value: Any) -> str | tuple[str, ...] | StopList:
    if isinstance(value, StopList):
        checks.stop_words(name, frozenset(value) | value.kept)
        return value
    is_mapping = isinstance(value, Mapping) and value.keys() == {"words", "name", "kept"}
    if is_mapping and isinstance(value["words"], list):
        words, kept = (checks.stop_words(name, value[key]) for key in ("words", "kept"))
        return StopList(words, checks.text(name, value["name"]), kept)
    return checks.stop_words(name, value)


def _setting(default: Any, check: Check, description: str) -> Any:
    """The description is shown by `help` on each estimator, and by the command's `--help`."""
    return field(default=default, metadata={"check": check, "description": description})


@dataclass(frozen=True, eq=False)
class Options:
    """Settings that are checked when made, and equal only if their types are too (1 is not 1.0)."""

    def __post_init__(self) -> None:
        for setting in self.__dataclass_fields__.values():
            value = getattr(self, setting.name)
            if value is not setting.default:
                checked = setting.metadata["check"](setting.name, value)
                object.__setattr__(self, setting.name, checked)

    def _key(self) -> tuple[Any, ...]:
        return type(self), *((type(value), value) for value in vars(self).values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Options) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {VERSION_KEY: FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        type(self).__init__(self, **unpickled_settings(state))


@dataclass(frozen=True, eq=False)
class AnalysisOptions(Options):
    """From a document to its terms.

    >>> AnalysisOptions(stop_words={"the", "a"}).stop_words
    ('a', 'the')
    """

    input: Input = _setting(
        "content",
        one_of(*get_args(Input)),
        "What each document is: its text or bytes, an open file, a file's name, or a sequence of "
        "string or integer tokens, which are taken as they are.",
    )
    encoding: str = _setting("utf-8", checks.encoding, "The encoding of bytes and files.")
    decode_error: DecodeError = _setting(
        "strict", one_of(*get_args(DecodeError)), "What to do with bytes that cannot be decoded."
    )
    missing: Missing = _setting(
        "error",
        one_of(*get_args(Missing)),
        "Whether None, NaN or a null is an error that names its row, or an empty document.",
    )
    lowercase: bool = _setting(True, checks.flag, "Lower-case the text.")
    case_rules: CaseRules = _setting(
        "auto",
        one_of(*get_args(CaseRules)),
        "How to lower-case. 'turkish' makes I a dotless i, as Turkish and Azerbaijani do. 'auto' "
        "is 'turkish' with the Turkish stemmer or stop list, and otherwise 'unicode'.",
    )
    unicode_form: UnicodeForm | None = _setting(
        "auto",
        one_of(*get_args(UnicodeForm), None),
        "The Unicode normal form. 'auto' is NFC, but none with a token_pattern or with a callable "
        "tokenizer, preprocessor or analyzer.",
    )
    strip_invisible: bool | None = _setting(
        None,
        optional(checks.flag),
        "Remove soft hyphens, joiners and other format characters, variation selectors, tatweel, "
        "and the dot left by lower-casing a dotted I. By default, that is done wherever "
        "unicode_form='auto' means NFC.",
    )
    strip_accents: Accents | Callable[[str], str] | None = _setting(
        None,
        one_of(*get_args(Accents), None, or_callable=True),
        "Remove accents. 'latin' writes Latin letters in ASCII and leaves other scripts alone. As "
        "in scikit-learn, 'unicode' drops combining marks, and 'ascii' all that is not ASCII.",
    )
    preprocessor: Callable[[Any], Any] | None = _setting(
        None,
        optional(checks.function),
        "A function from a document to text, in place of lower-casing, normalising and stripping "
        "accents.",
    )
    analyzer: Unit | Tokenize = _setting(
        "word",
        one_of(*get_args(Unit), or_callable=True),
        "What n-grams are made of: words, characters, or characters within words. A function from "
        "a document to its terms replaces every step after decoding.",
    )
    tokenizer: str | Tokenize | None = _setting(
        None,
        optional(checks.name_or_function),
        "A plugin's name, such as 'software', or a function from text to tokens. The default is "
        "'words'.",
    )
    tokenizer_options: Mapping[str, Any] | None = _setting(
        None,
        optional(checks.json_object),
        "JSON values for the named or the default tokenizer, such as {'min_length': 1}.",
    )
    token_pattern: str | None = _setting(
        None,
        optional(checks.token_pattern),
        "A regular expression for one token, with at most one group, in place of a tokenizer.",
    )
    word_filters: tuple[WordFilterSetting, ...] = _setting(
        (),
        checks.word_filters,
        "Functions from a word to words, that split, rewrite or drop it. Each is a callable, a "
        "plugin's name, or a pair of a name and the options for its factory.",
    )
    stop_words: str | tuple[str, ...] | StopList | None = _setting(
        None, optional(_stop_words), "The words to drop, or the name of a list of them."
    )
    stemmer: str | None = _setting(
        None, optional(checks.text), "A Snowball algorithm's name, such as 'english'."
    )
    stem_with_accents: bool = _setting(
        True,
        checks.flag,
        "Stem a word before strip_accents takes its accents. False strips them first, which suits "
        "text that is often typed without them.",
    )
    stem_vocabulary: bool = _setting(
        True,
        checks.flag,
        "Stem the words of a given vocabulary, unless they are a stemmed model's own names. Set it "
        "to False for stems that have been through a file or a pickle.",
    )
    ngram_range: tuple[int, int] = _setting(
        (1, 1), checks.ngram_range, "The lengths of the shortest and the longest n-gram."
    )
    ngram_separator: str = _setting(" ", checks.text, "What joins the words of an n-gram.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tokenizer_options and self.tokenizer_name is None:
            raise ParameterError(
                "The 'tokenizer_options' parameter needs 'tokenizer' to be a plugin's name, or "
                "both it and 'token_pattern' to be None."
            )
        if self.input == "tokens" and (self.analyzer != "word" or self.preprocessor is not None):
            raise ParameterError(
                'With input="tokens" there is no text for an analyzer or a preprocessor to read. '
                "To change the tokens, use word_filters."
            )

    @property
    def tokenizer_name(self) -> str | None:
        """The tokenizer's name, the default's included. None for a pattern or a callable."""
        if self.tokenizer is None and self.token_pattern is None:
            return "words"
        return self.tokenizer if isinstance(self.tokenizer, str) else None

    @property
    def stop_list_name(self) -> str | None:
        """The name of the stop list, edited or not. None for a user's own words."""
        if isinstance(self.stop_words, StopList):
            return self.stop_words.name
        return self.stop_words if isinstance(self.stop_words, str) else None

    @property
    def is_turkish(self) -> bool:
        if self.case_rules != "auto":
            return self.case_rules == "turkish"
        has_list = (self.stop_list_name or "").lower() == "turkish"
        return self.analyzer == "word" and (has_list or self.stemmer in TURKISH_STEMMERS)

    def with_stop_words(self, stop_words: Any) -> AnalysisOptions:
        """A copy that lower-cases as this does, whatever list it has."""
        case_rules: CaseRules = "turkish" if self.is_turkish else self.case_rules
        return replace(self, stop_words=stop_words, case_rules=case_rules)

    def following(self, counted: Mapping[str, Any]) -> dict[str, Any]:
        """The changes by which the choices left open here become those that were counted with.

        They are `strip_invisible`, and a built-in tokenizer's `min_length` and `pairs`.
        """
        changes: dict[str, Any] = {}
        if self.strip_invisible is None and counted["strip_invisible"] is not None:
            changes["strip_invisible"] = counted["strip_invisible"]
        given, theirs = self.tokenizer_options or {}, counted["tokenizer_options"] or {}
        if left_open := self._search_options().keys() - given.keys():
            chosen = {name: theirs.get(name, _PLAIN_OPTIONS[name]) for name in sorted(left_open)}
            changes["tokenizer_options"] = {**chosen, **given}
        return changes

    def _search_options(self) -> dict[str, Any]:
        is_tokenized = self.analyzer == "word" and self.input != "tokens"
        return _SEARCH_OPTIONS.get(self.tokenizer_name or "", {}) if is_tokenized else {}

    def for_search(self) -> AnalysisOptions:
        """A copy in which a built-in tokenizer's defaults are those that suit a search."""
        if not (defaults := self._search_options()):
            return self
        return replace(self, tokenizer_options={**defaults, **(self.tokenizer_options or {})})


def _binary() -> Any:
    return _setting(False, checks.flag, "Count a term once in a document, however often it occurs.")


def _dtype() -> Any:
    return _setting(
        None, optional(checks.dtype), "The type of the values. Weights are float32 or float64."
    )


@dataclass(frozen=True, eq=False)
class SelectionOptions(Options):
    """From terms to the columns of a vocabulary. A `dtype` of None is the estimator's own.

    >>> SelectionOptions(max_df=1) == SelectionOptions(max_df=1.0)
    False
    """

    min_df: int | float = _setting(
        1,
        checks.count_or_share,
        "Drop terms in fewer documents. An integer is a number of them, and a float a share.",
    )
    max_df: int | float = _setting(
        1.0,
        checks.count_or_share,
        "Drop terms in more documents. An integer is a number of them, and a float a share.",
    )
    max_features: int | None = _setting(
        None,
        optional(checks.positive_integer),
        "Keep this many terms: those with the highest counts, and then in code-point order.",
    )
    vocabulary: tuple[str, ...] | None = _setting(
        None,
        optional(checks.vocabulary),
        "The terms in column order, or a mapping from terms to columns. It takes the place of "
        "min_df, max_df and max_features.",
    )
    binary: bool = _binary()
    dtype: str | None = _dtype()


@dataclass(frozen=True, eq=False)
class HashingOptions(Options):
    """From terms to hashed columns.

    >>> HashingOptions().n_features
    1048576
    """

    n_features: int = _setting(2**20, checks.column_count, "The number of hashed columns.")
    alternate_sign: bool = _setting(
        True, checks.flag, "Give half of the hashed terms a negative sign, so collisions cancel."
    )
    binary: bool = _binary()
    dtype: str | None = _dtype()


@dataclass(frozen=True, eq=False)
class TfidfOptions(Options):
    """From counts to TF-IDF weights.

    >>> TfidfOptions(sublinear_tf=True)
    TfidfOptions(use_idf=True, smooth_idf=True, sublinear_tf=True, norm='l2')
    """

    use_idf: bool = _setting(True, checks.flag, "Weigh by inverse document frequency.")
    smooth_idf: bool = _setting(
        True, checks.flag, "Work out the idf as if one more document had every term."
    )
    sublinear_tf: bool = _setting(False, checks.flag, "Use 1 + ln(count) in place of the count.")
    norm: Norm | None = _setting(
        "l2", one_of(*get_args(Norm), None), "The norm that each row is divided by."
    )


@dataclass(frozen=True, eq=False)
class Bm25Options(Options):
    """From counts to BM25 weights.

    >>> Bm25Options(k1=1.2).b
    0.75
    """

    k1: float = _setting(
        1.5, checks.number_between(0), "How slowly a repeated term's BM25 weight saturates."
    )
    b: float = _setting(
        0.75, checks.number_between(0, 1), "How much a document's length matters, from 0 to 1."
    )
    document_length: DocumentLength = _setting(
        "all",
        one_of(*get_args(DocumentLength)),
        "Whether a document's length counts all its terms, or only those with a column. 'known' "
        "suits a vocabulary of the only terms that matter, such as product codes among noise.",
    )


type WeightingOptions = TfidfOptions | Bm25Options

# Each setting's dataclass field, by name.
SETTINGS = {
    name: setting
    for kind in (AnalysisOptions, SelectionOptions, HashingOptions, TfidfOptions, Bm25Options)
    for name, setting in kind.__dataclass_fields__.items()
}
