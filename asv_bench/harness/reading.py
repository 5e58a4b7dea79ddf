"""Our default reading of text, written with `re`, so that a rival can be made to follow it."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import pairwise

_UNSPACED_NAMES = (
    "BOPOMOFO", "CJK ", "HALFWIDTH KATAKANA", "HIRAGANA", "IDEOGRAPHIC", "KATAKANA", "KHMER ",
    "LAO ", "MYANMAR ", "THAI ", "YI ",
)  # fmt: skip
_FILLERS = "\u034f\u0640\u07fa\u115f\u1160\u17b4\u17b5\u180a\u3164\uffa0"


class Reading:
    """For these texts only: its sets list just the characters that occur, to keep `re` quick."""

    def __init__(self, texts: list[str]) -> None:
        found = "".join({*"".join(text for text in texts if not text.isascii())})
        forms = (unicodedata.normalize(form, found + found.lower()) for form in ("NFC", "NFD"))
        self.names = {c: unicodedata.name(c, "") for c in {*found, *"".join(forms)}}
        self.removals: dict[int, str | None] = {
            ord(c): " " if c == "\u200b" else None
            for c, name in self.names.items()
            if unicodedata.category(c) == "Cf" or c in _FILLERS or "VARIATION SELECTOR" in name
        }

    def preprocessor(self, before: Callable[[str], str]) -> Callable[[str], str]:
        """`before`, such as lower-casing, with invisible characters removed and then in NFC."""

        def preprocess(text: str) -> str:
            if text.isascii():
                return before(text)
            text = before(text.translate(self.removals)).replace("i\u0307", "i")
            return unicodedata.normalize("NFC", text)

        return preprocess

    def tokenizer(self, for_search: bool) -> Callable[[str], list[str]]:
        scripts = (*_UNSPACED_NAMES, *["HANGUL SYLLABLE"] * for_search)
        letters = (c for c in self.names if c.isalnum() and not c.isdecimal())
        paired = _listed(c for c in letters if self.names[c].startswith(scripts))
        marks = _listed(c for c in self.names if unicodedata.category(c) in ("Mn", "Mc"))
        character = re.compile(f"[{paired}][{marks}]*")
        letter = rf"[^\W{paired}]"
        runs = re.compile(f"((?:{character.pattern})+)|({letter}(?:{letter}|[{marks}])*)")

        def tokenize(text: str) -> list[str]:
            tokens = []
            for run, word in runs.findall(text):
                singles = character.findall(run)
                is_long = len(singles) > 4
                parts = [a + b for a, b in pairwise(singles)] if is_long or for_search else []
                if for_search:
                    triples = zip(singles, singles[1:], singles[2:], strict=False)
                    parts += singles + ["".join(t) for t in triples if t[1] < "\u3400"]
                whole = word or run
                if not is_long and whole not in parts and (for_search or len(whole) > 1):
                    parts.append(whole)
                tokens += parts
            return tokens

        return tokenize


def _listed(characters: Iterable[str]) -> str:
    """The inside of a set, which a noncharacter keeps from being empty."""
    return re.escape("".join(sorted(characters))) + "\uffff"
