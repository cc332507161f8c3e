import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.running import COMMAND, wait_for

TABLE = "task,=a,b\nu,1,0\nv,0,1\n"


def lines(path="out.jsonl"):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def values(path="out.jsonl"):
    return sorted(
        (d["instance"]["source"], d["results"][0]["value"] if "results" in d else "error")
        for d in lines(path)
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_file_costs_one_line_and_the_rest_still_run(run, tmp_path, jobs):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/bad.csv").write_text("task,a\nu,\n")
    (tmp_path / "in/good.csv").write_text(TABLE)
    done = run(f"batch in needle:2..3 -m portfolio -o out.jsonl --csv out.csv --jobs {jobs}")
    assert done.status == 1 and "bad.csv" in done.err
    assert values() == [("in/bad.csv", "error"), ("in/good.csv", "2"), ("needle:2", "2"), ("needle:3", "3")]
    assert run("verify out.jsonl").status == 1
    checked = run("verify out.jsonl --partial")
    assert checked.status == 0 and "in/bad.csv:\n  no result to check: in/bad.csv, line 2" in checked.out
    with (tmp_path / "out.csv").open() as stream:
        assert [row["witness_arms"] for row in csv.DictReader(stream)][1] == "'=a | b"


def test_a_second_run_keeps_what_is_finished_and_drops_a_torn_line(run, tmp_path):
    run("batch needle:2..4 -m portfolio -o out.jsonl")
    whole = (tmp_path / "out.jsonl").read_text()
    (tmp_path / "out.jsonl").write_text(whole[:-40])
    assert "1 computed, 2 kept" in run("batch needle:2..4 needle:2 -m portfolio -o out.jsonl").out
    assert (tmp_path / "out.jsonl").read_text().splitlines()[:2] == whole.splitlines()[:2]
    assert values() == [(f"needle:{n}", str(n)) for n in (2, 3, 4)]


def test_a_changed_file_replaces_its_result_and_another_option_adds_one(run, tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    run("batch t.csv -m portfolio -o out.jsonl")
    run("batch t.csv -m portfolio -o out.jsonl --epsilon 1")
    assert values() == [("t.csv", "1"), ("t.csv", "2")]
    (tmp_path / "t.csv").write_text(TABLE.replace("1", "5"))
    assert "1 outdated line replaced" in run("batch t.csv -m portfolio -o out.jsonl --epsilon 1").out
    assert values() == [("t.csv", "2"), ("t.csv", "2")]


def test_another_measure_leaves_the_certified_results_in_both_files(run, tmp_path):
    run("batch needle:3..5 -m max-queries --certify -o out.jsonl --csv out.csv")
    before = (tmp_path / "out.jsonl").read_text()
    assert run("batch needle:3..5 -m portfolio -o out.jsonl --csv out.csv").status == 0
    assert (tmp_path / "out.jsonl").read_text().startswith(before) and len(lines()) == 6
    with (tmp_path / "out.csv").open() as stream:
        assert [row["measure"] for row in csv.DictReader(stream)] == ["max-queries"] * 3 + ["portfolio"] * 3


def test_a_failure_never_replaces_a_result(run, tmp_path):
    (table := tmp_path / "t.csv").write_text(TABLE)
    line = "batch t.csv -m portfolio -o out.jsonl"
    run(line)
    assert run(line, "--exclude-arm", "typo").status == 1
    table.rename(tmp_path / "moved.csv")
    assert run(line).status == 1 and values() == [("t.csv", "2"), ("t.csv", "error")]
    (tmp_path / "moved.csv").rename(table)
    assert "1 kept" in run(line).out and values() == [("t.csv", "2")]


def test_a_weaker_result_does_not_replace_a_stronger_one(run):
    line = "batch steiner:2 -m zero-teaching -o out.jsonl"
    run(line)
    run(line, "--certify", "--time-limit", 0)
    assert ("steiner:2", "5") in [(d["instance"]["source"], d["results"][0]["value"]) for d in lines()]
    run(line, "--certify")
    assert values() == [("steiner:2", "5")] and run("verify out.jsonl").status == 0


def test_a_bounded_result_is_computed_again_only_with_more_time(run):
    line = "batch steiner:2 -m zero-teaching -o out.jsonl --time-limit"
    run(line, 0)
    assert "1 kept" in run(line, 0).out and values() == [("steiner:2", None)]
    assert "1 computed" in run(line, 60).out and values() == [("steiner:2", "5")]
    assert "1 kept" in run(line, 600).out


@pytest.mark.parametrize("text", ["precious", TABLE, '{"format": 1, "rewards": [[1]]}\n'])
def test_a_file_that_is_not_its_own_is_never_overwritten(run, tmp_path, text):
    (tmp_path / "mine").write_text(text)
    assert run("batch needle:2 -o mine").refuses("left as it is")
    assert run("batch needle:2 -o out.jsonl --csv mine").refuses("left as it is")
    assert (tmp_path / "mine").read_text() == text


def test_a_manifest_has_its_own_options_and_checks_expected_values(run, tmp_path):
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/t.csv").write_text("task,a,b\nu,1,0\nv,2,1\nw,5,5.5\n")
    text = '[[instance]]\nsource = "t.csv"\nminimize = true\nepsilon = 0.5\nexpected = { portfolio = %d }\n'
    (tmp_path / "suite/m.toml").write_text(text % 1)
    assert run("batch --manifest suite/m.toml -o out.jsonl").status == 0
    (tmp_path / "suite/m.toml").write_text(text % 2)
    done = run("batch --manifest suite/m.toml -o out.jsonl")
    assert done.status == 1 and "portfolio is 1, but 2 was expected" in done.err
    (tmp_path / "suite/m.toml").write_text(text.replace("minimize", "minimise") % 1)
    assert run("batch --manifest suite/m.toml -o out.jsonl").refuses("instance 1", '"minimize"')


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_crashed_worker_costs_one_line(tmp_path):
    words = "batch steiner:5 needle:2..4 -m zero-teaching --jobs 2 --time-limit 600 -o out.jsonl"
    with subprocess.Popen([*COMMAND, *words.split()], cwd=tmp_path) as process:
        try:
            wait_for(lambda: (out := tmp_path / "out.jsonl").exists() and out.read_text().count("\n") == 3)
            for status in Path("/proc").glob("[0-9]*/status"):
                if status.exists() and f"PPid:\t{process.pid}\n" in status.read_text():
                    os.kill(int(status.parent.name), signal.SIGKILL)
            assert process.wait(90) == 1
        finally:
            process.terminate()
    assert values(tmp_path / "out.jsonl") == [
        *((f"needle:{n}", str(n)) for n in (2, 3, 4)),
        ("steiner:5", "error"),
    ]
