"""No longer independent sequence, at any scale in a range.

A *scale* d is a difference above ε between two cells of an arm. An arm is independent of the earlier ones at
d if some pair of rows is *far* apart on it, by d or more, and *near* on those: the sum of the squares is
below d². A sequence that is independent at some ε′ ≥ ε is so at the first scale above ε′.

For a range of scales, far is by the least of them and near by the largest. Any part of a sequence is one too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from banditdim.instances.arrays import Bools, Whole
from banditdim.solver.documents import steps
from banditdim.solver.verify.faults import Rejected


@dataclass(frozen=True)
class Scales:
    """Those at the `places` in the rising list of `all_scales`.

    `sizes` has the differences, by arm and pair.
    """

    sizes: Whole = field(compare=False, repr=False)
    denominator: int
    all_scales: Sequence[int] = field(compare=False, repr=False)
    places: range

    @cached_property
    def limit(self) -> int:
        return self.all_scales[self.places[-1]] ** 2 if self.places else 0

    @cached_property
    def is_far(self) -> Bools:
        if not self.places:
            return np.zeros(self.sizes.shape, bool)
        return np.asarray(self.sizes >= self.all_scales[self.places[0]])

    @cached_property
    def costs(self) -> Whole:
        """The squares. One above the limit rules a pair out no more than one at it does."""
        return np.asarray(np.minimum(self.sizes**2, self.limit))

    def can_join(self, arm: int, ordered: Sequence[int]) -> bool:
        """Whether arms that have an order still have one with this arm.

        The arms that can come last may be put there, since fewer arms before them do no harm.
        """
        left = np.array([*ordered, arm])
        while arm in left:
            costs = self.costs[left]
            is_near_elsewhere = costs.sum(axis=0) - costs < self.limit
            can_be_last = (self.is_far[left] & is_near_elsewhere).any(axis=1)
            if not can_be_last.any():
                return False
            left = left[~can_be_last]
        return True


@dataclass(frozen=True, slots=True)
class NoIndependentSet:
    """At none of the `scales` has a sequence the `taken` arms and `more` of those that are `offered`."""

    scales: Scales
    offered: tuple[int, ...]
    more: int
    taken: tuple[int, ...] = ()

    def joined_by(self, arm: int) -> "NoIndependentSet | None":
        """The claim with one more arm taken, and none offered yet; or None if they have no order."""
        if not self.scales.can_join(arm, self.taken):
            return None
        return NoIndependentSet(self.scales, (), self.more - 1, (*self.taken, arm))

    def room(self, arms: Sequence[int]) -> int:
        """The most of these arms that could join.

        The last arm's pair is near on all the others, and so on as many of its cheapest. That last arm is
        either one of these, or a taken one.
        """
        if len(arms) < self.more:
            return len(arms)
        scales = self.scales
        taken = list(self.taken)
        sums = scales.costs[taken].sum(axis=0)
        dearest_far = (scales.costs[taken] * scales.is_far[taken]).max(axis=0, initial=0)
        if_taken_is_last = self._fitting(arms, sums - dearest_far, dearest_far > 0)
        if_one_of_these_is_last = 1 + self._fitting(
            arms, sums, np.asarray(scales.is_far[list(arms)].any(axis=0))
        )
        return min(len(arms), max(if_taken_is_last, if_one_of_these_is_last))

    def _fitting(self, arms: Sequence[int], spent: Whole, counts: Bools) -> int:
        """The most arms on which a pair that counts stays near, beside what it has spent; or else −1."""
        pairs = np.flatnonzero(counts & (spent < self.scales.limit))
        cheapest = np.sort(self.scales.costs[np.ix_(np.array(arms, np.intp), pairs)], axis=0).cumsum(axis=0)
        return int((spent[pairs] + cheapest < self.scales.limit).sum(axis=0).max(initial=-1))


def split_range(claim: NoIndependentSet, step: steps.Range) -> list[NoIndependentSet]:
    places = claim.scales.places
    if step.at not in places[:-1]:
        raise Rejected("a part of the range of scales is empty")
    parts = (range(places.start, step.at + 1), range(step.at + 1, places.stop))
    return [replace(claim, scales=replace(claim.scales, places=part)) for part in parts]
