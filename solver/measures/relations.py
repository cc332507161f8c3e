"""What one measure's bounds say about another's, at the same parameters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.documents.results import SIDES, Side
from banditdim.solver.measures.context import ImpliedBound
from banditdim.solver.parameters import Parameters
from banditdim.solver.results.result import Result
from banditdim.solver.verify.rules.links import LINKS, Condition, Link, side_in_links, value_in_links


@dataclass(frozen=True)
class _Chain:
    """Measures from the lender outwards, and the bound that reaches the last of them."""

    names: tuple[str, ...]
    bound: Fraction


def implied_bounds(
    measure: str, known: Sequence[Result], table: RankedTable, parameters: Parameters
) -> Iterator[ImpliedBound]:
    """The bounds that follow from other results, on both sides."""
    links = links_on(table, parameters)
    for lender in known:
        for lent_side in SIDES:
            lent = lender.bound(lent_side)
            if lent_side == "lower" and lent <= 0:
                continue
            side = side_in_links(lender.measure, lent_side)
            start = _Chain((lender.measure,), value_in_links(lender.measure, lent))
            chain = _tightest_chains(start, side, links, parameters.delta).get(measure)
            if chain is None or (side == "lower" and chain.bound <= 0):
                continue
            ascending = chain.names if side == "lower" else chain.names[::-1]
            bound = value_in_links(measure, chain.bound)
            yield ImpliedBound(side_in_links(measure, side), bound, lender, lent_side, ascending)


def links_on(table: RankedTable, parameters: Parameters) -> tuple[Link, ...]:
    """Those that hold here."""
    holds = {
        Condition.PLAIN: not parameters.relative and not table.has_missing,
        Condition.BINARY: table.is_binary and parameters.epsilon < 1,
        Condition.HALF_MARGIN: 2 * parameters.epsilon <= 1,
        Condition.REWARDS_SHOWN: table.shows_rewards,
        Condition.NO_COSTS: parameters.costs is None,
        Condition.NO_SETS: table.label_sets is None,
        Condition.NO_PRIOR: parameters.prior is None,
    }
    return tuple(link for link in LINKS if all(holds[condition] for condition in link.needs))


@lru_cache(maxsize=256)  # Each later measure asks for the chains from the same lenders.
def _tightest_chains(
    start: _Chain, side: Side, links: tuple[Link, ...], delta: Fraction
) -> dict[str, _Chain]:
    """To each measure that the bound reaches, by Bellman and Ford."""
    chains = {start.names[0]: start}
    has_changed = True
    while has_changed:
        has_changed = False
        for link in links:
            near, far = (link.smaller, link.larger) if side == "lower" else (link.larger, link.smaller)
            if near not in chains or far in chains[near].names:
                continue
            bound = link.passed_on(side, chains[near].bound, delta)
            if far not in chains or is_tighter(side, bound, chains[far].bound):
                chains[far] = _Chain((*chains[near].names, far), bound)
                has_changed = True
    return chains


def is_tighter(side: Side, bound: Fraction, other: Fraction) -> bool:
    return bound > other if side == "lower" else bound < other
