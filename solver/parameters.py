"""The parameters of the measures. Each is one field of `Parameters`, and every command follows from that.

This module does not import NumPy, so that `--help` is quick.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias

from banditdim.instances.declaring import Kind, declared, parsed, terms_of
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option, Part
from banditdim.instances.numbers import Tolerance, exact, whole
from banditdim.instances.options import READING
from banditdim.instances.wording import printable, quoted
from banditdim.solver.documents.values import PARAMETER_DIGIT_LIMIT

if TYPE_CHECKING:
    from banditdim.instances.side_files.pairs import Entry
    from banditdim.instances.table.ranked import RankedTable

GROUP = "Parameters"
HORIZON_LIMIT = 10**7
COSTS = "Minimize the total cost instead of the number of arms. The file has lines of arm,cost."
UNIFORM = "uniform"
WORST: Final = "worst"
"""As the reference, it asks for the largest value over all references."""


@dataclass(frozen=True)
class FunctionWeights:
    """As they were given.

    They meet a table later, perhaps on another machine. With no entries, all are equal.
    """

    source: Part
    entries: "tuple[Entry[Fraction], ...] | None"
    file: str | None = None

    @classmethod
    def of(cls, given: Any, option: Option) -> "FunctionWeights":
        from banditdim.instances.side_files.pairs import Pairs

        if isinstance(given, FunctionWeights):
            return given
        if isinstance(given, str) and given == UNIFORM:
            return cls(UNIFORM, None)
        entries = tuple(Pairs("weight", "function", (), (), None).entries_of_amounts(given))
        if isinstance(given, str | os.PathLike):
            return cls(printable(str(given)), entries, os.path.realpath(given))
        return cls(option, entries)

    @property
    def is_uniform(self) -> bool:
        return self.entries is None

    def recorded(self, table: "RankedTable") -> str | dict[str, Fraction]:
        if self.is_uniform:
            return UNIFORM
        return {
            function: share
            for function, share in zip(table.functions, self.on(table), strict=True)
            if share > 0
        }

    def on(self, table: "RankedTable") -> list[Fraction]:
        """Each distinct function's share. One that is not named has none."""
        from banditdim.instances.side_files.pairs import Pairs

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
class ArmCosts:
    """As they were given. They too meet a table later."""

    source: Part
    entries: "tuple[Entry[Fraction], ...]"
    file: str | None = None

    @classmethod
    def of(cls, given: Any, option: Option) -> "ArmCosts":
        from banditdim.instances.side_files.pairs import Pairs

        if isinstance(given, ArmCosts):
            return given
        entries = tuple(Pairs("cost", "arm", (), (), None).entries_of_amounts(given))
        if isinstance(given, str | os.PathLike):
            return cls(printable(str(given)), entries, os.path.realpath(given))
        return cls(option, entries)

    def recorded(self, table: "RankedTable") -> dict[str, Fraction]:
        return dict(zip(table.arms, self.on(table), strict=True))

    def on(self, table: "RankedTable") -> list[Fraction]:
        from banditdim.instances.side_files.pairs import Pairs

        try:
            return Pairs("cost", "arm", table.arms, table.options.exclude_arm, None).matched(self.entries)
        except InputError as error:
            raise InputError(self.source, ": ", error.message) from None


GivenAmounts: TypeAlias = FunctionWeights | ArmCosts


@dataclass(frozen=True)
class Axis:
    """How a sweep goes along a parameter: its `symbol`, and its usual values if the table has no say."""

    symbol: str
    grid: tuple[str, ...] = ()


def _number(given: object, option: Option) -> Fraction:
    number = exact(given, option)
    if max(abs(number.numerator), number.denominator) >= 10**PARAMETER_DIGIT_LIMIT:
        raise InputError(option, f" is past the limit of {PARAMETER_DIGIT_LIMIT:,} digits.")
    return number


def _not_negative(given: object, option: Option) -> Fraction:
    number = _number(given, option)
    if number < 0:
        raise InputError(option, f" must be 0 or more, not {quoted(given)}.")
    return number


def _below_one(given: object, option: Option) -> Fraction:
    number = _number(given, option)
    if not 0 <= number < 1:
        raise InputError(option, f" must be 0 or more and below 1, not {quoted(given)}.")
    return number


