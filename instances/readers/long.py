"""A table with a line for each cell: a run, a label, or just a pair that stands for a 1."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from banditdim.instances.cells import AnyGrid, Cells, Grid, Runs, grid_of_ones
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.incidence import Incidence
from banditdim.instances.labels import LabelTable, Numbering
from banditdim.instances.limits import check_size, check_sparse
from banditdim.instances.messages import Message, Note, Option, Place, remark, warning
from banditdim.instances.names import as_among, composed, distinct_names
from banditdim.instances.options import Options
from banditdim.instances.readers.collector import AS_MISSING, Collector
from banditdim.instances.readers.columns import Column, column_named, joined_names
from banditdim.instances.readers.labels import label_in
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.raw_cells import is_text, name_in, number_in
from banditdim.instances.wording import listed, quoted

_METRIC_LABELS = ("metric", "metrics", "metric_name", "metric name", "measure")
_STATUS_LABELS = ("status", "state", "run_status", "run status", "runstatus", "exit_status", "outcome")
_LONG = Option("long")


class _Lines:
    """The lines that meet `options.where`, with the names of their functions and arms.

    `cells` has the column of `rewards`, if there is one, and the `others` that are asked for.
    """

    def __init__(
        self, header: Sequence[Any], lines: Iterable[Line], options: Options, others: Sequence[int] = ()
    ) -> None:
        self.headings = [name_in(cell) for cell in header]
        of_function = _columns_in(options.long[0], self.headings)
        of_arm = _columns_in(options.long[1], self.headings)
        self.rewards = [column_named(name, self.headings, _LONG) for name in options.long[2:]]
        where = _Filter(options.where, self.headings, Option("where"))
        lower_where = _Filter(options.minimize_where, self.headings, Option("minimize_where"))

        used = {*of_function, *of_arm, *self.rewards}
        # Metrics may be mixed even if they name the functions.
        metrics = [c for c in _labelled(self.headings, _METRIC_LABELS) if c not in used or c in of_function]
        statuses = [c for c in _labelled(self.headings, _STATUS_LABELS) if c not in used | where.columns]
        self.cells: dict[int, list[Any]] = {column: [] for column in (*used, *metrics, *statuses, *others)}
        self.metrics = {self.headings[column]: self.cells[column] for column in metrics}
        self.statuses = {self.headings[column]: self.cells[column] for column in statuses}

        self.numbers: list[int] = []
        self.is_lower_better: list[bool] = []
        for line in lines:
            is_negated = any(lower_where.on_each_column(line))
            if all(where.on_each_column(line)):
                self.numbers.append(line.number)
                self.is_lower_better.append(is_negated)
                for column, kept in self.cells.items():
                    kept.append(line.cells[column])
        where.check_met()
        lower_where.check_met()
        if not self.numbers:
            if options.where:
                raise InputError("no line meets every ", Option("where"), ".")
            raise InputError("there are no rows below the header.")
        self.functions = _names([self.cells[c] for c in of_function], options.long[0], self.numbers)
        self.arms = _names([self.cells[c] for c in of_arm], options.long[1], self.numbers)


def table_under(header: Sequence[Any], lines: Iterable[Line], options: Options) -> Cells:
    """The columns that `options.long` names."""
    if options.lists_pairs:
        return _of_pairs(_Lines(header, lines, options))
    if options.labels:
        return _of_labels(_Lines(header, lines, options))
    return runs_of(header, lines, options)


def _of_pairs(lines: _Lines) -> AnyGrid:
    """Each line is a 1. A pair may be listed several times."""
    functions, rows = distinct_names(lines.functions)
    arms, columns = distinct_names(lines.arms)
    check_sparse(len(functions), len(arms), len(rows))
    grid = grid_of_ones(Incidence.of_pairs(rows, columns, (len(functions), len(arms))))
    notes = tuple(_mixed_statuses(lines.statuses, "if some lines stand for a 0"))
    return replace(grid, rows=functions, columns=arms, notes=notes, has_layout=True)


def _of_labels(lines: _Lines) -> Grid:
    """A pair that is not listed has the empty label."""
    functions, rows = distinct_names(lines.functions)
    arms, columns = distinct_names(lines.arms)
    check_size(len(functions), len(arms))
    numbering = Numbering()
    (empty,) = numbering.codes([""])
    own = numbering.codes(map(label_in, lines.cells[lines.rewards[0]]))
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
    return Grid.of_labels(labels, rows=functions, columns=arms, has_layout=True)


def runs_of(
    header: Sequence[Any],
    lines: Iterable[Line],
    options: Options,
    status: int | None = None,
    is_aslib: bool = False,
) -> Runs:
    """A run is cut off if its cell in `status` is not "ok"."""
    runs = _Lines(header, lines, options, () if status is None else [status])
    (of_reward,) = runs.rewards
    _check_directions(runs.arms if options.transpose else runs.functions, runs.is_lower_better)
    line_numbers = runs.numbers
    heading = runs.headings[of_reward]

    def place(run: int, _: int = 0) -> Place:
        return Place(f"line {line_numbers[run]}, column {quoted(heading)}")

    def advice(run: int, _: int) -> Message:
        return Message("Correct it. ", AS_MISSING)

    unread = _runs_of(runs.functions, options.excluded_rows) | _runs_of(runs.arms, options.excluded_columns)
    collector = Collector(options)
    collector.add(runs.cells[of_reward], 0, [0])
    is_negated = np.array(runs.is_lower_better)
    ranks, scale = collector.finish(len(line_numbers), [0], place, advice, unread, is_negated)
    cut_off = np.zeros(len(line_numbers), bool)
    if status is not None:
        cut_off = np.array([cell != "ok" for cell in runs.cells[status]])

    if options.minimize_where:
        notes = [remark(f"negated {is_negated.sum()} rewards for which lower is better")]
    else:
        notes = list(_mixed_metrics(runs.metrics))
    if not is_aslib:  # Such a file has rules of its own for a status.
        notes += _mixed_statuses(runs.statuses, "if some runs failed")
    return Runs(ranks[:, 0], scale, runs.functions, runs.arms, cut_off, place, tuple(notes))


def _labelled(labels: Sequence[str], known: Sequence[str]) -> list[int]:
    return [column for column, label in enumerate(labels) if label.lower() in known]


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


def _values_in(cells: Column) -> list[str]:
    return sorted({name_in(cell) for cell in cells} - {""})


def _mixed_metrics(columns: Mapping[str, Column]) -> Iterator[Note]:
    for label, cells in columns.items():
        values = _values_in(cells)
        if len(values) > 1 and is_text(values[0]):
            yield warning(
                f"the column {quoted(label)} has several values: {listed(values, 5)}; ",
                Option("where", f"{label}=VALUE"),
                " keeps one, and ",
                Option("minimize_where"),
                " marks a loss",
            )


def _mixed_statuses(columns: Mapping[str, Column], condition: str) -> Iterator[Note]:
    """A run that crashed at once has the best time of all."""
    for label, cells in columns.items():
        values = _values_in(cells)
        if len(values) > 1:
            yield warning(
                f"the column {quoted(label)} has several values: {listed(values, 5)}; {condition}, ",
                Option("where", f"{label}=VALUE"),
                " keeps the others",
            )


class _Filter:
    """Conditions COLUMN=VALUE. Of those on one column, any may hold."""

    def __init__(self, conditions: Sequence[str], labels: Sequence[str], option: Option) -> None:
        self._option = option
        self._labels = labels
        self._values: dict[int, list[str]] = {}
        for condition in conditions:
            # A column's name may hold an equals sign too.
            signs = [at for at, letter in enumerate(condition) if letter == "="]
            sign = next((at for at in signs if as_among(condition[:at].strip(), labels) in labels), signs[0])
            column = column_named(condition[:sign].strip(), labels, option)
            self._values.setdefault(column, []).append(condition[sign + 1 :].strip())
        self.columns = set(self._values)
        self._verdicts: dict[int, dict[str, bool]] = {column: {} for column in self._values}

    def on_each_column(self, line: Line) -> list[bool]:
        """Whether the line has one of that column's values."""
        found = []
        for column, verdict_on in self._verdicts.items():
            name = name_in(line.cells[column])
            if name not in verdict_on:
                verdict_on[name] = any(_is_same(name, value) for value in self._values[column])
            found.append(verdict_on[name])
        return found

    def check_met(self) -> None:
        """A value that no line has is likely misspelt."""
        for column, values in self._values.items():
            seen = self._verdicts[column]
            for value in values:
                if seen and not any(_is_same(name, value) for name in seen):
                    kind = Message(self._option, f" value of {quoted(self._labels[column])} equal to")
                    raise unknown(kind, value, seen)


def _is_same(name: str, value: str) -> bool:
    """A sheet may hold 0.10 as 0.1."""
    return composed(name) == composed(value) or (not is_text(name) and number_in(name) == number_in(value))
