"""A Python word filter, which replaces the values that differ from one line to the next."""

import re
from collections.abc import Callable

_VALUE = re.compile(
    r"""(?P<number>\d+(?:\.\d+)?)
      | (?P<duration>\d+(?:\.\d+)?(?:ns|us|ms|s))
      | (?P<address>\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?)
      | (?P<time>(?:\d{4}-\d\d-\d\dt)?\d\d:\d\d:\d\d(?:\.\d+)?z?|\d{4}-\d\d-\d\d)
      | (?P<id>0x[\da-f]+|[\da-f]{8}[\da-f-]*)""",
    re.VERBOSE | re.IGNORECASE,
)


def log_values() -> Callable[[str], tuple[str]]:
    """Numbers, durations, addresses, times and hexadecimal ids become the name of their kind.

    >>> [log_values()(word) for word in ("took", "35ms", "10.0.0.1:80")]
    [('took',), ('<duration>',), ('<address>',)]
    """
    return _replace_value


def _replace_value(word: str) -> tuple[str]:
    # Most words are names, which these two tests rule out sooner than the pattern can.
    if "_" in word or word.isalpha():
        return (word,)
    value = _VALUE.fullmatch(word)
    return (f"<{value.lastgroup}>" if value else word,)
