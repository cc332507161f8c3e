"""Each link between two measures is true, is in the manual, and lends its bounds."""

import re
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.solver.measures.compute import Computation
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.measures.relations import links_on
from banditdim.solver.parameters import Parameters
from banditdim.solver.search.budget import Budget
from banditdim.solver.verify.rules.links import LINKS, Condition, side_in_links, value_in_links
from tests import reference
from tests.running import ROOT, taken_by
from tests.tables import deltas, epsilons, loaded, tables


def assert_holds(link, smaller, larger, delta):
    smaller, larger = (
        value_in_links(link.smaller, Fraction(smaller)),
        value_in_links(link.larger, Fraction(larger)),
    )
    assert smaller <= link.passed_on("upper", larger, delta), link
    assert link.passed_on("lower", smaller, delta) <= larger, link


@given(tables(rows=5, arms=4), epsilons, deltas)
def test_the_links_follow_from_the_definitions(rows, epsilon, delta):
    table, given = loaded(rows), {"epsilon": epsilon, "delta": delta}
    truth = cache(
        lambda name: getattr(reference, name.replace("-", "_"))(
            reference.distinct(rows), **taken_by(name, given)
        )
    )
    for link in links_on(ranked_table(table), Parameters.of(given)):
        # The brute force for noise ends only at a few pulls. test_noise.py has its relation.
        if (
            ranked_table(table).is_binary or not MEASURES[link.smaller].instead
        ) and "noisy" not in link.larger:
            assert_holds(link, truth(link.smaller), truth(link.larger), delta)


def test_the_manual_lists_just_these_links():
    section = (ROOT / "docs/proofs.md").read_text().partition("## A borrowed bound")[2]
    listed = set()
    for left, right in re.findall(r"^\| (.*`.*) \| (.*) \|$", section, re.MULTILINE):
        (smaller,) = re.findall("`(.*?)`", left)
        for larger, star in re.findall(r"`(.*?)`(\\\*)?", right):
            listed.add((smaller, larger, "0/1" in left, bool(star)))
    assert listed == {
        (link.smaller, link.larger, Condition.BINARY in link.needs, Condition.REWARDS_SHOWN in link.needs)
        for link in LINKS
    }


SOURCES = [
    "steiner:2",
    "random:9,7,1,3",
    "random:9,6,3,2",
    "random:14,9,1,5",
    "mastermind:2,3",
    "cofinite:5,2",
]


def together(table, parameters, finished, hurried, is_first):
    """One measure gets all the time that it needs, and the other none."""
    computation = Computation(ranked_table(table), parameters, certify=True)
    for name in (finished, hurried) if is_first else (hurried, finished):
        computation.add(MEASURES[name], Budget() if name == finished else Budget(deadline=0))
    computation.tighten(Budget)
    return {result.measure: result for result in computation.results}


@pytest.mark.parametrize("side", ["lower", "upper"])
@pytest.mark.parametrize("link", LINKS, ids=lambda link: f"{link.smaller} {link.larger}")
def test_each_link_lends_its_bound_in_either_order_and_with_a_proof(link, side):
    lender, borrower = (link.smaller, link.larger) if side == "lower" else (link.larger, link.smaller)
    is_noisy = "noisy" in link.larger
    parameters = Parameters.of({"delta": "1/4", "epsilon": "1/2" if is_noisy else 0})
    own_side = side_in_links(borrower, side)
    tried = 0
    for table in map(b.load, ["needle:4"] if is_noisy else SOURCES):
        applies = not any(
            MEASURES[name].refusal(ranked_table(table), parameters) for name in (lender, borrower)
        )
        if not applies or link not in links_on(ranked_table(table), parameters):
            continue
        tried += 1
        for is_first in (True, False):
            results = together(table, parameters, lender, borrower, is_first)
            lent = link.passed_on(side, value_in_links(lender, results[lender].value), parameters.delta)
            bound = results[borrower].bound(own_side)
            assert bound > 0 or lent <= 0 or side == "upper"
            if bound > 0:
                bound = value_in_links(borrower, bound)
            assert bound >= lent if side == "lower" else bound <= lent
            assert b.verify(results, table, strict=False)
    assert tried


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("lender", "borrower"),
    [
        ("max-queries", "query-complexity"),
        ("query-complexity", "max-queries"),
        ("membership-queries", "max-queries"),
    ],
)
def test_a_tree_is_lent_with_its_bound(lender, borrower, is_first):
    table = b.load("mastermind:3,3")
    results = together(table, Parameters(), lender, borrower, is_first)
    assert results[borrower].witness.tree.depth == results[borrower].upper <= results[lender].value + 1


def test_a_portfolio_takes_the_arms_of_a_tree():
    table = b.load("steiner:2")
    alone = b.portfolio(table, time_limit=0)
    found = together(table, Parameters(), "max-queries", "portfolio", is_first=False)["portfolio"]
    assert len(found.witness.arms) == found.upper == 5 <= alone.upper


def test_a_bound_beyond_the_witness_says_where_it_comes_from():
    table = b.load("mastermind:3,3")
    computation = Computation(ranked_table(table), Parameters(), certify=False)
    computation.add(MEASURES["randomized-query-complexity"], Budget(deadline=0))
    computation.add(MEASURES["query-complexity"], Budget())
    computation.tighten(Budget)
    found, lender = computation.results
    assert (found.upper, found.proof["upper"]) == (lender.value, "certificate")
    assert "follows from query-complexity" in found.notes[0] and b.verify(found, table, strict=False)
