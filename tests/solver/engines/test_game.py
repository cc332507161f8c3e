from fractions import Fraction

import pytest

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, forced, hints, reaching, sparse


@pytest.mark.parametrize("solver", ["cbc", "highs"])
@pytest.mark.parametrize("nonzeros", [300_000, 10])
def test_a_game_is_exact_where_rounding_a_solver_fails(solver, nonzeros):
    rows = (ranked_table(b.load("random:120,110,1,1")).ranks == 1).astype(int).tolist()
    with reaching("engines.game.proposals._first_block", is_expected=nonzeros == 10):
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
    with reaching("engines.game.matrix.simplex", is_expected=cells > 0):
        assert_finds(reference.maximin_volume(rows), "maximin-volume", rows, Strategy(tiny_game_cells=cells))


@pytest.mark.parametrize("steps", [0, 10**9], ids=["ilp", "branching"])
def test_column_generation_agrees_with_listing_all_sets(steps):
    with (
        reaching("engines.game.over_sets._set_that_meets"),
        reaching("engines.game.over_sets.coverage_model", steps == 0),
    ):
        for seed in range(6):
            rows, delta = sparse(seed, 30, 7, 2 + seed % 2), Fraction(1, 4 + seed)
            truth = reference.randomized_zero_teaching(reference.distinct(rows), delta)
            assert_finds(truth, "randomized-zero-teaching", rows, Strategy(pricing_steps=steps), delta=delta)


def test_column_generation_agrees_with_listing_all_trees():
    with reaching("engines.game.best_tree.Trees.best_below"):
        for seed in range(4):
            rows, epsilon = hints(seed, 5, 4), Fraction(1 + seed, 4)
            truth = reference.randomized_query_complexity(rows, epsilon)
            assert_finds(truth, "randomized-query-complexity", rows, Strategy(), epsilon=epsilon)
