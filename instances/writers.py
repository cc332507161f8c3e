"""Writing a family to a file that reads back exactly."""

import csv
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import numpy as np

from instances import families
from instances.errors import InputError, printable, unknown
from instances.function_class import FunctionClass
from instances.numbers import EXACT_INTEGERS, cell_of, spelled
from instances.options import Options
from instances.readers.json_table import FORMAT
from instances.sources import is_family, load_named


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """The path, with a failure to write there reported as bad input."""
    try:
        yield Path(path)
    except OSError as error:
        raise InputError(f"cannot write {printable(os.fspath(path))}: {error.strerror}.") from None


def suffix_of(path: str | os.PathLike[str], *allowed: str) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in allowed:
        raise InputError(f"{printable(os.fspath(path))}: the name must end in one of {', '.join(allowed)}.")
    return suffix


def check_writable(path: str | os.PathLike[str], *suffixes: str) -> None:
    """Refuse a path before the long work whose result would go there."""
    suffix_of(path, *suffixes)
    with writing(path) as target:
        is_new = not os.path.lexists(target)
        target.open("ab").close()
        if is_new:
            target.unlink()


def generate(family: str, path: str | os.PathLike[str]) -> FunctionClass:
    """Write a family such as `needle:8` as .csv, .json or .npy, and return it."""
    suffix = suffix_of(path, ".csv", ".json", ".npy")
    if not is_family(family):
        raise unknown("family", family, families.FAMILIES)
    table = load_named(family, Options())
    values = [table.scale[rank] for rank in range(len(table.scale))]
    ranks = table.ranks[table.row_of]
    with writing(path) as target:
        if suffix == ".npy":
            if table.scale.exceptions:
                value = next(iter(table.scale.exceptions.values()))
                raise InputError(
                    f"{family} has the reward {value}, which .npy cannot hold. Write .csv or .json."
                )
            with target.open("wb") as binary:
                np.save(binary, table.scale.doubles[ranks])
        elif suffix == ".json":
            rewards = np.array([_json_value(value) for value in values], dtype=object)[ranks].tolist()
            document = {"format": FORMAT, "arms": table.arms, "functions": table.tasks, "rewards": rewards}
            target.write_text(json.dumps(document) + "\n", encoding="utf-8")
        else:
            texts = np.array([spelled(value) for value in values], dtype=object)
            with target.open("w", encoding="utf-8", newline="") as stream:
                writer = csv.writer(stream, lineterminator="\n")
                writer.writerow(["function", *table.arms])
                writer.writerows([name, *texts[row]] for name, row in zip(table.tasks, ranks, strict=True))
    return table


def _json_value(value: Fraction) -> int | float | str:
    cell = cell_of(value)
    if isinstance(cell, Fraction):
        return str(value)
    return int(value) if value.denominator == 1 and abs(value) < EXACT_INTEGERS else cell
