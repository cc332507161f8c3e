"""Signs that the numbers are not the ones that were meant."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Floats
from banditdim.instances.messages import Option
from banditdim.instances.numbers import rounded, spelled
from banditdim.instances.options import AS_IS, MAXIMIZE, MINIMIZE, Options
from banditdim.instances.review.findings import Answer, Finding, Question, Settled, passing, question
from banditdim.instances.shaping.gaps import cut_off
from banditdim.instances.shaping.rounding import quickly_rounded
from banditdim.instances.table.cells import Grid, Runs, SheetFacts
from banditdim.instances.table.scale import MISSING, Scale
from banditdim.instances.wording import listed, quoted

KEPT_DIGITS = 12
_SHORT_DIGITS = 6
_LAST_PLACES = 4
_WIDEST_NOISE = 1e-13
"""A subtraction, as in 1 − 0.99, leaves more than the last places. This is relative to the value."""

_BY_CHANCE = 1e-3
_BLOCK = 100_000
_MARKS_OF_FAILURE = (-1, -99, -999, -9999)


def noise(scale: Scale, as_given: Scale) -> Iterator[Finding]:
    """A double is all but equal to the next, or to a short decimal, as 1 − 0.9 is to 0.1."""
    doubles = (
        np.delete(scale.doubles, list(scale.exceptions))
        if scale is as_given and scale.exceptions
        else scale.doubles
    )
    pair = _noisy_pair(doubles)
    if pair is None:
        return
    seen = f"{pair[0]!r} differs from {pair[1]!r} only by a rounding error"
    rounding = Option("round", KEPT_DIGITS)
    large = as_given.doubles[np.abs(as_given.doubles) >= 10**KEPT_DIGITS]
    has_long_integers = ((large < 2**53) & (large % 1 == 0) & (large % 1000 != 0)).any()
    if as_given.exceptions or has_long_integers:
        yield question(
            f"{seen}, but rounding would also change exact values.",
            passing("To round every cell", rounding),
            passing("To keep every digit", AS_IS),
        )
    else:
        yield Settled(rounding, seen)


def _noisy_pair(ascending: Floats) -> tuple[float, float] | None:
    """Among many values, some are close by chance. So the more there are, the closer they have to be."""
    count = max(1, len(ascending))
    to_the_next = min(_WIDEST_NOISE, _BY_CHANCE / count**2)
    for start in range(0, count, _BLOCK):
        values = ascending[start : start + _BLOCK + 1]
        if pair := _all_but_equal(values[:-1], values[1:], to_the_next):
            return pair
    some = ascending[:: 1 + count // _BLOCK]
    to_a_decimal = min(_WIDEST_NOISE, _BY_CHANCE / len(some) / 10**_SHORT_DIGITS) if len(some) else 0
    return _all_but_equal(some, quickly_rounded(some, _SHORT_DIGITS), to_a_decimal)


def _all_but_equal(values: Floats, others: Floats, share: float) -> tuple[float, float] | None:
    with np.errstate(all="ignore"):
        gaps = np.abs(values - others)
        sizes = np.abs(values)
        last_places = _LAST_PLACES * np.spacing(sizes)
        is_close = (gaps > 0) & (gaps <= np.maximum(last_places, share * sizes))
    for place in np.flatnonzero(is_close & (sizes < 10**KEPT_DIGITS))[:100].tolist():
        pair = float(values[place]), float(others[place])
        # Someone may mean 1 − 10⁻¹⁴, but it has fewer digits than noise has.
        has_all_digits = any(float(f"{value:.15g}") != value for value in pair)
        if has_all_digits or gaps[place] <= last_places[place]:
            return pair if len(repr(pair[0])) >= len(repr(pair[1])) else pair[::-1]
    return None


def spellings(sheet: SheetFacts) -> Iterator[Question]:
    if doubtful := sheet.point_before_three_digits:
        yield question(
            f"Commas mark decimals in such a file, but it has {quoted(doubtful.text)} on {doubtful.place}.",
            passing("If the point groups thousands", Option("decimal_comma", True)),
            passing("If it is the decimal mark", AS_IS),
        )
    if split := sheet.split_number:
        mark = "'" if {"'", "’"} & set(split.text) else "space"
        yield question(
            f"The first number in {quoted(split.text)} on {split.place} is followed by three more digits.",
            passing("If its thousands are grouped", Option("thousands", (mark,))),
            passing("If they are another number", AS_IS),
        )
    if len(sheet.units) > 1:
        examples = list(dict.fromkeys(quoted(example.text) for example in sheet.units.values()))
        yield question(
            f"The cells have several units, as in {listed(examples, 4)}, and only their numbers are read.",
            Answer("If the units differ in size", edit="write all the cells in one of them"),
            passing("If the numbers can be compared as they are", AS_IS),
        )


def mark_of_failure(cells: Grid | Runs, options: Options) -> Iterator[Question]:
    """Among costs, a −1 would be the best of all."""
    values = cells.scale.doubles
    if not options.minimize or options.failed is not None or len(values) < 2:
        return
    others = values[1:]
    are_costs = others[0] > 0 or (others[0] == 0 and (others[-1] >= 10 or (others % 1 > 0).any()))
    if values[0] in _MARKS_OF_FAILURE and are_costs and others[-1] != 1:
        mark = int(values[0])
        yield question(
            f"The only negative cost is {mark}, which would be the best of all.",
            passing("If it marks a run that failed", Option("failed", mark)),
            passing("If it is a cost", AS_IS),
        )


def mild_penalty(cells: Grid | Runs, options: Options) -> Iterator[Question]:
    penalty = options.penalty
    if penalty is None:
        return
    ranks = cut_off(cells.ranks, cells.scale, options)
    finished = ranks[ranks != MISSING]
    may_lack_runs = isinstance(cells, Runs) and len(ranks) < len(set(cells.functions)) * len(set(cells.arms))
    if len(finished) == 0 or (len(finished) == ranks.size and not may_lack_runs):
        return
    median = cells.scale[int(np.median(finished))]
    if penalty < median if options.minimize else penalty > median:
        worst: Fraction = cells.scale[finished.max() if options.minimize else finished.min()]
        other, direction = ("higher", MAXIMIZE) if options.minimize else ("lower", MINIMIZE)
        yield question(
            f"The penalty {spelled(penalty)} is better than the median reward, {rounded(median)}.",
            passing(f"If {other} is better", direction),
            passing("For one that is as bad as the worst reward", Option("penalty", spelled(worst))),
            passing("If a failure is worth that much", AS_IS),
        )
