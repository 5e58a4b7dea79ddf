"""Feature names that know how to be read: a stemmed model's `memori` is shown as `memory`."""

from collections.abc import Collection, Iterable
from typing import Any


class StemmedName(str):
    """A name that is its stem in every respect, since a feature's identity is its string.

    The spelling goes wherever the name does, into a copy of the list or into an array.
    """

    __slots__ = ("spelling",)
    spelling: str  # unset in the keys of a vocabulary, where it would only cost time

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def __deepcopy__(self, memo: object) -> StemmedName:
        return self


def with_spellings(names: Iterable[str], spellings: Iterable[str]) -> list[str]:
    """All the names get the one type, since scikit-learn refuses column names of mixed types."""
    spelled: list[str] = []
    for name, spelling in zip(names, spellings, strict=True):
        stemmed = StemmedName(name)
        stemmed.spelling = spelling
        spelled.append(stemmed)
    return spelled


def spelling_of(name: str) -> str:
    return getattr(name, "spelling", name)


def has_stems(names: object) -> bool:
    """Whether this is a collection with names from a stemmed model."""
    return isinstance(names, Collection) and StemmedName in map(type, names)
