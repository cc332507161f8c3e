"""Decision trees that do well against weights on the rows: greedy ones, and the best."""

import math
from typing import TypeAlias

import numpy as np

from banditdim.formulations.problems import ENDLESS, TreeGame
from banditdim.instances.arrays import Floats, Ints, Whole
from banditdim.solver.engines.game.payoffs import scaled
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.engines.tree.partitions import parts_of, reply_codes, split
from banditdim.solver.search.budget import Budget, Effort, OutOfTime
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.strategy import CALL
from banditdim.solver.search.weights import Weights

Plan: TypeAlias = dict[tuple[bytes, int], tuple[int, int | None]]
"""For some weighted rows and the pulls left: the least loss, and the arm to pull, if any."""


class Trees:
    """A pull that tells nothing and serves no row is never made before the last: it would do as
    well there.
    """

    def __init__(self, problem: TreeGame, budget: Budget) -> None:
        self._game, self._cells, self._budget = problem, problem.regrets.numerators, budget
        self._codes = reply_codes(problem.replies, self._cells == 0 if problem.ends_at_good else None, budget)
        self._floats, self.rows = scaled(self._cells), np.arange(len(self._codes), dtype=np.int32)
        self._parts: dict[tuple[bytes, int], list[Ints] | None] = {}
        self.row_count = len(self.rows)

    def unit(self, depth: int) -> int:
        return self._game.regrets.denominator

    def _left(self, depth: int) -> int:
        """Where the last pull has to be good, it stands for the answer."""
        return depth - (self._game.ends_at_good and depth != ENDLESS)

    def losses_of(self, tree: Node, depth: int) -> Whole:
        game, losses = self._game, np.zeros(len(self.rows), dtype=object)
        waiting = [(tree, self.rows, depth)]
        while waiting:
            node, rows, left = waiting.pop()
            cells = self._cells[rows, node.choice].astype(object)
            losses[rows] = losses[rows] + cells * (1 if node.depth else left) if game.counts_pulls else cells
            rows = rows[cells > 0] if game.ends_at_good else rows
            waiting += [
                (child, rows[game.replies[rows, node.choice] == y], left - 1)
                for y, child in node.children.items()
            ]
        return losses.astype(np.int64) if losses.max() < 2**31 else losses

    def guesses(self, shares: Floats, depth: int) -> list[Node]:
        return [self._grown(shares, depth, {}, np.zeros(len(shares), np.int64))]

    def best(self, weights: Weights, depth: int, effort: Effort) -> tuple[int, Node]:
        """The least weighted loss of any tree, and a tree on all the rows that has it."""
        (exact, plan), total = self._planned(weights, depth, effort), sum(weights.values())
        shares = np.array([int(weight) / total for weight in exact])
        return next(reversed(plan.values()))[0], self._grown(shares, depth, plan, exact)

    def values(self, weights: Weights, depth: int, effort: Effort) -> list[tuple[list[int], int, int]]:
        """The least loss on each set of rows that the best tree has to look at, with the pulls left."""
        plan = self._planned(weights, depth, effort)[1]
        return [
            (np.frombuffer(rows, np.int32).tolist(), left, loss) for (rows, left), (loss, _) in plan.items()
        ]

    def _split(self, rows: Ints, arm: int) -> list[Ints] | None:
        """The rows that go on after each reply; None if the pull changes nothing."""
        if (key := (rows.tobytes(), arm)) not in self._parts:
            if len(self._parts) * (600 + 8 * len(self.rows)) > self._budget.strategy.cache_bytes / 2:
                self._parts.clear()
            parts = parts_of(self._codes[rows, arm], rows)
            self._parts[key] = None if len(parts) == 1 and len(parts[0]) == len(rows) else parts
        return self._parts[key]

    def _grown(self, shares: Floats, depth: int, plan: Plan, exact: Whole) -> Node:
        """It follows the plan for the rows with an exact weight, and is greedy elsewhere."""
        weighted, ends_at_good = (
            (shares + 1e-4 * shares.max())[:, None] * self._floats,
            self._game.ends_at_good,
        )

        def grow(rows: Ints, left: int) -> Recursion[Node]:
            self._budget.check()
            planned, losses = rows[exact[rows] > 0], weighted[rows].sum(axis=0)
            arm = plan.get((planned.tobytes(), left), (0, None))[1]
            if arm is None and len(planned):
                sums = exact[planned] @ self._cells[planned]
                arm = int(np.where(sums == sums.min(), losses, np.inf).argmin())
                if not ends_at_good or not left:
                    return Node(arm, int(ends_at_good))
            elif arm is None and (arm := self._promising(rows, weighted, left) if left else None) is None:
                return Node(int(losses.argmin()), int(ends_at_good))
            children = {}
            for part in parts_of(self._codes[rows, arm], rows):
                children[int(self._game.replies[part[0], arm])] = yield grow(part, _after(left))
            return pull(arm, children)

        return trampoline(grow(self.rows, self._left(depth)))

    def _promising(self, rows: Ints, weighted: Floats, left: int) -> int | None:
        """Of the arms that split the rows most evenly or lose least, the best by one more step's
        foresight.
        """
        losses = weighted[rows].sum(axis=0)
        if not losses.min() or (left == 1 and self._game.counts_pulls):
            return None
        even = split(self._codes[rows], self._budget).squares.argsort(kind="stable")[:30]
        ahead, options = 2 if left == ENDLESS else min(left - 1, 3), dict[int, float]()
        for arm in dict.fromkeys([*losses.argsort(kind="stable")[:5].tolist(), *even.tolist()]):
            self._budget.check()
            if (parts := self._split(rows, arm)) is not None:
                after = float(sum(weighted[part].sum(axis=0).min() for part in parts if len(part) > 1))
                options[arm] = losses[arm] + ahead * after if self._game.counts_pulls else after
        return min(options, key=options.__getitem__, default=None)

    def _planned(self, weights: Weights, depth: int, effort: Effort) -> tuple[Whole, Plan]:
        """The weights on all the rows, and the plan against them. Its root is the last entry."""
        is_small = sum(weights.values()) * int(self._cells.max()) < 2**62 > sum(weights.values())
        exact, plan = np.zeros(len(self.rows), dtype=np.int64 if is_small else object), Plan()
        exact[list(weights)] = list(weights.values())
        trampoline(self._least(self.rows[exact > 0], self._left(depth), exact, plan, effort))
        return exact, plan

    def _least(self, rows: Ints, left: int, weights: Whole, plan: Plan, effort: Effort) -> Recursion[int]:
        sums: list[int] = (weights[rows] @ self._cells[rows]).tolist()
        effort.spend(5 * CALL * (3 + len(sums)))
        counts_pulls, after, choice = self._game.counts_pulls, _after(left), None
        best: float = min(sums)
        if counts_pulls and best:
            best = math.inf if left == ENDLESS else best * left
        for arm in sorted(range(len(sums) if left else 0), key=sums.__getitem__):
            if (loss := sums[arm] * counts_pulls) >= best:
                break
            if (parts := self._split(rows, arm)) is None:
                continue
            for part in parts:
                if len(part) > 1 and loss < best:
                    known = plan.get((part.tobytes(), after))
                    loss += known[0] if known else (yield self._least(part, after, weights, plan, effort))
            if loss < best:
                best, choice = loss, arm
        if len(plan) * (300 + 4 * len(rows)) > self._budget.strategy.cache_bytes / 2:
            raise OutOfTime  # The plan is needed whole, so the search ends with the bounds that it has.
        plan[rows.tobytes(), left] = int(best), choice
        return int(best)


def _after(left: int) -> int:
    return left - (left != ENDLESS)
