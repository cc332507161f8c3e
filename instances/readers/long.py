"""A table with a line for each run."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from banditdim.instances.cells import Runs, as_among, composed
from banditdim.instances.errors import InputError, listed, quoted, unknown
from banditdim.instances.options import Options
from banditdim.instances.readers.collector import AS_MISSING, Collector, is_text, number_in
from banditdim.instances.readers.columns import column_named, joined
from banditdim.instances.readers.lines import Line, name_in

_METRIC_LABELS = ("metric", "metrics", "metric_name", "metric name", "measure")


def runs_of(
    header: Sequence[Any], lines: Iterable[Line], options: Options, status: int | None = None
) -> Runs:
    """The columns that `options.long` names. A run is cut off if its cell in `status` is not "ok"."""
    labels = [name_in(cell) for cell in header]
    of_function, of_arm = (_parts(label, labels) for label in options.long[:2])
    reward = column_named(options.long[2], labels, "--long")
    where, lower = (
        _Filter(options.where, labels, "--where"),
        _Filter(options.minimize_where, labels, "--minimize-where"),
    )
    metrics = [c for c, label in enumerate(labels) if label.lower() in _METRIC_LABELS]
    metrics = [c for c in metrics if c not in (*of_function, *of_arm, reward) or c in of_function]
    cells = {
        c: list[Any]()
        for c in (*of_function, *of_arm, reward, *metrics, *[status or 0] * (status is not None))
    }
    numbers, is_lower = list[int](), list[bool]()
    for line in lines:
        is_negated = lower.holds(line, any)
        if where.holds(line, all):
            numbers.append(line.number)
            is_lower.append(is_negated)
            for column, own in cells.items():
                own.append(line.cells[column])
    where.check_met()
    lower.check_met()
    if not numbers:
        raise InputError(
            "no line meets every --where." if options.where else "there are no rows below the header."
        )
    functions, arms = (joined(cells[column] for column in own) for own in (of_function, of_arm))
    for names, label in zip((functions, arms), options.long, strict=False):
        if "" in names:
            raise InputError(
                f"line {numbers[names.index('')]}, column {quoted(label)}: the name is empty. "
                "Fill it in, or pick the other lines with --where."
            )
    _check_directions(arms if options.transpose else functions, is_lower)

    def place(run: int, *_: int) -> str:
        return f"line {numbers[run]}, column {quoted(labels[reward])}"

    def advice(*_: int) -> str:
        return f"Correct it. {AS_MISSING}"

    collector, unread = Collector(options), set[int]()
    for names, left_out in zip((functions, arms), options.excluded, strict=True):
        unread |= {run for run, name in enumerate(names) if left_out and as_among(name, left_out) in left_out}
    collector.add(cells[reward], 0, [0])
    ranks, scale = collector.finish(len(numbers), [0], place, advice, unread, np.array(is_lower))
    cut_off = (
        np.zeros(len(numbers), bool) if status is None else np.array([each != "ok" for each in cells[status]])
    )
    notes = [f"negated {sum(is_lower)} rewards for which lower is better"] if options.minimize_where else []
    for column in () if options.minimize_where else metrics:
        if len(values := sorted(set(map(name_in, cells[column])) - {""})) > 1 and is_text(values[0]):
            notes.append(
                f"warning: the column {quoted(labels[column])} has several values: {listed(values, 5)}; "
                f"--where {labels[column]}=VALUE keeps one, and --minimize-where marks a loss"
            )
    return Runs(ranks[:, 0], scale, functions, arms, cut_off, place, tuple(notes))


def _parts(label: str, labels: Sequence[str]) -> list[int]:
    """The column of that very name, or else those that + joins. The longest name is tried first."""
    words, parts = label.split("+"), []
    while words:
        spans = ("+".join(words[:end]).strip() for end in range(len(words), 0, -1))
        name = next((span for span in spans if as_among(span, labels) in labels), words[0].strip())
        parts.append(column_named(name, labels, "--long"))
        del words[: name.count("+") + 1]
    return parts


def _check_directions(functions: Sequence[str], is_lower: Sequence[bool]) -> None:
    direction: dict[str, bool] = {}
    for name, own in zip(functions, is_lower, strict=True) if any(is_lower) else ():
        if direction.setdefault(composed(name), own) != own:
            raise InputError(
                f"the function {quoted(name)} has lines of both directions. Keep one kind with --where, "
                "or join the column that tells them apart to the function's, as in --long F+COLUMN,A,R."
            )


class _Filter:
    """Conditions COLUMN=VALUE. Of those on one column, any may hold."""

    def __init__(self, conditions: Sequence[str], labels: Sequence[str], flag: str) -> None:
        self._flag, self._labels = flag, labels
        self._values: dict[int, list[str]] = {}
        for condition in conditions:
            ends = [at for at, letter in enumerate(condition) if letter == "="]
            end = next((at for at in ends if as_among(condition[:at].strip(), labels) in labels), ends[0])
            column = column_named(condition[:end].strip(), labels, flag)
            self._values.setdefault(column, []).append(condition[end + 1 :].strip())
        self._seen = {column: dict[str, bool]() for column in self._values}

    def holds(self, line: Line, joining: Callable[[list[bool]], bool]) -> bool:
        found = []
        for column, seen in self._seen.items():
            if (name := name_in(line.cells[column])) not in seen:
                seen[name] = any(_is_same(name, value) for value in self._values[column])
            found.append(seen[name])
        return joining(found)

    def check_met(self) -> None:
        """A value that no line has is likely misspelt."""
        for column, values in self._values.items():
            for value in values:
                if self._seen[column] and not any(_is_same(name, value) for name in self._seen[column]):
                    raise unknown(
                        f"{self._flag} value of {quoted(self._labels[column])} equal to",
                        value,
                        self._seen[column],
                    )


def _is_same(name: str, value: str) -> bool:
    """A sheet may hold 0.10 as 0.1."""
    return composed(name) == composed(value) or (not is_text(name) and number_in(name) == number_in(value))
