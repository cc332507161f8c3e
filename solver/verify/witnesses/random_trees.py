"""Randomized learners. A mixture of trees is played on every function, and a prior bounds it from below.

A randomized learner is a mixture of trees. Its worst loss over the functions is at least its mean loss
against any prior, and that is at least the mean loss of the best tree against that prior.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.wording import counted
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import Names, Shares
from banditdim.solver.documents.witnesses import DrawnTree, NamedSymmetries, Root
from banditdim.solver.figures import figure
from banditdim.solver.verify import limits
from banditdim.solver.verify.context import NOT_NEGATIVE, Bound, Context, Proved, highest
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.rules.following import Claim
from banditdim.solver.verify.rules.losses import Loss, NoiselessPlay, Play, by_all_trees, by_counting
from banditdim.solver.verify.rules.symmetries import colours, orbits_of_rows
from banditdim.solver.verify.rules.trees import LastNode
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.weights import chances_of, distribution, on_functions, prior_of, support_of
from banditdim.solver.verify.witnesses import covers, haystacks, trees

_ONE_PULL = Bound(1, "an arm has to be pulled")


@dataclass(frozen=True)
class Played:
    """What one learner loses on each row, as numerators over the `denominator`; and its most `pulls`."""

    losses: Whole
    denominator: int
    pulls: int


def expected_losses(chances: Sequence[Fraction], played: Sequence[Played]) -> list[Fraction]:
    """Of the mixture, on each row."""
    weights = chances_of(chances)
    denominator = math.lcm(*(each.denominator for each in played))
    losses = np.array([each.losses * (denominator // each.denominator) for each in played], object)
    return [Fraction(loss, weights.denominator * denominator) for loss in weights.numerators @ losses]


def worst_loss(
    table: Table,
    chances: Sequence[Fraction],
    played: Sequence[Played],
    symmetries: NamedSymmetries,
    costs: Whole | None = None,
) -> tuple[Fraction, int]:
    """The largest expected loss of the mixture, and its row.

    Relabelled by a symmetry, a tree loses on one row what it lost on another. A random member of their group
    takes a row to each of its orbit equally often. So each row gets its orbit's mean. A symmetry has to
    keep the rows' classes, and the arms' `costs`.
    """
    losses = expected_losses(chances, played)
    if symmetries:
        numbered = tuple(
            tuple(tuple(table.column(arm) for arm in cycle) for cycle in cycles) for cycles in symmetries
        )
        layers: list[Whole] = [table.ranks, table.replies]
        if table.task_classes is not None:
            layers.append(np.broadcast_to(table.classes[:, None], table.replies.shape))
        if costs is not None:
            layers.append(np.broadcast_to(costs, table.replies.shape))
        members = defaultdict(list)
        for row, leader in enumerate(orbits_of_rows(colours(*layers), numbered)):
            members[leader].append(row)
        for rows in members.values():
            mean = sum(losses[row] for row in rows) / Fraction(len(rows))
            for row in rows:
                losses[row] = mean
    return max(losses), losses.index(max(losses))


def pulls_of_mixture(
    table: Table,
    chances: Sequence[Fraction],
    played: Sequence[Played],
    allowed: Fraction,
    symmetries: NamedSymmetries = (),
) -> Bound:
    """The most pulls of a mixture that loses no more than is allowed."""
    worst, row = worst_loss(table, chances, played, symmetries)
    require(worst <= allowed, f"the expected loss on {table.name(row)} is above what is allowed")
    pulls = max(each.pulls for each in played)
    reason = (
        f"a draw from {counted(len(played), 'learner')}{_images(symmetries)} of at most "
        f"{counted(pulls, 'pull')} has an expected "
        f"loss of at most {figure(worst)} ≤ {figure(allowed)} on each function"
    )
    return Bound(pulls, reason)


def _images(symmetries: NamedSymmetries) -> str:
    return ", relabelled at random by checked symmetries," if symmetries else ""


def least_loss(claim: Loss) -> Fraction:
    """By trying all trees."""
    play = claim.play
    return play.mean_of(by_all_trees(play)(play.start(), claim.pulls))


def pulls_by_listing(
    context: Context, shares: Shares | None, can_list: Callable[[int], bool], claim_for: Callable[[int], Loss]
) -> Bound:
    """The claimed lower bound, if all trees of one pull fewer are to be tried, and they lose too much."""
    pulls = context.too_few
    if not (shares and context.wants_listing and pulls >= 0 and can_list(pulls)):
        return NOT_NEGATIVE
    claim = claim_for(pulls)
    if not claim.follows_from(least_loss(claim)):
        return NOT_NEGATIVE
    return Bound(pulls + 1, f"all trees of {counted(pulls, 'pull')} were tried", listed_loss=claim)


def misses(good: Bools) -> Whole:
    return (~good).astype(np.int8)


def randomized_query_complexity(context: Context, witness: witnesses.RandomTrees) -> Proved:
    return _pulls_to_name(context, witness, *context.table.whole_regrets(), allowed=context.epsilon)


def pac_query_complexity(context: Context, witness: witnesses.RandomTrees) -> Proved:
    """An answer loses 1 if it is not good."""
    return _pulls_to_name(context, witness, misses(context.good().in_full()), 1, allowed=context.delta)


def _is_blind(context: Context) -> bool:
    """Whether only a 1 is good for a row that has one, and a pull shows nothing else."""
    table = context.table
    is_plain = table.is_binary and not table.has_missing and not table.labels
    return is_plain and context.epsilon + context.relative < 1


def _pulls_to_name(
    context: Context, witness: witnesses.RandomTrees, regrets: Whole, denominator: int, allowed: Fraction
) -> Proved:
    """An answer loses its `regrets` over the `denominator`."""
    if witness.trees is None:
        return Proved(upper=trees.naming_depth(context, witness))
    table = context.table
    shares = witness.function_weights
    prior = prior_of(table, shares, table.rows)

    def played(tree: Root) -> Played:
        losses = np.zeros(table.count, object)
        ends = trees.leaves(table, tree)
        for leaf in ends:
            losses[leaf.rows] = regrets[leaf.rows, leaf.answer(table)]
        return Played(losses, denominator, max((leaf.pulls for leaf in ends), default=0))

    def loses_too_much(pulls: int) -> Loss:
        play = NoiselessPlay(replies=table.replies, losses=regrets, denominator=denominator, prior=prior)
        return Loss(play, pulls, allowed)

    def claim_of_steps(pulls: int) -> Claim:
        if allowed == 0:  # Each draw of a learner that loses nothing is a tree that is never wrong.
            return trees.no_tree(
                table, context.good().in_full(), LastNode.NAMES_A_GOOD_ARM, table.rows, pulls
            )
        if _is_blind(context):
            # Until it sees a 1, a tree follows one path. So it is a set, with its answer.
            return covers.no_random_set(table, shares, _non_zero_rows(table), pulls + 1, 1 - allowed)
        return loses_too_much(pulls)

    def can_list(pulls: int) -> bool:
        return limits.can_list_trees(len(support_of(prior)), table.width, pulls)

    chances = [drawn.weight for drawn in witness.trees]
    upper = pulls_of_mixture(
        table, chances, [played(drawn.tree) for drawn in witness.trees], allowed, witness.symmetries
    )
    by_steps = context.lower_by_steps(claim_of_steps)
    return Proved(highest(by_steps, pulls_by_listing(context, shares, can_list, loses_too_much)), upper)


def _non_zero_rows(table: Table) -> covers.Demand:
    ones = table.ones()
    return covers.Demand(ones, ones.rows_hit())


def randomized_max_queries(context: Context, witness: witnesses.RandomTrees) -> Proved:
    """A tree loses 1 on a function for which it pulls no good arm. It gives up where it has no branch."""
    table = context.table
    if witness.trees is None:
        return Proved(_ONE_PULL, trees.pulling_depth(table, witness, covers.good_arms(context)))
    delta = context.delta
    shares = witness.function_weights
    good = context.good().in_full()
    prior = prior_of(table, shares, table.rows)

    def played(tree: Root) -> Played:
        losses = np.ones(table.count, object)
        pulls = 0
        for event in trees.play(table, tree, table.rows, good, may_give_up=True):
            if isinstance(event, trees.Pull):
                losses[event.rows[good[event.rows, event.arm]]] = 0
                pulls = max(pulls, event.number)
        return Played(losses, 1, pulls)

    def loses_too_much(pulls: int) -> Loss:
        """The last pull takes the place of an answer."""
        play = NoiselessPlay(
            replies=table.replies, losses=misses(good), denominator=1, prior=prior, ends_at_a_good_pull=True
        )
        return Loss(play, pulls - 1, delta)

    def claim_of_steps(pulls: int) -> Claim:
        if delta == 0:  # Each draw of a learner that never fails is a tree that never fails.
            return trees.no_tree(table, good, LastNode.PULLS_A_GOOD_ARM, table.rows, pulls)
        if _is_blind(context):  # Until it pulls a 1, a tree follows one path.
            return covers.no_random_set(table, shares, _non_zero_rows(table), pulls, 1 - delta)
        return loses_too_much(pulls)

    def can_list(pulls: int) -> bool:
        return limits.can_list_trees(len(support_of(prior)), table.width, pulls)

    chances = [drawn.weight for drawn in witness.trees]
    upper = pulls_of_mixture(
        table, chances, [played(drawn.tree) for drawn in witness.trees], delta, witness.symmetries
    )
    if context.result.lower <= 1:
        return Proved(_ONE_PULL, upper)
    by_steps = context.lower_by_steps(claim_of_steps)
    by_listing = pulls_by_listing(context, shares, can_list, loses_too_much)
    return Proved(highest(by_steps, by_listing, _ONE_PULL), upper)


def expected_max_queries(context: Context, witness: witnesses.ExpectedPullTrees) -> Proved:
    """The pulls are the misses, and then one that is good."""
    table = context.table
    if witness.trees is None:
        return Proved(_ONE_PULL, trees.pulling_depth(table, witness, covers.good_arms(context)))
    good = context.good().in_full()

    def played(tree: Root) -> Played:
        pulls = np.zeros(table.count, object)
        for event in trees.play(table, tree, rows_to_serve(context), good):
            if isinstance(event, trees.Pull):
                pulls[event.rows] += 1
        return Played(pulls, 1, pulls.max())

    upper = _total_of_trees(context, witness.trees, witness.symmetries, played, "makes {} pulls")
    if witness.functions is not None and context.result.parameters.prior is None:
        missed = _misses_in_haystack(table, witness.functions, good, table.count)
        return Proved(Bound(1 + missed.value, f"{missed.reason}; and then one pull is good"), upper)
    play = NoiselessPlay(
        replies=table.replies,
        losses=misses(good),
        denominator=1,
        prior=given_prior(context) or prior_of(table, witness.function_weights, table.rows),
        counts_every_pull=True,
        ends_at_a_good_pull=True,
    )
    return Proved(highest(_total_without_noise(context, play, None, extra=1), _ONE_PULL), upper)


def minimax_regret(context: Context, witness: witnesses.RegretTrees) -> Proved:
    """A leaf's answer is pulled for all the rounds that are left."""
    table = context.table
    horizon = context.horizon
    if witness.trees is None:
        return Proved(upper=regret_of_any_learner(context))
    regrets, denominator = table.whole_regrets()

    def played(tree: Root) -> Played:
        losses = np.zeros(table.count, object)
        for event in trees.play(table, tree, rows_to_serve(context)):
            if isinstance(event, trees.Pull):
                losses[event.rows] += regrets[event.rows, event.arm]
            else:
                require(event.pulls <= horizon, "a tree pulls on past the horizon")
                losses[event.rows] += (horizon - event.pulls) * regrets[event.rows, event.answer(table)]
        return Played(losses, denominator, horizon)

    upper = _total_of_trees(context, witness.trees, witness.symmetries, played, "has the regret {}")
    if witness.functions is not None and context.result.parameters.prior is None:
        misses = _misses_in_haystack(table, witness.functions, regrets == 0, horizon)
        gap = Fraction(min(regrets[regrets > 0], default=0), denominator)
        return Proved(
            Bound(gap * misses.value, f"{misses.reason}; and each costs {figure(gap)} or more"), upper
        )
    play = NoiselessPlay(
        replies=table.replies,
        losses=regrets,
        denominator=denominator,
        prior=given_prior(context) or prior_of(table, witness.function_weights, table.rows),
        counts_every_pull=True,
    )
    return Proved(_total_without_noise(context, play, horizon, extra=0), upper)


