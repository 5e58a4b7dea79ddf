"""A string or an integer for each document: its id, or its title."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.terms.terms import Terms, from_arrays
from tfidf_cy._engine.inputs.sources import python_values
from tfidf_cy._support import checks
from tfidf_cy._support.caching import cached
from tfidf_cy.errors import ParameterError


class Labels:
    """Strings stay packed until they are asked for, so that a saved index opens quickly."""

    def __init__(self, packed: Terms | NDArray[np.integer[Any]]) -> None:
        self._packed = packed

    @classmethod
    def of(cls, name: str, given: Any) -> Self:
        """From what a user gave as the parameter `name`."""
        if isinstance(given, Terms):
            return cls(given)
        expected = "a sequence of strings or of integers, one for each document"
        if isinstance(given, str | bytes | set | frozenset | dict):
            raise checks.refuse(name, expected, given)
        try:
            values = python_values(given)
        except TypeError:
            raise checks.refuse(name, expected, given) from None
        kinds = set(map(type, values))
        if all(issubclass(kind, str) for kind in kinds):
            return cls(Terms(map(str.__str__, values)))
        if bool in kinds or not all(issubclass(kind, Integral) for kind in kinds):
            found = ", ".join(sorted(kind.__name__ for kind in kinds))
            raise ParameterError(f"The {name} must be all strings or all integers; got {found}.")
        try:
            return cls(np.array(values, np.uint64 if max(values) >= 2**63 else np.int64))
        except OverflowError:
            raise ParameterError(f"Integer {name} must fit in 64 bits. Use strings.") from None

    def __len__(self) -> int:
        return len(self._packed)

    @cached
    def array(self) -> NDArray[Any]:
        packed = self._packed
        array = np.array(packed.to_list(), object) if isinstance(packed, Terms) else packed
        array.flags.writeable = False  # an edit would not be saved
        return array

    def to_arrays(self, name: str) -> dict[str, NDArray[Any]]:
        if not isinstance(self._packed, Terms):
            return {name: self._packed}
        return dict(zip((f"{name}.text", f"{name}.lengths"), self._packed.to_arrays(), strict=True))

    @classmethod
    def from_arrays(cls, name: str, arrays: dict[str, NDArray[Any]]) -> Self | None:
        if f"{name}.text" in arrays:
            return cls(from_arrays(arrays[f"{name}.text"], arrays[f"{name}.lengths"]))
        return cls(arrays[name]) if name in arrays else None
