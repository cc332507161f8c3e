"""From lines of cells to a table that is wide, long or a graph; and whether the first line is a header."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from banditdim.instances.cells import Grid, Runs
from banditdim.instances.errors import InputError
from banditdim.instances.options import Options
from banditdim.instances.readers import edges
from banditdim.instances.readers.collector import is_annotated, is_marker, is_text
from banditdim.instances.readers.columns import counts_up
from banditdim.instances.readers.lines import Body, Line, is_empty
from banditdim.instances.readers.long import runs_of
from banditdim.instances.readers.wide import grid_of

_HEADER_FLAGS = "Pass --header if it holds the names of the arms, or --no-header if it holds rewards."


def table_of(lines: Iterable[Line], options: Options) -> Grid | Runs:
    """The table in the lines of a text file or a sheet."""
    body = Body(lines, options.allows_gaps)
    table = _graph(body.lines, options) if options.graph else _table(body.lines, options)
    return replace(table, notes=body.notes + table.notes)


def table_under(header: Sequence[Any], lines: Iterable[Line], options: Options) -> Grid | Runs:
    """The table in a source whose columns always have names."""
    if options.graph:
        return _graph(chain([Line(0, header)], lines), replace(options, header=True))
    return runs_of(header, lines, options) if options.long else grid_of(header, lines, options)


def _table(lines: Iterable[Line], options: Options) -> Grid | Runs:
    first = next(rest := iter(lines))
    if options.long or _is_header(first, options):
        return table_under(first.cells, rest, replace(options, graph=False))
    return grid_of(None, chain([first], rest), options)


def _graph(lines: Iterable[Line], options: Options) -> Grid | Runs:
    """A square is an adjacency matrix. One as narrow as a list of edges must also be of zeros and ones."""
    first = next(rest := iter(lines))
    start = [first, *islice(rest, (width := len(first.cells)) + 1)]
    cells = [cell for line in start[1:] for cell in line.cells[1:]] if width < 5 else []
    if len(start) in (width, width + 1) and all(
        str(cell).strip() in ("0", "1", "0.0", "1.0") for cell in cells
    ):
        has_header = True if len(start) > width and options.header is None else options.header
        try:
            table = _table(start, replace(options, header=has_header))
            if table.ranks.shape[0] == table.ranks.shape[1] > 2:
                return table
        except InputError:
            if width > 3:
                raise
    if width > 3 and all(str(cell).strip() in ("0", "1", "0.0", "1.0") for cell in start[-1].cells[1:]):
        raise InputError(
            "an adjacency matrix has as many rows as columns. Without --graph it is read as a table."
        )
    return edges.of_lines(chain(start, rest), options)


def _is_header(line: Line, options: Options) -> bool:
    cells = line.cells
    if options.header is not None:
        return options.header
    if options.name_column or is_empty(cells[0]):
        return True
    if options.first_number and all(is_annotated(cell) for cell in cells[1:] or cells):
        raise InputError(f"line {line.number} has a number in each cell. {_HEADER_FLAGS}")
    labels = [cell for cell in cells[1:] or cells if not is_empty(cell)]
    if (
        labels
        and all(map(is_text, labels))
        and (len(labels) >= len(cells) - 1 or not all(map(is_marker, labels)))
    ):
        return True
    if any(is_text(cell) and not is_marker(cell) for cell in cells):
        raise InputError(f"line {line.number} mixes text and other cells. {_HEADER_FLAGS}")
    if len(cells) >= 3 and counts_up(cells):
        raise InputError(f"line {line.number} counts up, like column numbers. {_HEADER_FLAGS}")
    return False