def regret_of_any_learner(context: Context) -> Bound:
    span = context.table.highest - context.table.lowest
    return Bound(context.horizon * span, f"no pull has a regret above {figure(span)}")


def given_prior(context: Context) -> list[int] | None:
    """The one among the parameters, under which the measure is a mean."""
    table = context.table
    prior = context.result.parameters.prior
    if prior is None:
        return None
    if isinstance(prior, str):
        return [1] * table.count
    distribution(on_functions(table, prior, table.rows))
    return prior_of(table, prior, table.rows)


def rows_to_serve(context: Context) -> Ints:
    prior = given_prior(context)
    return context.table.rows if prior is None else support_of(prior)


def _total_of_trees(
    context: Context,
    drawn: Sequence[DrawnTree],
    symmetries: NamedSymmetries,
    play: Callable[[Root], Played],
    outcome: str,
) -> Bound:
    played = [play(each.tree) for each in drawn]
    return total_of_mixture(context, [each.weight for each in drawn], played, symmetries, "tree", outcome)


def total_of_mixture(
    context: Context,
    chances: Sequence[Fraction],
    played: Sequence[Played],
    symmetries: NamedSymmetries,
    noun: str,
    outcome: str,
    costs: Whole | None = None,
) -> Bound:
    """Its expected loss on the worst row, or in the mean under the given prior."""
    table = context.table
    draw = f"a draw from {counted(len(played), noun)}"
    prior = given_prior(context)
    if prior is not None:
        losses = expected_losses(chances, played)
        mean = sum(weight * loss for weight, loss in zip(prior, losses, strict=True)) / Fraction(sum(prior))
        return Bound(mean, f"{draw} {outcome.format(figure(mean))} in the mean under the prior")
    worst, row = worst_loss(table, chances, played, symmetries, costs)
    reason = (
        f"{draw}{_images(symmetries)} {outcome.format(figure(worst))} in expectation on "
        f"{table.name(row)}, and no more on any other function"
    )
    return Bound(worst, reason)


