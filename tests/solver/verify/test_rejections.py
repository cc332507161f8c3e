import copy
import json
from fractions import Fraction

import pytest

import banditdim as b
from banditdim.solver.measures.registry import MEASURES
from tests.running import taken_by


def document_of(name, source="warmuth"):
    epsilon = 0.25 * ("exact" in MEASURES[name].refuses)
    given = taken_by(name, {"epsilon": epsilon, "delta": 0.25, "gamma": 0.1})
    return json.loads(b.compute(source, name, **given)[name].to_json())


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("side", ["lower", "upper"])
def test_a_certificate_is_rejected_for_a_bound_that_is_too_good(name, side):
    document = document_of(name)
    assert b.verify(document, strict=False)
    entry = document["results"][0]
    false = str(Fraction(entry[side]) + (1 if side == "lower" else -1))
    entry.update(value=false, lower=false, upper=false, proof=entry["proof"] | {side: "certificate"})
    assert not b.verify(document, strict=False)


def first_leaf(tree):
    return first_leaf(next(iter(tree["replies"].values()))) if tree.get("replies") else tree


@pytest.mark.parametrize(
    ("name", "source", "spoil"),
    [
        ("portfolio", "needle:3", lambda w: w["arms"].pop()),
        ("portfolio", "needle:3", lambda w: w.update(arms=["x1", "x1", "x2"])),
        ("portfolio", "needle:3", lambda w: w.update(arms=["x1", "x2", "nothing"])),
        ("portfolio", "needle:3", lambda w: w["function_weights"].pop("f1")),
        ("portfolio", "needle:3", lambda w: w.update(arms=7)),
        ("level-set-volume", "needle:2", lambda w: w.update(arm_weights={"x1": "1", "x2": "1"})),
        ("level-set-volume", "needle:2", lambda w: w.update(function_weights={"f1": "2", "f2": "-1"})),
        ("level-set-teaching", "staircase:3", lambda w: w["levels"].pop()),
        ("haystack", "needle:3", lambda w: w.update(functions=["f1", "f1", "f2"])),
        ("max-queries", "signpost:3", lambda w: w["tree"]["replies"].popitem()),
        ("max-queries", "signpost:3", lambda w: first_leaf(w["tree"]).update(arm="x1")),
        ("query-complexity", "signpost:3", lambda w: first_leaf(w["tree"]).update(answer="x1")),
        ("membership-queries", "signpost:3", lambda w: first_leaf(w["tree"]).update(function="f3")),
        ("randomized-zero-teaching", "needle:4", lambda w: w["sets"][0].update(arms=w["sets"][1]["arms"])),
        ("vc", "intervals:4", lambda w: w["arms"].pop()),
        ("eluder", "thresholds:4", lambda w: w["arms"].reverse()),
        ("teaching", "warmuth", lambda w: w["teaching_sets"].pop()),
    ],
)
def test_a_false_witness_is_rejected(name, source, spoil):
    document = document_of(name, source)
    spoil(document["results"][0]["witness"])
    assert not b.verify(document, strict=False)


def test_a_bound_by_search_is_reported_as_unchecked():
    assert b.verify(b.zero_teaching("steiner:2"), strict=False).checks[0].unchecked == ("lower",)


def test_a_status_must_fit_its_bounds():
    document = document_of("portfolio")
    for change in ({"status": "bounded"}, {"value": "2"}, {"lower": "1"}):
        changed = copy.deepcopy(document)
        changed["results"][0].update(change)
        assert not b.verify(changed, strict=False)


def test_the_command_follows_a_moved_table_and_rejects_a_changed_one(run, tmp_path):
    (table := tmp_path / "t.csv").write_text("task,a,b\nu,1,2\nv,2,1\n")
    (tmp_path / "r.json").write_text(run("compute t.csv --minimize --json").out)
    assert run("verify r.json --partial").status == 0
    moved = table.rename(tmp_path / "moved.csv")
    assert run("verify r.json").refuses("--instance")
    assert run("verify r.json --partial --instance moved.csv").status == 0
    moved.write_text("task,a,b\nu,1,2\nv,3,1\n")
    done = run("verify r.json --partial --instance moved.csv")
    assert done.status == 1 and "hash" in done.out


@pytest.mark.parametrize(
    ("text", "words"),
    [('{"format": 1, "inst', "truncated"), ('{"format": 2}', "format"), ("[]", "not a result")],
)
def test_what_is_not_a_result_is_refused(run, tmp_path, text, words):
    (tmp_path / "r.json").write_text(text)
    assert run("verify r.json").refuses(words)
