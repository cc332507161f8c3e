"""Matrix games: a solver proposes a basis, and exact arithmetic turns it into both players' strategies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.models import game_model, game_rows
from banditdim.formulations.problems import Game
from banditdim.instances.arrays import Floats, Ints, Whole
from banditdim.instances.errors import SolverError
from banditdim.instances.hits import dense, is_sparse, loads
from banditdim.instances.limits import CELL_LIMIT
from banditdim.solver.backends.exact import Weights, equalizer, simplex, weights_of
from banditdim.solver.backends.highs import Program
from banditdim.solver.backends.solution import Ending, Solution
from banditdim.solver.backends.solving import solve
from banditdim.solver.engines.cover.bounds import greedy, quick_packing, relaxation_apart
from banditdim.solver.engines.cover.reductions import undominated
from banditdim.solver.engines.cover.routes import is_large
from banditdim.solver.search.anytime import Search
from banditdim.solver.search.budget import Budget


@dataclass(frozen=True)
class GameAnswer:
    """`columns` is sure of `lower` on every row, and `rows` holds every column to `upper`."""

    lower: Fraction
    upper: Fraction
    columns: Weights
    rows: Weights


def search_game(problem: Game, budget: Budget, is_inner: bool = False) -> Search[GameAnswer]:
    """An inner game is one of many within a search, and is solved in this process."""
    board = _Board(problem)
    count, arms = problem.payoffs.shape
    safest = meanest = 0
    if not is_sparse(problem.payoffs):
        safest, meanest = int(problem.payoffs.min(axis=0).argmax()), int(problem.payoffs.max(axis=1).argmin())
    yield (best := board.answer({safest: 1}, {meanest: 1}))
    budget.check()
    yield (best := board.improved(best, dict.fromkeys(range(arms), 1), dict.fromkeys(range(count), 1)))
    rows, columns = np.arange(count), np.arange(arms)
    if (hits := problem.payoffs).dtype == bool and best.lower > 0:
        cover = dict.fromkeys(greedy(hits, budget), 1)
        yield (best := board.improved(best, cover, quick_packing(hits, budget).weights))
        left = undominated(hits, budget)
        rows, columns = left.rows, left.columns
        if is_large(own := hits[rows][:, columns], budget.strategy):
            ours, theirs = (on_grid(shares, 10**7) for shares in relaxation_apart(own, budget))
            yield (best := board.improved(best, _named(ours, columns), _named(theirs, rows)))
        if len(rows) * len(columns) > min(
            CELL_LIMIT, (budget.remaining + 5) * budget.strategy.dense_cells_a_second
        ):
            return
    if len(rows) * len(columns) > budget.strategy.tiny_game_cells:
        for strategies in _proposals(board, rows, columns, budget, is_inner):
            yield (best := board.improved(best, *strategies))
        rows, columns = np.array(list(best.rows)), np.array(list(best.columns))
    # Floats cannot tell apart payoffs that differ in the tenth digit. Add best replies, all in whole numbers.
    while best.lower < best.upper:
        amounts, weights = simplex(board.cells(rows, columns), budget)
        ours, theirs = weights_of(columns, amounts), weights_of(rows, weights)
        yield (best := board.improved(best, ours, theirs))
        rows, columns = (
            np.union1d(rows, board.worst_row(ours)[0]),
            np.union1d(columns, board.best_column(theirs)[0]),
        )


def scaled(payoffs: Whole) -> Floats:
    """The payoffs as doubles from 0 to 1."""
    low, high = int(payoffs.min()), int(payoffs.max())
    return np.asarray((payoffs - low) / max(high - low, 1), dtype=np.float64)


def on_grid(shares: Floats, grid: int) -> Weights:
    """A solver's distribution as whole weights. It is never empty."""
    weights = np.rint(shares / shares.max() * grid).astype(np.int64)
    return weights_of(range(len(shares)), weights.tolist())


def extreme(payoffs: Whole, weighting: Weights, sign: int) -> tuple[int, Fraction]:
    """The row that a distribution on the columns pays most (sign 1) or least (sign −1), and that payoff,
    exactly.
    """
    total, weights = sum(weighting.values()), list(weighting.values())
    if is_sparse(payoffs):
        sums = loads(np.array(weights, np.int64 if total < 2**62 else object), payoffs.T[list(weighting)])
        return (place := int((sign * sums).argmax())), Fraction(int(sums[place]), total)
    block = payoffs if len(weighting) == payoffs.shape[1] else payoffs[:, sorted(weighting)]
    if block.dtype == bool and set(weights) == {1}:
        near, sums = np.arange(len(block)), block.sum(axis=1, dtype=np.int32)
    else:
        weights = [weighting[column] for column in sorted(weighting)]
        shares = np.array([weight / total for weight in weights])
        rough = sign * np.einsum("ij,j->i", block if block.dtype == bool else scaled(block), shares)
        near = np.flatnonzero(rough >= rough.max() - 1e-7)  # Rounding errors are far smaller than this.
        is_small = block.dtype == bool and total < 2**62
        sums = (
            np.einsum("ij,j->i", block[near], weights)
            if is_small
            else block[near] @ np.array(weights, object)
        )
    place = int((sign * sums).argmax())
    return int(near[place]), Fraction(int(sums[place]), total)


