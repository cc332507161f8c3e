import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.formulations.problems import Decision, Goal
from banditdim.solver.engines.tree.bounds import counting_bound
from banditdim.solver.engines.tree.builder import Builder
from banditdim.solver.engines.tree.orbits import TreeSearch
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, hints
from tests.tables import tables

TRUTH = {Goal.PULL: reference.max_queries, Goal.NAME: reference.query_complexity}
TRUTH[Goal.IDENTIFY] = reference.membership_queries
STRATEGIES = {
    "compiled": Strategy(interpreted_steps=0),
    "interpreted": Strategy(interpreted_steps=math.inf),
    "tiny cache": Strategy(interpreted_steps=0, cache_bytes=400),
    "narrow": Strategy(interpreted_steps=0, first_width=1, first_effort=2000, adversary_cover_cells=0),
}


def assert_depth_is_least(rows, goal, *strategies):
    ranks, truth = b.load(rows).ranks, TRUTH[goal](rows)
    good = (ranks == ranks.max(axis=1, keepdims=True)) & (goal is not Goal.IDENTIFY)
    for strategy in strategies:
        budget = Budget(strategy=strategy)
        builder = Builder(Decision(goal, ranks, good), budget)
        assert counting_bound(builder) <= truth
        # Each order leaves other bounds in the cache.
        for depths in ((truth - 1, truth, truth + 1), (truth, truth - 1)):
            search = TreeSearch(builder, truth + 1)
            for depth in depths:
                tree = search.within(depth, Effort(math.inf, budget))
                assert tree is None if depth < truth else truth <= tree.depth <= depth


@pytest.mark.parametrize("goal", Goal)
def test_counting_goes_by_the_best_arm(goal):
    """One arm tells all rows apart, one is good for most, and one is of no use."""
    told = [[row, 0, *(9 * (row == arm) for arm in range(9))] for row in range(9)]
    served = [[row % 2, 0, 9 * (row < 8), *(9 * (row == arm) for arm in range(9))] for row in range(9)]
    for rows in (told, served):
        assert_depth_is_least(rows, goal, STRATEGIES["interpreted"])


@pytest.mark.parametrize("goal", Goal)
@pytest.mark.parametrize("seed", range(6))
def test_the_search_alone_finds_a_tree_just_where_there_is_one(goal, seed):
    rows = hints(seed, 30 + 6 * seed, 8 + seed % 3, 0.2 + seed % 2 / 5)
    assert_depth_is_least(rows, goal, *STRATEGIES.values())


@given(tables(rows=18, arms=7), st.sampled_from(Goal), st.sampled_from(sorted(STRATEGIES)))
def test_it_does_so_on_any_small_table(rows, goal, route):
    assert_depth_is_least(reference.distinct(rows), goal, STRATEGIES[route])


@pytest.mark.parametrize("seed", range(40))
def test_a_failure_among_the_first_arms_is_no_proof(seed):
    """Each arm has two replies and no hint is good, so the most even first pull is often the wrong one."""
    rows = reference.distinct(np.random.RandomState(seed).randint(2, size=(30, 11)).tolist())
    assert_depth_is_least(rows, Goal.IDENTIFY, STRATEGIES["narrow"])


@pytest.mark.parametrize("name", ["max-queries", "query-complexity", "adaptive-level-set-teaching"])
@pytest.mark.parametrize("seed", range(4))
def test_the_whole_engine_agrees_with_the_definition(name, seed):
    rows = hints(seed, 50, 9, 0.1 + seed / 10)
    truth = getattr(reference, name.replace("-", "_"))(rows)
    for route in ("compiled", "narrow"):
        assert_finds(truth, name, rows, STRATEGIES[route])
