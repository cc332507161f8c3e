"""Exact solutions of matrix games: from a solver's basis, or by the simplex method in whole numbers."""

from collections.abc import Sequence
from typing import Any

from banditdim.instances.arrays import Whole
from banditdim.solver.search.budget import Budget, OutOfTime
from banditdim.solver.search.weights import Weights, weights_of


def equalizer(block: Whole, places: Sequence[int], budget: Budget) -> Weights:
    """The distribution on the columns of a square block that pays every row alike; empty if there is none.

    Negative weights are dropped, which leaves a distribution whose guarantee is still a true bound.
    """
    import flint

    size = len(places)
    # The solve cannot be broken off. This estimate is about twice what dense 0/1 systems take.
    bytes_of_a_payoff = max(1, int(abs(block).max()).bit_length() / 8)
    if (size / 700) ** 3 * bytes_of_a_payoff > budget.remaining + 0.5:
        raise OutOfTime
    # The unknowns are the shares, and then the value.
    pays_the_value = [[*map(int, row), -1] for row in block.tolist()]
    sums_to_one = [1] * size + [0]
    system = flint.fmpz_mat([*pays_the_value, sums_to_one])
    try:
        solution: Any = system.solve(flint.fmpz_mat([[0]] * size + [[1]]))
    except ZeroDivisionError:
        return {}
    numerators, _ = solution.numer_denom()
    return weights_of(places, map(int, numerators.entries()[:size]))


def simplex(payoffs: Whole, budget: Budget) -> tuple[list[int], list[int]]:
    """Optimal weights for the columns and for the rows of a small game.

    With payoffs shifted above 0, the rows' player solves max Σy subject to Aᵀy ≤ 1. Integer pivoting keeps
    every entry whole, and Bland's rule ends the search. The variables are the y, and then the slacks.
    """
    rows, columns = payoffs.shape
    shift = 1 - int(payoffs.min())
    tableau = [[int(payoff) + shift for payoff in column] + [1] for column in payoffs.T.tolist()]
    tableau.append([-1] * rows + [0])
    nonbasic = list(range(rows))
    basic = list(range(rows, rows + columns))
    divisor = 1
    while improving := [j for j in range(rows) if tableau[-1][j] < 0]:
        budget.check()
        entering = min(improving, key=lambda j: nonbasic[j])
        leaving = _ratio_test(tableau, entering, basic)
        divisor = _pivot(tableau, leaving, entering, divisor)
        nonbasic[entering], basic[leaving] = basic[leaving], nonbasic[entering]
    prices = {variable: tableau[-1][j] for j, variable in enumerate(nonbasic)}
    amounts = {variable: tableau[i][-1] for i, variable in enumerate(basic)}
    column_weights = [prices.get(rows + column, 0) for column in range(columns)]
    row_weights = [amounts.get(row, 0) for row in range(rows)]
    return column_weights, row_weights


def _ratio_test(tableau: list[list[int]], entering: int, basic: list[int]) -> int:
    best = -1
    for i in sorted(range(len(basic)), key=lambda i: basic[i]):
        if tableau[i][entering] <= 0:
            continue
        if best < 0 or tableau[i][-1] * tableau[best][entering] < tableau[best][-1] * tableau[i][entering]:
            best = i
    return best


def _pivot(tableau: list[list[int]], leaving: int, entering: int, divisor: int) -> int:
    """Each entry stands for itself over the divisor. Return the new divisor."""
    pivot_line = tableau[leaving]
    pivot = pivot_line[entering]
    for i, line in enumerate(tableau):
        if i != leaving:
            factor = line[entering]
            tableau[i] = [(a * pivot - factor * b) // divisor for a, b in zip(line, pivot_line, strict=True)]
            tableau[i][entering] = -factor
    pivot_line[entering] = divisor
    return pivot
