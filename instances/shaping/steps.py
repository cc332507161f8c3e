"""The one path from cells to a table.

The options apply in this order: graph, transpose, exclude, failed, cutoff, penalty, aggregate, missing,
round, and then normalize or superlevel. A table of labels gets its rewards from the goal, after exclusions.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Message, Option
from banditdim.instances.options import LONG, MINIMIZE, Options
from banditdim.instances.shaping import identifying, normalizing, rounding
from banditdim.instances.shaping.gaps import cut_off, empty_cell, failures, priced
from banditdim.instances.shaping.pivoting import pivoted
from banditdim.instances.shaping.selecting import Kept, names_where
from banditdim.instances.table.cells import AnyGrid, Cells, Grid, Runs, SparseGrid, grid_of_ones
from banditdim.instances.table.graphs import of_matrix
from banditdim.instances.table.labels import LabelTable
from banditdim.instances.table.scale import MISSING, compacted, ranked_ratios
from banditdim.instances.wording import counted, listed, quoted


def selected(cells: Cells, options: Options) -> AnyGrid:
    """The first half of the options applied: named, with a value in each row, on a scale with no spares."""
    if isinstance(cells, Runs):
        return _without_empty_rows(pivoted(cells, options).noting(*_about_exclusions(options)))
    _check_applicable(cells, options)
    grid = of_matrix(cells) if options.graph else cells
    if isinstance(grid, SparseGrid) and not options.changes_cells:
        grid = _selected_ones(grid, options)
    elif options.labels:
        grid = _selected_labels(labelled(grid, options), options)
    else:
        grid = _selected(grid.in_full() if isinstance(grid, SparseGrid) else grid, options)
    grid = replace(grid, costs=() if options.transpose else cells.costs).noting(*_about_exclusions(options))
    return grid if isinstance(grid, SparseGrid) else _without_empty_rows(grid)


def revalued(grid: AnyGrid, options: Options) -> AnyGrid:
    """The second half, which replaces values."""
    if isinstance(grid, SparseGrid):
        return grid
    if options.round is not None:
        ranks, scale = rounding.rounded_cells(grid.ranks, grid.scale, options.round)
        note = Message(f"rounded each cell to {counted(options.round, 'significant digit')}")
        grid = replace(grid, ranks=ranks, scale=scale).noting(note)
    if options.normalize:
        return normalizing.normalized(grid, options)
    grid = grid.noting(*_about_zero_rows(grid, options))
    return (
        replace(normalizing.superlevel_sets(grid, options), costs=grid.costs) if options.superlevel else grid
    )


def labelled(cells: AnyGrid, options: Options) -> Grid:
    """Some sources can only hold numbers. Those are then the labels."""
    grid = cells.in_full() if isinstance(cells, SparseGrid) else cells
    if grid.labels is None:
        labels = LabelTable.of_numbers(grid.ranks, grid.scale)
        return Grid.of_labels(labels, rows=grid.rows, columns=grid.columns, notes=grid.notes)
    if options.ignore_case:
        return replace(grid, labels=LabelTable.of(grid.labels.codes, [*map(str.casefold, grid.labels.texts)]))
    return grid


def _selected_labels(grid: Grid, options: Options) -> Grid:
    assert grid.labels is not None
    classes = identifying.class_cells(grid.labels, Kept.of(grid, options), options)
    grid = identifying.with_classes(_selected(grid, options), classes, options)
    return _with_goal(identifying.with_label_sets(grid, options), options)


def _with_goal(grid: Grid, options: Options) -> Grid:
    labels = grid.labels
    goal = options.goal.casefold() if options.goal and options.ignore_case else options.goal
    if goal is None or labels is None:
        return grid
    if goal not in labels.texts:
        raise unknown(Message(Option("goal"), " label"), goal, labels.texts)
    ranks, scale = ranked_ratios((labels.codes == labels.texts.index(goal)).view(np.int8))
    return replace(grid, ranks=ranks, scale=scale, has_rewards=True)


def _check_applicable(grid: AnyGrid, options: Options) -> None:
    if (options.long or options.name_column) and grid.sheet is None:
        option = Option("long" if options.long else "name_column")
        raise InputError(option, " needs named columns, as in CSV, xlsx, ARFF or a DataFrame.")
    for name in ("where", "minimize_where", "ok"):
        if getattr(options, name) and not options.long:
            raise InputError(Option(name), " picks lines of a long table. Pass ", LONG, " too.")


def _selected_ones(grid: SparseGrid, options: Options) -> AnyGrid:
    """It stays sparse if it can."""
    kept = Kept.of(grid, options)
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
    kept = Kept.of(grid, options)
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
            excluding = options.excluding_columns([kept.column_names[column]])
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


def _about_exclusions(options: Options) -> Iterator[Message]:
    for kind, excluded in (("function", options.exclude_function), ("arm", options.exclude_arm)):
        if excluded:
            yield Message(f"excluded {counted(len(set(excluded)), kind)}: {listed(excluded)}")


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
            Message(f"dropped {counted(len(dropped), 'function')} with no value: {listed(dropped, 3)}")
        )
    if grid.ranks.min() == MISSING:
        grid = grid.noting(*_about_gaps(grid))
    ranks, scale = compacted(grid.ranks, grid.scale)
    return replace(grid, ranks=ranks, scale=scale)


def _about_gaps(grid: Grid) -> Iterator[Message]:
    if grid.is_unknown is not None and grid.is_unknown.any():
        yield Message(f"treated {counted(grid.is_unknown.sum(), 'empty cell')} as never run")
    failed = failures(grid.ranks, grid.is_unknown).sum()
    if failed > 0:
        yield Message(f"treated {counted(failed, 'missing or cut-off cell')} as worst")


def _about_zero_rows(grid: Grid, options: Options) -> list[Message]:
    if grid.scale.doubles[:3].tolist() != [0, 1] or options.minimize:
        return []
    zero_rows = names_where(grid.rows or (), grid.ranks.max(axis=1) == 0)
    if not zero_rows:
        return []
    names = listed([quoted(name) for name in zero_rows], 5)
    return [Message(f"every arm is best for a row of zeros, so nothing has to cover {names}")]
