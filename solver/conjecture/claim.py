"""One comparison between expressions in the measures. Python's parser reads it, and nothing is run."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Any

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.numbers import exact
from banditdim.instances.wording import printable, quoted
from banditdim.solver.conjecture import reals
from banditdim.solver.conjecture.reals import Real, Undefined, Unknown

SIZES = ("functions", "arms")
LENGTH_LIMIT = 400
_DEPTH_LIMIT = 60
_LARGEST_ROOM = Fraction(10**300)

_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?:-\w+)*")
_OPERATORS: dict[type, Callable[..., Real]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_FUNCTIONS: dict[str, tuple[Callable[..., Real], range]] = {
    "ceil": (reals.ceil, range(1, 2)),
    "floor": (reals.floor, range(1, 2)),
    "log2": (reals.log2, range(1, 2)),
    "sqrt": (reals.sqrt, range(1, 2)),
    "log": (reals.log, range(1, 3)),
    "min": (reals.least, range(2, LENGTH_LIMIT)),
    "max": (reals.most, range(2, LENGTH_LIMIT)),
}
"""Each with the numbers of arguments that it takes."""
_COMPARISONS = {ast.LtE: "<=", ast.Lt: "<", ast.Eq: "==", ast.GtE: ">=", ast.Gt: ">"}


class Standing(StrEnum):
    HOLDS = "holds"
    BROKEN = "broken"
    UNDEFINED = "undefined"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class _Term:
    function: Callable[..., Real]
    parts: tuple["_Term | Real | str", ...]


def _value(term: _Term | Real | str, values: Mapping[str, Real]) -> Real:
    if isinstance(term, _Term):
        return term.function(*(_value(part, values) for part in term.parts))
    return values[term] if isinstance(term, str) else term


class Conjecture:
    """`names` are those that it uses, in order, and `measures` the measures among them."""

    def __init__(self, text: str, measures: Collection[str], parameters: Collection[str]) -> None:
        self.text = " ".join(text.split())
        self.names: list[str] = []
        self._known = [*measures, *SIZES, *parameters]
        left, self.comparison, right = self._sides()
        small, large = (right, left) if self.comparison.startswith(">") else (left, right)
        self._gap = _Term(operator.sub, (large, small))
        self.measures = [name for name in self.names if name in measures]
        if not self.measures:
            raise InputError("the claim names no measure. `banditdim measures` lists them.")

    def gap(self, values: Mapping[str, Real]) -> Real:
        """The side that should be large, less the other."""
        return _value(self._gap, values)

    def judge(self, values: Mapping[str, Real]) -> tuple[Standing, float]:
        """The claim's standing at these values, and roughly the room that is left in it."""
        try:
            gap = self.gap(values)
        except Undefined:
            return Standing.UNDEFINED, math.inf
        except Unknown:
            return Standing.UNDECIDED, math.inf
        room = max(-_LARGEST_ROOM, min((gap.low + gap.high) / 2, _LARGEST_ROOM))
        return self._standing(gap), float(room)

    def _standing(self, gap: Real) -> Standing:
        if self.comparison == "==":
            holds = gap.low == gap.high == 0
            fails = gap.low > 0 or gap.high < 0
        elif self.comparison in ("<=", ">="):
            holds = gap.low >= 0
            fails = gap.high < 0
        else:
            holds = gap.low > 0
            fails = gap.high <= 0
        if holds:
            return Standing.HOLDS
        return Standing.BROKEN if fails else Standing.UNDECIDED

    def _sides(self) -> tuple[Any, str, Any]:
        if len(self.text) > LENGTH_LIMIT:
            raise InputError(f"the claim is past the limit of {LENGTH_LIMIT} characters.")
        if odd := re.search(r"[^\w .,()<>=*/+-]|[^ -~]", self.text):
            hint = {"^": " A power is written **.", "≤": " Write <=.", "≥": " Write >=."}.get(odd[0], "")
            raise self._fault(odd.start(), f"{quoted(odd[0])} has no meaning here.{hint}")
        # A name may hold hyphens.
        # Python's parser gets underscores in its place, and `_spelling` reads it back.
        masked = _NAME.sub(lambda name: "_" * len(name[0]), self.text)
        try:
            with warnings.catch_warnings(action="ignore"):
                root = ast.parse(masked, mode="eval").body
        except (SyntaxError, MemoryError, RecursionError) as error:
            at = (getattr(error, "offset", 0) or len(self.text) + 1) - 1
            hint = " Equality is written ==." if re.search(r"(?<![<>=])=(?!=)", self.text) else ""
            raise self._fault(at, f"this is not a comparison of two expressions.{hint}") from None
        if not isinstance(root, ast.Compare) or len(root.ops) > 1:
            raise InputError(f"the claim must be one comparison, with {', '.join(_COMPARISONS.values())}.")
        return self._term(root.left), _COMPARISONS[type(root.ops[0])], self._term(root.comparators[0])

    def _term(self, node: ast.expr, depth: int = 0) -> _Term | Real | str:
        spelling = self._spelling(node)
        match node:
            case ast.Constant(value=int() | float()):
                return Real.of(exact(spelling, "a number in the claim"))
            case ast.Name() if (name := spelling.replace("_", "-")) in self._known:
                if name not in self.names:
                    self.names.append(name)
                return name
            case ast.Name():
                hint = " A minus needs spaces." if spelling.rpartition("-")[0] in self._known else ""
                raise self._fault(node.col_offset, f"{unknown('measure', spelling, self._known)}{hint}")
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                function = _OPERATORS[type(op)]
                parts = [left, right]
            case ast.UnaryOp(ast.USub(), operand):
                function = operator.neg
                parts = [operand]
            case ast.Call(called, parts, []):
                name = self._spelling(called)
                if name not in _FUNCTIONS:
                    raise self._fault(node.col_offset, str(unknown("function", name, _FUNCTIONS)))
                function, counts = _FUNCTIONS[name]
                if len(parts) not in counts:
                    raise self._fault(node.col_offset, f"{name} has the wrong number of arguments.")
            case _:
                raise self._fault(node.col_offset, f"{quoted(spelling)} cannot stand in a claim.")
        if depth > _DEPTH_LIMIT:
            raise self._fault(node.col_offset, "this is nested too deeply.")
        return _Term(function, tuple(self._term(part, depth + 1) for part in parts))

    def _spelling(self, node: ast.expr) -> str:
        return self.text[node.col_offset : node.end_col_offset]

    def _fault(self, at: int, why: str) -> InputError:
        return InputError(f"in the claim, {why}\n  {printable(self.text)}\n  {' ' * at}^")
