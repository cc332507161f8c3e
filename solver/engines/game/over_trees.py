"""The least depth at which a random decision tree has a small expected loss on every row."""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import cache

import numpy as np

from banditdim.formulations.learners import RandomDepth
from banditdim.formulations.problems import Decision, Goal, SetGame
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.engines.game.column_generation import Mixture, Pricing, TargetTest
from banditdim.solver.engines.game.over_sets import Arms, search_set_game
from banditdim.solver.engines.game.random_answers import answering_at_random
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.engines.tree.search import TreeAnswer, search_tree
from banditdim.solver.search.anytime import Search, last_answer, least
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.weights import Weights, renumbered

_MOST_NODES_IN_A_WITNESS = 100_000


def _by_sure_trees(
    problem: RandomDepth, budget: Budget
) -> Generator[TreeAnswer | Mixture[Node], None, Mixture[Node]]:
    may_lose = problem.allowed > 0

    def as_mixture(found: TreeAnswer, tree: Node) -> Mixture[Node]:
        # A deterministic learner is a randomized one. Where nothing may be lost, the others do no better.
        return Mixture(problem.least_depth if may_lose else found.lower, found.upper, ((tree, 1),), {})

    for found in search_tree(problem.sure, budget, is_quick=may_lose):
        if found.tree is None:
            yield replace(found, lower=problem.least_depth)
        else:
            best = as_mixture(found, found.tree)
            yield best
    if found.lower < found.upper and problem.sets is None:
        found = last_answer(search_tree(problem.sure, budget.share(1 / 4)))
        if found.tree is not None and found.upper < best.upper:
            best = as_mixture(found, found.tree)
            yield best
    return best


def search_tree_game(
    problem: RandomDepth, pricing: Callable[[], Trees], budget: Budget
) -> Search[TreeAnswer | Mixture[Node]]:
    """`pricing` gives the search for the best tree in the game, which a proof can then use again."""
    if problem.random_answers:
        # There is no simpler witness, so this first one is built whatever the time.
        draws = answering_at_random(problem.sure, problem.random_answers, Budget())
        best = Mixture(0, draws[0][0].depth, draws, {})
        yield best
    else:
        best = yield from _by_sure_trees(problem, budget)
    if problem.sets is not None and problem.allowed < 1:
        for sets in search_set_game(problem.sets, budget):
            best = _with_sets(problem, problem.sets, best, sets)
            yield best

    if best.lower >= best.upper:
        return
    trees = pricing()

    @cache
    def test_of(depth: int) -> TargetTest[Node]:
        def find(prior: Weights, effort: Effort) -> Node | None:
            _, tree = trees.best_below(prior, depth, trees.above(prior, problem.allowed), effort)
            return tree

        columns = Pricing(
            rows=trees.row_count,
            span=max(1, trees.worst_loss_of_a_pull),
            target=-problem.allowed * trees.unit(depth),
            payoffs=lambda tree: -trees.losses_of(tree, depth),
            guess=lambda shares: trees.guesses(shares, depth),
            find=find,
        )
        return TargetTest(columns, seeds=[])

    def test(answer: Mixture[Node], depth: int, effort: Effort) -> Mixture[Node]:
        found = test_of(depth).applied(answer, depth, effort)
        if found.lower > answer.lower:
            return replace(found, prior=trees.on_rows(found.prior))
        return replace(found, symmetries=trees.symmetries)

    yield from least(best, test, budget)


def _with_sets(
    problem: RandomDepth, game: SetGame, best: Mixture[Node], sets: Mixture[Arms]
) -> Mixture[Node]:
    """On a 0/1 table a tree is a set, whose arms are pulled until one shows a 1. HY, Theorem 5."""
    lower = sets.lower - problem.unpulled
    upper = sets.upper - problem.unpulled
    if lower > best.lower:
        best = replace(
            best, lower=lower, prior=renumbered(sets.prior, game.table_rows(np.arange(len(game.hits))))
        )
    if upper < best.upper and sets.upper * len(sets.draws) <= _MOST_NODES_IN_A_WITNESS:
        draws = tuple((_chain(problem.sure, arms), weight) for arms, weight in sets.draws)
        best = replace(best, upper=upper, draws=draws)
    return best


def _chain(problem: Decision, arms: Arms) -> Node:
    *earlier, last = arms
    if problem.goal is Goal.PULL:
        tree = pull(last, {})
        for arm in reversed(earlier):
            tree = pull(arm, {0: tree})
        return tree
    one = int(problem.replies.max())
    tree = Node(last)
    for arm in reversed(earlier):
        tree = pull(arm, {0: tree, one: Node(arm)})
    return tree
