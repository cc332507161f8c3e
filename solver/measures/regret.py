"""Randomized learners and their regret, as games over trees."""

from fractions import Fraction

import numpy as np

from banditdim.formulations import core, distances
from banditdim.formulations.counts import CountsProgram
from banditdim.formulations.problems import ENDLESS, Cover, Decision, Goal, Regrets, TreeGame
from banditdim.instances.arrays import Bools
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.engines.game.over_trees import RandomDepth
from banditdim.solver.measures import papers, signatures
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.dispatch import search
from banditdim.solver.measures.measure import OTHER_REPLIES, Category, Refused
from banditdim.solver.measures.registry import measure
from banditdim.solver.measures.tree_games import (
    least_loss,
    naming_a_good_arm,
    noisy_depth,
    noisy_game,
    noisy_regret,
    random_depth,
)
from banditdim.solver.results.evidence import ArmSet
from banditdim.solver.search.anytime import first_answer


def _misses(good: Bools) -> Regrets:
    return Regrets((~good).view(np.int8), 1)


@measure(
    Category.REGRET,
    "expected pulls of the best randomized learner, up to a good arm",
    signatures.tolerance_and_prior,
    source=papers.AKS.at("The MAX problem, randomized"),
)
def expected_max_queries(context: Context) -> NamedSearch:
    """The fewest pulls that a randomized learner expects on its worst function, up to a good one.

    With a `prior`, it is the mean under that prior instead.

    Examples
    --------
    >>> expected_max_queries("needle:4").value
    Fraction(5, 2)
    >>> expected_max_queries("staircase:3", prior="uniform").value
    Fraction(5, 3)
    """
    good = core.good(context.table, context.tolerance)
    cover = first_answer(search(context, Cover(Incidence(good)))).columns
    yield NamedAnswer(1, len(cover), lambda: ArmSet(context.names.arms(cover)))
    game = TreeGame(context.table.replies, _misses(good), counts_pulls=True, ends_at_good=True)
    for pulls in least_loss(context, game, ENDLESS, extra=1):  # The misses, and then the good pull.
        if pulls.upper <= len(cover):
            yield pulls


@measure(
    Category.REGRET,
    "fewest pulls that include a good arm with probability 1−δ",
    signatures.tolerance_and_delta,
    source=papers.AKS.at("The MAX problem, randomized"),
)
def randomized_max_queries(context: Context) -> NamedSearch:
    """The fewest pulls, 1 or more, among which a randomized learner has a good arm with probability 1 − δ.

    Examples
    --------
    >>> randomized_max_queries("needle:4", delta=0.25).value
    Fraction(3, 1)
    """
    table = context.table
    delta = context.parameters.delta
    good = core.good(table, context.tolerance)
    # Then a pull tells nothing until it has found a good arm.
    is_plain = table.is_binary and not table.has_missing and not table.has_labels
    is_blind = is_plain and context.tolerance.floor(Fraction(1)) > 0
    problem = RandomDepth(
        sure=Decision(Goal.PULL, table.replies, good),
        allowed=delta,
        game=lambda: TreeGame(table.replies, _misses(good), ends_at_good=True),
        sets=core.random_ones(table, 1 - delta) if is_blind else None,
        budget=context.budget,
    )
    return random_depth(context, problem)


@measure(
    Category.REGRET,
    "least worst expected regret over the horizon, without noise",
    signatures.horizon_and_prior,
    source=papers.AKS.at("The MAB problem"),
    refuses=(Refused.MISSING, Refused.RESOLUTION),
)
def minimax_regret(context: Context) -> NamedSearch:
    """The least, over randomized learners, of the largest regret that they expect in `horizon` pulls.

    With a `prior`, it is the mean under that prior instead.

    Examples
    --------
    >>> minimax_regret("needle:4", horizon=5).value
    Fraction(3, 2)
    """
    return _regret_without_noise(context)


def _regret_without_noise(context: Context) -> NamedSearch:
    table = context.table
    horizon = int(context.parameters.horizon)
    yield NamedAnswer(0, horizon * table.span)
    game = TreeGame(table.replies, distances.regrets(table, context.budget.check), counts_pulls=True)
    yield from least_loss(context, game, horizon)


def _counts_program(context: Context) -> CountsProgram:
    prior = context.parameters.prior
    shares = None if prior is None else [float(share) for share in prior.on(context.table)]
    return CountsProgram(noisy_game(context, counts_pulls=True), int(context.parameters.horizon), shares)


@measure(
    Category.REGRET,
    "minimax-regret when a pull shows a Bernoulli draw",
    signatures.horizon_and_prior,
    source=papers.AKS.at("The MAB problem, with its noise"),
    refuses=(Refused.MISSING, *OTHER_REPLIES, Refused.IMPROPER),
    is_slow=True,
    model=_counts_program,
)
def noisy_minimax_regret(context: Context) -> NamedSearch:
    """The least worst expected regret in `horizon` pulls, when a reward is the chance of seeing a 1.

    With a `prior`, it is the mean under that prior instead.

    Examples
    --------
    >>> noisy_minimax_regret("staircase:3", horizon=6).value
    Fraction(32, 45)
    """
    if context.table.is_binary:  # Then the draws are sure.
        yield from _regret_without_noise(context)
    else:
        yield NamedAnswer(0, context.parameters.horizon * context.table.span)
        yield from noisy_regret(context)


@measure(
    Category.REGRET,
    "randomized-query-complexity when a pull shows a Bernoulli draw",
    signatures.epsilon,
    source=papers.HY.at("Appendix G"),
    refuses=(Refused.MISSING, Refused.RELATIVE, *OTHER_REPLIES, Refused.IMPROPER, Refused.ZERO_EPSILON),
    is_slow=True,
)
def noisy_query_complexity(context: Context) -> NamedSearch:
    """The fewest pulls for expected regret ε on each function, when a reward is the chance of seeing a 1.

    Examples
    --------
    >>> noisy_query_complexity("whisper:4", epsilon=0.1).value
    Fraction(3, 1)
    """
    if context.table.is_binary:  # Then the draws are sure.
        return random_depth(context, naming_a_good_arm(context))
    return noisy_depth(context)
