"""The classes from which the user wants a hunt to start."""

import os
from typing import Any

import numpy as np

from banditdim.instances.errors import InputError
from banditdim.instances.function_class import ranked_table
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import spelled
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import counted, quoted
from banditdim.solver.hunting.scope import Scope

START = Option("start")


def starts_in(start: Any, scope: Scope) -> tuple[tuple[int, ...], ...]:
    """From one source or a list of them. Each class is given by the numbers of its rows."""
    if start is None:
        return ()
    is_a_list = isinstance(start, list | tuple) and not any(map(_is_a_row, start))
    classes = []
    for place, source in enumerate(start if is_a_list else [start], 1):
        table = ranked_table(source)
        if fault := _why_outside(table, scope):
            name = quoted(os.fspath(source)) if isinstance(source, str | os.PathLike) else f"number {place}"
            raise InputError(START, f" {name} is outside the range: ", fault, ".")
        digits = np.array([scope.values.index(value) for value in table.scale.values()])[table.ranks]
        classes.append(tuple(sorted((digits @ scope.places).tolist())))
    return tuple(dict.fromkeys(classes))


def _is_a_row(item: object) -> bool:
    return isinstance(item, list | tuple | np.ndarray) and np.array(item, object).ndim == 1


def _why_outside(table: RankedTable, scope: Scope) -> Message | None:
    if table.has_labels or table.has_missing or table.minimize or table.options.resolution is not None:
        return Message(
            "a hunt's classes have a reward in each cell, which a pull shows, and higher is better"
        )
    if len(table.arms) != scope.arms:
        return Message(f"it has {counted(len(table.arms), 'arm')}, and ", Option("arms"), f" is {scope.arms}")
    for rank in range(len(table.scale)):
        if table.scale[rank] not in scope.values:
            return Message(f"its reward {spelled(table.scale[rank])} is not among the ", Option("values"))
    if len(table.functions) > scope.functions:
        count = counted(len(table.functions), "function")
        return Message(f"it has {count}, and ", Option("functions"), f" is {scope.functions}")
    return None
