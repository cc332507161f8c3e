"""The ways in which PuLP and CBC mislead. Where CBC's part depends on timing, a script plays it."""

import sys
import tempfile
import threading
import time

import numpy as np
import pytest

import banditdim as b
from banditdim.formulations.models import Model, as_pulp, cover_model, game_model, row
from banditdim.formulations.problems import Cover
from banditdim.solver.backends import cbc, child
from banditdim.solver.backends.solution import Ending
from banditdim.solver.backends.solving import solve, solving
from banditdim.solver.search.budget import Budget, OutOfTime
from tests.running import processes_in

TRIANGLE = Cover(np.array([[1, 1, 0], [0, 1, 1], [1, 0, 1]], dtype=bool))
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
    hits = b.load("steiner:4").ranks == 1
    solution = solve(cover_model(Cover(hits)), Budget.start(1.5, "cbc"))
    assert solution.ending is Ending.STOPPED
    assert solution.bound <= 61


@posix
def test_the_values_of_an_lp_that_timed_out_are_never_used(fake_cbc):
    fake_cbc(f"printf 'Stopped on time - objective value 1\n{VALUES}' > solution")
    with pytest.raises(OutOfTime):
        solve(cover_model(TRIANGLE, integral=False), Budget.start(60, "cbc"))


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
def test_a_solver_that_fails_gives_an_error_and_no_number(fake_cbc, run, script, words):
    fake_cbc(script)
    done = run("compute random:30,20,1,1 -m maximin-volume --json")
    assert (done.status, done.out) == (1, "") and words in done.err and "--solver highs" in done.err


def test_a_missing_solver_is_named(monkeypatch):
    monkeypatch.setattr(cbc, "executable", lambda: "no-such-cbc")
    with pytest.raises(b.SolverError, match="CBC could not be started"):
        b.maximin_volume("random:30,20,1,1", solver="cbc")


def test_a_space_in_the_temporary_folder_does_no_harm(tmp_path, monkeypatch):
    (folder := tmp_path / "my files").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert solve(cover_model(TRIANGLE), Budget.start(60, "cbc")).bound == 2


def test_names_that_pulp_would_merge_stay_apart():
    rewards = b.load("random:30,20,1,1").ranks
    named = b.FunctionClass(rewards, arms=[f"a{sign}b{i}" for i in range(10) for sign in "+-"])
    assert b.maximin_volume(named).value == b.maximin_volume(rewards, solver="highs").value


def test_models_minimise_and_repeat_no_variable_in_a_row():
    for model in (game_model(np.eye(3)), cover_model(TRIANGLE)):
        problem = as_pulp(model)
        assert problem.sense == 1
        assert sum(len(constraint) for constraint in problem.constraints()) == model.nonzeros


def test_building_a_model_stops_at_the_deadline():
    model = Model(np.ones(1), np.zeros(1), np.ones(1), 1, [row(1, (0, 1))])
    with pytest.raises(OutOfTime):
        as_pulp(model, Budget(time.monotonic()).check)


@posix
@pytest.mark.parametrize("solver", ["cbc", "highs"])
@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_solver_that_is_broken_off_still_gives_its_bound(monkeypatch, solver, is_stopped):
    monkeypatch.setattr(child, "GRACE_SECONDS", 60)
    stop = threading.Event()
    if is_stopped:
        threading.Timer(4, stop.set).start()
    budget = Budget.start(600 if is_stopped else 4, solver, stop)
    with solving(cover_model(Cover(b.load("steiner:4").ranks == 1)), budget, nodes=10**9) as run:
        while (solution := run.poll()) is None:
            pass
    assert solution.ending is Ending.STOPPED and 26.9 < solution.bound <= 61


@pytest.mark.parametrize("status", ["kSolveError", "kMemoryLimit", "kUnknown", "kUnboundedOrInfeasible"])
def test_a_failure_of_highs_is_no_proof(monkeypatch, status):
    import highspy

    monkeypatch.setattr(highspy.Highs, "getModelStatus", lambda _: getattr(highspy.HighsModelStatus, status))
    with pytest.raises(b.SolverError, match=status[1:]):
        solve(cover_model(TRIANGLE), Budget.start(60, "highs"), cutoff=1.01)
