"""Learners under noise, where a pull draws a 1 with the cell's chance, and otherwise a 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Whole
from banditdim.solver.figures import figure
from banditdim.solver.verify import limits
from banditdim.solver.verify.context import UNBOUNDED, Bound, Context, Proved, highest
from banditdim.solver.verify.faults import check_index, given, require
from banditdim.solver.verify.rules.losses import Loss, NoisyPlay
from banditdim.solver.verify.schema import witnesses
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.weights import prior_of
from banditdim.solver.verify.witnesses import random_trees
from banditdim.solver.verify.witnesses.random_trees import Played


def noisy_query_complexity(context: Context, witness: witnesses.NoisyLearners) -> Proved:
    table = context.table
    extremes = (table.as_given(table.lowest), table.as_given(table.highest))
    require(all(0 <= value <= 1 for value in extremes), "a reward is not a probability")
    if table.is_binary:  # Every draw is then certain.
        return random_trees.randomized_query_complexity(context, witness)

    rewards, denominator = table.whole_rewards()
    play = NoisyPlay(
        chances=-rewards if table.minimize else rewards,
        losses=table.whole_regrets()[0],
        denominator=denominator,
        prior=prior_of(table, witness.function_weights, table.rows),
    )
    if witness.learners is None:
        upper = _by_even_pulls(table, given(witness.pulls_of_each_arm, "learners"), context.epsilon)
    else:
        chances = [learner.weight for learner in witness.learners]
        played = [_played(table, play, learner.states) for learner in witness.learners]
        upper = random_trees.pulls_of_mixture(table, chances, played, context.epsilon)

    def loses_too_much(pulls: int) -> Loss:
        return Loss(play, pulls, context.epsilon)

    def can_list(pulls: int) -> bool:
        return limits.can_list_noisy_trees(table.count, table.width, pulls)

    by_steps = context.lower_by_steps(loses_too_much)
    by_listing = random_trees.pulls_by_listing(context, witness.function_weights, can_list, loses_too_much)
    return Proved(highest(by_steps, by_listing), upper)


def _by_even_pulls(table: Table, pulls_of_each_arm: int, epsilon: Fraction) -> Bound:
    """The best mean of k pulls of each of m arms has an expected regret of at most √(ln m / 2k).

    And ln m ≤ 0.7·⌈log₂ m⌉, since ln 2 < 0.7.
    """
    logarithm = Fraction(7, 10) * (table.width - 1).bit_length()
    reach = 2 * pulls_of_each_arm * epsilon**2
    if reach < logarithm:
        return UNBOUNDED
    reason = (
        f"the best mean of k = {figure(pulls_of_each_arm)} pulls of each arm will do, as "
        f"2kε² = {figure(reach)} ≥ {figure(logarithm)} ≥ ln {table.width}"
    )
    return Bound(pulls_of_each_arm * table.width, reason)


@dataclass(frozen=True)
class _Future:
    """What happens from one state on. For each row: the expected loss, over the play's denominator to the
    power `pulls` + 1; and whether the learner has a state for every draw that the row can make.
    """

    losses: Whole
    pulls: int
    is_complete: Bools


def _played(table: Table, play: NoisyPlay, states: Sequence[witnesses.State]) -> Played:
    """A state leads only to earlier ones, and the learner starts in the last."""
    futures: list[_Future] = []
    for state in states:
        if state.arm is None or state.next is None:
            answer = table.column(given(state.answer, "answer"))
            futures.append(_Future(play.losses[:, answer], 0, np.ones(table.count, bool)))
        else:
            futures.append(_after_pull(play, table.column(state.arm), state.next, futures))
    start = futures[-1]
    row = int(start.is_complete.argmin())
    require(start.is_complete.all(), f"the learner has no state for a draw of {table.name(row)}")
    return Played(start.losses, play.denominator ** (start.pulls + 1), start.pulls)


def _after_pull(play: NoisyPlay, arm: int, places: witnesses.NextStates, earlier: list[_Future]) -> _Future:
    chance_of_one = play.chances[:, arm]
    draws = [(play.denominator - chance_of_one, places.after_zero), (chance_of_one, places.after_one)]
    branches = []
    is_complete = np.ones(len(chance_of_one), bool)
    for chances, place in draws:
        if place is None:
            is_complete &= chances == 0
        else:
            check_index(place, len(earlier), "earlier state")
            branches.append((chances, earlier[place]))
            is_complete &= (chances == 0) | earlier[place].is_complete

    pulls_after = max((future.pulls for _, future in branches), default=0)
    losses = np.zeros(len(chance_of_one), object)
    for chances, future in branches:
        losses += chances * future.losses * play.denominator ** (pulls_after - future.pulls)
    return _Future(losses, 1 + pulls_after, is_complete)
