"""Ways to find a good learner against a prior, in doubles, and the order in which they are tried."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias, TypeVar

from banditdim.solver.engines.noise.lattices import Lattice, RoughGame, grid, own_lattice
from banditdim.solver.engines.noise.learners import Learner, Rule, learner_by, most_informative
from banditdim.solver.engines.noise.twins import Twins
from banditdim.solver.engines.noise.values import StateGraph
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.weights import Weights, as_doubles

A = TypeVar("A")

_OWN_TOLERANCES = (1e-2, 1e-4, 1e-7)
"""One more pull mostly lowers a loss by some hundredths of it. So the first decides most questions."""

_GRID_TOLERANCES = tuple(1e-2 / 2**fineness for fineness in range(10))
_LEAST_WIDTH = 24


@dataclass(frozen=True, eq=False)
class Plan:
    """Against one prior."""

    floors: Sequence[Fraction]
    """For each number of pulls, a mean loss that no learner beats. It is empty if nothing is known."""
    learner: Callable[[int], Learner]
    """Of so many pulls."""


@dataclass(frozen=True, eq=False)
class Planner:
    """With a `graph` it follows the values, and otherwise the information.

    A loss is known well enough to within the share `tolerance`. It may use the `share` of the memory.
    """

    game: RoughGame
    lattice: Lattice
    graph: StateGraph | None
    tolerance: float
    share: float
    budget: Budget

    def _width(self, pulls: int) -> int:
        """An exact check holds a number for each node and row, whose digits grow with the pulls."""
        strategy = self.budget.strategy
        bytes_of_a_number = 50 + pulls * self.game.exact.denominator.bit_length() // 16
        affordable = strategy.cache_bytes // (len(self.game.losses) * bytes_of_a_number)
        nodes = int(math.sqrt(self.share) * min(strategy.learner_nodes, affordable))
        return min(strategy.learner_width, nodes // max(1, pulls))

    @property
    def turns(self) -> int:
        """The most learners to ask for in one game."""
        strategy = self.budget.strategy
        return strategy.rough_turns if self.graph else strategy.informative_turns

    def reaches(self, pulls: int) -> bool:
        """Whether there is room for a plan of so many pulls."""
        return self.graph.reaches(pulls) if self.graph else self.has_learners_of(pulls)

    def has_learners_of(self, pulls: int) -> bool:
        """Whether they can be wide enough to be of use."""
        return self._width(pulls) >= _LEAST_WIDTH

    def against(self, prior: Weights, most_pulls: int) -> Plan:
        """It has to reach that many pulls."""
        shares = as_doubles(prior, len(self.game.losses))
        floors: Sequence[Fraction] = ()
        if self.graph:
            values = self.graph.solve(shares, most_pulls)
            floors = values.floors
            rule: Rule = values.best_arms
        else:
            rule = most_informative(self.game)
            shares = (shares + shares.mean()) / 2  # So that each of its few learners serves all the rows.

        def learner(pulls: int) -> Learner:
            return learner_by(rule, self.game, self.lattice, shares, pulls, self._width(pulls), self.budget)

        return Plan(floors, learner)


Attempt: TypeAlias = Callable[[Planner], Generator[A, None, bool]]
"""Gives the answers that a planner leads to, and returns whether it had room for a plan."""


class Planners:
    """Rounds with ever more memory. In each, a kind of lattice gets finer for as long as its graph fits."""

    def __init__(self, game: RoughGame, twins: Twins, usual_loss: Fraction, budget: Budget) -> None:
        self._game = game
        self._twins = twins
        self._budget = budget
        self._negligible = min(float(usual_loss), 1.0) / len(game.exact.ones)
        self._own_level = 0
        self._grid_level = 0

    def shares(self) -> Iterator[float]:
        """Of the memory, for each round."""
        strategy = self._budget.strategy
        if self._game.exact.ones.size <= strategy.rough_cells:
            yield from strategy.rough_shares

    @cached_property
    def _for_information(self) -> Lattice:
        """Only the learners' nodes are listed, so a fine grid costs no more than a coarse one."""
        negligible = self._negligible * _OWN_TOLERANCES[1]
        if len(self._game.losses) > self._budget.strategy.grid_rows:
            return own_lattice(self._game, negligible)
        return grid(self._game, 1, negligible)

    def round(self, share: float, attempt: Attempt[A]) -> Iterator[A]:
        yield from attempt(
            Planner(self._game, self._for_information, None, _OWN_TOLERANCES[0], share, self._budget)
        )

        for level in range(self._own_level, len(_OWN_TOLERANCES)):
            self._own_level = level
            tolerance = _OWN_TOLERANCES[level]
            lattice = own_lattice(self._game, self._negligible * tolerance)
            if not (yield from attempt(self._with_values(lattice, tolerance, share))):
                break
        else:
            return

        if self._own_level == 0 and len(self._game.losses) <= self._budget.strategy.grid_rows:
            for level in range(self._grid_level, len(_GRID_TOLERANCES)):
                self._grid_level = level
                tolerance = _GRID_TOLERANCES[level]
                lattice = grid(self._game, level, self._negligible * tolerance)
                if not (yield from attempt(self._with_values(lattice, tolerance, share))):
                    break

    def _with_values(self, lattice: Lattice, tolerance: float, share: float) -> Planner:
        room = math.floor(share * self._budget.strategy.cache_bytes)
        graph = StateGraph(self._game, lattice, self._twins, room, self._budget)
        return Planner(self._game, lattice, graph, tolerance, share, self._budget)
