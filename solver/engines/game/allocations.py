"""The hardest row to tell from its rivals under Gaussian noise.

A row's least cost is 1 over a game's value.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.information import Allocation
from banditdim.formulations.models import Model, each_at_least
from banditdim.solver.backends.highs import Program
from banditdim.solver.engines.game.matrix import search_game
from banditdim.solver.engines.game.payoffs import worst_row
from banditdim.solver.search.anytime import Search, solved
from banditdim.solver.search.budget import Budget, OutOfTime
from banditdim.solver.search.weights import Weights, renumbered


@dataclass(frozen=True)
class Pulls:
    """So many pulls of each arm, at this `cost`, support the `answer`."""

    cost: Fraction
    answer: int | None
    amounts: dict[int, Fraction]
    is_least: bool = True


@dataclass(frozen=True)
class Hardest:
    """No allocation for `row` costs under `lower`, by a prior on the rivals of each of its answers."""

    lower: Fraction
    upper: Fraction
    pulls: dict[int, Pulls]
    row: int | None = None
    priors: tuple[tuple[int | None, Weights], ...] = ()


def search_allocations(
    rows: Sequence[int], problem_of: Callable[[int], Allocation], known_upper: Fraction, budget: Budget
) -> Search[Hardest]:
    """Each row is solved, since its allocation is of use in itself."""
    pulls: dict[int, Pulls] = {}
    best = Hardest(Fraction(0), known_upper, {})

    def current() -> Hardest:
        upper = known_upper
        if len(pulls) == len(rows):
            upper = min(upper, max(each.cost for each in pulls.values()))
        return replace(best, upper=upper, pulls=dict(pulls))

    try:
        for row in rows:
            budget.check()
            pulls[row] = _even_pulls(problem_of(row))
        costly = [row for row in rows if pulls[row].cost > 0]
        for row in sorted(costly, key=lambda row: -pulls[row].cost):
            so_far = current()
            if so_far.lower < so_far.upper:  # Bounds that meet would end the search.
                yield so_far
            pulls[row], priors = _least_pulls(problem_of(row), best.lower, budget)
            if pulls[row].cost > best.lower:
                best = replace(best, lower=pulls[row].cost, row=row, priors=priors)
    except OutOfTime:
        yield current()
        raise
    yield current()


def _least_pulls(
    problem: Allocation, hardest_so_far: Fraction, budget: Budget
) -> tuple[Pulls, tuple[tuple[int | None, Weights], ...]]:
    """The cheapest allocation, and priors against its answers: against all, if it is the hardest so far."""
    pulls = {}
    priors = {}
    for answer in _cheap_answers(problem, budget):
        pulls[answer], priors[answer] = _pulls_for(problem, answer, budget)
    if min(each.cost for each in pulls.values()) > hardest_so_far:
        for answer in range(len(problem.answers)):
            if answer not in pulls:
                pulls[answer], priors[answer] = _pulls_for(problem, answer, budget)
    cheapest = min(pulls.values(), key=lambda each: each.cost)
    return cheapest, tuple((problem.answers[answer], priors[answer]) for answer in sorted(priors))


def _as_pulls(problem: Allocation, answer: int, shares: Weights, value: Fraction) -> Pulls:
    """`shares` divide the cost among the arms, and a cost of 1 gives `value` of information."""
    cost = 1 / value
    total = sum(shares.values())
    amounts = {}
    for column, share in shares.items():
        cost_of_a_pull = Fraction(int(problem.costs[column]), problem.cost_unit)
        amounts[int(problem.arms[column])] = cost * share / total / cost_of_a_pull
    return Pulls(cost, problem.answers[answer], amounts)


def _even_pulls(problem: Allocation) -> Pulls:
    """An equal cost on each arm, for the answer with the fewest rivals."""
    answer = int(problem.is_rival.sum(axis=0).argmin())
    if not problem.is_rival[:, answer].any():
        return Pulls(Fraction(0), problem.answers[answer], {})
    game = problem.game(answer)
    shares = dict.fromkeys(range(len(problem.arms)), 1)
    _, payoff = worst_row(game.payoffs, shares)
    return replace(_as_pulls(problem, answer, shares, payoff / game.denominator), is_least=False)


def _pulls_for(problem: Allocation, answer: int, budget: Budget) -> tuple[Pulls, Weights]:
    found = solved(search_game(problem.game(answer), budget, is_inner=True))
    rivals = problem.rivals[problem.is_rival[:, answer]]
    return _as_pulls(problem, answer, found.columns, found.lower), renumbered(found.rows, rivals)


def _cheap_answers(problem: Allocation, budget: Budget) -> list[int]:
    """The answers that are not plainly dearer than another, by one LP whose constraints come and go."""
    information = np.array(problem.information / int(problem.information.max()), float)
    is_tiny = information.size <= budget.strategy.tiny_game_cells
    is_too_fine_for_doubles = information[information > 0].min() < 1e-6
    if len(problem.answers) == 1 or is_tiny or is_too_fine_for_doubles:
        return list(range(len(problem.answers)))
    program = Program(Model.from_zero(np.ones(len(problem.arms)), np.inf, each_at_least(0, information)))
    costs: list[float] = []
    for is_rival in problem.is_rival.T:
        program.set_right_sides(is_rival.astype(float))
        plainly_dearer = min(1e30, 1.001 * min(costs, default=math.inf))
        costs.append(program.solve(budget, enough=plainly_dearer).bound)
    return [answer for answer, cost in enumerate(costs) if cost <= min(costs) * (1 + 1e-5)]
