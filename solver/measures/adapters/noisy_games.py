"""The games over trees when a pull shows a Bernoulli draw."""

from fractions import Fraction

from banditdim.formulations.learners import (
    NoisyDepth,
    NoisyTotalRegret,
)
from banditdim.solver.documents import witnesses
from banditdim.solver.engines.game.column_generation import Draws, Mixture, with_chances
from banditdim.solver.engines.noise.certify import bound_every_noisy_learner
from banditdim.solver.engines.noise.depth import search_noisy_depth
from banditdim.solver.engines.noise.regret import NoisyRegret, search_noisy_regret
from banditdim.solver.engines.noise.twins import Twins, twins_of
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import mapped
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.verify.limits import can_list_noisy_trees


def solve_regret(context: Context, problem: NoisyTotalRegret) -> NamedSearch:
    yield NamedAnswer(0, problem.horizon * context.table.span, witnesses.NoisyRegretLearners)
    game = problem.game()
    count, arms = game.ones.shape
    given_prior = context.prior
    twins = twins_of(context.table.ranks, given_prior, context.budget)

    def with_names(found: NoisyRegret) -> NamedAnswer:
        def witness() -> witnesses.NoisyRegretLearners:
            learners = _learners(context, found.draws)
            # A given prior is among the parameters, and against it a learner does as well as its images.
            if given_prior:
                return witnesses.NoisyRegretLearners(learners=learners)
            return witnesses.NoisyRegretLearners(
                learners=learners,
                function_weights=context.names.function_weights(found.prior),
                symmetries=_symmetries(context, twins),
            )

        def prove(_: Fraction) -> ProofStep:
            return bound_every_noisy_learner(game, found.prior, found.rounds, context.budget)

        is_shown = found.lower == 0 or can_list_noisy_trees(count, arms, problem.horizon)
        return NamedAnswer(found.lower, found.upper, witness, None if is_shown else prove)

    yield from mapped(
        search_noisy_regret(game, twins, problem.horizon, given_prior, context.budget), with_names
    )


def solve_depth(context: Context, problem: NoisyDepth) -> NamedSearch:
    count, arms = context.table.ranks.shape
    even_pulls = problem.even_pulls
    known_upper = arms * even_pulls
    yield NamedAnswer(0, known_upper, lambda: witnesses.NoisyLearners(pulls_of_each_arm=even_pulls))
    game = problem.game()
    twins = twins_of(context.table.ranks, None, context.budget)

    def with_names(found: Mixture[Node]) -> NamedAnswer:
        def witness() -> witnesses.NoisyLearners:
            prior = context.names.function_weights(found.prior)
            if not found.draws:
                return witnesses.NoisyLearners(pulls_of_each_arm=even_pulls, function_weights=prior)
            return witnesses.NoisyLearners(
                learners=_learners(context, found.draws),
                function_weights=prior,
                symmetries=_symmetries(context, twins),
            )

        def prove(bound: Fraction) -> ProofStep:
            return bound_every_noisy_learner(game, found.prior, int(bound) - 1, context.budget)

        is_shown = found.lower == 0 or can_list_noisy_trees(count, arms, found.lower - 1)
        return NamedAnswer(found.lower, found.upper, witness, None if is_shown else prove)

    yield from mapped(
        search_noisy_depth(game, twins, problem.allowed, known_upper, context.budget), with_names
    )


def _symmetries(context: Context, twins: Twins) -> witnesses.NamedSymmetries:
    return tuple(tuple(context.names.arms(pair) for pair in swap) for swap in twins.swaps)


def _learners(context: Context, draws: Draws[Node]) -> tuple[witnesses.DrawnLearner, ...]:
    return tuple(
        witnesses.DrawnLearner(states=_states(context, tree), weight=chance)
        for tree, chance in with_chances(draws)
    )


def _states(context: Context, root: Node) -> tuple[witnesses.State, ...]:
    """Each after those that it leads to."""
    states: list[witnesses.State] = []
    place_of: dict[Node, int] = {}

    def placed(node: Node) -> Recursion[int]:
        if node not in place_of:
            arm = context.table.arms[node.choice]
            following: dict[witnesses.Draw, int] = {}
            for shown, child in node.children.items():
                following["1" if shown else "0"] = yield placed(child)
            place_of[node] = len(states)
            states.append(
                witnesses.State(arm=arm, next=following) if node.depth else witnesses.State(answer=arm)
            )
        return place_of[node]

    trampoline(placed(root))
    return tuple(states)
