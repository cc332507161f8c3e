"""Exact optima from a floating-point solver, where the objective is not a small whole number.

The objective is scaled so that the best known value is `SCALE`. The solver is believed only to within a
margin. Values that close are told apart exactly, one solution at a time.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

from banditdim.instances.errors import SolverError
from banditdim.instances.messages import Option
from banditdim.solver.backends.solution import Solution

SCALE = 1000
_MARGIN = Fraction(1, 10**6)


@dataclass(frozen=True)
class Margins:
    """`known` is the best value so far, above 0. Every value is a multiple of `unit`, if that is not 0."""

    known: Fraction
    unit: Fraction

    @property
    def cutoff(self) -> float:
        """Every better solution lies below this."""
        return float(SCALE * (1 + _MARGIN - self.unit / self.known))

    def lower(self, bound: float) -> Fraction:
        """What a solver's bound proves."""
        if bound >= self.cutoff:
            return self.known
        share = Fraction(max(bound, 0)) / SCALE - _MARGIN
        step = self.unit or Fraction(10) ** (
            len(str(self.known.numerator)) - len(str(self.known.denominator)) - 7
        )
        steps = share * self.known / step
        return min(self.known, max(0, math.ceil(steps) if self.unit else math.floor(steps)) * step)


def chosen(solution: Solution, arms: int, seen: set[tuple[int, ...]]) -> tuple[int, ...]:
    """The columns of a solution. Each is cut off once it is seen, so none may come twice."""
    assert solution.values is not None
    columns = tuple(column for column in range(arms) if solution.values[column] > 0.5)
    if columns in seen:
        raise SolverError(
            "The solver returned a set of arms that it was told to avoid. Try the other ",
            Option("solver"),
            ".",
        )
    seen.add(columns)
    return columns
