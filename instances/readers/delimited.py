"""CSV and its relatives."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import BinaryIO

from banditdim.instances import messages
from banditdim.instances.cells import Cells
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.options import Options
from banditdim.instances.readers.layout import table_of
from banditdim.instances.readers.lines import SAMPLE_LINES, Line, filled, titles_in, usual_width
from banditdim.instances.readers.text import decoded

_SEPARATORS = "\t;, "
_COMMENT = re.compile(r"\s*(?:#[^,;]|%)")


def read(stream: BinaryIO, options: Options) -> Cells:
    with decoded(stream, options.encoding) as text:
        uncommented = ("\n" if _COMMENT.match(line) else line for line in text)
        may_have_titles = bool(options.long) or not options.labels
        separator, lines = separated(uncommented if options.graph else text, may_have_titles)
        if separator == ";":
            # Spreadsheets write semicolons just where the comma is the decimal mark.
            options = replace(options, decimal_comma=True)
        return table_of(lines, options)


def separated(text: Iterable[str], may_have_titles: bool = True) -> tuple[str, Iterator[Line]]:
    """The separator, and the lines split by it."""
    rest = iter(text)
    sample = list(islice(rest, SAMPLE_LINES))
    if any("\0" in line for line in sample):
        raise InputError(
            "the file has zero bytes in it. Pass ",
            Option("encoding", "utf-16"),
            ", or name its ",
            Option("format"),
            ".",
        )
    candidates = [mark for mark in _SEPARATORS if mark == " " or any(mark in line for line in sample)]
    evenness_of = {mark: _evenness(sample, mark, may_have_titles) for mark in candidates}
    separator = max(candidates, key=evenness_of.__getitem__)
    if evenness_of[separator] == 0:  # There is one column.
        separator = "\t"
    return separator, _lines(chain(sample, rest), separator, is_whole_file=True)


def _evenness(sample: list[str], separator: str, may_have_titles: bool) -> float:
    """The share of the rows that the separator splits alike; 0 if it does not split them."""
    try:
        lines = list(filled(_lines(sample, separator, is_whole_file=False)))
    except InputError:
        return 0
    if not lines:
        return 0
    width = usual_width(lines) if may_have_titles else len(lines[0].cells)
    if width == 1:
        return 0
    titles = titles_in(lines) if may_have_titles else 0
    alike = sum(len(line.cells) == width for line in lines[titles:])
    if alike == 1 and titles > 1:  # Splitting only the last line does not make titles of all the others.
        return 0
    return alike / (len(lines) - titles)


def _lines(text: Iterable[str], separator: str, is_whole_file: bool) -> Iterator[Line]:
    """A line with no quotation mark is simply split, which is several times quicker."""
    rest = iter(text)
    if separator == " ":
        rest = (line.replace("\t", " ").strip() + "\n" for line in rest)
    has_read_past_the_end = False

    def past_the_end() -> Iterator[str]:
        nonlocal has_read_past_the_end
        has_read_past_the_end = True
        yield from ()

    number = 1
    for line in rest:
        if '"' not in line and separator != " ":
            yield Line(number, line.rstrip("\r\n").split(separator))
            number += 1
            continue
        reader = csv.reader(chain([line], rest, past_the_end()), delimiter=separator, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            raise InputError(messages.line(number), f": {error}. Check its quotation marks.") from None
        if has_read_past_the_end and is_whole_file:
            raise InputError(
                messages.line(number), ": a quotation mark is never closed. Is the file truncated?"
            )
        yield Line(number, cells)
        number += reader.line_num
