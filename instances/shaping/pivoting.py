"""From a list of runs to a grid of functions by arms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_size
from banditdim.instances.messages import Message, Option, Place
from banditdim.instances.names import distinct_names
from banditdim.instances.numbers import Cell, cell_of
from banditdim.instances.options import WAYS_TO_ACCEPT_GAPS, Options
from banditdim.instances.shaping.gaps import cut_off, empty_cell, priced
from banditdim.instances.shaping.selecting import kept_names, names_where
from banditdim.instances.table.cells import Grid, Runs
from banditdim.instances.table.scale import MISSING, Scale, ranked_cells
from banditdim.instances.wording import quoted


@dataclass(frozen=True)
class _Layout:
    """The grid's cells are numbered row by row. Those that are `filled` have so many `counts` of runs."""

    functions: tuple[str, ...]
    arms: tuple[str, ...]
    cell_of_run: Ints
    filled: Ints
    counts: Ints

    @classmethod
    def of(cls, functions: Sequence[str], arms: Sequence[str]) -> "_Layout":
        """From the two names of each run."""
        rows, row_of_run = distinct_names(functions)
        columns, column_of_run = distinct_names(arms)
        check_size(len(rows), len(columns))
        cell_of_run = row_of_run * len(columns) + column_of_run
        filled, counts = np.unique(cell_of_run, return_counts=True)
        return cls(rows, columns, cell_of_run, filled, counts)

    def only(self, is_wanted: Bools) -> "_Layout":
        """The same grid with some of the runs."""
        cell_of_run = self.cell_of_run[is_wanted]
        filled, counts = np.unique(cell_of_run, return_counts=True)
        return _Layout(self.functions, self.arms, cell_of_run, filled, counts)

    @property
    def has_no_run(self) -> Bools:
        return np.asarray(np.bincount(self.filled, minlength=self.size).reshape(self.shape) == 0)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.functions), len(self.arms)

    @property
    def size(self) -> int:
        return len(self.functions) * len(self.arms)

    def name_of(self, cell: int) -> str:
        row, column = divmod(cell, len(self.arms))
        return f"{quoted(self.functions[row])} on {quoted(self.arms[column])}"


def pivoted(runs: Runs, options: Options) -> Grid:
    functions, arms = (runs.arms, runs.functions) if options.transpose else (runs.functions, runs.arms)
    is_kept = kept_names(functions, options.exclude_function, "function")
    is_kept &= kept_names(arms, options.exclude_arm, "arm")
    if not is_kept.any():
        raise InputError(Option("exclude_function"), " and ", Option("exclude_arm"), " leave no runs.")
    is_empty = is_kept & (runs.ranks == MISSING) & ~runs.cut_off
    if is_empty.any() and not options.allows_gaps:
        raise InputError(empty_cell(runs.place(int(is_empty.argmax()))))

    layout = _Layout.of(names_where(functions, is_kept), names_where(arms, is_kept))
    is_unknown = None
    if options.has_unknown_cells:
        layout = layout.only(~is_empty[is_kept])
        is_kept &= ~is_empty
        is_unknown = layout.has_no_run
        if is_unknown.all():
            raise InputError("no run has a value. Check the column of rewards in ", Option("long"), ".")
    ranks = cut_off(np.where(runs.cut_off, MISSING, runs.ranks)[is_kept], runs.scale, options)
    is_priced = None
    if options.penalty is not None:
        finished = np.bincount(layout.cell_of_run[ranks != MISSING], minlength=layout.size)
        is_priced = finished.reshape(layout.shape) == 0
        if is_unknown is not None:
            is_priced &= ~is_unknown
    ranks, scale, about_runs = priced(ranks, runs.scale, options, "run")
    notes = [*runs.notes, *about_runs]

    ranks = ranks[layout.cell_of_run.argsort(kind="stable")]
    if layout.counts.max() > 1:
        if options.aggregate is None:
            cell = int(layout.filled[layout.counts.argmax()])
            second_run = int(np.flatnonzero(is_kept)[layout.cell_of_run == cell][1])
            raise _repeated(runs.place(second_run), layout, cell)
        groups = np.split(ranks, np.cumsum(layout.counts)[:-1])
        ranks, scale = ranked_cells([_aggregated(group.tolist(), scale, options) for group in groups])
        notes.append(
            Message(f"joined up to {layout.counts.max()} runs to a cell by their {options.aggregate}")
        )
    if len(layout.filled) < layout.size and not options.allows_gaps:
        raise _absent(layout)

    cells = np.full(layout.shape, MISSING, dtype=ranks.dtype)
    cells.flat[layout.filled] = ranks
    table, scale, about_cells = priced(cells, scale, options, "cell", is_unknown)
    distinct_notes = tuple(dict.fromkeys([*notes, *about_cells]))
    return Grid(
        table,
        scale,
        rows=layout.functions,
        columns=layout.arms,
        notes=distinct_notes,
        is_priced=is_priced,
        is_unknown=is_unknown,
    )


def _repeated(place: Place, layout: _Layout, cell: int) -> InputError:
    return InputError(
        place,
        f": there are {layout.counts.max()} runs of {layout.name_of(cell)}. Join them with ",
        Option("aggregate", "mean"),
        ", median, best or worst. If another column tells them apart, pick lines with ",
        Option("where"),
        ", or join it with +, as in ",
        Option("long", "F,A+B,R"),
        ".",
    )


def _absent(layout: _Layout) -> InputError:
    first_absent = int((layout.filled == np.arange(len(layout.filled))).sum())
    return InputError(
        f"there is no run of {layout.name_of(first_absent)}. ",
        "Check how both are spelled in each line, add the run, or pass ",
        WAYS_TO_ACCEPT_GAPS,
        ".",
    )


def _aggregated(ranks: list[int], scale: Scale, options: Options) -> Cell:
    """One value for repeated runs. A run with no value is worse than any number."""
    best_first = sorted(ranks, key=lambda rank: (rank == MISSING, rank if options.minimize else -rank))
    match options.aggregate:
        case "best":
            used = best_first[:1]
        case "worst":
            used = best_first[-1:]
        case "median":
            used = best_first[(len(ranks) - 1) // 2 : len(ranks) // 2 + 1]
        case _:
            used = best_first
    if MISSING in used:
        return math.nan
    return cell_of(sum((scale[rank] for rank in used), Fraction(0)) / len(used))
