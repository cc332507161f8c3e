"""From lines of cells to a table that is wide, long or a graph; and whether the first line is a header."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from banditdim.instances import messages
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Message, Option
from banditdim.instances.options import GRAPH, IF_LABELS, Options
from banditdim.instances.readers import edges, labels, long
from banditdim.instances.readers.columns import counts_up
from banditdim.instances.readers.lines import Body, Line
from banditdim.instances.readers.raw_cells import is_annotated, is_empty, is_marker, is_text
from banditdim.instances.readers.wide import grid_of
from banditdim.instances.table.cells import AnyGrid, Cells, Grid

_HEADER_OR_REWARDS = Message(
    "Pass ",
    Option("header", True),
    " if it holds the names of the arms, or ",
    Option("header", False),
    " if it holds rewards.",
)


def table_of(lines: Iterable[Line], options: Options) -> Cells:
    """The table in the lines of a text file or a sheet."""
    if options.labels and not options.long:
        return labels.table_of(lines, options)
    body = Body(lines, options.allows_gaps)
    table = _graph(body.lines, options) if options.graph else _wide_or_long(body.lines, options)
    return replace(table, notes=body.notes + table.notes)


def table_under(header: Sequence[Any], lines: Iterable[Line], options: Options) -> Cells:
    """The table in a source whose columns always have names."""
    if options.graph:
        return _graph(chain([Line(0, header)], lines), replace(options, header=True))
    if options.long:
        return long.table_under(header, lines, options)
    return labels.table_under(header, lines, options) if options.labels else grid_of(header, lines, options)


def _wide_or_long(lines: Iterable[Line], options: Options) -> Cells:
    rest = iter(lines)
    first = next(rest)
    if not options.long:
        return _wide(first, rest, options)
    goes_by_numbers = all(re.fullmatch(r"[\d+ ]+", part) for part in options.long)
    if options.header is False and goes_by_numbers:
        return long.table_under(range(1, len(first.cells) + 1), chain([first], rest), options)
    return long.table_under(first.cells, rest, options)


def _wide(first: Line, rest: Iterable[Line], options: Options) -> Grid:
    if _is_header(first, options):
        return grid_of(first.cells, rest, options)
    return grid_of(None, chain([first], rest), options)


def _graph(lines: Iterable[Line], options: Options) -> AnyGrid:
    """A square is an adjacency matrix, and anything else a list of edges."""
    rest = iter(lines)
    first = next(rest)
    width = len(first.cells)
    start = [first, *islice(rest, width + 1)]
    if _may_be_adjacency(start):
        has_header = True if len(start) > width and options.header is None else options.header
        try:
            grid = _wide(first, start[1:], replace(options, header=has_header))
            if grid.shape[0] == grid.shape[1] > 2:
                return grid
        except InputError:
            if width > 3:  # A narrower one may still be a list of edges.
                raise
    if width > 3 and _are_bits(start[-1].cells[1:]):
        raise InputError(
            "an adjacency matrix has as many rows as columns. Without ", GRAPH, " it is read as a table."
        )
    return edges.of_lines(chain(start, rest), options)


def _may_be_adjacency(lines: list[Line]) -> bool:
    """A square that is as narrow as a list of edges must also be of zeros and ones."""
    width = len(lines[0].cells)
    if len(lines) not in (width, width + 1):
        return False
    return width >= 5 or all(_are_bits(line.cells[1:]) for line in lines[1:])


def _are_bits(cells: Sequence[Any]) -> bool:
    return all(str(cell).strip() in ("0", "1", "0.0", "1.0") for cell in cells)


def _is_header(line: Line, options: Options) -> bool:
    cells = line.cells
    if options.header is not None:
        return options.header
    if options.name_column or is_empty(cells[0]):
        return True
    place = messages.line(line.number)
    after_the_corner = cells[1:] or cells
    if options.first_number and all(map(is_annotated, after_the_corner)):
        raise InputError(place, " has a number in each cell. ", _HEADER_OR_REWARDS)
    headings = [cell for cell in after_the_corner if not is_empty(cell)]
    has_gaps = len(headings) < len(cells) - 1
    may_be_missing_rewards = has_gaps and all(map(is_marker, headings))
    if headings and all(map(is_text, headings)) and not may_be_missing_rewards:
        return True
    if any(is_text(cell) and not is_marker(cell) for cell in cells):
        raise InputError(place, " mixes text and other cells. ", _HEADER_OR_REWARDS, IF_LABELS)
    if len(cells) >= 3 and counts_up(cells):
        raise InputError(place, " counts up, like column numbers. ", _HEADER_OR_REWARDS)
    return False
