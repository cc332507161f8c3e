"""The greedy cover."""

from collections.abc import Iterator

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.search.budget import Budget

_SHORTLIST = 1024
_PICKS_BETWEEN_CHECKS = 16


def greedy_columns(hits: Incidence, costs: Floats | None = None, max_uncovered: int = 0) -> Iterator[int]:
    """Again and again, the column that hits most new rows for its cost, until few enough rows are left."""
    gains = hits.column_sizes.copy()
    is_uncovered = np.ones(hits.count, dtype=bool)
    wanted = hits.count - max_uncovered

    def scores_of(columns: Ints | slice) -> Ints | Floats:
        if costs is None:
            return gains[columns]
        return np.asarray(np.minimum(gains[columns], wanted) / costs[columns])

    while wanted > 0 and gains.any():
        # Scores only fall, so no other column is the best while one of these reaches the threshold.
        shortlist, threshold = _highest(scores_of(slice(None)))
        while wanted > 0:
            scores = scores_of(shortlist)
            best = scores.argmax()
            if scores[best] < threshold or scores[best] == 0:
                break
            column = int(shortlist[best])
            yield column
            rows = hits.rows_hit_by(column)
            newly_covered = rows[is_uncovered[rows]]
            is_uncovered[newly_covered] = False
            hits.subtract_rows(gains, newly_covered)
            wanted -= len(newly_covered)


def _highest(scores: Ints | Floats) -> tuple[Ints, float]:
    """Some columns, in order, and a score that no other exceeds."""
    if len(scores) <= _SHORTLIST:
        return np.arange(len(scores)), 0
    threshold = np.partition(scores, -_SHORTLIST)[-_SHORTLIST]
    tied = np.flatnonzero(scores == threshold)[:_SHORTLIST]
    return np.sort(np.append(np.flatnonzero(scores > threshold), tied)), threshold


def greedy_cover(hits: Incidence, budget: Budget, costs: Floats | None = None) -> list[int]:
    """The greedy columns, without those that are redundant. Out of time, any cover."""
    chosen: list[int] = []
    for column in greedy_columns(hits, costs):
        chosen.append(column)
        if len(chosen) % _PICKS_BETWEEN_CHECKS == 0 and budget.is_over:
            for_the_rest = hits.first_columns()[~hits.covered_by(chosen)]
            return sorted({*chosen, *for_the_rest.tolist()})
    return _without_redundant(hits, chosen)


def _without_redundant(hits: Incidence, chosen: list[int]) -> list[int]:
    rows_of = {column: hits.rows_hit_by(column) for column in chosen}
    times_covered = np.bincount(np.concatenate(list(rows_of.values())), minlength=hits.count)
    kept = []
    for column in reversed(chosen):
        if times_covered[rows_of[column]].min() == 1:
            kept.append(column)
        else:
            times_covered[rows_of[column]] -= 1
    return sorted(kept)
