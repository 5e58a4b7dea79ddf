"""A cached property that threads can share."""

from collections.abc import Callable
from typing import Any


class cached[T]:
    """Threads that race may each compute the value, and all get the first one stored.

    functools' version lets racing threads keep different values.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value: T = vars(instance).setdefault(self.compute.__name__, self.compute(instance))
        return value
