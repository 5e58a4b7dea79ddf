"""The one object in which an estimator keeps all that is not a parameter."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, Self


@dataclass(frozen=True, eq=False)
class State:
    """What an estimator has learned. A subclass adds the fields, whose defaults mean "unfitted".

    A state is never changed, but replaced: by a fit, and whenever a parameter is set. The new one
    starts with nothing `derived`, so no cache can outlive what it was made from.
    """

    derived: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def to_plain(self) -> dict[str, Any]:
        """The state for a pickle. That must name no private class, so override this if need be."""
        return {part.name: getattr(self, part.name) for part in fields(self) if part.init}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        return cls(**plain)


class derived[T]:
    """A property that is worked out from the parameters and the state, and kept with the state.

    Threads that race may each compute the value, and all get the first one stored.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, estimator: Any, owner: type | None = None) -> T:
        if estimator is None:
            return self  # type: ignore[return-value]
        value: T | None = self.store(estimator._state).get(self.name)
        if value is None:
            computed = self.compute(estimator)  # which may replace the state
            value = self.store(estimator._state).setdefault(self.name, computed)
        return value

    def store(self, state: Any) -> dict[str, T]:
        return state.derived  # type: ignore[no-any-return]
