"""Signs that a table has been read, but is not what its owner meant. Each warning names an option."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.cells import Cells, Grid
from banditdim.instances.messages import Note, Option, doubt, warning
from banditdim.instances.names import composed, matches
from banditdim.instances.numbers import rounded
from banditdim.instances.options import GRAPH, Options
from banditdim.instances.scale import MISSING
from banditdim.instances.wording import listed, quoted

CellsT = TypeVar("CellsT", bound=Cells)

MAY_BE_ADJACENCY = warning(
    "the matrix is symmetric; if it is a graph's, ", GRAPH, " reads its closed neighbourhoods"
)
_MAY_BE_EDGES = warning(
    "two columns of whole numbers that repeat may be edges; ", GRAPH, " reads them as a graph"
)

_AVERAGE = r"(?:mean|average|avg|total)s?[.:]?"
_SUMMARY = re.compile(
    rf"(?:\w+ )?{_AVERAGE}(?: ?\(.*\)| (?:over|of|across|on|all|score|rank|\d+)\b.*)?", re.IGNORECASE
)
_SETTING = re.compile(r"params?[_.].+")
"""How Optuna, MLflow and scikit-learn name the column of a hyperparameter."""

_FAR = 2
"""A column is far out if its median is beyond all other cells by so many times their range."""

_SAMPLE_CELLS = 200_000
_MOST_FAR_COLUMNS = 5


def diagnosed(cells: CellsT, options: Options) -> CellsT:
    """The cells, with the warnings about their columns."""
    if options.graph or options.labels or options.long:
        return cells
    if not isinstance(cells, Grid) or len(cells.scale) == 0:
        return cells
    notes = (*cells.notes, *_like_a_graph(cells), *_settings(cells, options), *_far_columns(cells, options))
    return replace(cells, notes=tuple(dict.fromkeys(notes)))


def summaries(names: Sequence[str], kind: str) -> Iterator[Note]:
    """For functions or arms with a name such as "mean"."""
    for name in filter(_SUMMARY.fullmatch, names):
        excluding = Option(f"exclude_{kind}", quoted(name))
        yield doubt(f"the {kind} {quoted(name)} looks like a summary; ", excluding, " leaves it out")


def _like_a_graph(grid: Grid) -> Iterator[Note]:
    ranks = grid.ranks
    values = grid.scale.doubles
    count, width = grid.shape
    if width == 2:
        are_whole = ranks.min() != MISSING and (values % 1 == 0).all()
        some_repeat = 2 < len(values) < ranks.size
        rows_are_unnamed = grid.rows is None or grid.rows[0] == "0"
        if are_whole and some_repeat and rows_are_unnamed:
            yield _MAY_BE_EDGES
    elif count == width > 3 and values[:3].tolist() == [0, 1]:
        has_no_loop = not ranks.diagonal().any()
        if has_no_loop and np.array_equal(ranks, ranks.T):
            yield MAY_BE_ADJACENCY


def _settings(grid: Grid, options: Options) -> Iterator[Note]:
    """Columns that hold what a trial was given, and not what it scored."""
    excluded = {composed(name) for name in options.excluded_columns}
    names = [name for name in grid.columns or () if composed(name) not in excluded]
    if options.columns:  # One that is named outright is meant.
        names = [name for name in names if matches(name, options.columns) and name not in options.columns]
    settings = [name for name in names if _SETTING.fullmatch(name)]
    if settings and len(settings) < len(names):
        yield warning(
            f"the columns {listed(settings, 5)} look like a trial's settings, but were read as rewards; ",
            Option("columns"),
            " picks those that hold rewards",
        )


def _far_columns(grid: Grid, options: Options) -> Iterator[Note]:
    if grid.columns is None or (options.normalize and options.transpose):
        return
    sample = grid.ranks[:: 1 + grid.ranks.size // _SAMPLE_CELLS]
    columns = np.flatnonzero(sample.max(axis=0) != MISSING)
    if len(columns) < 3 or len(sample) < 2:
        return
    for sign in (1, -1):
        # An eighth of each value keeps the sums below finite. A missing cell becomes NaN.
        values = np.append(sign * grid.scale.doubles / 8, np.nan)
        for column in columns[_far_above(values[sample[:, columns]])][:_MOST_FAR_COLUMNS].tolist():
            name = grid.columns[column]
            ranks = grid.ranks[:, column]
            least = rounded(grid.scale[ranks[ranks != MISSING].min()])
            most = rounded(grid.scale[ranks.max()])
            yield warning(
                f"the column {quoted(name)}, from {least} to {most}, lies far outside the others; "
                "if it holds no rewards, ",
                options.excluding_column(name),
                " leaves it out",
            )


def _far_above(cells: Floats) -> Ints:
    """A few columns may be far out together. So, by falling median, each is held against those after it."""
    width = cells.shape[1]
    ascending = np.sort(cells, axis=0)
    counts = (~np.isnan(cells)).sum(axis=0)
    medians = ascending[counts // 2, np.arange(width)]
    order = (-medians).argsort(kind="stable")
    lows = ascending[0][order]
    highs = ascending[counts - 1, np.arange(width)][order]
    lowest_after = np.minimum.accumulate(lows[::-1])[::-1][1:]
    highest_after = np.maximum.accumulate(highs[::-1])[::-1][1:]
    spread = highest_after - lowest_after
    is_far = (medians[order][:-1] > highest_after + _FAR * spread) & (spread > 0)
    last_far = np.flatnonzero(is_far[: width // 3]).max(initial=-1)
    return np.asarray(order[: last_far + 1])
