"""Measures of many small classes at once, by two kernels: one for few arms of 0/1 cells, one for few rows."""

import math
from bisect import bisect_left
from fractions import Fraction
from functools import lru_cache

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.numbers import Tolerance
from banditdim.solver.conjecture.formula import Quantity
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.kernels import few_arms, few_rows
from banditdim.solver.kernels.running import Runner
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.strategy import Strategy

_FOR_FEW_ARMS = {
    # On a 0/1 table the first reply of 1 ends the search, so six measures come from one cover.
    "zero-teaching": few_arms.Method.COVER,
    "level-set-teaching": few_arms.Method.COVER,
    "portfolio": few_arms.Method.COVER,
    "max-queries": few_arms.Method.COVER,
    "adaptive-level-set-teaching": few_arms.Method.COVER,
    "query-complexity": few_arms.Method.COVER,
    "vc": few_arms.Method.VC,
    "star": few_arms.Method.STAR,
    "eluder": few_arms.Method.ELUDER,
    "disagreement": few_arms.Method.DISAGREEMENT,
    "teaching": few_arms.Method.TEACHING,
    "recursive-teaching": few_arms.Method.RECURSIVE_TEACHING,
    "extended-teaching": few_arms.Method.EXTENDED_TEACHING,
    "littlestone": few_arms.Method.LITTLESTONE,
    "membership-queries": few_arms.Method.MEMBERSHIP_QUERIES,
}
_FOR_FEW_ROWS = {
    "level-set-teaching": few_rows.Method.COVER,
    "portfolio": few_rows.Method.COVER,
    "max-queries": few_rows.Method.PULLING_TREE,
    "adaptive-level-set-teaching": few_rows.Method.PULLING_TREE,
    "query-complexity": few_rows.Method.NAMING_TREE,
    "membership-queries": few_rows.Method.IDENTIFYING_TREE,
    "haystack": few_rows.Method.HAYSTACK,
    "level-set-volume": few_rows.Method.VOLUME,
    # Every arm is good for a row of zeros, so such a row changes no volume.
    "maximin-volume": few_rows.Method.VOLUME,
}
_BY_LEVELS = ("level-set-teaching", "adaptive-level-set-teaching")
_TREES = (few_arms.Method.LITTLESTONE, few_arms.Method.MEMBERSHIP_QUERIES)

_TABLE_BITS = 16
"""The first kernel's table has an entry for each set of arms; and for trees, for each labelling of it too."""
_MOST_VALUES = 16
_CACHE_SLOTS = 4096


def _has_few_arms(scope: Scope, quantity: Quantity) -> bool:
    method = _FOR_FEW_ARMS.get(quantity.measure)
    if method is None or not scope.is_binary:
        return False
    are_zeros_good = _tolerance(scope, quantity).floor(Fraction(1)) <= 0
    return not are_zeros_good and _table_bits(method, scope.arms) <= _TABLE_BITS


def _tolerance(scope: Scope, quantity: Quantity) -> Tolerance:
    takes_one = "epsilon" in MEASURES[quantity.measure].takes
    return scope.parameters_of(quantity).tolerance if takes_one else Tolerance()


def _table_bits(method: few_arms.Method, arms: int) -> int:
    return 2 * arms if method in _TREES else arms


def most_quick_rows(scope: Scope, quantity: Quantity, strategy: Strategy) -> int:
    """The largest class that a kernel takes; 0 if neither has this measure."""
    if _has_few_arms(scope, quantity):
        return scope.rows
    if (
        quantity.measure not in _FOR_FEW_ROWS
        or scope.arms > few_rows.MOST_ARMS
        or len(scope.values) > _MOST_VALUES
    ):
        return 0
    return strategy.few_haystack_rows if quantity.measure == "haystack" else few_rows.MOST_ROWS


def quick_steps(scope: Scope, quantity: Quantity, size: int) -> int:
    """About what a kernel takes on a class of so many rows."""
    if _has_few_arms(scope, quantity):
        return size << scope.arms
    return 4 << size if quantity.measure == "haystack" else 30 * size * scope.arms * len(scope.values)


