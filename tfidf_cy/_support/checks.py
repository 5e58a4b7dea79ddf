"""Checks on single settings. Each returns the value in its canonical, hashable form."""

import codecs
import json
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from difflib import get_close_matches
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np

from tfidf_cy.errors import ParameterError

Check = Callable[[str, Any], Any]

LARGEST_INT32 = 2**31 - 1


def refuse(name: str, expected: str, value: object) -> ParameterError:
    return ParameterError(f"The {name!r} parameter must be {expected}; got {value!r:.100}.")


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence with the near matches of an unknown name, or with all the choices."""
    choices = sorted(known)
    near = get_close_matches(str(name).lower(), choices)
    if near:
        return f"Did you mean {' or '.join(map(repr, near))}?"
    return f"The choices are: {', '.join(choices)}." if choices else "There are none."


def optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


def one_of(*choices: str | None, or_callable: bool = False) -> Check:
    def check(name: str, value: Any) -> Any:
        is_choice = (value is None or isinstance(value, str)) and value in choices
        if is_choice or (or_callable and callable(value)):
            return value
        expected = ", ".join(map(repr, choices)) + (" or a callable" if or_callable else "")
        raise refuse(name, f"one of {expected}", value)

    return check


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise refuse(name, "True or False", value)
    return bool(value)


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise refuse(name, "a string", value)
    return str(value)


def version(name: str, value: Any) -> str:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})*", text(name, value)):
        raise refuse(name, "a version such as '15.0.0'", value)
    return str(value)


def function(name: str, value: Any) -> Any:
    if not callable(value):
        raise refuse(name, "a callable", value)
    return value


def is_code(value: object) -> bool:
    """A callable, or a native or batch tokenizer, which need not be one."""
    return callable(value) or hasattr(value, "tfidf_cy_capsule") or hasattr(value, "tokenize_batch")


def name_or_function(name: str, value: Any) -> Any:
    if not (isinstance(value, str) or is_code(value)):
        raise refuse(name, "a plugin's name or a callable", value)
    return value


def _is_real(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_integer(value: Any) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def positive_integer(name: str, value: Any) -> int:
    if not _is_integer(value) or value < 1:
        raise refuse(name, "an integer of at least 1", value)
    return int(value)


def column_count(name: str, value: Any) -> int:
    if positive_integer(name, value) > LARGEST_INT32:
        raise refuse(name, f"at most {LARGEST_INT32}", value)
    return int(value)


def number_between(low: float, high: float = math.inf) -> Check:
    def check(name: str, value: Any) -> float:
        if not (_is_real(value) and low <= value <= high and value < math.inf):
            limits = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
            raise refuse(name, f"a number {limits}", value)
        return float(value)

    return check


def count_or_share(name: str, value: Any) -> int | float:
    if _is_integer(value) and value >= 1:
        return int(value)
    if isinstance(value, Real) and not isinstance(value, Integral) and 0 <= float(value) <= 1:
        # Through its digits, since a float32's 0.07 is a little more than Python's.
        return float(str(value) if isinstance(value, np.floating) else value)
    raise refuse(name, "a number of documents (1 or more) or a share (0.0 to 1.0)", value)


def ngram_range(name: str, value: Any) -> tuple[int, int]:
    is_pair = isinstance(value, tuple | list) and len(value) == 2 and all(map(_is_integer, value))
    if not is_pair or value[0] < 1 or max(value) > LARGEST_INT32:
        raise refuse(name, f"two integers from 1 to {LARGEST_INT32}, such as (1, 2)", value)
    if value[0] > value[1]:
        raise ParameterError(
            f"Invalid value for ngram_range={value} lower boundary larger than the upper boundary."
        )
    return int(value[0]), int(value[1])


def encoding(name: str, value: Any) -> str:
    try:
        "".encode(text(name, value))  # unlike a look-up, this refuses codecs such as base64
    except LookupError, ValueError:
        raise refuse(name, "the name of a text encoding", value) from None
    return codecs.lookup(value).name


def token_pattern(name: str, value: Any) -> str:
    pattern = text(name, value)
    try:
        n_groups = re.compile(pattern).groups
    except (re.error, OverflowError, RecursionError) as error:
        raise refuse(name, f"a regular expression ({error})", value) from None
    if n_groups > 1:
        raise ParameterError(
            f"More than 1 capturing group in token pattern {pattern!r}: "
            "write (?:...) for all but the one that is the token."
        )
    return pattern


def dtype(name: str, value: Any) -> str:
    try:
        resolved = np.dtype(value)
    except TypeError, ValueError, SyntaxError:
        resolved = np.dtype(object)
    if resolved.kind not in "biufc" or resolved == np.float16:
        raise refuse(name, "a numeric type that scipy.sparse supports", value)
    return dtype_name(resolved)


@cache
def dtype_name(resolved: np.dtype[Any]) -> str:
    """numpy works it out in Python each time."""
    return resolved.name


def _strings(name: str, values: Any, expected: str) -> list[str]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise refuse(name, expected, values)
    listed = list(values)
    if set(map(type, listed)) <= {str}:
        return listed
    for value in listed:
        if not isinstance(value, str):
            raise refuse(name, f"{expected}, with strings only", value)
    return [str(value) for value in listed]


def stop_words(name: str, value: Any) -> str | tuple[str, ...]:
    if isinstance(value, str):
        return value
    expected = "a list's name or a collection of words"
    if not isinstance(value, Collection):  # an iterator would be empty at its second use
        raise refuse(name, expected, value)
    return tuple(sorted(set(_strings(name, value, expected))))


def word_filters(name: str, value: Any) -> tuple[Any, ...]:
    if not isinstance(value, tuple | list):
        raise refuse(name, "a list of plugins' names or callables", value)
    return tuple(_word_filter(name, item) for item in value)


def _word_filter(name: str, value: Any) -> Any:
    if isinstance(value, str) or callable(value):
        return value
    if not (isinstance(value, tuple | list) and len(value) == 2 and isinstance(value[0], str)):
        raise refuse(name, "a list of plugins' names, (name, options) pairs or callables", value)
    options = json_object(name, value[1])
    return (value[0], options) if options else value[0]


def vocabulary(name: str, value: Any) -> tuple[str, ...]:
    """The terms in column order."""
    terms = _strings(name, value, "a mapping from terms to columns, or a collection of terms")
    if not terms:
        raise ParameterError(f"empty vocabulary passed as {name!r}.")
    if isinstance(value, Mapping):
        if not set(map(type, value.values())) <= {int} and not all(map(_is_real, value.values())):
            raise refuse(name, "a mapping from terms to integers", value)
        by_column = dict(zip(value.values(), terms, strict=True))
        if len(by_column) < len(terms):
            raise ParameterError("Vocabulary contains repeated indices.")
        try:
            return tuple(map(by_column.__getitem__, range(len(terms))))
        except KeyError as gap:
            message = f"Vocabulary of size {len(terms)} doesn't contain index {gap}."
            raise ParameterError(message) from None
    if isinstance(value, set | frozenset):
        return tuple(sorted(terms))
    if not isinstance(value, Set) and len(set(terms)) < len(terms):
        last_column = {term: column for column, term in enumerate(terms)}
        repeated = next(term for column, term in enumerate(terms) if last_column[term] != column)
        raise ParameterError(f"Duplicate term in vocabulary: {repeated!r}")
    return tuple(terms)


class JsonObject(Mapping[str, Any]):
    """An immutable, hashable mapping of JSON values."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._texts = {
            key: json.dumps(values[key], sort_keys=True, allow_nan=False) for key in sorted(values)
        }

    def __getitem__(self, key: str) -> Any:
        return json.loads(self._texts[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """As a plain dict, which is checked again where it is used."""
        return dict, (dict(self),)


def json_object(name: str, value: Any) -> JsonObject | None:
    try:
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return JsonObject(value) or None
    except TypeError, ValueError:
        pass
    raise refuse(name, "a mapping from names to JSON values", value)
