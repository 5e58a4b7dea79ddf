"""Text that needs no download: the standard library's source, and seeded generators."""

import random
import re
import string
import sysconfig
from functools import cache
from itertools import accumulate
from pathlib import Path

_PACKAGES = ("asyncio", "email", "http", "importlib", "logging", "multiprocessing", "xml")
_DOCSTRING_OR_COMMENT = re.compile(r'"""([^"]*(?:"(?!"")[^"]*)*)"""|\n((?: *#.*\n)+)')
_MARGIN = re.compile(r"\n[ #]+")
_ALPHABETS = (
    "aäbcdeéèfghiklmnoöprsçtuüz",
    "абвгдежзиклмнопрстуфхцчшыя",
    "αβγδεζηθικλμνξοπρστυφχψωάέ",
    "ाबचदेफगहिजकलमनोपधरसतुवशभयड",
    "가나다라마바사아자차카타파하고노도로모보소오조이은는",
)


@cache
def _sources(packages: tuple[str, ...] = (".", *_PACKAGES)) -> list[str]:
    root = Path(sysconfig.get_path("stdlib"))
    paths = [path for package in packages for path in sorted((root / package).glob("*.py"))]
    return [path.read_text(encoding="utf-8") for path in paths]


def _docstrings_and_comments(sources: list[str]) -> list[str]:
    found = (match for source in sources for match in _DOCSTRING_OR_COMMENT.findall(source))
    return [_MARGIN.sub("\n", doc or note).strip("# \n") for doc, note in found]


def _shuffled[T](documents: list[T]) -> list[T]:
    """So that any prefix is a fair sample."""
    random.Random(0).shuffle(documents)
    return documents


def _joined(documents: list[str], n: int) -> list[str]:
    return ["\n\n".join(documents[i : i + n]) for i in range(0, len(documents), n)]


def _zipf(rng: random.Random, items: list[str], n: int) -> list[str]:
    weights = list(accumulate(1 / rank for rank in range(1, len(items) + 1)))
    return rng.choices(items, cum_weights=weights, k=n)


def commits() -> list[str]:
    """Docstrings and comments, which are about as long and as technical as commit messages."""
    return _shuffled(_docstrings_and_comments(_sources()))


def _labelled_by_package() -> list[tuple[str, str]]:
    texts = {package: _docstrings_and_comments(_sources((package,))) for package in _PACKAGES}
    return _shuffled([(text, package) for package in texts for text in texts[package]])


def conventional() -> list[str]:
    return [text for text, _ in _labelled_by_package()]


def conventional_labels() -> list[str]:
    """The package that each text of `conventional` is from."""
    return [package for _, package in _labelled_by_package()]


def prose() -> list[str]:
    return _joined(commits(), 30)


def multilingual() -> list[str]:
    """English with its letters swapped for those of other scripts."""
    tables = [
        str.maketrans(string.ascii_letters, letters + letters.upper()) for letters in _ALPHABETS
    ]
    return [text.translate(tables[i % len(tables)]) for i, text in enumerate(_joined(commits(), 6))]


def names() -> list[str]:
    rng = random.Random(0)
    onsets = ["", "br", "ch", "st", *"bdfghklmnprstvz"]
    syllables = [a + b + c for c in ("", "n", "r", "l", "s") for a in onsets for b in "aeioué"]
    parts = iter(_zipf(rng, syllables, 5 * 30_000))
    return [f"{a}{b}{c} {d}{e}".title() for a, b, c, d, e in zip(*[parts] * 5, strict=True)]


def code() -> list[str]:
    return _shuffled([block for source in _sources() for block in source.split("\n\n")])


@cache
def _log_messages() -> list[str]:
    return [text.strip().partition("\n")[0] for text in commits()[:500]]


def logs(n: int = 50_000, seed: int = 0) -> list[str]:
    """Lines with time stamps and identifiers, so that most distinct words occur once."""
    rng = random.Random(seed)
    return [
        f"2024-03-{1 + i // 2000:02}T{i // 90 % 24:02}:{i % 60:02}:{rng.uniform(0, 60):06.3f}Z "
        f"{rng.choice(['INFO', 'INFO', 'WARN', 'ERROR'])} worker-{rng.randrange(32)} "
        f"10.0.{rng.randrange(256)}.{rng.randrange(256)} request={rng.getrandbits(64):016x} "
        f"{message} took={rng.randrange(5000)}ms"
        for i, message in enumerate(_zipf(rng, _log_messages(), n))
    ]


def cjk() -> list[str]:
    """Clauses of Han characters without spaces."""
    rng = random.Random(0)
    characters = [chr(0x4E00 + i) for i in range(3000)]
    pool = _zipf(rng, characters, 40_000)
    words = [first + second for first, second in zip(pool[::2], pool[1::2], strict=True)]
    text = iter(_zipf(rng, words, 30 * 20_000))
    clauses = ["".join(clause) for clause in zip(*[text] * 5, strict=True)]
    return ["，".join(clauses[i : i + 6]) + "。" for i in range(0, len(clauses), 6)]


def long() -> list[str]:
    """A few documents of about a megabyte."""
    return _joined(_sources(), 40)


def short() -> list[str]:
    """Documents of three words."""
    words = iter(" ".join(commits()).split())
    return [" ".join(three) for three in zip(words, words, words, strict=False)]
