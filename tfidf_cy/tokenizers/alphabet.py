"""Works out which characters can have a bearing on a regular expression's matches."""

import re

# An atom matches one character. All that is left out can look past its atoms, as `^`, `.`, `\B`
# and a back reference do, or changes how the pattern is read.
_PIECE = r"""(?sx)
    (?P<atom>
        \[ \^?+ \]?+ (?: [^\]\\] | \\. )* \]
      | \\ (?: [dDsSwWfnrtv] | x.{2} | u.{4} | U.{8} | [^0-9A-Za-z] )
      | [^\\^$.|?*+()\[{]
    )
  | (?P<boundary> \\b )
  | [|?*+)]
  | \{ (?: [0-9]+ ,? | , ) [0-9]* \}
  | \( (?: \? (?: [:=!>] | <[=!] | P<\w+> ) | (?!\?) )
  | (?P<other> . )
"""


def alphabet_of(pattern: str) -> str | None:
    r"""A pattern for one character, or None where that is beyond this simple reading.

    To `pattern`, any other character is the same as the end of the text. So it finds in a text
    just what it finds in each run of the alphabet, in turn.

    >>> alphabet_of(r"(?i)\b[a-z]+(?:'s)?")
    "(?i)(\\w)|([a-z])|(')|(s)"
    >>> alphabet_of(r"^\w+") is None
    True
    """
    flags = "".join(re.findall(r"^\(\?[aiu]+\)", pattern))
    pieces = list(re.finditer(_PIECE, pattern.removeprefix(flags)))
    if any(piece["other"] for piece in pieces) or re.match(pattern, ""):
        return None
    atoms = (piece["atom"] or r"\w" for piece in pieces if piece["atom"] or piece["boundary"])
    # Grouped, or `re` would merge them into a set, which ignores case by rules of its own.
    return flags + "|".join(f"({atom})" for atom in dict.fromkeys(atoms))
