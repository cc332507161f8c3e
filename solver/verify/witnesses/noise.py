"""Learners under noise, where a pull draws a 1 with the cell's chance, and otherwise a 0."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Whole
from banditdim.solver.documents import witnesses
from banditdim.solver.figures import figure
from banditdim.solver.verify import limits
from banditdim.solver.verify.context import UNBOUNDED, Bound, Context, Proved, highest
from banditdim.solver.verify.faults import check_index, given, require
from banditdim.solver.verify.rules.losses import Loss, NoisyPlay
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.weights import prior_of
from banditdim.solver.verify.witnesses import random_trees
from banditdim.solver.verify.witnesses.random_trees import Played


def _check_are_probabilities(table: Table) -> None:
    extremes = (table.as_given(table.lowest), table.as_given(table.highest))
    require(all(0 <= value <= 1 for value in extremes), "a reward is not a probability")


def _play_of(table: Table, prior: list[int], counts_every_pull: bool) -> NoisyPlay:
    rewards, denominator = table.whole_rewards()
    return NoisyPlay(
        chances=-rewards if table.minimize else rewards,
        losses=table.whole_regrets()[0],
        denominator=denominator,
        prior=prior,
        counts_every_pull=counts_every_pull,
    )


def noisy_minimax_regret(context: Context, witness: witnesses.NoisyRegretLearners) -> Proved:
    """A learner's answer is pulled for all the rounds that are left."""
    table = context.table
    _check_are_probabilities(table)
    if table.is_binary:  # Every draw is then certain.
        return random_trees.minimax_regret(context, witness)
    if witness.learners is None:
        return Proved(upper=random_trees.regret_of_any_learner(context))

    horizon = context.horizon
    prior = random_trees.given_prior(context) or prior_of(table, witness.function_weights, table.rows)
    play = _play_of(table, prior, counts_every_pull=True)
    played = []
    for learner in witness.learners:
        start = _start_of(table, play, learner.states)
        require(start.pulls <= horizon, "a learner pulls on past the horizon")
        losses = horizon * start.losses + start.excess
        played.append(Played(losses, play.denominator ** (start.pulls + 1), horizon))
    chances = [learner.weight for learner in witness.learners]
    upper = random_trees.total_of_mixture(
        context, chances, played, witness.symmetries, "learner", "has the regret {}"
    )
    can_list = limits.can_list_noisy_trees(table.count, table.width, horizon)
    return Proved(random_trees.total_against_prior(context, play, horizon, 0, can_list), upper)


def noisy_query_complexity(context: Context, witness: witnesses.NoisyLearners) -> Proved:
    table = context.table
    _check_are_probabilities(table)
    if table.is_binary:  # Every draw is then certain.
        return random_trees.randomized_query_complexity(context, witness)
    play = _play_of(table, prior_of(table, witness.function_weights, table.rows), counts_every_pull=False)
    return _pulls_to_name(context, witness, play, context.epsilon, _regret_of_even_pulls)


def noisy_pac_query_complexity(context: Context, witness: witnesses.NoisyLearners) -> Proved:
    """An answer loses 1 if it is not good."""
    table = context.table
    _check_are_probabilities(table)
    if table.is_binary:  # Every draw is then certain.
        return random_trees.pac_query_complexity(context, witness)
    play = _play_of(table, prior_of(table, witness.function_weights, table.rows), counts_every_pull=False)
    misses = random_trees.misses(context.good().in_full()).astype(object)
    play = replace(play, losses=misses * play.denominator)
    return _pulls_to_name(context, witness, play, context.delta, _failures_of_even_pulls)


def _pulls_to_name(
    context: Context,
    witness: witnesses.NoisyLearners,
    play: NoisyPlay,
    allowed: Fraction,
    by_even_pulls: Callable[[Context, int], Bound],
) -> Proved:
    table = context.table
    if witness.learners is None:
        upper = by_even_pulls(context, given(witness.pulls_of_each_arm, "learners"))
    else:
        chances = [learner.weight for learner in witness.learners]
        starts = [_start_of(table, play, learner.states) for learner in witness.learners]
        played = [Played(each.losses, play.denominator ** (each.pulls + 1), each.pulls) for each in starts]
        upper = random_trees.pulls_of_mixture(table, chances, played, allowed, witness.symmetries)

    def loses_too_much(pulls: int) -> Loss:
        return Loss(play, pulls, allowed)

    def can_list(pulls: int) -> bool:
        return limits.can_list_noisy_trees(table.count, table.width, pulls)

    by_steps = context.lower_by_steps(loses_too_much)
    by_listing = random_trees.pulls_by_listing(context, witness.function_weights, can_list, loses_too_much)
    return Proved(highest(by_steps, by_listing), upper)


