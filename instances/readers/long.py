"""A table with a line for each run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from banditdim.instances.cells import Runs
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Message, Note, Option, Place, remark, warning
from banditdim.instances.names import as_among, composed
from banditdim.instances.options import Options
from banditdim.instances.readers.collector import AS_MISSING, Collector
from banditdim.instances.readers.columns import Column, column_named, joined_names
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.raw_cells import is_text, name_in, number_in
from banditdim.instances.wording import listed, quoted

_METRIC_LABELS = ("metric", "metrics", "metric_name", "metric name", "measure")
_STATUS_LABELS = ("status", "state", "run_status", "run status", "runstatus", "exit_status", "outcome")
_LONG = Option("long")


def runs_of(
    header: Sequence[Any],
    lines: Iterable[Line],
    options: Options,
    status: int | None = None,
    is_aslib: bool = False,
) -> Runs:
    """The columns that `options.long` names. A run is cut off if its cell in `status` is not "ok"."""
    labels = [name_in(cell) for cell in header]
    of_function = _columns_in(options.long[0], labels)
    of_arm = _columns_in(options.long[1], labels)
    of_reward = column_named(options.long[2], labels, _LONG)
    where = _Filter(options.where, labels, Option("where"))
    lower_where = _Filter(options.minimize_where, labels, Option("minimize_where"))

    used = {*of_function, *of_arm, of_reward}
    # Metrics may be mixed even if they name the functions. An ASlib file has rules of its own for a status.
    metrics = [c for c in _labelled(labels, _METRIC_LABELS) if c not in used or c in of_function]
    statuses = (
        [] if is_aslib else [c for c in _labelled(labels, _STATUS_LABELS) if c not in used | where.columns]
    )
    cells: dict[int, list[Any]] = {column: [] for column in (*used, *metrics, *statuses)}
    if status is not None:
        cells[status] = []

    line_numbers: list[int] = []
    is_lower_better: list[bool] = []
    for line in lines:
        is_negated = any(lower_where.on_each_column(line))
        if all(where.on_each_column(line)):
            line_numbers.append(line.number)
            is_lower_better.append(is_negated)
            for column, kept in cells.items():
                kept.append(line.cells[column])
    where.check_met()
    lower_where.check_met()
    if not line_numbers:
        if options.where:
            raise InputError("no line meets every ", Option("where"), ".")
        raise InputError("there are no rows below the header.")

    functions = _names([cells[column] for column in of_function], options.long[0], line_numbers)
    arms = _names([cells[column] for column in of_arm], options.long[1], line_numbers)
    _check_directions(arms if options.transpose else functions, is_lower_better)

    def place(run: int, _: int = 0) -> Place:
        return Place(f"line {line_numbers[run]}, column {quoted(labels[of_reward])}")

    def advice(run: int, _: int) -> Message:
        return Message("Correct it. ", AS_MISSING)

    unread = _runs_of(functions, options.excluded_rows) | _runs_of(arms, options.excluded_columns)
    collector = Collector(options)
    collector.add(cells[of_reward], 0, [0])
    ranks, scale = collector.finish(len(line_numbers), [0], place, advice, unread, np.array(is_lower_better))
    cut_off = np.zeros(len(line_numbers), bool)
    if status is not None:
        cut_off = np.array([cell != "ok" for cell in cells[status]])

    if options.minimize_where:
        notes = [remark(f"negated {sum(is_lower_better)} rewards for which lower is better")]
    else:
        notes = list(_mixed_metrics({labels[column]: cells[column] for column in metrics}))
    notes += _mixed_statuses({labels[column]: cells[column] for column in statuses})
    return Runs(ranks[:, 0], scale, functions, arms, cut_off, place, tuple(notes))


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


def _distinct_names(cells: Column) -> list[str]:
    return sorted({name_in(cell) for cell in cells} - {""})


def _mixed_metrics(columns: Mapping[str, Column]) -> Iterator[Note]:
    for label, cells in columns.items():
        values = _distinct_names(cells)
        if len(values) > 1 and is_text(values[0]):
            yield warning(
                f"the column {quoted(label)} has several values: {listed(values, 5)}; ",
                Option("where", f"{label}=VALUE"),
                " keeps one, and ",
                Option("minimize_where"),
                " marks a loss",
            )


def _mixed_statuses(columns: Mapping[str, Column]) -> Iterator[Note]:
    """A run that crashed at once has the best time of all."""
    for label, cells in columns.items():
        values = _distinct_names(cells)
        if len(values) > 1:
            yield warning(
                f"the column {quoted(label)} has several values: {listed(values, 5)}; if some runs failed, ",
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
