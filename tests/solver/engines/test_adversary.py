from dataclasses import replace
from fractions import Fraction
from itertools import combinations, count, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from banditdim.solver.engines.adversary import packing
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, forced, hints, reaching, sparse

NODES = pytest.mark.parametrize("nodes", [0, 1500])
ON_DECIDED_ARMS = Strategy(full_lps_at_first=0, full_lp_share=0, greedy_haystack_cells=0)
SEARCH = "engines.adversary.decided_arms.Refutation"


@NODES
@given(seed=st.integers(0, 10**6), k=st.integers(1, 3), needed=st.integers(1, 8))
def test_a_packing_is_largest_by_branching_and_by_the_ilp(nodes, seed, k, needed):
    settles = np.array(sparse(seed, 11, 8, 3), dtype=bool)
    most = next(n for n in count() if all(sum(some).max() > k for some in combinations(settles * 1, n + 1)))
    found = packing.largest(settles, k, needed, Budget(strategy=Strategy(packing_nodes=nodes)))
    assert len(found) == (most if most >= needed else 0)
    assert settles[found].sum(axis=0).max() <= k


def test_haystack_agrees_with_enumeration_where_it_must_branch():
    with reaching("engines.adversary.replies.Replies.branches"):
        for seed in range(4):
            rows, strategy = hints(seed, 11, 7), Strategy(small_haystack=0)
            assert_finds(reference.haystack(rows), "haystack", rows, strategy)
            assert_finds(reference.upper_haystack(rows, 0.5), "upper-haystack", rows, strategy, epsilon=0.5)


def haystack_by_an_ilp(rows):
    """From the definition, for tables that are too large to enumerate: ask for a better ratio until there is
    none.
    """
    import highspy

    best = Fraction(1)
    while True:
        model = highspy.Highs()
        model.silent()
        taken, k = model.addBinaries(len(rows)), model.addIntegral(1, len(rows))
        for arm in range(len(rows[0])):
            given = {reply: model.addBinary() for reply in {row[arm] for row in rows}}
            model.addConstr(sum(given.values()) >= 1)
            for reply, is_given in given.items():
                settled = (
                    taken[f] for f, row in enumerate(rows) if row[arm] in (max(row),) or row[arm] != reply
                )
                model.addConstr(sum(settled) - k + len(rows) * is_given <= len(rows))
        model.addConstr(best.denominator * sum(taken) - best.numerator * k >= 1)
        model.run()
        if model.getModelStatus().name == "kInfeasible":
            return best
        best = Fraction(round(sum(model.vals(taken))), round(model.val(k)))


@pytest.mark.parametrize(("seed", "share"), list(product(range(2), [0.2, 0.35])))
def test_haystack_agrees_with_a_direct_model_on_larger_tables(seed, share):
    rows = hints(seed, 32, 8, share)
    truth = haystack_by_an_ilp(rows)
    assert_finds(truth, "haystack", rows, Strategy(small_haystack=0))
    assert_finds(truth, "haystack", rows, ON_DECIDED_ARMS)


@NODES
def test_haystack_agrees_with_a_direct_model_where_it_needs_a_largest_packing(nodes):
    rows = sparse(1, 20, 12, 3)
    with reaching("engines.adversary.packing.largest"):
        assert_finds(haystack_by_an_ilp(rows), "haystack", rows, Strategy(packing_nodes=nodes))


def with_few_values(seed, rows, arms, values):
    cells = np.random.RandomState(seed).randint(values, size=(rows, arms))
    return [list(row) for row in dict.fromkeys(map(tuple, cells.tolist()))]


@given(
    seed=st.integers(0, 10**6), arms=st.integers(1, 7), values=st.integers(3, 5), epsilon=st.integers(0, 1)
)
def test_the_search_on_decided_arms_agrees_with_enumeration(seed, arms, values, epsilon):
    rows = with_few_values(seed, 9, arms, values)
    assert_finds(
        reference.haystack(rows, epsilon=epsilon), "haystack", rows, ON_DECIDED_ARMS, epsilon=epsilon
    )
    width = Fraction(epsilon, 2)
    assert_finds(
        reference.upper_haystack(rows, width), "upper-haystack", rows, ON_DECIDED_ARMS, epsilon=width
    )


@pytest.mark.parametrize("interpreted_steps", [0, 10**12])
def test_the_search_on_decided_arms_branches_on_rows_where_no_arm_is_overloaded(interpreted_steps):
    strategy = replace(ON_DECIDED_ARMS, interpreted_steps=interpreted_steps)
    for seed in (2, 5, 26):
        rows = reference.distinct(
            [
                [2 if cell else place % 2 * (arm == 0) for arm, cell in enumerate(row)]
                for place, row in enumerate(sparse(seed, 12, 9, 3))
            ]
        )
        with reaching(f"{SEARCH}._by_row"):
            assert_finds(reference.haystack(rows), "haystack", rows, strategy)


def symmetric(seed):
    """All the turns of two rows, or all the orders of one."""
    chance = np.random.RandomState(seed)
    if seed % 3 == 0:
        return [
            list(row) for row in set(permutations([3, *chance.permutation([1, 1, seed % 2 * 2]).tolist()]))
        ]
    starts = [[3, *chance.randint(3, size=5).tolist()] for _ in range(2)]
    return [
        list(row) for row in {tuple(start[turn:] + start[:turn]) for start in starts for turn in range(6)}
    ]


def test_bans_on_orbits_lose_no_haystack_of_a_symmetric_table():
    has_used_symmetries = False
    for seed in range(9):
        rows = symmetric(seed)
        result = assert_finds(reference.haystack(rows), "haystack", rows, ON_DECIDED_ARMS)
        has_used_symmetries |= any("symmetries" in step for step in result.refutations["upper"])
    assert has_used_symmetries


@pytest.mark.parametrize("room", [2, 4, 6])
def test_arms_that_leave_a_full_lp_return_and_the_other_search_takes_over_if_all_are_tight(room):
    strategy = replace(ON_DECIDED_ARMS, arms_in_a_small_lp=room)
    with reaching("engines.adversary.small_programs.Basis.without_slack"):
        for seed in range(6):
            rows = hints(seed, 12, 9)
            assert_finds(reference.haystack(rows), "haystack", rows, strategy)


def test_each_rung_of_the_ladder_shows_as_an_upper_bound():
    seen = []
    forced("haystack", "random:60,20,4,1", ON_DECIDED_ARMS, progress=seen.append)
    assert [bounds.upper for bounds in seen if bounds.upper in (3, 4)][:2] == [4, 3]


def test_a_table_whose_replies_tell_nothing_is_left_to_the_search_on_all_arms():
    with reaching(f"{SEARCH}.of", is_expected=False):
        rows = sparse(1, 10, 8, 3)
        assert_finds(reference.haystack(rows), "haystack", rows, ON_DECIDED_ARMS)
