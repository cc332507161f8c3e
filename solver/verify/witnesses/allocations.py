"""Allocations of pulls under Gaussian noise of variance 1, which tell a function from its rivals.

A pull of an arm tells half the squared difference of two functions there. The pulls have to tell 1 against
each rival. The measure is the least cost of that, for the function and with the answer chosen best, at the
hardest function.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from banditdim.instances.arrays import Bools, Whole
from banditdim.instances.wording import quoted
from banditdim.solver.documents import witnesses
from banditdim.solver.figures import figure
from banditdim.solver.verify.context import NOT_NEGATIVE, Bound, Context, Proved, highest, lowest
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.weights import distribution, on_arms, on_functions
from banditdim.solver.verify.witnesses.covers import listed_shares
from banditdim.solver.verify.witnesses.parts import hardest_part

RivalsByAnswer: TypeAlias = dict[str | None, Bools]
"""For each answer that a function may give, its rivals. Where no answer is asked for, the one key is None."""


@dataclass(frozen=True)
class _Problem:
    """`rewards` and the `costs` of pulls are numerators over `unit`."""

    table: Table
    rewards: Whole
    costs: Whole
    unit: int
    rivals_of: Callable[[int], RivalsByAnswer]


def graves_lai(context: Context, witness: witnesses.Allocations) -> Proved:
    """A pull costs its regret. A rival agrees on the function's best arms, and has a better arm."""
    table = context.table
    rewards, unit = table.whole_rewards()

    def rivals_of(row: int) -> RivalsByAnswer:
        best = table.best_ranks[row]
        agrees = (table.ranks[:, table.ranks[row] == best] == best).all(axis=1)
        return {None: agrees & (table.best_ranks > best)}

    problem = _Problem(table, rewards, table.whole_regrets()[0], unit, rivals_of)
    return _allocations(problem, witness, dearest_pull=table.highest - table.lowest)


def characteristic_time(context: Context, witness: witnesses.Allocations) -> Proved:
    """A pull costs 1. An answer is a good arm, and its rivals are the functions for which it is not good."""
    table = context.table
    rewards, unit = table.whole_rewards()
    good = context.good().in_full()

    def rivals_of(row: int) -> RivalsByAnswer:
        return {table.arms[arm]: ~good[:, arm] for arm in np.flatnonzero(good[row]).tolist()}

    problem = _Problem(table, rewards, np.full(rewards.shape, unit, object), unit, rivals_of)
    return _allocations(problem, witness, dearest_pull=Fraction(1))


def _allocations(problem: _Problem, witness: witnesses.Allocations, dearest_pull: Fraction) -> Proved:
    table = problem.table
    upper_of_row = [_by_pulling_all(table, dearest_pull)] * table.count
    allocations = list(witness.allocations)
    hardest = hardest_part(witness, witnesses.Allocation, "function")
    if hardest is not None:
        allocations.append(hardest)
    for allocation in allocations:
        row = table.row(allocation.function)
        upper_of_row[row] = lowest(_cost_of(problem, row, allocation), upper_of_row[row])
    upper = highest(*upper_of_row).as_hardest("function")

    lower = NOT_NEGATIVE
    if hardest is not None and witness.rivals is not None:
        lower = _least_cost(problem, table.row(hardest.function), witness.rivals)
    not_checked: tuple[str, ...] = ()
    if len(witness.allocations) > 1:
        not_checked = ("that the allocations of the functions other than the hardest cost least",)
    return Proved(lower, upper, not_checked)


def _by_pulling_all(table: Table, dearest_pull: Fraction) -> Bound:
    """Two rows differ somewhere by the least gap, so 2/gap² pulls of every arm tell any two apart."""
    rewards = [table.reward(rank) for rank in np.unique(table.ranks).tolist()]
    if len(rewards) == 1:
        return Bound(0, "there is nothing to tell apart")
    pulls = 2 / min(high - low for low, high in pairwise(rewards)) ** 2
    return Bound(pulls * table.width * dearest_pull, f"{figure(pulls)} pulls of each arm tell any two apart")


def _cost_of(problem: _Problem, row: int, allocation: witnesses.Allocation) -> Bound:
    table = problem.table
    rivals = problem.rivals_of(row)
    if allocation.answer not in rivals:
        raise Rejected(f"the answer for {table.name(row)} is not one that it may give")
    pulls = on_arms(table, allocation.pulls)
    rival_rewards = problem.rewards[np.ix_(rivals[allocation.answer], pulls.places)]
    squares = (rival_rewards - problem.rewards[row, pulls.places]) ** 2
    told = (squares * pulls.numerators).sum(axis=1)
    enough = 2 * problem.unit**2 * pulls.denominator
    require((told >= enough).all(), f"the pulls do not tell {table.name(row)} from a rival")

    cost = Fraction(
        sum(problem.costs[row, pulls.places] * pulls.numerators), problem.unit * pulls.denominator
    )
    require(allocation.value in (None, cost), "a value is not the cost of its pulls")
    reason = (
        f"the pulls {listed_shares(allocation.pulls)} tell "
        f"{table.name(row)} from its rivals at {figure(cost)}"
    )
    return Bound(cost, reason)


def _least_cost(problem: _Problem, row: int, priors: tuple[witnesses.Rivals, ...]) -> Bound:
    """Pulls that tell 1 against each rival also tell 1 against a prior on the rivals.

    That costs at least what it does on the arm that tells most for its cost.
    """
    table = problem.table
    rivals = problem.rivals_of(row)
    shares_for = {prior.answer: prior.function_weights for prior in priors}
    if shares_for.keys() != rivals.keys() or len(shares_for) < len(priors):
        raise Rejected(f'"rivals" does not have one prior for each answer of {table.name(row)}')

    bounds = []
    for answer, is_rival in rivals.items():
        prior = distribution(on_functions(table, shares_for[answer], np.flatnonzero(is_rival)))
        told = prior.numerators @ (problem.rewards[prior.places] - problem.rewards[row]) ** 2
        for arm in np.flatnonzero(told).tolist():
            cost = Fraction(2 * problem.costs[row, arm] * problem.unit * prior.denominator, told[arm])
            bounds.append((cost, arm, answer))
    cost, arm, answer = min(bounds, key=lambda bound: bound[0])
    reason = (
        f"to tell {table.name(row)} from a rival drawn by {listed_shares(shares_for[answer])} costs "
        f"{figure(cost)} on {quoted(table.arms[arm])}, and no less on another arm or for another answer"
    )
    return Bound(cost, reason)
