"""Matrix games: a solver proposes a basis, and exact arithmetic turns it into both players' strategies."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import Game
from banditdim.instances.arrays import Ints
from banditdim.instances.limits import CELL_LIMIT
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends.exact import simplex
from banditdim.solver.engines.cover.greedy import greedy_cover
from banditdim.solver.engines.cover.packing import quick_packing
from banditdim.solver.engines.cover.reductions import Block, undominated
from banditdim.solver.engines.cover.relaxation import relaxation_in_child
from banditdim.solver.engines.cover.structure import is_large
from banditdim.solver.engines.game.payoffs import best_column, block_of, worst_row
from banditdim.solver.engines.game.proposals import proposals
from banditdim.solver.search.anytime import Search
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.weights import FINE, Weights, distribution, renumbered, weights_of

_GRACE_SECONDS = 5
"""By how long the pass over a dense game may overrun the time limit, by a cautious estimate."""


@dataclass(frozen=True)
class GameAnswer:
    """`columns` is sure of `lower` on every row, and `rows` holds every column to `upper`."""

    lower: Fraction
    upper: Fraction
    columns: Weights
    rows: Weights

    def as_loss(self) -> "GameAnswer":
        """The same strategies, with bounds on the negative of the value."""
        return replace(self, lower=-self.upper, upper=-self.lower)


class _BestStrategies:
    def __init__(self, game: Game, columns: Weights, rows: Weights) -> None:
        self._game = game
        self.answer = GameAnswer(self._sure_of(columns), self._held_to(rows), columns, rows)

    def _sure_of(self, columns: Weights) -> Fraction:
        return worst_row(self._game.payoffs, columns)[1] / self._game.denominator

    def _held_to(self, rows: Weights) -> Fraction:
        return best_column(self._game.payoffs, rows)[1] / self._game.denominator

    def offer(self, columns: Weights, rows: Weights) -> GameAnswer:
        """Either may be empty."""
        if columns and (lower := self._sure_of(columns)) > self.answer.lower:
            self.answer = replace(self.answer, lower=lower, columns=columns)
        if rows and (upper := self._held_to(rows)) < self.answer.upper:
            self.answer = replace(self.answer, upper=upper, rows=rows)
        return self.answer


def search_game(game: Game, budget: Budget, is_inner: bool = False) -> Search[GameAnswer]:
    """An inner game is one of many within a search, and is solved in this process."""
    payoffs = game.payoffs
    count, width = payoffs.shape
    best = _BestStrategies(game, *_best_pure_strategies(game))
    yield best.answer
    budget.check()
    yield best.offer(dict.fromkeys(range(width), 1), dict.fromkeys(range(count), 1))

    block = Block(np.arange(count), np.arange(width))
    if isinstance(payoffs, Incidence) and best.answer.lower > 0:
        block = yield from _as_a_fractional_cover(payoffs, best, budget)
        affordable = (budget.remaining + _GRACE_SECONDS) * budget.strategy.dense_cells_a_second
        if block.cells > min(CELL_LIMIT, affordable):
            return
    rows = block.rows
    columns = block.columns
    if block.cells > budget.strategy.tiny_game_cells:
        for on_columns, on_rows in proposals(block_of(payoffs, rows, columns), budget, is_inner):
            yield best.offer(renumbered(on_columns, columns), renumbered(on_rows, rows))
        rows = np.array(list(best.answer.rows))
        columns = np.array(list(best.answer.columns))
    yield from _in_whole_numbers(game, best, rows, columns, budget)


def _best_pure_strategies(game: Game) -> tuple[Weights, Weights]:
    payoffs = game.payoffs
    if isinstance(payoffs, Incidence):
        return {int(payoffs.column_sizes.argmax()): 1}, {int(payoffs.row_sizes.argmin()): 1}
    return {int(payoffs.min(axis=0).argmax()): 1}, {int(payoffs.max(axis=1).argmin()): 1}


def _as_a_fractional_cover(
    hits: Incidence, best: _BestStrategies, budget: Budget
) -> Generator[GameAnswer, None, Block]:
    """A 0/1 game's value is 1 over that of its cover's LP. Return what dominance leaves of it."""
    yield best.offer(dict.fromkeys(greedy_cover(hits, budget), 1), quick_packing(hits, budget).weights)
    block = undominated(hits, budget)
    left = hits.block(block.rows, block.columns)
    if is_large(left, budget.strategy):
        relaxed = relaxation_in_child(left, budget)
        on_columns = renumbered(distribution(relaxed.amounts, 10 * FINE), block.columns)
        on_rows = renumbered(distribution(relaxed.duals, 10 * FINE), block.rows)
        yield best.offer(on_columns, on_rows)
    return block


def _in_whole_numbers(
    game: Game, best: _BestStrategies, rows: Ints, columns: Ints, budget: Budget
) -> Search[GameAnswer]:
    """Doubles cannot tell apart payoffs that differ in the tenth digit. This adds best replies, exactly."""
    while best.answer.lower < best.answer.upper:
        column_weights, row_weights = simplex(block_of(game.payoffs, rows, columns), budget)
        on_columns = weights_of(columns, column_weights)
        on_rows = weights_of(rows, row_weights)
        yield best.offer(on_columns, on_rows)
        rows = np.union1d(rows, worst_row(game.payoffs, on_columns)[0])
        columns = np.union1d(columns, best_column(game.payoffs, on_rows)[0])
