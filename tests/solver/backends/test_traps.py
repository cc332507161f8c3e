"""The ways in which PuLP and CBC mislead. Where CBC's part depends on timing, a script plays it."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time

import numpy as np
import pytest

import banditdim as b
from banditdim.formulations.models import (
    Model,
    as_pulp,
    at_least,
    cover_model,
    game_model,
    relaxed_cover_model,
)
from banditdim.instances.function_class import ranked_table
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends import cbc, child
from banditdim.solver.backends.cores import proof_of_no_cover
from banditdim.solver.backends.highs import Program
from banditdim.solver.backends.running import solve, start_solver
from banditdim.solver.backends.solution import Ending
from banditdim.solver.search.budget import Budget, OutOfTime, Undecided
from tests.running import processes_in, wait_for

TRIANGLE = Incidence(np.array([[1, 1, 0], [0, 1, 1], [1, 0, 1]], dtype=bool))
VALUES = "".join(f"{i} {kind}{i} {value} 0\n" for kind, value in (("r", 1), ("x", 0.5)) for i in range(3))
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs shell scripts and /proc")


@pytest.fixture
def fake_cbc(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def install(script):
        (path := tmp_path / "cbc").write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        monkeypatch.setattr(cbc, "executable", lambda: str(path))

    yield install
    assert not list(scratch.iterdir()) and not processes_in(scratch)


def test_a_time_out_is_not_taken_for_an_optimum():
    hits = ranked_table(b.load("steiner:4")).ranks == 1
    solution = solve(cover_model(Incidence(hits)), Budget.start(1.5, "cbc"))
    assert solution.ending is Ending.STOPPED
    assert solution.bound <= 61


@posix
def test_the_values_of_an_lp_that_timed_out_are_never_used(fake_cbc):
    fake_cbc(f"printf 'Stopped on time - objective value 1\n{VALUES}' > solution")
    with pytest.raises(OutOfTime):
        solve(relaxed_cover_model(TRIANGLE), Budget.start(60, "cbc"))


@posix
def test_infeasible_is_not_believed_at_the_time_limit(fake_cbc):
    fake_cbc(f"trap '' INT; sleep 0.6; printf 'Infeasible - objective value 1\n{VALUES}' > solution")
    assert solve(cover_model(TRIANGLE), Budget.start(0.5, "cbc")).ending is Ending.STOPPED
    assert solve(cover_model(TRIANGLE), Budget.start(60, "cbc")).ending is Ending.INFEASIBLE


@posix
def test_preprocessing_is_off_and_no_warm_start_is_passed(fake_cbc, tmp_path):
    fake_cbc(f'echo "$@" > "{tmp_path}/words"; exec "{cbc.executable()}" "$@"')
    assert solve(cover_model(TRIANGLE), Budget.start(60, "cbc")).bound == 2
    words = (tmp_path / "words").read_text()
    assert "-preprocess off" in words and "mips" not in words and "-max" not in words


@posix
def test_a_solver_that_ignores_its_limit_is_killed_and_its_bound_read_from_the_log(fake_cbc):
    fake_cbc(
        "echo 'Cbc0010I After 9 nodes, 3 on tree, 2 best solution, best possible 1.5 (1 s)'; exec sleep 600"
    )
    solution = solve(cover_model(TRIANGLE), Budget.start(1, "cbc"))
    assert solution.ending is Ending.STOPPED and 1.49 < solution.bound <= 1.5


@posix
@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("kill -SEGV $$", "signal 11"),
        ("exit 3", "status 3"),
        ("true", "readable"),
        ("echo Optimal > solution", "readable"),
    ],
)
def test_a_solver_that_fails_costs_only_its_own_bounds(fake_cbc, run, script, words):
    fake_cbc(script)
    done = run("compute random:30,20,1,1 -m vc -m maximin-volume -m star --json")
    assert done.status == 1 and words in done.err and "--solver highs" in done.err and "pulp" not in done.err
    assert [result["status"] for result in json.loads(done.out)["results"]] == [
        "optimal",
        "bounded",
        "optimal",
    ]
    assert b.verify(done.out, strict=False)


@posix
def test_each_command_keeps_what_was_proved_before_a_solver_failed(fake_cbc, run, tmp_path):
    fake_cbc("kill -KILL $$")
    with pytest.raises(b.SolverError, match="signal 9") as failure:
        b.compute("random:30,20,1,1", ["maximin-volume", "vc"], solver="cbc")
    truth = b.maximin_volume("random:30,20,1,1", solver="highs").value
    volume, vc = failure.value.partial.values()
    assert volume.lower <= truth <= volume.upper and vc.is_optimal

    done = run("sweep random:30,20,1,1 -m level-set-volume --epsilon 0 1 --solver cbc --json")
    assert done.status == 1 and len(json.loads(done.out)["steps"]) == 2 and b.verify(done.out, strict=False)

    line = "batch random:30,20,1,1 -m maximin-volume -m vc --solver cbc -o out.jsonl"
    assert run(line).status == 1 and run("verify out.jsonl --partial").status == 0
    assert len(json.loads((tmp_path / "out.jsonl").read_text())["results"]) == 2
    assert "1 computed" in run(line).out  # The line is no answer yet.


@posix
def test_a_solver_does_not_outlive_a_command_that_is_killed(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    program = (
        "import banditdim; from banditdim.formulations import models, problems;"
        "from banditdim.solver.backends.running import solve; from "
        "banditdim.solver.search.budget import Budget;"
        "ones = banditdim.load('steiner:4').__array__() == 1;"
        "solve(models.cover_model(problems.Incidence(ones)), Budget())"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], env=os.environ | {"TMPDIR": str(scratch)}
    ) as parent:
        wait_for(lambda: processes_in(scratch))
        time.sleep(0.2)  # The guard starts just after the solver.
        parent.kill()
    wait_for(lambda: not processes_in(scratch) and not list(scratch.iterdir()))


def test_a_stop_reaches_the_interior_point_method():
    class StoppedOnceStarted(threading.Event):
        looks = 0

        def is_set(self):
            self.looks += 1
            return self.looks > 1

    model = relaxed_cover_model(Incidence(ranked_table(b.load("grid:12")).ranks == 1))
    with pytest.raises(OutOfTime):
        Program(model, is_interior=True).solve(Budget(stop=StoppedOnceStarted()))


@posix
def test_a_sat_proof_that_cannot_be_written_is_noticed():
    import resource

    rows = [(np.flatnonzero(row) + 1).tolist() for row in ranked_table(b.load("grid:6")).ranks]
    assert proof_of_no_cover(rows, 36, 9, 10_000, Budget()).clauses
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.warns(UserWarning, match="could not write its proof"), pytest.raises(Undecided):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            proof_of_no_cover(rows, 36, 9, 10_000, Budget())
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_missing_solver_is_named(monkeypatch):
    monkeypatch.setattr(cbc, "executable", lambda: "no-such-cbc")
    with pytest.raises(b.SolverError, match="CBC could not be started"):
        b.maximin_volume("random:30,20,1,1", solver="cbc")


def test_a_space_in_the_temporary_folder_does_no_harm(tmp_path, monkeypatch):
    (folder := tmp_path / "my files").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert solve(cover_model(TRIANGLE), Budget.start(60, "cbc")).bound == 2


def test_names_that_pulp_would_merge_stay_apart():
    rewards = ranked_table(b.load("random:30,20,1,1")).ranks
    named = b.FunctionClass(rewards, arms=[f"a{sign}b{i}" for i in range(10) for sign in "+-"])
    assert b.maximin_volume(named).value == b.maximin_volume(rewards, solver="highs").value


def test_models_minimise_and_repeat_no_variable_in_a_row():
    for model in (game_model(np.eye(3)), cover_model(TRIANGLE)):
        problem = as_pulp(model)
        assert problem.sense == 1
        assert sum(len(constraint) for constraint in problem.constraints()) == model.nonzeros


def test_building_a_model_stops_at_the_deadline():
    model = Model(np.ones(1), np.zeros(1), np.ones(1), 1, [at_least(1, (0, 1))])
    with pytest.raises(OutOfTime):
        as_pulp(model, Budget(time.monotonic()).check)


@posix
@pytest.mark.parametrize("solver", ["cbc", "highs"])
@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_solver_that_is_broken_off_still_gives_its_bound(monkeypatch, solver, is_stopped):
    monkeypatch.setattr(child, "GRACE_SECONDS", 60)
    stop = threading.Event()
    if is_stopped:
        threading.Timer(2.5, stop.set).start()
    budget = Budget.start(600 if is_stopped else 2.5, solver, stop)
    with start_solver(
        cover_model(Incidence(ranked_table(b.load("steiner:4")).ranks == 1)), budget, nodes=10**9
    ) as run:
        while (solution := run.poll()) is None:
            pass
    assert solution.ending is Ending.STOPPED and 26.9 < solution.bound <= 61


@pytest.mark.parametrize("status", ["kSolveError", "kMemoryLimit", "kUnknown", "kUnboundedOrInfeasible"])
def test_a_failure_of_highs_is_no_proof(monkeypatch, status):
    import highspy

    monkeypatch.setattr(highspy.Highs, "getModelStatus", lambda _: getattr(highspy.HighsModelStatus, status))
    with pytest.raises(b.SolverError, match=status[1:]):
        solve(cover_model(TRIANGLE), Budget.start(60, "highs"), cutoff=1.01)
