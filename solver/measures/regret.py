"""Randomized learners and their regret, as games over trees. HY is Hanneke and Yang; AKS is Amin, Kearns and
Syed.
"""

import math
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

import numpy as np

from banditdim.formulations import core, distances
from banditdim.formulations.problems import (
    ENDLESS,
    Adversary,
    Cover,
    Decision,
    Goal,
    NoisyGame,
    Regrets,
    SetGame,
    TreeGame,
)
from banditdim.instances.arrays import Bools
from banditdim.solver.backends.exact import Weights
from banditdim.solver.engines.adversary.search import AdversaryAnswer, search_adversary
from banditdim.solver.engines.game.column_generation import Mixture
from banditdim.solver.engines.game.least_loss import LeastLoss, search_least_loss
from banditdim.solver.engines.game.over_trees import search_noisy_game
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.evidence import ArmSet, Draw, EvenPulls, RandomChoice, State, States
from banditdim.solver.measures.claims import Claim, Claims, random_trees
from banditdim.solver.measures.queries import tree_game_claims
from banditdim.solver.measures.registry import MEASURES, TOLERANCE, AtMost, Group, measure
from banditdim.solver.measures.run import Run, shares
from banditdim.solver.measures.solving import claims, search
from banditdim.solver.proofs import Step
from banditdim.solver.search.anytime import first_answer
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.verify.limits import can_list_noisy_trees, can_list_trees
from banditdim.solver.witness import Evidence


def _misses(good: Bools) -> Regrets:
    return Regrets((~good).astype(np.int64), 1)


@measure(
    Group.REGRET,
    "expected pulls of the best randomized learner, up to a good arm",
    TOLERANCE,
    at_most=[AtMost("max-queries")],
)
def expected_max_queries(run: Run) -> Claims:
    """The least, over randomized learners, of the most pulls that they expect on a function, up to a good
    one.

    >>> expected_max_queries("needle:4").value
    Fraction(5, 2)

    AKS's MAX problem, randomized.
    """
    good = core.good(run.table, run.tolerance)
    cover = first_answer(search(run, Cover(good))).columns
    yield Claim(1, len(cover), lambda: ArmSet(run.arms(cover)))
    game = TreeGame(run.table.replies, _misses(good), counts_pulls=True, ends_at_good=True)
    for claim in _least_loss(run, game, ENDLESS):  # The good pull is one more.
        if (upper := claim.upper + 1) <= len(cover):
            yield replace(claim, lower=claim.lower + 1, upper=upper)


@measure(
    Group.REGRET,
    "fewest pulls that include a good arm with probability 1−δ",
    (*TOLERANCE, "delta"),
    at_most=[AtMost("max-queries")],
)
def randomized_max_queries(run: Run) -> Claims:
    """The fewest pulls, 1 or more, among which a randomized learner has a good arm with probability 1 − δ.

    >>> randomized_max_queries("needle:4", delta=0.25).value
    Fraction(3, 1)

    AKS's MAX problem, randomized.
    """
    table, delta = run.table, run.parameters.delta
    good = core.good(table, run.tolerance)
    is_blind = table.is_binary and not table.has_missing and run.tolerance.floor(Fraction(1)) > 0
    sets = SetGame(core.ones(table), 1 - delta, rows=core.nonzero_rows(table)) if is_blind else None
    game = partial(TreeGame, table.replies, _misses(good), ends_at_good=True)
    return tree_game_claims(run, Decision(Goal.PULL, table.replies, good), delta, game, sets)


@measure(
    Group.REGRET,
    "least worst expected regret over the horizon, without noise",
    ("horizon",),
    refuses=("missing", "resolution"),
)
def minimax_regret(run: Run) -> Claims:
    """The least, over randomized learners, of the largest regret that they expect in `horizon` pulls.

    >>> minimax_regret("needle:4", horizon=5).value
    Fraction(3, 2)

    AKS's MAB problem.
    """
    table, horizon = run.table, int(run.parameters.horizon)
    yield Claim(0, horizon * (table.span))
    yield from _least_loss(
        run, TreeGame(table.replies, distances.regrets(table, run.budget.check), counts_pulls=True), horizon
    )


