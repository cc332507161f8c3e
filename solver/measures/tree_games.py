"""The games over trees: handing each to its engine, and naming what comes back."""

import math
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from itertools import islice

import numpy as np

from banditdim.formulations import core, distances
from banditdim.formulations.problems import ENDLESS, Adversary, Goal, NoisyGame, TreeGame
from banditdim.solver.engines.adversary.search import AdversaryAnswer, search_adversary
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.engines.game.certify import (
    bound_every_noisy_learner,
    bound_every_tree,
    refute_random_trees,
)
from banditdim.solver.engines.game.column_generation import Draws, Mixture
from banditdim.solver.engines.game.least_loss import LeastLoss, search_best_tree, search_least_loss
from banditdim.solver.engines.game.noisy_regret import NoisyRegret, search_noisy_regret
from banditdim.solver.engines.game.over_trees import RandomDepth, search_noisy_game, search_tree_game
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.engines.tree.search import TreeAnswer
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.dispatch import named
from banditdim.solver.measures.hidden_rewards import random_answers
from banditdim.solver.results.evidence import DecisionTree, EvenPulls, RandomChoice, State, States, draws_of
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.results.witness import Evidence
from banditdim.solver.search.anytime import mapped
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.weights import Weights
from banditdim.solver.symmetry import PermutationGroup
from banditdim.solver.verify.limits import can_list_noisy_trees, can_list_trees


def _random_trees(
    context: Context, draws: Draws[Node], prior: Weights, symmetries: PermutationGroup | None
) -> RandomChoice:
    names = context.names
    trees = [(DecisionTree(names.tree(tree, Goal.NAME)), weight) for tree, weight in draws]
    return RandomChoice(
        trees=draws_of(trees),
        function_weights=names.function_weights(prior),
        symmetries=names.permutations(symmetries) if symmetries else None,
    )


def naming_a_good_arm(context: Context) -> RandomDepth:
    """The answer may have an expected regret of ε."""
    table = context.table
    epsilon = context.parameters.epsilon
    return RandomDepth(
        sure=core.naming(table, context.tolerance),
        allowed=epsilon,
        game=lambda: TreeGame(table.replies, distances.regrets(table, context.budget.check)),
        sets=core.random_ones(table, 1 - epsilon) if table.is_binary and table.shows_rewards else None,
        budget=context.budget,
        random_answers=list(random_answers(table, context.parameters)),
    )


def random_depth(context: Context, problem: RandomDepth) -> NamedSearch:
    def with_names(found: TreeAnswer | Mixture[Node]) -> NamedAnswer:
        if isinstance(found, TreeAnswer):
            return named(context, found, None)

        def prove(bound: Fraction) -> ProofStep | None:
            return refute_random_trees(problem, found.prior, int(bound) - 1)

        arms = len(context.table.arms)
        can_try_all = bool(found.prior) and can_list_trees(len(found.prior), arms, found.lower - 1)
        is_shown = found.lower == problem.least_depth or can_try_all
        return NamedAnswer(
            found.lower,
            found.upper,
            evidence=lambda: _random_trees(context, found.draws, found.prior, found.symmetries),
            prove_lower=None if is_shown else prove,
        )

    return mapped(search_tree_game(problem), with_names)


def least_loss(context: Context, game: TreeGame, depth: int, extra: int = 0) -> NamedSearch:
    """On the worst row, or under the prior if there is one. The measure is `extra` more than the loss."""
    budget = context.budget
    count, arms = game.replies.shape
    longest = count if depth == ENDLESS else depth
    prior = context.prior
    haystack = None
    if prior is None:
        haystack, known_lower = _loss_on_a_haystack(context, game, longest)
        trees = Trees(game, budget)
        search = search_least_loss(trees, depth, known_lower, budget)
    else:
        trees = Trees(game, budget, prior)
        search = search_best_tree(trees, trees.on_orbits(prior), depth, budget)

    def with_names(found: LeastLoss) -> NamedAnswer:
        def evidence() -> Evidence:
            # A given prior is among the parameters, and against it one tree does as well as its images.
            if haystack is None:
                return replace(_random_trees(context, found.draws, {}, None), function_weights=None)
            choice = _random_trees(context, found.draws, trees.on_rows(found.prior), trees.symmetries)
            if found.prior:
                return choice
            return replace(choice, function_weights=None, functions=context.names.functions(haystack.rows))

        def prove(bound: Fraction) -> ProofStep:
            return bound_every_tree(trees, found.prior, depth, bound - extra)

        weighted_rows = len(trees.on_rows(found.prior))
        is_shown = not found.prior or found.lower == 0 or can_list_trees(weighted_rows, arms, longest)
        return NamedAnswer(found.lower + extra, found.upper + extra, evidence, None if is_shown else prove)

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


