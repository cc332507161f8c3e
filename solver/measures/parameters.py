"""The parameters of the measures, checked once."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, Final, Literal

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Option, Part
from banditdim.instances.numbers import Tolerance, exact, whole
from banditdim.instances.options import READING
from banditdim.instances.side_files.pairs import Entry, Pairs
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import printable, quoted
from banditdim.solver.search.weights import Weights, weights_of

HORIZON_LIMIT = 10**7


UNIFORM = "uniform"
WORST: Final = "worst"
"""As the reference, it asks for the largest value over all references."""


@dataclass(frozen=True)
class FunctionWeights:
    """As they were given.

    They meet a table later, perhaps on another machine. With no entries, all are equal.
    """

    source: Part
    entries: tuple[Entry[Fraction], ...] | None
    file: str | None = None

    @classmethod
    def of(cls, given: Any, option: str) -> "FunctionWeights":
        if isinstance(given, FunctionWeights):
            return given
        if isinstance(given, str) and given == UNIFORM:
            return cls(UNIFORM, None)
        entries = tuple(Pairs("weight", "function", (), (), None).entries_of_amounts(given))
        if isinstance(given, str | os.PathLike):
            return cls(printable(str(given)), entries, os.path.realpath(given))
        return cls(Option(option), entries)

    @property
    def is_uniform(self) -> bool:
        return self.entries is None

    def recorded(self, table: RankedTable) -> str | dict[str, Fraction]:
        if self.is_uniform:
            return UNIFORM
        return {
            function: share
            for function, share in zip(table.functions, self.on(table), strict=True)
            if share > 0
        }

    def on(self, table: RankedTable) -> list[Fraction]:
        """Each distinct function's share. One that is not named has none."""
        if self.entries is None:
            return [Fraction(1, len(table.functions))] * len(table.functions)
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
    reference: FunctionWeights | Literal["worst"] = FunctionWeights(UNIFORM, None)
    prior: FunctionWeights | None = None

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> "Parameters":
        values: dict[str, Any] = {}
        for name, given in keywords.items():
            if name in READING:
                raise InputError(f"{name} says how to read a table. Pass it to banditdim.load.")
            if name not in PARAMETER_NAMES:
                raise unknown("parameter", name, PARAMETER_NAMES)
            if given is not None:
                values[name] = _checked(name, given)
        return cls(**values)

    @property
    def numbers(self) -> dict[str, Fraction]:
        return {name: getattr(self, name) for name in NUMBER_NAMES}

    @property
    def files(self) -> list[str]:
        """Those that weights were read from."""
        weights = [getattr(self, name) for name in WEIGHT_NAMES]
        return [each.file for each in weights if isinstance(each, FunctionWeights) and each.file]

    def recorded(self, names: Sequence[str], table: RankedTable) -> dict[str, Any]:
        """These parameters, as a result holds them. A prior is left out unless there is one."""
        recorded = {}
        for name in names:
            value = getattr(self, name)
            if value is not None:
                recorded[name] = value.recorded(table) if isinstance(value, FunctionWeights) else value
        return recorded

    def prior_on(self, table: RankedTable) -> Weights | None:
        if self.prior is None:
            return None
        shares = self.prior.on(table)
        unit = math.lcm(*(share.denominator for share in shares))
        return weights_of(range(len(shares)), [int(share * unit) for share in shares])

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.epsilon, self.relative)


def names_a_file(name: str, given: object) -> bool:
    """Whether a text that is given for this parameter is a file's name."""
    words = (UNIFORM, WORST) if name == "reference" else (UNIFORM,)
    return name in WEIGHT_NAMES and isinstance(given, str) and given not in words


def _checked(name: str, given: object) -> object:
    if name == "reference" and isinstance(given, str) and given == WORST:
        return WORST
    return FunctionWeights.of(given, name) if name in WEIGHT_NAMES else _checked_number(name, given)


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
WEIGHT_NAMES = ("reference", "prior")
NUMBER_NAMES = tuple(name for name in PARAMETER_NAMES if name not in WEIGHT_NAMES)
