"""Exact solutions of matrix games: from a solver's basis, or by the simplex method in whole numbers."""

from collections.abc import Iterable, Sequence
from math import gcd
from typing import Any

from banditdim.instances.arrays import Whole
from banditdim.solver.search.budget import Budget, OutOfTime

Weights = dict[int, int]
"""A distribution, as positive whole weights that stand for their shares of the total."""


def weights_of(places: Iterable[int], weights: Iterable[int]) -> Weights:
    """The positive weights, in lowest terms."""
    positive = {int(place): int(weight) for place, weight in zip(places, weights, strict=True) if weight > 0}
    divisor = gcd(*positive.values())
    return {place: positive[place] // divisor for place in sorted(positive)}


def equalizer(block: Whole, places: Sequence[int], budget: Budget) -> Weights:
    """The distribution on the columns of a square block that pays every row alike; empty if there is none.

    Negative weights are dropped, which leaves a distribution whose guarantee is still a true bound.
    """
    import flint

    size = len(places)
    # The solve cannot be broken off. This estimate is about twice what dense 0/1 systems take.
    if (size / 700) ** 3 * max(1, int(abs(block).max()).bit_length() / 8) > budget.remaining + 0.5:
        raise OutOfTime
    system = flint.fmpz_mat([[*map(int, row), -1] for row in block.tolist()] + [[1] * size + [0]])
    try:
        solution: Any = system.solve(flint.fmpz_mat([[0]] * size + [[1]]))
    except ZeroDivisionError:
        return {}
    return weights_of(places, map(int, solution.numer_denom()[0].entries()[:size]))


def simplex(payoffs: Whole, budget: Budget) -> tuple[list[int], list[int]]:
    """Optimal weights for the columns and for the rows of a small game.

    With payoffs shifted above 0, the rows' player solves max Σy subject to Aᵀy ≤ 1. Integer pivoting keeps
    every entry whole, and Bland's rule ends the search.
    """
    rows, columns = payoffs.shape
    shift = 1 - int(payoffs.min())
    tableau = [[int(payoff) + shift for payoff in column] + [1] for column in payoffs.T.tolist()]
    tableau.append([-1] * rows + [0])
    free, basic, divisor = list(range(rows)), list(range(rows, rows + columns)), 1
    while entering := [j for j in range(rows) if tableau[-1][j] < 0]:
        budget.check()
        j, i = min(entering, key=free.__getitem__), -1
        for k in sorted(range(columns), key=basic.__getitem__):
            if tableau[k][j] > 0 and (
                i < 0 or tableau[k][-1] * tableau[i][j] < tableau[i][-1] * tableau[k][j]
            ):
                i = k
        pivot_row, pivot = tableau[i], tableau[i][j]
        for k, line in enumerate(tableau):
            if k != i:
                tableau[k] = [
                    (a * pivot - line[j] * b) // divisor for a, b in zip(line, pivot_row, strict=True)
                ]
                tableau[k][j] = -line[j]
        pivot_row[j], divisor = divisor, pivot
        free[j], basic[i] = basic[i], free[j]
    prices = dict(zip(free, tableau[-1], strict=False))
    amounts = {variable: line[-1] for variable, line in zip(basic, tableau, strict=False)}
    return [prices.get(rows + c, 0) for c in range(columns)], [amounts.get(r, 0) for r in range(rows)]
