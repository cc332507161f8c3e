"""Each measure is computed alone here, so that none can borrow a bound from another."""

import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.solver.measures.compute import Computation
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.parameters import Parameters
from banditdim.solver.search.budget import Budget
from tests import reference
from tests.tables import BITS, TENTHS, deltas, epsilons, fewer_examples, tables


@given(tables(rows=9), epsilons, deltas)
def test_the_bandit_measures_bound_each_other(rows, epsilon, delta):
    def at(measure, **more):
        return measure(rows, epsilon=epsilon, **more).value

    haystack, volume, portfolio = at(b.haystack), at(b.level_set_volume), at(b.portfolio)
    queries, teaching = at(b.max_queries), at(b.level_set_teaching)
    randomized = at(b.randomized_level_set_teaching, delta=delta)
    assert haystack <= 1 / volume <= portfolio
    assert haystack <= queries <= min(portfolio, 1 + haystack * math.log(len(reference.distinct(rows))))
    assert queries - 1 <= at(b.query_complexity) <= min(queries, b.membership_queries(rows).value)
    assert at(b.randomized_query_complexity) <= at(b.query_complexity)
    assert at(b.adaptive_level_set_teaching) <= min(teaching, queries)
    assert randomized <= teaching <= portfolio
    assert not delta or randomized <= math.ceil(math.log(1 / delta) / volume)
    assert haystack <= b.haystack(rows).value <= at(b.upper_haystack)


@given(tables(rows=9, palettes=(BITS,)), deltas)
def test_on_zero_one_tables_the_measures_coincide(rows, share):
    zero, randomized = b.zero_teaching(rows).value, b.randomized_zero_teaching(rows, delta=share).value
    for measure in (b.level_set_teaching, b.portfolio, b.max_queries):
        assert measure(rows, epsilon=share).value == zero
    assert b.query_complexity(rows, epsilon=share).value == zero - 1
    assert b.randomized_query_complexity(rows, epsilon=share).value == randomized - 1
    assert (1 - share) / b.maximin_volume(rows).value <= randomized
    assert b.vc(rows).value <= b.littlestone(rows).value <= math.log2(len(reference.distinct(rows)))


@given(tables(rows=10, arms=6))
def test_the_classical_dimensions_form_two_chains(rows):
    for chain in (
        (b.recursive_teaching, b.teaching, b.extended_teaching, b.membership_queries),
        (b.teaching, b.star, b.eluder),
        (b.disagreement, b.star),
    ):
        values = [measure(rows).value for measure in chain]
        assert values == sorted(values)


@given(tables(palettes=(TENTHS,)), epsilons)
def test_teaching_the_superlevel_class_bounds_level_set_teaching(rows, epsilon):
    bound = max(1, b.teaching(b.load(rows, superlevel=True)).value)
    assert b.level_set_teaching(rows, epsilon=epsilon).value <= bound


@fewer_examples(2)
@given(tables(rows=5, arms=4, palettes=(TENTHS,)), epsilons, st.randoms())
def test_order_repeats_and_a_constant_change_no_measure(rows, epsilon, chance):
    order = chance.sample(range(len(rows[0])), len(rows[0]))
    moved = [
        [row[arm] + Fraction(22, 7) for arm in order] for row in chance.sample(rows, len(rows)) + rows[:1]
    ]
    after = b.compute(moved, "all", epsilon=epsilon)
    for name, result in b.compute(rows, list(after), epsilon=epsilon).items():
        assert abs(result.lower - after[name].lower) <= (1e-9 if name == "mixture-dec" else 0)


@given(tables(rows=7), epsilons, deltas, st.integers(1, 8))
def test_the_haystack_bounds_randomized_learners(rows, epsilon, delta, horizon):
    haystack, queries = b.haystack(rows, epsilon=epsilon).value, b.max_queries(rows, epsilon=epsilon).value
    assert (haystack + 1) / 2 <= b.expected_max_queries(rows, epsilon=epsilon).value <= queries
    assert (
        (1 - delta) * haystack
        <= b.randomized_max_queries(rows, epsilon=epsilon, delta=delta).value
        <= queries
    )
    gap, exact = (
        min((max(row) - cell for row in rows for cell in row if cell < max(row)), default=0),
        b.haystack(rows).value,
    )
    assert b.minimax_regret(rows, horizon=horizon).value >= gap * sum(
        max(0, 1 - t / exact) for t in range(1, horizon + 1)
    )


@given(tables(palettes=(BITS,)), st.sampled_from([Fraction(1, 5), 1, 3]))
def test_on_zero_one_tables_the_coefficients_agree(rows, gamma):
    assert b.square_dec(rows, gamma=2 * gamma).value == (dec := b.dec(rows, gamma=gamma).value)
    assert (
        max(b.mixture_dec(rows, gamma=gamma, reference={f: 1}).value for f in b.load(rows).functions) == dec
    )


def test_vc_and_haystack_are_incomparable():
    assert (b.vc("needle:8").value, b.haystack("needle:8").value) == (1, 8)
    assert (b.vc("anchored:4,1").value, b.haystack("anchored:4,1").value) == (3, 1)


def test_the_last_pull_of_a_cover_cannot_always_be_saved():
    rows = [[0.5, 0], [0.5, 1], [0, 0.5], [1, 0.5]]
    assert b.portfolio(rows).value == b.query_complexity(rows).value == reference.query_complexity(rows) == 2


@pytest.mark.parametrize("options", [{}, {"resolution": 2}])
@pytest.mark.parametrize("certify", [False, True])
def test_bounds_do_not_depend_on_the_order_of_the_measures(options, certify):
    """With no time, the haystack is left open, and only the tree bounds it."""
    table = b.load("mastermind:3,3", **options)
    checked = Parameters.of({})
    found = []
    for names in (["haystack", "max-queries"], ["max-queries", "haystack"]):
        computation = Computation(ranked_table(table), checked, certify)
        for name in names:
            computation.add(MEASURES[name], Budget(deadline=0) if name == "haystack" else Budget())
        computation.tighten(Budget)
        results = {result.measure: result for result in computation.results}
        assert b.verify(results, table, strict=certify)
        found.append({name: (result.lower, result.upper) for name, result in results.items()})
    assert found[0] == found[1] and found[0]["haystack"][1] == found[0]["max-queries"][1]
