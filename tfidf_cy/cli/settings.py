"""From a preset, a TOML file and flags, each over the one before, to a vectorizer."""

import argparse
import json
import re
import warnings
from collections.abc import Callable
from dataclasses import Field
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from tfidf_cy.cli.errors import UsageError
from tfidf_cy.config import Config, read_toml
from tfidf_cy.errors import ModelFileError, ParameterError
from tfidf_cy.estimators._base.vectorizer import Vectorizer
from tfidf_cy.estimators.bm25 import Bm25Vectorizer
from tfidf_cy.estimators.count import CountVectorizer
from tfidf_cy.estimators.hashing import HashingVectorizer
from tfidf_cy.estimators.loading import load
from tfidf_cy.estimators.presets import PRESETS, preset
from tfidf_cy.estimators.tfidf import TfidfVectorizer
from tfidf_cy.estimators.union import AnyVectorizer, UnionVectorizer
from tfidf_cy.options import READING_SETTINGS, SETTINGS, Bm25Options, HashingOptions

_VECTORIZERS: dict[str, type[Vectorizer]] = {
    "tfidf": TfidfVectorizer,
    "count": CountVectorizer,
    "bm25": Bm25Vectorizer,
    "hashing": HashingVectorizer,
}
# A preprocessor is code, and a vocabulary is long enough to belong in the TOML file.
_WITHOUT_FLAG = (*READING_SETTINGS, "preprocessor", "vocabulary")
FLAG_SETTINGS = {name: field for name, field in SETTINGS.items() if name not in _WITHOUT_FLAG}
# A description's sentence or clause about passing a function, which only Python can do.
_ABOUT_FUNCTIONS = re.compile(r" A function [^.]*\.|, or (?:a function|functions) from [^,.]*")


def add_setting_flags(parser: argparse.ArgumentParser, are_listed: bool) -> None:
    """A flag for each field of the option classes. Unlisted, they parse only to be refused well."""
    group = parser.add_argument_group("settings" if are_listed else None)

    def add(name: str, help: str, **options: Any) -> None:
        group.add_argument(flag(name), help=help if are_listed else argparse.SUPPRESS, **options)

    add("preset", "start from these settings", choices=PRESETS)
    add("config", "read settings from a file; flags override it", metavar="FILE.toml")
    add(
        "vectorizer",
        "(default: the one that the command and the settings need)",
        choices=_VECTORIZERS,
    )
    for name, setting in FLAG_SETTINGS.items():
        default = f" (default: {setting.default!r})" if setting.default not in (None, ()) else ""
        help = _ABOUT_FUNCTIONS.sub("", setting.metadata["description"]) + default
        if name == "tokenizer_options":
            help = help.replace("'", '"')  # its example, as JSON
        add(name, help.replace("%", "%%"), default=argparse.SUPPRESS, **_syntax(setting))


def flag(name: str, value: object = None) -> str:
    """The flag that gives a setting this value."""
    return f"--{'no-' if value is False else ''}{name.replace('_', '-')}"


def _syntax(setting: Field[Any]) -> dict[str, Any]:
    """How a value is typed. Checking it is left to the option classes."""
    if setting.type in (bool, bool | None):
        return {"action": argparse.BooleanOptionalAction}
    if setting.name == "ngram_range":
        return {"nargs": 2, "type": int, "metavar": ("MIN", "MAX")}
    if setting.name == "tokenizer_options":
        return {"type": _or_none(json.loads, "JSON"), "metavar": "JSON"}
    if setting.name == "word_filters":
        return {"type": _word_filters, "metavar": "NAME,NAME|JSON"}
    if setting.name == "stop_words":
        return {
            "type": _or_none(lambda text: _words(text) if "," in text else text),
            "metavar": "NAME|WORD,WORD",
        }
    if setting.type in (int, float, int | float, int | None):
        return {"type": _or_none(_number, "numeric"), "metavar": "N"}
    return {"type": _or_none(str), "metavar": "|".join(_named_values(setting.type)) or "VALUE"}


