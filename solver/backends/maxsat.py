"""Covers by core-guided MaxSAT (PySAT's RC2), in a child process."""

from collections.abc import Iterator
from typing import Any

from banditdim.solver.search.budget import Budget


def search(
    budget: Budget, rows: list[list[int]], columns: int, known: int
) -> Iterator[tuple[int, list[int] | None]]:
    """Yield (lower bound, optimal cover or None). Stop once a known cover of that size is proved optimal."""
    from pysat.examples.rc2 import RC2
    from pysat.formula import WCNF

    formula = WCNF()
    formula.extend([[column + 1 for column in row] for row in rows])
    formula.extend([[-column - 1] for column in range(columns)], weights=[1] * columns)
    with RC2(formula, solver="g3", adapt=True, exhaust=True, minz=True) as rc2:
        yield from _cores(rc2, known)


def _cores(rc2: Any, known: int) -> Iterator[tuple[int, list[int] | None]]:
    """RC2's main loop, opened up because each core raises a lower bound that is worth reporting."""
    rc2.adapt_am1()
    while rc2.cost < known:
        yield rc2.cost, None
        if rc2.oracle.solve(assumptions=rc2.sels + rc2.sums):
            original = rc2.vmap.i2e
            yield rc2.cost, [original[v] - 1 for v in rc2.oracle.get_model() if v in original]
            return
        rc2.get_core()
        rc2.process_core()
    yield known, None
