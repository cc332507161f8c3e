"""The nodes of branch and bound on a cover: their LPs, and the choice of a column to branch on."""

import math
from dataclasses import dataclass, replace

import numpy as np

from banditdim.formulations.models import relaxed_cover_model
from banditdim.instances.arrays import Bools, Floats, Ints, Whole
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends.highs import Program
from banditdim.solver.search.budget import Budget

_TINY = 1e-3
"""It keeps a rise of 0 on one side of a branch from hiding the rise on the other."""
_RELIABLE = 2
"""After so many trials of a column, its pseudo-costs are believed."""


@dataclass(frozen=True, eq=False)
class Subproblem:
    """No `size` of these columns cover these rows. Symmetry is sought for `max_levels` more levels."""

    rows: Ints
    columns: Ints
    size: int
    max_levels: int

    def without(self, places: Ints) -> "Subproblem":
        return replace(self, columns=np.delete(self.columns, places))

    def taking(self, hits: Incidence, places: Ints) -> "Subproblem":
        """`hits` is this subproblem's own block."""
        rows = self.rows[~hits.covered_by(places)]
        return replace(self.without(places), rows=rows, size=self.size - len(places))


@dataclass(frozen=True, eq=False)
class NodeBound:
    """The `value` is infinite if the rows that no column hits are more than may be left."""

    value: float
    amounts: Floats
    duals: Floats


class NodeRelaxations:
    """One LP serves many nodes, from its last basis, until it is far too large or lacks a part of one."""

    def __init__(self, hits: Incidence, prior: Whole | None, max_uncovered: int, budget: Budget) -> None:
        self._hits = hits
        self._prior = prior
        self._max_uncovered = max_uncovered
        self._budget = budget
        self._rows: Ints = np.zeros(0, np.intp)
        self._columns: Ints = np.zeros(0, np.intp)
        self._program: Program | None = None

    def solve(self, node: Subproblem) -> NodeBound:
        has_row = _is_among(self._rows, node.rows, self._hits.count)
        has_column = _is_among(self._columns, node.columns, self._hits.width)
        is_whole = has_row.sum() == len(node.rows) and has_column.sum() == len(node.columns)
        is_too_large = 2 * len(self._rows) > 3 * len(node.rows)
        if self._program is None or not is_whole or is_too_large:
            self._program = self._program_for(node)
            has_row = np.ones(len(node.rows), bool)
            has_column = np.ones(len(node.columns), bool)
        self._program.set_bounds(np.zeros(len(has_column)), np.where(has_column, np.inf, 0))
        self._program.set_right_sides(has_row.astype(float))
        solution = self._program.solve(self._budget, enough=node.size + 0.02)
        if solution.values is None or solution.duals is None:
            return NodeBound(math.inf, np.zeros(len(node.columns)), np.zeros(len(node.rows)))
        amounts = solution.values[: len(has_column)][has_column]
        duals = solution.duals[: len(has_row)][has_row]
        return NodeBound(solution.bound, amounts, duals)

    def _program_for(self, node: Subproblem) -> Program:
        self._rows = node.rows
        self._columns = node.columns
        shares = None
        if self._max_uncovered:
            weights = np.ones(len(node.rows)) if self._prior is None else self._prior[node.rows]
            capped = np.minimum(weights, 10**6 * self._max_uncovered)  # A solver cannot take any size.
            shares = np.array(capped / self._max_uncovered, float)
        return Program(relaxed_cover_model(self._hits.block(node.rows, node.columns), shares))


def _is_among(items: Ints, members: Ints, count: int) -> Bools:
    is_member = np.zeros(count, bool)
    is_member[members] = True
    return is_member[items]


class PseudoCosts:
    """The LP's rise on each side of a branch is foreseen from earlier ones, once there have been some."""

    def __init__(self, width: int, relaxations: NodeRelaxations, trials: int) -> None:
        self._relaxations = relaxations
        self._trials = trials
        self._rises = np.zeros((2, width))
        """For leaving out and for taking each column: the sum of the rises for a unit of change."""
        self._times_tried = np.zeros(width)

    def best_place(self, node: Subproblem, hits: Incidence, bound: NodeBound) -> int:
        """The place, among the node's columns, of the one to branch on."""
        changes = np.array([bound.amounts, 1 - bound.amounts]).clip(_TINY)
        times_tried = self._times_tried[node.columns]
        usual = (self._rises.sum(axis=1, keepdims=True) + 0.1) / (self._times_tried.sum() + 1)
        guessed = usual * hits.column_sizes / hits.column_sizes.mean()
        learnt = self._rises[:, node.columns] / times_tried.clip(1)
        foreseen = np.where(times_tried > 0, learnt, guessed) * changes
        scores = foreseen.clip(_TINY).prod(axis=0)

        shortlist = (-scores).argsort(kind="stable")[: max(1, self._trials)]
        for place in shortlist[: self._trials].tolist():
            if times_tried[place] < _RELIABLE:
                rises = self._true_rises(node, hits, place, bound.value)
                self._rises[:, node.columns[place]] += rises / changes[:, place].clip(0.05)
                self._times_tried[node.columns[place]] += 1
                scores[place] = rises.clip(_TINY).prod()
        return int(shortlist[scores[shortlist].argmax()])

    def _true_rises(self, node: Subproblem, hits: Incidence, place: int, value: float) -> Floats:
        places = np.array([place])
        without = self._relaxations.solve(node.without(places)).value
        taking = self._relaxations.solve(node.taking(hits, places)).value + 1
        enough_to_close = max(node.size - value, 0.1)
        return np.array([without - value, taking - value]).clip(0, enough_to_close)