def _named_values(annotation: Any) -> list[str]:
    """The words that a Literal allows, with "none" if the annotation allows None beside them."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    words = [word for part in get_args(annotation) for word in _named_values(part)]
    return [*words, "none"] if words and NoneType in get_args(annotation) else words


def _or_none(parse: Callable[[str], Any], noun: str = "setting") -> Callable[[str], Any]:
    def value(text: str) -> Any:
        return None if text.lower() == "none" else parse(text)

    value.__name__ = noun  # argparse says "invalid NAME value"
    return value


def _number(text: str) -> int | float:
    return int(text) if text.isdecimal() else float(text)  # 1 is a count, and 1.0 a share


def _word_filters(text: str) -> Any:
    """Options need JSON, as in `[["name", {"option": 1}]]`."""
    return json.loads(text) if text.lstrip().startswith("[") else _words(text)


def _words(text: str) -> list[str]:
    return [word for word in map(str.strip, text.split(",")) if word]


class Settings:
    """What the arguments say, as `decoding` for INPUT and `features` for the vectorizer."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        named = {} if arguments.config is None else read_toml(arguments.config)
        named |= {name: value for name, value in vars(arguments).items() if name in FLAG_SETTINGS}
        for name in "encoding", "decode_error":
            if (value := getattr(arguments, name)) is not None:
                named[name] = value
        self._config = Config().replace(**named)
        for name, fixed in {"input": "content", "missing": "empty"}.items():
            if named.get(name, fixed) != fixed:
                raise UsageError(
                    f"{name}={named[name]!r} cannot apply: INPUT is read as {fixed!r}."
                )
        checked = self._config.to_keywords()
        self.decoding = {n: checked[n] for n in ("encoding", "decode_error") if n in named}
        self.features = {n: value for n, value in named.items() if n not in READING_SETTINGS}

    @property
    def choose_a_vectorizer(self) -> list[str]:
        """The names of the given settings that do, so that a command must not pick its own."""
        choices = [name for name in ("preset", "vectorizer") if getattr(self._arguments, name)]
        return [*choices, *self.features]

    @property
    def is_hashed(self) -> bool:
        return (self._arguments.vectorizer or self._needed_vectorizer("tfidf")) == "hashing"

    def saved_model[E](self, kind: type[E], maker: str) -> E:
        """The model of --model, which must be of the kind that the command `maker` saves."""
        model = self._load()
        if not isinstance(model, kind):
            raise self._wrong_model(model, f"and this needs what {maker} saves")
        return model

    def saved_vectorizer(self) -> Any:
        """A classifier's or an index's own will do."""
        model = self._load()
        return getattr(model, "vectorizer_", model)

    def saved_explainer(self) -> Any:
        model = self._load()
        return model if hasattr(model, "explain") else model.vectorizer_

    def _load(self) -> Any:
        for name in self.choose_a_vectorizer:
            raise UsageError(f"A saved model has its own settings, so {name} cannot apply.")
        model = load(self._arguments.model)
        vectorizer = getattr(model, "vectorizer_", model)
        if not isinstance(vectorizer, AnyVectorizer):
            raise self._wrong_model(model, "which does not read text")
        if isinstance(vectorizer, Vectorizer) and vectorizer.input != "content":
            if vectorizer.input == "tokens":
                raise self._wrong_model(model, "which reads lists of tokens, and not text")
            vectorizer.set_params(input="content")
        vectorizer.set_params(n_threads=self._arguments.threads)
        return model.set_params(n_threads=self._arguments.threads)

    def _wrong_model(self, model: object, remark: str) -> ModelFileError:
        return ModelFileError(f"{self._arguments.model} holds a {type(model).__name__}, {remark}.")

    def readable_vectorizer(self) -> Any:
        """For showing terms: a preset that cuts words into pieces leaves them whole."""
        vectorizer = self.new_vectorizer()
        if self._arguments.preset == "names" and "analyzer" not in self.features:
            lengths = self.features.get("ngram_range", (1, 1))
            vectorizer.set_params(analyzer="word", ngram_range=tuple(lengths))
        return vectorizer

    def new_vectorizer(self, default: str = "tfidf") -> Any:
        """`default` names the kind to make unless a preset or a setting calls for another."""
        arguments = self._arguments
        start = TfidfVectorizer() if arguments.preset is None else preset(arguments.preset)
        if isinstance(start, UnionVectorizer):
            owner = f"the {arguments.preset} preset, whose blocks have their own settings"
            if arguments.vectorizer:
                raise UsageError(f"--vectorizer cannot apply to {owner}.")
            return self._applied(start, owner, implied={})
        name = arguments.vectorizer or self._needed_vectorizer(
            "tfidf" if arguments.preset else default
        )
        vectorizer = _VECTORIZERS[name]()
        if arguments.preset is not None:
            defaults, known = TfidfVectorizer().get_params(), vectorizer.get_params()
            changed = {n: value for n, value in start.get_params().items() if value != defaults[n]}
            vectorizer.set_params(**{n: changed[n] for n in changed.keys() & known.keys()})
        self._applied(vectorizer, f"the {name} vectorizer", vectorizer.config.to_keywords())
        _refuse_unused(vectorizer)
        return vectorizer

    def _needed_vectorizer(self, default: str) -> str:
        if isinstance(self._config.weighting, Bm25Options):
            return "bm25"
        return "hashing" if isinstance(self._config.selection, HashingOptions) else default

    def _applied(self, vectorizer: Any, owner: str, implied: dict[str, Any]) -> Any:
        """`implied` holds what the vectorizer does anyway, which a setting may restate."""
        known = vectorizer.get_params(deep=False)
        for name, value in self.features.items():
            if name in known:
                vectorizer.set_params(**{name: value})
            elif (name, value) not in implied.items():
                raise UsageError(f"The setting {name} cannot apply to {owner}.")
        return vectorizer.set_params(n_threads=self._arguments.threads)


def _refuse_unused(vectorizer: Vectorizer) -> None:
    """The library, like scikit-learn, lets one setting override another. The command does not."""
    config, defaults = vectorizer.config, Config().to_keywords()
    settings = config.to_keywords()
    for reason, overridden in [
        (settings.get("vocabulary") and "a given vocabulary", ("min_df", "max_df", "max_features")),
        (settings["analyzer"] != "word" and "a character analyzer", ("ngram_separator",)),
        (settings.get("use_idf") is False and "use_idf off", ("smooth_idf",)),
    ]:
        for name in overridden if reason else ():
            if settings[name] != defaults[name]:
                raise UsageError(f"The setting {name} cannot apply with {reason}.")
    with warnings.catch_warnings(action="error", category=UserWarning):
        try:
            vectorizer._check_settings(config)
        except UserWarning as warning:
            raise ParameterError(f"A setting cannot apply. {warning}") from None
