"""Values, intervals and parameters, as a reader sees them."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from banditdim.instances.numbers import rounded, spelled


def figure(value: Fraction | int) -> str:
    """A measure's value for a reader: the fraction itself, unless that is very long."""
    return str(value) if max(abs(value.numerator), value.denominator) < 10**9 else rounded(Fraction(value))


def figures(lower: Fraction, upper: Fraction) -> tuple[str, str]:
    """Bounds that are close get the digits to tell them apart."""
    if lower < upper and (figure(lower) == figure(upper) or (upper - lower) * 10**9 < 1):
        return rounded(lower, 13), rounded(upper, 13)
    return figure(lower), figure(upper)


def interval(lower: Fraction, upper: Fraction) -> str:
    return figure(lower) if lower == upper else "between {} and {}".format(*figures(lower, upper))


def setting(value: Any) -> str:
    return spelled(value) if isinstance(value, Fraction) else "uniform" if value == "uniform" else "as given"


def settings(parameters: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name} {setting(value)}" for name, value in parameters.items() if value or name != "relative"
    )
