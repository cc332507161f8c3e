"""The least depth at which a random decision tree has small expected regret on every row."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache

from banditdim.formulations.problems import Decision, SetGame, TreeGame
from banditdim.instances.arrays import Ints
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.engines.game.column_generation import Mixture, Pricing, RestrictedMaster, decided
from banditdim.solver.engines.game.over_sets import search_set_game
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.engines.tree.search import TreeAnswer, search_tree
from banditdim.solver.search.anytime import Search, last_answer, least
from banditdim.solver.search.budget import Budget


def search_tree_game(
    sure: Decision, epsilon: Fraction, problem: Callable[[], TreeGame], ones: SetGame | None, budget: Budget
) -> Search[TreeAnswer | Mixture[Node]]:
    """`sure` is the problem of a learner that takes no chances. A 0/1 table also gives its game of sets."""

    def of_sure(found: TreeAnswer, tree: Node) -> Mixture[Node]:
        # A deterministic learner is a randomized one. At ε = 0 the other kinds do no better.
        return Mixture(0 if epsilon else found.lower, found.upper, ((tree, 1),), {})

    for found in search_tree(sure, budget, prove=not epsilon):
        yield (best := of_sure(found, found.tree)) if found.tree else found
    if found.lower < found.upper and ones is None:
        found = last_answer(search_tree(sure, budget.share(1 / 4)))
        if found.tree and found.upper < best.upper:
            yield (best := of_sure(found, found.tree))
    if ones is not None and epsilon < 1:  # HY, Theorem 5.
        for sets in search_set_game(ones, budget):
            yield (best := _trees_from_sets(sets, ones.rows, sure.replies, best))
    yield from _generate_columns(problem(), budget, best)


def _generate_columns(problem: TreeGame, budget: Budget, start: Mixture[Node]) -> Search[Mixture[Node]]:
    trees = Trees(problem, budget)
    target = -problem.epsilon * problem.regrets.denominator

    @cache
    def master(depth: int) -> RestrictedMaster[Node]:
        pricing = Pricing(
            len(trees.rows),
            max(1, int(problem.regrets.numerators.max())),
            target,
            lambda tree: -trees.regrets_of(tree),
            lambda shares: [trees.grown(shares, depth, {})],
            lambda weights, effort: trees.find(weights, depth, -target, effort),
        )
        return RestrictedMaster(pricing, [])

    yield from least(
        start, lambda answer, depth, effort: decided(answer, depth, master(depth), effort), budget
    )


def _trees_from_sets(
    sets: Mixture[tuple[int, ...]], rows: Ints | None, ranks: Ints, best: Mixture[Node]
) -> Mixture[Node]:
    """On a 0/1 table: pull all but the last arm of a set; name the first that shows a 1, else the last."""
    if sets.lower - 1 > best.lower:
        prior = {row if rows is None else int(rows[row]): weight for row, weight in sets.rows.items()}
        best = replace(best, lower=sets.lower - 1, rows=prior)
    if sets.upper - 1 >= best.upper or sets.upper * len(sets.draws) > 100_000:
        return best
    one = int(ranks.max())

    def chain(arms: tuple[int, ...]) -> Node:
        tree = Node(arms[-1])
        for arm in arms[-2::-1]:
            tree = pull(arm, {0: tree, one: Node(arm)})
        return tree

    return replace(
        best, upper=sets.upper - 1, draws=tuple((chain(arms), weight) for arms, weight in sets.draws)
    )