def _above_logarithm(number: Fraction | int) -> Fraction:
    """ln x ≤ 0.7·⌈log₂ x⌉ for x ≥ 1, since ln 2 < 0.7."""
    return Fraction(7, 10) * (math.ceil(number) - 1).bit_length()


def _regret_of_even_pulls(context: Context, pulls_of_each_arm: int) -> Bound:
    """The best mean of k pulls of each of m arms has an expected regret of at most √(ln m / 2k)."""
    arms = context.table.width
    logarithm = _above_logarithm(arms)
    reach = 2 * pulls_of_each_arm * context.epsilon**2
    if reach < logarithm:
        return UNBOUNDED
    reason = (
        f"the best mean of k = {figure(pulls_of_each_arm)} pulls of each arm will do, as "
        f"2kε² = {figure(reach)} ≥ {figure(logarithm)} ≥ ln {arms}"
    )
    return Bound(pulls_of_each_arm * arms, reason)


def _failures_of_even_pulls(context: Context, pulls_of_each_arm: int) -> Bound:
    """By Hoeffding, an arm with the gap Δ gets as good a mean as the best with a chance of ≤ exp(−kΔ²/2)."""
    table = context.table
    regrets, denominator = table.whole_regrets()
    gaps = regrets[~context.good().in_full()]
    if len(gaps) == 0:
        return Bound(0, "every arm is good")
    if context.delta == 0:
        return UNBOUNDED
    gap = Fraction(gaps.min(), denominator)
    logarithm = _above_logarithm((table.width - 1) / context.delta)
    reach = pulls_of_each_arm * gap**2 / 2
    if reach < logarithm:
        return UNBOUNDED
    reason = (
        f"the best mean of k = {figure(pulls_of_each_arm)} pulls of each arm will do, as an arm that is not "
        f"good has a gap of Δ = {figure(gap)} or more, and kΔ²/2 = {figure(reach)} ≥ {figure(logarithm)} "
        f"≥ ln({table.width - 1}/δ)"
    )
    return Bound(pulls_of_each_arm * table.width, reason)


@dataclass(frozen=True)
class _Future:
    """What happens from one state on, for each row.

    `losses` are the expected regret of the answer. `excess` is by how much more the pulls lose than so many
    pulls of the answer would. Both are over the play's denominator to the power `pulls` + 1. It `is_complete`
    if the learner has a state for every draw that the row can make.
    """

    losses: Whole
    excess: Whole
    pulls: int
    is_complete: Bools


def _start_of(table: Table, play: NoisyPlay, states: Sequence[witnesses.State]) -> _Future:
    """A state leads only to earlier ones, and the learner starts in the last."""
    futures: list[_Future] = []
    for state in states:
        if state.arm is None or state.next is None:
            answer = table.column(given(state.answer, "answer"))
            no_excess = np.zeros(table.count, object)
            futures.append(_Future(play.losses[:, answer], no_excess, 0, np.ones(table.count, bool)))
        else:
            futures.append(_after_pull(play, table.column(state.arm), state.next, futures))
    start = futures[-1]
    row = int(start.is_complete.argmin())
    require(start.is_complete.all(), f"the learner has no state for a draw of {table.name(row)}")
    return start


def _after_pull(play: NoisyPlay, arm: int, places: witnesses.NextStates, earlier: list[_Future]) -> _Future:
    chance_of_one = play.chances[:, arm]
    draws = [(play.denominator - chance_of_one, places.get("0")), (chance_of_one, places.get("1"))]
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
    excess = play.losses[:, arm] * play.denominator ** (1 + pulls_after)
    for chances, future in branches:
        weights = chances * play.denominator ** (pulls_after - future.pulls)
        losses += weights * future.losses
        excess += weights * (future.excess - future.losses)
    return _Future(losses, excess, 1 + pulls_after, is_complete)
