"""What a verdict says about the table, about what was checked, and about why a bound holds."""

import json
import os
import re
from fractions import Fraction

import pytest

import banditdim as b
from banditdim.instances.function_class import ranked_table
from tests.forcing import forced, hints
from tests.solver.verify.test_proofs import BY_LPS

SUM = re.compile(r"(\d+(?: \+ \d+)+) = (\d+)")
COMPARISON = re.compile(r"(?<![\w·/.|≈−-])(-?\d+(?:/\d+)?) ([<>≤≥]) (-?\d+(?:/\d+)?)(?![\d/·])")
HOLDS = {"<": Fraction.__lt__, ">": Fraction.__gt__, "≤": Fraction.__le__, "≥": Fraction.__ge__}


def test_the_verdict_names_the_table_and_each_option(run, tmp_path):
    (tmp_path / "t.csv").write_text("task,a,b,c\nu,1,2,0\nv,2,1,0\nw,2,1,0\n")
    done = run("compute t.csv -m max-queries --minimize --resolution 100 --exclude-arm c --json")
    (tmp_path / "r.json").write_text(done.out)
    assert run("verify r.json").out.splitlines() == [
        "t.csv:",
        "  table: the file t.csv, 3 functions (2 distinct) × 2 arms, lower is better",
        f"  sha256: {done.json['instance']['sha256']}",
        '  reading options: exclude_arm ["c"], minimize true, resolution "100"',
        "  max-queries: both bounds checked (value 2, at epsilon 0, resolution 100)",
    ]


def test_a_file_does_not_pass_for_the_family_whose_name_it_has(run, tmp_path):
    (tmp_path / "true.json").write_text(run("compute steiner:3 -m maximin-volume --json").out)
    assert "the family steiner:3" in run("verify true.json").out
    (tmp_path / "steiner:3").write_text("1,0\n0,1\n")
    (tmp_path / "r.json").write_text(run("compute steiner:3 --format csv -m zero-teaching --json").out)
    done = run("verify r.json --strict")
    assert done.status == 0 and done.out.startswith("./steiner:3:\n  table: the file ./steiner:3,")
    assert "family" not in done.out and run("verify true.json").status != 0


def test_the_heading_is_the_table_that_was_read_and_not_the_one_that_is_claimed(run, tmp_path):
    document = run("compute needle:2 -m zero-teaching --json").json
    document["instance"]["source"] = "steiner:3"
    (tmp_path / "r.json").write_text(json.dumps(document))
    assert run("verify r.json").status == 1
    out = run("verify r.json --instance needle:2").out
    assert out.startswith("needle:2:") and 'not checked: that this table is "steiner:3"' in out


