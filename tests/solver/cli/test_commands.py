import os
import signal
import subprocess
import sys

import pytest

from banditdim.instances.families.named import FAMILIES
from banditdim.solver.learners.registry import LEARNERS
from banditdim.solver.measures.registry import MEASURES
from tests.running import COMMAND, processes_in, wait_for


def test_json_has_the_documented_form(run):
    document = run("compute needle:2 -m zero-teaching --json").json
    assert len(document["instance"].pop("sha256")) == 64 and document["results"][0].pop("seconds") >= 0
    assert document == {
        "format": 1,
        "instance": {"source": "needle:2", "functions": 2, "distinct_functions": 2, "arms": 2, "options": {}},
        "results": [
            {
                "measure": "zero-teaching",
                "parameters": {},
                "status": "optimal",
                "value": "2",
                "lower": "2",
                "upper": "2",
                "proof": {"lower": "certificate", "upper": "certificate"},
                "witness": {"arms": ["x1", "x2"], "function_weights": {"f1": "1", "f2": "1"}},
            }
        ],
    }


def test_all_lists_the_measures_that_do_not_apply_with_the_reason(run):
    table, _, skipped = run("compute signpost:3 -m all").out.partition("These do not apply")
    assert "Classical" in table and "eluder" in table and "vc is for 0/1 tables" in skipped


@pytest.mark.parametrize(
    ("command", "names"), [("measures", MEASURES), ("families", FAMILIES), ("simulate --help", LEARNERS)]
)
def test_the_lists_are_whole(run, command, names):
    listed = "".join(run(command).out.split())
    assert all(name in listed for name in names)


@pytest.mark.parametrize(
    "command",
    [
        "compute -m portfolio -m max-queries",
        "choose --size 2",
        "sweep",
        "simulate --learner greedy-max --trace",
    ],
)
def test_names_cannot_steer_the_terminal_and_are_shortened_only_in_text(run, tmp_path, command):
    names = ["\x1b[2J[red]a[/red]" + "-" * 300, "[/b]"]
    (tmp_path / "t.csv").write_text(f"task,{names[0]},{names[1]}\nu,1,0\nv,0.5,1\n")
    verb, _, flags = command.partition(" ")
    done = run(f"{verb} t.csv {flags}")
    assert done.status == 0 and "\x1b" not in done.out and "[red]" in done.out and "-" * 300 not in done.out
    assert "-" * 300 in run(f"{verb} t.csv {flags} --json").out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("compute nothing.csv", "no such file"),
        ("compute .", "folder"),
        ("compute needle:3 -m portfolo", '"portfolio"'),
        ("compute needle:3 --epsilon x", "--epsilon"),
        ("compute needle:3 --time-limit -1", "--time-limit"),
        ("compute needle:3 --solver gurobi", "highs"),
        ("compute needle:3 --frobnicate", "--frobnicate"),
    ],
)
def test_bad_input_exits_2_with_its_cause(run, line, words):
    assert run(line).refuses(words)


def test_a_fresh_command_knows_every_measure():
    done = subprocess.run([*COMMAND, "measures"], capture_output=True, text=True)
    assert set(MEASURES) <= set(done.stdout.split())


def test_standard_input_is_a_source():
    done = subprocess.run(
        [*COMMAND, "compute", "-", "-m", "portfolio"], input=b"1,0\n0,1\n", capture_output=True
    )
    assert b"portfolio = 2" in done.stdout


@pytest.mark.parametrize(
    ("line", "absent"), [("--help", "numpy"), ("compute address:3", "pulp numba matplotlib rich flint")]
)
def test_a_small_command_imports_nothing_heavy(line, absent):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *line.split()], capture_output=True, text=True
    )
    imported = {each.rpartition("|")[2].strip() for each in done.stderr.splitlines()}
    assert "click" in imported and not imported & set(absent.split())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("number", "send", "family"),
    [
        (signal.SIGINT, os.killpg, "grid:22"),
        (signal.SIGTERM, os.kill, "grid:21"),
        (signal.SIGINT, os.kill, "grid:20"),
    ],
)
def test_a_signal_prints_the_bounds_and_leaves_nothing_behind(tmp_path, number, send, family):
    words = f"compute {family} -m zero-teaching --time-limit 600".split()
    process = subprocess.Popen(
        [*COMMAND, *words],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        wait_for(lambda: processes_in(tmp_path))
        send(process.pid, number)
        out = process.communicate(timeout=90)[0]
    finally:
        process.kill()
    assert process.returncode == 128 + number and b"zero-teaching is between" in out
    assert not processes_in(tmp_path) and not list(tmp_path.iterdir())


def test_all_skips_a_measure_that_is_past_its_limit_and_says_so(run, monkeypatch):
    monkeypatch.setattr("banditdim.solver.measures.queries.CELL_LIMIT", 8)
    done = run("compute needle:3 -m all")
    assert done.status == 0 and "covering-number compares all pairs of functions" in done.out
    assert run("compute needle:3 -m covering-number").refuses("at most 2 of them")
