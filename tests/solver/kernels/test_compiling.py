"""The first runs after an install, and caches that cannot be used. Each run is a process of its own."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

import banditdim
from banditdim.solver.kernels import compiling, running
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.strategy import Strategy
from tests.running import COMMAND, ROOT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")

NOTE = "note: compiling"
# It compiles only the smallest kernel. The limit is far shorter than the compiler needs.
PROGRAM = """
import banditdim, numpy as np
from dataclasses import replace
from banditdim.solver.kernels import orderly, running
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.strategy import Strategy
import banditdim.solver.kernels.compiling
{before}
symmetries = orderly.Symmetries(np.array([[0, 1], [1, 0]], np.int32), False)
data = (np.zeros((1, 0), np.int32), symmetries, np.zeros(2, bool), np.zeros((1, 2), bool))
budget = replace(Budget.start(60), strategy=Strategy(interpreted_steps=0))
running.Runner(orderly.extend, data, 0).run(Effort(100, budget))
print(data[-1].tolist(), budget.clock._skipped > 0.1)
"""


def run_a_kernel(cache, before=""):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-c", PROGRAM.format(before=before)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout.startswith("[[True, False]]"), done.stderr
    return done


@pytest.fixture(scope="module")
def filled_cache(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    first = run_a_kernel(cache)
    assert NOTE in first.stderr and first.stdout.endswith("True\n")
    return cache


def test_a_small_query_never_imports_numba():
    program = (
        "import banditdim, sys; banditdim.compute('address:3', 'all', horizon=2, "
        "time_limit=0.5); print('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize(("interpreted_cost", "slices"), [(1, 80), (8, 10)])
def test_a_kernel_that_costs_the_interpreter_more_is_compiled_sooner(monkeypatch, interpreted_cost, slices):
    def interpreted(position, steps):
        return running.Outcome.PAUSED, 1, position + 1

    def compiled(position, steps):
        return running.Outcome.FOUND, 1, position

    monkeypatch.setattr(running, "_interpreted_steps", 0)
    monkeypatch.setattr(compiling, "compiled", lambda *_: compiled)
    runner = running.Runner(interpreted, (), 0, interpreted_cost=interpreted_cost)
    runner.run(Effort(1000, Budget(strategy=Strategy(interpreted_steps=80))))
    assert runner.position == slices


def test_a_second_process_does_not_compile(filled_cache):
    assert run_a_kernel(filled_cache).stderr == ""


@pytest.mark.parametrize(("suffix", "kept"), [("nbi", 0), ("nbc", 200)])
def test_a_damaged_cache_is_made_again(filled_cache, tmp_path, suffix, kept):
    cache = shutil.copytree(filled_cache, tmp_path / "cache")
    (path,) = cache.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:kept])
    assert NOTE in run_a_kernel(cache).stderr
    assert run_a_kernel(cache).stderr == ""


def test_a_cache_that_cannot_be_written_gets_a_warning(tmp_path):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert "numba cannot keep its cache" in run_a_kernel(tmp_path, no_room).stderr


def test_other_source_does_not_take_the_cached_code(filled_cache, tmp_path):
    cache = shutil.copytree(filled_cache, tmp_path / "cache")
    assert NOTE in run_a_kernel(cache, "banditdim.solver.kernels.SOURCE_DIGEST += 1").stderr


def test_ctrl_c_ends_the_wait_for_the_compiler_and_keeps_the_bounds(tmp_path):
    words = ["compute", "mastermind:4,7", "-m", "max-queries", "--time-limit", "600"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *words], env=environment, text=True, **pipes) as process:
        assert NOTE in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert process.returncode == 130 and "max-queries is between" in out and "Traceback" not in err
    assert not list(tmp_path.rglob("*.nbc"))


def test_a_search_is_interpreted_if_the_user_has_turned_numba_off():
    script = (
        "from tests.forcing import Strategy, forced;"
        "print(forced('max-queries', 'mastermind:3,3', Strategy(interpreted_steps=0)).value)"
    )
    settings = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=settings, cwd=ROOT, capture_output=True, text=True
    )
    assert done.stdout.strip() == str(banditdim.max_queries("mastermind:3,3").value), done.stderr
