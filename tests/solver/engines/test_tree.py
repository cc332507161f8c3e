import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.formulations.problems import Adversary, Decision, Goal
from banditdim.instances.function_class import ranked_table
from banditdim.solver.engines.adversary.search import search_adversary
from banditdim.solver.engines.tree.bounds import counting_bound
from banditdim.solver.engines.tree.builder import Builder
from banditdim.solver.engines.tree.depth_limited import DepthLimited
from banditdim.solver.engines.tree.orbits import TreeSearch
from banditdim.solver.engines.tree.partitions import SETTLED, split
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, hints, reaching, served_by_many
from tests.tables import tables

TRUTH = {Goal.PULL: reference.max_queries, Goal.NAME: reference.query_complexity}
TRUTH[Goal.IDENTIFY] = reference.membership_queries
STRATEGIES = {
    "compiled": Strategy(interpreted_steps=0),
    "interpreted": Strategy(interpreted_steps=math.inf),
    "tiny cache": Strategy(interpreted_steps=0, cache_bytes=400),
    "narrow": Strategy(interpreted_steps=0, first_beam_width=1, first_effort=2000, adversary_cover_cells=0),
}


def assert_depth_is_least(rows, goal, *strategies, truth=None):
    ranks = ranked_table(b.load(rows)).ranks
    truth = TRUTH[goal](rows) if truth is None else truth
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
    rows = hints(seed, 40, 8, 0.1 + seed / 10)
    truth = getattr(reference, name.replace("-", "_"))(rows)
    for route in ("compiled", "narrow"):
        assert_finds(truth, name, rows, STRATEGIES[route])


@pytest.mark.parametrize("goal", Goal)
@pytest.mark.parametrize("seed", range(3))
def test_hard_sets_hold_where_an_arm_is_good_for_many_rows(goal, seed):
    assert_depth_is_least(served_by_many(seed, 30 + 15 * seed, 10), goal, *STRATEGIES.values())


@pytest.mark.parametrize("goal", Goal)
@pytest.mark.parametrize("seed", range(2))
def test_comparing_rows_across_many_arms_gives_the_same_depth(goal, seed):
    """Copies of the arms change no depth, and fill more than one block."""
    rows = served_by_many(seed, 40, 9) if seed else hints(seed, 45, 9)
    wide = np.repeat(rows, 70, axis=1).tolist()
    assert_depth_is_least(wide, goal, STRATEGIES["compiled"], truth=TRUTH[goal](rows))


@pytest.mark.parametrize("name", ["max-queries", "query-complexity", "membership-queries"])
def test_the_hard_sets_are_the_proof(name):
    rules = set()
    for seed in range(6):
        rows = hints(seed, 50, 12, 0.25)
        truth = getattr(reference, name.replace("-", "_"))(rows)
        result = assert_finds(truth, name, rows, Strategy(interpreted_steps=0, adversary_cover_cells=0))
        rules |= {step["rule"] for step in result.refutations.get("lower", ()) if "sets" in step}
    assert rules == {"hard-sets"}


@pytest.mark.parametrize("family", ["bulls:2,7", "subsets:7,3", "mastermind:2,6"])
def test_a_part_inherits_the_symmetries_that_fix_its_pull(family):
    truth = reference.max_queries(ranked_table(b.load(family)).ranks.tolist())
    with reaching("symmetry.PermutationGroup.stabiliser"):
        assert_finds(truth, "max-queries", family, Strategy(before_symmetry=0, first_beam_width=10**6))


def test_a_good_tree_bounds_the_haystack():
    """The greedy tree takes 7 pulls, and the best takes 5."""
    with reaching("engines.adversary.all_arms.shallower_trees"):
        table = b.load("unimodal:12")
        problem = Adversary(
            ranked_table(table).ranks == ranked_table(table).ranks.max(), ranked_table(table).replies
        )
        answers = search_adversary(
            problem, Budget(strategy=Strategy(cells_before_a_tree=0, small_haystack=0))
        )
        assert next(answer for answer in answers if answer.upper <= 5).tree.depth == 5


@pytest.mark.parametrize("rows", [1, 2, 8, 9, 30])
@pytest.mark.parametrize("kinds", [3, 200])
def test_each_way_of_splitting_counts_the_parts(rows, kinds):
    codes = np.random.default_rng(rows).integers(kinds, size=(rows, 40))
    splits = split(codes, Budget())
    for arm, column in enumerate(codes.T.tolist()):
        sizes = Counter(code for code in column if code != SETTLED).values()
        assert splits.largest[arm] == max(sizes, default=0)
        assert splits.parts[arm] == len(sizes)
        assert splits.squares[arm] == sum(size**2 for size in sizes)


def test_a_proof_lists_no_hard_set_where_counting_suffices():
    """Two pulls with two replies each cannot tell eight rows apart."""
    replies = np.array([[(row >> (arm % 3)) & 1 for arm in range(12)] for row in range(8)])
    problem = Decision(Goal.IDENTIFY, replies, np.zeros(replies.shape, bool))
    budget = Budget()
    search = DepthLimited(Builder(problem, budget), deepest=3)
    effort = Effort(math.inf, budget)
    half = np.arange(4, dtype=np.int32)
    assert search.first_pull(half, 1, 12, effort) is None  # This leaves a hard set for the next search.
    assert search.first_pull(np.arange(8, dtype=np.int32), 2, 12, effort) is None
    assert search.used_at_root() == []
