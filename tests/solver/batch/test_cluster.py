"""Batches on a Dask cluster that each test starts on this machine."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from banditdim.solver.batch import cluster as ours
from tests.running import COMMAND, processes_in, wait_for

distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        folder.mkdir()
        self.scheduler = self._dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        file = folder / "scheduler.json"
        self.address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]

    def start(self, command, **settings):
        process = self._stack.enter_context(subprocess.Popen(command, **settings))
        self._stack.callback(process.kill)
        return process

    def _dask(self, role, *words, **environment):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *words, *LOCAL]
        return self.start(command, cwd=self.folder, env=os.environ | environment, stderr=subprocess.DEVNULL)

    def workers(self, count, **environment):
        words = [self.address, "--no-nanny", "--nthreads", "1"]
        started = [self._dask("worker", *words, **environment) for _ in range(count)]
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=90)
        return started

    def batch(self, words):
        command = [*COMMAND, "batch", *words.split(), "-o", "out.jsonl", "--scheduler", self.address]
        return self.start(command, cwd=self.folder.parent, stderr=subprocess.PIPE, text=True)


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path / ".far", stack)


def test_a_cluster_needs_no_shared_files_and_survives_losing_a_worker(tmp_path, cluster):
    for size in range(2, 22):
        rows = (",".join("01"[row == arm] for arm in range(size)) for row in range(size))
        (tmp_path / f"n{size}.json").write_text("[[" + "],[".join(rows) + "]]")
    workers, batch = (
        cluster.workers(2),
        cluster.batch(". -m zero-teaching -m dec -m square-dec -m characteristic-time"),
    )
    done = wait_for(lambda: (out := tmp_path / "out.jsonl").exists() and out.read_text().count("\n"))
    workers[0].kill()
    assert done < 20 and batch.wait(120) == 0
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    found = sorted((line["instance"]["source"], line["results"][0]["upper"]) for line in lines)
    assert found == sorted((f"n{size}.json", str(size)) for size in range(2, 22))


def test_a_cluster_without_workers_or_with_another_banditdim_is_refused(run, cluster, monkeypatch):
    words = f"batch needle:2 -o out.jsonl --scheduler {cluster.address}"
    with monkeypatch.context() as patch:
        patch.setattr(ours, "WAITING_SECONDS", 1)
        assert run(words).refuses("no workers")
    (other := cluster.folder / "other/banditdim-0.0.1.dist-info").mkdir(parents=True)
    (other / "METADATA").write_text("Metadata-Version: 2.1\nName: banditdim\nVersion: 0.0.1\n")
    (worker,) = cluster.workers(1, PYTHONPATH=str(other.parent))
    assert run(words).refuses("the worker", "has banditdim 0.0.1")
    worker.terminate()
    worker.wait()
    (broken := cluster.folder / "broken").mkdir()
    (broken / "banditdim.py").write_text("raise ModuleNotFoundError('banditdim')")
    cluster.workers(1, PYTHONPATH=str(broken))
    assert run(words).refuses("the worker", "cannot import banditdim")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_stop_ends_the_solvers_on_the_workers_and_a_lost_scheduler_is_one_line(cluster):
    (scratch := cluster.folder / "scratch").mkdir()
    cluster.workers(1, TMPDIR=str(scratch))
    words = "grid:22 -m zero-teaching --time-limit 600"
    batch = cluster.batch(words)
    wait_for(lambda: processes_in(scratch))
    batch.send_signal(signal.SIGINT)
    assert batch.wait(90) == 130
    wait_for(lambda: not processes_in(scratch))
    batch = cluster.batch("grid:22 -m zero-teaching --time-limit 20")
    wait_for(lambda: processes_in(scratch))
    cluster.scheduler.kill()
    assert batch.wait(90) == 1
    assert batch.stderr.read() == "error: the scheduler has gone. Run the same command again to go on.\n"


def test_a_hunt_on_a_cluster_finds_what_it_finds_here(run, cluster):
    cluster.workers(1)
    here, far = (
        run("hunt teaching<=vc+1 --arms 4 --json", *more).json
        for more in ([], ["--scheduler", cluster.address])
    )
    assert (far["counterexample"], far["classes"]) == (here["counterexample"], here["classes"])
