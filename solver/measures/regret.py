"""Randomized learners and their regret, as games over trees."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

from banditdim.formulations import core, distances
from banditdim.formulations.counts import CountsProgram
from banditdim.formulations.learners import (
    ExpectedPulls,
    NoisyDepth,
    NoisyTotalRegret,
    RandomDepth,
    TotalRegret,
    misses,
)
from banditdim.formulations.problems import (
    Decision,
    Goal,
    NoisyGame,
    TreeGame,
)
from banditdim.solver.measures import papers, signatures
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.measure import OTHER_REPLIES, Category, Refused
from banditdim.solver.measures.queries import naming_a_good_arm, probably_naming_a_good_arm
from banditdim.solver.measures.registry import measure


@measure(
    Category.REGRET,
    "expected pulls of the best randomized learner, up to a good arm",
    signatures.tolerance_and_prior,
    source=papers.AKS.at("The MAX problem, randomized"),
)
def expected_max_queries(context: Context) -> ExpectedPulls:
    """The fewest pulls that a randomized learner expects on its worst function, up to a good one.

    With a `prior`, it is the mean under that prior instead.

    Examples
    --------
    >>> expected_max_queries("needle:4").value
    Fraction(5, 2)
    >>> expected_max_queries("staircase:3", prior="uniform").value
    Fraction(5, 3)
    """
    return ExpectedPulls(context.table.replies, core.good(context.table, context.tolerance))


@measure(
    Category.REGRET,
    "fewest pulls that include a good arm with probability 1−δ",
    signatures.tolerance_and_delta,
    source=papers.AKS.at("The MAX problem, randomized"),
)
def randomized_max_queries(context: Context) -> RandomDepth:
    """The fewest pulls, 1 or more, among which a randomized learner has a good arm with probability 1 − δ.

    Examples
    --------
    >>> randomized_max_queries("needle:4", delta=0.25).value
    Fraction(3, 1)
    """
    table = context.table
    delta = context.parameters.delta
    good = core.good(table, context.tolerance)
    return RandomDepth(
        sure=Decision(Goal.PULL, table.replies, good),
        allowed=delta,
        game=lambda: TreeGame(table.replies, misses(good), ends_at_good=True),
        sets=core.random_ones(table, 1 - delta) if core.is_blind(table, context.tolerance) else None,
    )


@measure(
    Category.REGRET,
    "least worst expected regret over the horizon, without noise",
    signatures.horizon_and_prior,
    source=papers.AKS.at("The MAB problem"),
    refuses=(Refused.MISSING, Refused.RESOLUTION),
)
def minimax_regret(context: Context) -> TotalRegret:
    """The least, over randomized learners, of the largest regret that they expect in `horizon` pulls.

    With a `prior`, it is the mean under that prior instead.

    Examples
    --------
    >>> minimax_regret("needle:4", horizon=5).value
    Fraction(3, 2)
    """
    return _regret_without_noise(context)


def _regret_without_noise(context: Context) -> TotalRegret:
    table = context.table

    def game() -> TreeGame:
        return TreeGame(table.replies, distances.regrets(table, context.budget.check), counts_pulls=True)

    return TotalRegret(game, int(context.parameters.horizon))


def _counts_program(context: Context) -> CountsProgram:
    prior = context.parameters.prior
    shares = None if prior is None else [float(share) for share in prior.on(context.table)]
    game = distances.noisy_game(context.table, context.budget.check, counts_pulls=True)
    return CountsProgram(game, int(context.parameters.horizon), shares)


@measure(
    Category.REGRET,
    "minimax-regret when a pull shows a Bernoulli draw",
    signatures.horizon_and_prior,
    source=papers.AKS.at("The MAB problem, with its noise"),
    refuses=(Refused.MISSING, *OTHER_REPLIES, Refused.IMPROPER),
    is_slow=True,
    model=_counts_program,
)
def noisy_minimax_regret(context: Context) -> TotalRegret | NoisyTotalRegret:
    """The least worst expected regret in `horizon` pulls, when a reward is the chance of seeing a 1.

    With a `prior`, it is the mean under that prior instead.

    Examples
    --------
    >>> noisy_minimax_regret("staircase:3", horizon=6).value
    Fraction(32, 45)
    """
    if context.table.is_binary:  # Then the draws are sure.
        return _regret_without_noise(context)
    game = partial(distances.noisy_game, context.table, context.budget.check, counts_pulls=True)
    return NoisyTotalRegret(game, int(context.parameters.horizon))


@measure(
    Category.REGRET,
    "randomized-query-complexity when a pull shows a Bernoulli draw",
    signatures.epsilon,
    source=papers.HY.at("Appendix G"),
    refuses=(Refused.MISSING, Refused.RELATIVE, *OTHER_REPLIES, Refused.IMPROPER, Refused.ZERO_EPSILON),
    is_slow=True,
)
def noisy_query_complexity(context: Context) -> RandomDepth | NoisyDepth:
    """The fewest pulls for expected regret ε on each function, when a reward is the chance of seeing a 1.

    Examples
    --------
    >>> noisy_query_complexity("whisper:4", epsilon=0.1).value
    Fraction(3, 1)
    """
    if context.table.is_binary:  # Then the draws are sure.
        return naming_a_good_arm(context)
    game = partial(distances.noisy_game, context.table, context.budget.check, counts_pulls=False)
    epsilon = context.parameters.epsilon
    # The best mean of k pulls of each of m arms has expected regret at most √(ln m / 2k).
    even_pulls = math.ceil(_above_logarithm(len(context.table.arms)) / (2 * epsilon**2))
    return NoisyDepth(game, epsilon, even_pulls)


@measure(
    Category.REGRET,
    "pac-query-complexity when a pull shows a Bernoulli draw",
    signatures.tolerance_and_delta,
    source=papers.HANNEKE_WANG,
    refuses=(Refused.MISSING, *OTHER_REPLIES, Refused.IMPROPER, Refused.ZERO_DELTA),
    is_slow=True,
)
def noisy_pac_query_complexity(context: Context) -> RandomDepth | NoisyDepth:
    """The fewest pulls to name a good arm with probability 1 − δ, when a reward is the chance of seeing a 1.

    Examples
    --------
    >>> noisy_pac_query_complexity([[0.6, 0.4], [0.4, 0.6]], delta=0.05).value
    Fraction(67, 1)
    """
    table = context.table
    if table.is_binary:  # Then the draws are sure.
        return probably_naming_a_good_arm(context)
    delta = context.parameters.delta
    good = core.good(table, context.tolerance)

    def game() -> NoisyGame:
        drawn = distances.noisy_game(table, context.budget.check, counts_pulls=False)
        return replace(drawn, regrets=misses(good))

    if good.all():
        return NoisyDepth(game, delta, even_pulls=0)
    # After k pulls of each arm, one with the gap Δ looks as good as the best with a chance of exp(−kΔ²/2).
    rivals = len(table.arms) - 1
    gap = distances.least_gap(table, good)
    return NoisyDepth(game, delta, math.ceil(2 * _above_logarithm(rivals / delta) / gap**2))


def _above_logarithm(number: Fraction | int) -> Fraction:
    """At least the natural logarithm of a number that is 1 or more, since ln 2 < 0.7."""
    return Fraction(7, 10) * (math.ceil(number) - 1).bit_length()
