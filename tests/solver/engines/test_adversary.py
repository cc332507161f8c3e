from fractions import Fraction
from itertools import combinations, count, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from banditdim.solver.engines.adversary import packing
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, hints, reaching, sparse

NODES = pytest.mark.parametrize("nodes", [0, 1500])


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
            rows, strategy = hints(seed, 11, 7), Strategy()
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
    assert_finds(truth, "haystack", rows, Strategy())


@NODES
def test_haystack_agrees_with_a_direct_model_where_it_needs_a_largest_packing(nodes):
    rows = sparse(1, 20, 12, 3)
    with reaching("engines.adversary.packing.largest"):
        assert_finds(haystack_by_an_ilp(rows), "haystack", rows, Strategy(packing_nodes=nodes))
