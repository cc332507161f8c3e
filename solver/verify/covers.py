"""Checks of sets of arms, of distributions on arms or on sets, and of the weights that oppose them."""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import combinations

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.verify.definitions import (
    LISTABLE,
    Evidence,
    Proved,
    Rejected,
    Subject,
    Weights,
    number,
    require,
)

HitCheck = Callable[[Subject, Evidence, Bools, Ints], Proved]
"""Checks evidence about some rows, given the cells that serve each row of the table."""


def cover_size(subject: Subject, columns: list[int], hits: Bools, rows: Ints) -> int:
    missed = rows[~hits[:, columns][rows].any(axis=1)]
    if len(missed):
        raise Rejected(f"nothing in the witness serves the function {subject.name(missed[0])}")
    return len(columns)


def packing_bound(subject: Subject, evidence: Evidence, hits: Bools, rows: Ints) -> int:
    """If no column serves more than weight 1, a cover has at least the total weight."""
    weights = subject.function_weights(evidence, rows)
    require(
        not len(weights.places) or weights.sums(hits).max() <= weights.unit,
        "one choice serves a weight above 1",
    )
    return max(min(1, len(rows)), math.ceil(weights.total))


def cover(subject: Subject, evidence: Evidence, hits: Bools, rows: Ints) -> Proved:
    size = cover_size(subject, subject.arms(evidence["arms"]), hits, rows)
    return Proved(packing_bound(subject, evidence, hits, rows), size)


def volume(subject: Subject, evidence: Evidence, hits: Bools, rows: Ints) -> Proved:
    ours = subject.arm_weights(evidence)
    theirs = subject.function_weights(evidence, rows).distribution()
    least, most = int(ours.sums(hits.T)[rows].min()), int(theirs.sums(hits).max())
    return Proved(Fraction(least, ours.unit), Fraction(most, theirs.unit))


def random_sets(subject: Subject, evidence: Evidence, hits: Bools, rows: Ints) -> Proved:
    target = 1 - subject.parameters["delta"]
    sets = [subject.arms(entry["arms"]) for entry in evidence["sets"]]
    chances = Weights.of(
        list(range(len(sets))), [entry["weight"] for entry in evidence["sets"]]
    ).distribution()
    served = chances.sums(np.array([hits[:, arms][rows].any(axis=1) for arms in sets]))
    if Fraction(int(served.min()), chances.unit) < target:
        raise Rejected(f"the sets serve the function {subject.name(rows[served.argmin()])} too seldom")
    lower, weights = 1, subject.function_weights(evidence, rows)
    if len(weights.places):
        lower = math.ceil(target * weights.distribution().unit / int(weights.sums(hits).max()))
        size = math.ceil(subject.lower) - 1
        if subject.wants_lower and lower <= size and math.comb(subject.width, size) <= LISTABLE:
            part = hits[weights.places]
            choices = combinations(range(subject.width), size)
            if all(
                int(weights.amounts[part[:, arms].any(axis=1)].sum()) < target * weights.unit
                for arms in choices
            ):
                lower = size + 1
    return Proved(lower, max(map(len, sets)))


def of_good(check: HitCheck) -> Callable[[Subject, Evidence], Proved]:
    return lambda subject, evidence: check(subject, evidence, subject.good(), subject.rows)


def of_ones(check: HitCheck) -> Callable[[Subject, Evidence], Proved]:
    def checked(subject: Subject, evidence: Evidence) -> Proved:
        ones, rows = subject.ones()
        # With no non-zero row the value is 1 by convention, as if every arm served the zero rows.
        return check(subject, evidence, *((ones, rows) if len(rows) else (~ones, subject.rows)))

    return checked


def over_levels(check: HitCheck) -> Callable[[Subject, Evidence], Proved]:
    def checked(subject: Subject, evidence: Evidence) -> Proved:
        table = subject.table
        rank_of = {table.shown(top): top for top in set(subject.maxima.tolist())}
        uppers = dict.fromkeys(rank_of.values(), math.inf)
        if "fallback_arms" in evidence:  # An arm that is good for a function reaches each of its levels.
            size = cover_size(subject, subject.arms(evidence["fallback_arms"]), subject.good(), subject.rows)
            uppers = dict.fromkeys(uppers, size)
        lower: Fraction | int = 0
        for entry in [*evidence["levels"], *([evidence] if "level" in evidence else [])]:
            require(number(entry["level"]) in rank_of, "a level is the maximum of no function")
            level = rank_of[number(entry["level"])]
            hits = subject.ranks >= subject.threshold(level)
            proved = check(subject, entry, hits, np.flatnonzero(subject.maxima >= level))
            lower, uppers[level] = max(lower, proved.lower), min(uppers[level], float(proved.upper))
        upper = max(uppers.values())
        return Proved(lower, upper if upper == math.inf else int(upper))

    return checked


def covering_number(subject: Subject, evidence: Evidence) -> Proved:
    scale, ranks, epsilon = subject.table.scale, subject.ranks, subject.parameters["epsilon"]
    chosen = subject.functions(evidence["functions"])
    if not epsilon:  # Distinct rows are then near only themselves.
        require(len(chosen) == subject.count, "a function is left out")
        return Proved(subject.count, subject.count)
    values = [scale[rank] for rank in range(len(scale))]
    lowest, at = np.empty(len(values), dtype=ranks.dtype), 0
    for rank, value in enumerate(values):
        while values[at] < value - epsilon:
            at += 1
        lowest[rank] = at
    floors = lowest[ranks]
    near = np.eye(subject.count, dtype=bool)
    weighted = subject.function_weights(evidence, subject.rows).places.tolist()
    for row in {*weighted, *(chosen if len(chosen) < subject.count else ())}:
        near[row] = near[:, row] = ((ranks >= floors[row]) & (ranks[row] >= floors)).all(axis=1)
    return Proved(
        packing_bound(subject, evidence, near, subject.rows), cover_size(subject, chosen, near, subject.rows)
    )
