"""A borrowed bound: one that follows from another measure's, by a chain of links."""

from fractions import Fraction
from itertools import pairwise

from banditdim.solver.documents.results import AnyResult, Relation, Side
from banditdim.solver.figures import figure
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.rules.links import LINKS, VOLUME, Condition, Link, side_in_links, value_in_links
from banditdim.solver.verify.table import Table

_LINK_BETWEEN = {(link.smaller, link.larger): link for link in LINKS}


def relation(table: Table, result: AnyResult, side: Side, step: Relation) -> None:
    """Each measure in the chain is at most the next, up to a factor and a gap. So a lower bound on the first
    gives one on the last, and an upper bound on the last gives one on the first.

    The caller has to check the lender's own bound.
    """
    lender = step.result
    chain_side = side_in_links(result.measure, side)
    first, last = (lender, result) if chain_side == "lower" else (result, lender)
    require((step.chain[0], step.chain[-1]) == (first.measure, last.measure), "the chain has other ends")
    ours = result.parameters.numbers()
    theirs = lender.parameters.numbers()
    require(all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys()), "the parameters differ")
    links = _links_in(step)
    require(len(links) == len(step.chain) - 1, "a link is no known relation")
    _check_conditions(links, table, result, lender)

    bound = _value_in_links(lender.measure, lender.bound(lent_side(result, side, step)))
    for link in links if chain_side == "lower" else reversed(links):
        bound = link.passed_on(chain_side, bound, _delta_of(result, lender))
    bound = _value_in_links(result.measure, bound)
    require(
        bound >= result.lower if side == "lower" else bound <= result.upper, "the borrowed bound is weaker"
    )


def lent_side(result: AnyResult, side: Side, step: Relation) -> Side:
    return side_in_links(step.result.measure, side_in_links(result.measure, side))


def _links_in(step: Relation) -> list[Link]:
    return [_LINK_BETWEEN[pair] for pair in pairwise(step.chain) if pair in _LINK_BETWEEN]


def _value_in_links(measure: str, value: Fraction) -> Fraction:
    if measure == VOLUME and value <= 0:
        raise Rejected("a bound that is not positive has no reciprocal")
    return value_in_links(measure, value)


def _check_conditions(links: list[Link], table: Table, result: AnyResult, lender: AnyResult) -> None:
    needs = {condition for link in links for condition in link.needs}
    numbers = result.parameters.numbers() | lender.parameters.numbers()
    is_plain = numbers.get("relative", 0) == 0 and not table.has_missing
    require(is_plain or Condition.PLAIN not in needs, "a link needs every cell and a plain ε")
    is_binary = table.is_binary and numbers.get("epsilon", 0) < 1
    require(is_binary or Condition.BINARY not in needs, "a link needs a 0/1 table and an ε below 1")
    is_half = 2 * numbers.get("epsilon", 0) <= 1
    require(is_half or Condition.HALF_MARGIN not in needs, "a link needs an ε of at most 1/2")
    require(table.shows_rewards or Condition.REWARDS_SHOWN not in needs, "a link needs rewards to be shown")
    has_a_prior = result.parameters.prior is not None or lender.parameters.prior is not None
    require(not has_a_prior or Condition.NO_PRIOR not in needs, "a link does not hold under a prior")
    has_costs = result.parameters.costs is not None or lender.parameters.costs is not None
    require(not has_costs or Condition.NO_COSTS not in needs, "a link does not hold under costs")
    require(not table.has_sets or Condition.NO_SETS not in needs, "a link needs one label in each cell")


def _delta_of(result: AnyResult, lender: AnyResult) -> Fraction:
    """If neither end takes δ, a measure between them is taken at 0."""
    return result.parameters.delta or lender.parameters.delta or Fraction(0)


def in_words(result: AnyResult, side: Side, step: Relation) -> str:
    delta = _delta_of(result, step.result)
    inequalities = [_inequality(link, delta) for link in _links_in(step)]
    its_side = lent_side(result, side, step)
    sign = "≥" if its_side == "lower" else "≤"
    return (
        f"{', '.join(inequalities)}, and {step.result.measure} {sign} {figure(step.result.bound(its_side))}"
    )


def _inequality(link: Link, delta: Fraction) -> str:
    smaller, larger = (f"1/{name}" if name == VOLUME else name for name in (link.smaller, link.larger))
    if link.factor(delta) != 1:
        larger = f"{link.factor(delta)} · {larger}"
    if link.plus:
        larger = f"{larger} {'+' if link.plus > 0 else '−'} {abs(link.plus)}"
    return f"{smaller} ≤ {larger}"
