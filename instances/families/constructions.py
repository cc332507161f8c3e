"""New tables from old ones. All cells are in the user's own sign."""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.limits import check_size, check_sparse
from banditdim.instances.names import check_distinct, label_of
from banditdim.instances.numbers import cell_of
from banditdim.instances.table.cells import AnyGrid, Grid, grid_of_ones
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.labels import LabelTable
from banditdim.instances.table.scale import MISSING, Scale, ranked_cells
from banditdim.instances.wording import listed


def product(one: Grid, other: Grid) -> Grid:
    check_size(one.shape[0] * other.shape[0], one.shape[1] + other.shape[1])

    def side_by_side(left: Ints, right: Ints) -> Ints:
        return np.hstack([np.repeat(left, len(right), axis=0), np.tile(right, (len(left), 1))])

    rows = _pairs(one.rows, other.rows, "function")
    arms = _told_apart(one.columns or (), other.columns or (), "arm")
    return replace(_joined(one, other, side_by_side), rows=rows, columns=arms)


def union(one: Grid, other: Grid) -> Grid:
    arms = one.columns or ()
    column_in_other = {name: column for column, name in enumerate(other.columns or ())}
    unshared = sorted(set(arms) ^ column_in_other.keys())
    if unshared:
        raise InputError(
            f"a union needs the same arms on both sides, but only one has {listed(unshared, 5)}."
        )
    check_size(one.shape[0] + other.shape[0], len(arms))

    def stacked(upper: Ints, lower: Ints) -> Ints:
        return np.vstack([upper, lower[:, [column_in_other[name] for name in arms]]])

    rows = _told_apart(one.rows or (), other.rows or (), "function")
    return replace(_joined(one, other, stacked), rows=rows, columns=arms)


def bandit_product(one: Grid, other: Grid) -> Grid:
    check_size(one.shape[0] * other.shape[0], one.shape[1] * other.shape[1])
    # A missing cell's rank, −1, picks the last item of each list.
    sums = [
        math.nan if first is None or second is None else cell_of(first + second)
        for first in [*one.scale.values(), None]
        for second in [*other.scale.values(), None]
    ]
    if math.inf in sums or -math.inf in sums:
        raise InputError("a sum of two rewards is past the largest double. Rescale the tables.")
    rank_of_sum, scale = ranked_cells(sums)
    ranks = _for_each_pair(rank_of_sum.reshape(len(one.scale) + 1, -1), one.ranks, other.ranks)

    labels = None
    if one.labels or other.labels:
        left, right = _labels_of(one), _labels_of(other)
        texts = [label_of((first, second)) for first in left.texts for second in right.texts]
        code_of_pair = np.arange(len(texts)).reshape(len(left.texts), -1)
        labels = LabelTable.of(_for_each_pair(code_of_pair, left.codes, right.codes), texts)
    rows = _pairs(one.rows, other.rows, "function")
    arms = _pairs(one.columns, other.columns, "arm")
    return Grid(ranks, scale, rows=rows, columns=arms, labels=labels, has_rewards=one.has_rewards)


def _for_each_pair(of_pair: Ints, one: Ints, other: Ints) -> Ints:
    """`of_pair[a, b]` for each cell a of one and b of the other, laid out as in a Kronecker product."""
    cells = of_pair[one[:, None, :, None], other[None, :, None, :]]
    return np.asarray(cells.reshape(len(one) * len(other), -1))


def _pairs(one: Sequence[str] | None, other: Sequence[str] | None, kind: str) -> tuple[str, ...]:
    names = tuple(f"({first}, {second})" for first in one or () for second in other or ())
    check_distinct(names, kind)
    return names


def _joined(one: Grid, other: Grid, join: Callable[[Ints, Ints], Ints]) -> Grid:
    """The cells of both, and their labels if either has any."""
    first, second, scale = _on_one_scale(one, other)
    labels = None
    if one.labels or other.labels:
        left, right = _labels_of(one), _labels_of(other)
        codes = join(left.codes, right.codes.astype(np.int32) + len(left.texts))
        labels = LabelTable.of(codes, left.texts + right.texts)
    return Grid(join(first, second), scale, labels=labels, has_rewards=one.has_rewards)


def _labels_of(grid: Grid) -> LabelTable:
    """Without labels of its own, a table shows its rewards."""
    return grid.labels or LabelTable.of_numbers(grid.ranks, grid.scale)


def of_sets(
    sets: Iterable[Collection[Hashable]], arms: Iterable[Hashable] | None
) -> tuple[AnyGrid, list[Hashable]]:
    """A row for each set, which is 1 on its members; and the arms, which by default are all the members."""
    try:
        members = [set(each) for each in sets]
    except TypeError as error:
        raise InputError(f"each function must be a set of arms: {error}.") from None
    used = set().union(*members)
    # Shorter names come first, so that numbers are in order.
    points = sorted(used, key=lambda point: (len(str(point)), str(point))) if arms is None else list(arms)
    check_sparse(len(members), len(points), sum(map(len, members)))
    column_of = {point: column for column, point in enumerate(points)}
    if strangers := used - column_of.keys():
        raise unknown("arm", strangers.pop(), map(str, points))
    if not members or not points:
        raise InputError("there are no functions, or no arms.")
    rows = np.repeat(np.arange(len(members)), [len(each) for each in members])
    columns = np.array([column_of[point] for each in members for point in each], dtype=np.intp)
    return grid_of_ones(Incidence.of_pairs(rows, columns, (len(members), len(points)))), points


def _on_one_scale(one: Grid, other: Grid) -> tuple[Ints, Ints, Scale]:
    values = [*one.scale.values(), *other.scale.values()]
    new_ranks, scale = ranked_cells([cell_of(value) for value in values])
    # A missing cell's rank, −1, picks the last item.
    new_rank_in_one = np.append(new_ranks[: len(one.scale)], MISSING).astype(new_ranks.dtype)
    new_rank_in_other = np.append(new_ranks[len(one.scale) :], MISSING).astype(new_ranks.dtype)
    return new_rank_in_one[one.ranks], new_rank_in_other[other.ranks], scale


def _told_apart(one: Sequence[str], other: Sequence[str], kind: str) -> tuple[str, ...]:
    """If a name is on both sides, each gets the number of its side."""
    names = (*one, *other)
    if set(one) & set(other):
        names = (*(f"{name}/1" for name in one), *(f"{name}/2" for name in other))
    check_distinct(names, kind)
    return names
