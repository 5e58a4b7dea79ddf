"""A fluent way to give parameters."""

from collections.abc import Callable
from typing import Any

from tfidf_cy._support.checks import suggest
from tfidf_cy.errors import ParameterError


class _NoSuchParameter(ParameterError, AttributeError):
    pass


class Builder[T]:
    """Has a method for each parameter, which returns a new builder.

    >>> from tfidf_cy import TfidfVectorizer
    >>> TfidfVectorizer.builder().ngram_range(1, 3).min_df(5).sublinear_tf(True).build()
    TfidfVectorizer(min_df=5, ngram_range=(1, 3), sublinear_tf=True)
    """

    def __init__(
        self, make: Callable[..., T], names: frozenset[str], given: dict[str, Any]
    ) -> None:
        self._make, self._names, self._given = make, names, given

    def __getattr__(self, name: str) -> Callable[..., Builder[T]]:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._names:
            raise _NoSuchParameter(f"There is no parameter {name!r}. {suggest(name, self._names)}")

        def with_value(value: Any, *more: Any) -> Builder[T]:
            is_one_filter = name == "word_filters" and not isinstance(value, tuple | list)
            given = self._given | {name: (value, *more) if more or is_one_filter else value}
            return Builder(self._make, self._names, given)

        return with_value

    def __dir__(self) -> list[str]:
        return ["build", *self._names]

    def build(self) -> T:
        """The estimator, with its parameters checked."""
        return self._make(**self._given)
