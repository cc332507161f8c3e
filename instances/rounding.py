"""The last digits of computed cells: noticing that they are noise, and rounding them away."""

from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Note, Option, warning
from banditdim.instances.numbers import Cell, cell_of
from banditdim.instances.scale import MISSING, Scale, ranked_cells

_LAST_PLACES = 4
_SHORT_DIGITS = 6
_BLOCK = 100_000
_DIGITS_OF_A_DOUBLE = 15
_EXACT_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])


def noise_warnings(scale: Scale) -> list[Note]:
    """One warning, if a value is all but equal to the next or to a short decimal, as 1 − 0.9 is to 0.1."""
    for start in range(0, len(scale), _BLOCK):
        values = scale.doubles[start : start + _BLOCK + 1]
        pair = _all_but_equal(values, np.append(values[1:], np.inf))
        if pair is None and start == 0:
            pair = _all_but_equal(values, _first_digits(values))
        if pair is not None:
            return [
                warning(
                    f"{pair[0]!r} is read as written, and so differs from "
                    f"{pair[1]!r}; if that is rounding error, ",
                    Option("round", 12),
                    " removes it",
                )
            ]
    return []


def _all_but_equal(values: Floats, others: Floats) -> tuple[float, float] | None:
    with np.errstate(all="ignore"):
        gaps = np.abs(values - others)
        is_close = (gaps > 0) & (gaps <= _LAST_PLACES * np.spacing(np.abs(values)))
    is_close &= np.abs(values) < 2**50  # Larger ones that are so close may well be whole numbers.
    if not is_close.any():
        return None
    place = is_close.argmax()
    return float(values[place]), float(others[place])


def _first_digits(values: Floats) -> Floats:
    """Each as the double of its first digits. Where that takes a power of ten that is no double, it stays."""
    highest = len(_EXACT_POWERS_OF_TEN) - 1
    with np.errstate(all="ignore"):
        powers = _SHORT_DIGITS - 1 - np.floor(np.log10(np.abs(values)))
        factors = _EXACT_POWERS_OF_TEN[np.nan_to_num(powers).clip(0, highest).astype(int)]
        return np.where(powers <= highest, np.rint(values * factors) / factors, values)


def rounded_cells(ranks: Ints, scale: Scale, digits: int) -> tuple[Ints, Scale]:
    """Each cell to so many significant digits. A tie goes to the even digit."""
    context = Context(prec=min(digits, 1000))
    cells: list[Cell] = []
    for rank, double in enumerate(scale.doubles.tolist()):
        fraction = scale.exceptions.get(rank)
        if fraction is None:
            near = context.create_decimal(repr(double))
        else:
            near = context.divide(Decimal(fraction.numerator), Decimal(fraction.denominator))
        cells.append(float(near) if digits <= _DIGITS_OF_A_DOUBLE else cell_of(Fraction(near)))

    new_rank_of, new_scale = ranked_cells(cells)
    if np.isinf(new_scale.doubles).any():
        raise InputError(Option("round", digits), " takes a cell past the largest double. Keep more digits.")
    with_missing_last = np.append(new_rank_of, new_rank_of.dtype.type(MISSING))
    return with_missing_last[ranks], new_scale
