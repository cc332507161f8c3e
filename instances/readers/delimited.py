"""CSV and its relatives."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import BinaryIO

from banditdim.instances.cells import Grid, Runs
from banditdim.instances.errors import InputError
from banditdim.instances.options import Options
from banditdim.instances.readers.layout import table_of
from banditdim.instances.readers.lines import SAMPLE_LINES, Line, filled, titles_in, usual_width
from banditdim.instances.readers.text import decoded

_SEPARATORS = "\t;, "
_COMMENT = re.compile(r"\s*(?:#[^,;]|%)")


def read(stream: BinaryIO, options: Options) -> Grid | Runs:
    with decoded(stream, options.encoding) as text:
        uncommented = ("\n" if _COMMENT.match(line) else line for line in text)
        separator, lines = separated(uncommented if options.graph else text)
        if separator == ";":
            # Spreadsheets write semicolons just where the comma is the decimal mark.
            options = replace(options, decimal_comma=True)
        return table_of(lines, options)


def separated(text: Iterable[str]) -> tuple[str, Iterator[Line]]:
    """The separator, and the lines split by it."""
    sample = list(islice(text := iter(text), SAMPLE_LINES))
    if any("\0" in line for line in sample):
        raise InputError("the file has zero bytes in it. Pass --encoding utf-16, or name its --format.")
    evenness = {
        mark: _evenness(sample, mark)
        for mark in _SEPARATORS
        if mark == " " or any(mark in line for line in sample)
    }
    separator = max(evenness, key=evenness.__getitem__) if any(evenness.values()) else "\t"
    return separator, _lines(chain(sample, text), separator, strict=True)


def _evenness(sample: list[str], separator: str) -> float:
    """The share of the rows that the separator splits alike; 0 if it does not split them."""
    try:
        lines = list(filled(_lines(sample, separator, strict=False)))
    except InputError:
        return 0
    if not lines or (width := usual_width(lines)) == 1:
        return 0
    titles = titles_in(lines)
    alike = sum(len(line.cells) == width for line in lines[titles:])
    # A separator that only splits the last line has not made titles of all the others.
    return 0 if alike == 1 < titles else alike / (len(lines) - titles)


def _lines(text: Iterable[str], separator: str, strict: bool) -> Iterator[Line]:
    """A line with no quotation mark is simply split, which is several times quicker."""
    rest = (line.replace("\t", " ").strip() + "\n" for line in text) if separator == " " else iter(text)
    number, ended = 1, False

    def ending() -> Iterator[str]:
        nonlocal ended
        ended = True
        yield from ()

    for line in rest:
        if '"' not in line and separator != " ":
            yield Line(number, line.rstrip("\r\n").split(separator))
            number += 1
            continue
        reader = csv.reader(chain([line], rest, ending()), delimiter=separator, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            raise InputError(f"line {number}: {error}. Check its quotation marks.") from None
        if ended and strict:
            raise InputError(f"line {number}: a quotation mark is never closed. Is the file truncated?")
        yield Line(number, cells)
        number += reader.line_num
