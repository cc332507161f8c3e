"""Cells with no value: those that are empty or past the cutoff, and the penalty that may stand for them."""

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.messages import Message, Note, Option, Place, remark, warning
from banditdim.instances.numbers import spelled
from banditdim.instances.options import MINIMIZE, MISSING_WORST, Options
from banditdim.instances.scale import MISSING, Scale, with_value
from banditdim.instances.wording import counted

WAYS_TO_ACCEPT_GAPS = Message(MISSING_WORST, " or ", Option("penalty"))


def empty_cell(place: Place) -> Message:
    return Message(
        place, ": the cell is empty or marked as missing. Fill it in, or pass ", WAYS_TO_ACCEPT_GAPS, "."
    )


def cut_off(ranks: Ints, scale: Scale, options: Options) -> Ints:
    """A cell that is equal to the cutoff, or worse, becomes missing."""
    if options.cutoff is None:
        return ranks
    if options.minimize:
        return np.where(ranks >= scale.first_at_least(options.cutoff), MISSING, ranks)
    return np.where(ranks < scale.first_above(options.cutoff), MISSING, ranks)


def priced(ranks: Ints, scale: Scale, options: Options, noun: str) -> tuple[Ints, Scale, tuple[Note, ...]]:
    """The penalty in place of each missing cell or run."""
    penalty = options.penalty
    if penalty is None:
        return ranks, scale, ()
    is_missing = ranks == MISSING
    count = int(is_missing.sum())
    if count == 0:
        return ranks, scale, ()
    notes = [remark(f"counted {counted(count, f'missing or cut-off {noun}')} as {spelled(penalty)}")]
    if count < ranks.size:
        median = scale[int(np.median(ranks[~is_missing]))]
        is_better = penalty < median if options.minimize else penalty > median
        if is_better:
            notes.append(
                warning(
                    "the penalty is better than most rewards; check ", Option("penalty"), " and ", MINIMIZE
                )
            )
    ranks, scale, rank_of_penalty = with_value(ranks, scale, penalty)
    return np.where(is_missing, rank_of_penalty, ranks), scale, tuple(notes)
