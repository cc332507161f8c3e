"""Tables in a Markdown page. Emphasis is ignored, and a link stands for its text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from markdown_it import MarkdownIt
from markdown_it.token import Token

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Option
from banditdim.instances.options import Options
from banditdim.instances.readers.layout import table_of
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.raw_cells import Content, content_of
from banditdim.instances.readers.text import decoded
from banditdim.instances.table.cells import Cells
from banditdim.instances.wording import listed

_EMPHASIS = re.compile(r"</?(?:b|strong|i|em|u|ins|mark|span|font|a|br)\b[^>]*>", re.IGNORECASE)
_STRIKE = re.compile(r"<(?P<closes>/?)(?:s|del|strike)\b[^>]*>", re.IGNORECASE)
_LETTERS = 5_000_000
_BAR = re.compile(r"(?<!\\)\|")


def read(stream: BinaryIO, options: Options) -> Cells:
    with decoded(stream, options.encoding) as text:
        page = text.read(_LETTERS + 1)
    if len(page) > _LETTERS:
        raise InputError(f"the page is past the limit of {_LETTERS:,} characters. Save the table as CSV.")
    tables = {str(number): table for number, table in enumerate(_tables_in(page), 1)}
    if not tables:
        raise InputError(
            "there is no table: one needs a line such as |---|---| under its header. Check ",
            Option("format"),
            ".",
        )
    if options.sheet is None and len(tables) > 1:
        starts = listed([str(table[0].number) for table in tables.values()])
        raise InputError(
            f"the page has tables on lines {starts}. Pick one with ",
            Option("sheet", 1),
            ", ",
            Option("sheet", 2),
            " and so on.",
        )
    sheet = options.sheet or "1"
    if sheet not in tables:
        raise unknown(Option("sheet"), sheet, tables)
    lines = _as_written(tables[sheet], re.split(r"\r\n?|\n", page))
    return table_of(lines, replace(options, header=options.header is not False))


def _tables_in(page: str) -> list[list[Line]]:
    tables: list[list[Line]] = []
    cells: list[str] | None = None
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(page):
        if token.type == "table_open":
            tables.append([])
        elif token.type == "tr_open" and token.map:
            cells = []
            tables[-1].append(Line(token.map[0] + 1, cells))
        elif token.type == "inline" and cells is not None:
            cells.append(_text_of(token.children or []))
        elif token.type == "table_close":
            cells = None
    return tables


def _text_of(tokens: list[Token]) -> str:
    """A number that is struck out no longer counts, so words take its place. A name stays."""
    pieces: list[str] = []
    strike_start = 0
    for token in tokens:
        tag = _STRIKE.fullmatch(token.content) if token.type == "html_inline" else None
        if token.type == "s_open" or (tag and not tag["closes"]):
            strike_start = len(pieces)
        elif token.type == "s_close" or tag:
            if content_of("".join(pieces[strike_start:])) in (Content.NUMBER, Content.ANNOTATED):
                pieces[strike_start:] = ["(a number that is struck out)"]
        else:
            pieces.append(_text(token))
    return "".join(pieces)


def _text(token: Token) -> str:
    if token.type == "html_inline" and _EMPHASIS.fullmatch(token.content):
        return " " if token.content.lower().startswith("<br") else ""
    return "" if token.type == "image" else token.content


def _as_written(lines: list[Line], source: list[str]) -> Iterator[Line]:
    """Markdown cuts and fills rows to the header's width, which would hide a slip."""
    for number, cells in lines:
        parts = _BAR.split(source[number - 1].strip().lstrip("> "))
        if not parts[-1]:  # The bars at the ends may be left out.
            del parts[-1]
        if parts and not parts[0]:
            del parts[0]
        yield Line(number, [*cells[: len(parts)], *parts[len(cells) :]])
