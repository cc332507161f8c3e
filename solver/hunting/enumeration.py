"""Every class up to symmetry, by rising number of rows."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import permutations

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.hunting.evaluation import MEASURE_STEPS, Evaluator, Tally
from banditdim.solver.hunting.quick_values import most_quick_rows, quick_steps
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.kernels import orderly
from banditdim.solver.kernels.running import Runner
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.strategy import Strategy

ROW_LIMIT = 2**16
_MOST_IMAGES = 11_000_000
_MOST_BYTES_OF_A_LEVEL = 200_000_000
_MOST_PAIRS_IN_A_JOB = 2**21


def _moved_arms(scope: Scope) -> int:
    """All the arms are reordered if that table fits. With fewer, some orbits are tried more than once."""
    moved = scope.arms
    while moved > 1 and math.factorial(moved) * scope.rows > _MOST_IMAGES:
        moved -= 1
    return moved


@lru_cache(1)
def _images(base: int, arms: int, moved: int) -> Ints:
    """For each order of the last arms, which change the early rows most, the image of each row."""
    places = base ** np.arange(arms, dtype=np.int32)
    orders = np.array([(*order, *range(moved, arms)) for order in permutations(range(moved))])
    digits = np.arange(base**arms, dtype=np.int32) // places[:, None] % base
    images: Ints = places[orders] @ digits
    return images


@dataclass(frozen=True)
class Extension:
    """A job: try the classes that are one of the `parents` and one more row, past those `tried` already."""

    parents: Ints
    tried: int = 0
    are_cyclic = False

    def run(self, evaluator: Evaluator) -> Ints:
        children, work = self.children(evaluator.scope, evaluator.budget)
        evaluator.tally.steps += work
        untried = children[self.tried :]
        evaluator.count(untried, np.full(len(untried), children.shape[1]))
        return children

    def children(self, scope: Scope, budget: Budget) -> tuple[Ints, int]:
        """And the work that it took to find them."""
        count, size = self.parents.shape
        symmetries = orderly.Symmetries(
            _images(len(scope.values), scope.arms, _moved_arms(scope)), scope.swaps_labels
        )
        is_member = np.zeros(scope.rows, bool)
        is_kept = np.zeros((count, scope.rows), bool)
        masks = 1 + size if scope.swaps_labels else 1
        data = (self.parents.astype(np.int32), symmetries, is_member, is_kept)
        runner = Runner(orderly.extend, data, 0, stride=4 * len(symmetries.images) * masks)
        runner.run(Effort(math.inf, budget))
        places, rows = is_kept.nonzero()
        return np.column_stack([self.parents[places], rows.astype(self.parents.dtype)]), runner.work


class Enumeration:
    """All classes of up to `finished` rows have been tried. Outcomes must come back in their jobs' order.

    The classes always come in one order. So the count in the `tally` says where an earlier hunt stopped.
    """

    def __init__(self, scope: Scope, tally: Tally, finished: int) -> None:
        self.finished = finished
        self.tally = tally
        self._to_skip = tally.counts.total()
        self._is_behind = self._to_skip > 0
        self._scope = scope
        self.is_possible = scope.rows <= ROW_LIMIT
        self.lists_each_orbit_once = _moved_arms(scope) == scope.arms
        self._parents = np.zeros((1, 0), np.min_scalar_type(scope.rows - 1))
        self._parents_given = 0
        self._parents_done = 0
        self._children: list[Ints] = []
        self._steps_a_parent = float(self._steps_a_class(1) * scope.rows)

    def steps_until(self, size: int) -> float:
        """An estimate for the classes that are left, up to so many rows."""
        if not self.is_possible:
            return math.inf
        scope = self._scope
        group_order = math.factorial(_moved_arms(scope)) * (scope.rows if scope.swaps_labels else 1)
        steps = 0
        for rows in range(self.finished + 1, size + 1):
            orbits = math.ceil(Fraction(math.comb(scope.rows, rows), group_order))
            steps += orbits * self._steps_a_class(rows)
            if steps > 10**18:
                return math.inf
        return steps

    @property
    def steps_of_next_job(self) -> float:
        """An estimate for the least that it can be: the classes of one parent."""
        return min(self._steps_a_parent, self.steps_until(self.finished + 1))

    def _steps_a_class(self, size: int) -> int:
        scope = self._scope
        orders = math.factorial(_moved_arms(scope)) * (size if scope.swaps_labels else 1)
        measures = [
            quick_steps(scope, each, size)
            if size <= most_quick_rows(scope, each, Strategy())
            else MEASURE_STEPS
            for each in scope.question.quantities
        ]
        return 8 * orders + sum(measures or [MEASURE_STEPS])

    def catch_up(self, budget: Budget) -> None:
        """List the classes that an earlier hunt tried, without trying them, outside the time limit."""
        if not self._is_behind:
            return
        self._is_behind = False
        length = _MOST_PAIRS_IN_A_JOB // self._scope.rows
        with budget.clock.paused():
            unhurried = Budget(stop=budget.stop, strategy=budget.strategy)
            while self._to_skip > 0 and self.is_possible:
                job = Extension(self._parents[self._parents_done :][:length])
                children, _ = job.children(self._scope, unhurried)
                if len(children) <= self._to_skip:
                    self._to_skip -= len(children)
                    self._parents_given += len(job.parents)
                    self._keep(job, children)
                elif length > 1:
                    length //= 2
                else:  # The next job starts within this parent's children.
                    return

    def jobs(self, count: int, steps: int) -> list[Extension]:
        """Up to so many, of about so many steps each."""
        if not self.is_possible or self.finished == self._scope.functions:
            return []
        length = int(min(steps / self._steps_a_parent + 1, _MOST_PAIRS_IN_A_JOB // self._scope.rows))
        count = math.ceil(count * min(1, steps / self._steps_a_parent))  # One parent may be more than a job.
        starts = range(self._parents_given, len(self._parents), length)[:count]
        self._parents_given = starts[-1] + length
        jobs = [Extension(self._parents[start : start + length]) for start in starts]
        jobs[0] = Extension(jobs[0].parents, self._to_skip)
        self._to_skip = 0
        return jobs

    def take(self, job: Extension, tally: Tally, children: Ints) -> None:
        self.tally.add(tally)
        self._steps_a_parent = (self._steps_a_parent + tally.steps / len(job.parents)) / 2
        self._keep(job, children)

    def _keep(self, job: Extension, children: Ints) -> None:
        self._children.append(children)
        self._parents_done += len(job.parents)
        if self._parents_done < len(self._parents) or self.tally.broken:
            return
        self._parents = np.concatenate(self._children)
        self.finished = max(self.finished, self._parents.shape[1])
        self._children = []
        self._parents_given = 0
        self._parents_done = 0
        self.is_possible = self._parents.nbytes <= _MOST_BYTES_OF_A_LEVEL
