"""The dimensions at a scale."""

import math
from fractions import Fraction

import numpy as np

from banditdim.instances.wording import listed, quoted
from banditdim.solver.documents import witnesses
from banditdim.solver.figures import figure
from banditdim.solver.verify import limits
from banditdim.solver.verify.context import Bound, Context, Proved, lowest
from banditdim.solver.verify.faults import Rejected, check_same_length, require
from banditdim.solver.verify.rules import bitsets
from banditdim.solver.verify.rules.dimensions import NoShatteredSet
from banditdim.solver.verify.rules.scales import NoIndependentSet, Scales
from banditdim.solver.verify.table import Table


def _all_arms(table: Table) -> Bound:
    return Bound(table.width, "no arm can count twice")


def fat_shattering(context: Context, witness: witnesses.Thresholds) -> Proved:
    """At ε = 0, a cell at the threshold is low."""
    table = context.table
    epsilon = context.epsilon
    arms = table.columns_named(tuple(witness.thresholds))

    def side(rank: int, threshold: Fraction) -> str | None:
        above = table.as_given(table.reward(rank)) - threshold
        if abs(above) < epsilon:
            return None
        return "high" if above > 0 else "low"

    thresholds = witness.thresholds.values()
    patterns = {tuple(map(side, ranks, thresholds)) for ranks in table.ranks[:, arms].tolist()}
    whole = [pattern for pattern in patterns if None not in pattern]
    require(len(whole) == 2 ** len(arms), "a pattern of high and low does not occur")

    named = listed([f"{arm} at {figure(threshold)}" for arm, threshold in witness.thresholds.items()])
    lower = Bound(len(arms), f"each of the {len(whole)} patterns of high and low occurs on [{named}]")
    by_steps = context.upper_by_steps(lambda most: _no_larger_set(table, epsilon, math.floor(most) + 1))
    return Proved(lower, lowest(by_steps, _all_arms(table)))


def _no_larger_set(table: Table, epsilon: Fraction, size: int) -> NoShatteredSet:
    """A *cut* is an arm with a threshold, and stands for an arm of a 0/1 table.

    A threshold's high cells are at least 2ε above its highest low one, and above it. So it is enough to have
    a cut for each value as the highest low one; and of those with the same high cells, the last.
    """
    if table.count * table.width * min(table.count, len(table.all_ranks) - 1) > limits.CUT_BIT_LIMIT:
        raise Rejected("the table has too many thresholds for a proof")
    cells, denominator = table.whole_rewards()
    gap = max(1, math.ceil(2 * epsilon * denominator))
    sides = []
    cuts = []
    for arm, column in enumerate(cells.T):
        values, places = np.unique(column, return_inverse=True)
        first_high = values.searchsorted(values + gap).tolist()
        last_low_of = {high: low for low, high in enumerate(first_high) if high < len(values)}
        for high, low in last_low_of.items():
            sides.append((bitsets.set_of_marked(places <= low), bitsets.set_of_marked(places >= high)))
            cuts.append((arm, table.as_given(Fraction(values[low] + values[high], 2 * denominator))))
    return NoShatteredSet.at_start(sides, table.count, size, cuts)


def epsilon_eluder(context: Context, witness: witnesses.IndependentArms) -> Proved:
    table = context.table
    scale = witness.scale
    arms = table.columns_named(witness.arms)
    check_same_length(witness.arms, witness.pairs, '"arms" and "pairs"')
    require(scale >= context.epsilon, "the scale is below ε")
    for place, pair in enumerate(witness.pairs):
        one, other = (table.ranks[table.row(name), arms[: place + 1]].tolist() for name in pair)
        *earlier, own = (table.reward(a) - table.reward(b) for a, b in zip(one, other, strict=True))
        arm = quoted(witness.arms[place])
        require(abs(own) > scale, f"the pair of {arm} is no more than the scale apart on it")
        require(sum(each**2 for each in earlier) <= scale**2, f"the pair of {arm} is far apart before it")

    reason = (
        f"on each of [{listed(witness.arms)}], two functions differ by more than {figure(scale)} that are "
        "within that distance on the arms before it"
    )
    by_steps = context.upper_by_steps(lambda most: _no_longer_sequence(context, math.floor(most) + 1))
    return Proved(Bound(len(arms), reason), lowest(by_steps, _all_arms(table)))


def _no_longer_sequence(context: Context, length: int) -> NoIndependentSet:
    table = context.table
    if math.comb(table.count, 2) * table.width > limits.DIFFERENCE_LIMIT:
        raise Rejected("the table has too many pairs of functions for a proof")
    cells, denominator = table.whole_rewards()
    cells = (cells - cells.min()).T
    if (table.width + 2) * cells.max() ** 2 < 2**63:  # Then no sum of squares overflows.
        cells = cells.astype(np.int64)
    one, other = np.triu_indices(table.count, 1)
    sizes = np.ascontiguousarray(np.abs(cells[:, one] - cells[:, other]))
    all_scales = sorted(size for size in set(sizes.ravel().tolist()) if size > context.epsilon * denominator)
    scales = Scales(sizes, denominator, all_scales, range(len(all_scales)))
    # An arm that is another plus a constant can stand for it, and no sequence has both.
    first_with: dict[tuple[int, ...], int] = {}
    for arm, column in enumerate(cells):
        first_with.setdefault(tuple(column - column[0]), arm)
    return NoIndependentSet(scales, tuple(first_with.values()), min(length, table.width + 1))
