"""CSV and its relatives."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import BinaryIO

from banditdim.instances.cells import Grid, Runs
from banditdim.instances.errors import InputError
from banditdim.instances.options import Options
from banditdim.instances.readers.layout import SAMPLE_LINES, Line, filled, table_of, titles_in, usual_width
from banditdim.instances.readers.text import decoded

_SEPARATORS = "\t;, "


def read(stream: BinaryIO, options: Options) -> Grid | Runs:
    with decoded(stream, options.encoding) as text:
        separator, lines = separated(text)
        if separator == ";":
            # Spreadsheets write semicolons just where the comma is the decimal mark.
            options = replace(options, decimal_comma=True)
        return table_of(lines, options)


def separated(text: Iterable[str]) -> tuple[str, Iterator[Line]]:
    """The separator, and the lines split by it."""
    sample = list(islice(text, SAMPLE_LINES))
    if any("\0" in line for line in sample):
        raise InputError("the file has zero bytes in it. Pass --encoding utf-16, or name its --format.")
    separator = max(_SEPARATORS, key=lambda candidate: _evenness(sample, candidate))
    if not _evenness(sample, separator):
        separator = "\t"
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
    ended = False

    def source() -> Iterator[str]:
        nonlocal ended
        yield from (line.replace("\t", " ").strip() + "\n" for line in text) if separator == " " else text
        ended = True

    reader = csv.reader(source(), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            if ended and strict:
                raise InputError(f"line {start}: a quotation mark is never closed. Is the file truncated?")
            yield Line(start, cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {start}: {error}. Check its quotation marks.") from None
