"""Cells with no value: those that are empty or past the cutoff, and the penalty that may stand for them."""

from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.messages import Message, Place
from banditdim.instances.numbers import spelled
from banditdim.instances.options import WAYS_TO_ACCEPT_GAPS, Options
from banditdim.instances.table.scale import MISSING, Scale, with_value
from banditdim.instances.wording import counted


def empty_cell(place: Place) -> Message:
    return Message(
        place, ": the cell is empty or marked as missing. Fill it in, or pass ", WAYS_TO_ACCEPT_GAPS, "."
    )


def cut_off(ranks: Ints, scale: Scale, options: Options) -> Ints:
    """A cell that marks a failed run becomes missing, as does one that is equal to the cutoff or worse."""
    if options.failed is not None:
        is_the_mark = (ranks >= scale.first_at_least(options.failed)) & (
            ranks < scale.first_above(options.failed)
        )
        ranks = np.where(is_the_mark, MISSING, ranks)
    if options.cutoff is None:
        return ranks
    if options.minimize:
        return np.where(ranks >= scale.first_at_least(options.cutoff), MISSING, ranks)
    return np.where(ranks < scale.first_above(options.cutoff), MISSING, ranks)


def is_cut_off(value: Fraction, options: Options) -> bool:
    """The same for a single new reward."""
    if value == options.failed:
        return True
    if options.cutoff is None:
        return False
    return value >= options.cutoff if options.minimize else value <= options.cutoff


def failures(ranks: Ints, is_unknown: Bools | None) -> Bools:
    is_missing: Bools = ranks == MISSING
    return is_missing if is_unknown is None else is_missing & ~is_unknown


def priced(
    ranks: Ints, scale: Scale, options: Options, noun: str, is_unknown: Bools | None = None
) -> tuple[Ints, Scale, tuple[Message, ...]]:
    """The penalty in place of each cell or run that failed."""
    penalty = options.penalty
    if penalty is None:
        return ranks, scale, ()
    has_failed = failures(ranks, is_unknown)
    count = int(has_failed.sum())
    if count == 0:
        return ranks, scale, ()
    note = Message(f"counted {counted(count, f'missing or cut-off {noun}')} as {spelled(penalty)}")
    ranks, scale, rank_of_penalty = with_value(ranks, scale, penalty)
    return np.where(has_failed, rank_of_penalty, ranks), scale, (note,)
