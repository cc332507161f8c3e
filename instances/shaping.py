"""The one path from cells to a table.

The options apply in this order: graph, transpose, exclude, cutoff, penalty, aggregate, missing, round, and
then normalize or superlevel. A table of labels gets its rewards from the goal, once the rest is excluded.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from banditdim.instances import diagnostics, normalizing, rounding
from banditdim.instances.arrays import Ints
from banditdim.instances.cells import AnyGrid, Cells, Grid, Runs, SparseGrid, grid_of_ones
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.gaps import cut_off, empty_cell, failures, priced
from banditdim.instances.graphs import of_matrix
from banditdim.instances.labels import LabelTable
from banditdim.instances.messages import Message, Note, Option, remark
from banditdim.instances.names import matches, numbered
from banditdim.instances.options import LONG, MINIMIZE, Options
from banditdim.instances.pivoting import pivoted
from banditdim.instances.scale import MISSING, compacted, ranked_ratios
from banditdim.instances.selecting import kept_names, names_where
from banditdim.instances.wording import counted, listed, quoted


def shaped(cells: Cells, options: Options) -> AnyGrid:
    """The cells with the options applied: named, with a value in each row, on a scale with no spares."""
    if isinstance(cells, Runs):
        grid = pivoted(cells, options)
    else:
        _check_applicable(cells, options)
        if options.graph:
            cells = of_matrix(cells)
        if isinstance(cells, SparseGrid) and not options.changes_cells:
            selected = _selected_ones(cells, options)
            if isinstance(selected, SparseGrid):
                return selected.noting(*_about_exclusions(options))
            grid = selected
        elif options.labels:
            grid = _with_goal(_selected(labelled(cells), options), options.goal)
        else:
            grid = _selected(cells.in_full() if isinstance(cells, SparseGrid) else cells, options)

    grid = grid.noting(*_about_exclusions(options), *_about_summaries(grid))
    grid = _without_empty_rows(grid)
    grid = _rounded(grid, options)
    if options.normalize:
        return normalizing.normalized(grid, options)
    grid = grid.noting(*_about_zero_rows(grid, options))
    return normalizing.superlevel_sets(grid, options) if options.superlevel else grid


def labelled(cells: AnyGrid) -> Grid:
    """Some sources can only hold numbers. Those are then the labels."""
    grid = cells.in_full() if isinstance(cells, SparseGrid) else cells
    if grid.labels is not None:
        return grid
    labels = LabelTable.of_numbers(grid.ranks, grid.scale)
    return Grid.of_labels(labels, rows=grid.rows, columns=grid.columns, notes=grid.notes)


def _with_goal(grid: Grid, goal: str | None) -> Grid:
    labels = grid.labels
    if goal is None or labels is None:
        return grid
    if goal not in labels.texts:
        raise unknown(Message(Option("goal"), " label"), goal, labels.texts)
    ranks, scale = ranked_ratios((labels.codes == labels.texts.index(goal)).view(np.int8))
    return replace(grid, ranks=ranks, scale=scale, has_rewards=True)


def _check_applicable(grid: AnyGrid, options: Options) -> None:
    if (options.long or options.name_column) and not grid.has_layout:
        option = Option("long" if options.long else "name_column")
        raise InputError(option, " needs named columns, as in CSV, xlsx, ARFF or a DataFrame.")
    if (options.where or options.minimize_where) and not options.long:
        option = Option("where" if options.where else "minimize_where")
        raise InputError(option, " picks lines of a long table. Pass ", LONG, " too.")


@dataclass(frozen=True)
class _Kept:
    """The places and the names of the rows and columns that are wanted, as they stand in the source."""

    rows: Ints
    columns: Ints
    row_names: tuple[str, ...]
    column_names: tuple[str, ...]

    @classmethod
    def of(cls, grid: AnyGrid, options: Options) -> "_Kept":
        count, width = grid.shape
        row_letter, column_letter = "xf" if options.transpose else "fx"
        rows = grid.rows or numbered(row_letter, count)
        columns = grid.columns or numbered(column_letter, width)
        row_kind, column_kind = ("arm", "function") if options.transpose else ("function", "arm")
        is_kept_row = kept_names(rows, options.excluded_rows, row_kind)
        is_kept_column = kept_names(columns, options.excluded_columns, column_kind)
        if options.columns:
            is_kept_column &= np.array([matches(name, options.columns) for name in columns])
            if not is_kept_column.any():
                kind = Message("column of rewards that matches ", Option("columns"))
                raise unknown(kind, options.columns[0], columns)
        return cls(
            rows=np.flatnonzero(is_kept_row),
            columns=np.flatnonzero(is_kept_column),
            row_names=names_where(rows, is_kept_row),
            column_names=names_where(columns, is_kept_column),
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)


def _selected_ones(grid: SparseGrid, options: Options) -> AnyGrid:
    """It stays sparse if it can."""
    kept = _Kept.of(grid, options)
    functions, arms = kept.row_names, kept.column_names
    if kept.shape == grid.shape and not options.transpose:
        return replace(grid, rows=functions, columns=arms)
    ones = grid.ones.block(kept.rows, kept.columns)
    if options.transpose:
        ones = ones.transposed
        functions, arms = arms, functions
    return replace(grid_of_ones(ones), rows=functions, columns=arms, notes=grid.notes)


def _selected(grid: Grid, options: Options) -> Grid:
    """The rows and columns that are wanted, as functions by arms, with the cutoff and the penalty applied."""
    kept = _Kept.of(grid, options)
    ranks = grid.ranks
    labels = grid.labels
    if kept.shape != grid.shape:
        ranks = ranks[np.ix_(kept.rows, kept.columns)]
        labels = labels and labels.block(kept.rows, kept.columns)
    if not options.allows_gaps and ranks.min() == MISSING:
        row, column = divmod(int(ranks.argmin()), len(kept.columns))
        place = grid.place(int(kept.rows[row]), int(kept.columns[column]))
        advice = Message()
        if ranks[:, column].max() == MISSING:
            excluding = options.excluding_column(kept.column_names[column])
            advice = Message(" The whole column is empty, and ", excluding, " leaves it out.")
        raise InputError(empty_cell(place), advice)

    functions, arms = kept.row_names, kept.column_names
    if options.transpose:
        ranks = ranks.T
        labels = labels and labels.transposed
        functions, arms = arms, functions
    is_unknown = ranks == MISSING if options.has_unknown_cells else None
    ranks = cut_off(ranks, grid.scale, options)
    is_priced = None if options.penalty is None else failures(ranks, is_unknown)
    ranks, scale, notes = priced(ranks, grid.scale, options, "cell", is_unknown)
    return Grid(
        ranks,
        scale,
        rows=functions,
        columns=arms,
        notes=grid.notes + notes,
        is_priced=is_priced,
        is_unknown=is_unknown,
        labels=labels,
        has_rewards=grid.has_rewards,
    )


def _about_exclusions(options: Options) -> Iterator[Note]:
    for kind, excluded in (("function", options.exclude_function), ("arm", options.exclude_arm)):
        if excluded:
            yield remark(f"excluded {counted(len(set(excluded)), kind)}: {listed(excluded)}")


def _about_summaries(grid: Grid) -> Iterator[Note]:
    """Labels have no mean."""
    if grid.labels is None:
        yield from diagnostics.summaries(grid.rows or (), "function")
        yield from diagnostics.summaries(grid.columns or (), "arm")


def _without_empty_rows(grid: Grid) -> Grid:
    has_a_value = grid.ranks.max(axis=1) != MISSING
    if not has_a_value.any():
        raise InputError("every cell is missing or cut off. Check ", Option("cutoff"), " and ", MINIMIZE, ".")
    if not has_a_value.all():
        names = grid.rows or ()
        dropped = names_where(names, ~has_a_value)
        grid = replace(
            grid,
            ranks=grid.ranks[has_a_value],
            labels=grid.labels and LabelTable.of(grid.labels.codes[has_a_value], grid.labels.texts),
            rows=names_where(names, has_a_value),
            is_priced=None if grid.is_priced is None else grid.is_priced[has_a_value],
            is_unknown=None if grid.is_unknown is None else grid.is_unknown[has_a_value],
            dropped=dropped,
        )
        grid = grid.noting(
            remark(f"dropped {counted(len(dropped), 'function')} with no value: {listed(dropped, 3)}")
        )
    if grid.ranks.min() == MISSING:
        grid = grid.noting(*_about_gaps(grid))
    ranks, scale = compacted(grid.ranks, grid.scale)
    return replace(grid, ranks=ranks, scale=scale)


def _about_gaps(grid: Grid) -> Iterator[Note]:
    if grid.is_unknown is not None and grid.is_unknown.any():
        yield remark(f"treated {counted(grid.is_unknown.sum(), 'empty cell')} as never run")
    failed = failures(grid.ranks, grid.is_unknown).sum()
    if failed > 0:
        yield remark(f"treated {counted(failed, 'missing or cut-off cell')} as worst")


def _rounded(grid: Grid, options: Options) -> Grid:
    if options.round is None:
        return grid.noting(*rounding.noise_warnings(grid.scale))
    ranks, scale = rounding.rounded_cells(grid.ranks, grid.scale, options.round)
    note = remark(f"rounded each cell to {counted(options.round, 'significant digit')}")
    return replace(grid, ranks=ranks, scale=scale).noting(note)


def _about_zero_rows(grid: Grid, options: Options) -> list[Note]:
    if grid.scale.doubles[:3].tolist() != [0, 1] or options.minimize:
        return []
    zero_rows = names_where(grid.rows or (), grid.ranks.max(axis=1) == 0)
    if not zero_rows:
        return []
    names = listed([quoted(name) for name in zero_rows], 5)
    return [remark(f"every arm is best for a row of zeros, so nothing has to cover {names}")]
