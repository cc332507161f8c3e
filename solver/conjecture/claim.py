"""One comparison between expressions in the measures."""

import ast
import operator
from enum import StrEnum

from banditdim.instances.errors import InputError
from banditdim.solver.conjecture.formula import Application, Formula, Values, Vocabulary, value_of
from banditdim.solver.conjecture.reals import Real, Undefined, Unknown

_COMPARISONS = {ast.LtE: "<=", ast.Lt: "<", ast.Eq: "==", ast.GtE: ">=", ast.Gt: ">"}


class Standing(StrEnum):
    HOLDS = "holds"
    BROKEN = "broken"
    UNDEFINED = "undefined"
    UNDECIDED = "undecided"
    EXCLUDED = "excluded"
    """The class fails a condition, and so does not count."""


class Conjecture(Formula):
    def __init__(self, text: str, vocabulary: Vocabulary, noun: str = "claim") -> None:
        super().__init__(text, vocabulary, noun)
        root = self.parsed("a comparison of two expressions")
        if not isinstance(root, ast.Compare) or len(root.ops) > 1:
            raise InputError(f"the {noun} must be one comparison, with {', '.join(_COMPARISONS.values())}.")
        self.comparison = _COMPARISONS[type(root.ops[0])]
        left = self.term(root.left)
        right = self.term(root.comparators[0])
        small, large = (right, left) if self.comparison.startswith(">") else (left, right)
        self._excess = Application(operator.sub, (small, large))

    def excess(self, values: Values) -> Real:
        """The side that should be small, less the other."""
        return value_of(self._excess, values)

    def judge(self, values: Values) -> tuple[Standing, Real | None]:
        """Its standing at these values, and its excess if that is known."""
        try:
            excess = self.excess(values)
        except Undefined:
            return Standing.UNDEFINED, None
        except Unknown:
            return Standing.UNDECIDED, None
        return self._standing(excess), excess

    def _standing(self, excess: Real) -> Standing:
        if self.comparison == "==":
            holds = excess.low == excess.high == 0
            fails = excess.low > 0 or excess.high < 0
        elif self.comparison in ("<=", ">="):
            holds = excess.high <= 0
            fails = excess.low > 0
        else:
            holds = excess.high < 0
            fails = excess.low >= 0
        if holds:
            return Standing.HOLDS
        return Standing.BROKEN if fails else Standing.UNDECIDED
