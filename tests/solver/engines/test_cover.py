import math
import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.solver.engines.cover import frontier, routes
from banditdim.solver.engines.cover.bounds import relaxation
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.local_search import LocalSearch
from banditdim.solver.search.budget import Budget, Effort, Undecided
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, sparse

SOLVER_ALONE = Strategy(
    short_branching=0,
    short_walk=0,
    branching_sets=0,
    raced_walk=0,
    maxsat_row=0,
    frontier_rows=0,
    short_conflicts=-1,
)
ROUTES = {
    "plain cbc": SOLVER_ALONE,
    "cbc": replace(SOLVER_ALONE, plain_work=200),
    "highs": SOLVER_ALONE,
    "maxsat": replace(SOLVER_ALONE, plain_work=0, maxsat_row=99),
    "branching": replace(SOLVER_ALONE, branching_sets=10**20),
    "frontier": replace(SOLVER_ALONE, frontier_rows=55, local_steps=0),
    "cores": replace(SOLVER_ALONE, local_steps=0, short_walk=10**4, short_conflicts=10**4),
    "lazy rows": replace(SOLVER_ALONE, model_nonzeros=60),
    "race": replace(SOLVER_ALONE, raced_walk=10**6),
    "walk first": Strategy(walk_first_cells=0),
    "no row dominance": Strategy(row_comparisons=0),
}
FORMS = pytest.mark.parametrize("steps", [0, math.inf], ids=["compiled", "interpreted"])


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("seed", range(3))
def test_each_route_proves_the_least_cover(route, seed):
    rows = sparse(seed, 60, 14, 3)
    solver = "highs" if route == "highs" else "cbc"
    result = assert_finds(reference.zero_teaching(rows), "zero-teaching", rows, ROUTES[route], solver=solver)
    assert "lower" in result.refutations


@pytest.mark.parametrize("route", ["plain cbc", "branching", "walk first"])
@pytest.mark.parametrize("seed", range(4))
def test_components_and_forced_arms_add_up(route, seed):
    blocks = [sparse(seed, 24, 9, 2), sparse(seed, 20, 11, 3), [[1, 0], [1, 1]]]
    rows = np.zeros((46, 22), int)
    rows[:24, :9], rows[24:44, 9:20], rows[44:, 20:] = blocks
    assert_finds(sum(map(reference.zero_teaching, blocks)), "zero-teaching", rows, ROUTES[route])


@FORMS
@given(seed=st.integers(0, 10**6), size=st.integers(0, 4), unit=st.sampled_from([None, 1, 10**30]))
def test_branching_hits_the_most_weight_that_any_set_does(steps, seed, size, unit):
    chance = np.random.RandomState(seed)
    hits = chance.rand(chance.choice([5, 40, 70]), 9) < chance.choice([0.2, 0.5])
    hits = np.insert(hits, [4] * 60 * (seed % 2), False, axis=1)  # Then the columns span two words.
    weights = [int(chance.randint(1, 9)) * unit if unit else 1 for _ in hits]

    def missed(columns):
        return sum(weight for weight, row in zip(weights, hits[:, columns], strict=True) if not row.any())

    least = min(map(missed, combinations([*range(4), *range(-5, 0)], size)))
    branching = Branching(hits, weights if unit else None)
    effort = Effort(math.inf, Budget(strategy=Strategy(interpreted_steps=steps)))
    found = branching.within(size, effort, least)
    assert len(found) <= size and missed(found) == least
    assert not least or branching.within(size, effort, least - 1) is None


@given(seed=st.integers(0, 10**6), slack=st.integers(-1, 3), scale=st.sampled_from([0, 0.5, 1]))
def test_the_frontier_finds_the_least_size_in_any_order_with_any_weights(seed, slack, scale):
    chance = np.random.RandomState(seed)
    hits = np.array(sparse(seed, chance.choice([8, 30, 50]), 14, chance.choice([2, 3])), bool)
    least = reference.zero_teaching(hits.astype(int).tolist())
    duals = relaxation(hits, Budget())[1] * scale + (scale == 0.5) * chance.rand(len(hits))
    found = frontier.least_size(hits, duals, least + slack, Effort(math.inf, Budget()))
    assert found == min(least, least + slack)


@pytest.mark.parametrize(("side", "least"), [(9, 20), (10, 24), (11, 29)])
def test_the_frontier_of_a_shuffled_grid_gives_its_published_domination_number(side, least):
    chance, hits = np.random.RandomState(side), b.load(f"grid:{side}").ranks == 1
    hits = hits[chance.permutation(side**2)][:, chance.permutation(side**2)]
    ordered, effort = hits[:, frontier.narrow_order(hits, Budget())], Effort(math.inf, Budget())
    assert frontier.least_size(ordered, relaxation(hits, Budget())[1], least + 1, effort) == least


def test_the_frontier_counts_past_a_byte_and_gives_up_when_too_wide():
    path = sum(np.eye(900, k=k, dtype=int) for k in (-1, 0, 1)) > 0
    assert frontier.least_size(path, np.zeros(900), 900, Effort(math.inf, Budget())) == 300
    with pytest.raises(Undecided):
        frontier.least_size(np.ones((60, 3), bool), np.zeros(60), 3, Effort(math.inf, Budget()))


def test_compiled_local_search_takes_the_same_steps_as_the_interpreted():
    hits = b.load("steiner:3").ranks == 1
    searches = [LocalSearch(hits, list(range(27))) for _ in range(2)]
    for search, steps in zip(searches, (0, math.inf), strict=True):
        search.run(100_000, 0, Budget(strategy=Strategy(interpreted_steps=steps)))
    assert (searches[0].cover, searches[0].work) == (searches[1].cover, searches[1].work)
    assert hits[:, searches[0].cover].any(axis=1).all() and len(searches[0].cover) == 18


@pytest.mark.parametrize(
    ("family", "is_local"), [("grid:9", True), ("steiner:3", False), ("hypercube:7", False)]
)
def test_being_local_does_not_depend_on_the_order(family, is_local):
    hits = b.load(family).ranks == 1
    for seed in range(10):
        rows, columns = (random.Random(seed + size).sample(range(size), size) for size in hits.shape)
        assert routes.is_local(hits[np.ix_(rows, columns)], Strategy()) == is_local
