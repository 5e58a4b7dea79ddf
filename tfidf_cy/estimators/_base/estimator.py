"""What all estimators share: scikit-learn's protocol, one fitted state, saving and pickling."""

import os
import reprlib
import sys
from abc import abstractmethod
from dataclasses import replace
from typing import IO, Any, ClassVar, Self

from tfidf_cy._engine.model.packing import Packed
from tfidf_cy._support import checks
from tfidf_cy._support.migration import FORMAT_VERSION, VERSION_KEY
from tfidf_cy.errors import ModelFileError, NotFittedError, not_fitted
from tfidf_cy.estimators._base.old_formats import state_from_format_1
from tfidf_cy.estimators._base.parameters import RUN_ONLY, default_parameters, unknown_parameter
from tfidf_cy.estimators._base.state import State

type File = str | os.PathLike[str] | IO[bytes]

_SETS_KEY = "_sets_in_order"


class Estimator[S: State]:
    """Holds its parameters as attributes, and all else in `_state`.

    It follows scikit-learn's protocol without inheriting from scikit-learn, which is optional.
    """

    n_threads: int | None
    _state: S
    _state_type: ClassVar[type[Any]] = State

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "_state" and name not in RUN_ONLY:
            self._state = self._state_once_set(name, value)
        super().__setattr__(name, value)

    def _state_once_set(self, name: str, value: Any) -> S:
        """The state to go on with when this attribute is about to be set."""
        return self._state if name.startswith("_") else replace(self._state)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments and, if `deep`, those of the estimators within.

        >>> from tfidf_cy import TfidfVectorizer
        >>> TfidfVectorizer().set_params(min_df=2).get_params()["min_df"]
        2
        """
        parameters = {name: getattr(self, name) for name in default_parameters(type(self))}
        for prefix, inner in self._inner_estimators().items() if deep else ():
            parameters |= {f"{prefix}__{name}": value for name, value in inner.get_params().items()}
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Store parameters, to be checked at their next use."""
        nested = {name: value for name, value in parameters.items() if "__" in name}
        for given in {name: parameters[name] for name in parameters if name not in nested}, nested:
            # An inner estimator's parameters are known only once it has been set itself.
            known = self.get_params(deep=given is nested) if given else {}
            for name in given.keys() - known.keys():
                raise unknown_parameter(type(self), name, known)
            for name, value in given.items():
                prefix, _, inner_name = name.partition("__")
                if inner_name:
                    self._inner_estimators()[prefix].set_params(**{inner_name: value})
                else:
                    setattr(self, name, value)
        return self

    def _inner_estimators(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in default_parameters(type(self))}
        return {
            name: value
            for name, value in values.items()
            if hasattr(value, "get_params") and not isinstance(value, type)
        }

    def _unfitted(self) -> Self:
        """A new estimator with the same parameters."""
        return type(self)(**self.get_params(deep=False))

    def _threads(self) -> int | None:
        """-1 means all cores, as `n_jobs` does."""
        n_threads = self.n_threads
        if n_threads is None or (type(n_threads) is int and n_threads == -1):
            return None
        return checks.positive_integer("n_threads", n_threads)

    def _shows_progress(self) -> bool:
        return checks.flag("progress", getattr(self, "progress", False))

    def _not_fitted(self, missing: str = "") -> NotFittedError:
        return not_fitted(
            f"This {type(self).__name__} is not fitted yet{missing and f' (it has no {missing})'}. "
            "Call 'fit' first."
        )

    @abstractmethod
    def __sklearn_is_fitted__(self) -> bool: ...

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(string=True, two_d_array=False),
        )

    def get_metadata_routing(self) -> Any:
        """What metadata scikit-learn is to pass to the methods: by default, none."""
        from sklearn.utils.metadata_routing import MetadataRequest

        return MetadataRequest(owner=type(self).__name__)

    def save(self, path: File) -> None:
        """Write the fitted estimator as one .npz file, for `tfidf_cy.load`.

        Parameters
        ----------
        path : str, path or binary file object
            A path is replaced whole or not at all, and keeps its owner and permissions. A file
            object is written from its current position, and left open.
        """
        from tfidf_cy._engine.model.archive import write_archive  # zipfile is slow to import

        write_archive(path, pack(self))

    @abstractmethod
    def _pack(self) -> Packed:
        """What a file holds of a fitted estimator. `pack` gives an inner estimator's part."""

    @classmethod
    @abstractmethod
    def _unpack(cls, packed: Packed) -> Self:
        """The inverse. It trusts nothing, and raises ValueError, LookupError or TypeError."""

    def __getstate__(self) -> dict[str, Any]:
        return self._pickled_attributes() | {"_state": self._state.to_plain()}

    def _pickled_attributes(self) -> dict[str, Any]:
        """Equal estimators give equal pickles: attributes and sets are put in order."""
        attributes = {name: value for name, value in sorted(vars(self).items()) if name != "_state"}
        sets = {
            name: (type(value) is frozenset, sorted(value, key=repr))
            for name, value in attributes.items()
            if type(value) in (set, frozenset)
        }
        return attributes | dict.fromkeys(sets) | {_SETS_KEY: sets, VERSION_KEY: FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        attributes = dict(state)
        for name, (is_frozen, items) in attributes.pop(_SETS_KEY, {}).items():
            if attributes[name] is None:  # else a subclass has put in the value to use
                attributes[name] = frozenset(items) if is_frozen else set(items)
        if attributes.pop(VERSION_KEY, None) is None:
            attributes = state_from_format_1(attributes)
        vars(self).update(attributes, _state=self._state_type.from_plain(attributes["_state"]))

    def __repr__(self) -> str:
        brief = reprlib.Repr()
        brief.maxstring, brief.maxother = 80, 700
        defaults = default_parameters(type(self))
        changed = (
            f"{name}={brief.repr(value)}"
            for name, value in self.get_params(deep=False).items()
            if type(value) is not type(defaults[name]) or value != defaults[name]
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def _repr_html_(self) -> str | None:
        """scikit-learn's diagram for notebooks. Without scikit-learn they show the repr."""
        try:
            from sklearn.utils import estimator_html_repr
        except ImportError:
            return None
        return str(estimator_html_repr(self))


class _FirstState:
    """Makes `_state` at its first use, since a subclass's constructor need not call ours."""

    def __get__(self, estimator: Any, owner: type | None = None) -> Any:
        if estimator is None:
            return self
        return vars(estimator).setdefault("_state", estimator._state_type())


Estimator._state = _FirstState()  # type: ignore[misc]


def pack(estimator: Estimator[Any]) -> Packed:
    kind = type(estimator)
    if not estimator.__sklearn_is_fitted__():
        raise estimator._not_fitted()
    if _kind_named(kind.__name__) is not kind:
        raise ModelFileError(
            f"{kind.__name__} is a subclass, and a model file holds no code. Move its changes "
            "into a plugin (see tfidf_cy.plugins.register), or pickle it."
        )
    header, arrays = estimator._pack()
    return Packed(header | {"estimator": kind.__name__}, arrays)


def unpack(packed: Packed) -> Any:
    """The estimator of whichever kind the header names."""
    if (kind := _kind_named(packed.header["estimator"])) is None:
        raise LookupError(packed.header["estimator"])
    return kind._unpack(packed)


def _kind_named(name: str) -> type[Estimator[Any]] | None:
    """A model file gives an estimator the name under which the package exports it."""
    package = sys.modules["tfidf_cy"]
    kind = getattr(package, name) if name in package.__all__ else None
    return kind if isinstance(kind, type) and issubclass(kind, Estimator) else None
