"""Checks of the measures that weigh regret against information."""

import math
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise

import numpy as np

from banditdim.instances.arrays import Bools, Whole
from banditdim.instances.hits import dense
from banditdim.solver.verify.definitions import Evidence, Proved, Subject, Weights, number
from banditdim.solver.verify.faults import Rejected, require


def _span(subject: Subject) -> Fraction:
    scale = subject.table.scale
    return scale[len(scale) - 1] - scale[0]


def _over_references(
    subject: Subject, evidence: Evidence, information: Callable[[Whole, int], Whole]
) -> Proved:
    """`information` takes the cells' distances from the reference's, and their unit. It is in that unit
    squared.
    """
    # The reference itself earns no bonus, so the value is at least 0; and no regret exceeds the range.
    lower, uppers, gamma = Fraction(0), [_span(subject)] * subject.count, subject.parameters["gamma"]
    if not evidence.get("references"):
        return Proved(lower, uppers[0])
    values, unit = subject.whole_values()
    regrets = values.max(axis=1, keepdims=True) - values

    def losses(row: int, rows: Whole, arms: Whole) -> Whole:
        bonus = information(values[np.ix_(rows, arms)] - values[row, arms], unit) * gamma.numerator
        scaled: Whole = regrets[np.ix_(rows, arms)] * (unit * gamma.denominator) - bonus
        return scaled

    for entry in [*evidence["references"], *([evidence] if "function" in evidence else [])]:
        row, ours, scale = (
            subject.table.row(entry["function"]),
            subject.arm_weights(entry),
            unit**2 * gamma.denominator,
        )
        uppers[row] = min(
            uppers[row],
            Fraction((losses(row, subject.rows, ours.places) @ ours.amounts).max(), ours.unit * scale),
        )
        if "function_weights" in entry:
            theirs = subject.function_weights(entry, subject.rows).distribution()
            sums = theirs.amounts @ losses(row, theirs.places, np.arange(subject.width))
            lower = max(lower, Fraction(sums.min(), theirs.unit * scale))
    return Proved(lower, max(uppers))


def dec(subject: Subject, evidence: Evidence) -> Proved:
    return _over_references(subject, evidence, lambda gaps, unit: (gaps != 0).astype(object) * (2 * unit**2))


def square_dec(subject: Subject, evidence: Evidence) -> Proved:
    return _over_references(subject, evidence, lambda gaps, _: gaps**2)


