"""Dynamic programming along a narrow cover, such as one on a map.

The columns are decided in order. The frontier is the rows with columns on both sides, and all that matters of
the past is which of those it has hit, with how many columns. A state holds both in one word: its low byte
counts columns, and each row of the frontier has a slot among the higher bits.
"""

from collections.abc import Iterable

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.search.budget import Budget, Effort, Undecided
from banditdim.solver.search.weights import FINE, in_units

_COUNT_MASK = 255
_SLOTS = 55
_BITS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")

_COST_OF_A_STATE = 200
"""In steps, and also in bytes."""
_FEW_STATES = 100
"""Not worth a search for those that are dominated."""

_GROWTH = 1.4
"""About how many times more states there are for each row more on the frontier."""
_DIRECTIONS = 100
_LONGEST_SHIFT = 12
_MOST_SHIFTS = 20_000
_STATES_FOR_A_SHIFT = 1000
"""Trying to shift one column costs about as much as so many states."""


def narrow_order(hits: Incidence, budget: Budget) -> Ints | None:
    """The columns from one end of the cover to the other. None if no order is narrow."""
    rng = np.random.RandomState(0)
    # The Laplacian's low eigenvectors lay the columns out as on their map.
    # Each direction there gives an order.
    cells = hits.array.astype(np.float32)
    shared_rows = cells.T @ cells
    laplacian = np.diag(shared_rows.sum(axis=1)) - shared_rows
    coordinates = np.linalg.eigh(laplacian).eigenvectors[:, 1:4]
    positions = coordinates @ rng.randn(coordinates.shape[1], _DIRECTIONS)
    order: Ints = min(positions.T.argsort(kind="stable"), key=lambda each: _expected_states(hits, each))
    if _frontier_sizes(hits, order).max() > budget.strategy.frontier_rows:
        return None

    states = _expected_states(hits, order)
    tries = int(min(states / _STATES_FOR_A_SHIFT, _MOST_SHIFTS))
    shifts = rng.randint([0, -_LONGEST_SHIFT], [len(order), _LONGEST_SHIFT + 1], (tries, 2))
    for place, shift in shifts.tolist():
        budget.check()
        shifted = np.insert(np.delete(order, place), np.clip(place + shift, 0, len(order) - 1), order[place])
        shifted_states = _expected_states(hits, shifted)
        if shifted_states <= states:
            order = shifted
            states = shifted_states
    return order


def _frontier_sizes(hits: Incidence, order: Ints) -> Ints:
    lists = hits.by_row
    places = order.argsort()[lists.members]
    entering = np.bincount(np.minimum.reduceat(places, lists.starts[:-1]), minlength=len(order))
    leaving = np.bincount(np.maximum.reduceat(places, lists.starts[:-1]), minlength=len(order))
    return (entering - leaving).cumsum()


def _expected_states(hits: Incidence, order: Ints) -> float:
    return float((_GROWTH ** _frontier_sizes(hits, order).clip(max=2 * _SLOTS)).sum())


class _Frontier:
    """The slots of its rows, and the weights of the rows that are still to be covered."""

    def __init__(self, weights: Ints) -> None:
        self.slot_of: dict[int, int] = {}
        self._weights = weights
        self._weight_in_slot = np.zeros(_SLOTS + 1, np.int64)
        self._weight_ahead = int(weights.sum())

    def enter(self, row: int) -> None:
        free = set(range(_SLOTS)) - set(self.slot_of.values())
        if not free:
            raise Undecided
        self.slot_of[row] = min(free)
        self._weight_in_slot[min(free)] = self._weights[row]

    def leave(self, row: int) -> None:
        self._weight_in_slot[self.slot_of.pop(row)] = 0
        self._weight_ahead -= int(self._weights[row])

    def bits(self, rows: Iterable[int]) -> int:
        return sum(1 << (8 + self.slot_of[row]) for row in rows)

    def uncovered_weight(self, states: Ints) -> Ints:
        uncovered = np.full(len(states), self._weight_ahead)
        for byte, weights in enumerate(self._weight_in_slot.reshape(-1, 8), 1):
            if weights.any():
                uncovered -= (_BITS_OF_BYTE @ weights)[(states >> (8 * byte)) & 255]
        return uncovered


def least_size(hits: Incidence, duals: Floats, known: int, effort: Effort) -> int:
    """The size of a least cover, or `known` if none is smaller. Any `duals` will do; the LP's prune most."""
    weights = in_units(duals.clip(max=1), FINE)
    load = max(1, int(hits.loads(weights).max()))
    frontier = _Frontier(weights)
    columns_left = hits.row_sizes.copy()
    states = np.zeros(1, np.int64)
    base = 0  # The states count their columns from here, so that a byte is enough.
    for rows in hits.by_column.as_python():
        for row in rows:
            if row not in frontier.slot_of:
                frontier.enter(row)
        columns_left[rows] -= 1
        ending = [row for row in rows if columns_left[row] == 0]
        staying = [row for row in rows if columns_left[row] > 0]
        states = _with_and_without(states, frontier.bits(rows), frontier.bits(ending))
        for row in ending:
            frontier.leave(row)

        counts = states & _COUNT_MASK
        # No column hits more than `load` of the weight that is still to be covered.
        can_finish = frontier.uncovered_weight(states) <= (known - 1 - base - counts) * load
        # A state that is as far behind as the frontier is wide can do nothing that the cheapest cannot.
        is_close = counts <= counts.min() + _SLOTS
        states = states[can_finish & is_close]
        if len(states) == 0:
            return known
        for row in staying:
            if len(states) > _FEW_STATES:
                states = _undominated(states, frontier.bits([row]))

        cheapest = int((states & _COUNT_MASK).min())
        states -= cheapest
        base += cheapest
        effort.spend(_COST_OF_A_STATE * len(states))
        if _COST_OF_A_STATE * len(states) > effort.budget.strategy.cache_bytes:
            raise Undecided
    return base


def _with_and_without(states: Ints, hit: int, ending: int) -> Ints:
    """The sorted states after one more column, which is the last chance for the `ending` rows."""
    without = states[(states & ending) == ending]
    taking = (states | hit) + 1
    states = np.concatenate([without, taking]) & ~ending
    states.sort()
    # Of states that have hit the same rows, the first has the fewest columns.
    is_first = np.append(True, (states[1:] ^ states[:-1]) > _COUNT_MASK)
    return np.asarray(states[is_first])


def _undominated(states: Ints, bit: int) -> Ints:
    """Of two states that differ in this row alone, one is no worse, since one more column can hit the row."""
    lacking = np.flatnonzero((states & bit) == 0)
    having = np.flatnonzero(states & bit)
    if len(having) == 0:
        return states
    unhit = states[lacking]
    hit = states[having] ^ bit
    partners = hit.searchsorted(unhit & ~_COUNT_MASK).clip(max=len(hit) - 1)
    is_pair = (hit[partners] ^ unhit) <= _COUNT_MASK
    hitting_costs_more = hit[partners] > unhit
    dominated = np.append(
        lacking[is_pair & ~hitting_costs_more], having[partners[is_pair & hitting_costs_more]]
    )
    return np.delete(states, dominated)
