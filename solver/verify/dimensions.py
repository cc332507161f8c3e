"""Checks of the classical dimensions."""

import math
from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np

from banditdim.instances.arrays import Bools
from banditdim.instances.hits import dense
from banditdim.solver.proofs import can_list_sets
from banditdim.solver.verify.adaptive import identifying_depth
from banditdim.solver.verify.covers import cover, cover_size
from banditdim.solver.verify.definitions import Evidence, Proved, Subject, number
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.refutations.covers import Matrix, NoCover
from banditdim.solver.verify.refutations.dimensions import (
    EachRow,
    NoEluder,
    NoMistakeTree,
    NoMoreArms,
    NoShatteredSet,
    NoStar,
    NoWiderDispute,
    Specified,
)
from banditdim.solver.verify.refutations.steps import Claim, bits_of


def vc(subject: Subject, evidence: Evidence) -> Proved:
    arms = subject.arms(evidence["arms"])
    patterns = dense(subject.ones()[0])[:, arms][(subject.ranks[:, arms] >= 0).all(axis=1)]
    require(
        len({row.tobytes() for row in patterns}) == 2 ** len(arms), "a pattern does not occur on the arms"
    )
    every = (1 << subject.count) - 1
    return Proved(
        len(arms),
        subject.upper_by(lambda most: NoShatteredSet.of(_sides(subject), every, math.floor(most) + 1)),
    )


def _sides(subject: Subject) -> list[tuple[int, int]]:
    ones = dense(subject.ones()[0])
    return [
        (bits_of(zero), bits_of(one))
        for zero, one in zip((~ones & (subject.ranks >= 0)).T, ones.T, strict=True)
    ]


def littlestone(subject: Subject, evidence: Evidence) -> Proved:
    ones = dense(subject.ones()[0])
    sides = {"0": ~ones & (subject.ranks >= 0), "1": ones}
    depths, waiting = set(), [(evidence["tree"], subject.rows, 0)]
    while waiting:
        node, rows, depth = waiting.pop()
        if "arm" in node:
            arm = subject.table.column(node["arm"])
            waiting += [(node["replies"][y], rows[side[rows, arm]], depth + 1) for y, side in sides.items()]
        else:
            require(
                subject.table.row(node["function"]) in rows, "a function does not follow the path to its leaf"
            )
            depths.add(depth)

    def no_deeper(most: Fraction) -> Claim:
        return NoMistakeTree(
            _sides(subject), (1 << subject.count) - 1, min(math.floor(most) + 1, subject.count)
        )

    return Proved(min(depths), subject.upper_by(no_deeper))


def _differs(subject: Subject, evidence: Evidence) -> tuple[int, Bools]:
    centre = subject.table.row(evidence["function"])
    return centre, subject.ranks != subject.ranks[centre]


def teaching(subject: Subject, evidence: Evidence) -> Proved:
    # All the arms teach any function; and so does one arm for each other function.
    uppers = [min(subject.width, max(subject.count - 1, 0))] * subject.count
    lower: Fraction | int = 0
    for entry in [*evidence["teaching_sets"], *([evidence] if "function" in evidence else [])]:
        row, differs = _differs(subject, entry)
        proved = cover(subject, entry, differs, np.delete(subject.rows, row))
        lower, uppers[row] = max(lower, proved.lower), min(uppers[row], int(proved.upper))
    return Proved(lower, max(uppers))


def _is_specified(agrees: Bools, size: int) -> bool:
    """Whether some `size` arms leave at most one row."""
    return any(agrees[:, arms].all(axis=1).sum() <= 1 for arms in combinations(range(agrees.shape[1]), size))


