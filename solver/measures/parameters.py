"""The parameters of the measures, checked once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from os import PathLike
from typing import Any

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Option, Part
from banditdim.instances.numbers import Tolerance, exact, whole
from banditdim.instances.options import OPTION_NAMES
from banditdim.instances.readers.pairs import Entry, Pairs
from banditdim.instances.wording import printable, quoted

HORIZON_LIMIT = 10**7


@dataclass(frozen=True)
class Reference:
    """Weights on functions, as they were given. They meet a table later, perhaps on another machine."""

    source: Part
    entries: tuple[Entry[Fraction], ...]

    @classmethod
    def of(cls, given: Any) -> "Reference | None":
        if isinstance(given, Reference):
            return given
        if isinstance(given, str) and given == "uniform":
            return None
        source = printable(str(given)) if isinstance(given, str | PathLike) else Option("reference")
        return cls(source, tuple(Pairs("weight", "function", (), (), None).entries_of_amounts(given)))

    def on(self, table: FunctionClass) -> list[Fraction]:
        """Each distinct function's share. One that is not named has none."""
        pairs = Pairs("weight", "function", table.tasks, table.left_out, None)
        try:
            weights = pairs.matched(self.entries, default=Fraction(0))
        except InputError as error:
            raise InputError(self.source, ": ", error.message) from None
        total = sum(weights)
        if total == 0:
            raise InputError(self.source, ": the weights are all 0. Give some function a weight above 0.")
        shares = [Fraction(0)] * len(table.functions)
        for row, weight in zip(table.row_of.tolist(), weights, strict=True):
            shares[row] += weight / total
        return shares


@dataclass(frozen=True)
class Parameters:
    epsilon: Fraction = Fraction(0)
    relative: Fraction = Fraction(0)
    delta: Fraction = Fraction(1, 20)
    gamma: Fraction = Fraction(1)
    horizon: Fraction = Fraction(10)
    reference: Reference | None = None

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> "Parameters":
        values: dict[str, Any] = {}
        for name, given in keywords.items():
            if name in OPTION_NAMES:
                raise InputError(f"{name} says how to read a table. Pass it to banditdim.load.")
            if name not in PARAMETER_NAMES:
                raise unknown("parameter", name, PARAMETER_NAMES)
            if given is not None:
                values[name] = Reference.of(given) if name == "reference" else _checked_number(name, given)
        return cls(**values)

    @property
    def numbers(self) -> dict[str, Fraction]:
        return {name: getattr(self, name) for name in NUMBER_NAMES}

    def recorded(self, names: Sequence[str], table: FunctionClass) -> dict[str, Any]:
        """These parameters, as a result holds them."""
        recorded = {name: getattr(self, name) for name in names}
        if "reference" in recorded and self.reference is None:
            recorded["reference"] = "uniform"
        elif "reference" in recorded and self.reference is not None:
            shares = zip(table.functions, self.reference.on(table), strict=True)
            recorded["reference"] = {function: share for function, share in shares if share > 0}
        return recorded

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.epsilon, self.relative)


def _checked_number(name: str, given: object) -> Fraction:
    option = Option(name)
    if name == "horizon":
        rounds = whole(given, option, least=1)
        if rounds > HORIZON_LIMIT:
            raise InputError(option, f" is past the limit of {HORIZON_LIMIT:,} rounds.")
        return Fraction(rounds)
    number = exact(given, option)
    if name == "delta" and not 0 <= number < 1:
        raise InputError(option, f" must be 0 or more and below 1, not {quoted(given)}.")
    if number < 0:
        raise InputError(option, f" must be 0 or more, not {quoted(given)}.")
    return number


PARAMETER_NAMES = tuple(field.name for field in fields(Parameters))
NUMBER_NAMES = tuple(name for name in PARAMETER_NAMES if name != "reference")
