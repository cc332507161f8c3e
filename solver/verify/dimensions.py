"""Checks of the classical dimensions."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np

from banditdim.instances.arrays import Bools, Whole
from banditdim.solver.verify.adaptive import identifying_tree
from banditdim.solver.verify.covers import cover, cover_size
from banditdim.solver.verify.definitions import LISTABLE, Evidence, Proved, Subject, number, require


def vc(subject: Subject, evidence: Evidence) -> Proved:
    arms = subject.arms(evidence["arms"])
    patterns = subject.ones()[0][:, arms][(subject.ranks[:, arms] >= 0).all(axis=1)]
    require(
        len({row.tobytes() for row in patterns}) == 2 ** len(arms), "a pattern does not occur on the arms"
    )
    return Proved(len(arms))


def littlestone(subject: Subject, evidence: Evidence) -> Proved:
    ones = subject.ones()[0]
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
    return Proved(min(depths))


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
    core, size = subject.ranks[subject.functions(evidence["functions"])], math.ceil(subject.lower) - 1
    lower = min(1, subject.count - 1)
    if (
        subject.wants_lower
        and 0 < size <= subject.width
        and 0 < math.comb(subject.width, size) * len(core) <= LISTABLE
    ):
        lower = lower if any(_is_specified(core == row, size) for row in core) else size + 1
    return Proved(lower, upper if plan else subject.width)


def extended_teaching(subject: Subject, evidence: Evidence) -> Proved:
    upper = identifying_tree(subject, evidence).upper if {"tree", "arms"} & evidence.keys() else math.inf
    if "labels" not in evidence:
        return Proved(0, upper)
    require(len(subject.arms(list(evidence["labels"]))) == subject.width, "an arm has no label")
    agrees = np.empty(subject.ranks.shape, dtype=bool)
    for arm, column in zip(subject.table.arms, subject.ranks.T, strict=True):
        matching = [
            rank for rank in set(column.tolist()) if subject.table.reply(rank) == evidence["labels"][arm]
        ]
        agrees[:, subject.table.column(arm)] = np.isin(column, matching)
    size = math.ceil(subject.lower) - 1
    is_listable = (
        subject.wants_lower and 0 <= size <= subject.width and math.comb(subject.width, size) <= LISTABLE
    )
    return Proved(size + 1 if is_listable and not _is_specified(agrees, size) else 0, upper)


def star(subject: Subject, evidence: Evidence) -> Proved:
    differs = _differs(subject, evidence)[1][:, subject.arms(evidence["arms"])]
    require(
        differs[differs.sum(axis=1) == 1].any(axis=0).all(), "no function differs on one of the arms alone"
    )
    return Proved(differs.shape[1])


def eluder(subject: Subject, evidence: Evidence) -> Proved:
    differs, agreeing = _differs(subject, evidence)[1], np.ones(subject.count, dtype=bool)
    for arm in (arms := subject.arms(evidence["arms"])):
        require((agreeing & differs[:, arm]).any(), "the earlier arms already decide one of the arms")
        agreeing &= ~differs[:, arm]
    return Proved(len(arms))


def disagreement(subject: Subject, evidence: Evidence) -> Proved:
    differs, radius = _differs(subject, evidence)[1], number(evidence["radius"])
    require(radius >= 1 and radius.denominator == 1, "the radius is not a whole number of 1 or more")
    arms, near = subject.arms(evidence["arms"]), differs.sum(axis=1) <= min(int(radius), subject.width)
    require(differs[near].any(axis=0)[arms].all(), "one of the arms is not in dispute within the radius")
    return Proved(len(arms) / radius)


def dec(subject: Subject, evidence: Evidence) -> Proved:
    scale = subject.table.scale
    # The reference itself earns no bonus, so the value is at least 0; and no regret exceeds the range.
    lower, uppers = Fraction(0), [scale[len(scale) - 1] - scale[0]] * subject.count
    if not evidence.get("references"):
        return Proved(lower, uppers[0])
    values, unit = subject.whole_values()
    regrets, bonus = values.max(axis=1, keepdims=True) - values, 2 * subject.parameters["gamma"]

    def losses(regret: Whole, differing: Whole, total: int) -> tuple[Fraction, Fraction]:
        scaled = regret * bonus.denominator - differing.astype(object) * (bonus.numerator * unit)
        return (
            Fraction(scaled.min(), total * unit * bonus.denominator),
            Fraction(scaled.max(), total * unit * bonus.denominator),
        )

    for entry in [*evidence["references"], *([evidence] if "function" in evidence else [])]:
        (row, differs), ours = _differs(subject, entry), subject.arm_weights(entry)
        uppers[row] = min(uppers[row], losses(ours.sums(regrets.T), ours.sums(differs.T), ours.unit)[1])
        if "function_weights" in entry:
            theirs = subject.function_weights(entry, subject.rows).distribution()
            lower = max(lower, losses(theirs.sums(regrets), theirs.sums(differs), theirs.unit)[0])
    return Proved(lower, max(uppers))