def quick_values(
    scope: Scope,
    quantity: Quantity,
    classes: Ints,
    sizes: Ints,
    budget: Budget,
    threshold: int | None = None,
    are_cyclic: bool = False,
) -> tuple[Ints, int]:
    """A numerator and a denominator for each class, both 0 where no kernel serves; and then the work.

    With a `threshold`, a value may only be on the right side of it.
    """
    fractions = np.zeros((len(classes), 2), np.int64)
    fit = np.flatnonzero((sizes > 0) & (sizes <= most_quick_rows(scope, quantity, budget.strategy)))
    if len(fit) == 0:
        return fractions, 0
    own_sizes = sizes[fit].astype(np.int64)
    own = classes[fit, : own_sizes.max()]
    if _has_few_arms(scope, quantity):
        fractions[fit], work = _of_few_arms(scope, quantity, own, own_sizes, budget, threshold, are_cyclic)
    else:
        fractions[fit], work = _of_few_rows(scope, quantity, own, own_sizes, budget)
    fractions[fractions[:, 1] == 0] = 0
    return fractions, work


def _of_few_arms(
    scope: Scope,
    quantity: Quantity,
    classes: Ints,
    sizes: Ints,
    budget: Budget,
    threshold: int | None,
    are_cyclic: bool,
) -> tuple[Ints, int]:
    method = _FOR_FEW_ARMS[quantity.measure]
    arms = scope.arms
    stride = int(sizes.max()) << arms
    work_limit = min(budget.strategy.steps_on_few_arms, 1000 * stride)
    question = few_arms.Question(
        method, arms, few_arms.UNKNOWN if threshold is None else threshold, work_limit
    )
    values = np.full(len(classes), few_arms.UNKNOWN)
    batch = few_arms.Classes(np.ascontiguousarray(classes, np.int32), sizes, values)
    # If a class is closed under rotations, one set of arms stands for all its rotations.
    up_to_rotation = are_cyclic and method in (few_arms.Method.VC, few_arms.Method.STAR)
    scratch = few_arms.Scratch(
        rows=np.zeros(classes.shape[1], np.int32),
        counts=np.zeros(1 << arms, np.int32),
        table=np.zeros((1 << _table_bits(method, arms)) + arms, np.int32),
    )
    runner = Runner(
        few_arms.evaluate, (question, batch, sets_of_arms(arms, up_to_rotation), scratch), 0, stride
    )
    runner.run(Effort(math.inf, budget))
    denominators = np.where(values == few_arms.UNKNOWN, 0, few_arms.UNIT)
    if quantity.measure == "query-complexity":  # The cover's last arm is named, not pulled.
        values -= few_arms.UNIT
    return np.column_stack([values, denominators]), runner.work


@lru_cache(4)
def sets_of_arms(arms: int, up_to_rotation: bool) -> few_arms.ArmSets:
    sets = np.arange(1 << arms)
    if up_to_rotation:
        turns = np.arange(arms)
        rotations = ((sets[:, None] << turns) | (sets[:, None] >> (arms - turns))) % (1 << arms)
        sets = np.unique(rotations.min(axis=1))
    sizes = np.bitwise_count(sets)
    starts = np.sort(sizes).searchsorted(np.arange(arms + 2))
    return few_arms.ArmSets(sets[sizes.argsort(kind="stable")], starts)


def _of_few_rows(
    scope: Scope, quantity: Quantity, classes: Ints, sizes: Ints, budget: Budget
) -> tuple[Ints, int]:
    def zeros(*shape: int) -> Ints:
        return np.zeros(shape, np.int64)

    arms = scope.arms
    base = len(scope.values)
    tolerance = _tolerance(scope, quantity)
    floors = np.array([bisect_left(scope.values, tolerance.floor(value)) for value in scope.values], np.int64)
    method = _FOR_FEW_ROWS[quantity.measure]
    question = few_rows.Question(
        method, quantity.measure in _BY_LEVELS, arms, floors, budget.strategy.steps_on_few_rows
    )
    batch = few_rows.Classes(
        np.ascontiguousarray(classes, np.int64), sizes, zeros(len(sizes)), zeros(len(sizes))
    )
    most = int(sizes.max())
    scratch = few_rows.Scratch(
        sets=few_rows.Sets(zeros(arms, base), zeros(base), zeros(arms), zeros(arms, base), zeros(arms)),
        stack=few_rows.Stack(zeros(arms + 1), zeros(arms + 1), zeros(arms + 1)),
        cache=few_rows.Cache(zeros(1), *zeros(4, _CACHE_SLOTS)),
        tableau=zeros(arms + 1, most + 1),
        variables=zeros(most + arms),
    )
    stride = min(budget.strategy.steps_on_few_rows, quick_steps(scope, quantity, most))
    runner = Runner(few_rows.evaluate, (question, batch, scratch), 0, stride)
    runner.run(Effort(math.inf, budget))
    return np.column_stack([batch.numerators, batch.denominators]), runner.work
