"""Reductions of a cover that keep its optimum: forced columns, dominance, and components."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.hits import Hits, lists, nonzeros
from banditdim.solver.kernels import reductions as queue
from banditdim.solver.kernels.running import Runner
from banditdim.solver.search.budget import Budget, Effort


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows and columns of the original problem."""

    rows: Ints
    columns: Ints


@dataclass(frozen=True, eq=False)
class Kernel:
    """The blocks share no row and no column, and the largest is last. Each of the `moves` is three
    numbers.
    """

    blocks: list[Block]
    moves: Ints

    @property
    def forced(self) -> Ints:
        """Pairs of a row, and the one column that was left to hit it."""
        return self.moves[self.moves[:, 0] == queue.TAKE, 1:]

    def told(self, rows: Ints, columns: Ints) -> list[list[Any]]:
        """The moves of a proof's `reduce` step, with these numbers for the rows and the columns."""
        row_of, column_of = rows.tolist(), columns.tolist()
        return [
            ["row", row_of[one]]
            if kind == queue.ROW
            else ["take", row_of[one], column_of[other]]
            if kind == queue.TAKE
            else ["column", column_of[one], column_of[other]]
            for kind, one, other in self.moves.tolist()
        ]


def kernel(hits: Hits, budget: Budget) -> Kernel:
    left, moves = _reduced(hits, budget, rows_too=True, takes=True)
    return Kernel(
        sorted(_components(hits, left, budget), key=lambda each: len(each.rows) * len(each.columns)), moves
    )


def undominated(hits: Hits, budget: Budget, rows_too: bool = True) -> Block:
    """What dominance alone leaves. That keeps the value of the 0/1 game too."""
    return _reduced(hits, budget, rows_too, takes=False)[0]


def _reduced(hits: Hits, budget: Budget, rows_too: bool, takes: bool) -> tuple[Block, Ints]:
    (count, width), size = hits.shape, nonzeros(hits)
    if size > budget.strategy.listed_nonzeros:
        return Block(np.arange(count), np.flatnonzero(hits.sum(axis=0))), np.zeros((0, 3), np.int64)
    (row_starts, columns), (column_starts, rows) = lists(hits), lists(hits.T)
    starts, neighbours = np.append(row_starts, size + column_starts[1:]), np.append(columns + count, rows)
    degrees, moves = np.diff(starts), np.zeros((count + width, 3), np.int64)
    # A row is compared with those of its rarest column. Of equal columns, the first is to stay.
    comparisons = int(
        np.minimum.reduceat(degrees[neighbours[:size]], row_starts[:-1].clip(max=size - 1)).sum()
    )
    rows_too = rows_too and comparisons <= budget.strategy.row_comparisons
    state = np.array([0, 0, count, count + width, 0, count + width, 0, rows_too, takes])
    waiting = np.append(np.arange(count), count + np.arange(width)[::-1])
    runner = Runner(
        queue.reduce, 1, state, starts, neighbours, degrees, waiting, np.ones_like(waiting), moves
    )
    runner.run(Effort(math.inf, budget))
    moves = moves[: state[queue.MOVES]]
    moves[:, 1:] -= count * (moves[:, 1:] >= count)
    return Block(np.flatnonzero(degrees[:count] > 0), np.flatnonzero(degrees[count:] > 0)), moves


def _components(hits: Hits, left: Block, budget: Budget) -> list[Block]:
    """Each column takes the least label among those that share a row with it, and labels are followed up."""
    if not len(left.rows):
        return []
    starts, columns = lists(hits[left.rows][:, left.columns])
    labels = np.arange(len(left.columns))
    while True:
        budget.check()
        own = labels[columns]
        of_rows = np.minimum.reduceat(own, starts[:-1])
        if ((least := np.repeat(of_rows, np.diff(starts))) == own).all():
            break
        np.minimum.at(labels, own, least)
        while (labels[labels] != labels).any():
            labels = labels[labels]

    def grouped(places: Ints, keys: Ints) -> list[Ints]:
        order = keys.argsort(kind="stable")
        return np.split(places[order], 1 + np.flatnonzero(np.diff(keys[order])))

    return list(map(Block, grouped(left.rows, of_rows), grouped(left.columns, labels)))
