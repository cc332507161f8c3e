"""What doubles propose under noise, against the dynamic programming in whole numbers and the definitions."""

import json
import math
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.formulations import distances
from banditdim.instances.function_class import ranked_table
from banditdim.solver.engines.noise import lattices
from banditdim.solver.engines.noise.exact import NoisyTrees
from banditdim.solver.engines.noise.learners import learner_by
from banditdim.solver.engines.noise.twins import twins_of
from banditdim.solver.engines.noise.values import StateGraph
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, forced, reaching
from tests.tables import TENTHS, fewer_examples, tables

DOUBLES_FIRST = Strategy(exact_noisy_steps=0)
UNEVEN = [["0.62", "0.41", "0.3"], ["0.35", "0.57", "0.44"], ["0.5", "0.45", "0.66"]]


def coins(count, best="0.6", other="0.4"):
    return [[Fraction(best if row == arm else other) for arm in range(count)] for row in range(count)]


def solved(rows, counts_pulls, lattice_of, pulls):
    """Against the uniform prior: the game, its values in doubles, and the least loss itself."""
    table = ranked_table(rows)
    game = lattices.RoughGame(distances.noisy_game(table, lambda: None, counts_pulls))
    graph = StateGraph(game, lattice_of(game), twins_of(table.ranks, None, Budget()), 10**8, Budget())
    assert graph.reaches(pulls)
    count = len(table.functions)
    uniform = dict.fromkeys(range(count), 1)
    truth, _ = NoisyTrees(game.exact, Budget()).best(
        uniform, pulls + counts_pulls, Effort(math.inf, Budget())
    )
    return game, graph.solve(np.ones(count) / count, pulls), truth


@given(tables(rows=4, arms=3, palettes=(TENTHS,)) | st.just(coins(3)), st.booleans(), st.integers(0, 4))
def test_on_its_own_lattice_the_floor_and_the_learner_enclose_the_least_loss(rows, counts_pulls, pulls):
    game, values, truth = solved(rows, counts_pulls, lambda game: lattices.own_lattice(game, 0), pulls)
    assert truth * (1 - Fraction(1, 10**9)) <= values.floors[pulls] <= truth
    learner = learner_by(values.best_arms, game, values.graph.lattice, values.prior, pulls, 1000, Budget())
    trees = NoisyTrees(game.exact, Budget())
    if counts_pulls:
        losses, unit = trees.total_losses(learner.as_tree(), pulls + 1)
    else:
        losses, unit = trees.losses_of(learner.as_tree(), pulls), trees.unit(pulls)
    assert (losses / unit).tolist() == pytest.approx(learner.losses.tolist())
    assert losses.sum() / unit / len(losses) == pytest.approx(float(truth), abs=1e-7)


@given(
    tables(rows=3, arms=3, palettes=(TENTHS,)),
    st.booleans(),
    st.integers(0, 3),
    st.sampled_from([0, 0.01, 0.3]),
)
def test_a_grid_and_dropped_rows_only_lower_the_loss(rows, counts_pulls, fineness, negligible):
    _, values, truth = solved(rows, counts_pulls, lambda game: lattices.grid(game, fineness, negligible), 3)
    assert values.floors[3] <= truth


def test_a_finer_grid_comes_closer():
    found = [solved(UNEVEN, False, lambda game, k=k: lattices.grid(game, k, 0), 6) for k in (0, 2, 4)]
    gaps = [1 - values.floors[6] / truth for _, values, truth in found]
    assert gaps[0] > gaps[1] > gaps[2] and 0 <= gaps[2] < 0.002


@given(tables(rows=5, arms=5))
def test_each_swap_of_twins_only_trades_two_rows(rows):
    rows = reference.distinct([*rows, rows[0][::-1]])
    twins = twins_of(ranked_table(rows).ranks, None, Budget())
    assert len(twins.swaps) == len(rows) - len(twins.classes)
    for swap in twins.swaps:
        image_of = dict([*swap, *(pair[::-1] for pair in swap)])
        images = [tuple(row[image_of.get(arm, arm)] for arm in range(len(row))) for row in rows]
        moved = {row for row in range(len(rows)) if images[row] != rows[row]}
        assert set(images) == set(rows) and len(moved) == 2
        assert any(moved <= set(twins) for twins in twins.classes)


