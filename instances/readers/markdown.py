"""Tables in a Markdown page. Emphasis is ignored, and a link stands for its text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from markdown_it import MarkdownIt
from markdown_it.token import Token

from banditdim.instances.cells import Grid, Runs
from banditdim.instances.errors import InputError, listed, unknown
from banditdim.instances.options import Options
from banditdim.instances.readers.layout import table_of
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.text import decoded

_EMPHASIS = re.compile(r"</?(?:b|strong|i|em|u|ins|mark|span|font|a|br)\b[^>]*>", re.IGNORECASE)
_LETTERS = 5_000_000
_BAR = re.compile(r"(?<!\\)\|")


def read(stream: BinaryIO, options: Options) -> Grid | Runs:
    with decoded(stream, options.encoding) as text:
        page = text.read(_LETTERS + 1)
    if len(page) > _LETTERS:
        raise InputError(f"the page is past the limit of {_LETTERS:,} characters. Save the table as CSV.")
    tables: list[list[Line]] = []
    cells: list[str] | None = None
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(page):
        if token.type == "table_open":
            tables.append([])
        elif token.type == "tr_open" and token.map:
            tables[-1].append(Line(token.map[0] + 1, cells := []))
        elif token.type == "inline" and cells is not None:
            cells.append("".join(map(_text, token.children or ())))
        elif token.type == "table_close":
            cells = None
    numbered = {str(number): table for number, table in enumerate(tables, 1)}
    if not tables:
        raise InputError(
            "there is no table: one needs a line such as |---|---| under its header. Check --format."
        )
    if options.sheet is None and len(tables) > 1:
        starts = listed([str(table[0].number) for table in tables])
        raise InputError(
            f"the page has tables on lines {starts}. Pick one with --sheet 1, --sheet 2 and so on."
        )
    if (sheet := options.sheet or "1") not in numbered:
        raise unknown("--sheet", sheet, numbered)
    lines = _as_written(numbered[sheet], re.split(r"\r\n?|\n", page))
    return table_of(lines, replace(options, header=options.header is not False))


def _text(token: Token) -> str:
    if token.type == "html_inline" and _EMPHASIS.fullmatch(token.content):
        return " " * token.content.lower().startswith("<br")
    return "" if token.type == "image" else token.content


def _as_written(lines: list[Line], source: list[str]) -> Iterator[Line]:
    """Markdown cuts and fills rows to the header's width, which would hide a slip."""
    for number, cells in lines:
        parts = _BAR.split(source[number - 1].strip().lstrip("> "))
        parts = parts[not parts[0] : len(parts) - (not parts[-1])]
        yield Line(number, [*cells[: len(parts)], *parts[len(cells) :]])
