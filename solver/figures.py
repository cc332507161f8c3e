"""Values, intervals and parameters, as a reader sees them."""

from collections.abc import Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from fractions import Fraction
from typing import Any

from banditdim.instances.numbers import rounded, spelled

_LEAST_DIGITS = 4
_MOST_DIGITS = 20


def figure(value: Fraction | int) -> str:
    """A measure's value for a reader: the fraction itself, unless that is very long."""
    return str(value) if max(abs(value.numerator), value.denominator) < 10**9 else rounded(Fraction(value))


def figures(lower: Fraction, upper: Fraction) -> tuple[str, str]:
    """The ends of an interval. A long fraction is rounded outwards, so that the interval stays true.

    It gets as many digits as keep the interval from growing to more than twice its width.
    """
    if lower == upper:
        return figure(lower), figure(upper)
    for digits in range(_LEAST_DIGITS, _MOST_DIGITS + 1):
        low = _shortened(lower, digits, ROUND_FLOOR)
        high = _shortened(upper, digits, ROUND_CEILING)
        if Fraction(high) - Fraction(low) <= 2 * (upper - lower):
            break
    return _written(low), _written(high)


def _written(end: Fraction | Decimal) -> str:
    if isinstance(end, Fraction):
        return str(end)
    return f"{end:f}" if -7 < end.adjusted() < 15 else f"{end:g}"


def _shortened(value: Fraction, digits: int, rounding: str) -> Fraction | Decimal:
    is_short_whole = value.denominator == 1 and abs(value) < 10**15
    if is_short_whole or max(abs(value.numerator), value.denominator) < 1000:
        return value
    with localcontext(prec=digits, rounding=rounding):
        return Decimal(value.numerator) / Decimal(value.denominator)


def interval(lower: Fraction, upper: Fraction) -> str:
    return figure(lower) if lower == upper else "between {} and {}".format(*figures(lower, upper))


def setting(value: Any) -> str:
    if isinstance(value, Fraction):
        return spelled(value)
    return value if isinstance(value, str) else "as given"


def settings(parameters: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name} {setting(value)}" for name, value in parameters.items() if value or name != "relative"
    )
