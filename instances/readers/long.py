"""A table with a line for each cell: a run, a label, or just a pair that stands for a 1."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress, islice
from typing import Any

import numpy as np

from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_size, check_sparse
from banditdim.instances.messages import Message, Option, Place
from banditdim.instances.names import as_among, composed, distinct_names
from banditdim.instances.options import Options
from banditdim.instances.readers.collector import AS_MISSING, Collector
from banditdim.instances.readers.columns import column_named, joined_names
from banditdim.instances.readers.conditions import Conditions
from banditdim.instances.readers.labels import label_in
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.raw_cells import name_in
from banditdim.instances.table.cells import AnyGrid, Cells, Grid, Runs, SheetFacts, grid_of_ones
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.labels import LabelTable, Numbering
from banditdim.instances.table.scale import MISSING
from banditdim.instances.wording import counted, listed, quoted

_LONG = Option("long")
_BLOCK_LINES = 10_000
_FEW_VALUES = 40
"""A column with more values holds no status, metric or unit."""


class _Lines:
    """The lines that meet `options.where`, with the names of their functions and arms, and their `cells`."""

    def __init__(
        self, header: Sequence[Any], lines: Iterable[Line], options: Options, ok: Sequence[str] = ()
    ) -> None:
        self.headings = [name_in(cell) for cell in header]
        self._of_function = _columns_in(options.long[0], self.headings)
        self._of_arm = _columns_in(options.long[1], self.headings)
        of_cell = [column_named(name, self.headings, _LONG) for name in options.long[2:]]
        self._of_task = self._of_arm if options.transpose else self._of_function
        self._where = Conditions(options.where, self.headings, Option("where"))
        self._lower_where = Conditions(options.minimize_where, self.headings, Option("minimize_where"))
        self._ok = Conditions([*options.ok, *ok], self.headings, Option("ok"))

        self._kept: dict[int, list[Any]] = {c: [] for c in (*self._of_function, *self._of_arm, *of_cell)}
        self._few_valued: dict[int, list[str]] = {c: [] for c in range(len(header)) if c not in of_cell}
        self._values_in: dict[int, set[str]] = {column: set() for column in self._few_valued}
        self._tasks_of_other_lines: set[tuple[str, ...]] = set()
        self.numbers: list[int] = []
        self.is_lower_better: list[bool] = []
        self.has_failed: list[bool] = []
        rest = iter(lines)
        while block := list(islice(rest, _BLOCK_LINES)):
            self._add(block)

        self._where.check_met(options.where)
        self._lower_where.check_met(options.minimize_where)
        self._ok.check_met(options.ok)
        if not self.numbers:
            if options.where:
                raise InputError("no line meets every ", Option("where"), ".")
            raise InputError("there are no rows below the header.")
        self.functions = _names([self._kept[c] for c in self._of_function], options.long[0], self.numbers)
        self.arms = _names([self._kept[c] for c in self._of_arm], options.long[1], self.numbers)
        self.cells = self._kept[of_cell[0]] if of_cell else []
        self.heading = self.headings[of_cell[0]] if of_cell else ""

    def _add(self, block: list[Line]) -> None:
        wanted = []
        for line in block:
            is_lower_better = any(self._lower_where.on_each_column(line))
            is_ok = all(self._ok.on_each_column(line))
            if all(self._where.on_each_column(line)):
                wanted.append(line)
                self.is_lower_better.append(is_lower_better)
                self.has_failed.append(not is_ok)
            else:
                self._tasks_of_other_lines.add(tuple(name_in(line.cells[c]) for c in self._of_task))
        self.numbers += [line.number for line in wanted]
        for column, cells in self._kept.items():
            cells += [line.cells[column] for line in wanted]
        for column in list(self._few_valued):
            texts = [sys.intern(label_in(line.cells[column])) for line in wanted]
            self._few_valued[column] += texts
            self._values_in[column].update(texts)
            if len(self._values_in[column]) > _FEW_VALUES:
                del self._few_valued[column], self._values_in[column]

    @property
    def other_columns(self) -> dict[str, Sequence[str]]:
        return {self.headings[column]: texts for column, texts in self._few_valued.items()}

    @property
    def notes(self) -> tuple[Message, ...]:
        if not self._tasks_of_other_lines:
            return ()
        own = set(zip(*(map(name_in, self._kept[column]) for column in self._of_task), strict=True))
        removed = sorted("/".join(parts) for parts in self._tasks_of_other_lines - own if any(parts))
        if not removed:
            return ()
        return (
            Message(Option("where"), f" removed {counted(len(removed), 'whole task')}: {listed(removed, 3)}"),
        )


def table_under(header: Sequence[Any], lines: Iterable[Line], options: Options) -> Cells:
    """The columns that `options.long` names."""
    if options.lists_pairs:
        return _of_pairs(_Lines(header, lines, options))
    if options.labels:
        return _of_labels(_Lines(header, lines, options))
    return runs_of(header, lines, options)


def _of_pairs(lines: _Lines) -> AnyGrid:
    """Each line that has not failed is a 1. A pair may be listed several times."""
    functions, rows = distinct_names(lines.functions)
    arms, columns = distinct_names(lines.arms)
    check_sparse(len(functions), len(arms), len(rows))
    holds = ~np.array(lines.has_failed)
    grid = grid_of_ones(Incidence.of_pairs(rows[holds], columns[holds], (len(functions), len(arms))))
    sheet = SheetFacts(other_columns=lines.other_columns)
    return replace(grid, rows=functions, columns=arms, notes=lines.notes, sheet=sheet)


def _of_labels(lines: _Lines) -> Grid:
    """A pair that is not listed has the empty label."""
    functions, rows = distinct_names(lines.functions)
    arms, columns = distinct_names(lines.arms)
    check_size(len(functions), len(arms))
    numbering = Numbering()
    (empty,) = numbering.codes([""])
    own = numbering.codes(map(label_in, lines.cells))
    codes = np.full((len(functions), len(arms)), empty)
    codes[rows, columns] = own
    is_overwritten = codes[rows, columns] != own
    if is_overwritten.any():
        run = int(is_overwritten.argmax())
        raise InputError(
            Place(f"line {lines.numbers[run]}"),
            f": {quoted(lines.functions[run])} on {quoted(lines.arms[run])} has another label on "
            "another line. Keep one, or pick the lines with ",
            Option("where"),
            ".",
        )
    labels = LabelTable.of(codes, numbering.texts)
    return Grid.of_labels(labels, rows=functions, columns=arms, notes=lines.notes, sheet=SheetFacts())


def runs_of(header: Sequence[Any], lines: Iterable[Line], options: Options, ok: Sequence[str] = ()) -> Runs:
    """`ok` are conditions like those of `options.ok`, which the format sets."""
    runs = _Lines(header, lines, options, ok)
    line_numbers = runs.numbers
    heading = runs.heading

    def place(run: int, _: int = 0) -> Place:
        return Place(f"line {line_numbers[run]}, column {quoted(heading)}")

    def advice(run: int, _: int) -> Message:
        return Message("Correct it. ", AS_MISSING)

    has_failed = np.array(runs.has_failed)
    unread = _runs_of(runs.functions, options.excluded_rows) | _runs_of(runs.arms, options.excluded_columns)
    unread |= set(np.flatnonzero(has_failed).tolist())
    collector = Collector(options)
    collector.add(runs.cells, 0, [0])
    is_negated = np.array(runs.is_lower_better)
    ranks, scale = collector.finish(len(line_numbers), [0], place, advice, unread, is_negated)

    has_a_reward = ranks[:, 0] != MISSING
    tasks = runs.arms if options.transpose else runs.functions
    _check_directions(list(compress(tasks, has_a_reward)), is_negated[has_a_reward].tolist())
    notes = runs.notes
    if options.minimize_where:
        notes += (Message(f"negated {is_negated.sum()} rewards for which lower is better"),)
    if options.ok:
        notes += (Message(f"counted {counted(has_failed.sum(), 'run')} as failed, by ", Option("ok")),)
    return Runs(
        ranks[:, 0],
        scale,
        runs.functions,
        runs.arms,
        cut_off=has_failed,
        place=place,
        heading=heading,
        negated=is_negated,
        sheet=replace(collector.facts(place), other_columns=runs.other_columns),
        has_doubles=collector.has_doubles,
        notes=notes,
    )


def _columns_in(expression: str, labels: Sequence[str]) -> list[int]:
    """The column of that very name, or else those that + joins. The longest name is tried first."""
    words = expression.split("+")
    columns = []
    while words:
        longest_first = ("+".join(words[:end]).strip() for end in range(len(words), 0, -1))
        name = next((name for name in longest_first if as_among(name, labels) in labels), words[0].strip())
        columns.append(column_named(name, labels, _LONG))
        del words[: name.count("+") + 1]
    return columns


def _names(columns: list[list[Any]], label: str, line_numbers: list[int]) -> list[str]:
    names = joined_names(columns)
    if "" in names:
        raise InputError(
            Place(f"line {line_numbers[names.index('')]}, column {quoted(label)}"),
            ": the name is empty. Fill it in, or pick the other lines with ",
            Option("where"),
            ".",
        )
    return names


def _runs_of(names: Sequence[str], excluded: Sequence[str]) -> set[int]:
    if not excluded:
        return set()
    return {run for run, name in enumerate(names) if as_among(name, excluded) in excluded}


def _check_directions(functions: Sequence[str], is_lower_better: Sequence[bool]) -> None:
    if not any(is_lower_better):
        return
    direction_of: dict[str, bool] = {}
    for name, direction in zip(functions, is_lower_better, strict=True):
        if direction_of.setdefault(composed(name), direction) != direction:
            raise InputError(
                f"the function {quoted(name)} has lines of both directions. Keep one kind with ",
                Option("where"),
                ", or join the column that tells them apart to the function's, as in ",
                Option("long", "F+COLUMN,A,R"),
                ".",
            )
