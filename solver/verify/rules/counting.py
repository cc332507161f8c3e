"""A lower bound, by counting, on what any tree loses on some rows against a prior.

Say that an arm *serves* a row if it loses nothing there. Suppose that no arm serves more than h of the rows,
or leaves those that it does not serve in more than b parts. Then at most b^(t−1) nodes at pull t hold a row
that has not been served yet, and so at most h·b^(t−1) rows are first served there. Each earlier pull loses at
least the gap, and the sum is least if the heaviest rows are served first.

If only the answer counts, b has to count all the parts. A tree of p pulls then has at most b^p answers, which
serve at most h·b^p rows. On fewer rows neither h nor b is larger, so the same counts bound each part too.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from banditdim.instances.arrays import Ints, Whole


@dataclass(frozen=True)
class Counts:
    """h, b, and the gap."""

    served: int
    parts: int
    gap: int
    counts_every_pull: bool
    ends_at_a_good_pull: bool

    def least_losses(self, rows: int, pulls: int | None) -> list[int]:
        """For each of so many rows, the heaviest first. None stands for any number of pulls."""
        if not self.counts_every_pull and not self.ends_at_a_good_pull:
            assert pulls is not None
            answered = self.served * self.parts ** min(pulls, rows)
            return [0 if place < answered else self.gap for place in range(rows)]
        losses: list[int] = []
        misses = 0
        while len(losses) < rows:
            first_served_here = self.served * self.parts**misses
            losses += [self._loss_after(misses, pulls)] * min(first_served_here, rows - len(losses))
            misses += 1
        return losses

    def _loss_after(self, misses: int, pulls: int | None) -> int:
        if pulls is None:
            return self.gap * misses
        if self.counts_every_pull:
            return self.gap * min(misses, pulls)
        return 0 if misses <= pulls else self.gap  # The answer is one more chance.

    def bound(self, weights: Sequence[int], pulls: int | None) -> int:
        losses = self.least_losses(len(weights), pulls)
        return sum(weight * loss for weight, loss in zip(sorted(weights, reverse=True), losses, strict=True))


def places_in_parts(replies: Ints, is_counted: Whole) -> Ints:
    """For each counted cell, how many counted cells above it have its reply; for the others, −1."""
    order = np.lexsort((~is_counted, replies), axis=0)
    ordered = np.take_along_axis(replies, order, axis=0)
    numbers = np.arange(len(replies))[:, None]
    starts_a_part = np.ones(replies.shape, bool)
    starts_a_part[1:] = ordered[1:] != ordered[:-1]
    start_of_part = np.maximum.accumulate(np.where(starts_a_part, numbers, 0), axis=0)
    places = np.empty(replies.shape, np.int64)
    np.put_along_axis(places, order, numbers - start_of_part, axis=0)
    return np.where(is_counted, places, -1)


def huffman_cost(weights: list[int], branches: int) -> int:
    """The least sum of weight × depth, in a tree with a leaf for each weight and so many branches."""
    if len(weights) <= 1:
        return 0
    # Leaves with no weight fill up the deepest node.
    heap = sorted(weights + [0] * ((1 - len(weights)) % (branches - 1)))
    total = 0
    while len(heap) > 1:
        merged = sum(heapq.heappop(heap) for _ in range(branches))
        heapq.heappush(heap, merged)
        total += merged
    return total
