import logging
import math
import random
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.engines.cover import frontier, structure
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.greedy import greedy_columns
from banditdim.solver.engines.cover.local_search import LocalSearch
from banditdim.solver.engines.cover.pairs import PairSearch
from banditdim.solver.engines.cover.relaxation import relaxation
from banditdim.solver.engines.cover.stages import QUICK_STAGES, SLOW_STAGES
from banditdim.solver.search.budget import Budget, Effort, Undecided
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, reaching, sparse

NAMES = {stage.name for stage in (*QUICK_STAGES, *SLOW_STAGES)}


def only(*stages, **thresholds):
    return Strategy(skipped_stages=frozenset(NAMES - set(stages)), **thresholds)


SOLVER_ALONE = only("solver", raced_local_search=0, maxsat_row=0)
# Each route's strategy, and what the log must show of it.
ROUTES = {
    "plain cbc": (SOLVER_ALONE, ["cbc starts, without cuts", "solver leaves a gap of 0"]),
    "cbc": (replace(SOLVER_ALONE, plain_work=0), ["cbc starts, with cuts", "solver leaves a gap of 0"]),
    "highs": (SOLVER_ALONE, ["highs starts", "solver leaves a gap of 0"]),
    "maxsat": (
        replace(SOLVER_ALONE, plain_work=0, maxsat_row=99),
        ["MaxSAT starts", "solver leaves a gap of 0"],
    ),
    "lazy rows": (replace(SOLVER_ALONE, model_nonzeros=60), ["takes more rows", "solver leaves a gap of 0"]),
    "race": (only("solver", raced_local_search=10**6), ["solver leaves a gap of 0"]),
    "brief maxsat": (only("brief MaxSAT", local_steps=0), ["brief MaxSAT leaves a gap of 0"]),
    "brief branching": (
        only("brief branching", brief_branching=10**9),
        ["brief branching leaves a gap of 0"],
    ),
    "branching": (only("branching"), ["branching leaves a gap of 0"]),
    "frontier": (only("frontier", frontier_rows=55, local_steps=0), ["frontier leaves a gap of 0"]),
    "orbits": (only("orbits", orbit_size=1), ["orbits leaves a gap of 0"]),
    "no row dominance": (Strategy(row_comparisons=0), ["relaxation leaves"]),
}
FORMS = pytest.mark.parametrize("steps", [0, math.inf], ids=["compiled", "interpreted"])


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("seed", range(3))
def test_each_route_proves_the_least_cover(route, seed, caplog):
    rows = sparse(seed, 50, 14, 3)
    strategy, traces = ROUTES[route]
    solver = "highs" if route == "highs" else "cbc"
    with caplog.at_level(logging.DEBUG, "banditdim"):
        result = assert_finds(reference.zero_teaching(rows), "zero-teaching", rows, strategy, solver=solver)
    assert "lower" in result.refutations
    assert all(trace in caplog.text for trace in traces), caplog.text


def test_local_search_wins_the_race_when_it_meets_the_lower_bound(caplog):
    """Crosses tile a torus of side 10, which meets the LP's bound. The greedy cover does not find that."""
    cells = np.random.RandomState(0).permutation(list(product(range(10), repeat=2)))
    offsets = np.abs(cells[:, None] - cells)
    rows = np.minimum(offsets, 10 - offsets).sum(axis=2) <= 1
    with caplog.at_level(logging.DEBUG, "banditdim"):
        assert_finds(20, "zero-teaching", rows, only("relaxation", "solver"))
    assert "local search wins" in caplog.text


@pytest.mark.parametrize("route", ["plain cbc", "branching", "no row dominance"])
@pytest.mark.parametrize("seed", range(4))
def test_components_and_forced_arms_add_up(route, seed):
    blocks = [sparse(seed, 24, 9, 2), sparse(seed, 20, 11, 3), [[1, 0], [1, 1]]]
    rows = np.zeros((46, 22), int)
    rows[:24, :9], rows[24:44, 9:20], rows[44:, 20:] = blocks
    with reaching("engines.cover.search.Component") as components:
        assert_finds(sum(map(reference.zero_teaching, blocks)), "zero-teaching", rows, ROUTES[route][0])
    assert components.call_count >= 2


