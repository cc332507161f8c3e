"""The least depth at which a random decision tree has a small expected loss on every row."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

from banditdim.formulations.problems import Decision, Goal, NoisyGame, SetGame, TreeGame
from banditdim.instances.arrays import Ints
from banditdim.solver.backends.exact import Weights
from banditdim.solver.engines.game.best_noisy_tree import NoisyTrees
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.engines.game.column_generation import Mixture, Pricing, RestrictedMaster, decided
from banditdim.solver.engines.game.over_sets import search_set_game
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.engines.tree.search import TreeAnswer, search_tree
from banditdim.solver.search.anytime import Search, last_answer, least
from banditdim.solver.search.budget import Budget, Effort


def search_tree_game(
    sure: Decision, allowed: Fraction, problem: Callable[[], TreeGame], ones: SetGame | None, budget: Budget
) -> Search[TreeAnswer | Mixture[Node]]:
    """`sure` is the problem of a learner that takes no chances. A 0/1 table also gives its game of sets."""

    def of_sure(found: TreeAnswer, tree: Node) -> Mixture[Node]:
        # A deterministic learner is a randomized one. Where nothing may be lost, the other kinds do no
        # better.
        return Mixture(int(sure.goal is Goal.PULL) if allowed else found.lower, found.upper, ((tree, 1),), {})

    for found in search_tree(sure, budget, prove=not allowed):
        yield (
            (best := of_sure(found, found.tree))
            if found.tree
            else replace(found, lower=int(sure.goal is Goal.PULL))
        )
    if found.lower < found.upper and ones is None:
        found = last_answer(search_tree(sure, budget.share(1 / 4)))
        if found.tree and found.upper < best.upper:
            yield (best := of_sure(found, found.tree))
    if ones is not None and allowed < 1:  # HY, Theorem 5.
        for sets in search_set_game(ones, budget):
            yield (best := _trees_from_sets(sets, ones.rows, sure, best))
    master = cache(
        partial(_master, Trees(game := problem(), budget), int(game.regrets.numerators.max()), allowed)
    )
    yield from least(
        best, lambda answer, depth, effort: decided(answer, depth, master(depth), effort), budget
    )


def search_noisy_game(
    problem: NoisyGame, allowed: Fraction, upper: int, budget: Budget
) -> Search[Mixture[Node]]:
    """`upper` is far too high, and depth is dear, so the tests work upwards until one passes."""
    best, trees = Mixture[Node](0, upper, (), {}), NoisyTrees(problem, budget)
    while best.lower < best.upper:
        depth = min(best.lower + best.lower // 4, (best.lower + best.upper) // 2)
        worst = int(problem.regrets.numerators.max()) * problem.denominator**depth
        yield (best := decided(best, depth, _master(trees, worst, allowed, depth), Effort(math.inf, budget)))


def _master(trees: Trees | NoisyTrees, worst: int, allowed: Fraction, depth: int) -> RestrictedMaster[Node]:
    most = allowed * trees.unit(depth)

    def find(weights: Weights, effort: Effort) -> Node | None:
        loss, tree = trees.best(weights, depth, effort)
        return tree if loss <= most * sum(weights.values()) else None

    guess = partial(trees.guesses, depth=depth)
    return RestrictedMaster(
        Pricing(len(trees.rows), worst or 1, -most, lambda tree: -trees.losses_of(tree, depth), guess, find),
        [],
    )


def _trees_from_sets(
    sets: Mixture[tuple[int, ...]], rows: Ints | None, sure: Decision, best: Mixture[Node]
) -> Mixture[Node]:
    """On a 0/1 table: pull the arms of a set until one shows a 1. If it is enough to name an arm, the last
    is named unseen.
    """
    spared = int(sure.goal is Goal.NAME)
    if sets.lower - spared > best.lower:
        prior = {row if rows is None else int(rows[row]): weight for row, weight in sets.rows.items()}
        best = replace(best, lower=sets.lower - spared, rows=prior)
    if sets.upper - spared >= best.upper or sets.upper * len(sets.draws) > 100_000:
        return best
    one = int(sure.replies.max())

    def chain(arms: tuple[int, ...]) -> Node:
        tree = Node(arms[-1], 1 - spared)
        for arm in arms[-2::-1]:
            tree = pull(arm, {0: tree} | ({one: Node(arm)} if spared else {}))
        return tree

    return replace(
        best, upper=sets.upper - spared, draws=tuple((chain(arms), weight) for arms, weight in sets.draws)
    )
