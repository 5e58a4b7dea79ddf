"""Translates a regular expression into the steps that the pattern scanner follows.

Only the pattern's structure is read here. Whatever matches one character, an atom, stays as text,
and `re` itself is asked which characters those are. The pattern is one that `re` has compiled.
"""

import re
from collections import deque
from dataclasses import dataclass, replace
from typing import NamedTuple

from tfidf_cy._core.analysis.scan_class import NO_MAXIMUM
from tfidf_cy._core.analysis.scan_pattern import Operation

MAX_STEPS = 1000
MAX_DEPTH = 50

_PIECE = r"""(?sx)
    (?P<atom>
        \[ \^?+ \]?+ (?: [^\]\\] | \\. )* \]
      | \\ (?: [dDsSwWafnrtv] | x.{2} | u.{4} | U.{8} | N\{[^}]*\} | 0[0-7]{0,2} | [^0-9A-Za-z] )
      | (?! \{ (?: [0-9]+ ,? | , ) [0-9]* \} ) [^\\^$|?*+()\[]
    )
  | (?P<repeat> [?*+] | \{ (?P<least> [0-9]* ) (?P<comma> ,? ) (?P<most> [0-9]* ) \} )
    (?P<manner> [?+]? )
  | (?P<opening> \( (?: \? (?: [:=!>] | <[=!] | P<\w+> ) | (?!\?) ) )
  | \\. | .
"""

# Each anchor as a look-around. With the flag `m`, the second of each pair holds.
_ANCHORS = {
    "^": (r"(?<![\s\S])", r"(?<![^\n])"),
    "$": (r"(?=\n?\Z)", r"(?![^\n])"),
    r"\A": (r"(?<![\s\S])",) * 2,
    r"\Z": (r"(?![\s\S])",) * 2,
}
_SIGNS = {"?": (0, 1), "*": (0, NO_MAXIMUM), "+": (1, NO_MAXIMUM)}


class NeedsRe(Exception):
    """The pattern uses something that only `re` can match."""


class Step(NamedTuple):
    """scan_pattern.pyx says what each operation does."""

    operation: Operation
    atom: str | None = None
    least: int = 0
    most: int = 0
    jump: int = 0


@dataclass(frozen=True)
class Part:
    """A part of a pattern. Its jumps are relative, so parts can be joined and copied."""

    steps: tuple[Step, ...] = ()
    first_atoms: tuple[str, ...] = ()  # a match that is not empty starts with one of these
    shortest: int = 0  # the fewest characters that it matches

    def __post_init__(self) -> None:
        if len(self.steps) > MAX_STEPS:
            raise NeedsRe

    def __add__(self, other: Part) -> Part:
        first_atoms = self.first_atoms + (() if self.shortest else other.first_atoms)
        return Part(self.steps + other.steps, first_atoms, self.shortest + other.shortest)


def translate(pattern: str) -> tuple[str, Part]:
    r"""The flags at the pattern's start, and the rest of it as one part.

    >>> [step.operation.name for step in translate(r"#(\w+)")[1].steps]
    ['CHARACTER', 'OPEN_GROUP', 'RUN', 'CLOSE_GROUP']
    """
    flags = "".join(re.findall(r"^\(\?[aimsu]+\)", pattern))
    # Beyond U+FFFF, `re` ignores case differently in a set and in a lone character.
    if "i" in flags and re.search(r"\\[UN]|[^\0-\uffff]", pattern):
        raise NeedsRe
    whole = _Parser(pattern.removeprefix(flags), "m" in flags).alternatives(depth=0)
    if not whole.shortest:
        raise NeedsRe
    return flags, whole


