import pytest

from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, sparse

NAMES = ["vc", "littlestone", "teaching", "recursive-teaching", "extended-teaching", "star", "eluder"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("seed", range(3))
def test_each_dimension_agrees_with_its_definition_with_and_without_memory(name, seed):
    rows = sparse(seed, 20, 6, 2) + sparse(seed, 12, 6, 3 + seed) + sparse(seed, 8 * seed, 6, 1)
    truth = getattr(reference, name.replace("-", "_"))(reference.distinct(rows))
    for strategy in (Strategy(), Strategy(cache_bytes=500, brief_branching=0, first_effort=1000)):
        assert_finds(truth, name, rows, strategy)
