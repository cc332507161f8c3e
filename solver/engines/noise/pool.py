"""The game among the learners that doubles have proposed so far."""

import math

import numpy as np

from banditdim.formulations.problems import Game
from banditdim.solver.engines.game.column_generation import Draws
from banditdim.solver.engines.game.matrix import search_game
from banditdim.solver.engines.noise.learners import Learner
from banditdim.solver.engines.noise.twins import Twins
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.search.anytime import solved
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.weights import Weights, as_doubles, distribution

_UNITS = 2**32
"""The game is solved on whole losses, with so many units in the best learner's."""


class Pool:
    """Its best mixture has the `loss` on the worst class of twins, and the `prior` on those opposes it."""

    def __init__(self, twins: Twins, prior: Weights, budget: Budget) -> None:
        self.prior = prior
        self.loss = math.inf
        self._twins = twins
        self._budget = budget
        self._learners: list[Learner] = []
        self._weights: Weights = {}

    def start_again(self, most_pulls: int) -> None:
        """Keep the prior, and those learners of the mixture that make no more than so many pulls."""
        mixed = (self._learners[place] for place in self._weights)
        self._learners = [learner for learner in mixed if len(learner.layers) <= most_pulls]
        self._weights = dict.fromkeys(range(len(self._learners)), 1)
        self.loss = math.inf

    def mean_loss(self, learner: Learner) -> float:
        """Against the prior."""
        losses = self._twins.means(learner.losses)
        return float(losses @ as_doubles(self.prior, len(losses)))

    def add(self, learner: Learner) -> None:
        self._learners.append(learner)
        losses = np.column_stack([self._twins.means(each.losses) for each in self._learners])
        unit = max(losses.max(axis=0).min() / _UNITS, 1e-300)
        payoffs = -np.rint(losses.clip(max=unit * 2**52) / unit).astype(np.int64)
        answer = solved(search_game(Game(payoffs), self._budget, is_inner=True))
        self._weights = distribution(as_doubles(answer.columns, len(self._learners)))
        self.prior = distribution(as_doubles(answer.rows, len(losses)))
        self.loss = float((losses @ as_doubles(self._weights, len(self._learners))).max())

    def draws(self) -> Draws[Node] | None:
        """The mixture, unless it is too large for a witness."""
        if sum(self._learners[place].size for place in self._weights) > self._budget.strategy.mixture_nodes:
            return None
        return tuple((self._learners[place].as_tree(), weight) for place, weight in self._weights.items())
