"""The randomized and adaptive measures."""

import math
from functools import partial

from banditdim.formulations import core, distances
from banditdim.formulations.identification import NoCommonArm, Panel
from banditdim.formulations.learners import (
    RandomDepth,
)
from banditdim.formulations.maxima import (
    Levels,
)
from banditdim.formulations.problems import (
    BlurredAdversary,
    Decision,
    Goal,
    Net,
    SetGame,
    TreeGame,
)
from banditdim.instances.limits import CELL_LIMIT
from banditdim.instances.messages import Message
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.measures import papers, signatures
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.hidden_rewards import (
    misses_of,
    random_answers,
    regrets_of,
    why_no_probable_answer,
    why_no_random_answer,
    why_no_sure_answer,
)
from banditdim.solver.measures.measure import OTHER_REPLIES, Category, Refused
from banditdim.solver.measures.registry import measure
from banditdim.solver.parameters import Parameters


@measure(
    Category.QUERIES,
    "fewest random arms that show a 1 with probability 1−δ",
    signatures.delta,
    source=papers.HY.at("Definition 4"),
    instead="randomized-level-set-teaching",
)
def randomized_zero_teaching(context: Context) -> SetGame:
    """The least t such that a random set of t arms hits each non-zero function with probability 1 − δ.

    Examples
    --------
    >>> randomized_zero_teaching("needle:10", delta=0.1).value
    Fraction(9, 1)
    """
    return core.random_ones(context.table, 1 - context.parameters.delta)


@measure(
    Category.QUERIES,
    "fewest random arms that reach a level with probability 1−δ",
    signatures.tolerance_and_delta,
    source=papers.HY.at("Definition 8"),
)
def randomized_level_set_teaching(context: Context) -> Levels:
    """Over the levels, the largest of: the least size of a random set that reaches it with probability 1 − δ.

    Examples
    --------
    >>> randomized_level_set_teaching("signpost:4", delta=0.25).value
    Fraction(3, 1)
    """

    def at(level: int) -> SetGame:
        reaches = core.reaches(context.table, context.tolerance, level)
        return SetGame(reaches, 1 - context.parameters.delta, rows=core.rows_at(context.table, level))

    return Levels(SetGame, at)


@measure(
    Category.QUERIES,
    "fewest adaptive pulls that are sure to include a good arm",
    signatures.tolerance,
    source=papers.AKS.at("The MAX problem"),
)
def max_queries(context: Context) -> Decision:
    """The fewest pulls of a deterministic adaptive learner that is sure to pull a good arm.

    Examples
    --------
    >>> max_queries("signpost:6").witness.tree
    <Tree: depth 2, 7 nodes>
    """
    return Decision(Goal.PULL, context.table.replies, core.good(context.table, context.tolerance))


@measure(
    Category.QUERIES,
    "fewest adaptive pulls that are sure to reach a level",
    signatures.tolerance,
    source=papers.HY.at("Example 3"),
)
def adaptive_level_set_teaching(context: Context) -> Levels:
    """Over the levels, the largest of: the fewest adaptive pulls that reach it on each function that can.

    Examples
    --------
    >>> adaptive_level_set_teaching("linear:3").value
    Fraction(4, 1)
    """

    def at(level: int) -> Decision:
        rows = core.rows_at(context.table, level)
        reaches = core.reaches(context.table, context.tolerance, level)
        return Decision(Goal.PULL, context.table.replies[rows], reaches, rows=rows)

    return Levels(Decision, at)


@measure(
    Category.QUERIES,
    "fewest adaptive pulls before a good arm can be named",
    signatures.tolerance,
    source=papers.HY.at("The optimal M(ε) for deterministic learners"),
    refuses=(Refused.RESOLUTION,),
    obstacle=why_no_sure_answer,
)
def query_complexity(context: Context) -> Decision:
    """The fewest pulls after which one arm is good for every function still possible.

    Examples
    --------
    >>> query_complexity("ladder:16", epsilon=0.9).value
    Fraction(4, 1)
    """
    return core.naming(context.table, context.tolerance)


@measure(
    Category.QUERIES,
    "fewest pulls, fixed in advance, before a good arm can be named",
    signatures.tolerance,
    refuses=(Refused.RESOLUTION,),
    obstacle=why_no_sure_answer,
    model=True,
)
def nonadaptive_query_complexity(context: Context) -> Panel:
    """The fewest arms, fixed in advance, after which one arm is good for every function still possible.

    Examples
    --------
    >>> nonadaptive_query_complexity("staircase:5").value
    Fraction(4, 1)
    """
    good = core.good(context.table, context.tolerance)
    return Panel(NoCommonArm(context.table.replies, good, context.budget.check))


