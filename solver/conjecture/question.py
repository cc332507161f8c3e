"""What a hunt asks of each class: whether it breaks a claim, or how large it makes an expression."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from banditdim.solver.conjecture.claim import Conjecture, Standing
from banditdim.solver.conjecture.formula import Expression, Formula, Quantity, Values
from banditdim.solver.conjecture.reals import Real, Undefined, Unknown

_DIGITS = 10**12


@dataclass(frozen=True)
class Outlook:
    """What some values say of a class. It `counts` if it is sure to meet the conditions.

    The `score` is the expression's value or the claim's excess, so that higher is nearer to the hunt's aim.
    An expression `HOLDS` wherever it has a value.
    """

    standing: Standing
    score: Real | None = None
    counts: bool = True


@dataclass(frozen=True)
class Question:
    """With no `aim`, the claim or expression is a Python function, and only the conditions are judged."""

    aim: Conjecture | Expression | None
    conditions: Sequence[Conjecture] = ()
    is_maximum: bool = False

    @property
    def _formulas(self) -> list[Formula]:
        return [*self.conditions] if self.aim is None else [self.aim, *self.conditions]

    @cached_property
    def quantities(self) -> list[Quantity]:
        return list(dict.fromkeys(quantity for each in self._formulas for quantity in each.quantities))

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for each in self._formulas for name in each.names))

    def outlook(self, values: Values) -> Outlook:
        met = {condition.judge(values)[0] for condition in self.conditions}
        if Standing.BROKEN in met or Standing.UNDEFINED in met:
            return Outlook(Standing.EXCLUDED, counts=False)
        return Outlook(*self._standing(values), counts=Standing.UNDECIDED not in met)

    def _standing(self, values: Values) -> tuple[Standing, Real | None]:
        if self.aim is None:
            return Standing.UNDECIDED, None
        if isinstance(self.aim, Conjecture):
            return self.aim.judge(values)
        try:
            return Standing.HOLDS, self.aim.value(values)
        except Undefined:
            return Standing.UNDEFINED, None
        except Unknown:
            return Standing.UNDECIDED, None


def proved_value(score: Real) -> Fraction:
    """The score if it is exact. Otherwise its lower bound, rounded down to twelve places."""
    return score.low if score.is_exact else Fraction(math.floor(score.low * _DIGITS), _DIGITS)