def _misses_in_haystack(table: Table, functions: Names, good: Bools, rounds: int) -> Bound:
    """The expected pulls that are not good, among the first `rounds`, for a function drawn from a haystack.

    Each pull settles at most the share 1/ratio of it. So after t pulls, 1 − t/ratio has had no good one.
    """
    ratio = haystacks.ratio_of(table, functions, good, table.replies, table.replies)
    last = min(math.floor(ratio.value), rounds)
    misses = sum((1 - t / Fraction(ratio.value) for t in range(1, last + 1)), Fraction(0))
    reason = (
        f"{ratio.reason}. So pull t misses with a chance of at least 1 − "
        f"t/({figure(Fraction(ratio.value))}), "
        f"which makes {figure(misses)} misses"
    )
    return Bound(misses, reason)


def _total_without_noise(context: Context, play: NoiselessPlay, pulls: int | None, extra: int) -> Bound:
    table = context.table
    # Without a horizon, each pull of a best tree rules out a row.
    can_list = limits.can_list_trees(len(support_of(play.prior)), table.width, pulls or table.count)
    return total_against_prior(context, play, pulls, extra, can_list)


def total_against_prior(context: Context, play: Play, pulls: int | None, extra: int, can_list: bool) -> Bound:
    """A lower bound on a measure that is `extra` more than the sum of the pulls' losses."""
    lower = context.result.lower
    if context.wants_listing and can_list:
        least = least_loss(Loss(play, pulls, Fraction(0)))
        claim = Loss(play, pulls, least, is_strict=False)
        return Bound(extra + least, "all trees were tried", listed_loss=claim)
    claim = Loss(play, pulls, lower - extra, is_strict=False)
    by_steps = context.by_steps("lower", lambda: claim, lower, "the steps bound the loss of every tree")
    if by_steps.value >= lower:
        return by_steps
    counted_loss = by_counting(play, pulls)
    reason = (
        f"few functions can be served at each pull, so by counting each tree loses {figure(counted_loss)}"
    )
    return Bound(extra + counted_loss, reason)
