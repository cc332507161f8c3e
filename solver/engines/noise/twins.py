"""Rows that can trade places: swapping two twins, and some pairs of arms, leaves the table as it was.

Some worst prior gives twins equal weights. So a game needs only one row for each class of twins, and a
learner stands for the even mixture of its images under the swaps.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from banditdim.instances.arrays import Floats, Ints, Whole
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.weights import Weights, weights_of

Swap: TypeAlias = tuple[tuple[int, int], ...]
"""Pairs of arms."""


@dataclass(frozen=True, eq=False)
class Twins:
    classes: list[list[int]]
    swaps: tuple[Swap, ...] = ()
    """One for each row but the first of its class."""

    @cached_property
    def multiple(self) -> int:
        """A common multiple of the classes' sizes."""
        return math.lcm(*map(len, self.classes))

    def on_rows(self, prior: Weights) -> Weights:
        """Each class's weight, shared evenly."""
        shared = {
            row: weight * self.multiple // len(self.classes[place])
            for place, weight in prior.items()
            for row in self.classes[place]
        }
        return weights_of(shared, shared.values())

    def on_classes(self, prior: Weights) -> Weights:
        totals = [sum(prior.get(row, 0) for row in rows) for rows in self.classes]
        return weights_of(range(len(totals)), totals)

    def means(self, losses: Floats) -> Floats:
        return np.array([losses[rows].mean() for rows in self.classes])

    def whole_means(self, losses: Whole) -> Whole:
        """Each class's mean, times the `multiple`."""
        return np.array([losses[rows].sum() * (self.multiple // len(rows)) for rows in self.classes], object)

    def sort(self, states: Ints) -> None:
        """Put the twins' entries in order, so that a state and its images become one."""
        for rows in self.classes:
            if len(rows) > 1:
                states[..., rows] = np.sort(states[..., rows], axis=-1)


def twins_of(cells: Whole, prior: Weights | None, budget: Budget) -> Twins:
    """Under a given prior, twins also have equal weights."""
    if cells.size > budget.strategy.twin_cells:
        return Twins([[row] for row in range(len(cells))])
    classes: list[list[int]] = []
    swaps = []
    for row in range(len(cells)):
        budget.check()
        for rows in classes:
            is_as_likely = prior is None or prior.get(row) == prior.get(rows[0])
            if is_as_likely and (swap := _swap_for(cells, rows[0], row)):
                rows.append(row)
                swaps.append(swap)
                break
        else:
            classes.append([row])
    return Twins(classes, tuple(swaps))


def _swap_for(cells: Whole, one: int, other: int) -> Swap | None:
    """The arms on which one row is higher have to match those on which the other is."""
    higher = np.flatnonzero(cells[one] > cells[other]).tolist()
    lower = np.flatnonzero(cells[one] < cells[other]).tolist()
    if sorted(cells[one, higher]) != sorted(cells[other, lower]):
        return None
    swapped = np.arange(len(cells))
    swapped[[one, other]] = other, one
    higher.sort(key=lambda arm: cells[:, arm].tolist())
    lower.sort(key=lambda arm: cells[swapped, arm].tolist())
    if not np.array_equal(cells[:, higher], cells[:, lower][swapped]):
        return None
    return tuple(zip(higher, lower, strict=True))
