"""Panels and keys, on tables with unknown and variable cells, classes, priors and costs."""

import json
import random
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import highspy
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, forced, reaching

SEEDS = st.integers(0, 10**6)
LAZY = Strategy(first_groups=2, groups_in_a_turn=1, listed_group_cells=200)


def made_up(seed, rows=8, arms=5, has_sets=True, has_classes=True):
    """A table as it is read, with its cells as sets and its classes."""
    chance = random.Random(seed)
    texts = ["a", "a", "b", "b", "c"][: chance.choice([4, 5])] + ["?", "a/b", "c / a"] * has_sets
    cells = [chance.choices(texts, k=arms) for _ in range(rows)]
    classes = chance.choices("uvw", k=rows) if has_classes else None
    cells[-1] = cells[0] if has_classes else cells[-1]
    kept = {(tuple(row), own): None for row, own in zip(cells, classes or [None] * rows, strict=True)}
    cells, classes = [list(row) for row, _ in kept], classes and [own for _, own in kept]

    sets = [[frozenset(text.replace(" ", "").split("/")) - {"?"} for text in row] for row in cells]
    labels = [frozenset().union(*column) or frozenset("?") for column in zip(*sets, strict=True)]
    sets = [[own or labels[x] for x, own in enumerate(row)] for row in sets]
    written = [[*row, classes[f]] for f, row in enumerate(cells)] if classes else cells
    table = b.load(written, labels=True, unknown="?", either="/", classes=arms + 1 if classes else None)
    return table, sets, classes


@given(SEEDS, st.booleans(), st.booleans(), st.sampled_from([Strategy(), LAZY]))
def test_keys_panels_and_teaching_sets_equal_their_definitions(seed, has_sets, has_classes, strategy):
    table, cells, classes = made_up(seed, has_sets=has_sets, has_classes=has_classes)
    assert_finds(reference.key_depth(cells, classes), "membership-queries", table, strategy)
    assert_finds(reference.test_cover(cells, classes=classes), "test-cover", table, strategy)
    assert_finds(reference.key_teaching(cells, classes), "teaching", table, strategy)
    for hurried in b.compute(table, "all", time_limit=0).values():
        assert b.verify(hurried, table, strict=False)


@pytest.mark.parametrize("interpreted_steps", [0, 10**12])
def test_a_key_that_needs_a_search_equals_its_definition(interpreted_steps):
    with reaching("engines.tree.keys.KeySearch.refutation"):
        for seed in range(6):
            table, cells, classes = made_up(seed, 22, 8, has_sets=seed % 3 > 0, has_classes=seed % 2 == 0)
            if classes or seed % 3:
                strategy = Strategy(interpreted_steps=interpreted_steps, recent_hard_sets=4)
                assert_finds(reference.key_depth(cells, classes), "membership-queries", table, strategy)


def test_a_key_search_that_runs_out_of_room_forgets_and_stays_right():
    table, _, _ = made_up(1, 70, 20, has_classes=False)
    with reaching("engines.tree.keys.KeySearch._keep_sets_in_use"):
        found = forced("membership-queries", table, Strategy(cache_bytes=0))
    assert found.value == b.membership_queries(table).value
    assert b.verify(found, table, strict=False)


def test_the_bounds_on_a_table_that_is_too_large_to_compare_are_true():
    with reaching("engines.cover.panels._PanelSearch._list_around"):
        for seed in range(20):
            table, cells, classes = made_up(seed, 10, 6, has_classes=seed % 2 == 0)
            found = forced("test-cover", table, Strategy(compared_cells=0))
            assert found.value == reference.test_cover(cells, classes=classes)
            assert b.verify(found, table, strict=False)


def test_a_key_that_grows_too_large_leaves_a_panel_as_its_first_bound():
    table, cells, classes = made_up(3, 12, 6)
    with reaching("engines.tree.keys.search_panel"):
        assert_finds(reference.key_depth(cells, classes), "membership-queries", table, Strategy(key_nodes=1))


