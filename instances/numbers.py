"""Single numbers: from text or a Python value to an exact fraction, and back to text."""

import math
import re
import sys
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_HALF_EVEN, Decimal, localcontext
from fractions import Fraction
from numbers import Rational, Real
from typing import TypeAlias

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Part
from banditdim.instances.wording import quoted

Number: TypeAlias = int | float | str | Fraction | Decimal
Cell: TypeAlias = float | Fraction
"""A double, which stands for its shortest decimal, or a fraction that no double stands for."""

EXACT_INTEGERS = 2**53
_LARGEST = int(sys.float_info.max)
SHEET_ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"),
    *("#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#PYTHON!", "#GETTING_DATA"),
)
"""What a spreadsheet shows in place of a formula's value."""
_MISSING_WORDS = ("", "na", "nan", "?", *map(str.lower, SHEET_ERRORS))
_WORDS = dict.fromkeys(_MISSING_WORDS, math.nan) | {"true": 1.0, "false": 0.0}
_RATIO = re.compile(r"([+-]?\d{1,400})(?:\s*/\s*(0*[1-9]\d{0,400}))?", re.ASCII)
_DECIMAL = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?)", re.ASCII)


def fraction_of(cell: Cell) -> Fraction:
    return cell if isinstance(cell, Fraction) else Fraction(Decimal(repr(float(cell))))


def cell_of(value: Fraction) -> Cell:
    """The double that stands for the value if there is one, an infinity past the doubles, else the value."""
    if abs(value) > _LARGEST:
        return math.inf
    double = float(value)
    return double if fraction_of(double) == value else value


def parse(value: object) -> Cell | None:
    """A number, NaN for a missing marker, an infinity, or None for anything else.

    >>> parse("93.5%"), parse("1/3"), parse("TRUE"), parse("svm")
    (0.935, Fraction(1, 3), 1.0, None)
    """
    if isinstance(value, str):
        return _parse_text(value.strip().lower().replace("−", "-"))
    if value is None:
        return math.nan
    if isinstance(value, float | bool):
        return float(value)
    if isinstance(value, Rational):
        return cell_of(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, Real):  # A float32 prints the shortest decimal at its own precision.
        return float(str(value))
    if getattr(value, "shape", None) == () and getattr(value, "dtype", None) == "bool":  # NumPy's own.
        return float(bool(value))
    if isinstance(value, Decimal):
        ordinary = value.is_finite() and abs(value.adjusted()) < 400
        return cell_of(Fraction(value)) if ordinary else float(value)
    return None


def _parse_text(text: str) -> Cell | None:
    if text in _WORDS:
        return _WORDS[text]
    if ratio := _RATIO.fullmatch(text):
        return cell_of(Fraction(int(ratio[1]), int(ratio[2] or 1)))
    if _DECIMAL.fullmatch(text):
        return float(text)
    if text.endswith("%") and _DECIMAL.fullmatch(text[:-1].strip()):
        hundredths = float(text[:-1])
        return cell_of(fraction_of(hundredths) / 100) if math.isfinite(hundredths) else hundredths
    return None


def exact(value: object, name: Part) -> Fraction:
    """The exact value of an option, or of whatever else the `name` says."""
    cell = None if isinstance(value, bool) else parse(value)
    if cell is None or not math.isfinite(cell):
        raise InputError(name, f" must be a finite number such as 0.05 or 1/3, not {quoted(value)}.")
    return fraction_of(cell)


def whole(value: object, name: Part, least: int) -> int:
    """The value of an option that counts something."""
    number = exact(value, name)
    if number.denominator != 1 or number < least:
        raise InputError(name, f" must be a whole number of at least {least}, not {quoted(value)}.")
    return int(number)


def spelled(value: Fraction) -> str:
    """The value as text that reads back exactly: a decimal where one does, else a ratio."""
    if value.denominator == 1:
        return str(value)
    return str(cell_of(value))


def rounded(value: Fraction, digits: int = 6, up: bool = False, as_ratio: bool = True) -> str:
    """The value for a reader: a short decimal, or `as_ratio` a short ratio; else marked with ≈."""
    with localcontext(prec=digits, rounding=ROUND_CEILING if up else ROUND_HALF_EVEN):
        near = Decimal(value.numerator) / Decimal(value.denominator)
    if value.denominator == 1 and abs(value) < 10**15:
        return str(value)
    if Fraction(near) == value:
        return f"{near:g}"
    if as_ratio and max(value.denominator, abs(value.numerator)) < 1000:
        return str(value)
    return f"≈{near:g}"


@dataclass(frozen=True)
class Tolerance:
    """How far below a level a reward may be: `epsilon`, and the share `relative` of the level."""

    epsilon: Fraction = Fraction(0)
    relative: Fraction = Fraction(0)

    def floor(self, level: Fraction) -> Fraction:
        return level - self.epsilon - self.relative * abs(level)
