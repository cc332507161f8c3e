"""Sets of arms, distributions on arms or on sets, and the weights on functions that oppose them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.limits import check_size
from banditdim.instances.wording import counted, listed
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import Names, Shares
from banditdim.solver.figures import figure
from banditdim.solver.verify import limits
from banditdim.solver.verify.context import NOT_NEGATIVE, Bound, Context, Proved, highest
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.incidence import Dense, Incidence
from banditdim.solver.verify.rules.covers import Matrix, NoCover
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.weights import (
    Weights,
    chances_of,
    distribution,
    on_arms,
    on_functions,
    prior_of,
    support_of,
)


@dataclass(frozen=True)
class Demand:
    """The `rows` that have to be served, and the cells that would serve each row of the table.

    The columns are arms, unless they `are_functions`.
    """

    hits: Incidence
    rows: Ints
    are_functions: bool = False


def good_arms(context: Context) -> Demand:
    return Demand(context.good(), context.table.rows)


def ones(table: Table) -> Demand:
    """A zero row asks for nothing. If all rows are zero, the value is 1, as if any arm served them."""
    hits = table.ones()
    non_zero_rows = hits.rows_hit()
    if len(non_zero_rows) > 0:
        return Demand(hits, non_zero_rows)
    return Demand(Dense(np.ones((table.count, table.width), bool)), table.rows)


def check_served(table: Table, columns: Sequence[int], demand: Demand) -> None:
    is_served = demand.hits.hit_by(columns)[demand.rows]
    missed = [table.name(row) for row in demand.rows[~is_served][:1]]
    require(not missed, f"nothing in the witness serves the function {listed(missed)}")


def size_of_cover(table: Table, arms: Names, demand: Demand) -> Bound:
    check_served(table, table.columns_named(arms), demand)
    return Bound(len(arms), f"each function is served by one of the arms [{listed(arms)}]")


def least_size_of_cover(context: Context, shares: Shares | None, demand: Demand) -> Bound:
    """If no column serves a weight above 1, a cover has at least as many columns as the total weight."""
    bounds = [NOT_NEGATIVE]
    if len(demand.rows) > 0:
        bounds.append(Bound(1, "there is a function to serve"))
    weights = on_functions(context.table, shares, demand.rows)
    if weights.total > 0:
        heaviest = weights.heaviest_load(demand.hits)
        require(heaviest <= 1, "one choice serves a weight above 1")
        reason = (
            f"the functions have the weights {listed_shares(shares)}, which sum to {figure(weights.total)}, "
            f"and no single choice serves more than {figure(heaviest)} of that"
        )
        bounds.append(Bound(math.ceil(weights.total), reason))

    def no_cover(size: int) -> NoCover:
        return NoCover.at_start(Matrix(demand.hits, are_functions=demand.are_functions), demand.rows, size)

    return highest(context.lower_by_steps(no_cover), *bounds)


def listed_shares(shares: Shares | None) -> str:
    return "[" + listed([f"{name} {figure(share)}" for name, share in (shares or {}).items()]) + "]"


def cover(context: Context, witness: witnesses.Cover, demand: Demand) -> Proved:
    upper = size_of_cover(context.table, witness.arms, demand)
    lower = least_size_of_cover(context, witness.function_weights, demand)
    return Proved(lower, upper)


def volume(context: Context, witness: witnesses.Distributions, demand: Demand) -> Proved:
    """The arms' distribution serves each row with at least some chance. Against the rows' distribution no
    arm serves more than some share, and so no distribution of arms does.
    """
    arms = distribution(on_arms(context.table, witness.arm_weights))
    rows = distribution(on_functions(context.table, witness.function_weights, demand.rows))
    served = arms.loads(demand.hits.transposed())[demand.rows]
    least = Fraction(int(served.min()), arms.denominator)
    most = rows.heaviest_load(demand.hits)
    lower_reason = (
        f"an arm drawn by {listed_shares(witness.arm_weights)} serves each function with a chance of at "
        f"least {figure(least)}"
    )
    upper_reason = (
        f"no arm serves a function drawn by {listed_shares(witness.function_weights)} with a chance above "
        f"{figure(most)}"
    )
    return Proved(Bound(least, lower_reason), Bound(most, upper_reason))


def random_sets(context: Context, witness: witnesses.RandomSets, demand: Demand) -> Proved:
    """If each row is served with the chance 1 − δ, then some draw serves that share of any prior."""
    table = context.table
    target = 1 - context.delta
    upper = _size_of_random_set(table, witness.sets, demand, target)
    bounds = [
        context.lower_by_steps(
            lambda size: no_random_set(table, witness.function_weights, demand, size, target)
        ),
        Bound(1, "there is a function to serve"),
    ]
    if witness.function_weights:
        prior = distribution(on_functions(table, witness.function_weights, demand.rows))
        against = f"against the prior {listed_shares(witness.function_weights)}"
        bounds.append(_by_heaviest_arm(prior, demand, target).about(against))
        if context.wants_listing and highest(*bounds).value <= context.too_few:
            bounds.append(_by_all_sets(prior, demand, target, context.too_few).about(against))
    return Proved(highest(*bounds), upper)


def _size_of_random_set(
    table: Table, sets: Sequence[witnesses.DrawnSet], demand: Demand, target: Fraction
) -> Bound:
    chances = chances_of([drawn.weight for drawn in sets])
    served_by_set = [demand.hits.hit_by(table.columns_named(drawn.arms))[demand.rows] for drawn in sets]
    served = chances.loads(Dense(np.array(served_by_set)))
    least = Fraction(int(served.min()), chances.denominator)
    row = demand.rows[served.argmin()]
    require(least >= target, f"the sets serve the function {table.name(row)} too seldom")
    size = max(len(drawn.arms) for drawn in sets)
    reason = (
        f"a draw from {counted(len(sets), 'set')} of at most {counted(size, 'arm')} serves each function "
        f"with a chance of at least {figure(least)} ≥ {figure(target)}"
    )
    return Bound(size, reason)


def _by_heaviest_arm(prior: Weights, demand: Demand, target: Fraction) -> Bound:
    heaviest = prior.heaviest_load(demand.hits)
    reason = f"some draw has to serve {figure(target)}, and each arm serves at most {figure(heaviest)}"
    return Bound(math.ceil(target / heaviest), reason)


def _by_all_sets(prior: Weights, demand: Demand, target: Fraction, size: int) -> Bound:
    width = demand.hits.width
    if not limits.can_list_sets(width, size):
        return NOT_NEGATIVE
    hits = demand.hits.block(prior.places, np.arange(width))
    most = max(prior.numerators[hits[:, arms].any(axis=1)].sum() for arms in combinations(range(width), size))
    share = Fraction(most, prior.denominator)
    if share >= target:
        return NOT_NEGATIVE
    reason = (
        f"some draw has to serve {figure(target)}, and the best of all {math.comb(width, size):,} sets of "
        f"{counted(size, 'arm')} serves {figure(share)}"
    )
    return Bound(size + 1, reason)


def no_random_set(
    table: Table, shares: Shares | None, demand: Demand, size: int, target: Fraction
) -> NoCover:
    """The claim that no set of this size serves the share `target` of the prior."""
    prior = prior_of(table, shares, demand.rows)
    matrix = Matrix(demand.hits, prior if max(prior) > 1 else None)
    spare = math.floor((1 - target) * sum(prior))
    return NoCover.at_start(matrix, support_of(prior), size, spare)


def zero_teaching(context: Context, witness: witnesses.Cover) -> Proved:
    return cover(context, witness, ones(context.table))


def portfolio(context: Context, witness: witnesses.Cover) -> Proved:
    return cover(context, witness, good_arms(context))


def maximin_volume(context: Context, witness: witnesses.Distributions) -> Proved:
    return volume(context, witness, ones(context.table))


def level_set_volume(context: Context, witness: witnesses.Distributions) -> Proved:
    return volume(context, witness, good_arms(context))


def randomized_zero_teaching(context: Context, witness: witnesses.RandomSets) -> Proved:
    return random_sets(context, witness, ones(context.table))


def covering_number(context: Context, witness: witnesses.Net) -> Proved:
    """A cover in which a function serves those that are within ε of it on every arm."""
    table = context.table
    chosen = table.rows_named(witness.functions)
    if context.epsilon == 0:
        require(len(chosen) == table.count, "a function is left out")
        exact = Bound(
            table.count, f"at ε = 0, each of the {table.count} distinct functions is near only itself"
        )
        return Proved(exact, exact)

    # Comparing all pairs is slow, so only the rows that some check reads are compared with the others.
    compared = set(table.rows_named(list(witness.function_weights or ())))
    if len(chosen) < table.count:
        compared.update(chosen)
    if "lower" in context.open_proofs:
        compared.update(table.rows.tolist())
    demand = Demand(Dense(_near(table, context.epsilon, compared)), table.rows, are_functions=True)
    check_served(table, chosen, demand)
    upper = Bound(len(chosen), f"each function is near one of [{listed(witness.functions)}]")
    return Proved(least_size_of_cover(context, witness.function_weights, demand), upper)


def _near(table: Table, epsilon: Fraction, compared: set[int]) -> Bools:
    check_size(table.count, table.count)
    ranks = table.ranks
    floors = table.lowest_within(epsilon)
    near = np.eye(table.count, dtype=bool)
    for row in compared:
        is_near = ((ranks >= floors[row]) & (ranks[row] >= floors)).all(axis=1)
        near[row] = is_near
        near[:, row] = is_near
    return near