def noisy_game(context: Context, counts_pulls: bool) -> NoisyGame:
    table = context.table
    regrets = distances.regrets(table, context.budget.check)
    chances = []
    for rank in range(len(table.scale)):
        context.budget.check()
        chances.append(int(table.shown(rank) * regrets.denominator))
    return NoisyGame(np.array(chances, object)[table.ranks], regrets.denominator, regrets, counts_pulls)


def noisy_regret(context: Context) -> NamedSearch:
    game = noisy_game(context, counts_pulls=True)
    count, arms = game.ones.shape
    horizon = int(context.parameters.horizon)
    given_prior = context.prior

    def with_names(found: NoisyRegret) -> NamedAnswer:
        def evidence() -> Evidence:
            learners = draws_of([(_states(context, tree), weight) for tree, weight in found.draws])
            prior = None if given_prior else context.names.function_weights(found.prior)
            return RandomChoice(learners=learners, function_weights=prior)

        def prove(_: Fraction) -> ProofStep:
            return bound_every_noisy_learner(game, found.prior, found.rounds, context.budget)

        is_shown = found.lower == 0 or can_list_noisy_trees(count, arms, horizon)
        return NamedAnswer(found.lower, found.upper, evidence, None if is_shown else prove)

    return mapped(search_noisy_regret(game, horizon, given_prior, context.budget), with_names)


def noisy_depth(context: Context) -> NamedSearch:
    table = context.table
    epsilon = context.parameters.epsilon
    arms = len(table.arms)
    # The best mean of k pulls of each of m arms has expected regret at most √(ln m / 2k), and ln 2 < 0.7.
    log_of_arms = Fraction(7, 10) * (arms - 1).bit_length()
    even = EvenPulls(math.ceil(log_of_arms / (2 * epsilon**2)))
    known_upper = arms * even.pulls_of_each_arm
    yield NamedAnswer(0, known_upper, lambda: even)

    game = noisy_game(context, counts_pulls=False)

    def with_names(found: Mixture[Node]) -> NamedAnswer:
        def evidence() -> Evidence:
            prior = context.names.function_weights(found.prior)
            if not found.draws:
                return replace(even, function_weights=prior)
            learners = [(_states(context, tree), weight) for tree, weight in found.draws]
            return RandomChoice(learners=draws_of(learners), function_weights=prior)

        def prove(bound: Fraction) -> ProofStep:
            return bound_every_noisy_learner(game, found.prior, int(bound) - 1, context.budget)

        is_shown = found.lower == 0 or can_list_noisy_trees(len(table.functions), arms, found.lower - 1)
        return NamedAnswer(found.lower, found.upper, evidence, None if is_shown else prove)

    yield from mapped(search_noisy_game(game, epsilon, known_upper, context.budget), with_names)


def _states(context: Context, root: Node) -> States:
    """Each after those that it leads to."""
    states: list[State] = []
    place_of: dict[Node, int] = {}

    def placed(node: Node) -> Recursion[int]:
        if node not in place_of:
            arm = context.table.arms[node.choice]
            following = {}
            for shown, child in node.children.items():
                following[str(shown)] = yield placed(child)
            place_of[node] = len(states)
            states.append(State(arm, following) if node.depth else State(answer=arm))
        return place_of[node]

    trampoline(placed(root))
    return States(tuple(states))
