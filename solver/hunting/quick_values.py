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
from banditdim.solver.kernels import small_classes as on_bits
from banditdim.solver.kernels import tiny_classes as on_rows
from banditdim.solver.kernels.running import Runner
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.search.budget import Budget, Effort

_ON_BITS = {
    # On a 0/1 table the first reply of 1 ends the search, so six measures come from one cover.
    "zero-teaching": on_bits.Method.COVER,
    "level-set-teaching": on_bits.Method.COVER,
    "portfolio": on_bits.Method.COVER,
    "max-queries": on_bits.Method.COVER,
    "adaptive-level-set-teaching": on_bits.Method.COVER,
    "query-complexity": on_bits.Method.COVER,
    "vc": on_bits.Method.VC,
    "star": on_bits.Method.STAR,
    "eluder": on_bits.Method.ELUDER,
    "disagreement": on_bits.Method.DISAGREEMENT,
    "teaching": on_bits.Method.TEACHING,
    "recursive-teaching": on_bits.Method.RECURSIVE_TEACHING,
    "extended-teaching": on_bits.Method.EXTENDED_TEACHING,
    "littlestone": on_bits.Method.LITTLESTONE,
    "membership-queries": on_bits.Method.MEMBERSHIP_QUERIES,
}
_ON_ROWS = {
    "level-set-teaching": on_rows.Method.COVER,
    "portfolio": on_rows.Method.COVER,
    "max-queries": on_rows.Method.PULLING_TREE,
    "adaptive-level-set-teaching": on_rows.Method.PULLING_TREE,
    "query-complexity": on_rows.Method.NAMING_TREE,
    "membership-queries": on_rows.Method.IDENTIFYING_TREE,
    "haystack": on_rows.Method.HAYSTACK,
    "level-set-volume": on_rows.Method.VOLUME,
    # Every arm is good for a row of zeros, so such a row changes no volume.
    "maximin-volume": on_rows.Method.VOLUME,
}
_BY_LEVELS = ("level-set-teaching", "adaptive-level-set-teaching")
_TREES = (on_bits.Method.LITTLESTONE, on_bits.Method.MEMBERSHIP_QUERIES)

_TABLE_BITS = 16
"""The first kernel's table has an entry for each set of arms; and for trees, for each labelling of it too."""
_MOST_STEPS_ON_BITS = 50_000_000
_MOST_STEPS_ON_ROWS = 4_000_000
"""Past this an ordinary measure, with its pruning, is mostly quicker."""
_MOST_HAYSTACK_ROWS = 19
_MOST_VALUES = 16
_CACHE_SLOTS = 4096


def _is_on_bits(scope: Scope, quantity: Quantity) -> bool:
    method = _ON_BITS.get(quantity.measure)
    if method is None or not scope.is_binary:
        return False
    are_zeros_good = _tolerance(scope, quantity).floor(Fraction(1)) <= 0
    return not are_zeros_good and _table_bits(method, scope.arms) <= _TABLE_BITS


def _tolerance(scope: Scope, quantity: Quantity) -> Tolerance:
    takes_one = "epsilon" in MEASURES[quantity.measure].takes
    return scope.parameters_of(quantity).tolerance if takes_one else Tolerance()


def _table_bits(method: on_bits.Method, arms: int) -> int:
    return 2 * arms if method in _TREES else arms


def most_quick_rows(scope: Scope, quantity: Quantity) -> int:
    """The largest class that a kernel takes; 0 if neither has this measure."""
    if _is_on_bits(scope, quantity):
        return scope.rows
    if quantity.measure not in _ON_ROWS or scope.arms > on_rows.MOST_ARMS or len(scope.values) > _MOST_VALUES:
        return 0
    return _MOST_HAYSTACK_ROWS if quantity.measure == "haystack" else on_rows.MOST_ROWS


def quick_steps(scope: Scope, quantity: Quantity, size: int) -> int:
    """About what a kernel takes on a class of so many rows."""
    if _is_on_bits(scope, quantity):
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
    fit = np.flatnonzero((sizes > 0) & (sizes <= most_quick_rows(scope, quantity)))
    if len(fit) == 0:
        return fractions, 0
    own_sizes = sizes[fit].astype(np.int64)
    own = classes[fit, : own_sizes.max()]
    if _is_on_bits(scope, quantity):
        fractions[fit], work = _by_bits(scope, quantity, own, own_sizes, budget, threshold, are_cyclic)
    else:
        fractions[fit], work = _by_rows(scope, quantity, own, own_sizes, budget)
    fractions[fractions[:, 1] == 0] = 0
    return fractions, work


