"""JSON: an object on each line, or one array of objects. A missing key is an empty cell.

msgspec parses them. It steps over the keys that are not wanted and, unlike Arrow's parser, lets a
key change its type from one record to the next, and gives a number as it was typed.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from operator import attrgetter, methodcaller
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from tfidf_cy.cli.errors import InputError
from tfidf_cy.cli.readers.base import Chunk, Reading, require
from tfidf_cy.cli.readers.columns import choose_columns
from tfidf_cy.cli.readers.streams import byte_blocks, opened, text_blocks, undecodable

_CHUNK_BLOCKS = 8
_SAMPLE_RECORDS = 1000  # of the first chunk; their keys are the columns
_BLOCK_ITEMS = 1024
_IS_NEVER_ESCAPED = re.compile(r"[\w .-]*", re.ASCII).fullmatch
_IS_ARRAY = re.compile(rb"\s*\[").match
_IS_INDENTED = re.compile(rb"\s*\{\s*[\r\n]").match
# Two things that common writers produce and JSON forbids: Python's NaN for a missing number, and
# half of a surrogate pair where a text was cut in the middle of an emoji. The first choice in
# each pattern steps over what only looks like one.
_NOT_A_NUMBER = re.compile(rb'("(?:[^"\\]++|\\.)*+")|NaN|-?Infinity')
_HALF_PAIR = re.compile(rb"(\\ud[89ab]..\\ud[c-f]..|\\\\)|\\ud[89a-f]..", re.IGNORECASE)

_Parse = Callable[[bytes], list[Any]]


class _Block(NamedTuple):
    """Whole JSON values in UTF-8, with nothing but white space between them."""

    text: bytes
    first_line: int
    is_by_line: bool = False  # each object is on a line of its own


def read(path: Path | None, reading: Reading) -> Iterator[Chunk]:
    require("msgspec", "Reading JSON")
    with opened(path) as stream:
        blocks = _blocks(stream, reading)
        n_blocks = 1 if path is None else _CHUNK_BLOCKS  # a pipe's next block may be long in coming
        if not (first := list(islice(blocks, n_blocks))):
            return
        sample = islice(_records(iter(first), _parser(dict), reading), _SAMPLE_RECORDS)
        names = list(dict.fromkeys(chain.from_iterable(sample)))
        columns = choose_columns(names, reading)
        parse, getters = _parser_of_keys(columns.among(names))
        blocks = chain(first, blocks)
        while records := list(_records(islice(blocks, n_blocks), parse, reading)):
            yield Chunk(columns, {key: list(map(get, records)) for key, get in getters.items()})


def _parser_of_keys(keys: list[str]) -> tuple[_Parse, dict[str, Callable[[Any], Any]]]:
    """A parser, and for each key the function that takes its cell from a parsed record.

    A struct of the wanted keys parses in half the time of a dict, or less where records are wide.
    But msgspec matches its keys byte for byte, and would miss one that a writer had escaped.
    """
    from msgspec import defstruct

    if not all(map(_IS_NEVER_ESCAPED, keys)):
        return _parser(dict), {key: methodcaller("get", key) for key in keys}
    key_of = {f"cell{number}": key for number, key in enumerate(keys)}
    struct = defstruct("Record", [(name, Any, None) for name in key_of], rename=key_of, gc=False)
    return _parser(struct), {key: attrgetter(name) for name, key in key_of.items()}


def _parser(record_type: Any) -> _Parse:
    from msgspec.json import Decoder

    return Decoder(record_type, float_hook=str).decode_lines


def _blocks(stream: BinaryIO, reading: Reading) -> Iterator[_Block]:
    """None of them is blank."""
    texts, line, has_begun = _whole_lines(stream, reading), 1, False
    for text in texts:
        if not has_begun and _IS_ARRAY(text):
            yield from _blocks_of_array(_Block(b"".join([text, *texts]), line), reading)
        elif not has_begun and _IS_INDENTED(text):  # so the end of a line is not that of an object
            yield _Block(b"".join([text, *texts]), line)
        elif text and not text.isspace():
            has_begun = True
            yield _Block(text, line, is_by_line=True)
        line += _count_lines(text)


def _whole_lines(stream: BinaryIO, reading: Reading) -> Iterator[bytes]:
    if (reading.encoding, reading.decode_error) != ("utf-8", "strict"):
        return map(str.encode, text_blocks(stream, reading))
    whole = (b if b.endswith(b"\n") else b + stream.readline() for b in byte_blocks(stream))
    return (text.removeprefix(codecs.BOM_UTF8) for text in whole)


def _count_lines(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))  # bytes.count is slow


def _blocks_of_array(array: _Block, reading: Reading) -> Iterator[_Block]:
    from msgspec import Raw
    from msgspec.json import Decoder

    _check_utf8(array, reading)  # now, while its line is known
    items = _parsed(array, Decoder(list[Raw]).decode, reading)
    for number, item in enumerate(items, 1):
        if memoryview(item)[0] != ord("{"):
            raise InputError(f"item {number:,} of the array is not an object.")
    for start in range(0, len(items), _BLOCK_ITEMS):
        yield _Block(b"\n".join(items[start : start + _BLOCK_ITEMS]), array.first_line)


def _records(blocks: Iterator[_Block], parse: _Parse, reading: Reading) -> Iterator[Any]:
    return chain.from_iterable(_parsed(block, parse, reading) for block in blocks)


def _parsed(block: _Block, parse: _Parse, reading: Reading) -> list[Any]:
    from msgspec import DecodeError

    try:
        return parse(block.text)
    except DecodeError, UnicodeDecodeError, RecursionError:
        _check_utf8(block, reading)
    mended = _NOT_A_NUMBER.sub(lambda found: found[1] or b"null", block.text)
    mended = _HALF_PAIR.sub(lambda found: found[1] or b"?", mended)
    try:
        return parse(mended)
    except (DecodeError, RecursionError) as error:
        raise _malformed(block._replace(text=mended), parse, str(error)) from None


def _check_utf8(block: _Block, reading: Reading) -> None:
    try:
        block.text.decode()
    except UnicodeDecodeError as error:
        line = block.first_line + block.text.count(b"\n", 0, error.start)
        raise undecodable(f"line {line:,}", reading) from None


def _malformed(block: _Block, parse: _Parse, complaint: str) -> InputError:
    """The error for a block that does not parse, with the line that is at fault."""
    from msgspec import DecodeError

    if block.is_by_line:
        for line, text in enumerate(block.text.splitlines(), block.first_line):
            try:
                parse(text)
            except DecodeError, RecursionError:
                start = text[:40].decode(errors="replace")
                return InputError(
                    f"line {line:,} is not one whole JSON object: {start!r}. "
                    "A JSON file must hold an object on each line, or one array of objects."
                )

    def line_of(byte: re.Match[str]) -> str:
        n_before = block.text.count(b"\n", 0, int(byte[1]))
        return f"line {block.first_line + n_before:,}"

    return InputError(re.sub(r"byte (\d+)", line_of, complaint) + ".")
