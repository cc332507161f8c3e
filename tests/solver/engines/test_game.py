from fractions import Fraction

import pytest

import banditdim as b
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, forced, hints, sparse


@pytest.mark.parametrize("solver", ["cbc", "highs"])
@pytest.mark.parametrize("nonzeros", [300_000, 10])
def test_a_game_is_exact_where_rounding_a_solver_fails(solver, nonzeros):
    rows = (b.load("random:120,110,1,1").ranks == 1).astype(int).tolist()
    result = forced("maximin-volume", rows, Strategy(model_nonzeros=nonzeros), solver)
    ours, theirs = result.witness.arm_weights, result.witness.function_weights
    assert result.value.denominator > 10**12
    assert min(sum(p * row[int(arm[1:]) - 1] for arm, p in ours.items()) for row in rows) == result.value
    assert (
        max(sum(q * rows[int(f[1:]) - 1][x] for f, q in theirs.items()) for x in range(110)) == result.value
    )


@pytest.mark.parametrize("cells", [0, 10**6])
def test_pivoting_and_a_solver_give_the_value_of_the_definition(cells):
    rows = sparse(0, 40, 12, 4)
    assert_finds(reference.maximin_volume(rows), "maximin-volume", rows, Strategy(tiny_game_cells=cells))


@pytest.mark.parametrize("seed", range(4))
def test_column_generation_agrees_with_listing_all_sets(seed):
    rows, delta = sparse(seed, 30, 7, 2 + seed % 2), Fraction(1, 4 + seed)
    truth = reference.randomized_zero_teaching(reference.distinct(rows), delta)
    for steps in (0, 10**9):
        assert_finds(truth, "randomized-zero-teaching", rows, Strategy(pricing_steps=steps), delta=delta)


@pytest.mark.parametrize("seed", range(4))
def test_column_generation_agrees_with_listing_all_trees(seed):
    rows, epsilon = hints(seed, 6, 5), Fraction(1 + seed, 4)
    truth = reference.randomized_query_complexity(rows, epsilon)
    assert_finds(truth, "randomized-query-complexity", rows, Strategy(), epsilon=epsilon)
