"""Decision trees that do well against a prior: good ones, and the best.

Some worst prior is constant on each orbit of the table's rows. And a tree stands for the even mixture of its
images, which gives each row its orbit's mean loss. So the game here has one row for each orbit.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from banditdim.formulations.problems import ENDLESS, TreeGame
from banditdim.instances.arrays import Floats, Ints, Whole
from banditdim.solver.engines.game.loss_search import LossSearch, LossTable, Move, Openings
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.engines.tree.partitions import parts_of
from banditdim.solver.kernels.loss_bounds import after_a_pull
from banditdim.solver.results.proofs import FalseBound
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.weights import Weights, in_units, weights_of
from banditdim.solver.symmetry import PermutationGroup, RowOrbits

_ROUGH_UNIT = 10**4


class Trees:
    """A prior has a weight for each orbit, and a loss is a whole number of 1 / `unit`.

    With a `fixed_prior` on the rows, the symmetries have to keep it, and a tree serves only its rows.
    """

    def __init__(self, game: TreeGame, budget: Budget, fixed_prior: Weights | None = None) -> None:
        self._game = game
        self._budget = budget
        self._table = LossTable(game, budget)
        count = self._table.count
        self._served = (
            np.arange(count, dtype=np.int32) if fixed_prior is None else np.array(list(fixed_prior), np.int32)
        )

        orbits = RowOrbits(_colours(game, fixed_prior), budget, most_cells=math.inf)
        self.symmetries = orbits.on_arms
        self._openings = _openings(self.symmetries, budget)
        _, self._orbit_of, sizes = np.unique(orbits.on_rows.orbits, return_inverse=True, return_counts=True)
        self._sizes: list[int] = sizes.tolist()
        self._common = math.lcm(*self._sizes)
        self.row_count = len(sizes)
        self._last_search: tuple[Weights, int, LossSearch] | None = None

    def unit(self, depth: int) -> int:
        return self._game.regrets.denominator * self._common

    @property
    def worst_loss_of_a_pull(self) -> int:
        return self._table.worst * self._common

    def on_rows(self, prior: Weights) -> Weights:
        """Each orbit's weight, spread over its rows."""
        of_orbit = [prior.get(orbit, 0) * (self._common // size) for orbit, size in enumerate(self._sizes)]
        return weights_of(range(self._table.count), [of_orbit[orbit] for orbit in self._orbit_of.tolist()])

    def on_orbits(self, weights: Weights) -> Weights:
        """The sum over each orbit of weights on the rows."""
        sums = [0] * self.row_count
        for row, weight in weights.items():
            sums[self._orbit_of[row]] += weight
        return weights_of(range(self.row_count), sums)

    @cached_property
    def uniform(self) -> Weights:
        return weights_of(range(self.row_count), self._sizes)

    def losses_of(self, tree: Node, depth: int) -> Whole:
        """The mean on each orbit."""
        sums = [0] * self.row_count
        for row in self._served.tolist():
            sums[self._orbit_of[row]] += self._loss_on_row(tree, row, depth)
        means = np.array(sums, object)
        means *= np.array([self._common // size for size in self._sizes], object)
        return means.astype(np.int64) if means.max() < 2**31 else means

    def _loss_on_row(self, tree: Node, row: int, depth: int) -> int:
        game = self._game
        total = 0
        node: Node | None = tree
        while node is not None:
            if node.depth == 0 and game.kinds is not None:  # The leaf names a row, at no cost.
                break
            loss = self._table.losses.item(row, node.choice)
            if not game.counts_pulls:
                total = loss
            elif node.depth > 0:
                total += loss
            else:
                total += loss * depth  # The arm is kept to for the pulls that are left.
            if game.ends_at_good and loss == 0:
                break
            node = node.children.get(game.replies.item(row, node.choice))
            depth -= 1
        return total

    def guesses(self, shares: Floats, depth: int) -> list[Node]:
        """A greedy tree."""
        return [self._good_tree(self._rough_weights(shares), depth, 1, Effort(math.inf, self._budget))]

    def guesses_below(self, shares: Floats, depth: int, mean_loss: Fraction) -> list[Node]:
        """A tree that loses less, if there is one among each node's first few arms."""
        weights = self._rough_weights(shares)
        limit = math.ceil(mean_loss * sum(weights) * self._game.regrets.denominator)
        width = self._budget.strategy.guess_beam_width
        search = self._search(weights, depth, self._openings, width)
        if search.least_below(limit, Effort(math.inf, self._budget)) >= limit:
            return []
        return [self._built(search, depth)]

    def _rough_weights(self, shares: Floats) -> list[int]:
        """Every row gets a little weight, so that a tree serves it well too."""
        of_rows = (shares / self._sizes)[self._orbit_of]
        weights: list[int] = (1 + in_units(of_rows / of_rows.max(), _ROUGH_UNIT)).tolist()
        return weights

    def good_tree(self, prior: Weights, depth: int, width: int, effort: Effort) -> Node:
        return self._good_tree(self._row_weights(prior), depth, width, effort)

    def _good_tree(self, weights: list[int], depth: int, width: int, effort: Effort) -> Node:
        search = self._search(weights, depth, self._openings, width)
        search.least_below(None, effort)
        return self._built(search, depth)

    def best_below(
        self, prior: Weights, depth: int, limit: Fraction, effort: Effort
    ) -> tuple[Fraction, Node | None]:
        """The least mean loss with its tree, if that is below the limit. Else a lower bound, and None.

        If the effort runs out, what it has learnt serves the next question about the same prior.
        """
        search, total = self._exact_search(prior, depth)
        whole_limit = math.ceil(limit * total)
        loss = search.least_below(whole_limit, effort)
        return Fraction(loss, total), self._built(search, depth) if loss < whole_limit else None

    def above(self, prior: Weights, loss: Fraction) -> Fraction:
        """The next mean loss that a tree can have."""
        total = sum(self._row_weights(prior)) * self._game.regrets.denominator
        return Fraction(math.floor(loss * total) + 1, total)

    def lower_bounds(
        self, prior: Weights, depth: int, limit: Fraction
    ) -> Iterator[tuple[list[int], int, Fraction]] | None:
        """Sets of rows with their pulls, and bounds on their shares of the mean loss, which show the limit.

        None if the memory does not hold them all.
        """
        search, total = self._exact_search(prior, depth)
        if self._openings.second:  # A proof has symmetries only for the first pull.
            weights = self._row_weights(prior)
            search = self._search(weights, depth, self._openings._replace(second={}))
        if search.least_below(math.ceil(limit * total), Effort(math.inf, self._budget)) < limit * total:
            raise FalseBound
        if search.has_forgotten:
            return None
        return ((rows, pulls, Fraction(loss, total)) for rows, pulls, loss in search.bounds())

    def _row_weights(self, prior: Weights) -> list[int]:
        on_rows = self.on_rows(prior)
        return [on_rows.get(row, 0) for row in range(self._table.count)]

    def _exact_search(self, prior: Weights, depth: int) -> tuple[LossSearch, int]:
        """And by what its losses are divided to give means."""
        weights = self._row_weights(prior)
        if self._last_search is None or self._last_search[:2] != (prior, depth):
            self._last_search = (
                prior,
                depth,
                self._search(weights, depth, self._openings),
            )
        return self._last_search[2], sum(weights) * self._game.regrets.denominator

    def _search(
        self, weights: list[int], depth: int, openings: Openings, width: int | None = None
    ) -> LossSearch:
        """To be identified, a row has to be told even from those that have no weight."""
        rows = None if self._game.kinds is None else self._served
        return LossSearch(self._table, weights, self._pulls(depth), openings, width, rows)

    def _pulls(self, depth: int) -> int:
        """Where the last pull has to be good, it stands for the answer."""
        return depth - 1 if self._game.ends_at_good and depth != ENDLESS else depth

    def _built(self, search: LossSearch, depth: int) -> Node:
        """It follows the search while a row of some weight is left, and is greedy after that."""
        table = self._table
        is_weighted = np.zeros(table.count, bool)
        is_weighted[search.rows] = True
        unweighted = self._served[~is_weighted[self._served]]
        greedy = (
            LossSearch(table, [1] * table.count, self._pulls(depth), width=1) if len(unweighted) else search
        )

        def move_for(rows: Ints, pulls: int) -> Move:
            weighted = rows if len(rows) == 1 else rows[is_weighted[rows]]
            kinds = self._game.kinds
            if kinds is not None and (kinds[rows] == kinds[rows[0]]).all():
                return Move(int(rows[0]), is_final=True)
            if len(weighted) == 1:
                return Move(int(table.best_arm[rows[0]]), is_final=True)
            return search.move(weighted, pulls) if len(weighted) else greedy.move(rows, pulls)

        def subtree(rows: Ints, pulls: int) -> Recursion[Node]:
            self._budget.check()
            arm, is_final = move_for(rows, pulls)
            if is_final and not self._game.ends_at_good:
                return Node(arm)
            children = {}
            if pulls != 0:
                for part in parts_of(table.codes[rows, arm], rows):
                    reply = int(self._game.replies[part[0], arm])
                    children[reply] = yield subtree(part, after_a_pull(pulls))
            return pull(arm, children)

        return trampoline(subtree(np.append(search.rows, unweighted), self._pulls(depth)))


def _openings(symmetries: PermutationGroup, budget: Budget) -> Openings:
    """A symmetry that fixes the first pull keeps each of its parts."""
    first = np.unique(symmetries.orbits)
    if not symmetries or len(first) > budget.strategy.stabilised_arms:
        return Openings(first, {})
    return Openings(first, {arm: np.unique(symmetries.stabiliser(arm).orbits) for arm in first.tolist()})


def _colours(game: TreeGame, prior: Weights | None) -> Ints:
    """A symmetry has to keep each cell's reply and loss, and each row's kind and weight."""
    colours = _joined(game.replies + 1, game.regrets.numerators)
    if game.kinds is not None and game.kinds.max() + 1 < len(colours):
        colours = _joined(colours, np.broadcast_to(game.kinds[:, None], colours.shape))
    if prior is not None and (len(prior) < len(colours) or max(prior.values()) > 1):
        weights = np.array([prior.get(row, 0) for row in range(len(colours))], object)
        colours = _joined(colours, np.broadcast_to(_numbered(weights)[:, None], colours.shape))
    return colours


def _joined(first: Ints, second: Whole) -> Ints:
    """Small numbers for the pairs of cells, which are 0 or more."""
    kinds = int(second.max()) + 1
    if (int(first.max()) + 1) * kinds < 2**15:
        return np.asarray(first.astype(np.int16) * kinds + second.astype(np.int16))
    return _numbered(first.astype(np.int64) * second.size + _numbered(second))


def _numbered(items: Whole) -> Ints:
    return np.unique(items, return_inverse=True)[1].reshape(items.shape)
