"""The randomized and adaptive measures. HY is Hanneke and Yang; AKS is Amin, Kearns and Syed."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from banditdim.formulations import core, distances
from banditdim.formulations.problems import Cover, Decision, Goal, Levels, SetGame, TreeGame
from banditdim.solver.backends.exact import Weights
from banditdim.solver.engines.adversary.search import AdversaryAnswer
from banditdim.solver.engines.cover.bounds import Packing
from banditdim.solver.engines.cover.search import CoverAnswer, search_cover
from banditdim.solver.engines.game.column_generation import Mixture
from banditdim.solver.engines.game.over_trees import search_tree_game
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.engines.tree.search import TreeAnswer
from banditdim.solver.evidence import FunctionSet
from banditdim.solver.measures.claims import Claim, Claims, claim_of, random_trees
from banditdim.solver.measures.registry import TOLERANCE, AtMost, Group, measure
from banditdim.solver.measures.run import Run
from banditdim.solver.measures.solving import claims, solve
from banditdim.solver.proofs import Step
from banditdim.solver.verify.limits import can_list_trees
from banditdim.solver.witness import Evidence


@measure(
    Group.QUERIES,
    "fewest random arms that show a 1 with probability 1−δ",
    ("delta",),
    instead="randomized-level-set-teaching",
)
def randomized_zero_teaching(run: Run) -> SetGame:
    """The least t such that a random set of t arms hits each non-zero function with probability 1 − δ.

    >>> randomized_zero_teaching("needle:10", delta=0.1).value
    Fraction(9, 1)

    HY, Definition 4.
    """
    return SetGame(core.ones(run.table), 1 - run.parameters.delta, rows=core.nonzero_rows(run.table))


@measure(
    Group.QUERIES,
    "fewest random arms that reach a level with probability 1−δ",
    (*TOLERANCE, "delta"),
    at_most=[AtMost("level-set-teaching")],
)
def randomized_level_set_teaching(run: Run) -> Levels:
    """Over the levels, the largest of: the least size of a random set that reaches it with probability 1 − δ.

    >>> randomized_level_set_teaching("signpost:4", delta=0.25).value
    Fraction(3, 1)

    HY, Definition 8.
    """
    table, target = run.table, 1 - run.parameters.delta
    return Levels(
        lambda level: SetGame(
            core.reaches(table, run.tolerance, level), target, rows=core.rows_at(table, level)
        )
    )


@measure(
    Group.QUERIES,
    "fewest adaptive pulls that are sure to include a good arm",
    TOLERANCE,
    at_most=[AtMost("portfolio"), AtMost("query-complexity", plus=1)],
)
def max_queries(run: Run) -> Decision:
    """The fewest pulls of a deterministic adaptive learner that is sure to pull a good arm.

    >>> max_queries("signpost:6").witness.tree
    <Tree: depth 2, 7 nodes>

    The MAX problem of AKS.
    """
    return Decision(Goal.PULL, run.table.replies, core.good(run.table, run.tolerance))


@measure(
    Group.QUERIES,
    "fewest adaptive pulls that are sure to reach a level",
    TOLERANCE,
    at_most=[AtMost("level-set-teaching"), AtMost("max-queries")],
)
def adaptive_level_set_teaching(run: Run) -> Levels:
    """Over the levels, the largest of: the fewest adaptive pulls that reach it on each function that can.

    >>> adaptive_level_set_teaching("linear:3").value
    Fraction(4, 1)

    HY, Example 3.
    """

    def at(level: int) -> Decision:
        rows, reaches = core.rows_at(run.table, level), core.reaches(run.table, run.tolerance, level)
        return Decision(Goal.PULL, run.table.replies[rows], reaches, rows=rows)

    return Levels(at)


@measure(
    Group.QUERIES,
    "fewest adaptive pulls before a good arm can be named",
    TOLERANCE,
    refuses=("resolution",),
    at_most=[AtMost("max-queries"), AtMost("membership-queries")],
)
def query_complexity(run: Run) -> Decision:
    """The fewest pulls after which one arm is good for every function still possible.

    >>> query_complexity("ladder:16", epsilon=0.9).value
    Fraction(4, 1)

    HY's optimal M(ε) for deterministic learners.
    """
    return Decision(Goal.NAME, run.table.replies, core.good(run.table, run.tolerance))


@measure(
    Group.QUERIES,
    "fewest pulls of a randomized learner with expected regret ε",
    ("epsilon",),
    refuses=("missing", "relative", "resolution"),
    at_most=[AtMost("query-complexity"), AtMost("noisy-query-complexity")],
)
def randomized_query_complexity(run: Run) -> Claims:
    """The fewest pulls of a randomized learner whose answer has expected regret at most ε on each function.

    >>> randomized_query_complexity("needle:4", epsilon=0.25).value
    Fraction(2, 1)

    HY's optimal M(ε).
    """
    table, epsilon = run.table, run.parameters.epsilon
    sure = Decision(Goal.NAME, table.replies, core.good(table, run.tolerance))
    sets = SetGame(core.ones(table), 1 - epsilon, rows=core.nonzero_rows(table)) if table.is_binary else None

    def game() -> TreeGame:
        return TreeGame(table.replies, distances.regrets(table, run.budget.check))

    return tree_game_claims(run, sure, epsilon, game, sets)


def tree_game_claims(
    run: Run, sure: Decision, allowed: Fraction, game: Callable[[], TreeGame], sets: SetGame | None
) -> Claims:
    """The least depth of a random tree that loses no more than is allowed."""

    def prove(prior: Weights, bound: Fraction) -> Step | None:
        from banditdim.solver.engines.game.certify import refute_random_trees

        return refute_random_trees(sure, allowed, game, sets, prior, int(bound) - 1, run.budget)

    def claim(found: TreeAnswer | Mixture[Node]) -> Claim:
        if isinstance(found, TreeAnswer):
            return claim_of(run, found, None)
        is_listed = bool(found.rows) and can_list_trees(len(found.rows), len(run.table.arms), found.lower - 1)
        prover = None if found.lower == (sure.goal is Goal.PULL) or is_listed else partial(prove, found.rows)
        return Claim(found.lower, found.upper, partial(random_trees, run, found.draws, found.rows), prover)

    return claims(search_tree_game(sure, allowed, game, sets, run.budget), claim)


@measure(
    Group.QUERIES,
    "haystack when replies are accurate only to ε",
    ("epsilon",),
    refuses=("missing", "relative", "resolution"),
    is_maximum=True,
)
def upper_haystack(run: Run) -> Claims:
    """The haystack dimension when a good arm must be exactly best, and replies are accurate only to ε.

    >>> upper_haystack("signpost:4", epsilon=0.25).value
    Fraction(4, 1)

    AKS.
    """
    problem = partial(distances.upper_haystack, run.table, run.parameters.epsilon, run.budget.check)
    yield claim_of(run, AdversaryAnswer((0,), Fraction(1), Fraction(min(run.table.ranks.shape))), problem)
    yield from solve(run, problem())


def _nearness(run: Run) -> Cover:
    return distances.covering_number(run.table, run.parameters.epsilon, run.budget.check)


@measure(
    Group.QUERIES,
    "fewest functions that are within ε of all the others",
    ("epsilon",),
    refuses=("missing", "relative", "resolution"),
    model=_nearness,
    ignores_labels=True,
)
def covering_number(run: Run) -> Claims:
    """The fewest functions such that each function is within ε of one of them on every arm.

    >>> covering_number([[0.1, 0], [0.2, 0], [0.3, 0]], epsilon=0.1).witness.functions
    ('f2',)

    AKS treat a large class through such a cover.
    """

    def claim(found: CoverAnswer) -> Claim:
        def evidence() -> Evidence:
            weights = run.function_weights(found.packing.weights, unit=found.packing.load)
            return FunctionSet(run.functions(found.columns), weights)

        return replace(claim_of(run, found, partial(_nearness, run)), evidence=evidence)

    rows = tuple(range(len(run.table.functions)))
    apart = rows[: None if run.parameters.epsilon == 0 else 1]
    yield claim(CoverAnswer(rows, len(apart), Packing(dict.fromkeys(apart, 1))))
    yield from claims(search_cover(_nearness(run), run.budget), claim)
