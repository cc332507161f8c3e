"""A ceiling on vc, kept up to date as classes grow. It is far quicker than working vc out for each offer."""

import math

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.hunting.quick_values import sets_of_arms
from banditdim.solver.hunting.scope import Scope

_MOST_ARMS = 16
_MOST_PATTERNS = 64
_MOST_CELLS = 10_000_000


class Shattering:
    """For each class and each set of one arm more than the ceiling: its patterns, as the bits of a word."""

    @staticmethod
    def fits(scope: Scope, ceiling: int, orbits: Ints) -> bool:
        size = ceiling + 1
        if scope.arms > _MOST_ARMS or size > scope.arms or 2**size > _MOST_PATTERNS:
            return False
        return bool(math.comb(scope.arms, size) * orbits.size <= _MOST_CELLS)

    def __init__(self, scope: Scope, ceiling: int, orbits: Ints, classes: int, are_cyclic: bool) -> None:
        size = ceiling + 1
        arm_sets = sets_of_arms(scope.arms, up_to_rotation=are_cyclic)
        is_member = scope.digits(arm_sets.sets[arm_sets.starts[size] : arm_sets.starts[size + 1]])
        worth = is_member * 2.0 ** (is_member.cumsum(axis=1) - 1)
        patterns = (scope.digits(orbits) @ worth.T).astype(np.uint64)
        self._of_orbit = np.bitwise_or.reduce(np.uint64(1) << patterns, axis=1)
        self._all = np.uint64(2**2**size - 1)
        self._of_class = np.zeros((classes, len(is_member)), np.uint64)
        self.steps_to_start: int = 4 * patterns.size
        self.steps_of_an_offer: int = 2 * self._of_class.size

    def allows(self, offered: Ints) -> Bools:
        """For each class, whether its offered orbit leaves every set without some pattern."""
        return np.asarray(((self._of_class | self._of_orbit[offered]) != self._all).all(axis=1))

    def add(self, offered: Ints, is_taken: Bools) -> None:
        self._of_class[is_taken] |= self._of_orbit[offered[is_taken]]
