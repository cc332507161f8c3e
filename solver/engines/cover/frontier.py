"""Dynamic programming along a narrow cover, such as one on a map.

The columns are decided in order. The frontier is the rows with columns on both sides, and all that matters of
the past is which of those it has hit, with how many columns. A state holds both in one word.
"""

from collections.abc import Iterable

import numpy as np

from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.hits import lists, loads
from banditdim.solver.search.budget import Budget, Effort, Undecided

_COUNT = 255
"""The low byte of a state counts its columns, above the least count of any state."""
_ROWS = 55
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


def narrow_order(hits: Bools, budget: Budget) -> Ints | None:
    """Columns from one end to the other, by the Laplacian's low eigenvectors. None if no order is narrow."""
    starts, columns = lists(hits)

    def widths(order: Ints) -> Ints:
        places = order.argsort()[columns]
        first, last = (each.reduceat(places, starts[:-1]) for each in (np.minimum, np.maximum))
        return (np.bincount(first, minlength=len(order)) - np.bincount(last, minlength=len(order))).cumsum()

    def cost(order: Ints) -> float:
        return float((1.4 ** widths(order).clip(max=99)).sum())

    shared = hits.T.astype(np.float32) @ hits.astype(np.float32)
    axes = np.linalg.eigh(np.diag(shared.sum(axis=1)) - shared)[1][:, 1:4]
    chance = np.random.RandomState(0)
    order: Ints = min((axes @ chance.randn(axes.shape[1], 100)).T.argsort(kind="stable"), key=cost)
    if widths(order).max() > budget.strategy.frontier_rows:
        return None
    least = cost(order)
    for place, shift in chance.randint(
        [0, -12], [len(order), 13], (int(min(least / 1e3, 20_000)), 2)
    ).tolist():
        budget.check()
        moved, (low, high) = order.copy(), sorted((place, max(0, place + shift)))
        moved[low : high + 1] = np.roll(order[low : high + 1], -np.sign(shift))
        if (new := cost(moved)) <= least:
            order, least = moved, new
    return order


def least_size(hits: Bools, duals: Floats, known: int, effort: Effort) -> int:
    """The size of a least cover, or `known` if none is smaller. Any `duals` will do, and the LP's
    prune most.
    """
    weights = (duals.clip(0, 1) * 2**20).astype(np.int64)
    load, unseen = max(1, int(loads(weights, hits).max())), int(weights.sum())
    left, slot_of = hits.sum(axis=1), dict[int, int]()
    states, base, waiting = np.zeros(1, np.int64), 0, np.zeros(56, np.int64)
    for column in hits.T:
        rows = np.flatnonzero(column).tolist()
        for row in rows:
            if row not in slot_of:
                slot_of[row] = min({*range(_ROWS + 1)} - {*slot_of.values()})
                if slot_of[row] == _ROWS:
                    raise Undecided
                waiting[slot_of[row]], unseen = weights[row], unseen - int(weights[row])
        left -= column
        own, ending = _bits(slot_of[row] for row in rows), [slot_of.pop(row) for row in rows if not left[row]]
        waiting[ending], due = 0, _bits(ending)
        states = np.concatenate([states[states & due == due], (states | own) + 1]) & ~due
        states.sort()
        states = states[np.append(True, (states[1:] ^ states[:-1]) > _COUNT)]
        # No column hits more than `load` of the weight that is still to be hit.
        counts, rest = states & _COUNT, np.full(len(states), unseen + int(waiting.sum()))
        for byte, some in enumerate(waiting.reshape(-1, 8), 1):
            if some.any():
                rest -= (_BITS @ some)[states >> 8 * byte & 255]
        # A state that is as far behind as the frontier is wide can do nothing that the cheapest cannot.
        states = states[(rest <= (known - 1 - base - counts) * load) & (counts <= counts.min() + _ROWS)]
        if not len(states):
            return known
        for slot in (slot_of[row] for row in rows if left[row] and len(states) > 100):
            states = _undominated(states, _bits([slot]))
        states, base = states - (least := int((states & _COUNT).min())), base + least
        effort.spend(200 * len(states))
        if 200 * len(states) > effort.budget.strategy.cache_bytes:
            raise Undecided
    return base


def _bits(slots: Iterable[int]) -> int:
    return sum(256 << slot for slot in slots)


def _undominated(states: Ints, bit: int) -> Ints:
    """Of two states that differ in this row alone, one is no worse, since one more column can hit the row."""
    lacking, having = np.flatnonzero(states & bit == 0), np.flatnonzero(states & bit)
    if not len(having):
        return states
    unhit, hit = states[lacking], states[having] ^ bit
    places = hit.searchsorted(unhit & ~_COUNT).clip(max=len(hit) - 1)
    is_pair, is_dearer = (hit[places] ^ unhit) <= _COUNT, hit[places] > unhit
    return np.delete(states, np.append(lacking[is_pair & ~is_dearer], having[places[is_pair & is_dearer]]))
