"""One block of a UnionVectorizer."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from tfidf_cy._engine.inputs.columns import Excerpt
from tfidf_cy._support import checks
from tfidf_cy.errors import ParameterError, TfidfError
from tfidf_cy.estimators._base.vectorizer import Vectorizer
from tfidf_cy.estimators._base.vocabulary import VocabularyVectorizer


@dataclass(frozen=True)
class Block:
    """A named vectorizer, and the part of each document that it reads.

    Parameters
    ----------
    name : str
        What its features' names start with, as in `name__term`.
    vectorizer : vectorizer
        Any but a union.
    column : str, optional
        The column of a dataframe, table or mapping to read. By default, the input itself.
    first_line : bool, default=False
        Read each text only up to its first line break.
    max_chars : int, optional
        Read at most this many characters of each text, cutting a word if need be.
    weight : float, default=1.0
        What the block's values are multiplied by, once its vectorizer has normalised them.

    Examples
    --------
    >>> from tfidf_cy import TfidfVectorizer
    >>> Block("title", TfidfVectorizer(), column="title", weight=2).weight
    2.0
    """

    name: str
    vectorizer: Vectorizer
    _: KW_ONLY
    column: str | None = None
    first_line: bool = False
    max_chars: int | None = None
    weight: float = 1.0

    def __post_init__(self) -> None:
        if not checks.text("name", self.name) or "__" in f"{self.name}_":
            raise checks.refuse("name", "a name without '__' or a final '_'", self.name)
        if not isinstance(self.vectorizer, Vectorizer):
            raise checks.refuse("vectorizer", "a tfidf_cy vectorizer", self.vectorizer)
        for name, check in {
            "column": checks.optional(checks.text),
            "first_line": checks.flag,
            "max_chars": checks.optional(checks.column_count),
            "weight": checks.number_between(0),
        }.items():
            object.__setattr__(self, name, check(name, getattr(self, name)))

    @property
    def excerpt(self) -> Excerpt:
        return Excerpt(self.column, self.first_line, self.max_chars, self.vectorizer.input)

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except TfidfError as error:
            error.add_note(f"In the block {self.name!r}.")
            raise

    def prefixed(self, term: str) -> str:
        return f"{self.name}__{term}"

    def terms(self) -> list[str]:
        # Hashed columns have no terms, and go by their numbers.
        if isinstance(self.vectorizer, VocabularyVectorizer):
            return self.vectorizer.get_feature_names()
        return list(map(str, range(self.vectorizer._plan.n_columns)))

    def unfitted(self) -> Block:
        return replace(self, vectorizer=self.vectorizer._unfitted())


def parse_blocks(blocks: Any) -> list[Block]:
    items = list(blocks.items()) if isinstance(blocks, Mapping) else blocks
    if not (
        isinstance(items, list | tuple)
        and items
        and all(isinstance(i, Block) or (isinstance(i, tuple) and len(i) == 2) for i in items)
    ):
        raise checks.refuse("blocks", "a list of Blocks or of (name, vectorizer) pairs", blocks)
    parsed = [item if isinstance(item, Block) else Block(*item) for item in items]
    for block in parsed:
        for setting, allowed in (
            ("input", ("content", "tokens")),
            ("decode_error", ("strict",)),
            ("missing", ("error",)),
        ):
            if getattr(block.vectorizer, setting) not in allowed:
                raise _reads_for_itself(block, setting)
        if checks.encoding("encoding", block.vectorizer.encoding) != "utf-8":
            raise _reads_for_itself(block, "encoding")
    names = [block.name for block in parsed]
    if len(set(names)) < len(names):
        raise ParameterError(f"The blocks' names must differ; got {names}.")
    return parsed


def _reads_for_itself(block: Block, setting: str) -> ParameterError:
    return ParameterError(
        f"The block {block.name!r} sets {setting!r}, but the union reads the documents once for "
        "all blocks, as text, UTF-8 or tokens. Decode them first, and set `missing` on the "
        "union."
    )
