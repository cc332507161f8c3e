"""Exact optima from a floating-point solver, where the objective is not a small whole number.

The objective is scaled so that the best known value is `SCALE`. The solver is believed only to within a
margin. Values that close are told apart exactly, one solution at a time.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Floats
from banditdim.instances.errors import SolverError
from banditdim.instances.messages import Option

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
        bound_on_value = max(Fraction(0), share * self.known)
        if self.unit:
            return min(self.known, math.ceil(bound_on_value / self.unit) * self.unit)
        # About seven digits keep the fraction short.
        magnitude = len(str(self.known.numerator)) - len(str(self.known.denominator))
        step = Fraction(10) ** (magnitude - 7)
        return min(self.known, math.floor(bound_on_value / step) * step)


def new_columns(amounts: Floats, seen: set[tuple[int, ...]]) -> tuple[int, ...]:
    """The columns of a solution. Each is cut off once it is seen, so none may come twice."""
    columns = tuple(np.flatnonzero(amounts > 0.5).tolist())
    if columns in seen:
        raise SolverError(
            "The solver returned a set of arms that it was told to avoid. Try the other ",
            Option("solver"),
            ".",
        )
    seen.add(columns)
    return columns
