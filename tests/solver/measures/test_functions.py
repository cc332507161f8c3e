import dataclasses
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import networkx
import pytest

import banditdim as b
from tests.running import refused


def test_a_result_is_frozen_and_prints_its_bounds():
    result = b.portfolio("needle:3")
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.lower = 0
    assert repr(result) == "<Result: portfolio = 3, optimal>"
    hurried = b.zero_teaching("steiner:3", time_limit=0)
    assert hurried.value is None and not hurried.is_optimal and "between" in repr(hurried)


def test_a_stop_ends_the_search_with_true_bounds():
    stop, seen = threading.Event(), []

    def progress(bounds):
        seen.append(bounds)
        if bounds.lower >= 81:
            stop.set()

    result = b.zero_teaching("steiner:5", stop=stop, progress=progress, time_limit=None)
    assert 81 <= result.lower <= 198 <= result.upper
    assert all(one.lower <= two.lower and one.upper >= two.upper for one, two in pairwise(seen))
    assert b.verify(result, strict=False)


def test_the_library_is_silent_leaves_signals_alone_and_works_in_threads(capfd):
    before = signal.getsignal(signal.SIGINT)
    sources = [f"random:30,20,1,{seed}" for seed in range(4)]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(b.maximin_volume, sources))
    assert together == [b.maximin_volume(source) for source in sources]
    assert capfd.readouterr() == ("", "")
    assert signal.getsignal(signal.SIGINT) is before


def test_a_run_that_finishes_repeats_its_witness():
    assert b.zero_teaching("grid:9").witness == b.zero_teaching("grid:9").witness


def test_a_tree_converts_to_a_graph():
    graph = b.max_queries("signpost:3").witness.tree.to_networkx()
    assert networkx.is_arborescence(graph)
    assert {graph.nodes[leaf]["arm"] for leaf in graph[0]} == {"x2", "x3", "x4"}


def test_a_tree_deeper_than_the_stack_is_found_written_and_checked():
    result = b.max_queries("needle:1100")
    assert result.value == result.witness.tree.depth == 1100
    assert b.verify(result.to_json(), strict=False)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: b.zero_teaching([[0.5, 1]]), "level-set-teaching"),
        (lambda: b.vc([[0.5, 1]]), "--superlevel"),
        (lambda: b.portfolio([[1]], epsilon=-1), "--epsilon"),
        (lambda: b.portfolio([[1]], epsilon=float("nan")), "--epsilon"),
        (lambda: b.portfolio([[1]], relative=10), "0.1"),
        (lambda: b.portfolio([[1]], delta=0.1), "delta"),
        (lambda: b.randomized_zero_teaching([[1]], delta=1), "--delta"),
        (lambda: b.dec(b.load([[1, None]], missing="worst")), "every cell"),
        (lambda: b.query_complexity(b.load([[1]], resolution=1)), "--resolution"),
        (lambda: b.compute([[1]], "covering-number", relative=0.1), "--relative"),
        (lambda: b.portfolio([[1], [1, 2]]), "row 2"),
        (lambda: b.portfolio(None), "list of rows"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(call, words):
    with refused(words) as caught:
        call()
    assert isinstance(caught.value, ValueError)