@given(SEEDS, st.booleans(), st.sampled_from([None, "uniform", {"f1": 3, "f2": 1}]))
def test_mean_costs_and_cheapest_panels_equal_their_definitions(seed, has_classes, prior):
    table, cells, classes = made_up(seed, 5, 4, has_sets=False, has_classes=has_classes)
    costs = random.Random(seed).choices([0, 1, 1, Fraction(5, 2), 7], k=4)
    named = dict(zip(table.arms, costs, strict=True))
    if isinstance(prior, dict) and len(cells) < 2:
        prior = None
    mean = b.expected_membership_queries(table, prior=prior, costs=named, certify=True)
    assert mean.value == reference.expected_membership_queries(cells, prior, costs, classes)
    assert b.verify(mean, table, explain=True)
    panel = b.test_cover(table, costs=named, certify=True)
    assert panel.value == reference.test_cover(cells, costs, classes) and b.verify(panel, table, strict=False)


def test_the_least_mean_of_a_larger_table_is_proved_by_steps():
    table, cells, classes = made_up(2, 24, 9, has_sets=False)
    found = b.expected_membership_queries(table, prior="uniform", certify=True)
    assert found.is_optimal and found.refutations["lower"] and b.verify(found, table, explain=True)
    assert found.value <= reference.key_depth(cells, classes)


@pytest.mark.parametrize(("cube", "dimension"), [(3, 3), (4, 4), (5, 4), (6, 5)])
def test_the_panel_of_a_cube_is_its_published_metric_dimension(cube, dimension):
    assert_finds(dimension, "test-cover", f"linear:{cube}", Strategy(first_groups=20))


@given(SEEDS)
def test_pulls_that_are_fixed_in_advance_are_found_lazily_too(seed):
    chance = random.Random(seed)
    rows = reference.distinct([chance.choices([0, 1, 2, 2], k=6) for _ in range(9)])
    assert_finds(reference.nonadaptive_query_complexity(rows), "nonadaptive-query-complexity", rows, LAZY)


@pytest.mark.parametrize("measure", ["test-cover", "nonadaptive-query-complexity"])
@pytest.mark.parametrize("source", ["linear:3", "random:9,6,2,4", "anchored:2,1"])
def test_an_exported_panel_has_the_same_optimum(measure, source, tmp_path):
    b.export(source, measure, tmp_path / "m.lp")
    solver = highspy.Highs()
    solver.silent()
    solver.readModel(str(tmp_path / "m.lp"))
    solver.run()
    assert round(solver.getInfo().objective_function_value) == b.compute(source, measure)[measure].value


MOSSES = "moss,leaf,stem\nash,flat,red\nbog,NA,red\ncap,curled,red/green\ndew,curled,green\nelm,flat,red\n"
SETS = ("--labels", "--unknown", "NA", "--either", "/")


def test_rows_that_no_arm_tells_apart_are_listed_and_a_leaf_names_them_all(run):
    Path("m.csv").write_text(MOSSES)
    found = b.membership_queries(b.load("m.csv", labels=True, unknown="NA", either="/"))
    assert found.inseparable == (("ash", "bog"), ("ash", "elm"), ("bog", "cap"), ("cap", "dew"))
    leaves = {node.functions for _, _, node in found.witness.tree.walk() if node.arm is None}
    assert ("ash", "bog", "elm") in leaves
    shown = run("compute m.csv -m membership-queries", *SETS).out
    assert "it is ash or bog or elm" in shown and "no arm tells apart: ash and bog, ash and elm" in shown
    b.draw(found, "key.dot")
    assert "it is ash or bog or elm" in Path("key.dot").read_text()


