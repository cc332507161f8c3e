"""A table with a line for each row: the columns are picked first, and their cells read second."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from banditdim.instances.cells import Grid, check_distinct, composed
from banditdim.instances.errors import InputError, check_size, quoted
from banditdim.instances.options import Options
from banditdim.instances.readers.collector import AS_MISSING, BLOCK_CELLS, Collector
from banditdim.instances.readers.columns import LONG_FLAG, Columns, joined
from banditdim.instances.readers.lines import SAMPLE_LINES, Line


def grid_of(header: Sequence[Any] | None, lines: Iterable[Line], options: Options) -> Grid:
    sample = list(islice(rest := iter(lines), SAMPLE_LINES))
    if not sample:
        raise InputError("there are no rows below the header.")
    columns, collector, width = Columns(header, sample, options), Collector(options), len(sample[0].cells)
    numbers, cells = list[int](), {column: list[Any]() for column in columns.open}
    rest, plain = chain(sample, rest), _picker(columns.plain)
    while block := list(islice(rest, 1 + BLOCK_CELLS // width)):
        check_size(len(numbers) + len(block), width - 1)
        rewards: list[Any] = []
        for line in block:
            rewards += plain(line.cells)
        collector.add(rewards, len(numbers), columns.plain)
        numbers += [line.number for line in block]
        for column, own in cells.items():
            own += [line.cells[column] for line in block]
    roles = columns.roles(cells, numbers, collector.has_fractions)
    for column in cells.keys() & roles.arms:
        collector.add(cells[column], 0, [column])
    rows = (
        _row_names(joined(cells[c] for c in roles.names), numbers, columns, roles.names[0], options)
        if roles.names
        else None
    )
    arms = [columns.labels[column] or f"x{place}" for place, column in enumerate(roles.arms, 1)]
    wanted = {
        column: name for column, name in zip(roles.arms, arms, strict=True) if column not in columns.excluded
    }
    check_distinct([wanted.get(column, f"\0{column}") for column in range(width)], "column")

    def place(row: int, column: int) -> str:
        return f"line {numbers[row]}, column {columns.shown(column)}"

    def advice(row: int, column: int) -> str:
        flags = [options.exclusion(wanted[column])] if columns.labels[column] else []
        flags += [options.exclusion(rows[row], is_column=False)] if rows else []
        leaving = f", or leave it out with {' or '.join(flags)}" if flags else ""
        naming = "" if rows else f" If the column names the rows, pass --name-column {columns.shown(column)}."
        return f"Correct it{leaving}.{naming} {AS_MISSING}"

    left_out = set(map(composed, options.excluded[0]))
    unread = {row for row, name in enumerate(rows or ()) if left_out and composed(name) in left_out}
    ranks, scale = collector.finish(len(numbers), roles.arms, place, advice, unread)
    names = None if header is None else tuple(arms)
    return Grid(
        ranks, scale, rows, names, lambda row, arm: place(row, roles.arms[arm]), roles.notes, has_layout=True
    )


def _picker(columns: list[int]) -> Callable[[Sequence[Any]], Sequence[Any]]:
    if columns and columns[-1] - columns[0] >= len(columns):
        return itemgetter(*columns)
    return itemgetter(slice(columns[0], columns[-1] + 1) if columns else slice(0))


def _row_names(
    names: list[str], lines: list[int], columns: Columns, column: int, options: Options
) -> tuple[str, ...]:
    label, line_of = columns.labels[column], dict[str, int]()
    other = f" If that column names nothing, pass {options.exclusion(label)}." * bool(
        label and not options.name_column
    )
    for name, line in zip(names, lines, strict=True):
        if not name:
            raise InputError(f"line {line}, column {column + 1}: the row has no name. Give it one.{other}")
        if line_of.setdefault(name, line) != line:
            raise InputError(
                f"the row name {quoted(name)} repeats, on lines {line_of[name]} and {line}. {LONG_FLAG} "
                f"If several columns name a row, pass --name-column for each.{other * bool(column)}"
            )
    return tuple(line_of)
