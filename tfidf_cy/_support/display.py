"""Shows users' text so that it stays text, in a terminal or in HTML."""

import unicodedata
from collections.abc import Sequence


def printable(text: str) -> str:
    r"""With control and direction characters escaped, so that it cannot steer a terminal.

    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    joiners = "\u200c\u200d"  # part of the spelling in Persian and the Indic scripts
    return "".join(c if c.isprintable() or c in joiners else ascii(c)[1:-1] for c in text)


def text_table(header: Sequence[str], rows: Sequence[Sequence[str]], n_left: int = 1) -> str:
    """The first `n_left` columns are aligned left, and the rest right."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, column: int) -> str:
        padding = " " * (widths[column] - _width(cell))
        return cell + padding if column < n_left else padding + cell

    return "\n".join(
        "  ".join(map(padded, row, range(len(row)), strict=True)).rstrip() for row in cells
    )


def html_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    from html import escape

    def line(tag: str, row: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(printable(cell))}</{tag}>' for cell in row)}</tr>"

    body = "".join(line("td", row) for row in rows)
    # The classes keep a notebook's MathJax from reading dollar signs as formulas.
    return f'<table class="tex2jax_ignore mathjax_ignore">{line("th", header)}{body}</table>'


def _width(text: str) -> int:
    return sum(
        0
        if unicodedata.category(c) in ("Mn", "Cf")
        else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )
