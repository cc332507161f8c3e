"""The hardest row to tell from its rivals under Gaussian noise. Each row's least cost is a game's
reciprocal.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.information import Allocation
from banditdim.formulations.models import Model, rows_of
from banditdim.solver.backends.exact import Weights
from banditdim.solver.backends.highs import Program
from banditdim.solver.engines.game.matrix import extreme, search_game
from banditdim.solver.search.anytime import Search, last_answer
from banditdim.solver.search.budget import Budget, OutOfTime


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
    rows: Sequence[int], problem: Callable[[int], Allocation], most: Fraction, budget: Budget
) -> Search[Hardest]:
    """Each row is solved, since its allocation is of use in itself. None costs more than `most`."""
    pulls: dict[int, Pulls] = {}
    best = Hardest(Fraction(0), most, {})

    def current() -> Hardest:
        upper = max(each.cost for each in pulls.values()) if len(pulls) == len(rows) else most
        return replace(best, upper=min(upper, most), pulls=dict(pulls))

    try:
        for row in rows:
            budget.check()
            pulls[row] = _even(problem(row))
        for row in sorted((row for row in rows if pulls[row].cost), key=lambda row: -pulls[row].cost):
            if (found := current()).lower < found.upper:
                yield found
            own = problem(row)
            solved = {answer: _solved(own, answer, budget) for answer in _cheapest(own, budget)}
            if min(each.cost for each, _ in solved.values()) > best.lower:  # Then every answer needs a proof.
                solved |= {
                    answer: _solved(own, answer, budget)
                    for answer in range(len(own.answers))
                    if answer not in solved
                }
            pulls[row] = min((each for each, _ in solved.values()), key=lambda each: each.cost)
            if pulls[row].cost > best.lower:
                priors = tuple((own.answers[answer], prior) for answer, (_, prior) in sorted(solved.items()))
                best = replace(best, lower=pulls[row].cost, row=row, priors=priors)
    except OutOfTime:
        yield current()
        raise
    yield current()


def _pulls(problem: Allocation, answer: int, shares: Weights, value: Fraction) -> Pulls:
    total = sum(shares.values()) * value
    amounts = {
        int(problem.arms[c]): share * problem.cost_unit / (total * int(problem.costs[c]))
        for c, share in shares.items()
    }
    return Pulls(1 / value, problem.answers[answer], amounts)


def _even(problem: Allocation) -> Pulls:
    """An equal cost on each arm, for the answer with the fewest rivals."""
    answer = int(problem.is_rival.sum(axis=0).argmin())
    if not problem.is_rival[:, answer].any():
        return Pulls(Fraction(0), problem.answers[answer], {})
    game, shares = problem.game(answer), dict.fromkeys(range(len(problem.arms)), 1)
    return replace(
        _pulls(problem, answer, shares, extreme(game.payoffs, shares, -1)[1] / game.denominator),
        is_least=False,
    )


def _solved(problem: Allocation, answer: int, budget: Budget) -> tuple[Pulls, Weights]:
    found = last_answer(search_game(problem.game(answer), budget, is_inner=True))
    if found.lower < found.upper:
        raise OutOfTime
    rivals = problem.rivals[problem.is_rival[:, answer]]
    return _pulls(problem, answer, found.columns, found.lower), {
        int(rivals[row]): weight for row, weight in found.rows.items()
    }


def _cheapest(problem: Allocation, budget: Budget) -> list[int]:
    """The answers that are not plainly dearer than another, by one LP whose rows come and go."""
    information = np.array(problem.information / int(problem.information.max()), float)
    if len(problem.answers) == 1 or information.size < 200 or information[information > 0].min() < 1e-6:
        return list(range(len(problem.answers)))
    width, costs = len(problem.arms), list[float]()
    program = Program(
        Model(np.ones(width), np.zeros(width), np.full(width, np.inf), 0, rows_of(information, 0))
    )
    for is_rival in problem.is_rival.T:
        program.set_least(is_rival.astype(float))
        costs.append(program.solve(budget, enough=min(1e30, 1.001 * min(costs, default=math.inf))).bound)
    return [answer for answer, cost in enumerate(costs) if cost <= min(costs) * (1 + 1e-5)]