def test_twins_have_equal_weights_under_a_prior():
    ranks = ranked_table(coins(3)).ranks
    assert twins_of(ranks, None, Budget()).classes == [[0, 1, 2]]
    assert twins_of(ranks, {0: 1, 1: 2, 2: 1}, Budget()).classes == [[0, 2], [1]]


@given(tables(rows=3, arms=2, palettes=(TENTHS,)), st.integers(0, 2), st.sampled_from([0, Fraction(1, 2)]))
def test_with_doubles_first_the_pulls_are_those_of_the_definition_even_at_a_tie(rows, pulls, towards_fewer):
    failures = list(islice(reference.noisy_failures(reference.distinct(rows)), pulls + 1))
    delta = failures[-1] + towards_fewer * (failures[max(0, pulls - 1)] - failures[-1])
    delta = delta or min((each for each in failures if each), default=1) / Fraction(2)
    truth = next(count for count, each in enumerate(failures) if each <= delta)
    assert_finds(truth, "noisy-pac-query-complexity", rows, DOUBLES_FIRST, delta=delta)


@fewer_examples(2)
@given(
    tables(rows=3, arms=3, palettes=(TENTHS,)) | st.just(coins(3)),
    st.integers(1, 3),
    st.sampled_from([None, "uniform", {"f1": 1}]),
)
def test_with_doubles_first_the_regret_is_that_of_the_definition(rows, horizon, prior):
    truth = reference.noisy_minimax_regret(reference.distinct(rows), horizon, prior)
    assert_finds(truth, "noisy-minimax-regret", rows, DOUBLES_FIRST, horizon=horizon, prior=prior)


def pulls_by_scores(count_of_coins, delta):
    """A coin's likelihood is (3/2) to the power of its ones less its zeros."""

    @cache
    def failure(scores, pulls):
        weights = [1.5**score for score in scores]
        if pulls == 0:
            return 1 - max(weights) / sum(weights)
        return min(after(scores, coin, weights[coin] / sum(weights), pulls) for coin in range(len(scores)))

    def after(scores, coin, belief, pulls):
        chance = 0.4 + 0.2 * belief
        total = 0
        for step, its_chance in ((1, chance), (-1, 1 - chance)):
            moved = sorted(score + step * (place == coin) for place, score in enumerate(scores))
            total += its_chance * failure(tuple(score - moved[0] for score in moved), pulls - 1)
        return total

    return next(pulls for pulls in count() if failure((0,) * count_of_coins, pulls) <= delta)


@pytest.mark.parametrize(("count", "delta"), [(2, 0.05), (3, 0.2), (4, 0.45)])
def test_the_best_of_several_coins_takes_the_pulls_that_their_scores_give(count, delta):
    with reaching("engines.noise.values.StateGraph.solve"):
        result = b.noisy_pac_query_complexity(coins(count), delta=delta)
    assert result.value == pulls_by_scores(count, delta) > 15
    assert b.verify(result, coins(count), strict=False) and "symmetries" in result.witness


def test_a_learner_without_its_images_fails_on_some_coin():
    document = json.loads(b.noisy_pac_query_complexity(coins(3), delta=0.4).to_json())
    del document["results"][0]["witness"]["symmetries"]
    assert "is above what is allowed" in str(b.verify(document, coins(3), strict=False))


def test_a_grid_narrows_the_bounds_where_the_own_lattice_does_not_fit():
    def pulls(strategy):
        return forced("noisy-pac-query-complexity", UNEVEN, strategy, delta="0.3")

    cramped = replace(DOUBLES_FIRST, cache_bytes=2_000_000, rough_shares=(1,))
    result = pulls(cramped)
    assert pulls(replace(cramped, grid_rows=0)).lower < result.lower
    assert result.lower <= pulls(Strategy(grid_rows=0)).value <= result.upper <= result.lower + 1
    assert b.verify(result, UNEVEN, strict=False)


def test_a_real_learner_bounds_a_table_that_is_too_large_to_settle():
    """Each row has an arm of its own that is sure to show a 1, so all but one of those will do."""
    hints = np.random.RandomState(0).randint(1, 3, size=(12, 6))
    rows = [
        [Fraction(cell, 3) for cell in row] for row in np.hstack([hints, 3 * np.eye(12, dtype=int)]).tolist()
    ]
    result = forced("noisy-query-complexity", rows, Strategy(cache_bytes=4_000_000), epsilon=0.1)
    assert result.lower < result.upper <= 11 and b.verify(result, rows, strict=False)
