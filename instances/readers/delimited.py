"""CSV and its relatives."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import BinaryIO

from banditdim.instances import messages
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.options import SEPARATORS, Options
from banditdim.instances.readers.layout import table_of
from banditdim.instances.readers.lines import SAMPLE_LINES, Line
from banditdim.instances.readers.text import decoded
from banditdim.instances.table.cells import Cells

_USUAL_SEPARATORS = "\t;, "
"""In order of preference. A comma may also be a decimal mark, and a space may stand in any name."""

_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n?')
_QUOTED = re.compile(r'"[^"]*"')
_COMMENT = re.compile(r"\s*(?:#[^,;]|%)")


def read(stream: BinaryIO, options: Options) -> Cells:
    with decoded(stream, options.encoding) as text:
        uncommented = ("\n" if _COMMENT.match(line) else line for line in text)
        separator, lines = separated(uncommented if options.graph else text, options)
        if separator == ";" and options.thousands != ",":
            # Spreadsheets write semicolons just where the comma is the decimal mark.
            options = replace(options, decimal_comma=True)
        return table_of(lines, options)


def separated(text: Iterable[str], options: Options) -> tuple[str, Iterator[Line]]:
    """The separator, and the lines split by it. Excel's first line, `sep=;`, may declare it."""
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
    declared = _DECLARED.fullmatch(sample[0]) if sample else None
    if declared:
        sample[0] = "\n"
    if options.separator is not None:
        separator = SEPARATORS[options.separator]
    else:
        separator = declared[1] if declared and declared[1] != '"' else _sniffed(sample)
    # Spaces before a label are kept for the review, unless they may stand before a quotation mark.
    keeps_spaces = options.labels and separator != " " and not any('"' in line for line in sample)
    return separator, _lines(chain(sample, rest), separator, keeps_spaces)


def _sniffed(sample: list[str]) -> str:
    """The mark that all the lines share, or else those between any title and footnote; or the first has.

    The sniffer wants the same count in each line, which a short row would upset. So it is shown only which
    marks a line has outside quotation marks.
    """
    lines = [line.strip(" ") for line in re.split("[\r\n]", _QUOTED.sub("text", "".join(sample)))]
    marks = [
        "x" + "".join(mark for mark in _USUAL_SEPARATORS if mark in line) for line in lines if line.strip()
    ]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_USUAL_SEPARATORS)
    third_quarter = marks[(len(marks) - 1) // 2 : len(marks) - len(marks) // 4]
    no_space = _USUAL_SEPARATORS.strip(" ")
    for shown, candidates in ((marks, no_space), (third_quarter, _USUAL_SEPARATORS), (marks[:1], no_space)):
        with suppress(csv.Error):
            return sniffer.sniff("\n".join(shown), candidates).delimiter
    return "\t"  # There is one column.


def _lines(text: Iterable[str], separator: str, keeps_spaces: bool) -> Iterator[Line]:
    if separator == " ":
        text = (line.replace("\t", " ").strip() + "\n" for line in text)
    has_read_past_the_end = False

    def past_the_end() -> Iterator[str]:
        nonlocal has_read_past_the_end
        has_read_past_the_end = True
        yield from ()

    reader = csv.reader(chain(text, past_the_end()), delimiter=separator, skipinitialspace=not keeps_spaces)
    number = 1
    try:
        for cells in reader:
            if has_read_past_the_end:
                raise InputError(
                    messages.line(number), ": a quotation mark is never closed. Is the file truncated?"
                )
            yield Line(number, cells or [""])
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(messages.line(number), f": {error}. Check its quotation marks.") from None