def _rounds(given: object, option: Option) -> Fraction:
    rounds = whole(given, option, least=1)
    if rounds > HORIZON_LIMIT:
        raise InputError(option, f" is past the limit of {HORIZON_LIMIT:,} rounds.")
    return Fraction(rounds)


def _reference(given: object, option: Option) -> FunctionWeights | Literal["worst"]:
    return WORST if isinstance(given, str) and given == WORST else FunctionWeights.of(given, option)


@dataclass(frozen=True)
class Parameters:
    """One that may name a file lists the `words` that name none."""

    epsilon: Fraction = declared(
        Fraction(0),
        GROUP,
        Kind("number", "E", _not_negative),
        "Count an arm as good if it is within {} of the best.",
        usual="0",
        axis=Axis("ε"),
    )
    relative: Fraction = declared(
        Fraction(0),
        GROUP,
        Kind("number", "R", _not_negative),
        "Add this share of the best reward to {epsilon}; 0.1 is 10%.",
        usual="0",
    )
    delta: Fraction = declared(
        Fraction(1, 20),
        GROUP,
        Kind("number", "D", _below_one),
        "Let a randomized learner fail with probability {}.",
        usual="1/20",
        axis=Axis("δ", ("0", "0.01", "0.02", "0.05", "0.1", "0.2", "0.3", "0.5", "0.75")),
    )
    gamma: Fraction = declared(
        Fraction(1),
        GROUP,
        Kind("number", "G", _not_negative),
        "Weigh information by {} in a decision-estimation coefficient.",
        usual="1",
        axis=Axis("γ", ("0", "0.05", "0.1", "0.2", "0.5", "1", "2", "5", "10")),
    )
    horizon: Fraction = declared(
        Fraction(10),
        GROUP,
        Kind("int", "T", _rounds),
        "Add up the regret over {} rounds.",
        usual="10",
        axis=Axis("T", ("1", "2", "3", "4", "5", "7", "10", "15", "20")),
    )
    reference: FunctionWeights | Literal["worst"] = declared(
        FunctionWeights(UNIFORM, None),
        GROUP,
        Kind("str, path or mapping", "FILE", _reference),
        'Take mixture-dec against this mixture: "uniform", the "worst" of all, '
        "or a weight for each named row.",
        usual="uniform",
        words=(UNIFORM, WORST),
    )
    prior: FunctionWeights | None = declared(
        None,
        GROUP,
        Kind("str, path or mapping", "FILE", FunctionWeights.of),
        "Take the mean under this prior instead of the worst case: "
        '"uniform", or a weight for each named row.',
        words=(UNIFORM,),
    )
    costs: ArmCosts | None = declared(
        None, GROUP, Kind("path or mapping", "FILE", ArmCosts.of), COSTS, words=()
    )

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> "Parameters":
        for name in keywords:
            if name in READING:
                raise InputError(f"{name} says how to read a table. Pass it to banditdim.load.")
        return cls(**parsed(cls, keywords, "parameter"))

    @property
    def numbers(self) -> dict[str, Fraction]:
        return {name: getattr(self, name) for name in NUMBER_NAMES}

    @property
    def files(self) -> list[str]:
        """Those that weights were read from."""
        weights = [getattr(self, name) for name in WEIGHT_NAMES]
        return [each.file for each in weights if isinstance(each, GivenAmounts) and each.file]

    def recorded(self, names: Sequence[str], table: "RankedTable") -> dict[str, Any]:
        """These parameters, as a result holds them. One that is None is left out."""
        recorded = {}
        for name in names:
            value = getattr(self, name)
            if value is not None:
                recorded[name] = value.recorded(table) if isinstance(value, GivenAmounts) else value
        return recorded

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.epsilon, self.relative)


PARAMETERS = terms_of(Parameters)
AXES: dict[str, Axis] = {
    each.name: each.metadata["axis"] for each in fields(Parameters) if "axis" in each.metadata
}
_WORDS = {each.name: each.metadata["words"] for each in fields(Parameters) if "words" in each.metadata}
WEIGHT_NAMES = tuple(_WORDS)
NUMBER_NAMES = tuple(name for name in PARAMETERS if name not in _WORDS)


def names_a_file(name: str, given: object) -> bool:
    """Whether a text that is given for this parameter is a file's name."""
    return name in _WORDS and isinstance(given, str) and given not in _WORDS[name]
