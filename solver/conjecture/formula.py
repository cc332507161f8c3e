"""Expressions in the measures. Python's parser reads them, and nothing is run."""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.numbers import exact
from banditdim.instances.wording import listed, printable, quoted
from banditdim.solver.conjecture import reals
from banditdim.solver.conjecture.reals import Real, Undefined, Unknown

LEVELS = "levels"
SIZES = ("functions", "arms", LEVELS)
OF_A_TABLE = "(table)"
"""After a name, it stands for a Python function. No expression ends so."""

LENGTH_LIMIT = 400
_DEPTH_LIMIT = 60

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

Values: TypeAlias = Mapping[str, Real]
"""By name. Nothing is known of a name that is absent."""


@dataclass(frozen=True)
class Vocabulary:
    """Each measure with the parameters that it `takes`, and the values that `parameters` have by default."""

    takes: Mapping[str, Collection[str]]
    parameters: Mapping[str, Fraction]

    @property
    def names(self) -> list[str]:
        return [*self.takes, *SIZES, *self.parameters]


@dataclass(frozen=True)
class Quantity:
    """A measure, perhaps at parameters of its `own`."""

    measure: str
    own: tuple[tuple[str, Fraction], ...] = ()

    @property
    def name(self) -> str:
        settings = ", ".join(f"{parameter}={value}" for parameter, value in self.own)
        return f"{self.measure}({settings})" if settings else self.measure


@dataclass(frozen=True)
class Application:
    function: Callable[..., Real]
    parts: tuple["Term", ...]


Term: TypeAlias = Application | Real | str


def value_of(term: Term, values: Values) -> Real:
    """It may raise `Undefined` or `Unknown`."""
    if isinstance(term, Application):
        return term.function(*(value_of(part, values) for part in term.parts))
    if isinstance(term, Real):
        return term
    if term not in values:
        raise Unknown
    return values[term]


class Formula:
    """A text that messages call by a `noun`. `names` are those that it uses, in order of appearance."""

    def __init__(self, text: str, vocabulary: Vocabulary, noun: str) -> None:
        self.text = " ".join(text.split())
        self.names: list[str] = []
        self.quantities: list[Quantity] = []
        self._vocabulary = vocabulary
        self._noun = noun

    def parsed(self, what: str) -> ast.expr:
        if len(self.text) > LENGTH_LIMIT:
            raise InputError(f"the {self._noun} is past the limit of {LENGTH_LIMIT} characters.")
        if odd := re.search(r"[^\w .,()<>=*/+-]|[^ -~]", self.text):
            hint = {"^": " A power is written **.", "≤": " Write <=.", "≥": " Write >=."}.get(odd[0], "")
            raise self._fault(odd.start(), f"{quoted(odd[0])} has no meaning here.{hint}")
        # A name may hold hyphens.
        # Python's parser gets underscores in its place, and `_spelling` reads it back.
        masked = _NAME.sub(lambda name: "_" * len(name[0]), self.text)
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(masked, mode="eval").body
        except (SyntaxError, MemoryError, RecursionError) as error:
            at = (getattr(error, "offset", 0) or len(self.text) + 1) - 1
            hint = " Equality is written ==." if self.text[at : at + 1] == "=" else ""
            raise self._fault(at, f"this is not {what}.{hint}") from None

    def term(self, node: ast.expr, depth: int = 0) -> Term:
        spelling = self._spelling(node)
        takes = self._vocabulary.takes
        match node:
            case ast.Constant(value=int() | float()):
                return Real.of(exact(spelling, f"a number in the {self._noun}"))
            case ast.Name():
                name = self._known_name(node)
                return self._used(name, Quantity(name) if name in takes else None)
            case ast.Call(called, [], settings) if self._spelling(called).replace("_", "-") in takes:
                quantity = self._quantity(self._known_name(called), settings, depth)
                return self._used(quantity.name, quantity)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                function = _OPERATORS[type(op)]
                parts = [left, right]
            case ast.UnaryOp(ast.USub(), operand):
                function = operator.neg
                parts = [operand]
            case ast.Call(called, parts, settings):
                function = self._function(called, len(parts), has_settings=bool(settings))
            case _:
                raise self._fault(node.col_offset, f"{quoted(spelling)} cannot stand in the {self._noun}.")
        if depth > _DEPTH_LIMIT:
            raise self._fault(node.col_offset, "this is nested too deeply.")
        return Application(function, tuple(self.term(part, depth + 1) for part in parts))

    def _known_name(self, node: ast.expr) -> str:
        spelling = self._spelling(node)
        known = self._vocabulary.names
        if spelling.replace("_", "-") not in known:
            hint = " A minus needs spaces." if spelling.rpartition("-")[0] in known else ""
            raise self._fault(node.col_offset, f"{unknown('measure', spelling, known)}{hint}")
        return spelling.replace("_", "-")

    def _used(self, name: str, quantity: Quantity | None) -> str:
        if name not in self.names:
            self.names.append(name)
            if quantity is not None:
                self.quantities.append(quantity)
        return name

    def _function(self, called: ast.expr, arguments: int, has_settings: bool) -> Callable[..., Real]:
        name = self._spelling(called)
        if name.replace("_", "-") in self._vocabulary.takes:
            raise self._fault(called.col_offset, "a parameter needs its name, as in portfolio(epsilon=1/4).")
        if name not in _FUNCTIONS:
            known = self._vocabulary.takes if has_settings else _FUNCTIONS
            raise self._fault(
                called.col_offset, str(unknown("measure" if has_settings else "function", name, known))
            )
        function, counts = _FUNCTIONS[name]
        if arguments not in counts or has_settings:
            raise self._fault(called.col_offset, f"{name} has the wrong number of arguments.")
        return function

    def _quantity(self, measure: str, settings: list[ast.keyword], depth: int) -> Quantity:
        allowed = [name for name in self._vocabulary.takes[measure] if name in self._vocabulary.parameters]
        own: dict[str, Fraction] = {}
        for setting in settings:
            name = self.text[setting.col_offset :][: len(setting.arg or "")]
            if name not in allowed or name in own:
                choices = f"only {listed(allowed)}, each once" if allowed else "no parameter"
                raise self._fault(setting.col_offset, f"{measure} takes {choices}.")
            own[name] = self._constant(setting.value, depth + 1)
        return Quantity(measure, tuple(sorted(own.items())))

    def _constant(self, node: ast.expr, depth: int) -> Fraction:
        """It may be worked out from the parameters, as epsilon / 2 is."""
        apart = Formula(self.text, self._vocabulary, self._noun)
        parameters = {name: Real.of(value) for name, value in self._vocabulary.parameters.items()}
        try:
            value = value_of(apart.term(node, depth), parameters)
        except (Undefined, Unknown):
            value = None
        if value is None or not value.is_exact:
            raise self._fault(
                node.col_offset, "a parameter must be a rational number, the same for each class."
            )
        return value.low

    def _spelling(self, node: ast.expr) -> str:
        return self.text[node.col_offset : node.end_col_offset]

    def _fault(self, at: int, why: str) -> InputError:
        return InputError(f"in the {self._noun}, {why}\n  {printable(self.text)}\n  {' ' * at}^")


class Expression(Formula):
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        super().__init__(text, vocabulary, "expression")
        root = self.parsed("an expression")
        if isinstance(root, ast.Compare):
            raise InputError("the expression to maximize is a comparison. Give one side of it, or a ratio.")
        self._term = self.term(root)

    def value(self, values: Values) -> Real:
        return value_of(self._term, values)
