"""The parameters of the measures, checked once."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from fractions import Fraction

from banditdim.instances.errors import InputError, quoted, unknown
from banditdim.instances.numbers import Tolerance, exact
from banditdim.instances.options import OPTION_NAMES


@dataclass(frozen=True)
class Parameters:
    epsilon: Fraction = Fraction(0)
    relative: Fraction = Fraction(0)
    delta: Fraction = Fraction(1, 20)
    gamma: Fraction = Fraction(1)

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> "Parameters":
        values = {}
        for name, given in keywords.items():
            if name in OPTION_NAMES:
                raise InputError(f"{name} says how to read a table. Pass it to banditdim.load.")
            if name not in PARAMETER_NAMES:
                raise unknown("parameter", name, PARAMETER_NAMES)
            if given is None:
                continue
            values[name] = exact(given, f"--{name}")
            if name == "delta" and not 0 <= values[name] < 1:
                raise InputError(f"--delta must be 0 or more and below 1, not {quoted(given)}.")
            if values[name] < 0:
                raise InputError(f"--{name} must be 0 or more, not {quoted(given)}.")
        return cls(**values)

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.epsilon, self.relative)


PARAMETER_NAMES = tuple(field.name for field in fields(Parameters))
