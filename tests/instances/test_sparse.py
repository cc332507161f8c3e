import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.engines.cover.reductions import reduce
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, sparse


def hypergraph(rows):
    lines = (" ".join(str(arm + 1) for arm, cell in enumerate(row) if cell) for row in rows)
    return f"p hs {len(rows[0])} {len(rows)}\n" + "\n".join(lines) + "\n"


def held_sparsely(source, patch):
    patch.setattr("banditdim.instances.table.incidence.DENSE_CELLS", 0)
    table = b.load(source)
    assert ranked_table(table).sparse is not None
    return table


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("strategy", [Strategy(), Strategy(large_columns=0)], ids=["small", "large"])
def test_a_sparse_table_has_the_values_of_the_definitions(seed, strategy, tmp_path, monkeypatch):
    rows = sparse(seed, 40, 12, 2 + seed % 2)
    (path := tmp_path / "t.hgr").write_text(hypergraph(rows))
    table = held_sparsely(path, monkeypatch)
    for name in [*(name for name, each in MEASURES.items() if each.is_sparse), "vc"]:
        assert_finds(getattr(reference, name.replace("-", "_"))(rows), name, table, strategy)
    assert b.portfolio(table, epsilon=1).value == 1


@pytest.mark.parametrize("source", ["grid:5", "hypercube:4", "repeats.hgr"])
def test_both_ways_of_holding_a_table_share_their_results(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "repeats.hgr").write_text("p hs 4 4\n1 2\n2 1 1\n3\n1 2\n")
    dense = b.load(source)
    result, table = b.zero_teaching(dense), held_sparsely(source, monkeypatch)
    assert (
        ranked_table(dense).sparse is None
        and table.functions == dense.functions
        and (ranked_table(table).ranks == ranked_table(dense).ranks).all()
    )
    assert table.sha256 == dense.sha256 and b.verify(result, table, strict=False)


def test_a_table_that_cannot_be_dense_says_which_measures_need_that(run, tmp_path):
    (tmp_path / "t.hgr").write_text("p hs 20000 20000\n" + "".join(f"{1 + n} 1\n" for n in range(20000)))
    assert run("compute t.hgr -m portfolio --json").json["results"][0]["value"] == "1"
    for line in ("compute t.hgr -m haystack", "choose t.hgr --size 2"):
        done = run(line)
        assert done.status == 2 and "needs the dense table" in done.err


def test_a_size_past_the_limits_is_refused(run, tmp_path):
    (tmp_path / "t.hgr").write_text("p hs 3000000 100\n" + "1\n" * 100)
    for source in ("t.hgr", "grid:3000", "hypercube:20"):
        done = run(f"compute {source} -m portfolio")
        assert done.status == 2 and "limit" in done.err


@given(st.integers(0, 10**6))
def test_reductions_keep_the_optimum_and_leave_nothing_to_reduce(seed):
    chance = np.random.RandomState(seed)
    hits = chance.rand(chance.randint(1, 16), 10) < 0.2
    hits[np.arange(len(hits)), chance.randint(10, size=len(hits))] = True
    found = reduce(Incidence(hits), Budget())
    blocks = [hits[np.ix_(block.rows, block.columns)] for block in found.blocks]
    values = [reference.zero_teaching(block.tolist()) for block in blocks]
    assert len(found.forced_columns) + sum(values) == reference.zero_teaching(hits.tolist())
    for lines in (*blocks, *(block.T for block in blocks)):
        assert (lines[:, None] <= lines).all(axis=2).sum() == len(lines)