def recursive_teaching(subject: Subject, evidence: Evidence) -> Proved:
    plan, upper = evidence["teaching_sets"], 0
    order = np.array(subject.functions([entry["function"] for entry in plan]))
    require(len(order) in (0, subject.count), "the order leaves out a function")
    for place, entry in enumerate(plan):
        upper = max(
            upper,
            cover_size(subject, subject.arms(entry["arms"]), _differs(subject, entry)[1], order[place + 1 :]),
        )
    # Whichever function of the core goes first has to be told from the rest of the core.
    core, size = np.array(subject.functions(evidence["functions"]), np.intp), math.ceil(subject.lower) - 1
    require(len(core), "the set of functions is empty")

    def untaught(row: int) -> Claim:
        return NoCover.of(Matrix(subject.ranks != subject.ranks[row]), core[core != row], size)

    lower = max(
        min(1, subject.count - 1),
        subject.lower_by(evidence, lambda _: EachRow(subject.ranks, core, untaught)),
    )
    if subject.wants_listing and lower <= size and can_list_sets(subject.width, size, len(core)):
        cells = subject.ranks[core]
        lower = lower if any(_is_specified(cells == row, size) for row in cells) else size + 1
    return Proved(lower, upper if plan else subject.width)


def extended_teaching(subject: Subject, evidence: Evidence) -> Proved:
    upper = subject.upper_by(lambda most: Specified(subject.ranks, math.floor(most)))
    if {"tree", "arms"} & evidence.keys():  # A tree that identifies the row specifies a vector by its path.
        upper = min(upper, identifying_depth(subject, evidence))
    if "labels" not in evidence:
        return Proved(0, upper)
    agrees = np.empty(subject.ranks.shape, dtype=bool)
    for arm, column in zip(subject.table.arms, subject.ranks.T, strict=True):
        matching = [
            rank for rank in set(column.tolist()) if subject.table.reply(rank) == evidence["labels"][arm]
        ]
        agrees[:, subject.table.column(arm)] = np.isin(column, matching)
    size = math.ceil(subject.lower) - 1
    if subject.wants_listing and can_list_sets(subject.width, size):
        return Proved(0 if _is_specified(agrees, size) else size + 1, upper)
    return Proved(
        subject.lower_by(evidence, lambda _: NoCover.of(Matrix(~agrees), subject.rows, size, 1)), upper
    )


def star(subject: Subject, evidence: Evidence) -> Proved:
    differs = _differs(subject, evidence)[1][:, subject.arms(evidence["arms"])]
    require(
        differs[differs.sum(axis=1) == 1].any(axis=0).all(), "no function differs on one of the arms alone"
    )
    return Proved(differs.shape[1], _around_each(subject, NoStar))


def _around_each(subject: Subject, kind: type[NoMoreArms]) -> Fraction | float:
    every = (1 << subject.count) - 1

    def around(most: Fraction, centre: int) -> Claim:
        sides = [(every ^ rows, rows) for rows in map(bits_of, (subject.ranks != subject.ranks[centre]).T)]
        return kind.of(sides, every ^ 1 << centre, math.floor(most) + 1, centre)

    return subject.upper_by(lambda most: EachRow(subject.ranks, subject.rows, partial(around, most)))


def eluder(subject: Subject, evidence: Evidence) -> Proved:
    differs, agreeing = _differs(subject, evidence)[1], np.ones(subject.count, dtype=bool)
    for arm in (arms := subject.arms(evidence["arms"])):
        require((agreeing & differs[:, arm]).any(), "the earlier arms already decide one of the arms")
        agreeing &= ~differs[:, arm]
    return Proved(len(arms), _around_each(subject, NoEluder))


def disagreement(subject: Subject, evidence: Evidence) -> Proved:
    differs, radius = _differs(subject, evidence)[1], number(evidence["radius"])
    require(radius >= 1 and radius.denominator == 1, "the radius is not a whole number of 1 or more")
    arms, near = subject.arms(evidence["arms"]), differs.sum(axis=1) <= min(int(radius), subject.width)
    require(differs[near].any(axis=0)[arms].all(), "one of the arms is not in dispute within the radius")

    def no_wider(most: Fraction) -> Claim:
        return EachRow(
            subject.ranks, subject.rows, lambda centre: NoWiderDispute(subject.ranks, centre, most)
        )

    return Proved(len(arms) / radius, subject.upper_by(no_wider))
