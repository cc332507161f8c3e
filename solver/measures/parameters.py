"""The parameters of the measures, checked once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from os import PathLike
from typing import Any

from banditdim.instances.errors import InputError, printable, quoted, unknown
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Tolerance, exact, whole
from banditdim.instances.options import OPTION_NAMES
from banditdim.instances.readers.pairs import Pairs

HORIZON_LIMIT = 10**7


@dataclass(frozen=True)
class Reference:
    """Weights on functions, as they were given. They meet a table later, perhaps on another machine."""

    source: str
    entries: tuple[tuple[int, str, Fraction], ...]

    @classmethod
    def of(cls, given: Any) -> "Reference | None":
        if isinstance(given, str) and given == "uniform":
            return None
        source = printable(str(given)) if isinstance(given, str | PathLike) else "--reference"
        return cls(source, tuple(Pairs("weight", "function", (), (), None).entries(given, are_numbers=True)))

    def on(self, table: FunctionClass) -> list[Fraction]:
        """Each distinct function's share. One that is not named has none."""
        pairs, sums = (
            Pairs("weight", "function", table.tasks, table.left_out, None),
            [Fraction(0)] * len(table.functions),
        )
        try:
            weights = pairs.matched(self.entries, Fraction(0))
        except InputError as error:
            raise InputError(f"{self.source}: {error}") from None
        for row, weight in zip(table.row_of.tolist(), weights, strict=True):
            sums[row] += weight
        if not (total := sum(sums)):
            raise InputError(f"{self.source}: the weights are all 0. Give some function a weight above 0.")
        return [each / total for each in sums]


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
            if given is None:
                continue
            if name == "reference":
                values[name] = given if isinstance(given, Reference) else Reference.of(given)
                continue
            values[name] = (
                Fraction(whole(given, "--horizon", 1)) if name == "horizon" else exact(given, f"--{name}")
            )
            if name == "horizon" and values[name] > HORIZON_LIMIT:
                raise InputError(f"--horizon is past the limit of {HORIZON_LIMIT:,} rounds.")
            if name == "delta" and not 0 <= values[name] < 1:
                raise InputError(f"--delta must be 0 or more and below 1, not {quoted(given)}.")
            if values[name] < 0:
                raise InputError(f"--{name} must be 0 or more, not {quoted(given)}.")
        return cls(**values)

    @property
    def numbers(self) -> dict[str, Fraction]:
        return {name: getattr(self, name) for name in NUMBER_NAMES}

    def recorded(self, names: Sequence[str], table: FunctionClass) -> dict[str, Any]:
        """These parameters, as a result holds them."""
        if "reference" not in names:
            return {name: getattr(self, name) for name in names}
        weights = zip(table.functions, self.reference.on(table) if self.reference else (), strict=False)
        return self.recorded(names[:-1], table) | {
            "reference": {f: each for f, each in weights if each} or "uniform"
        }

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.epsilon, self.relative)


PARAMETER_NAMES = tuple(field.name for field in fields(Parameters))
NUMBER_NAMES = tuple(name for name in PARAMETER_NAMES if name != "reference")
