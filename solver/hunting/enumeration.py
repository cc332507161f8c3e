"""Every class up to symmetry, by rising number of rows."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import permutations

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.hunting.evaluation import MEASURE_STEPS, Evaluator, Tally
from banditdim.solver.hunting.quick_values import has_quick_value
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.kernels import orderly
from banditdim.solver.kernels.running import Runner
from banditdim.solver.search.budget import Effort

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
    """A job: try the classes that are one of the `parents` and one more row."""

    parents: Ints
    are_cyclic = False

    def run(self, evaluator: Evaluator) -> Ints:
        scope = evaluator.scope
        count, size = self.parents.shape
        symmetries = orderly.Symmetries(
            _images(len(scope.values), scope.arms, _moved_arms(scope)), scope.swaps_labels
        )
        is_member = np.zeros(scope.rows, bool)
        is_kept = np.zeros((count, scope.rows), bool)
        masks = 1 + size if scope.swaps_labels else 1
        data = (self.parents.astype(np.int32), symmetries, is_member, is_kept)
        runner = Runner(orderly.extend, data, 0, stride=4 * len(symmetries.images) * masks)
        runner.run(Effort(math.inf, evaluator.budget))
        evaluator.tally.steps += runner.work
        places, rows = is_kept.nonzero()
        children = np.column_stack([self.parents[places], rows.astype(self.parents.dtype)])
        evaluator.count(children, np.full(len(children), size + 1))
        return children


class Enumeration:
    """All classes of up to `finished` rows have been tried. Outcomes must come back in their jobs' order."""

    def __init__(self, scope: Scope) -> None:
        self.finished = 0
        self.tally = Tally()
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

    def _steps_a_class(self, size: int) -> int:
        scope = self._scope
        orders = math.factorial(_moved_arms(scope)) * (size if scope.swaps_labels else 1)
        measures = [
            size << scope.arms if has_quick_value(scope, name) else MEASURE_STEPS for name in scope.measures
        ]
        return 8 * orders + sum(measures or [MEASURE_STEPS])

    def jobs(self, count: int, steps: int) -> list[Extension]:
        """Up to so many, of about so many steps each."""
        length = int(min(steps / self._steps_a_parent + 1, _MOST_PAIRS_IN_A_JOB // self._scope.rows))
        starts = range(self._parents_given, len(self._parents), length)[:count]
        self._parents_given = starts[-1] + length
        return [Extension(self._parents[start : start + length]) for start in starts]

    def take(self, job: Extension, tally: Tally, children: Ints) -> None:
        self.tally.add(tally)
        self._children.append(children)
        self._parents_done += len(job.parents)
        self._steps_a_parent = (self._steps_a_parent + tally.steps / len(job.parents)) / 2
        if self._parents_done == len(self._parents) and not tally.broken:
            self._begin_next_size()

    def _begin_next_size(self) -> None:
        self.finished += 1
        self._parents = np.concatenate(self._children)
        self._children = []
        self._parents_given = 0
        self._parents_done = 0
        self.is_possible = self._parents.nbytes <= _MOST_BYTES_OF_A_LEVEL
