"""Ways of parting a table's tasks into folds."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Option
from banditdim.instances.numbers import parse, whole
from banditdim.instances.readers import arff_table, aslib
from banditdim.instances.readers.pairs import Entry, Pairs
from banditdim.instances.readers.raw_cells import name_in
from banditdim.instances.wording import counted, printable

REPEAT_LIMIT = 1000


@dataclass(frozen=True)
class Splits:
    """Each split gives every task the number of its fold, from 0."""

    fold_of: list[Ints]
    seed: int
    is_random: bool

    @classmethod
    def of(cls, table: FunctionClass, folds: Any, repeats: Any, seed: int) -> "Splits":
        count, repeats = len(table.tasks), whole(1 if repeats is None else repeats, Option("repeats"), 1)
        if repeats > REPEAT_LIMIT:
            raise InputError(Option("repeats"), f" is past the limit of {REPEAT_LIMIT:,}.")
        is_named = isinstance(folds, os.PathLike) or (isinstance(folds, str) and parse(folds) is None)
        if not is_named and not hasattr(folds, "items"):
            if (number := whole(folds, Option("folds"), 2)) > count:
                raise InputError(
                    Option("folds", number), f" is more than the table's {counted(count, 'task')}."
                )
            chance = np.random.RandomState(seed)
            return cls([chance.permutation(count) % number for _ in range(repeats)], seed, True)
        pairs = Pairs("fold", "function", table.tasks, table.left_out, table.options.encoding)
        if is_named and folds == "published":
            given = _of_scenario(_beside(table), pairs, table.tasks)
        elif is_named and Path(folds).suffix.lower() == ".arff":
            given = _of_scenario(Path(folds), pairs)
        else:
            given = [pairs.labels(folds)]
        if repeats > len(given):
            raise InputError(
                f"those folds are {counted(len(given), 'split')}. For ",
                Option("repeats"),
                ", pass ",
                Option("folds"),
                " with a number.",
            )
        return cls([*map(_numbered, given[:repeats])], seed, False)


def _beside(table: FunctionClass) -> Path:
    source = Path(table.source or "")
    path = (source if table.source and os.path.isdir(source) else source.parent) / aslib.FOLDS  # noqa: PTH112
    if not table.source or not path.is_file():
        raise InputError(
            Option("folds", "published"),
            f" needs an ASlib scenario with its {aslib.FOLDS}. Pass a number or a file.",
        )
    return path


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
                entries.setdefault(own.get("repetition", ""), []).append(
                    Entry(number, own["instance_id"], own["fold"] or None)
                )
        return [pairs.matched(each) for each in entries.values() or [[]]]
    except OSError as error:
        raise InputError(f"{printable(str(path))}: the folds cannot be read: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{printable(str(path))}: ", error.message) from None


def _numbered(labels: list[str]) -> Ints:
    number_of = {
        label: number for number, label in enumerate(sorted(set(labels), key=lambda each: (len(each), each)))
    }
    if len(number_of) < 2:
        raise InputError(Option("folds"), " puts every function in one fold. It needs two or more.")
    return np.array([number_of[label] for label in labels])
