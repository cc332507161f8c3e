"""Writing a table to a file that reads back exactly."""

import csv
import io
import json
import os
from fractions import Fraction
from typing import Any

import numpy as np

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.families import named as families
from banditdim.instances.files import Output
from banditdim.instances.function_class import FunctionClass, function_class
from banditdim.instances.loading import load_named
from banditdim.instances.numbers import EXACT_INTEGERS, cell_of, spelled
from banditdim.instances.options import Options
from banditdim.instances.readers.json_table import FORMAT
from banditdim.instances.sources import is_family
from banditdim.instances.table.ranked import RankedTable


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
    output = Output(path, _WRITERS, reads=())
    if not is_family(family):
        raise unknown("family", family, families.FAMILIES)
    table = load_named(family, Options())
    write_table(table, output)
    return function_class(table)


def json_table(table: RankedTable) -> dict[str, Any]:
    values = [_json_value(value) for value in table.scale.values()]
    rewards = np.array(values, dtype=object)[table.ranks[table.row_of]].tolist()
    return {"format": FORMAT, "arms": table.arms, "functions": table.tasks, "rewards": rewards}


def write_table(table: RankedTable, output: Output) -> bool:
    return output.write(_WRITERS[output.suffix](table))


def _as_csv(table: RankedTable) -> bytes:
    texts = np.array([spelled(value) for value in table.scale.values()], dtype=object)
    page = io.StringIO()
    writer = csv.writer(page, lineterminator="\n")
    writer.writerow(["function", *table.arms])
    for name, row in zip(table.tasks, table.row_of, strict=True):
        writer.writerow([name, *texts[table.ranks[row]]])
    return page.getvalue().encode()


def _as_json(table: RankedTable) -> bytes:
    return (json.dumps(json_table(table)) + "\n").encode()


def _as_npy(table: RankedTable) -> bytes:
    if table.scale.exceptions:
        value = next(iter(table.scale.exceptions.values()))
        raise InputError(
            f"{table.source} has the reward {value}, which .npy cannot hold. Write .csv or .json."
        )
    content = io.BytesIO()
    np.save(content, table.scale.doubles[table.ranks[table.row_of]])
    return content.getvalue()


_WRITERS = {".csv": _as_csv, ".json": _as_json, ".npy": _as_npy}


def _json_value(value: Fraction) -> int | float | str:
    cell = cell_of(value)
    if isinstance(cell, Fraction):
        return str(value)
    return int(value) if value.denominator == 1 and abs(value) < EXACT_INTEGERS else cell
