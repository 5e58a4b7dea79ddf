"""Config: all that decides a vectorizer's features, as one value."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tfidf_cy._support.checks import refuse, suggest
from tfidf_cy.errors import ParameterError
from tfidf_cy.options import (
    AnalysisOptions,
    Bm25Options,
    HashingOptions,
    Options,
    SelectionOptions,
    StopList,
    TfidfOptions,
)

_KINDS: dict[str, tuple[type[Options], ...]] = {
    "analysis": (AnalysisOptions,),
    "selection": (SelectionOptions, HashingOptions),
    "weighting": (TfidfOptions, Bm25Options),
}
_PART_OF_SETTING = {
    name: part
    for part, kinds in _KINDS.items()
    for kind in kinds
    for name in kind.__dataclass_fields__
}


@dataclass(frozen=True)
class Config:
    """All the settings that decide a vectorizer's features, as one frozen, checked value.

    The fields of its three parts are the estimators' parameters of the same names, and are
    described there. `n_threads` and `progress` are no part of a Config, or of a saved file.

    Parameters
    ----------
    analysis : AnalysisOptions
        From a document to its terms.
    selection : SelectionOptions or HashingOptions
        From terms to columns.
    weighting : TfidfOptions or Bm25Options
        From counts to weights.

    Examples
    --------
    >>> config = Config().replace(ngram_range=(1, 2), min_df=2, norm=None)
    >>> config.analysis.ngram_range, config.selection.min_df, config.weighting.norm
    ((1, 2), 2, None)
    >>> Config.from_dict(config.to_dict()) == config
    True
    """

    analysis: AnalysisOptions = field(default=AnalysisOptions())
    selection: SelectionOptions | HashingOptions = field(default=SelectionOptions())
    weighting: TfidfOptions | Bm25Options = field(default=TfidfOptions())

    def __post_init__(self) -> None:
        for part, kinds in _KINDS.items():
            if not isinstance(getattr(self, part), kinds):
                expected = " or ".join(kind.__name__ for kind in kinds)
                raise refuse(part, f"an instance of {expected}", getattr(self, part))

    def replace(self, **settings: Any) -> Config:
        """A copy with these settings changed. Naming `k1` or `n_features`, say, changes the kind
        of the part that it belongs to."""
        changes: dict[str, dict[str, Any]] = {part: {} for part in _KINDS}
        for name, value in settings.items():
            if name not in _PART_OF_SETTING:
                raise ParameterError(f"Unknown setting {name!r}. {suggest(name, _PART_OF_SETTING)}")
            changes[_PART_OF_SETTING[name]][name] = value
        return Config(**{part: self._changed(part, changes[part]) for part in _KINDS})

    def _changed(self, part: str, changes: dict[str, Any]) -> Any:
        current = getattr(self, part)
        if not changes:
            return current
        for kind in (type(current), *_KINDS[part]):
            names = kind.__dataclass_fields__
            if changes.keys() <= names.keys():
                kept = {name: value for name, value in vars(current).items() if name in names}
                return kind(**kept | changes)
        raise ParameterError(f"These {part} settings do not go together: {', '.join(changes)}.")

    def to_keywords(self) -> dict[str, Any]:
        """Every setting in one flat mapping, as `replace` takes them."""
        return vars(self.analysis) | vars(self.selection) | vars(self.weighting)

    def to_dict(self) -> dict[str, dict[str, Any]]:
        """The settings by part. They are JSON values, unless one is a callable."""
        return {
            part: {name: _plain(value) for name, value in vars(getattr(self, part)).items()}
            for part in _KINDS
        }

    @classmethod
    def from_dict(cls, settings: Mapping[str, Any]) -> Config:
        """Settings may stand under their part's name or at the top level."""
        return cls().replace(**_flatten(settings))

    @classmethod
    def from_toml(cls, path: str | os.PathLike[str]) -> Config:
        """Like `from_dict`, from a UTF-8 file in which `"none"` stands for None."""
        return cls().replace(**read_toml(path))


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The checked settings that a TOML file names, for laying over other settings."""
    import tomllib

    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        settings = _flatten(_with_nones(tomllib.loads(text)))
        Config().replace(**settings)
    except UnicodeDecodeError as error:
        raise ParameterError(f"{os.fspath(path)}: TOML must be saved as UTF-8 ({error}).") from None
    except tomllib.TOMLDecodeError as error:
        # The fault may be invisible, as a no-break space is, so the line is shown with escapes.
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else ""
        raise ParameterError(f"{os.fspath(path)}: {error}{line and f': {line!r:.80}'}") from None
    except ParameterError as error:
        raise ParameterError(f"{os.fspath(path)}: {error}") from None
    return settings


def _with_nones(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_nones(item) for key, item in value.items()}
    return None if value == "none" else value


def _flatten(settings: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(settings, Mapping):
        raise refuse("settings", "a mapping", settings)
    flat: dict[str, Any] = {}
    for key, entry in settings.items():
        if key not in _KINDS and key not in _PART_OF_SETTING:
            known = [*_KINDS, *_PART_OF_SETTING]
            raise ParameterError(f"Unknown setting {key!r}. {suggest(key, known)}")
        if key in _KINDS and not isinstance(entry, Mapping):
            raise refuse(key, "a table of settings", entry)
        for name, value in entry.items() if key in _KINDS else [(key, entry)]:
            home = _PART_OF_SETTING.get(name, key)
            if key in _KINDS and home != key:
                raise ParameterError(f"The setting {name!r} belongs under {home!r}, not {key!r}.")
            if name in flat:
                raise ParameterError(f"The setting {name!r} is given twice.")
            flat[str(name)] = value
    return flat


def _plain(value: Any) -> Any:
    if isinstance(value, StopList):
        return value.to_dict()
    if isinstance(value, tuple):
        return [item if type(item) is str else _plain(item) for item in value]
    return dict(value) if isinstance(value, Mapping) else value
