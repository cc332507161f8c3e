"""Every class up to symmetry, by rising number of rows."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.hunting.judging import MEASURE_STEPS, Judge, Tally, is_compiled
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.kernels import orderly
from banditdim.solver.kernels.running import Runner
from banditdim.solver.kernels.words import WORK
from banditdim.solver.search.budget import Effort

ROW_LIMIT, _IMAGE_CELLS, _LEVEL_BYTES = 2**16, 11_000_000, 200_000_000


def _moved_arms(scope: Scope) -> int:
    """All the arms are reordered if that table fits. With fewer, some orbits are tried more than once."""
    return max(
        k for k in range(1, scope.arms + 1) if k == 1 or math.factorial(k) * scope.rows <= _IMAGE_CELLS
    )


@lru_cache(1)
def _images(base: int, arms: int, moved: int) -> Ints:
    """For each order of the last arms, which change the early rows most, the image of each row."""
    places = base ** np.arange(arms, dtype=np.int32)
    orders = np.array([(*order, *range(moved, arms)) for order in permutations(range(moved))])
    images: Ints = places[orders] @ (np.arange(base**arms, dtype=np.int32) // places[:, None] % base)
    return images


@dataclass(frozen=True)
class Extension:
    """A job: try the classes that are one of the `parents` and one more row."""

    parents: Ints
    sees_rotations = False

    def run(self, judge: Judge) -> Ints:
        scope, (count, size) = judge.scope, self.parents.shape
        images = _images(len(scope.values), scope.arms, _moved_arms(scope))
        state = np.array([0, 0, 0, count, size, scope.rows, len(images), scope.swaps_labels])
        has, is_kept = np.zeros(scope.rows, np.int32), np.zeros((count, scope.rows), np.int32)
        stride = 4 * len(images) * (1 + size * scope.swaps_labels)
        runner = Runner(orderly.extend, stride, state, self.parents.astype(np.int32), images, has, is_kept)
        runner.run(Effort(math.inf, judge.budget))
        judge.tally.steps += int(state[WORK])
        places, rows = is_kept.nonzero()
        children = np.column_stack([self.parents[places], rows.astype(self.parents.dtype)])
        judge.count(children, np.full(len(children), size + 1))
        return children


class Enumeration:
    """All classes of up to `finished` rows have been tried. Outcomes must come back in their jobs' order."""

    def __init__(self, scope: Scope) -> None:
        self.finished, self.tally, self._scope = 0, Tally(), scope
        self.is_possible = scope.rows <= ROW_LIMIT
        self.lists_each_orbit_once = _moved_arms(scope) == scope.arms
        self._parents = np.zeros((1, 0), np.min_scalar_type(scope.rows - 1))
        self._given = self._taken = 0
        self._children: list[Ints] = []
        self._steps_a_parent = float(self._steps_a_class(1) * scope.rows)

    def steps_until(self, size: int) -> float:
        """An estimate for the classes that are left, up to so many rows."""
        if not self.is_possible:
            return math.inf
        scope = self._scope
        group, steps = math.factorial(_moved_arms(scope)) * (scope.rows if scope.swaps_labels else 1), 0
        for rows in range(self.finished + 1, size + 1):
            steps += -(-math.comb(scope.rows, rows) // group) * self._steps_a_class(rows)
            if steps > 10**18:
                return math.inf
        return steps

    def _steps_a_class(self, size: int) -> int:
        scope = self._scope
        orders = math.factorial(_moved_arms(scope)) * (size if scope.swaps_labels else 1)
        each = [size << scope.arms if is_compiled(scope, name) else MEASURE_STEPS for name in scope.measures]
        return 8 * orders + sum(each or [MEASURE_STEPS])

    def jobs(self, count: int, steps: int) -> list[Extension]:
        """Up to so many, of about so many steps each."""
        length = int(min(steps / self._steps_a_parent + 1, 2**21 // self._scope.rows))
        starts = range(self._given, len(self._parents), length)[:count]
        self._given = starts[-1] + length
        return [Extension(self._parents[start : start + length]) for start in starts]

    def take(self, job: Extension, tally: Tally, children: Ints) -> None:
        self.tally.add(tally)
        self._children.append(children)
        self._taken += len(job.parents)
        self._steps_a_parent = (self._steps_a_parent + tally.steps / len(job.parents)) / 2
        if self._taken == len(self._parents) and not tally.broken:
            self._parents, self._children = np.concatenate(self._children), []
            self.finished, self._given, self._taken = self.finished + 1, 0, 0
            self.is_possible = self._parents.nbytes <= _LEVEL_BYTES
