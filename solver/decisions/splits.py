"""Ways of parting a table's tasks into folds."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import parse, whole
from banditdim.instances.readers import arff_table, aslib
from banditdim.instances.readers.raw_cells import name_in
from banditdim.instances.side_files.pairs import Entry, Pairs
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import counted, printable

REPEAT_LIMIT = 1000


@dataclass(frozen=True)
class Splits:
    """Each split gives every task the number of its fold, from 0."""

    fold_of: list[Ints]
    seed: int
    is_random: bool

    @classmethod
    def of(cls, table: RankedTable, folds: Any, repeats: Any, seed: int) -> "Splits":
        repeats = whole(1 if repeats is None else repeats, Option("repeats"), 1)
        if repeats > REPEAT_LIMIT:
            raise InputError(Option("repeats"), f" is past the limit of {REPEAT_LIMIT:,}.")
        if not _is_a_name(folds) and not hasattr(folds, "items"):
            return cls(_random_splits(table, folds, repeats, seed), seed, is_random=True)
        given = _given_splits(table, folds)
        if repeats > len(given):
            advice = Message("For ", Option("repeats"), ", pass ", Option("folds"), " with a number.")
            raise InputError(f"those folds are {counted(len(given), 'split')}. ", advice)
        return cls([_numbered(labels) for labels in given[:repeats]], seed, is_random=False)


def _is_a_name(folds: object) -> bool:
    return isinstance(folds, os.PathLike) or (isinstance(folds, str) and parse(folds) is None)


def _random_splits(table: RankedTable, folds: object, repeats: int, seed: int) -> list[Ints]:
    """Equal rows share a fold. A task whose copy is among those learned from is not held out."""
    number = whole(folds, Option("folds"), 2)
    distinct = len(table.functions)
    if number > distinct:
        noun = "task" if distinct == len(table.tasks) else "distinct task"
        raise InputError(Option("folds", number), f" is more than the table's {counted(distinct, noun)}.")
    rng = np.random.RandomState(seed)
    return [(rng.permutation(distinct) % number)[table.row_of] for _ in range(repeats)]


def _given_splits(table: RankedTable, folds: Any) -> list[list[str]]:
    """For each split, the label of each task's fold."""
    pairs = Pairs("fold", "task", table.tasks, table.left_out, table.options.encoding)
    if _is_a_name(folds) and folds == "published":
        return _of_scenario(_published_folds(table), pairs, table.tasks)
    if _is_a_name(folds) and Path(folds).suffix.lower() == ".arff":
        return _of_scenario(Path(folds), pairs)
    return [pairs.labels(folds)]


def _published_folds(table: RankedTable) -> Path:
    if table.source:
        source = Path(table.source)
        # Unlike Path's, this test does not fail on a family's name that is too long for a path.
        folder = source if os.path.isdir(source) else source.parent  # noqa: PTH112
        if (folder / aslib.FOLDS).is_file():
            return folder / aslib.FOLDS
    raise InputError(
        Option("folds", "published"),
        f" needs an ASlib scenario with its {aslib.FOLDS}. Pass a number or a file.",
    )


def _of_scenario(path: Path, pairs: Pairs, only: Iterable[str] | None = None) -> list[list[str]]:
    """A split for each repetition."""
    try:
        with path.open("rb") as stream:
            labels, lines = arff_table.columns_and_lines(stream, pairs.encoding)
        if not {"instance_id", "fold"} <= set(labels) or not lines:
            raise InputError("folds in ARFF need rows, and the attributes instance_id and fold.")
        entries: dict[str, list[Entry[str]]] = {}
        wanted = None if only is None else set(only)
        for number, cells in lines:
            own = dict(zip(labels, map(name_in, cells), strict=True))
            if wanted is None or own["instance_id"] in wanted:
                entry = Entry(number, own["instance_id"], own["fold"] or None)
                entries.setdefault(own.get("repetition", ""), []).append(entry)
        return [pairs.matched(each) for each in entries.values() or [[]]]
    except OSError as error:
        raise InputError(f"{printable(str(path))}: the folds cannot be read: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{printable(str(path))}: ", error.message) from None


def _numbered(labels: list[str]) -> Ints:
    in_order = sorted(set(labels), key=lambda label: (len(label), label))  # So that 10 comes after 9.
    number_of = {label: number for number, label in enumerate(in_order)}
    if len(number_of) < 2:
        raise InputError(Option("folds"), " puts every task in one fold. It needs two or more.")
    return np.array([number_of[label] for label in labels])
