"""Strategies for a matrix game, from a floating-point solver."""

from collections.abc import Iterator

import numpy as np

from banditdim.formulations.models import game_constraints, game_model
from banditdim.instances.arrays import Floats, Ints, Whole
from banditdim.instances.errors import SolverError
from banditdim.solver.backends.exact import equalizer
from banditdim.solver.backends.highs import Program
from banditdim.solver.backends.running import solve
from banditdim.solver.backends.solution import Ending, Solution
from banditdim.solver.engines.game.payoffs import scaled
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy
from banditdim.solver.search.weights import Weights, distribution, renumbered

_LOPSIDED = 4
"""A player needs no more strategies than the other has, so most of a side so much longer is idle."""


def proposals(payoffs: Whole, budget: Budget, is_inner: bool) -> Iterator[tuple[Weights, Weights]]:
    """Weights on the columns and on the rows. The last pair comes from the optimal basis, and is exact.

    A large game starts from some rows and columns, and takes best replies.
    """
    # A positive value keeps the constraint that the shares sum to 1 out of the basis.
    floats = payoffs if payoffs.dtype == bool else 1 + scaled(payoffs)
    is_whole = _can_be_solved_whole(floats, budget.strategy, is_inner)
    rows = np.arange(floats.shape[0])
    columns = np.arange(floats.shape[1])
    if not is_whole:
        rows, columns = _first_block(floats, budget.strategy.first_strategies)

    program = None
    while True:
        if program is None:
            model = game_model(floats[np.ix_(rows, columns)].astype(np.float64))
            if is_inner or not is_whole:
                program = Program(model)
        solution = solve(model, budget) if program is None else program.solve(budget, basis=True)
        value, column_shares, row_shares = _read(solution)
        yield renumbered(distribution(column_shares), columns), renumbered(distribution(row_shares), rows)

        least_new = budget.strategy.first_strategies // 2
        new_rows = _best_replies(
            value - np.einsum("ij,j->i", floats[:, columns], column_shares), rows, least_new
        )
        new_columns = _best_replies(
            np.einsum("i,ij->j", row_shares, floats[rows]) - value, columns, least_new
        )
        if len(new_rows) == 0 and len(new_columns) == 0:
            yield _from_basis(payoffs, solution, rows, columns, budget)
            return
        rows = np.append(rows, new_rows)
        columns = np.append(columns, new_columns)
        if program is not None and len(new_columns) == 0:  # Then the solver goes on from its last basis.
            program.add_constraints(game_constraints(floats[np.ix_(new_rows, columns)].astype(np.float64)))
        else:
            program = None


def _can_be_solved_whole(floats: Whole, strategy: Strategy, is_inner: bool) -> bool:
    is_lopsided = max(floats.shape) > _LOPSIDED * min(floats.shape)
    if is_lopsided and floats.size > strategy.inner_game_nonzeros:
        return False
    return bool(
        np.count_nonzero(floats) <= (strategy.inner_game_nonzeros if is_inner else strategy.model_nonzeros)
    )


def _first_block(floats: Whole, size: int) -> tuple[Ints, Ints]:
    """The rows that pay least; and unless there are few columns, those that pay most and the rows' best."""
    count, width = floats.shape
    rows = floats.sum(axis=1).argsort(kind="stable")[:size]
    if 2 * width <= count:
        return rows, np.arange(width)
    richest = floats.sum(axis=0).argsort(kind="stable")[-size:]
    return rows, np.union1d(richest, floats[rows].argmax(axis=1))


def _read(solution: Solution) -> tuple[float, Floats, Floats]:
    """The value, the columns' shares, and the rows'."""
    if solution.ending is not Ending.OPTIMAL or solution.values is None or solution.duals is None:
        raise SolverError("The solver found no optimum for a game, which always has one.")
    column_shares = solution.values[:-1]
    row_shares = np.abs(solution.duals[1:])
    if not (column_shares.max() > 0 and row_shares.max() > 0):
        raise SolverError("The solver's answer to a game is not a pair of strategies.")
    return solution.values[-1], column_shares, row_shares


def _best_replies(gains: Floats, taken: Ints, least: int) -> Ints:
    """The strategies that gain most, up to half as many again as are taken."""
    gains[taken] = 0
    count = min(max(least, len(taken) // 2), int((gains > 1e-9).sum()))
    return (-gains).argsort(kind="stable")[:count]


def _from_basis(
    payoffs: Whole, solution: Solution, rows: Ints, columns: Ints, budget: Budget
) -> tuple[Weights, Weights]:
    """The model's last variable is the value, and its first constraint sums the shares."""
    basic = [int(columns[variable]) for variable in solution.basic_columns if variable < len(columns)]
    tight = [int(rows[constraint - 1]) for constraint in solution.tight_rows if constraint > 0]
    if len(basic) != len(tight) or not basic:
        return {}, {}
    square = payoffs[np.ix_(tight, basic)]
    return equalizer(square, basic, budget), equalizer(square.T, tight, budget)
