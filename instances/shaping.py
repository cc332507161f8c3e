"""The one path from cells to a table.

The options apply in this order: graph, transpose, exclude, cutoff, penalty, aggregate, missing, round, and
then normalize or superlevel.
"""

from dataclasses import replace

import numpy as np

from banditdim.instances import diagnostics, normalizing, rounding
from banditdim.instances.cells import AnyGrid, Cells, Grid, Runs, SparseGrid
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.gaps import cut_off, empty_cell, priced
from banditdim.instances.graphs import of_matrix
from banditdim.instances.messages import Message, Note, Option, remark
from banditdim.instances.names import matches, numbered
from banditdim.instances.options import LONG, MINIMIZE, Options
from banditdim.instances.pivoting import pivoted
from banditdim.instances.scale import MISSING, compacted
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
            count, width = cells.shape
            return replace(
                cells, rows=cells.rows or numbered("f", count), columns=cells.columns or numbered("x", width)
            )
        grid = _selected(cells.in_full() if isinstance(cells, SparseGrid) else cells, options)

    grid = grid.noting(*_about_names(grid, options))
    grid = _without_empty_rows(grid)
    grid = _rounded(grid, options)
    if options.normalize:
        return normalizing.normalized(grid, options)
    grid = grid.noting(*_about_zero_rows(grid, options))
    return normalizing.superlevel_sets(grid, options) if options.superlevel else grid


def _check_applicable(grid: AnyGrid, options: Options) -> None:
    has_layout = isinstance(grid, Grid) and grid.has_layout
    if options.long or (options.name_column and not has_layout):
        option = Option("long" if options.long else "name_column")
        raise InputError(option, " needs named columns, as in CSV, xlsx, ARFF or a DataFrame.")
    if options.where or options.minimize_where:
        option = Option("where" if options.where else "minimize_where")
        raise InputError(option, " picks lines of a long table. Pass ", LONG, " too.")


def _selected(grid: Grid, options: Options) -> Grid:
    """The rows and columns that are wanted, as functions by arms, with the cutoff and the penalty applied."""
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

    ranks = grid.ranks
    if not is_kept_row.all() or not is_kept_column.all():
        ranks = ranks[np.ix_(is_kept_row, is_kept_column)]
        rows = names_where(rows, is_kept_row)
        columns = names_where(columns, is_kept_column)
    if not options.allows_gaps and ranks.min() == MISSING:
        row, column = divmod(int(ranks.argmin()), len(columns))
        place = grid.place(int(np.flatnonzero(is_kept_row)[row]), int(np.flatnonzero(is_kept_column)[column]))
        advice = Message()
        if ranks[:, column].max() == MISSING:
            advice = Message(
                " The whole column is, and ", options.excluding_column(columns[column]), " leaves it out."
            )
        raise InputError(empty_cell(place), advice)

    if options.transpose:
        ranks = ranks.T
        rows, columns = columns, rows
    ranks = cut_off(ranks, grid.scale, options)
    is_priced = None if options.penalty is None else ranks == MISSING
    ranks, scale, notes = priced(ranks, grid.scale, options, "cell")
    return Grid(ranks, scale, rows=rows, columns=columns, notes=grid.notes + notes, is_priced=is_priced)


def _about_names(grid: Grid, options: Options) -> list[Note]:
    notes = []
    sides = [("function", grid.rows, options.exclude_function), ("arm", grid.columns, options.exclude_arm)]
    for kind, names, excluded in sides:
        if excluded:
            notes.append(remark(f"excluded {counted(len(set(excluded)), kind)}: {listed(excluded)}"))
        notes += diagnostics.summaries(names or (), kind)
    return notes


def _without_empty_rows(grid: Grid) -> Grid:
    has_a_value = grid.ranks.max(axis=1) != MISSING
    if not has_a_value.any():
        raise InputError("every cell is missing or cut off. Check ", Option("cutoff"), " and ", MINIMIZE, ".")
    if not has_a_value.all():
        names = grid.rows or ()
        dropped = names_where(names, ~has_a_value)
        grid = replace(
            grid, ranks=grid.ranks[has_a_value], rows=names_where(names, has_a_value), dropped=dropped
        )
        grid = grid.noting(
            remark(f"dropped {counted(len(dropped), 'function')} with no value: {listed(dropped, 3)}")
        )
    if grid.ranks.min() == MISSING:
        missing = int((grid.ranks == MISSING).sum())
        grid = grid.noting(remark(f"treated {counted(missing, 'missing or cut-off cell')} as worst"))
    ranks, scale = compacted(grid.ranks, grid.scale)
    return replace(grid, ranks=ranks, scale=scale)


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
