"""Rounding cells to so many significant digits."""

from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.numbers import cell_of
from banditdim.instances.table.scale import MISSING, Scale, ranked

_DIGITS_OF_A_DOUBLE = 15
_MOST_QUICK_DIGITS = 12
_EXACT_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])


def quickly_rounded(values: Floats, digits: int) -> Floats:
    """In doubles, with NaN wherever those could give another answer than exact arithmetic."""
    if digits > _MOST_QUICK_DIGITS:
        return np.full(len(values), np.nan)
    highest = len(_EXACT_POWERS_OF_TEN) - 1
    with np.errstate(all="ignore"):
        powers = digits - 1 - np.floor(np.log10(np.abs(values)))
        factors = _EXACT_POWERS_OF_TEN[np.nan_to_num(powers).clip(0, highest).astype(int)]
        scaled = values * factors
        whole = np.rint(scaled)
        # Below 10^12, the product is off by less than a thousandth.
        is_clear_of_a_tie = np.abs(scaled - whole) < 0.499
        has_the_digits = (np.abs(scaled) > 10 ** (digits - 1) - 0.01) & (np.abs(scaled) < 10**digits + 0.01)
        return np.where(is_clear_of_a_tie & has_the_digits, whole / factors, np.nan)


def rounded_cells(ranks: Ints, scale: Scale, digits: int) -> tuple[Ints, Scale]:
    """Each cell to so many significant digits. A tie goes to the even digit."""
    context = Context(prec=min(digits, 1000))
    doubles = quickly_rounded(scale.doubles, digits)
    fractions = {}
    for rank in np.flatnonzero(np.isnan(doubles)).tolist():
        value = scale[rank]
        near = context.divide(Decimal(value.numerator), Decimal(value.denominator))
        cell = float(near) if digits <= _DIGITS_OF_A_DOUBLE else cell_of(Fraction(near))
        doubles[rank] = float(cell)
        if isinstance(cell, Fraction):
            fractions[rank] = cell
    new_rank_of, new_scale = ranked(doubles, fractions)
    if np.isinf(new_scale.doubles).any():
        raise InputError(Option("round", digits), " takes a cell past the largest double. Keep more digits.")
    with_missing_last = np.append(new_rank_of, new_rank_of.dtype.type(MISSING))
    return with_missing_last[ranks], new_scale
