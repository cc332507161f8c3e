"""Checks of randomized learners: a mixture is played on every row, and a prior is met with its best reply."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from banditdim.instances.arrays import Ints, Whole
from banditdim.instances.hits import dense
from banditdim.solver.proofs import can_list_noisy_trees, can_list_trees
from banditdim.solver.verify.adaptive import ends, haystack_ratio, naming_tree, no_tree, pulling_tree
from banditdim.solver.verify.covers import cover_size, no_random_set
from banditdim.solver.verify.definitions import Evidence, Proved, Subject, Weights
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.refutations.losses import NoisyPlay, Play, Regret
from banditdim.solver.verify.refutations.steps import Claim, whole

Played = tuple[Whole, int]
"""What one learner loses on each row, and the most pulls that it makes."""


def _worst(
    subject: Subject, draws: list[Evidence], play: Callable[[Evidence], Played]
) -> tuple[Fraction, int, int]:
    """The largest expected loss, its row, and the most pulls."""
    chances = Weights.of(list(range(len(draws))), [each["weight"] for each in draws]).distribution()
    losses, pulls = zip(*map(play, draws), strict=True)
    expected = chances.sums(np.array(losses, object))
    return Fraction(expected.max()) / chances.unit, int(expected.argmax()), max(pulls)


def _pulls_within(
    subject: Subject, draws: list[Evidence], play: Callable[[Evidence], Played], allowed: Fraction
) -> int:
    worst, row, pulls = _worst(subject, draws, play)
    require(worst <= allowed, f"the expected loss on {subject.name(row)} is above what is allowed")
    return pulls


def _regrets(subject: Subject) -> tuple[Whole, int]:
    values, unit = subject.whole_values()
    return values.max(axis=1, keepdims=True) - values, unit


def _misses(subject: Subject) -> Whole:
    return (~dense(subject.good())).astype(int).astype(object)


def _more_than(
    subject: Subject,
    evidence: Evidence,
    claim: Callable[[int], Regret],
    can_list: Callable[[int], bool],
    other: Callable[[int], Claim] | None = None,
) -> int:
    """The lower bound on the pulls, if one fewer is too few."""
    pulls = math.ceil(subject.lower) - 1
    if evidence.get("function_weights") and subject.wants_listing and pulls >= 0 and can_list(pulls):
        return pulls + 1 if (own := claim(pulls)).is_met_by(own.least()) else 0
    return subject.lower_by(evidence, other or claim)


def naming_trees(subject: Subject, evidence: Evidence) -> Proved:
    if "trees" not in evidence:
        return Proved(0, naming_tree(subject, evidence).upper)
    (regrets, unit), epsilon = _regrets(subject), subject.parameters["epsilon"]
    prior, rows = subject.prior(evidence, subject.rows)

    def play(draw: Evidence) -> Played:
        losses, depth = np.zeros(subject.count, dtype=object), 0
        for leaf, own, pulls in ends(subject, draw["tree"], subject.rows):
            losses[own], depth = regrets[own, subject.table.column(leaf["answer"])], max(depth, pulls)
        return losses, depth

    def claim(pulls: int) -> Regret:
        return Regret(Play(subject.ranks, regrets, unit, prior), pulls, epsilon)

    def proved(pulls: int) -> Claim:
        """Each draw of a learner that loses nothing is sure. On a 0/1 table, a tree is a set and one more
        arm.
        """
        if not epsilon:
            return no_tree(subject, dense(subject.good()), "name", subject.rows, pulls)
        if subject.table.is_binary:
            return no_random_set(subject, evidence, *subject.ones(), pulls + 1, 1 - epsilon)
        return claim(pulls)

    upper = _pulls_within(subject, evidence["trees"], play, epsilon * unit)
    return Proved(
        _more_than(subject, evidence, claim, partial(can_list_trees, len(rows), subject.width), proved), upper
    )


def pulling_trees(subject: Subject, evidence: Evidence) -> Proved:
    """A tree gives up where it has no branch."""
    table, misses, delta = subject.table, _misses(subject), subject.parameters["delta"]
    if "trees" not in evidence:
        return Proved(1, cover_size(subject, subject.arms(evidence["arms"]), misses == 0, subject.rows))
    prior, rows = subject.prior(evidence, subject.rows)

    def play(draw: Evidence) -> Played:
        losses, depth = np.ones(subject.count, dtype=object), 0
        for _, served, pulls in ends(subject, draw["tree"], subject.rows, misses == 0, may_give_up=True):
            losses[served], depth = 0, max(depth, pulls)
        return losses, depth

    def claim(pulls: int) -> Regret:
        """The last pull stands for an answer."""
        return Regret(Play(table.replies, misses, 1, prior, ends_at_good=True), pulls - 1, delta)

    def proved(pulls: int) -> Claim:
        """Where only the 1s of a 0/1 table are good, a tree is a set."""
        if not delta:
            return no_tree(subject, misses == 0, "pull", subject.rows, pulls)
        if (
            table.is_binary
            and not table.has_missing
            and subject.parameters["epsilon"] + subject.parameters["relative"] < 1
        ):
            return no_random_set(subject, evidence, *subject.ones(), pulls, 1 - delta)
        return claim(pulls)

    upper = _pulls_within(subject, evidence["trees"], play, delta)
    can_list = partial(can_list_trees, len(rows), subject.width)
    return Proved(_more_than(subject, evidence, claim, can_list, proved) if subject.lower > 1 else 1, upper)


def _total_loss(
    subject: Subject, evidence: Evidence, losses: Whole, unit: int, horizon: int | None
) -> Proved:
    """With no horizon, the game ends at a good arm, which counts as one more pull."""
    last, replies = int(horizon is None), subject.table.replies

    def play(draw: Evidence) -> Played:
        total = np.zeros(subject.count, dtype=object)

        def charge(rows: Ints, arm: int, times: int = 1) -> None:
            total[rows] += times * losses[rows, arm]

        for leaf, rows, pulls in ends(
            subject, draw["tree"], subject.rows, losses == 0 if last else None, charge
        ):
            if horizon is not None:
                require(pulls <= horizon, "a tree pulls on past the horizon")
                charge(rows, subject.table.column(leaf["answer"]), horizon - pulls)
        return total, 0

    upper = last + _worst(subject, evidence["trees"], play)[0] / unit
    if "functions" in evidence:  # After t pulls, the share 1 − t/ratio of a haystack has had no good one.
        ratio = haystack_ratio(subject, evidence, losses == 0, replies, replies)
        rounds, gap = (
            range(1, min(math.floor(ratio), horizon or subject.count) + 1),
            min(losses[losses > 0], default=0),
        )
        return Proved(last + Fraction(gap, unit) * sum(1 - t / ratio for t in rounds), upper)
    prior, rows = subject.prior(evidence, subject.rows)
    claim = Regret(
        Play(replies, losses, unit, prior, True, bool(last)), horizon, subject.lower - last, is_strict=False
    )
    if subject.wants_listing and can_list_trees(len(rows), subject.width, horizon or subject.count):
        return Proved(last + claim.least(), upper)
    return Proved(subject.lower if subject.proves("lower", lambda: claim) else last, upper)


def expected_pulls(subject: Subject, evidence: Evidence) -> Proved:
    if "trees" not in evidence:
        return Proved(1, pulling_tree(subject, evidence, subject.good(), subject.rows).upper)
    return _total_loss(subject, evidence, _misses(subject), 1, None)


def minimax_regret(subject: Subject, evidence: Evidence) -> Proved:
    scale, horizon = subject.table.scale, subject.parameters["horizon"]
    require(horizon.denominator == 1 and horizon > 0, "the horizon is not a whole number of pulls")
    if "trees" not in evidence:
        return Proved(0, horizon * (scale[len(scale) - 1] - scale[0]))
    return _total_loss(subject, evidence, *_regrets(subject), int(horizon))


def noisy_trees(subject: Subject, evidence: Evidence) -> Proved:
    table, epsilon = subject.table, subject.parameters["epsilon"]
    if table.is_binary:
        return naming_trees(subject, evidence)
    (values, unit), regrets = subject.whole_values(), _regrets(subject)[0]
    ones = -values if table.minimize else values
    require(ones.min() >= 0 and ones.max() <= unit, "a reward is not a probability")

    def play(draw: Evidence) -> Played:
        """Each state's losses are in units of 1 / unit^(its depth)."""
        played: list[Played] = []
        reached: list[Whole] = []
        for state in draw["states"]:
            if "answer" in state:
                played.append((regrets[:, table.column(state["answer"])], 0))
                reached.append(np.ones(subject.count, bool))
                continue
            chance, nexts = (
                ones[:, table.column(state["arm"])],
                {y: whole(at, len(played)) for y, at in state["next"].items()},
            )
            depth = 1 + max(played[at][1] for at in nexts.values())
            losses, is_whole = np.zeros(subject.count, object), np.ones(subject.count, bool)
            for y, own in (("0", unit - chance), ("1", chance)):
                if y in nexts:
                    losses += own * played[nexts[y]][0] * unit ** (depth - 1 - played[nexts[y]][1])
                is_whole &= (own == 0) | (reached[nexts[y]] if y in nexts else False)
            played.append((losses, depth))
            reached.append(is_whole)
        if not reached[-1].all():
            raise Rejected(
                f"the learner has no state for a draw of {subject.name(int(reached[-1].argmin()))}"
            )
        return played[-1][0] * Fraction(1, unit ** played[-1][1]), played[-1][1]

    upper: float
    if "learners" in evidence:
        upper = _pulls_within(subject, evidence["learners"], play, epsilon * unit)
    else:
        # The best mean of k pulls of each of m arms has expected regret at most √(ln m / 2k). ln 2 < 0.7.
        each = whole(evidence["pulls_of_each_arm"], 10**700)
        upper = (
            each * subject.width
            if 20 * each * epsilon**2 >= 7 * (subject.width - 1).bit_length()
            else math.inf
        )

    def claim(pulls: int) -> Regret:
        return Regret(
            NoisyPlay(ones, regrets, unit, subject.prior(evidence, subject.rows)[0]), pulls, epsilon
        )

    return Proved(
        _more_than(subject, evidence, claim, partial(can_list_noisy_trees, subject.count, subject.width)),
        upper,
    )
