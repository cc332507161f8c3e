"""The games over trees, without noise."""

import math
from collections.abc import Callable
from contextlib import closing
from fractions import Fraction
from functools import cache, partial
from itertools import islice

import numpy as np

from banditdim.formulations.identification import ExpectedKey
from banditdim.formulations.learners import (
    ExpectedPulls,
    RandomDepth,
    TotalRegret,
    misses,
)
from banditdim.formulations.problems import (
    ENDLESS,
    Adversary,
    Cover,
    Goal,
    Regrets,
    TreeGame,
)
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import Record
from banditdim.solver.engines.adversary.incumbent import AdversaryAnswer
from banditdim.solver.engines.adversary.search import search_adversary
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.engines.game.certify import (
    bound_every_tree,
    refute_random_trees,
)
from banditdim.solver.engines.game.column_generation import Draws, Mixture, with_chances
from banditdim.solver.engines.game.least_loss import LeastLoss, search_best_tree, search_least_loss
from banditdim.solver.engines.game.over_trees import search_tree_game
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.engines.tree.search import TreeAnswer
from banditdim.solver.measures.adapters import covers, decisions
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import first_answer, mapped
from banditdim.solver.search.weights import in_whole_numbers
from banditdim.solver.verify.limits import can_list_trees


def solve_depth(context: Context, problem: RandomDepth) -> NamedSearch:
    names = context.names
    pricing = cache(lambda: Trees(problem.game(), context.budget))

    def with_names(found: TreeAnswer | Mixture[Node]) -> NamedAnswer:
        if isinstance(found, TreeAnswer):
            return decisions.named(context, found, None)

        def witness() -> witnesses.RandomTrees:
            return witnesses.RandomTrees(
                trees=_drawn_trees(context, found.draws),
                function_weights=names.function_weights(found.prior),
                symmetries=names.permutations(found.symmetries),
            )

        def prove(bound: Fraction) -> ProofStep | None:
            return refute_random_trees(problem, pricing, found.prior, int(bound) - 1, context.budget)

        arms = len(context.table.arms)
        can_try_all = bool(found.prior) and can_list_trees(len(found.prior), arms, found.lower - 1)
        is_shown = found.lower == problem.least_depth or can_try_all
        return NamedAnswer(found.lower, found.upper, witness, None if is_shown else prove)

    return mapped(search_tree_game(problem, pricing, context.budget), with_names)


def solve_expected_pulls(context: Context, problem: ExpectedPulls) -> NamedSearch:
    cover = first_answer(covers.search(context, Cover(Incidence(problem.good)))).columns
    yield NamedAnswer(1, len(cover), lambda: witnesses.ExpectedPullTrees(arms=context.names.arms(cover)))
    game = TreeGame(problem.replies, misses(problem.good), counts_pulls=True, ends_at_good=True)
    # The misses, and then the good pull.
    for pulls in _least_loss(context, game, ENDLESS, witnesses.ExpectedPullTrees, extra=1):
        if pulls.upper <= len(cover):
            yield pulls


def solve_expected_key(context: Context, problem: ExpectedKey) -> NamedSearch:
    conflicts = problem.conflicts
    yield NamedAnswer(0, sum(problem.costs), lambda: witnesses.RandomTrees(arms=context.table.arms))
    whole_costs, unit = in_whole_numbers(problem.costs)
    costs = np.array(whole_costs, np.int64 if max(whole_costs) < 2**31 else object)
    served = np.arange(conflicts.count) if context.prior is None else np.array(list(context.prior))
    losses = Regrets(np.tile(costs, (conflicts.count, 1)), unit)
    game = TreeGame(conflicts.codes, losses, counts_pulls=True, kinds=conflicts.kinds(served))

    def named(tree: Node) -> witnesses.Root:
        if conflicts.is_plain:
            return context.names.tree(tree, Goal.IDENTIFY)
        return context.names.key(
            tree, conflicts, served, branch_of=lambda arm, _, rows: int(conflicts.codes[rows[0], arm])
        )

    yield from _least_loss(context, game, ENDLESS, witnesses.RandomTrees, named=named)


def solve_regret(context: Context, problem: TotalRegret) -> NamedSearch:
    yield NamedAnswer(0, problem.horizon * context.table.span, witnesses.RegretTrees)
    yield from _least_loss(context, problem.game(), problem.horizon, witnesses.RegretTrees)


def _least_loss(
    context: Context,
    game: TreeGame,
    depth: int,
    kind: Callable[..., Record],
    extra: int = 0,
    named: Callable[[Node], witnesses.Root] | None = None,
) -> NamedSearch:
    """On the worst row, or under the prior if there is one. The measure is `extra` more than the loss."""
    budget = context.budget
    names = context.names
    count, arms = game.replies.shape
    longest = count if depth == ENDLESS else depth
    prior = context.prior
    haystack = None
    if prior is None:
        known_lower = Fraction(0)
        if game.kinds is None:
            haystack, known_lower = _loss_on_a_haystack(context, game, longest)
        trees = Trees(game, budget)
        search = search_least_loss(trees, depth, known_lower, budget)
    else:
        trees = Trees(game, budget, prior)
        search = search_best_tree(trees, trees.on_orbits(prior), depth, budget)

    def with_names(found: LeastLoss) -> NamedAnswer:
        def witness() -> Record:
            drawn = _drawn_trees(context, found.draws, named)
            # A given prior is among the parameters, and against it one tree does as well as its images.
            if prior is not None:
                return kind(trees=drawn)
            symmetries = names.permutations(trees.symmetries)
            if haystack is not None and not found.prior:
                return kind(trees=drawn, functions=names.functions(haystack.rows), symmetries=symmetries)
            worst_prior = names.function_weights(trees.on_rows(found.prior))
            return kind(trees=drawn, function_weights=worst_prior, symmetries=symmetries)

        def prove(bound: Fraction) -> ProofStep:
            return bound_every_tree(trees, found.prior, depth, bound - extra)

        # Where rows are identified, those with no weight still count.
        weighted_rows = count if game.kinds is not None and prior is None else len(trees.on_rows(found.prior))
        is_shown = not found.prior or found.lower == 0 or can_list_trees(weighted_rows, arms, longest)
        return NamedAnswer(found.lower + extra, found.upper + extra, witness, None if is_shown else prove)

    yield from mapped(search, with_names)


def _loss_on_a_haystack(context: Context, game: TreeGame, pulls: int) -> tuple[AdversaryAnswer, Fraction]:
    """After t pulls, the share 1 − t/HD of a haystack has had no good one. A miss loses the least gap."""
    regrets = game.regrets.numerators
    with closing(search_adversary(Adversary(regrets == 0, game.replies), context.budget)) as answers:
        haystack = max(islice(answers, context.budget.strategy.haystack_answers), key=lambda each: each.lower)
    if not regrets.any():
        return haystack, Fraction(0)
    gap = Fraction(int(regrets[regrets > 0].min()), game.regrets.denominator)
    rounds = min(math.floor(haystack.lower), pulls)
    return haystack, gap * (rounds - Fraction(rounds * (rounds + 1), 2) / haystack.lower)


def _drawn_trees(
    context: Context, draws: Draws[Node], named: Callable[[Node], witnesses.Root] | None = None
) -> tuple[witnesses.DrawnTree, ...]:
    named = named or partial(context.names.tree, goal=Goal.NAME)
    return tuple(witnesses.DrawnTree(tree=named(tree), weight=chance) for tree, chance in with_chances(draws))
