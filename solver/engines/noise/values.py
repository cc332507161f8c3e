"""The least loss in all states of a lattice at once, by dynamic programming in doubles.

A state's *value* is the least loss from there on, with each row weighted by its prior and its likelihood.
Values come from sums, products and minima of numbers that are not negative. So nothing cancels, and each
pull adds a relative error of a few roundings. The lower bounds allow for that.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from banditdim.instances.arrays import Floats, Ints
from banditdim.solver.engines.noise.lattices import Lattice, RoughGame
from banditdim.solver.engines.noise.twins import Twins
from banditdim.solver.search.budget import Budget

_ROUNDING = 1e-12
"""For each pull and row. Doubles err by 1e-16 in each operation, and by under 1e-13 in an exponential."""

_UNDERFLOW = 1e-250
_CELLS_AT_A_TIME = 1_000_000
_BYTES_OF_A_KEY = 120
"""In Python's dictionary, besides the state itself."""


def keys_of(states: Ints) -> NDArray[np.void]:
    """One item for each state, which can be sorted and hashed."""
    packed = np.ascontiguousarray(states)
    return packed.view(np.dtype((np.void, packed.shape[-1] * packed.itemsize))).reshape(-1)


class StateGraph:
    """The states, numbered breadth first, in at most `room` bytes. Twins' images count as one state."""

    def __init__(self, game: RoughGame, lattice: Lattice, twins: Twins, room: int, budget: Budget) -> None:
        self.game = game
        self.lattice = lattice
        self._twins = twins
        self._room = room
        self._budget = budget
        arms, draws, outcomes, rows = lattice.moves.shape
        self._frontier: Ints = np.zeros((1, rows), np.int64)
        self._number_of: dict[bytes, int] = {self._frontier.tobytes(): 0}
        self._counts = [1]
        """How many states lie within each number of pulls."""
        self._likelihoods = lattice.likelihoods(self._frontier)
        self._successors: Ints = np.zeros((arms, draws * outcomes, 0), np.int32)
        self._factors: Floats = np.zeros((arms, draws * outcomes, 0))
        self._is_full = False

    def reaches(self, pulls: int) -> bool:
        """Grow to so many pulls, and say whether there is room for that and for the values."""
        while len(self._counts) <= pulls and len(self._frontier) > 0:
            if self._is_full or not self._grow():
                self._is_full = True
                return False
        values = sum(self._counts[: pulls + 1]) + max(0, pulls + 1 - len(self._counts)) * self._counts[-1]
        return (
            self._bytes(self._within(pulls), self._within(max(0, pulls - 1))) + 4 * values + 200 * pulls
            <= self._room
        )

    def _within(self, pulls: int) -> int:
        return self._counts[min(pulls, len(self._counts) - 1)]

    def _bytes(self, states: int, expanded: int) -> int:
        """Of so many states, of which some are expanded."""
        arms = len(self._successors)
        outcomes = len(self._successors[0])
        rows = len(self.game.losses)
        of_a_state = _BYTES_OF_A_KEY + 16 * rows + 8 * arms
        return states * of_a_state + expanded * arms * outcomes * 12

    def after_each_pull(self, states: Ints) -> tuple[Ints, Floats]:
        """For each arm, outcome and state: the state that follows, and the factor by which it counts."""
        arms, _, _, rows = self.lattice.moves.shape
        after, factors = self.lattice.moved(states, self.lattice.moves.reshape(arms, -1, 1, rows))
        self._twins.sort(after)
        return after, factors * self.lattice.scales.reshape(arms, -1, 1)

    def numbers_of(self, states: Ints) -> Ints:
        """A new state gets the next number."""
        number_of = self._number_of
        numbers = [number_of.setdefault(key, len(number_of)) for key in keys_of(states).tolist()]
        return np.array(numbers, np.int32).reshape(states.shape[:-1])

    def _grow(self) -> bool:
        """By one pull, if there is room."""
        successors = [self._successors]
        factors = [self._factors]
        found = []
        size = max(1, _CELLS_AT_A_TIME // self.lattice.moves.size)
        for start in range(0, len(self._frontier), size):
            self._budget.check()
            if self._bytes(len(self._number_of), self._counts[-1]) > self._room:
                return False
            known = len(self._number_of)
            after, own_factors = self.after_each_pull(self._frontier[start : start + size])
            numbers = self.numbers_of(after)
            is_new = numbers >= known
            _, firsts = np.unique(numbers[is_new], return_index=True)
            found.append(after[is_new][firsts])
            successors.append(numbers)
            factors.append(own_factors)
        self._successors = np.concatenate(successors, axis=-1)
        self._factors = np.concatenate(factors, axis=-1)
        self._frontier = np.concatenate(found)
        self._likelihoods = np.concatenate([self._likelihoods, self.lattice.likelihoods(self._frontier)])
        self._counts.append(len(self._number_of))
        return True

    def solve(self, prior: Floats, pulls: int) -> "Values":
        """The prior sums to 1, and is the same on twins. After the pulls comes an answer, or a last round."""
        costs = (prior[:, None] * self.game.losses).T @ self._likelihoods[: self._within(pulls)].T
        values = costs.min(axis=0)
        at_start = [values[0]]
        tables = []
        for left in range(1, pulls + 1):
            self._budget.check()
            tables.append(values.astype(np.float32))
            count = self._within(pulls - left)
            least = np.full(count, np.inf)
            for arm in range(len(costs)):
                later = values.take(self._successors[arm, :, :count])
                totals = np.einsum("os,os->s", self._factors[arm, :, :count], later)
                if self.game.exact.counts_pulls:
                    totals += costs[arm, :count]
                np.minimum(least, totals, out=least)
            values = least
            at_start.append(values[0])
        error = (pulls + 1) * (self.lattice.excess_over(self.game) + _ROUNDING * len(prior))
        floors = [Fraction(max(0.0, value * (1 - error) - _UNDERFLOW)) for value in at_start]
        return Values(self, prior, floors, tables)


@dataclass(frozen=True, eq=False)
class Values:
    graph: StateGraph
    prior: Floats
    floors: list[Fraction]
    """For each number of pulls, a mean loss that no learner beats."""
    tables: list[NDArray[np.float32]]
    """For each number of pulls left, each state's value. They only guide a learner."""

    def best_arms(self, states: Ints, _: Floats, left: int) -> Ints:
        game = self.graph.game
        after, factors = self.graph.after_each_pull(states)
        totals = (factors * self.tables[left - 1][self.graph.numbers_of(after)]).sum(axis=1).T
        if game.exact.counts_pulls:
            totals += (self.graph.lattice.likelihoods(states) * self.prior) @ game.losses
        return np.asarray(totals.argmin(axis=1))
