"""Orbital branching: a column is in the cover, or its whole orbit is out. Where symmetry ends, a solver goes
on.
"""

from collections.abc import Callable, Sequence

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.engines.cover.bounds import Packing, relaxation
from banditdim.solver.engines.cover.reductions import kernel
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.symmetry import symmetries

Finish = Callable[[Bools, int], Sequence[int] | None]


def within_by_orbits(hits: Bools, size: int, finish: Finish, budget: Budget) -> list[int] | None:
    """A cover of at most `size` columns, or None. `finish` answers the same where there is no
    symmetry left.
    """

    def search(rows: Ints, columns: Ints, size: int) -> Recursion[list[int] | None]:
        own = hits[rows][:, columns]
        if size < 0 or not own.any(axis=1).all():
            return None
        if not len(rows):
            return []
        reduced = kernel(own, budget)
        forced, size = columns[reduced.forced[:, 1]].tolist(), size - len(reduced.forced)
        if size < 0 or not reduced.blocks:
            return None if size < 0 else forced
        rows = rows[np.sort(np.concatenate([block.rows for block in reduced.blocks]))]
        columns = columns[np.sort(np.concatenate([block.columns for block in reduced.blocks]))]
        own = hits[rows][:, columns]
        if Packing.of_duals(own, relaxation(own, budget)[1]).bound() > size:
            return None
        orbits = symmetries(own, budget).orbits
        if (sizes := np.bincount(orbits)).max() < budget.strategy.least_orbit:
            found = finish(own, size)
            return None if found is None else forced + columns[list(found)].tolist()
        place = int(sizes.argmax())
        if (rest := (yield search(rows[~own[:, place]], np.delete(columns, place), size - 1))) is not None:
            return [*forced, int(columns[place]), *rest]
        rest = yield search(rows, columns[orbits != place], size)
        return None if rest is None else [*forced, *rest]

    return trampoline(search(np.arange(len(hits)), np.arange(hits.shape[1]), size))