def test_the_hash_covers_sets_and_classes_and_is_unchanged_without_them():
    rows = [["a", "?", "u"], ["b", "c", "v"]]
    hashes = [
        b.load(rows, labels=True, **options).sha256 for options in ({}, {"unknown": "?"}, {"classes": 3})
    ]
    assert (
        len(set(hashes)) == 3 and b.load(rows, labels=True, unknown="absent", either="/").sha256 == hashes[0]
    )
    assert b.load([[*rows[0][:2], "v"], rows[1]], labels=True, classes=3).sha256 != hashes[2]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("id,kind,p,q\nr1,oak,y,n\nr2,oak,y,y\nr3,elm,n,y\n", "--classes kind"),
        ("kind,p,q\noak,y,n\noak,y,y\nelm,n,y\n", "--classes kind"),
        ("r1,y,n,oak\nr2,y,y,oak\nr3,n,y,elm\n", "--no-header --classes 4"),
        ("y,oak,n\ny,oak,y\nn,elm,y\n", "--no-header --no-row-names --classes 2"),
        ("test,r1,r2,r3\nkind,oak,oak,elm\np,y,y,n\nq,n,y,y\n", "--transpose --classes kind"),
        ("id,p1,p2,kind\nr1,y,n,oak\nr2,y,y,OAK\nr3,n,y,elm\n", "--classes kind --columns p* --ignore-case"),
    ],
)
def test_classes_are_read_wherever_they_stand(run, text, flags):
    Path("t.csv").write_text(text)
    done = run(f"compute t.csv --labels {flags} -m membership-queries --json")
    document = json.loads(done.out)
    leaves = document["results"][0]["witness"]["tree"]["replies"]
    assert document["instance"]["arms"] == 2 and (leaves["y"]["classes"], leaves["n"]["classes"]) == (
        ["oak"],
        ["elm"],
    )
    assert b.verify(done.out)


def test_a_frame_has_classes_and_unknown_cells_too():
    frame = pd.DataFrame(
        {"id": [*"xyz"], "p": ["y", "?", "n"], "q": ["y", "y", "n"], "kind": ["oak", "oak", "elm"]}
    )
    assert b.test_cover(b.load(frame, labels=True, unknown="?", classes="kind")).witness.arms == ("q",)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("m.csv --labels -m test-cover", '--unknown "NA"'),
        ("m.csv --unknown NA -m test-cover", "--unknown is for a table of labels"),
        ("m.csv --labels --unknown NA --classes colour -m test-cover", '--classes column "colour"'),
        ("m.csv --labels --unknown NA --classes leaf -m test-cover", 'there is no class for "bog"'),
        ("m.csv --labels --unknown NA -m star", "star does not take --unknown"),
        (
            "m.csv --labels --unknown NA -m expected-membership-queries",
            "a mean needs the chance of each label",
        ),
        ("m.csv --labels --unknown NA -m test-cover --costs negative.csv", 'the cost of "stem" is negative'),
        ("m.csv --labels --unknown NA -m test-cover --costs short.csv", "there is no cost for stem"),
        ("m.csv --labels --unknown NA -m teaching --costs short.csv", "teaching does not take --costs"),
        ("cases.csv --labels --classes kind -m test-cover", "differ only in their case"),
    ],
)
def test_what_has_no_meaning_is_refused_with_its_cause(run, line, words):
    Path("m.csv").write_text(MOSSES)
    Path("negative.csv").write_text("leaf,1\nstem,-2\n")
    Path("short.csv").write_text("arm,cost\nleaf,1\n")
    Path("cases.csv").write_text("id,kind,p\nr1,Oak,y\nr2,oak,n\n")
    done = run(f"compute {line}")
    assert done.status == 2 and words in done.err


def test_a_batch_computes_again_when_the_costs_change(run):
    for cost, value in ((1, "2"), (5, "6")):
        Path("c.csv").write_text(f"x1,{cost}\nx2,1\n")
        run("batch thresholds:2 -m test-cover --costs c.csv -o r.jsonl")
        assert value in [
            json.loads(line)["results"][0]["value"] for line in Path("r.jsonl").read_text().splitlines()
        ]


@given(SEEDS, st.integers(1, 3))
def test_a_size_with_a_tolerance_serves_the_most_tasks(seed, size):
    chance = random.Random(seed)
    rows = [chance.choices(range(6), k=6) for _ in range(10)]
    good = reference.good(rows, epsilon=1)
    most = max(sum(bool(own.intersection(arms)) for own in good) for arms in combinations(range(6), size))
    choice = b.choose(rows, size=size, epsilon=1, folds=2)
    assert (choice.covered, choice.size, choice.is_optimal) == (most, size, True)
    assert b.verify(choice, rows, strict=False)
