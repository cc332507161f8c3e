"""The classical dimensions as problems. Values are labels here, except in `dec`."""

import math
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction

import numpy as np

from banditdim.formulations.bitsets import bitsets, everything
from banditdim.formulations.problems import Cover, Decision, Game, Goal, Regrets
from banditdim.instances.arrays import Ints
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.table.scale import MISSING

_MOST_CHAINS = 32
"""With more chains than this, counting them costs more than it prunes."""


def first_of_each(items: Iterable[Hashable]) -> list[int]:
    """The place at which each distinct item first occurs."""
    places: dict[Hashable, int] = {}
    for place, item in enumerate(items):
        places.setdefault(item, place)
    return list(places.values())


def teaching_set(table: RankedTable, row: int, among: Ints | None = None) -> Cover:
    """The arms on which the row differs from each other row. There must be another."""
    others = np.arange(len(table.functions)) if among is None else among
    others = others[others != row]
    return Cover(Incidence(table.replies[others] != table.replies[row]), rows=others)


def membership_queries(table: RankedTable) -> Decision:
    return Decision(Goal.IDENTIFY, table.replies, np.zeros(table.replies.shape, dtype=bool))


def dec(
    table: RankedTable, regrets: Regrets, gamma: Fraction, reference: int, rows: Ints | slice = slice(None)
) -> Game:
    """The game on these rows for one reference row, with its sign turned: the arms' player maximizes."""
    denominator = math.lcm(regrets.denominator, (2 * gamma).denominator)
    bonus = int(2 * gamma * denominator)
    factor = denominator // regrets.denominator
    losses = regrets.numerators[rows]
    if max(bonus, factor) >= 2**31:
        losses = losses.astype(object)
    payoffs = losses * -factor
    payoffs[table.ranks[rows] != table.ranks[reference]] += bonus
    return Game(payoffs, denominator)


def widest_dispute(table: RankedTable, centre: int) -> tuple[int, list[int]]:
    """The radius around a row with most disputed arms to a unit, and those arms."""
    differs = table.replies != table.replies[centre]
    distances = differs.sum(axis=1)
    order = distances.argsort(kind="stable")
    arms = np.flatnonzero(differs.any(axis=0))
    first_to_differ = order[differs[order].argmax(axis=0)]
    nearest = distances[first_to_differ[arms]]
    radii, counts = np.unique(nearest, return_counts=True)
    disputed = dict(zip(radii.tolist(), counts.cumsum().tolist(), strict=True))
    radius = max(disputed, key=lambda r: Fraction(disputed[r], r), default=1)
    return radius, arms[nearest <= radius].tolist()


def sides(table: RankedTable) -> list[tuple[int, int]]:
    """For each arm of a 0/1 table, the rows that are 0 and those that are 1. A missing cell is neither.

    If the table has labels, an arm's first label stands for 0, and its other for 1.
    """
    by_arm = table.replies.T
    if table.has_labels:
        is_first = by_arm == by_arm.min(axis=1, keepdims=True)
        return list(zip(bitsets(is_first), bitsets(~is_first), strict=True))
    one = table.scale.first_at_least(Fraction(1))
    zeros = (by_arm != MISSING) & (by_arm < one)
    ones = by_arm >= one
    return list(zip(bitsets(zeros), bitsets(ones), strict=True))


class Shattered:
    """Arms on which every 0/1 pattern occurs. A state holds the rows that show each pattern."""

    is_sequence = False

    def __init__(self, sides: Sequence[tuple[int, int]], count: int) -> None:
        self._sides = sides
        self._rows = everything(count)

    def start(self) -> tuple[int, ...]:
        return (self._rows,)

    def arms(self) -> list[int]:
        """One of each arm that splits the rows alike, the most even first."""
        distinct = first_of_each(frozenset(pair) for pair in self._sides)
        return sorted(distinct, key=lambda arm: -min(side.bit_count() for side in self._sides[arm]))

    def extend(self, state: tuple[int, ...], arm: int, needed: int) -> tuple[int, ...] | None:
        zeros, ones = self._sides[arm]
        least = 1 << needed  # Each further arm halves every pattern's rows.
        parts = []
        for rows in state:
            low = rows & zeros
            high = rows & ones
            if low.bit_count() < least or high.bit_count() < least:
                return None
            parts += [low, high]
        return tuple(sorted(parts, key=int.bit_count))

    def room(self, state: tuple[int, ...], arms: Sequence[int]) -> int:
        return state[0].bit_count().bit_length() - 1


class Eluder:
    """Arms in order, each splitting the rows that agree with a centre on the earlier ones."""

    is_sequence = True

    def __init__(self, table: RankedTable, centre: int) -> None:
        self.differ = bitsets((table.replies != table.replies[centre]).T)
        self.others = everything(len(table.functions)) ^ (1 << centre)

    def start(self) -> int:
        return self.others

    def arms(self) -> list[int]:
        """One of each arm that differs on the same rows, the narrowest first."""
        distinct = [arm for arm in first_of_each(self.differ) if self.differ[arm]]
        return sorted(distinct, key=lambda arm: self.differ[arm].bit_count())

    def extend(self, state: int, arm: int, needed: int) -> int | None:
        return state & ~self.differ[arm] if state & self.differ[arm] else None

    def room(self, state: int, arms: Sequence[int]) -> int:
        return min(state.bit_count(), len({state & self.differ[arm] for arm in arms}))


class Star:
    """Arms that each have a row differing from a centre on that arm alone.

    A state holds the rows that agree on all the arms, then each arm's own rows.
    """

    is_sequence = False

    def __init__(self, table: RankedTable, centre: int) -> None:
        self._centre = Eluder(table, centre)

    def start(self) -> tuple[int, ...]:
        return (self._centre.others,)

    def arms(self) -> list[int]:
        return self._centre.arms()

    def extend(self, state: tuple[int, ...], arm: int, needed: int) -> tuple[int, ...] | None:
        differ = self._centre.differ[arm]
        agreeing = state[0] & ~differ
        own = state[0] & differ
        if not own or agreeing.bit_count() < needed:
            return None
        kept = [rows & ~differ for rows in state[1:]]
        return (agreeing, own, *kept) if all(kept) else None

    def room(self, state: tuple[int, ...], arms: Sequence[int]) -> int:
        """An arm whose rows lie within another's has none of its own, so a chain of them gives one arm."""
        chains: list[int] = []
        patterns = {state[0] & self._centre.differ[arm] for arm in arms}
        for rows in sorted(patterns, key=lambda rows: (rows.bit_count(), rows)):
            for place, last in enumerate(chains):
                if not last & ~rows:
                    chains[place] = rows
                    break
            else:
                chains.append(rows)
                if len(chains) > _MOST_CHAINS:
                    return state[0].bit_count()
        return min(len(chains), state[0].bit_count())
