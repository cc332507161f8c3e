"""Writing a table to a file that reads back exactly."""

import csv
import json
import os
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from banditdim.instances import families
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.files import replacing, suffix_of
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import EXACT_INTEGERS, cell_of, spelled
from banditdim.instances.options import Options
from banditdim.instances.readers.json_table import FORMAT
from banditdim.instances.sources import is_family, load_named


def generate(family: str, path: str | os.PathLike[str]) -> FunctionClass:
    """Write a built-in family to a file that reads back exactly.

    Parameters
    ----------
    family : str
        A family with its arguments, such as "needle:8".
    path : path
        A .csv, .json or .npy file.

    Returns
    -------
    FunctionClass
        The table that was written.
    """
    suffix_of(path, *_WRITERS)
    if not is_family(family):
        raise unknown("family", family, families.FAMILIES)
    table = load_named(family, Options())
    write_table(table, path)
    return table


def json_table(table: FunctionClass) -> dict[str, Any]:
    values = [_json_value(value) for value in table.scale.values()]
    rewards = np.array(values, dtype=object)[table.ranks[table.row_of]].tolist()
    return {"format": FORMAT, "arms": table.arms, "functions": table.tasks, "rewards": rewards}


def write_table(table: FunctionClass, path: str | os.PathLike[str]) -> None:
    write = _WRITERS[suffix_of(path, *_WRITERS)]
    with replacing(path) as target:
        write(table, target)


def _write_csv(table: FunctionClass, target: Path) -> None:
    texts = np.array([spelled(value) for value in table.scale.values()], dtype=object)
    with target.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(["function", *table.arms])
        for name, row in zip(table.tasks, table.row_of, strict=True):
            writer.writerow([name, *texts[table.ranks[row]]])


def _write_json(table: FunctionClass, target: Path) -> None:
    target.write_text(json.dumps(json_table(table)) + "\n", encoding="utf-8")


def _write_npy(table: FunctionClass, target: Path) -> None:
    if table.scale.exceptions:
        value = next(iter(table.scale.exceptions.values()))
        raise InputError(
            f"{table.source} has the reward {value}, which .npy cannot hold. Write .csv or .json."
        )
    with target.open("wb") as stream:
        np.save(stream, table.scale.doubles[table.ranks[table.row_of]])


_WRITERS = {".csv": _write_csv, ".json": _write_json, ".npy": _write_npy}


def _json_value(value: Fraction) -> int | float | str:
    cell = cell_of(value)
    if isinstance(cell, Fraction):
        return str(value)
    return int(value) if value.denominator == 1 and abs(value) < EXACT_INTEGERS else cell