def test_a_document_cannot_make_the_checker_wait_on_a_pipe(run, tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    document = run("compute needle:2 -m zero-teaching --json").json
    document["instance"]["source"] = "pipe.csv"
    (tmp_path / "r.json").write_text(json.dumps(document))
    assert run("verify r.json").refuses("--instance")


def test_verify_takes_what_each_function_returns():
    source = "linear:3"
    results = b.compute(source, ["portfolio", "haystack"], certify=True)
    assert [check.measure for check in b.verify(results, strict=True).checks] == ["portfolio", "haystack"]
    assert b.verify(list(results.values()), strict=True)
    assert b.verify(b.sweep(source, certify=True), strict=True)
    assert b.verify(b.choose(source, size=2, folds=2), strict=False)
    assert b.verify(b.hunt("portfolio <= 1", arms=2), strict=True)
    assert b.verify(b.compute([[1, 0], [0, 1]], "portfolio"), [[1, 0], [0, 1]], strict=False)


@pytest.mark.parametrize("junk", [7, None, {1, 2}, {"results": object()}, [], {}, ""])
def test_what_is_no_result_is_an_input_error(junk):
    with pytest.raises(b.InputError):
        b.verify(junk, strict=False)


def test_a_hunt_is_checked_on_its_own_table_even_if_another_is_given():
    found = b.hunt("portfolio <= 1", arms=2)
    assert b.verify(found, found.counterexample, strict=False) and not b.verify(
        found, "needle:3", strict=False
    )


def test_a_hunt_with_nothing_to_check_says_so_and_is_not_strict():
    found = b.hunt(lambda table: len(table.functions) < 2, arms=2)
    assert "could not be checked" in str(b.verify(found, strict=False)) and not b.verify(found, strict=True)


def test_what_is_taken_on_trust_is_listed():
    told = str(b.verify(b.choose("needle:4", epsilon=0, coverage=0.75, folds=2), strict=False))
    assert "coverage 3/4" in told and "not checked: that each fold's arms were chosen without" in told
    document = json.loads(b.randomized_query_complexity("needle:3", epsilon=0.5, time_limit=0).to_json())
    result = document["results"][0]
    result.update(witness={"arms": ["x1", "x2", "x3"]}, refutations={"lower": [{"rule": "count"}]})
    result.update(lower="1", upper="3", value=None, status="bounded")
    result["proof"]["lower"] = "search"
    assert "not checked: the steps for the lower bound" in str(b.verify(document, strict=False))
    assert not b.verify(document, strict=True)


def explained():
    for source in ("steiner:2", "warmuth", "mastermind:2,3"):
        results = b.compute(source, "all", epsilon="1/4", delta="1/5", gamma="1/10", horizon=2, certify=True)
        yield from (str(b.verify(result, strict=True, explain=True)) for result in results.values())
    for name, table in [
        ("zero-teaching", "grid:5"),
        ("haystack", hints(1, 14, 6)),
        ("max-queries", hints(2, 30, 9)),
    ]:
        yield str(b.verify(forced(name, table, BY_LPS, certify=True), table, strict=True, explain=True))


def test_each_sum_and_inequality_that_is_told_is_true_and_steps_are_in_reading_order():
    comparisons = 0
    for told in explained():
        for terms, total in SUM.findall(told):
            assert sum(map(int, terms.split(" + "))) == int(total), told
        for left, sign, right in COMPARISON.findall(told):
            assert HOLDS[sign](Fraction(left), Fraction(right)), (left, sign, right, told)
            comparisons += 1
        steps = re.findall(r"Step (\d+)(?: \(case \d+ of step (\d+)\))?", told)
        assert [int(number) for number, _ in steps] == list(range(1, len(steps) + 1))
        assert all(int(parent or 0) < int(number) for number, parent in steps)
    assert comparisons > 300


def test_a_count_is_told_with_its_numbers():
    """Each point of the Fano plane is on 3 of its 7 lines."""
    lines = [[int((point - start) % 7 in (0, 1, 3)) for point in range(7)] for start in range(7)]
    document = json.loads(b.zero_teaching(lines).to_json())
    result = document["results"][0]
    result.update(witness={"arms": result["witness"]["arms"]}, refutations={"lower": [{"rule": "count"}]})
    assert "the best 2 serve at most 3 + 3 = 6 < 7" in str(
        b.verify(document, lines, explain=True, strict=False)
    )


def test_it_is_told_why_no_tree_beats_a_prior():
    """Against three equally likely needles, one pull and an answer miss the third."""
    told = str(b.verify(b.randomized_query_complexity("needle:3", epsilon="1/4"), explain=True, strict=False))
    assert "against the prior [f1 1/3, f2 1/3, f3 1/3], each tree of 1 pull" in told
    assert (
        "To pull x1 first loses at least 1/3" in told and "1/3 > 1/4" in told and "mixture of trees" in told
    )


def test_a_large_proof_is_counted_and_names_stay_text():
    assert "too many to tell" in str(
        b.verify(b.zero_teaching("steiner:3", certify=True), explain=True, strict=False)
    )
    table = b.FunctionClass(ranked_table(b.load("steiner:2")).ranks, arms=[f"\x1b[2J{i}" for i in range(9)])
    told = str(b.verify(b.zero_teaching(table, certify=True), table, explain=True, strict=False))
    assert "Step" in told and "\\x1b[2J0" in told and "\x1b" not in told


def test_a_false_value_with_no_proof_fails_and_the_verdict_says_how_to_get_one(run, tmp_path):
    document = run("compute steiner:2 -m zero-teaching --json").json
    document["results"][0].update(value="9", lower="9", upper="9")
    document["results"][0]["witness"]["arms"] = [f"x{arm}" for arm in range(1, 10)]
    (tmp_path / "r.json").write_text(json.dumps(document))
    done = run("verify r.json")
    assert done.status == 1 and "compute it again with --certify" in done.out and "pass --partial" in done.out
    assert "certify=True" in str(verdict := b.verify(document)) and not verdict
    assert run("verify r.json --partial").status == 0


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-8-sig"])
def test_a_result_that_a_shell_encoded_is_read(run, tmp_path, encoding):
    (tmp_path / "r.json").write_text(run("compute needle:3 -m portfolio --json").out, encoding)
    assert run("verify r.json").status == 0