@measure(
    Category.QUERIES,
    "fewest pulls of a randomized learner with expected regret ε",
    signatures.epsilon,
    source=papers.HY.at("The optimal M(ε)"),
    refuses=(Refused.MISSING, Refused.RELATIVE, Refused.RESOLUTION),
    obstacle=why_no_random_answer,
)
def randomized_query_complexity(context: Context) -> RandomDepth:
    """The fewest pulls of a randomized learner whose answer has expected regret at most ε on each function.

    Examples
    --------
    >>> randomized_query_complexity("needle:4", epsilon=0.25).value
    Fraction(2, 1)
    """
    return naming_a_good_arm(context)


def naming_a_good_arm(context: Context) -> RandomDepth:
    """The answer may have an expected regret of ε."""
    table = context.table
    epsilon = context.parameters.epsilon
    return RandomDepth(
        sure=core.naming(table, context.tolerance),
        allowed=epsilon,
        game=lambda: TreeGame(table.replies, distances.regrets(table, context.budget.check)),
        sets=core.random_ones(table, 1 - epsilon) if table.is_binary and table.shows_rewards else None,
        random_answers=list(random_answers(table, context.parameters, regrets_of)),
    )


@measure(
    Category.QUERIES,
    "fewest pulls to name a good arm with probability 1−δ",
    signatures.tolerance_and_delta,
    source=papers.HANNEKE_WANG.at("Its criterion, here without noise"),
    refuses=(Refused.RESOLUTION,),
    obstacle=why_no_probable_answer,
)
def pac_query_complexity(context: Context) -> RandomDepth:
    """The fewest pulls of a randomized learner that names a good arm with probability 1 − δ on each function.

    Examples
    --------
    >>> pac_query_complexity("needle:5", delta=0.25).value
    Fraction(3, 1)
    """
    return probably_naming_a_good_arm(context)


def probably_naming_a_good_arm(context: Context) -> RandomDepth:
    """The answer may be wrong with the chance δ."""
    table = context.table
    delta = context.parameters.delta
    return RandomDepth(
        sure=core.naming(table, context.tolerance),
        allowed=delta,
        game=lambda: TreeGame(table.replies, misses_of(table, context.parameters)),
        sets=core.random_ones(table, 1 - delta) if core.is_blind(table, context.tolerance) else None,
        random_answers=list(random_answers(table, context.parameters, misses_of)),
    )


@measure(
    Category.QUERIES,
    "haystack when replies are accurate only to ε",
    signatures.epsilon,
    source=papers.AKS,
    refuses=(Refused.MISSING, Refused.RELATIVE, *OTHER_REPLIES),
    is_maximum=True,
)
def upper_haystack(context: Context) -> BlurredAdversary:
    """The haystack dimension when a good arm must be exactly best, and replies are accurate only to ε.

    Examples
    --------
    >>> upper_haystack("signpost:4", epsilon=0.25).value
    Fraction(4, 1)
    """
    epsilon = context.parameters.epsilon
    return BlurredAdversary(partial(distances.upper_haystack, context.table, epsilon, context.budget.check))


def _why_too_many_pairs(table: RankedTable, _: Parameters) -> Message | None:
    if len(table.functions) ** 2 <= CELL_LIMIT:
        return None
    return Message(
        f"compares all pairs of functions, and so takes at most {math.isqrt(CELL_LIMIT):,} of them"
    )


@measure(
    Category.QUERIES,
    "fewest functions that are within ε of all the others",
    signatures.epsilon,
    source=papers.AKS.at("It treats a large class through such a cover"),
    refuses=(Refused.MISSING, Refused.RELATIVE, *OTHER_REPLIES),
    obstacle=_why_too_many_pairs,
    model=True,
    ignores_labels=True,
)
def covering_number(context: Context) -> Net:
    """The fewest functions such that each function is within ε of one of them on every arm.

    Examples
    --------
    >>> covering_number([[0.1, 0], [0.2, 0], [0.3, 0]], epsilon=0.1).witness.functions
    ('f2',)
    """
    return Net(
        partial(distances.covering_number, context.table, context.parameters.epsilon, context.budget.check)
    )
