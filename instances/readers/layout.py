"""From lines of cells to a grid or runs: titles, the header, row names, and what is ambiguous."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from banditdim.instances.cells import Collector, Grid, Runs, check_distinct, number_in
from banditdim.instances.errors import InputError, check_size, counted, quoted, unknown
from banditdim.instances.options import Options

SAMPLE_LINES = 200
_HEADER_FLAGS = "Pass --header if it holds the names of the arms, or --no-header if it holds rewards."
_NAME_FLAGS = "Pass --row-names if it holds names, or --no-row-names if it holds rewards."


@dataclass(frozen=True)
class Line:
    number: int
    cells: Sequence[Any]


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_text(cell: object) -> bool:
    return number_in(cell) is None


def name_in(cell: object) -> str:
    if isinstance(cell, float) and (math.isnan(cell) or cell.is_integer()):
        return "" if math.isnan(cell) else str(int(cell))
    return "" if cell is None else str(cell).strip()


def filled(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if not all(map(is_empty, line.cells)))


def usual_width(lines: Sequence[Line]) -> int:
    """The commonest number of cells in a line that is not a title; the earliest, on a tie."""
    widths = [len(line.cells) for line in lines]
    start = next((i for i, line in enumerate(lines) if len(line.cells) > 1 or not is_text(line.cells[0])), 0)
    return Counter(widths[start:]).most_common(1)[0][0]


def titles_in(lines: Sequence[Line]) -> int:
    """How many lines stand above the table: lone texts, and uneven lines above a header."""
    width = usual_width(lines)
    for count, line in enumerate(lines[:-1]):
        cells = [cell for cell in line.cells if not is_empty(cell)]
        below = [cell for cell in lines[count + 1].cells if not is_empty(cell)]
        if width == 1 or not is_text(cells[0]):
            return count
        corner = len(line.cells) == width > 1 and is_empty(line.cells[0]) and not all(map(is_text, below))
        lone = len(cells) == 1 and not corner
        uneven = len(line.cells) != width or len(cells) + 1 < len(below)
        if not (lone or (uneven and all(map(is_text, cells + below)))):
            return count
    return len(lines) - 1


def without_titles(lines: Iterable[Line]) -> tuple[Iterator[Line], tuple[str, ...]]:
    """The lines of the table itself, of which there is at least one; and a note for each title."""
    rest = filled(lines)
    sample = list(islice(rest, SAMPLE_LINES))
    if not sample:
        raise InputError("there are no rows. The file is empty.")
    titles = titles_in(sample)
    notes = tuple(f"skipped line {line.number} as a title" for line in sample[:titles])
    return _trimmed(sample[titles:], rest), notes


def table_of(lines: Iterable[Line], options: Options) -> Grid | Runs:
    """The table in the lines of a text file or a sheet."""
    body, notes = without_titles(lines)
    first = next(body)
    if options.long:
        return replace(runs_of(first.cells, body, options), notes=notes)
    if _is_header(first, options):
        grid = grid_of(first.cells, body, options)
    else:
        grid = grid_of(None, chain([first], body), options)
    return replace(grid, notes=notes + grid.notes)


def _trimmed(sample: list[Line], rest: Iterator[Line]) -> Iterator[Line]:
    """The lines, all of one width, without empty columns at the sides."""
    width = usual_width(sample)
    used = [c for c in range(width) if any(c < len(s.cells) and not is_empty(s.cells[c]) for s in sample)]
    start, end = (used[0], used[-1] + 1) if used else (0, width)
    for line in chain(sample, rest):
        cells = line.cells
        if len(cells) < end or not all(map(is_empty, chain(cells[:start], cells[end:]))):
            raise InputError(
                f"line {line.number}, column {min(len(cells), end) + 1}: the row has "
                f"{counted(len(cells), 'cell')} where the others have {end}. Give each row the same number."
            )
        yield line if len(cells) == end - start else Line(line.number, cells[start:end])


def _is_header(line: Line, options: Options) -> bool:
    cells = line.cells
    if options.header is not None:
        return options.header
    if is_empty(cells[0]) or all(map(is_text, cells[1:] or cells)):
        return True
    if any(map(is_text, cells)):
        raise InputError(f"line {line.number} mixes text and other cells. {_HEADER_FLAGS}")
    if len(cells) >= 3 and _counts_up(cells):
        raise InputError(f"line {line.number} counts up, like column numbers. {_HEADER_FLAGS}")
    return False


def _counts_up(cells: Sequence[Any]) -> bool:
    start = number_in(cells[0])
    return start in (0, 1) and all(number_in(cell) == (start or 0) + i for i, cell in enumerate(cells))


def grid_of(header: Sequence[Any] | None, lines: Iterable[Line], options: Options) -> Grid:
    """A wide table. The first two columns stay raw until it is known which of them hold rewards."""
    collector = Collector(options.decimal_comma)
    numbers: list[int] = []
    leading: list[Sequence[Any]] = []
    width = 0
    for line in lines:
        width = len(line.cells)
        check_size(len(numbers) + 1, width - 1)
        numbers.append(line.number)
        leading.append(line.cells[:2])
        collector.add(line.cells[2:], 2)
    if not numbers:
        raise InputError("there are no rows below the header.")
    columns = list(zip(*leading, strict=True))
    labels = None if header is None else [name_in(cell) for cell in header]
    start, notes = _name_columns(columns, labels, numbers, collector.has_fractions, options)
    if start == width:
        raise InputError("there are no arms: no column holds rewards. Check the separator and --format.")
    for column in reversed(range(start, len(columns))):
        collector.prepend(columns[column], column)

    def place(row: int, column: int) -> str:
        label = quoted(labels[column]) if labels and labels[column] else column + 1
        return f"line {numbers[row]}, column {label}"

    rows = _row_names(columns[start - 1], numbers) if start else None
    arms = None
    if labels is not None:
        names = [label or f"x{c + 1 - start}" for c, label in enumerate(labels)][start:]
        check_distinct([f"\0{c}" for c in range(start)] + names, "column")
        arms = tuple(names)
    ranks, scale = collector.finish(start, place)
    return Grid(ranks, scale, rows, arms, lambda row, column: place(row, column + start), notes)


def _name_columns(
    columns: list[tuple[Any, ...]],
    labels: list[str] | None,
    lines: list[int],
    later_fractions: bool,
    options: Options,
) -> tuple[int, tuple[str, ...]]:
    """How many leading columns hold no rewards, and a note if that needs one."""
    first, second = columns[0], columns[1] if len(columns) > 1 else ()
    unlabelled = labels is not None and not labels[0]
    if options.row_names is False:
        return 0, ()
    if unlabelled and second and _counts_up(first) and all(map(is_text, second)):
        return 2, ("skipped the first column as a row counter",)
    if options.row_names or unlabelled or all(map(is_text, first)):
        return 1, ()
    texts = [is_text(cell) for cell in first]
    if any(texts):
        odd = texts.index(2 * sum(texts) <= len(texts))
        raise InputError(
            "the first column mixes text and other cells: "
            f"see {quoted(name_in(first[odd]))} on line {lines[odd]}. {_NAME_FLAGS}"
        )
    values = [number_in(cell) or 0 for cell in first]
    if len(set(values)) < 3 or any(value % 1 != 0 for value in values):
        return 0, ()
    fractions = later_fractions or any((number_in(cell) or 0) % 1 > 0 for cell in second)
    if len(set(values)) == len(values) and (labels is not None or fractions or _counts_up(first)):
        raise InputError(f"the first column is distinct whole numbers, which may be ids. {_NAME_FLAGS}")
    doubt = "read the first column as rewards, though it alone is whole numbers; if they are ids, see --long"
    return 0, (doubt,) if fractions else ()


def _row_names(cells: Sequence[Any], lines: list[int]) -> tuple[str, ...]:
    line_of: dict[str, int] = {}
    for cell, line in zip(cells, lines, strict=True):
        name = name_in(cell)
        if not name:
            raise InputError(f"line {line}, column 1: the row has no name. Give it one, or remove the row.")
        if line_of.setdefault(name, line) != line:
            raise InputError(
                f"the row name {quoted(name)} repeats, on lines {line_of[name]} and {line}. "
                "If each line is one run, pass --long FUNCTION,ARM,REWARD with the names of those columns."
            )
    return tuple(line_of)


def runs_of(header: Sequence[Any], lines: Iterable[Line], options: Options) -> Runs:
    """A long table: the three columns that `options.long` names."""
    labels = [name_in(cell) for cell in header]
    for label in options.long:
        if label not in labels:
            raise unknown("--long column", label, labels)
        if labels.count(label) > 1:
            raise InputError(f"the column {quoted(label)} repeats. Rename one of them.")
    function, arm, reward = map(labels.index, options.long)
    numbers, functions, arms, rewards = [], [], [], []
    for line in lines:
        numbers.append(line.number)
        functions.append(name_in(line.cells[function]))
        arms.append(name_in(line.cells[arm]))
        rewards.append(line.cells[reward])
        if not functions[-1] or not arms[-1]:
            label = quoted(labels[arm if functions[-1] else function])
            raise InputError(f"line {line.number}, column {label}: the name is empty. Fill it in.")
    if not numbers:
        raise InputError("there are no rows below the header.")

    def place(run: int) -> str:
        return f"line {numbers[run]}, column {quoted(labels[reward])}"

    collector = Collector(options.decimal_comma)
    collector.add(rewards, 0)
    ranks, scale = collector.finish(0, lambda _, run: place(run))
    return Runs(ranks[0], scale, functions, arms, np.zeros(len(numbers), dtype=bool), place)
