"""Decision trees that do well against weights on the rows: greedy ones, and the best."""

import math
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import TreeGame
from banditdim.instances.arrays import Floats, Ints, Whole
from banditdim.solver.backends.exact import Weights
from banditdim.solver.engines.game.matrix import scaled
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.engines.tree.partitions import parts_of, reply_codes, split
from banditdim.solver.search.budget import Budget, Effort, OutOfTime
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.strategy import CALL

_Plan = dict[tuple[bytes, int], tuple[int, int | None]]
"""For some weighted rows and a depth: the least regret, and the arm to pull, if any."""


class Trees:
    def __init__(self, problem: TreeGame, budget: Budget) -> None:
        self._replies, self._regrets, self._budget = problem.replies, problem.regrets.numerators, budget
        self._codes, self._floats = reply_codes(problem.replies, None, budget), scaled(self._regrets)
        self.rows = np.arange(len(self._codes), dtype=np.int32)

    def regrets_of(self, tree: Node) -> Whole:
        answers = np.empty(len(self.rows), dtype=np.intp)
        waiting = [(tree, self.rows)]
        while waiting:
            node, rows = waiting.pop()
            answers[rows] = node.choice
            waiting += [
                (child, rows[self._replies[rows, node.choice] == y]) for y, child in node.children.items()
            ]
        return self._regrets[self.rows, answers]

    def grown(self, shares: Floats, depth: int, plan: _Plan, exact: Whole | None = None) -> Node:
        """A tree on all the rows. It follows the plan for the weighted ones, and is greedy elsewhere."""
        weighted = (shares + 1e-4 * shares.max())[:, None] * self._floats

        def grow(rows: Ints, left: int) -> Recursion[Node]:
            self._budget.check()
            planned = rows[:0] if exact is None else rows[exact[rows] > 0]
            losses = weighted[rows].sum(axis=0)
            arm = plan.get((planned.tobytes(), left), (0, None))[1]
            if arm is None and exact is not None and len(planned):
                sums = exact[planned] @ self._regrets[planned]
                return Node(int(np.where(sums == sums.min(), losses, np.inf).argmin()))
            if arm is None and (not left or not losses.min()):
                return Node(int(losses.argmin()))
            arm, children = self._promising(rows, weighted) if arm is None else arm, {}
            for part in parts_of(self._codes[rows, arm], rows):
                children[int(self._replies[part[0], arm])] = yield grow(part, left - 1)
            return pull(arm, children)

        return trampoline(grow(self.rows, depth))

    def _promising(self, rows: Ints, weighted: Floats) -> int:
        """Among the arms that split the rows most evenly, the one after which an answer loses least."""
        found = split(self._codes[rows], self._budget)
        arms = found.squares.argsort(kind="stable")[: min(30, int((found.parts > 1).sum()))].tolist()

        def loss(arm: int) -> float:
            self._budget.check()
            return float(
                sum(weighted[part].sum(axis=0).min() for part in parts_of(self._codes[rows, arm], rows))
            )

        return int(min(arms, key=loss))

    def plan(self, weights: Weights, depth: int, effort: Effort) -> tuple[Whole, _Plan]:
        """The weights on all the rows, and the plan of the best tree against them. Its root is the last
        entry.
        """
        is_small = sum(weights.values()) * int(self._regrets.max()) < 2**62
        exact, plan = np.zeros(len(self.rows), dtype=np.int64 if is_small else object), _Plan()
        exact[list(weights)] = list(weights.values())
        trampoline(self._least(self.rows[exact > 0], depth, exact, plan, effort))
        return exact, plan

    def find(self, weights: Weights, depth: int, allowed: Fraction, effort: Effort) -> Node | None:
        """A tree whose mean regret under the weights is at most `allowed`, or None if there is none."""
        (exact, plan), total = self.plan(weights, depth, effort), sum(weights.values())
        if next(reversed(plan.values()))[0] > math.floor(allowed * total):
            return None
        return self.grown(np.array([int(weight) / total for weight in exact]), depth, plan, exact)

    def _least(self, rows: Ints, depth: int, weights: Whole, plan: _Plan, effort: Effort) -> Recursion[int]:
        if (key := (rows.tobytes(), depth)) in plan:
            return plan[key][0]
        effort.spend(15 * CALL)
        best, choice = int((weights[rows] @ self._regrets[rows]).min()), None
        for arm in range(self._codes.shape[1] if depth else 0):
            if not best:
                break
            parts, regret = parts_of(self._codes[rows, arm], rows), 0
            for part in parts if len(parts) > 1 else ():
                regret += (yield self._least(part, depth - 1, weights, plan, effort)) if len(part) > 1 else 0
                if regret >= best:
                    break
            if len(parts) > 1 and regret < best:
                best, choice = regret, arm
        if len(plan) * (300 + 4 * len(rows)) > self._budget.strategy.cache_bytes:
            raise OutOfTime  # The plan is needed whole, so the search ends with the bounds that it has.
        plan[key] = best, choice
        return best