def _least_loss(run: Run, game: TreeGame, depth: int) -> Claims:
    """A haystack gives the first lower bound: after t pulls, the share 1 − t/HD of it has had no good one."""
    cells = game.regrets.numerators
    with closing(search_adversary(Adversary(cells == 0, game.replies), run.budget, None)) as answers:
        hay: AdversaryAnswer = max(
            islice(answers, run.budget.strategy.haystack_answers), key=lambda each: each.lower
        )
    rounds = min(math.floor(hay.lower), len(cells) if depth == ENDLESS else depth)
    gap = Fraction(int(cells[cells > 0].min()), game.regrets.denominator) if cells.any() else 0
    floor = gap * (rounds - Fraction(rounds * (rounds + 1), 2) / hay.lower)

    def prove(prior: Weights, _: Fraction) -> Step:
        from banditdim.solver.engines.game.certify import least_losses

        return least_losses(game, prior, depth, run.budget)

    def claim(found: LeastLoss) -> Claim:
        def evidence() -> Evidence:
            own = random_trees(run, found.draws, found.rows)
            return (
                own if found.rows else replace(own, function_weights=None, functions=run.functions(hay.rows))
            )

        is_shown = not found.rows or can_list_trees(
            len(found.rows), cells.shape[1], len(cells) if depth == ENDLESS else depth
        )
        return Claim(found.lower, found.upper, evidence, None if is_shown else partial(prove, found.rows))

    yield from claims(search_least_loss(game, depth, floor, run.budget), claim)


@measure(
    Group.REGRET,
    "randomized-query-complexity when a pull shows a Bernoulli draw",
    ("epsilon",),
    refuses=("missing", "relative", "resolution", "improper", "exact"),
    is_slow=True,
)
def noisy_query_complexity(run: Run) -> Claims:
    """The fewest pulls for expected regret ε on each function, when a pull shows 1 with its reward as the
    chance.

    >>> noisy_query_complexity("whisper:4", epsilon=0.1).value
    Fraction(3, 1)

    HY, Appendix G.
    """
    table, epsilon, arms = run.table, run.parameters.epsilon, len(run.table.arms)
    if table.is_binary:  # Then the draws are sure.
        yield from MEASURES["randomized-query-complexity"].claims(run)
        return
    # The best mean of k pulls of each of m arms has expected regret at most √(ln m / 2k), and ln 2 < 0.7.
    even = EvenPulls(math.ceil(Fraction(7, 20) * (arms - 1).bit_length() / epsilon**2))
    yield Claim(0, arms * even.pulls_of_each_arm, lambda: even)
    regrets = distances.regrets(table, run.budget.check)
    ones = np.array(
        [int(table.shown(rank) * regrets.denominator) for rank in range(len(table.scale))], object
    )
    game = NoisyGame(ones[table.ranks], regrets.denominator, regrets)

    def prove(prior: Weights, bound: Fraction) -> Step:
        from banditdim.solver.engines.game.certify import least_losses

        return least_losses(game, prior, int(bound) - 1, run.budget)

    def claim(found: Mixture[Node]) -> Claim:
        def evidence() -> Evidence:
            prior = run.function_weights(found.rows)
            chances = shares([weight for _, weight in found.draws])
            drawn = (
                Draw(_states(run, tree), chance)
                for (tree, _), chance in zip(found.draws, chances, strict=True)
            )
            return (
                RandomChoice(learners=tuple(drawn), function_weights=prior)
                if found.draws
                else replace(even, function_weights=prior)
            )

        is_shown = not found.lower or can_list_noisy_trees(len(table.functions), arms, found.lower - 1)
        return Claim(found.lower, found.upper, evidence, None if is_shown else partial(prove, found.rows))

    yield from claims(search_noisy_game(game, epsilon, arms * even.pulls_of_each_arm, run.budget), claim)


def _states(run: Run, root: Node) -> States:
    """Each after those that it leads to."""
    states, place_of = list[State](), dict[Node, int]()

    def placed(node: Node) -> Recursion[int]:
        if node not in place_of:
            arm, following = run.table.arms[node.choice], {}
            for draw, child in node.children.items():
                following[str(draw)] = yield placed(child)
            place_of[node] = len(states)
            states.append(State(arm, following) if node.depth else State(answer=arm))
        return place_of[node]

    trampoline(placed(root))
    return States(tuple(states))