@given(seed=st.integers(0, 10**6), max_uncovered=st.integers(0, 3), width=st.sampled_from([12, 1500]))
def test_each_greedy_column_hits_the_most_new_rows(seed, max_uncovered, width):
    cells = np.array(sparse(seed, 60, width, width // 12 + 1), bool)
    is_uncovered = np.ones(60, bool)
    for column in greedy_columns(Incidence(cells), max_uncovered=max_uncovered):
        gains = cells[is_uncovered].sum(axis=0)
        assert is_uncovered.sum() > max_uncovered and gains[column] == gains.max()
        is_uncovered &= ~cells[:, column]
    assert is_uncovered.sum() <= max_uncovered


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


def graph(seed, vertices, density):
    """A row for each edge."""
    chance = np.random.RandomState(seed)
    edges = [pair for pair in combinations(range(vertices), 2) if chance.rand() < density] or [(0, 1)]
    return np.array([[vertex in edge for vertex in range(vertices)] for edge in edges])


def independence_number(hits):
    """A vertex is left out, or else its neighbours are."""
    around = [set(np.flatnonzero(hits[column].any(axis=0))) for column in hits.T]

    def largest(free):
        if not free:
            return 0
        vertex, *others = free
        without_neighbours = [other for other in others if other not in around[vertex]]
        return max(largest(others), 1 + largest(without_neighbours))

    return largest(range(hits.shape[1]))


@FORMS
@given(
    seed=st.integers(0, 10**6),
    shape=st.sampled_from([(9, 0.3), (18, 0.2), (24, 0.3), (30, 0.5), (70, 0.8)]),
    slack=st.sampled_from([0, 1, 2, 70]),
)
def test_the_search_on_pairs_comes_down_to_the_least_cover(steps, seed, shape, slack):
    hits = graph(seed, *shape)
    least = hits.shape[1] - independence_number(hits)
    size = min(least + slack, hits.shape[1])
    search = PairSearch(Incidence(hits), size)
    effort = Effort(math.inf, Budget(strategy=Strategy(interpreted_steps=steps)))
    while (cover := search.smaller(effort)) is not None:
        assert len(cover) < size and hits[:, cover].any(axis=1).all()
        size = len(cover)
    assert size == least


@pytest.mark.parametrize("local_steps", [0, 99], ids=["local", "not local"])
@pytest.mark.parametrize("seed", range(3))
def test_the_stage_for_pairs_proves_the_least_cover_of_a_graph(seed, local_steps, caplog):
    hits = graph(seed, 26, 0.35)
    strategy = only("pairs", long_local_search=0, local_steps=local_steps)
    with caplog.at_level(logging.DEBUG, "banditdim"), reaching("engines.cover.pairs.PairSearch.smaller"):
        assert_finds(26 - independence_number(hits), "zero-teaching", hits, strategy)
    assert "pairs leaves a gap of 0" in caplog.text


def test_a_cover_with_longer_rows_is_not_taken_for_a_graph():
    rows = [*sparse(0, 60, 16, 2), *sparse(1, 20, 16, 3)]
    with reaching("engines.cover.pairs.PairSearch.smaller", is_expected=False):
        assert_finds(reference.zero_teaching(rows), "zero-teaching", rows, only("pairs", "branching"))


@given(seed=st.integers(0, 10**6), slack=st.integers(-1, 3), scale=st.sampled_from([0, 0.5, 1]))
def test_the_frontier_finds_the_least_size_in_any_order_with_any_weights(seed, slack, scale):
    chance = np.random.RandomState(seed)
    rows = sparse(seed, chance.choice([8, 30, 50]), 14, chance.choice([2, 3]))
    hits = Incidence(np.array(rows, bool))
    least = reference.zero_teaching(rows)
    duals = relaxation(hits, Budget())[1] * scale + (scale == 0.5) * chance.rand(hits.count)
    found = frontier.least_size(hits, duals, least + slack, Effort(math.inf, Budget()))
    assert found == min(least, least + slack)


@pytest.mark.parametrize(("side", "least"), [(9, 20), (10, 24), (11, 29)])
def test_the_frontier_of_a_shuffled_grid_gives_its_published_domination_number(side, least):
    chance, hits = np.random.RandomState(side), ranked_table(b.load(f"grid:{side}")).ranks == 1
    hits = Incidence(hits[chance.permutation(side**2)][:, chance.permutation(side**2)])
    ordered, effort = hits.with_columns(frontier.narrow_order(hits, Budget())), Effort(math.inf, Budget())
    assert frontier.least_size(ordered, relaxation(hits, Budget())[1], least + 1, effort) == least


def test_the_frontier_counts_past_a_byte_and_gives_up_when_too_wide():
    path = sum(np.eye(900, k=k, dtype=int) for k in (-1, 0, 1)) > 0
    assert frontier.least_size(Incidence(path), np.zeros(900), 900, Effort(math.inf, Budget())) == 300
    with pytest.raises(Undecided):
        frontier.least_size(Incidence(np.ones((60, 3), bool)), np.zeros(60), 3, Effort(math.inf, Budget()))


def test_compiled_local_search_takes_the_same_steps_as_the_interpreted():
    hits = ranked_table(b.load("steiner:3")).ranks == 1
    searches = [LocalSearch(Incidence(hits), list(range(27))) for _ in range(2)]
    for search, steps in zip(searches, (0, math.inf), strict=True):
        search.run(100_000, 0, Budget(strategy=Strategy(interpreted_steps=steps)))
    assert (searches[0].cover, searches[0].work) == (searches[1].cover, searches[1].work)
    assert hits[:, searches[0].cover].any(axis=1).all() and len(searches[0].cover) == 18


@pytest.mark.parametrize(
    ("family", "is_local"), [("grid:9", True), ("steiner:3", False), ("hypercube:7", False)]
)
def test_being_local_does_not_depend_on_the_order(family, is_local):
    hits = ranked_table(b.load(family)).ranks == 1
    for seed in range(10):
        rows, columns = (random.Random(seed + size).sample(range(size), size) for size in hits.shape)
        assert structure.is_local(Incidence(hits[np.ix_(rows, columns)]), Strategy()) == is_local
