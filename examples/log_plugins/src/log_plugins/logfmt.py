"""A Python tokenizer, for lines such as `level=error msg="disk full" retry`."""

import re
from collections.abc import Callable, Iterator, Sequence

_PAIR = re.compile(r'([^\s="]+)(?:=(?:"((?:[^"\\]|\\.)*)"?|(\S*)))?')


def logfmt(*, skip_keys: Sequence[str] = ("time", "ts")) -> Callable[[str], Iterator[str]]:
    """Gives `key=word` for each word of a value, so that a word is known by its key.

    >>> list(logfmt()('ts=12:00 level=error msg="disk full" retry'))
    ['level=error', 'msg=disk', 'msg=full', 'retry']
    """
    if isinstance(skip_keys, str):
        raise TypeError(f"skip_keys must be a list of keys; got {skip_keys!r}")
    skipped = frozenset(skip_keys)

    def tokenize(line: str) -> Iterator[str]:
        for key, quoted, bare in _PAIR.findall(line):
            if key not in skipped:
                yield from [f"{key}={word}" for word in (quoted or bare).split()] or [key]

    return tokenize
