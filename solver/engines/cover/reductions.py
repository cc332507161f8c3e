"""Reductions of a cover that keep its optimum: forced columns, dominance, and components."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from banditdim.formulations.bitsets import bitsets, everything, first, members
from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.search.budget import Budget


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows and columns of the original problem."""

    rows: Ints
    columns: Ints


@dataclass(frozen=True)
class Kernel:
    """`forced` maps a row to the one column left to hit it. The blocks share no row and no column.

    `moves` says how it came about, as a proof's `reduce` step does.
    """

    forced: dict[int, int]
    blocks: list[Block]
    moves: list[tuple[Any, ...]]


class _Incidence:
    def __init__(self, hits: Bools, budget: Budget) -> None:
        self._budget = budget
        self.moves: list[tuple[Any, ...]] = []
        self.of_row = bitsets(hits)
        budget.check()
        self.of_column = bitsets(hits.T)
        self.rows, self.columns = everything(hits.shape[0]), everything(hits.shape[1])
        self._affordable = int(np.count_nonzero(hits)) * len(hits) <= budget.strategy.dominance_work

    def _supersets(self, one: int, own: int, holders: list[int], among: int) -> int:
        """The others that hold everything in `own`."""
        self._budget.check()
        found = among ^ (1 << one)
        for element in members(own):
            found &= holders[element]
            if not found:
                break
        return found

    def drop_dominated(self, rows_too: bool = True) -> None:
        """Hitting a row hits those that contain it; and a column within another is never needed."""
        if rows_too and self._affordable:
            for row in sorted(members(self.rows), key=lambda r: (self.of_row[r] & self.columns).bit_count()):
                if self.rows >> row & 1:
                    wider = self._supersets(row, self.of_row[row] & self.columns, self.of_column, self.rows)
                    self.rows ^= wider
                    self.moves += [("row", each) for each in members(wider)]
        for column in reversed(list(members(self.columns))):
            own = self.of_column[column] & self.rows
            if (better := self._supersets(column, own, self.of_row, self.columns)) or not own:
                self.columns ^= 1 << column
                self.moves += [("column", column, first(better))] if better else []

    def take_forced(self, forced: dict[int, int]) -> None:
        for row, columns in enumerate(self.of_row):
            if (columns & self.columns).bit_count() == 1 and self.rows >> row & 1:
                self._budget.check()
                forced[row] = first(columns & self.columns)
                self.rows &= ~self.of_column[forced[row]]
                self.columns ^= 1 << forced[row]
                self.moves.append(("take", row, forced[row]))

    def components(self) -> list[Block]:
        blocks, left = [], self.columns
        while left:
            rows, columns, fresh = 0, 0, left & -left
            while fresh:
                self._budget.check()
                columns |= fresh
                for column in members(fresh):
                    rows |= self.of_column[column] & self.rows
                fresh = sum(1 << c for c in members(left & ~columns) if self.of_column[c] & rows)
            left ^= columns
            blocks.append(Block(_indices(rows), _indices(columns)))
        return blocks


def _indices(bits: int) -> Ints:
    packed = np.frombuffer(bits.to_bytes(bits.bit_length() // 8 + 1, "little"), dtype=np.uint8)
    return np.flatnonzero(np.unpackbits(packed, bitorder="little"))


def kernel(hits: Bools, budget: Budget) -> Kernel:
    incidence, before = _Incidence(hits, budget), None
    forced: dict[int, int] = {}
    while before != (incidence.rows, incidence.columns):
        before = incidence.rows, incidence.columns
        incidence.take_forced(forced)
        incidence.drop_dominated()
    blocks = sorted(incidence.components(), key=lambda block: len(block.rows) * len(block.columns))
    return Kernel(forced, blocks, incidence.moves)


def undominated(hits: Bools, budget: Budget, rows_too: bool = True) -> Block:
    """What dominance alone leaves. That keeps the value of the 0/1 game too."""
    incidence, before = _Incidence(hits, budget), None
    while before != (incidence.rows, incidence.columns):
        before = incidence.rows, incidence.columns
        incidence.drop_dominated(rows_too)
    return Block(_indices(incidence.rows), _indices(incidence.columns))
