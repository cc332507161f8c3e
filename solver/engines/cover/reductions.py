"""Reductions of a cover that keep its optimum: forced columns, dominance, and components."""

import math
from dataclasses import dataclass

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.documents.steps import DropColumn, DropRow, Move, TakeColumn
from banditdim.solver.kernels import reductions as kernel
from banditdim.solver.kernels.running import Runner
from banditdim.solver.search.budget import Budget, Effort


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows and columns of the original problem."""

    rows: Ints
    columns: Ints

    @property
    def cells(self) -> int:
        return len(self.rows) * len(self.columns)


@dataclass(frozen=True, eq=False)
class Reduction:
    """The blocks share no row and no column, and the largest is last.

    Each line of `moves` has a kind of move, the row or column that goes, and the one that justifies it.
    """

    blocks: list[Block]
    moves: Ints

    @property
    def _takes(self) -> Ints:
        return np.asarray(self.moves[self.moves[:, 0] == kernel.TAKE_COLUMN])

    @property
    def forcing_rows(self) -> Ints:
        """The rows that had one column left, and so forced it into the cover."""
        return self._takes[:, 1]

    @property
    def forced_columns(self) -> Ints:
        return self._takes[:, 2]

    def for_a_proof(self, rows: Ints, columns: Ints) -> tuple[Move, ...]:
        """The moves of a `reduce` step, with these numbers for the rows and the columns."""
        row_of = rows.tolist()
        column_of = columns.tolist()
        moves: list[Move] = []
        for kind, gone, reason in self.moves.tolist():
            if kind == kernel.DROP_ROW:
                moves.append(DropRow(row_of[gone]))
            elif kind == kernel.DROP_COLUMN:
                moves.append(DropColumn(column_of[gone], column_of[reason]))
            else:
                moves.append(TakeColumn(row_of[gone], column_of[reason]))
        return tuple(moves)


def reduce(hits: Incidence, budget: Budget) -> Reduction:
    left, moves = _apply(hits, budget, drops_rows=True, takes_columns=True)
    return Reduction(sorted(_components(hits, left, budget), key=lambda block: block.cells), moves)


def undominated(hits: Incidence, budget: Budget, drops_rows: bool = True) -> Block:
    """What dominance alone leaves. That keeps the value of the 0/1 game too."""
    left, _ = _apply(hits, budget, drops_rows, takes_columns=False)
    return left


def _apply(hits: Incidence, budget: Budget, drops_rows: bool, takes_columns: bool) -> tuple[Block, Ints]:
    count, width = hits.shape
    if hits.nonzeros > budget.strategy.listed_nonzeros:
        return Block(np.arange(count), np.flatnonzero(hits.column_sizes)), np.zeros((0, 3), np.int64)

    starts = np.append(hits.by_row.starts, hits.nonzeros + hits.by_column.starts[1:])
    neighbours = np.append(hits.by_row.members + np.int32(count), hits.by_column.members)
    graph = kernel.Graph(int(count), starts, neighbours, degrees=np.diff(starts))
    drops_rows = drops_rows and _row_comparisons(hits) <= budget.strategy.row_comparisons
    # The columns wait in falling order, so that of equal ones the first stays.
    waiting = np.append(np.arange(count), count + np.arange(width)[::-1])
    queue = kernel.Queue(waiting, is_waiting=np.ones(len(waiting), bool))
    moves = np.zeros((len(waiting), 3), np.int64)
    runner = Runner(
        kernel.reduce,
        (graph, kernel.Rules(drops_rows, takes_columns), queue, moves),
        kernel.Position(head=0, tail=len(waiting), moves=0),
    )
    runner.run(Effort(math.inf, budget))

    moves = moves[: runner.position.moves]
    vertices = moves[:, 1:]
    vertices[vertices >= count] -= count
    is_left = graph.degrees > 0
    return Block(np.flatnonzero(is_left[:count]), np.flatnonzero(is_left[count:])), moves


def _row_comparisons(hits: Incidence) -> int:
    """A row is compared with the rows of its rarest column."""
    lists = hits.by_row
    starts = lists.starts[:-1][hits.row_sizes > 0]
    return int(np.minimum.reduceat(hits.column_sizes[lists.members], starts).sum())


def _components(hits: Incidence, left: Block, budget: Budget) -> list[Block]:
    """Each column takes the least label among those that share a row with it, and labels are followed up."""
    if len(left.rows) == 0:
        return []
    lists = hits.block(left.rows, left.columns).by_row
    column_labels = np.arange(len(left.columns))
    while True:
        budget.check()
        cell_labels = column_labels[lists.members]
        row_labels = np.minimum.reduceat(cell_labels, lists.starts[:-1])
        least_in_row = np.repeat(row_labels, np.diff(lists.starts))
        if np.array_equal(least_in_row, cell_labels):
            break
        np.minimum.at(column_labels, cell_labels, least_in_row)
        while not np.array_equal(column_labels[column_labels], column_labels):
            column_labels = column_labels[column_labels]
    groups = zip(_grouped(left.rows, row_labels), _grouped(left.columns, column_labels), strict=True)
    return [Block(rows, columns) for rows, columns in groups]


def _grouped(items: Ints, labels: Ints) -> list[Ints]:
    order = labels.argsort(kind="stable")
    return np.split(items[order], 1 + np.flatnonzero(np.diff(labels[order])))
