"""The regret problem under Bernoulli noise as one LP, over the counts of each arm's draws.

A *state* counts the 0s and 1s that each arm has shown. All the histories that lead to a state are equally
likely under a given row, but for the learner's own chances. So one variable for each state and arm is enough:
the sum, over those histories, of the chance that the learner makes their pulls and then pulls this arm.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from banditdim.formulations.models import Constraint, Model, at_least, equal_to
from banditdim.formulations.problems import NoisyGame
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option

COEFFICIENT_LIMIT = 10_000_000

DrawCounts: TypeAlias = tuple[tuple[int, int], ...]
"""Each kind of draw so far, in rising order, with its count. The draw d of arm x is of the kind 2x + d."""


@dataclass(frozen=True, eq=False)
class CountsProgram:
    """With a `prior` on the rows it is the mean regret, and without one the worst."""

    game: NoisyGame
    horizon: int
    prior: Sequence[float] | None

    def check_size(self) -> None:
        count, arms = self.game.ones.shape
        is_huge = min(self.horizon - 1, 2 * arms) > 30  # The binomial coefficient would be slow to work out.
        if (
            is_huge
            or math.comb(self.horizon - 1 + 2 * arms, 2 * arms) * arms * (count + 3) > COEFFICIENT_LIMIT
        ):
            raise InputError(
                f"the LP is past the limit of {COEFFICIENT_LIMIT:,} coefficients. Lower ",
                Option("horizon"),
                ".",
            )

    def states(self) -> Iterator[DrawCounts]:
        """By their number of pulls."""
        kinds = range(2 * self.game.ones.shape[1])
        level: list[DrawCounts] = [()]
        yield from level
        for _ in range(self.horizon - 1):
            level = sorted({_changed(state, kind, 1) for state in level for kind in kinds})
            yield from level

    def model(self) -> Model:
        """A variable for each arm in each of the `states`, and last the regret."""
        game = self.game
        count, arms = game.ones.shape
        ones = np.array(game.ones / game.denominator, np.float64)
        chances = np.stack([1 - ones, ones], axis=2).reshape(count, 2 * arms)
        regrets = np.array(game.regrets.numerators / game.regrets.denominator, np.float64)

        place_of = {state: place for place, state in enumerate(self.states())}
        likelihoods = np.ones((len(place_of), count))
        for state, place in place_of.items():
            for kind, times in state:
                likelihoods[place] *= chances[:, kind] ** times
        losses = (likelihoods.T[:, :, None] * regrets[:, None, :]).reshape(count, -1)
        if self.prior is not None:
            losses = (np.array(self.prior) @ losses)[None]

        regret = losses.shape[1]
        constraints = [_flow(state, place_of, arms) for state in place_of]
        for own in losses:
            variables = np.flatnonzero(own)
            constraints.append(at_least(0, (regret, 1), (variables, -own[variables])))
        return Model.from_zero(np.append(np.zeros(regret), 1), np.inf, constraints)


def _changed(state: DrawCounts, kind: int, change: int) -> DrawCounts:
    counts = dict(state)
    counts[kind] = counts.get(kind, 0) + change
    return tuple(sorted((each, times) for each, times in counts.items() if times > 0))


def _flow(state: DrawCounts, place_of: dict[DrawCounts, int], arms: int) -> Constraint:
    """The learner goes on from a state as often as it comes there. It starts once."""
    goes_on = place_of[state] * arms + np.arange(arms)
    comes = [place_of[_changed(state, kind, -1)] * arms + kind // 2 for kind, _ in state]
    return equal_to(0 if state else 1, (goes_on, 1), (np.array(comes, np.intp), -1))
