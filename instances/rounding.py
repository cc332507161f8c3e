"""The last digits of computed cells: noticing that they are noise, and rounding them away."""

from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.errors import InputError
from banditdim.instances.numbers import Cell, cell_of
from banditdim.instances.scale import MISSING, Scale, ranked_cells

_LAST_PLACES = 4
_SHORT_DIGITS = 6


def noise_warning(scale: Scale) -> str | None:
    """Names a value that is all but equal to another, or to a short decimal, as 1 − 0.9 is to 0.1."""
    doubles = scale.doubles
    for start in range(0, len(doubles), 100_000):
        block = doubles[start : start + 100_001]
        for others in (np.append(block[1:], np.inf), *([] if start else [_shortened(block)])):
            with np.errstate(all="ignore"):
                gaps = np.abs(block - others)
                is_close = (gaps > 0) & (gaps <= _LAST_PLACES * np.spacing(np.abs(block)))
            for place in np.flatnonzero(is_close & (np.abs(block) < 2**50))[:1]:
                return (
                    f"warning: {float(block[place])!r} is read as written, and so differs from "
                    f"{float(others[place])!r}; if that is rounding error, --round 12 removes it"
                )
    return None


def _shortened(doubles: Floats) -> Floats:
    """Each as the double of its first digits. Where a power of ten is no double, it stays as it is."""
    with np.errstate(all="ignore"):
        powers = _SHORT_DIGITS - 1 - np.floor(np.log10(np.abs(doubles)))
        units = np.array([float(10**power) for power in range(23)])[
            np.nan_to_num(powers).clip(0, 22).astype(int)
        ]
        return np.where(powers <= 22, np.rint(doubles * units) / units, doubles)


def rounded_cells(ranks: Ints, scale: Scale, digits: int) -> tuple[Ints, Scale]:
    """Each cell to so many significant digits. A tie goes to the even digit."""
    context = Context(prec=min(digits, 1000))

    def cell(rank: int, double: float) -> Cell:
        if (value := scale.exceptions.get(rank)) is None:
            near = context.create_decimal(repr(double))
        else:
            near = context.divide(Decimal(value.numerator), Decimal(value.denominator))
        return float(near) if digits <= 15 else cell_of(Fraction(near))  # A double holds 15 digits.

    new_ranks, new_scale = ranked_cells([cell(*each) for each in enumerate(scale.doubles.tolist())])
    if np.isinf(new_scale.doubles).any():
        raise InputError(f"--round {digits} takes a cell past the largest double. Keep more digits.")
    return np.append(new_ranks, new_ranks.dtype.type(MISSING))[ranks], new_scale