class _Parser:
    def __init__(self, pattern: str, is_multiline: bool) -> None:
        self.pieces = deque(re.finditer(_PIECE, pattern))
        self.is_multiline = is_multiline

    def alternatives(self, depth: int) -> Part:
        """Reads up to the end of the pattern, or through the `)` that closes this depth."""
        if depth > MAX_DEPTH:
            raise NeedsRe
        branches = [Part()]
        while self.pieces and (piece := self.pieces.popleft())[0] != ")":
            if piece[0] == "|":
                branches.append(Part())
                continue
            part = self.element(piece, depth)
            if self.pieces and self.pieces[0]["repeat"]:
                part = _repeated(part, self.pieces.popleft())
            branches[-1] += part
        whole = branches.pop()
        while branches:
            whole = _either(branches.pop(), whole)
        return whole

    def element(self, piece: re.Match[str], depth: int) -> Part:
        text = piece[0]
        if piece["atom"]:
            return Part((Step(Operation.CHARACTER, text, 1, 1),), (text,), 1)
        if piece["opening"]:
            return _grouped(text, self.alternatives(depth + 1))
        if text in (r"\b", r"\B"):
            operation = Operation.BOUNDARY if text == r"\b" else Operation.NO_BOUNDARY
            return Part((Step(operation, r"\w"),))
        if text in _ANCHORS:
            return _Parser(_ANCHORS[text][self.is_multiline], False).alternatives(depth)
        raise NeedsRe


def _grouped(opening: str, body: Part) -> Part:
    if opening == "(?:":
        return body
    if opening == "(" or opening.startswith("(?P"):
        return _only(Operation.OPEN_GROUP) + body + _only(Operation.CLOSE_GROUP)
    steps = (*_without_group(body), Step(Operation.ACCEPT))
    if opening == "(?>":
        return replace(body, steps=(Step(Operation.ATOMIC, jump=len(steps) + 1), *steps))
    if "<" in opening:  # `re` has made sure that every match of the body is equally long
        steps = (Step(Operation.STEP_BACK, least=body.shortest), *steps)
    operation = Operation.LOOK_NOT if "!" in opening else Operation.LOOK
    return Part((Step(operation, jump=len(steps) + 1), *steps))


def _either(first: Part, second: Part) -> Part:
    steps = (
        Step(Operation.NEXT_ELSE_JUMP, jump=len(first.steps) + 2),
        *_without_group(first),
        Step(Operation.JUMP, jump=len(second.steps) + 1),
        *_without_group(second),
    )
    return Part(steps, first.first_atoms + second.first_atoms, min(first.shortest, second.shortest))


def _repeated(body: Part, repeat: re.Match[str]) -> Part:
    least, most = _SIGNS.get(repeat["repeat"]) or (
        int(repeat["least"] or 0),
        int(repeat["most"] or NO_MAXIMUM) if repeat["comma"] else int(repeat["least"]),
    )
    manner, steps = repeat["manner"], _without_group(body)
    is_atom = [step.operation for step in steps] == [Operation.CHARACTER]
    if is_atom and manner != "?":
        operation = Operation.WHOLE_RUN if manner == "+" else Operation.RUN
        return Part((Step(operation, steps[0].atom, least, most),), body.first_atoms, least)
    n_optional = 1 if most == NO_MAXIMUM else most - least
    # `re` has rules of its own for a body that matches nothing, which keep it from looping.
    if manner == "+" or (most > 1 and not body.shortest) or least + n_optional > MAX_STEPS:
        raise NeedsRe
    choose = Operation.JUMP_ELSE_NEXT if manner == "?" else Operation.NEXT_ELSE_JUMP
    optional = Part()
    if most == NO_MAXIMUM:
        loop = Step(Operation.JUMP, jump=-len(steps) - 1)
        optional = Part((Step(choose, jump=len(steps) + 2), *steps, loop))
    for _ in range(0 if most == NO_MAXIMUM else n_optional):  # as in (?:x(?:x)?)?
        rest = (*steps, *optional.steps)
        optional = Part((Step(choose, jump=len(rest) + 1), *rest))
    return Part(steps * least + optional.steps, body.first_atoms, body.shortest * least)


def _only(operation: Operation) -> Part:
    return Part((Step(operation),))


def _without_group(part: Part) -> tuple[Step, ...]:
    """The scanner never undoes a capture, so every match must pass the group exactly once."""
    if Step(Operation.OPEN_GROUP) in part.steps:
        raise NeedsRe
    return part.steps
