import random
import subprocess
import sys
import threading
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.solver.search.budget import Budget, OutOfTime
from banditdim.solver.search.strategy import Strategy
from banditdim.solver.symmetry import symmetries
from tests import reference
from tests.forcing import assert_finds, hints, sparse

EAGER = Strategy(before_symmetry=0, symmetric_rows=0, brief_branching=0, branching_sets=0, counted_nodes=0)


def closed(rows, seed):
    """The rows with their images under a rotation of most arms, in a shuffled order."""
    chance, turning = random.Random(seed), len(rows[0]) - seed % 2
    rows = [[*row[by:turning], *row[:by], *row[turning:]] for row in rows for by in range(turning)]
    order, rows = chance.sample(range(len(rows[0])), len(rows[0])), reference.distinct(rows)
    return [[row[arm] for arm in order] for row in chance.sample(rows, len(rows))]


@given(st.integers(0, 10**6), st.booleans())
def test_the_orbits_are_those_of_all_permutations(seed, is_closed):
    rows = hints(seed, 3, 5, 0.4)
    cells = np.array(closed(rows, seed) if is_closed else rows)
    every = [p for p in permutations(range(5)) if sorted(cells[:, p].tolist()) == sorted(cells.tolist())]
    group = symmetries(cells, Budget())
    assert set(map(tuple, group.generators.tolist())) <= set(every)
    assert group.orbits.tolist() == np.min(every, axis=0).tolist()


def test_a_guess_from_the_rare_values_is_checked_on_the_rest():
    """The rare values are symmetric. The common ones are regular, but not symmetric."""
    chance = np.random.RandomState(0)
    square = (chance.permutation(40)[:, None] + chance.permutation(40)) % 40 % 3
    rare = np.vstack([np.roll([3, 4, 5, *[0] * 37], by) for by in range(40)])
    cells = np.vstack([square, rare])
    for images in symmetries(cells, Budget()).generators:
        assert sorted(cells[:, images].tolist()) == sorted(cells.tolist())
    assert not symmetries(rare, Budget()).orbits.any() and symmetries(cells, Budget()).orbits.any()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "name", ["zero-teaching", "max-queries", "query-complexity", "membership-queries", "haystack", "teaching"]
)
def test_values_found_through_orbits_are_those_of_the_definitions(name, seed):
    starts = (
        sparse(seed, 4, 12, 3) if name == "zero-teaching" else hints(seed, 2 if name == "haystack" else 4, 6)
    )
    rows = closed(starts, seed)
    assert_finds(getattr(reference, name.replace("-", "_"))(rows), name, rows, EAGER)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["star", "eluder", "disagreement", "dec"])
def test_one_row_stands_for_its_orbit(name, seed):
    rows = closed([[min(cell, 1) for cell in row] for row in hints(seed, 3, 5)], seed)
    parameters = {"gamma": 1} if name == "dec" else {}
    assert_finds(getattr(reference, name)(rows, **parameters), name, rows, EAGER, **parameters)


def test_a_shuffled_copy_is_proved_by_symmetry_too():
    table, chance = b.load("mastermind:2,9"), np.random.RandomState(0)
    shuffled = ranked_table(table).ranks[chance.permutation(81)][:, chance.permutation(81)]
    result = assert_finds(b.max_queries(table).value, "max-queries", shuffled, Strategy())
    assert any("symmetries" in step for step in result.refutations["lower"])


def test_a_stop_breaks_off_the_search_for_symmetries():
    """BLISS needs minutes for the symmetric group on so many points. The next search gets a new worker."""
    small = np.eye(3, dtype=bool)
    assert symmetries(small, Budget())
    stop = threading.Event()
    threading.Timer(1.5, stop.set).start()
    with pytest.raises(OutOfTime):
        symmetries(np.eye(6000, dtype=bool), Budget(stop=stop))
    assert not symmetries(small, Budget()).orbits.any()


def test_threads_and_forked_processes_each_find_symmetries():
    program = """
import multiprocessing, concurrent.futures, numpy as np
from banditdim.solver.search.budget import Budget
from banditdim.solver.symmetry import symmetries
def orbits(size): return len(set(symmetries(np.eye(size, dtype=bool), Budget()).orbits))
print(list(concurrent.futures.ThreadPoolExecutor(4).map(orbits, range(2, 10))), orbits(5))
with multiprocessing.get_context("fork").Pool(2) as pool: print(pool.map(orbits, [3, 4]), orbits(6))
"""
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", program], capture_output=True, text=True, timeout=90
    )
    assert (done.stdout, done.stderr) == (f"{[1] * 8} 1\n[1, 1] 1\n", "")
