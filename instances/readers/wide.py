"""A table with a line for each row: the columns are picked first, and their cells read second."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from banditdim.instances import messages
from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_size
from banditdim.instances.messages import Message, Option, Part, Place
from banditdim.instances.names import check_distinct, composed, matches
from banditdim.instances.options import Options
from banditdim.instances.readers.collector import AS_MISSING, Collector
from banditdim.instances.readers.columns import IF_LONG, Header, joined_names
from banditdim.instances.readers.lines import SAMPLE_LINES, Line
from banditdim.instances.readers.raw_cells import name_in
from banditdim.instances.readers.roles import Roles, Sheet, roles_of
from banditdim.instances.table.cells import Grid
from banditdim.instances.wording import quoted

_BLOCK_CELLS = 20_000


def grid_of(header_cells: Sequence[Any] | None, lines: Iterable[Line], options: Options) -> Grid:
    rest = iter(lines)
    sample = list(islice(rest, SAMPLE_LINES))
    if not sample:
        raise InputError("there are no rows below the header.")
    header = Header(header_cells, sample, options)
    # With no header, an arm's name is its place among the arms, which only the roles will tell.
    picks_later = not header.exists and bool(options.columns or options.excluded_columns)
    collector = Collector(options)
    sheet = _sheet_of(header, chain(sample, rest), collector, keeps_all=picks_later, options=options)
    roles = roles_of(sheet)

    rows = _row_names(sheet, roles.names) if roles.names else None
    name_of = {column: header.labels[column] or f"x{place}" for place, column in enumerate(roles.arms, 1)}
    _check_arms_are_distinct(header, name_of)
    if picks_later:
        collector = Collector(options)
    for column in roles.arms:
        if column in sheet.cells and (not picks_later or _is_picked(name_of[column], options)):
            collector.add(sheet.cells[column], 0, [column])

    def place(row: int, column: int) -> Place:
        return Place(f"line {sheet.line_numbers[row]}, column {header.shown(column)}")

    def advice(row: int, column: int) -> Message:
        return _advice(header, column, rows[row] if rows else None, options)

    excluded = {composed(name) for name in options.excluded_rows}
    unread_rows = {row for row, name in enumerate(rows or ()) if excluded and composed(name) in excluded}
    ranks, scale = collector.finish(len(sheet.line_numbers), roles.arms, place, advice, unread_rows)
    return Grid(
        ranks,
        scale,
        rows=rows,
        columns=tuple(name_of.values()) if header.exists else None,
        place=lambda row, arm: place(row, roles.arms[arm]),
        notes=tuple(roles.notes),
        sheet=replace(collector.facts(place), other_columns=_skipped_texts(sheet, roles)),
        has_doubles=collector.has_doubles,
    )


def _sheet_of(
    header: Header, lines: Iterator[Line], collector: Collector, keeps_all: bool, options: Options
) -> Sheet:
    """Read all the lines. The plain columns go to the collector, and the open ones are kept as written."""
    width = len(header.labels)
    kept: dict[int, list[Any]] = {column: [] for column in (range(width) if keeps_all else header.open)}
    line_numbers: list[int] = []
    plain_cells_of = _picker(header.plain)
    while block := list(islice(lines, 1 + _BLOCK_CELLS // width)):
        check_size(len(line_numbers) + len(block), width - 1)
        rewards: list[Any] = []
        for line in block:
            rewards += plain_cells_of(line.cells)
        collector.add(rewards, len(line_numbers), header.plain)
        line_numbers += [line.number for line in block]
        for column, cells in kept.items():
            cells += [line.cells[column] for line in block]
    return Sheet(header, kept, line_numbers, collector.has_fractions, options)


def _picker(columns: list[int]) -> Callable[[Sequence[Any]], Sequence[Any]]:
    """A function that takes these columns from a line. A slice is the quickest."""
    if not columns:
        return itemgetter(slice(0))
    are_adjacent = columns[-1] - columns[0] + 1 == len(columns)
    return itemgetter(slice(columns[0], columns[-1] + 1)) if are_adjacent else itemgetter(*columns)


def _is_picked(name: str, options: Options) -> bool:
    return name not in options.excluded_columns and (not options.columns or matches(name, options.columns))


def _check_arms_are_distinct(header: Header, name_of: dict[int, str]) -> None:
    """Every other column gets a name that no arm can have, so that the message has the file's numbers."""
    names = [f"\0{column}" for column in range(len(header.labels))]
    for column, name in name_of.items():
        if column not in header.excluded:
            names[column] = name
    check_distinct(names, "column")


def _row_names(sheet: Sheet, columns: list[int]) -> tuple[str, ...]:
    options = sheet.options
    label = sheet.header.labels[columns[0]]
    if_no_names = Message()
    if label and not options.name_column:
        if_no_names = Message(" If that column names nothing, pass ", options.excluding_columns([label]), ".")
    line_of: dict[str, int] = {}
    names = joined_names(sheet.cells[column] for column in columns)
    for name, line in zip(names, sheet.line_numbers, strict=True):
        if not name:
            place = Place(f"line {line}, column {columns[0] + 1}")
            raise InputError(place, ": the row has no name. Give it one.", if_no_names)
        if name in line_of:
            raise InputError(
                f"the row name {quoted(name)} repeats, on lines {line_of[name]} and {line}. ",
                IF_LONG,
                " If several columns name a row, pass ",
                Option("name_column"),
                " for each.",
                if_no_names if columns[0] > 0 else "",
            )
        line_of[name] = line
    return tuple(names)


def _advice(header: Header, column: int, row_name: str | None, options: Options) -> Message:
    """What to do about a cell that is no number."""
    exclusions: list[Part] = []
    if header.labels[column]:
        exclusions.append(options.excluding_columns([header.labels[column]]))
    if row_name is not None:
        exclusions.append(options.excluding_rows([row_name]))
    parts: list[Part] = ["Correct it"]
    if exclusions:
        parts += [", or leave it out with ", messages.joined(exclusions, " or ")]
    if row_name is None:
        parts += [
            ". If the column names the rows, pass ",
            Option("name_column", (header.labels[column] or str(column + 1),)),
        ]
    return Message(*parts, ". ", AS_MISSING)


def _skipped_texts(sheet: Sheet, roles: Roles) -> dict[str, list[str]]:
    """The columns that would be arms if they held numbers."""
    header = sheet.header
    columns = [column for column in roles.skipped if column in header.wanted and header.labels[column]]
    return {header.labels[column]: [name_in(cell) for cell in sheet.cells[column]] for column in columns}