def _by_bits(
    scope: Scope,
    quantity: Quantity,
    classes: Ints,
    sizes: Ints,
    budget: Budget,
    threshold: int | None,
    are_cyclic: bool,
) -> tuple[Ints, int]:
    method = _ON_BITS[quantity.measure]
    arms = scope.arms
    stride = int(sizes.max()) << arms
    patience = min(_MOST_STEPS_ON_BITS, 1000 * stride)
    question = on_bits.Question(method, arms, on_bits.UNKNOWN if threshold is None else threshold, patience)
    values = np.full(len(classes), on_bits.UNKNOWN)
    batch = on_bits.Classes(np.ascontiguousarray(classes, np.int32), sizes, values)
    # If a class is closed under rotations, one set of arms stands for all its rotations.
    up_to_rotation = are_cyclic and method in (on_bits.Method.VC, on_bits.Method.STAR)
    scratch = on_bits.Scratch(
        rows=np.zeros(classes.shape[1], np.int32),
        counts=np.zeros(1 << arms, np.int32),
        table=np.zeros((1 << _table_bits(method, arms)) + arms, np.int32),
    )
    runner = Runner(
        on_bits.evaluate, (question, batch, sets_of_arms(arms, up_to_rotation), scratch), 0, stride
    )
    runner.run(Effort(math.inf, budget))
    denominators = np.where(values == on_bits.UNKNOWN, 0, on_bits.UNIT)
    if quantity.measure == "query-complexity":  # The cover's last arm is named, not pulled.
        values -= on_bits.UNIT
    return np.column_stack([values, denominators]), runner.work


@lru_cache(4)
def sets_of_arms(arms: int, up_to_rotation: bool) -> on_bits.ArmSets:
    sets = np.arange(1 << arms)
    if up_to_rotation:
        turns = np.arange(arms)
        rotations = ((sets[:, None] << turns) | (sets[:, None] >> (arms - turns))) % (1 << arms)
        sets = np.unique(rotations.min(axis=1))
    sizes = np.bitwise_count(sets)
    starts = np.sort(sizes).searchsorted(np.arange(arms + 2))
    return on_bits.ArmSets(sets[sizes.argsort(kind="stable")], starts)


def _by_rows(
    scope: Scope, quantity: Quantity, classes: Ints, sizes: Ints, budget: Budget
) -> tuple[Ints, int]:
    def zeros(*shape: int) -> Ints:
        return np.zeros(shape, np.int64)

    arms = scope.arms
    base = len(scope.values)
    tolerance = _tolerance(scope, quantity)
    floors = np.array([bisect_left(scope.values, tolerance.floor(value)) for value in scope.values], np.int64)
    method = _ON_ROWS[quantity.measure]
    question = on_rows.Question(method, quantity.measure in _BY_LEVELS, arms, floors, _MOST_STEPS_ON_ROWS)
    batch = on_rows.Classes(
        np.ascontiguousarray(classes, np.int64), sizes, zeros(len(sizes)), zeros(len(sizes))
    )
    most = int(sizes.max())
    scratch = on_rows.Scratch(
        sets=on_rows.Sets(zeros(arms, base), zeros(base), zeros(arms), zeros(arms, base), zeros(arms)),
        stack=on_rows.Stack(zeros(arms + 1), zeros(arms + 1), zeros(arms + 1)),
        cache=on_rows.Cache(zeros(1), *zeros(4, _CACHE_SLOTS)),
        tableau=zeros(arms + 1, most + 1),
        variables=zeros(most + arms),
    )
    stride = min(_MOST_STEPS_ON_ROWS, quick_steps(scope, quantity, most))
    runner = Runner(on_rows.evaluate, (question, batch, scratch), 0, stride)
    runner.run(Effort(math.inf, budget))
    return np.column_stack([batch.numerators, batch.denominators]), runner.work