def mixture_dec(subject: Subject, evidence: Evidence) -> Proved:
    """A root that is not rational is rounded against the claim."""
    gamma, named = subject.parameters["gamma"], subject.reference
    if "arm_weights" not in evidence:
        return Proved(-2 * gamma, _span(subject))
    given = dict.fromkeys(subject.table.functions, f"1/{subject.count}") if named == "uniform" else named
    reference = Weights.of(subject.functions(list(given)), list(given.values())).distribution()
    (values, unit), grid = subject.whole_values(), 10 ** (30 + len(str(int(gamma))))
    regrets = values.max(axis=1, keepdims=True) - values

    one = reference.unit * grid
    scale = unit * one * gamma.denominator

    def losses(rows: Whole, arm: int, is_up: bool) -> Whole:
        """In units of 1/scale. √(mass / u) is √(mass · u · grid²) / (u · grid)."""
        squares = Counter[int]()
        for rank, amount in zip(
            subject.ranks[reference.places, arm].tolist(), reference.amounts.tolist(), strict=True
        ):
            squares[rank] += amount * one * grid
        roots = {
            rank: math.isqrt(each - 1) + 1 if is_up and each else math.isqrt(each)
            for rank, each in squares.items()
        }
        distances = np.array([one - roots.get(rank, 0) for rank in subject.ranks[rows, arm].tolist()], object)
        own: Whole = (
            regrets[rows, arm].astype(object) * (scale // unit) - 2 * gamma.numerator * unit * distances
        )
        return own

    ours, theirs = (
        subject.arm_weights(evidence),
        subject.function_weights(evidence, subject.rows).distribution(),
    )
    upper = np.column_stack([losses(subject.rows, arm, True) for arm in ours.places]) @ ours.amounts
    lower = min(losses(theirs.places, arm, False) @ theirs.amounts for arm in range(subject.width))
    return Proved(Fraction(int(lower), theirs.unit * scale), Fraction(upper.max(), ours.unit * scale))


def graves_lai(subject: Subject, evidence: Evidence) -> Proved:
    def rivals(row: int) -> dict[int | None, Bools]:
        top = subject.maxima[row]
        return {
            None: (subject.ranks[:, subject.ranks[row] == top] == top).all(axis=1) & (subject.maxima > top)
        }

    return _allocations(subject, evidence, rivals, is_regret=True)


def characteristic_time(subject: Subject, evidence: Evidence) -> Proved:
    good = dense(subject.good())
    return _allocations(
        subject,
        evidence,
        lambda row: {arm: ~good[:, arm] for arm in np.flatnonzero(good[row]).tolist()},
        is_regret=False,
    )


def _allocations(
    subject: Subject, evidence: Evidence, rivals_of: Callable[[int], dict[int | None, Bools]], is_regret: bool
) -> Proved:
    """A row has rivals for each answer that it may give. A pull costs its regret, or 1."""
    table, (values, unit) = subject.table, subject.whole_values()
    costs = values.max(axis=1, keepdims=True) - values if is_regret else np.full(values.shape, unit, object)
    # Two rows differ somewhere by the least gap, so 2/gap² pulls of every arm tell any two apart.
    gap = min((high - low for low, high in pairwise(sorted(set(values.flat)))), default=0)
    most = (
        2 * subject.width * (_span(subject) if is_regret else 1) * Fraction(unit, gap) ** 2
        if gap
        else Fraction(0)
    )
    uppers = [most] * subject.count

    def answer_of(entry: Evidence) -> int | None:
        return table.column(entry["answer"]) if "answer" in entry else None

    for entry in [*evidence.get("allocations", ()), *([evidence] if "function" in evidence else [])]:
        row, given = table.row(entry["function"]), entry["pulls"]
        pulls, answers = Weights.of(subject.arms(list(given)), list(given.values())), rivals_of(row)
        if answer_of(entry) not in answers:
            raise Rejected(f"the answer for {subject.name(row)} is not a good arm")
        gaps = values[np.ix_(answers[answer_of(entry)], pulls.places)] - values[row, pulls.places]
        told = gaps**2 @ pulls.amounts.astype(object) if gaps.size else np.zeros(len(gaps))
        require(
            (told >= 2 * unit**2 * pulls.unit).all(),
            f"the pulls do not tell {subject.name(row)} from a rival",
        )
        cost = Fraction(sum(costs[row, pulls.places] * pulls.amounts.astype(object)), unit * pulls.unit)
        require(
            "value" not in entry or number(entry["value"]) == cost, "a value is not the cost of its pulls"
        )
        uppers[row] = min(uppers[row], cost)
    if "rivals" not in evidence:
        return Proved(0, max(uppers))
    row, priors = table.row(evidence["function"]), {answer_of(each): each for each in evidence["rivals"]}

    def least_cost(answer: int | None, is_rival: Bools) -> Fraction:
        """A unit of information against the prior costs at least what it does on the most thrifty arm."""
        prior = subject.function_weights(priors[answer], np.flatnonzero(is_rival)).distribution()
        told = prior.amounts.astype(object) @ (values[prior.places] - values[row]) ** 2
        return min(
            Fraction(2 * cost * unit * prior.unit, each)
            for cost, each in zip(costs[row], told, strict=True)
            if each
        )

    return Proved(min(least_cost(*each) for each in rivals_of(row).items()), max(uppers))
