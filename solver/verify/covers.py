"""Checks of sets of arms, of distributions on arms or on sets, and of the weights that oppose them."""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import combinations

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.errors import check_size
from banditdim.instances.hits import covered, dense
from banditdim.solver.proofs import can_list_sets
from banditdim.solver.verify.definitions import Evidence, Proved, Subject, Weights, number
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.refutations.covers import Matrix, NoCover

HitCheck = Callable[[Subject, Evidence, Bools, Ints], Proved]
"""Checks evidence about some rows, given the cells that serve each row of the table."""


def cover_size(subject: Subject, columns: list[int], hits: Bools, rows: Ints) -> int:
    missed = rows[~covered(hits, columns)[rows]]
    require(not len(missed), lambda: f"nothing in the witness serves the function {subject.name(missed[0])}")
    return len(columns)


def cover_bound(
    subject: Subject, evidence: Evidence, hits: Bools, rows: Ints, of_functions: bool = False
) -> int:
    """If no column serves more than weight 1, a cover has at least the total weight."""
    weights = subject.function_weights(evidence, rows)
    require(
        not len(weights.places) or weights.sums(hits).max() <= weights.unit,
        "one choice serves a weight above 1",
    )
    refuted = subject.lower_by(
        evidence, lambda size: NoCover.of(Matrix(hits, None, of_functions), rows, size)
    )
    return max(min(1, len(rows)), math.ceil(weights.total), refuted)


def cover(subject: Subject, evidence: Evidence, hits: Bools, rows: Ints) -> Proved:
    size = cover_size(subject, subject.arms(evidence["arms"]), hits, rows)
    return Proved(cover_bound(subject, evidence, hits, rows), size)


def volume(subject: Subject, evidence: Evidence, hits: Bools, rows: Ints) -> Proved:
    ours = subject.arm_weights(evidence)
    theirs = subject.function_weights(evidence, rows).distribution()
    least, most = int(ours.sums(hits.T)[rows].min()), int(theirs.sums(hits).max())
    return Proved(Fraction(least, ours.unit), Fraction(most, theirs.unit))


def random_sets(subject: Subject, evidence: Evidence, hits: Bools, rows: Ints) -> Proved:
    target, hits = 1 - subject.parameters["delta"], dense(hits)
    sets = [subject.arms(entry["arms"]) for entry in evidence["sets"]]
    chances = Weights.of(
        list(range(len(sets))), [entry["weight"] for entry in evidence["sets"]]
    ).distribution()
    served = chances.sums(np.array([hits[:, arms][rows].any(axis=1) for arms in sets]))
    require(
        Fraction(int(served.min()), chances.unit) >= target,
        lambda: f"the sets serve the function {subject.name(rows[served.argmin()])} too seldom",
    )
    lower = subject.lower_by(
        evidence, lambda size: no_random_set(subject, evidence, hits, rows, size, target)
    )
    weights, size = subject.function_weights(evidence, rows), math.ceil(subject.lower) - 1
    if len(weights.places):
        lower = max(lower, math.ceil(target * weights.distribution().unit / int(weights.sums(hits).max())))
        if subject.wants_listing and lower <= size and can_list_sets(subject.width, size):
            part, choices = hits[weights.places], combinations(range(subject.width), size)
            most = max(int(weights.amounts[part[:, arms].any(axis=1)].sum()) for arms in choices)
            lower = size + 1 if most < target * weights.unit else lower
    return Proved(max(1, lower), max(map(len, sets)))


def no_random_set(
    subject: Subject, evidence: Evidence, hits: Bools, rows: Ints, size: int, target: Fraction
) -> NoCover:
    """A random set that hits each row with that chance has a draw that hits that share of any prior."""
    prior, weighted = subject.prior(evidence, rows)
    matrix = Matrix(hits, prior if max(prior) > 1 else None)
    return NoCover.of(matrix, weighted, size, math.floor((1 - target) * sum(prior)))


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
            if number(entry["level"]) not in rank_of:
                raise Rejected("a level is the maximum of no function")
            level = rank_of[number(entry["level"])]
            hits = subject.at_least(subject.threshold(level))
            proved = check(subject, entry, hits, np.flatnonzero(subject.maxima >= level))
            lower, uppers[level] = max(lower, proved.lower), min(uppers[level], float(proved.upper))
        upper = max(uppers.values())
        return Proved(lower, upper if upper == math.inf else int(upper))

    return checked


def covering_number(subject: Subject, evidence: Evidence) -> Proved:
    ranks, epsilon = subject.ranks, subject.parameters["epsilon"]
    chosen = subject.functions(evidence["functions"])
    if not epsilon:  # Distinct rows are then near only themselves.
        require(len(chosen) == subject.count, "a function is left out")
        return Proved(subject.count, subject.count)
    floors = subject.lowest_within(epsilon)[ranks]
    check_size(subject.count, subject.count)
    near = np.eye(subject.count, dtype=bool)
    weighted = subject.function_weights(evidence, subject.rows).places.tolist()
    needed = {*weighted, *(chosen if len(chosen) < subject.count else ())}
    for row in subject.rows if subject.has_refutation else needed:
        near[row] = near[:, row] = ((ranks >= floors[row]) & (ranks[row] >= floors)).all(axis=1)
    return Proved(
        cover_bound(subject, evidence, near, subject.rows, True),
        cover_size(subject, chosen, near, subject.rows),
    )
