import numpy as np
import pytest

import banditdim
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, reaching, sparse
from tests.running import refused

NAMES = ["vc", "littlestone", "teaching", "recursive-teaching", "extended-teaching", "star", "eluder"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("seed", range(3))
def test_each_dimension_agrees_with_its_definition_with_and_without_memory(name, seed):
    rows = sparse(seed, 20, 6, 2) + sparse(seed, 12, 6, 3 + seed) + sparse(seed, 8 * seed, 6, 1)
    truth = getattr(reference, name.replace("-", "_"))(reference.distinct(rows))
    for strategy in (Strategy(), Strategy(cache_bytes=500, brief_branching=0, first_effort=1000)):
        assert_finds(truth, name, rows, strategy)


@pytest.mark.parametrize("seed", range(6))
def test_the_dimensions_at_a_scale_agree_with_enumeration_on_larger_tables(seed):
    chance = np.random.RandomState(seed)
    rows = reference.distinct(chance.randint([4, 30][seed % 2], size=(9, 8)).tolist())
    with reaching("engines.dimensions.scales._halves"):
        assert_finds(reference.epsilon_eluder(rows, 1), "epsilon-eluder", rows, Strategy(), epsilon=1)
    rows = reference.distinct(chance.randint(4, size=(24, 4)).tolist())
    epsilon = seed % 3 / 2
    assert_finds(reference.fat_shattering(rows, epsilon), "fat-shattering", rows, Strategy(), epsilon=epsilon)


@pytest.mark.parametrize("name", ["fat-shattering", "epsilon-eluder"])
def test_a_table_past_the_limit_of_a_dimension_at_a_scale_is_refused(name):
    with refused("past the limit"):
        banditdim.compute(np.arange(45_000).reshape(-1, 3), name)