class _Board:
    """Exact values of strategies on the whole game."""

    def __init__(self, problem: Game) -> None:
        self.payoffs, self._denominator = problem.payoffs, problem.denominator

    def cells(self, rows: Ints, columns: Ints) -> Whole:
        return dense(self.payoffs[np.ix_(rows, columns)])

    def worst_row(self, columns: Weights) -> tuple[int, Fraction]:
        return extreme(self.payoffs, columns, -1)

    def best_column(self, rows: Weights) -> tuple[int, Fraction]:
        return extreme(self.payoffs.T, rows, 1)

    def answer(self, columns: Weights, rows: Weights) -> GameAnswer:
        lower, upper = self.worst_row(columns)[1], self.best_column(rows)[1]
        return GameAnswer(lower / self._denominator, upper / self._denominator, columns, rows)

    def improved(self, best: GameAnswer, columns: Weights, rows: Weights) -> GameAnswer:
        found = self.answer(columns or best.columns, rows or best.rows)
        if found.lower > best.lower:
            best = replace(best, lower=found.lower, columns=found.columns)
        return replace(best, upper=found.upper, rows=found.rows) if found.upper < best.upper else best


def _proposals(
    board: _Board, rows: Ints, columns: Ints, budget: Budget, is_inner: bool
) -> Iterator[tuple[Weights, Weights]]:
    """Strategies from LPs. A large game starts from some rows and columns, and takes best replies."""
    block = board.cells(rows, columns)
    # A positive value keeps the constraint that the shares sum to 1 out of the basis.
    floats = block if block.dtype == bool else 1 + scaled(block)
    small, large = budget.strategy.inner_game_nonzeros, budget.strategy.model_nonzeros
    is_lopsided = block.size > small and max(block.shape) > 4 * min(block.shape)
    is_whole = not is_lopsided and np.count_nonzero(floats) <= (small if is_inner else large)
    some_rows, some_columns = np.arange(len(rows)), np.arange(len(columns))
    if not is_whole:
        some_rows = floats.sum(axis=1).argsort(kind="stable")[:100]
    if not is_whole and len(columns) > len(rows) / 2:
        some_columns = np.union1d(
            floats.sum(axis=0).argsort(kind="stable")[-100:], floats[some_rows].argmax(axis=1)
        )
    program = None
    while True:
        if program is None:
            model = game_model(floats[np.ix_(some_rows, some_columns)].astype(np.float64))
            program = None if is_whole and not is_inner else Program(model)
        solution = program.solve(budget, basis=True) if program else solve(model, budget)
        if solution.ending is not Ending.OPTIMAL or solution.values is None or solution.duals is None:
            raise SolverError("The solver found no optimum for a game, which always has one.")
        ours, theirs = solution.values[:-1], np.abs(solution.duals[1:])
        if not ours.max() > 0 or not theirs.max() > 0:
            raise SolverError("The solver's answer to a game is not a pair of strategies.")
        value = solution.values[-1]
        new_rows = _best(value - np.einsum("ij,j->i", floats[:, some_columns], ours), some_rows)
        new_columns = _best(np.einsum("i,ij->j", theirs, floats[some_rows]) - value, some_columns)
        if not len(new_rows) + len(new_columns):
            break
        yield (
            _named(on_grid(ours, 10**6), columns[some_columns]),
            _named(on_grid(theirs, 10**6), rows[some_rows]),
        )
        some_rows, some_columns = np.append(some_rows, new_rows), np.append(some_columns, new_columns)
        if program and not len(new_columns):  # Then the solver goes on from its last basis.
            program.add_rows(game_rows(floats[np.ix_(new_rows, some_columns)].astype(np.float64)))
        else:
            program = None
    rows, columns = rows[some_rows], columns[some_columns]
    yield _named(on_grid(ours, 10**6), columns), _named(on_grid(theirs, 10**6), rows)
    yield _from_basis(board, solution, rows, columns, budget)


def _best(gains: Floats, taken: Ints) -> Ints:
    gains[taken] = 0
    return (-gains).argsort(kind="stable")[: min(max(50, len(taken) // 2), int((gains > 1e-9).sum()))]


def _named(weighting: Weights, places: Ints) -> Weights:
    return weights_of(places[list(weighting)], weighting.values())


def _from_basis(
    board: _Board, solution: Solution, rows: Ints, columns: Ints, budget: Budget
) -> tuple[Weights, Weights]:
    basic = [int(columns[c]) for c in solution.basic_columns if c < len(columns)]
    tight = [int(rows[r - 1]) for r in solution.tight_rows if r]
    if len(basic) != len(tight) or not basic:
        return {}, {}
    block = board.cells(np.array(tight), np.array(basic))
    return equalizer(block, basic, budget), equalizer(block.T, tight, budget)
