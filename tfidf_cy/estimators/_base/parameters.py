"""Gives an estimator its constructor and its documentation, from one list of parameters."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from typing import Any, Protocol, dataclass_transform

from tfidf_cy._support.checks import suggest
from tfidf_cy.errors import ParameterError
from tfidf_cy.options import SETTINGS

# The parameters that have no bearing on a result, and so are in no Config or model file.
RUN_ONLY = {
    "n_threads": "The most threads that a call uses. None or -1 is one for each core that the "
    "process may use, within OMP_NUM_THREADS.",
    "progress": "Show a progress bar, which needs the `progress` extra.",
}


class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class _ArrowArray(Protocol):
    def __arrow_c_array__(self) -> object: ...


class _Indexed(Protocol):
    def __getitem__(self, index: Any, /) -> object: ...


# Documents as callers hold them: any iterable, column, table or stream.
type Source = Iterable[object] | _ArrowStream | _ArrowArray | _Indexed


@dataclass_transform(kw_only_default=True, eq_default=False)
def with_parameters[T: type](cls: T) -> T:
    """Give the class a constructor that stores its annotated attributes, and its bases'.

    A real dataclass would do, but Dask and others identify one by its fields alone, and would
    take two differently fitted estimators for the same.
    """
    Parameter = inspect.Parameter
    declared: dict[str, inspect.Parameter] = getattr(cls, "_declared", {}) | {
        name: Parameter(name, Parameter.KEYWORD_ONLY, default=vars(cls)[name], annotation=kind)
        for name, kind in inspect.get_annotations(cls).items()
        if not name.startswith("_")
    }
    defaults = {name: parameter.default for name, parameter in declared.items()}

    def __init__(self: Any, **parameters: Any) -> None:
        for name in parameters:
            if name not in defaults:
                raise unknown_parameter(type(self), name, defaults)
        self.__dict__.update(defaults, **parameters)

    itself = Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)
    vars(__init__)["__signature__"] = inspect.Signature([itself, *declared.values()])
    __init__.__qualname__ = f"{cls.__qualname__}.__init__"
    for name, value in {"_declared": declared, "__init__": __init__}.items():
        setattr(cls, name, value)
    return described(cls)


def described[T: type](cls: T) -> T:
    """Put the shared parameters' numpydoc entries in place of `{parameters}` in the docstring.

    They are the constructor's settings and RUN_ONLY parameters that it does not describe itself.
    """
    if cls.__doc__ and "{parameters}" in cls.__doc__:
        text = inspect.cleandoc(cls.__doc__)
        entries = [
            _entry(name, parameter.annotation, parameter.default)
            for name, parameter in inspect.signature(cls).parameters.items()
            if f"\n{name} : " not in text
        ]
        cls.__doc__ = text.replace("{parameters}", "\n".join(entries))
    return cls


@cache
def _entry(name: str, annotation: Any, default: Any) -> str:
    description = RUN_ONLY.get(name) or SETTINGS[name].metadata["description"]
    kind = "dtype" if name == "dtype" else inspect.formatannotation(annotation)
    kind = re.sub(r"Literal\[(.*?)\]", r"{\1}", re.sub(r"[\w.]+\.", "", kind))
    kind = re.sub(r"Callable\[\[\w+\], \w+\]", "callable", kind)
    shown = default.__name__ if isinstance(default, type) else repr(default)
    lines = textwrap.wrap(description, 88, break_on_hyphens=False)
    return "\n    ".join([f"{name} : {kind.replace(' | ', ' or ')}, default={shown}", *lines])


def unknown_parameter(cls: type, name: str, known: Mapping[str, Any]) -> ParameterError:
    return ParameterError(f"Invalid parameter {name!r} for {cls.__name__}. {suggest(name, known)}")


def _default_parameters(cls: type) -> dict[str, Any]:
    """Read from the constructor, as scikit-learn does, so that a subclass may have its own."""
    variadic = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    parameters = inspect.signature(cls).parameters.values()
    return dict(sorted((p.name, p.default) for p in parameters if p.kind not in variadic))


default_parameters: Callable[[type], dict[str, Any]] = lru_cache(_default_parameters)
