"""Small tables end in the first stage of an engine, so these tests force each of the later ones."""

import random
from fractions import Fraction
from itertools import combinations, count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.solver.budget import Budget
from banditdim.solver.engines import (
    cover,
    cover_bounds,
    cover_routes,
    game,
    narrow_trees,
    packing,
    tree_search,
)
from banditdim.solver.engines.local_search import LocalSearch
from banditdim.solver.engines.tallies import Tallies
from tests import reference
from tests.tables import epsilons, tables


def sparse(seed, rows, arms, size):
    chance = random.Random(seed)
    return [
        [int(arm in own) for arm in range(arms)]
        for own in (chance.sample(range(arms), size) for _ in range(rows))
    ]


@pytest.mark.parametrize("route", ["plain cbc", "cbc", "highs", "maxsat", "branching", "lazy rows"])
@pytest.mark.parametrize("seed", range(3))
def test_each_route_to_a_cover_proves_the_least(monkeypatch, route, seed):
    monkeypatch.setattr(cover, "_SHORT_BRANCHING", 0)
    monkeypatch.setattr(cover, "_SHORT_WALK", 0)
    monkeypatch.setattr(cover._Walker, "start", lambda self: setattr(self, "is_spent", True))
    monkeypatch.setattr(cover._Walker, "finish", lambda self: self.cover)
    monkeypatch.setattr(cover_routes, "suits_branching", lambda *_: route == "branching")
    monkeypatch.setattr(cover_routes, "suits_maxsat", lambda *_: route == "maxsat")
    if route in ("cbc", "maxsat"):
        monkeypatch.setattr(cover_routes, "plain_nodes", lambda _: int(route == "cbc"))
    if route == "lazy rows":
        monkeypatch.setattr(cover_bounds, "MODEL_NONZEROS", 60)
    rows = sparse(seed, 60, 14, 3)
    result = b.zero_teaching(rows, solver="highs" if route == "highs" else "cbc")
    assert result.value == reference.zero_teaching(rows)
    assert result.proof["lower"] == "search"


def test_compiled_local_search_takes_the_same_steps_as_the_interpreted():
    hits = b.load("steiner:3").ranks == 1
    searches = [LocalSearch(hits, list(range(27)), compiled) for compiled in (False, True)]
    for search in searches:
        search.run(100_000, 0)
    assert searches[0].cover == searches[1].cover
    assert hits[:, searches[0].cover].any(axis=1).all() and len(searches[0].cover) == 18


@pytest.mark.parametrize("solver", ["cbc", "highs"])
@pytest.mark.parametrize("nonzeros", [300_000, 10])
def test_a_game_is_exact_where_rounding_a_solver_fails(monkeypatch, solver, nonzeros):
    monkeypatch.setattr(game, "MODEL_NONZEROS", nonzeros)
    rows = (b.load("random:120,110,1,1").ranks == 1).astype(int).tolist()
    result = b.maximin_volume(rows, solver=solver)
    ours, theirs = result.witness.arm_weights, result.witness.function_weights
    assert result.value.denominator > 10**12
    assert min(sum(p * row[int(arm[1:]) - 1] for arm, p in ours.items()) for row in rows) == result.value
    assert (
        max(sum(q * rows[int(f[1:]) - 1][x] for f, q in theirs.items()) for x in range(110)) == result.value
    )


@pytest.mark.parametrize("is_narrow", [True, False])
@given(rows=tables(rows=18, arms=7), epsilon=epsilons)
def test_both_tree_searches_find_the_least_depth_even_with_a_tiny_cache(is_narrow, rows, epsilon):
    rows = reference.distinct(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(narrow_trees.NarrowSearch, "suits", lambda _: is_narrow)
        for module in (narrow_trees, tree_search):
            patch.setattr(module, "CACHE_BYTES", 20_000)
        assert b.max_queries(rows, epsilon=epsilon).value == reference.max_queries(rows, epsilon=epsilon)
        assert b.query_complexity(rows, epsilon=epsilon).value == reference.query_complexity(
            rows, epsilon=epsilon
        )
        assert b.membership_queries(rows).value == reference.membership_queries(rows)


@pytest.mark.parametrize("nodes", [0, 1500])
@given(seed=st.integers(0, 10**6), k=st.integers(1, 3), needed=st.integers(1, 8))
def test_a_packing_is_largest_by_branching_and_by_the_ilp(nodes, seed, k, needed):
    settles = np.array(sparse(seed, 11, 8, 3), dtype=bool)
    most = next(n for n in count() if all(sum(some).max() > k for some in combinations(settles * 1, n + 1)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packing, "_NODES", nodes)
        found = packing.largest(settles, k, needed, Budget())
    assert len(found) == (most if most >= needed else 0)
    assert settles[found].sum(axis=0).max() <= k


@pytest.mark.parametrize("seed", range(4))
def test_haystack_agrees_with_enumeration_where_it_must_branch(seed):
    chance = random.Random(seed)
    rows = [
        [2 if x == peak else int(chance.random() < 0.3) for x in range(7)] for peak in [*range(7), 0, 1, 2]
    ]
    assert b.haystack(rows).value == reference.haystack(reference.distinct(rows))


@pytest.mark.parametrize("seed", range(4))
def test_column_generation_agrees_with_listing_all_sets(seed):
    rows, delta = sparse(seed, 12, 8, 2), Fraction(1, 5)
    assert b.randomized_zero_teaching(rows, delta=delta).value == reference.randomized_zero_teaching(
        rows, delta
    )


@given(seed=st.integers(0, 10**6), count=st.sampled_from([1, 8, 9, 700]), replies=st.integers(1, 4))
def test_tallies_are_the_counts_of_each_arm(seed, count, replies):
    chance = np.random.RandomState(seed)
    cells, rows = chance.randint(replies + 1, size=(count, 5)), np.flatnonzero(chance.rand(count) < 0.9)
    tallies = Tallies(cells == 0, [cells == reply + 1 for reply in range(replies)])
    counts = [np.bincount(own, minlength=replies + 1) for own in cells[rows].T]
    expected = [own[0] for own in counts], [max(own[1:]) for own in counts]
    assert tallies.of(sum(1 << row for row in rows.tolist())) == expected
