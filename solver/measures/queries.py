"""The randomized and adaptive measures. HY is Hanneke and Yang; AKS is Amin, Kearns and Syed."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from banditdim.formulations import core, queries
from banditdim.formulations.problems import Goal, SetGame
from banditdim.solver.engines.adversary import AdversaryAnswer
from banditdim.solver.engines.anytime import Search, Value, settled
from banditdim.solver.engines.cover import CoverAnswer, search_cover
from banditdim.solver.engines.priced import Lottery
from banditdim.solver.engines.set_game import Arms, search_set_game
from banditdim.solver.engines.tree import TreeAnswer, search_tree
from banditdim.solver.engines.tree_game import search_tree_game, trees_from_sets
from banditdim.solver.engines.tree_search import Node
from banditdim.solver.measures import evidence, solving
from banditdim.solver.measures.registry import TOLERANCE, Group, measure
from banditdim.solver.measures.run import Claim, Claims, Run, claims, shares
from banditdim.solver.witness import Witness


@measure(
    Group.QUERIES,
    "fewest random arms that show a 1 with probability 1−δ",
    ("delta",),
    instead="randomized-level-set-teaching",
)
def randomized_zero_teaching(run: Run) -> Claims:
    """The least t such that a random set of t arms hits each non-zero function with probability 1 − δ.

    >>> randomized_zero_teaching("needle:10", delta=0.1).value
    Fraction(9, 1)

    HY, Definition 4.
    """
    search = search_set_game(queries.randomized_zero_teaching(run.table, run.parameters.delta), run.budget)
    return claims(search, lambda found: evidence.of_sets(run, found, lambda: core.nonzero_rows(run.table)))


@measure(Group.QUERIES, "fewest random arms that reach a level with probability 1−δ", (*TOLERANCE, "delta"))
def randomized_level_set_teaching(run: Run) -> Claims:
    """Over the levels, the largest of: the least size of a random set that reaches it with probability 1 − δ.

    >>> randomized_level_set_teaching("signpost:4", delta=0.25).value
    Fraction(3, 1)

    HY, Definition 8.
    """

    def search(level: int, enough: Value, hint: Sequence[int]) -> Search[Lottery[Arms]]:
        problem = queries.level_set_game(run.table, run.tolerance, run.parameters.delta, level)
        return search_set_game(problem, run.budget, enough, hint)

    return solving.over_levels(run, search, lambda found, rows: evidence.of_sets(run, found, rows))


@measure(Group.QUERIES, "fewest adaptive pulls that are sure to include a good arm", TOLERANCE)
def max_queries(run: Run) -> Claims:
    """The fewest pulls of a deterministic adaptive learner that is sure to pull a good arm.

    >>> max_queries("signpost:6").witness.tree
    <Tree: depth 2, 7 nodes>

    The MAX problem of AKS.
    """
    return solving.tree(run, queries.max_queries(run.table, run.tolerance))


@measure(Group.QUERIES, "fewest adaptive pulls that are sure to reach a level", TOLERANCE)
def adaptive_level_set_teaching(run: Run) -> Claims:
    """Over the levels, the largest of: the fewest adaptive pulls that reach it on each function that can.

    >>> adaptive_level_set_teaching("linear:3").value
    Fraction(4, 1)

    HY, Example 3.
    """

    def search(level: int, enough: Value, hint: Sequence[int]) -> Search[TreeAnswer]:
        problem = queries.level_decision(run.table, run.tolerance, level)
        return search_tree(problem, run.budget, max(enough, run.floor), hint)

    return solving.over_levels(run, search, lambda found, _: evidence.of_tree(run, found, Goal.PULL))


@measure(
    Group.QUERIES, "fewest adaptive pulls before a good arm can be named", TOLERANCE, refuses=("resolution",)
)
def query_complexity(run: Run) -> Claims:
    """The fewest pulls after which one arm is good for every function still possible.

    >>> query_complexity("ladder:16", epsilon=0.9).value
    Fraction(4, 1)

    HY's optimal M(ε) for deterministic learners.
    """
    return solving.tree(run, queries.query_complexity(run.table, run.tolerance))


@measure(
    Group.QUERIES,
    "fewest pulls of a randomized learner with expected regret ε",
    ("epsilon",),
    refuses=("missing", "relative", "resolution"),
)
def randomized_query_complexity(run: Run) -> Claims:
    """The fewest pulls of a randomized learner whose answer has expected regret at most ε on each function.

    >>> randomized_query_complexity("needle:4", epsilon=0.25).value
    Fraction(2, 1)

    HY's optimal M(ε).
    """
    table, epsilon = run.table, run.parameters.epsilon
    decision = queries.query_complexity(table, run.tolerance)

    def claim(found: Lottery[Node]) -> Claim:
        def witness() -> dict[str, Any]:
            draws = zip(found.draws, shares([weight for _, weight in found.draws]), strict=True)
            trees = tuple(
                Witness(tree=run.tree(tree, Goal.NAME), weight=weight) for (tree, _), weight in draws
            )
            return {"trees": trees, "function_weights": run.function_weights(found.rows)}

        is_small = found.lower == 1 or (len(found.rows) <= 10 and len(table.arms) <= 30)
        return Claim(
            found.lower, found.upper, found.lower == 0 or (is_small and bool(found.rows)), True, witness
        )

    def of_sure(sure: TreeAnswer, tree: Node) -> Lottery[Node]:
        # A deterministic learner is a randomized one. At ε = 0 the other kinds do no better.
        return Lottery(0 if epsilon else sure.lower, sure.upper, ((tree, 1),), {})

    for sure in search_tree(decision, run.budget, prove=not epsilon):
        yield (
            claim(start := of_sure(sure, sure.tree)) if sure.tree else evidence.of_tree(run, sure, Goal.NAME)
        )
    if sure.lower < sure.upper and not table.is_binary:
        sure = settled(search_tree(decision, run.budget.share(1 / 4)))
        if sure.tree and sure.upper < start.upper:
            yield claim(start := of_sure(sure, sure.tree))
    if table.is_binary and epsilon < 1:  # HY, Theorem 5.
        for sets in search_set_game(SetGame(core.ones(table), 1 - epsilon), run.budget):
            yield claim(start := trees_from_sets(sets, table.ranks, start))
    problem = queries.randomized_query_complexity(table, epsilon, run.budget.check)
    yield from claims(search_tree_game(problem, run.budget, start), claim)


@measure(
    Group.QUERIES,
    "haystack when replies are accurate only to ε",
    ("epsilon",),
    refuses=("missing", "relative", "resolution"),
)
def upper_haystack(run: Run) -> Claims:
    """The haystack dimension when a good arm must be exactly best, and replies are accurate only to ε.

    >>> upper_haystack("signpost:4", epsilon=0.25).value
    Fraction(4, 1)

    AKS.
    """
    most = min(run.table.ranks.shape)
    yield evidence.of_adversary(run, AdversaryAnswer((0,), Fraction(1), Fraction(most)))
    yield from solving.adversary(
        run, queries.upper_haystack(run.table, run.parameters.epsilon, run.budget.check)
    )


@measure(
    Group.QUERIES,
    "fewest functions that are within ε of all the others",
    ("epsilon",),
    refuses=("missing", "relative", "resolution"),
)
def covering_number(run: Run) -> Claims:
    """The fewest functions such that each function is within ε of one of them on every arm.

    >>> covering_number([[0.1, 0], [0.2, 0], [0.3, 0]], epsilon=0.1).witness.functions
    ('f2',)

    AKS treat a large class through such a cover.
    """

    def claim(found: CoverAnswer) -> Claim:
        def witness() -> dict[str, Any]:
            weights = run.function_weights(found.weights, unit=found.load)
            return {"functions": run.functions(found.columns), "function_weights": weights}

        return replace(evidence.of_cover(run, found), witness=witness)

    rows = tuple(range(len(run.table.functions)))
    apart = rows[: None if run.parameters.epsilon == 0 else 1]
    yield claim(CoverAnswer(rows, len(apart), dict.fromkeys(apart, 1), len(apart)))
    problem = queries.covering_number(run.table, run.parameters.epsilon, run.budget.check)
    yield from claims(search_cover(problem, run.budget), claim)
