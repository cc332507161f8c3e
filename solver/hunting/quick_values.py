"""Measures of many small 0/1 classes at once, by a kernel."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.kernels import small_classes as kernel
from banditdim.solver.kernels.running import Runner
from banditdim.solver.kernels.small_classes import UNIT, UNKNOWN, Method
from banditdim.solver.search.budget import Budget, Effort

_METHODS = {
    # On a 0/1 table the first reply of 1 ends the search, so six measures come from one cover.
    "zero-teaching": Method.COVER,
    "level-set-teaching": Method.COVER,
    "portfolio": Method.COVER,
    "max-queries": Method.COVER,
    "adaptive-level-set-teaching": Method.COVER,
    "query-complexity": Method.COVER,
    "vc": Method.VC,
    "star": Method.STAR,
    "eluder": Method.ELUDER,
    "disagreement": Method.DISAGREEMENT,
    "teaching": Method.TEACHING,
    "recursive-teaching": Method.RECURSIVE_TEACHING,
    "extended-teaching": Method.EXTENDED_TEACHING,
    "littlestone": Method.LITTLESTONE,
    "membership-queries": Method.MEMBERSHIP_QUERIES,
}
_TREES = (Method.LITTLESTONE, Method.MEMBERSHIP_QUERIES)
_TABLE_BITS = 16
"""The kernel's table has an entry for each set of arms; and for trees, for each labelling of it too."""
_MOST_STEPS_FOR_A_CLASS = 50_000_000


def has_quick_value(scope: Scope, name: str) -> bool:
    if name not in _METHODS or not scope.is_binary:
        return False
    are_zeros_good = scope.parameters.tolerance.floor(Fraction(1)) <= 0
    if _METHODS[name] is Method.COVER and are_zeros_good:
        return False
    return _table_bits(_METHODS[name], scope.arms) <= _TABLE_BITS


def _table_bits(method: Method, arms: int) -> int:
    return 2 * arms if method in _TREES else arms


def quick_values(
    scope: Scope, name: str, classes: Ints, sizes: Ints, budget: Budget, threshold: int, are_cyclic: bool
) -> tuple[Ints, int]:
    """In parts of UNIT, and UNKNOWN where the ordinary measure must serve; then the work that they took."""
    method = _METHODS[name]
    arms = scope.arms
    stride = int(sizes.max(initial=1)) << arms
    question = kernel.Question(method, arms, threshold, patience=min(_MOST_STEPS_FOR_A_CLASS, 1000 * stride))
    values = np.full(len(classes), UNKNOWN)
    batch = kernel.Classes(np.ascontiguousarray(classes, np.int32), sizes.astype(np.int64), values)
    # If a class is closed under rotations, one set of arms stands for all its rotations.
    arm_sets = _arm_sets(arms, up_to_rotation=are_cyclic and method in (Method.VC, Method.STAR))
    scratch = kernel.Scratch(
        rows=np.zeros(classes.shape[1], np.int32),
        counts=np.zeros(1 << arms, np.int32),
        table=np.zeros((1 << _table_bits(method, arms)) + arms, np.int32),
    )
    runner = Runner(kernel.evaluate, (question, batch, arm_sets, scratch), 0, stride)
    runner.run(Effort(math.inf, budget))
    if name == "query-complexity":  # The cover's last arm is named, not pulled.
        values[values > 0] -= UNIT
    return values, runner.work


@lru_cache(4)
def _arm_sets(arms: int, up_to_rotation: bool) -> kernel.ArmSets:
    sets = np.arange(1 << arms)
    if up_to_rotation:
        turns = np.arange(arms)
        rotations = ((sets[:, None] << turns) | (sets[:, None] >> (arms - turns))) % (1 << arms)
        sets = np.unique(rotations.min(axis=1))
    sizes = np.bitwise_count(sets)
    starts = np.sort(sizes).searchsorted(np.arange(arms + 2))
    return kernel.ArmSets(sets[sizes.argsort(kind="stable")], starts)
