"""One graph in each format. Its table is its closed neighbourhoods."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

import banditdim as b
from banditdim.instances.function_class import ranked_table
from tests.running import refused
from tests.tables import cells

GRAPH = nx.relabel_nodes(nx.lollipop_graph(3, 3), lambda node: node + 1)
CLOSED = (nx.to_numpy_array(GRAPH) + np.eye(6)).tolist()


def edges(form):
    return "".join(form.format(*edge) + "\n" for edge in GRAPH.edges)


TEXTS = {
    "plain.edgelist": edges("{} {}"),
    "data.edgelist": "# made by a program\n" + edges("{} {} {{'weight': 1, 'kind': 2}}"),
    "commas.edges": "% sym\r\n" + edges("{},{},0.5\r"),
    "headed.edges": "source target\n" + edges("v{} v{}"),
    "spaces.edges": edges("town {}\ttown {}"),
    "g.col": "c a graph\np edge 6 6\n" + edges("e {} {}"),
    "twice.clq": "p col 6 12\nn 1 5\n" + edges("e {0} {1}\ne {1} {0}"),
}
WITH_FLAG = {
    "snap.txt": "# Nodes: 6\n# From\tTo\n" + edges("{}\t{}"),
    "headed.csv": "one,other,weight\n" + edges("{},{},2.5"),
    "doubles.csv": edges("{},{}.0"),
    "names.csv": edges("v{},v{}"),
    "bare.csv": "".join(",".join(map(str, row)) + "\n" for row in nx.to_numpy_array(GRAPH, dtype=int)),
    "pandas.csv": nx.to_pandas_adjacency(GRAPH).to_csv(),
    "unindexed.csv": nx.to_pandas_adjacency(GRAPH).to_csv(index=False),
    "shuffled.csv": nx.to_pandas_adjacency(GRAPH).iloc[:, ::-1].to_csv(),
    "g.mtx": "%%MatrixMarket matrix coordinate pattern symmetric\n6 6 6\n" + edges("{1} {0}"),
    "half.mtx": "%%MatrixMarket matrix coordinate real general\n6 6 6\n" + edges("{} {} -2.5"),
}


@pytest.mark.parametrize("name", [*TEXTS, *WITH_FLAG])
def test_each_file_gives_the_closed_neighbourhoods(name, tmp_path):
    (path := tmp_path / name).write_text((TEXTS | WITH_FLAG)[name], newline="")
    for flag in (True, False)[: 1 + (name in TEXTS)]:
        assert cells(b.load(path, graph=flag)) == cells(b.load(CLOSED))


@pytest.mark.parametrize(
    "form",
    [
        nx.to_scipy_sparse_array,
        nx.to_numpy_array,
        nx.to_pandas_adjacency,
        nx.to_pandas_edgelist,
        lambda g: [*g.edges],
    ],
)
def test_each_object_does_too(form):
    assert cells(b.load(form(GRAPH), graph=True)) == cells(b.load(GRAPH)) == cells(b.load(CLOSED))


def test_a_graph_and_a_sparse_matrix_stand_wherever_a_table_does():
    assert b.zero_teaching(nx.petersen_graph()).value == 3
    assert b.zero_teaching(scipy.sparse.eye_array(30_000)).value == 30_000
    assert cells(b.FunctionClass(scipy.sparse.coo_matrix([[0, 0.5], [2, 0]]))) == [[0, 0.5], [2, 0]]


def test_a_large_graph_stays_sparse(tmp_path):
    scipy.io.mmwrite(path := tmp_path / "g.mtx", scipy.sparse.eye_array(30_000, k=1) * 2.5)
    assert ranked_table(b.load(path, graph=True)).sparse.nonzeros == 3 * 30_000 - 2


def test_without_the_flag_a_matrix_is_a_table_and_a_pattern_is_a_question(tmp_path):
    (path := tmp_path / "g.mtx").write_text(WITH_FLAG["g.mtx"])
    with refused("--graph"):
        b.load(path)
    assert cells(b.load(path, as_is=True)) == nx.to_numpy_array(GRAPH).tolist()


def test_three_weighted_edges_are_not_a_square_matrix(tmp_path):
    pd.DataFrame([[1, 2, 5], [2, 3, 5], [3, 4, 5]], columns=[*"uvw"]).to_excel(
        path := tmp_path / "g.xlsx", index=False
    )
    assert b.load(path, graph=True).arms == ("1", "2", "3", "4")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("g.edges", "1 2\n3\n", "line 2: an edge is two"),
        ("g.edges", "a b\nc d\n", "--header or --no-header"),
        ("g.edges", "# nothing\n", "no edges"),
        ("g.col", "p edge 4 3\ne 1 2\n", "truncated"),
        ("g.col", "p edge 3 1\ne 1 4\n", "between 1 and 3"),
        ("g.col", "p edge 3000000 1\n", "past the limit"),
        ("g.mtx", WITH_FLAG["g.mtx"][:-4], "truncated"),
        ("g.mtx", "%%MatrixMarket matrix array real general\n90000 90000\n", "past the limit"),
        ("g.csv", "0,1,1,0\n1,0,0,0\n", "as many rows as columns"),
    ],
)
def test_a_broken_graph_is_refused_with_its_cause(name, text, words, tmp_path):
    (path := tmp_path / name).write_text(text)
    with refused(words):
        b.load(path, graph=True)
