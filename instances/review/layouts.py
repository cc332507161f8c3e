"""Signs that a wide sheet is laid out otherwise than it was read: it has text for arms, or is a graph."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from banditdim.instances.messages import Option
from banditdim.instances.options import AS_IS, FIRST_NUMBER, GRAPH, LABELS, MISSING_WORST, Options
from banditdim.instances.readers.raw_cells import is_annotated, thousands_mark_in
from banditdim.instances.review.findings import Answer, Question, passing, question
from banditdim.instances.shaping.selecting import Kept
from banditdim.instances.table.cells import AnyGrid, Grid
from banditdim.instances.table.scale import MISSING
from banditdim.instances.wording import listed, quoted


def skipped_columns(grid: Grid, options: Options) -> Iterator[Question]:
    """A skipped column of text has rewards in it, or tells apart rows that would count as one."""
    skipped = dict(grid.sheet.other_columns) if grid.sheet else {}
    for heading, cells in list(skipped.items()):
        reward = next((cell for cell in cells if is_annotated(cell) or thousands_mark_in(cell)), None)
        if reward is not None:
            del skipped[heading]
            yield question(
                f"The column {quoted(heading)} was skipped as text, but has {quoted(reward)} in it.",
                passing("If it holds no rewards", options.excluding_columns([heading])),
                _reading_as_rewards(grid, options, heading, reward),
            )
    telling = [] if options.transpose else _telling_rows_apart(grid, options, skipped)
    if telling:
        as_labels = Answer("If they are arms", edit="write their cells as numbers")
        if not options.minimize:
            as_labels = passing("If their cells are what a pull shows", LABELS)
        headings = listed([quoted(heading) for heading in telling])
        yield question(
            f"Some rows would count as one, though the skipped text in {headings} tells them apart.",
            passing("If those columns are no arms", options.excluding_columns(telling)),
            as_labels,
        )


def _reading_as_rewards(grid: Grid, options: Options, heading: str, reward: str) -> Answer:
    if mark := thousands_mark_in(reward):
        return passing("If its thousands are grouped", Option("thousands", (mark,)))
    assert grid.sheet is not None
    arms = (*(grid.columns or ()), heading)
    picked = Option("columns", ("*",) if len(grid.sheet.other_columns) == 1 and not options.columns else arms)
    gaps = () if options.allows_gaps else (MISSING_WORST,)
    return passing("If its words are runs that failed", FIRST_NUMBER, *gaps, picked)


def _telling_rows_apart(grid: Grid, options: Options, skipped: Mapping[str, Sequence[str]]) -> list[str]:
    if not skipped:
        return []
    first_with: dict[bytes, int] = {}
    pairs = [
        (row, first_with.setdefault(grid.ranks[row].tobytes(), row)) for row in Kept.of(grid, options).rows
    ]
    return [heading for heading, cells in skipped.items() if any(cells[a] != cells[b] for a, b in pairs)]


def like_a_graph(grid: AnyGrid, options: Options) -> Iterator[Question]:
    if options.graph or options.labels or options.long:
        return
    if grid.is_symmetric_pattern:
        seen = "The matrix is a symmetric pattern, as a graph's is."
    elif isinstance(grid, Grid) and grid.sheet and _may_be_edges(grid):
        seen = "The two columns are whole numbers that repeat, as the ends of edges do."
    elif isinstance(grid, Grid) and grid.sheet and _may_be_adjacency(grid):
        seen = "The table is symmetric, with 0 on its diagonal and 0 or 1 elsewhere, as a graph's is."
    else:
        return
    yield question(
        seen, passing("For the graph's closed neighbourhoods", GRAPH), passing("For the cells", AS_IS)
    )


def _may_be_edges(grid: Grid) -> bool:
    values = grid.scale.doubles
    rows_are_unnamed = grid.rows is None or grid.rows[0] == "0"
    if grid.shape[1] != 2 or not rows_are_unnamed or grid.ranks.min() == MISSING:
        return False
    are_vertices = values[0] >= 0 and (values % 1 == 0).all() and 2 < len(values) < grid.ranks.size
    has_few_loops = 10 * (grid.ranks[:, 0] == grid.ranks[:, 1]).sum() <= len(grid.ranks)
    is_shared = np.intersect1d(grid.ranks[:, 0], grid.ranks[:, 1]).size > 0 or len(grid.ranks) > 4
    return bool(are_vertices and has_few_loops and is_shared and len(grid.ranks) > 2)


def _may_be_adjacency(grid: Grid) -> bool:
    """Where rows and columns have different names, they are no vertices."""
    count, width = grid.shape
    has_own_names = grid.rows is not None and grid.columns is not None and grid.rows != grid.columns
    if count != width or count <= 3 or has_own_names or grid.scale.doubles[:3].tolist() != [0, 1]:
        return False
    return not grid.ranks.diagonal().any() and np.array_equal(grid.ranks, grid.ranks.T)
