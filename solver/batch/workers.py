"""Where tasks run: in this process, in local worker processes, or on a Dask cluster."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from instances.errors import InputError, SolverError, printable
from instances.sources import is_family, load_named
from solver.backends.child import ending, python_command
from solver.batch.journal import error_line, line_of
from solver.batch.tasks import Task
from solver.budget import Budget
from solver.measures import several
from solver.result import Result, document, instance_of

Lines = Generator[tuple[Task, str], None, None]


def answer(task: Task, content: bytes | None = None, stop: threading.Event | None = None) -> str:
    """The line for one task. Whatever goes wrong, it is this task's fault alone."""
    try:
        table, done = load_named(task.source, task.options, content), list[Result]()
        for measure in several.select(task.measures, table, task.parameters).measures:
            budget = Budget.start(task.time_limit, task.solver, stop)
            done.append(several.next_result(measure, table, task.parameters, budget, done))
        return line_of(task, document(instance_of(table), done) | {"notes": table.notes})
    except (InputError, SolverError) as error:
        return error_line(task, str(error))
    except Exception as error:
        return error_line(task, printable(repr(error)))


def in_this_process(tasks: Sequence[Task], stop: threading.Event) -> Lines:
    for task in tasks:
        line = answer(task, stop=stop)
        if stop.is_set():
            return
        yield task, line


class _Worker:
    """A process that answers tasks in turn. It leads its own group, so that its solvers end with it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._folder = tempfile.TemporaryDirectory(prefix="banditdim-", ignore_cleanup_errors=True)
        self._lock, self._is_closed = threading.Lock(), False

    def answer(self, task: Task) -> str:
        with self._lock:
            if self._is_closed:
                return ""
            process = self._process = self._process or subprocess.Popen(
                python_command(__name__, "serve"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"TMPDIR": self._folder.name, "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )
        assert process.stdin and process.stdout
        with suppress(OSError):
            pickle.dump(task, process.stdin)
            process.stdin.flush()
        if (line := process.stdout.readline()).endswith(b"\n"):
            return line.decode().strip()
        self.kill()
        self._process = None
        with suppress(OSError), process:
            pass
        return error_line(task, f"the worker {ending(process.wait())}; it may have run out of memory.")

    def kill(self, for_good: bool = False) -> None:
        with self._lock, suppress(OSError):
            self._is_closed |= for_good
            if self._process:
                os.killpg(self._process.pid, signal.SIGKILL) if os.name == "posix" else self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process or ExitStack():
            pass
        self._folder.cleanup()


def serve() -> None:
    """A worker's life: answer until the input ends."""
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "w") as lines:
        os.dup2(2, 1)  # Whatever a library prints must not pass for a result.
        while True:
            print(answer(pickle.load(sys.stdin.buffer)), file=lines, flush=True)


def in_processes(tasks: Sequence[Task], jobs: int, stop: threading.Event) -> Lines:
    workers, idle = [_Worker() for _ in range(min(jobs, len(tasks)))], queue.SimpleQueue[_Worker]()
    finished = queue.SimpleQueue[Future[tuple[Task, str]]]()

    def run(task: Task) -> tuple[Task, str]:
        worker = idle.get()
        try:
            return task, worker.answer(task)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(len(workers))
    try:
        for worker in workers:
            idle.put(worker)
        for task in tasks:
            threads.submit(run, task).add_done_callback(finished.put)
        left = len(tasks)
        while left and not stop.is_set():
            with suppress(queue.Empty):
                yield finished.get(timeout=0.05).result()
                left -= 1
    finally:
        for worker in workers:
            worker.kill(for_good=True)
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()


def on_cluster(tasks: Sequence[Task], address: str, stop: threading.Event) -> Lines:
    """Files travel with their tasks, a few at a time. Dask reruns what a lost worker was doing."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask. Install banditdim[dask].") from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {printable(address)} cannot be reached: {printable(str(error))}"
        ) from None
    waiting, running = list(reversed(tasks)), dict[Future[Any], Task]()
    with client:
        executor, room = client.get_executor(pure=False), 0
        while (waiting or running) and not stop.is_set():
            while waiting and len(running) < max(room, 8):
                task = waiting.pop()
                if task.fingerprint is None and not is_family(task.source):
                    yield task, answer(task)  # It says why the file cannot be read here.
                else:
                    running[
                        executor.submit(answer, task, task.fingerprint and Path(task.source).read_bytes())
                    ] = task
            for future in wait(running, 0.1, FIRST_COMPLETED).done:
                task, fault = running.pop(future), future.cancelled() or future.exception()
                yield (
                    task,
                    error_line(task, f"the cluster failed: {printable(repr(fault))}")
                    if fault
                    else future.result(),
                )
            if client.status != "running":
                raise SolverError("the scheduler has gone. Run the same command again to go on.")
            room = 2 * sum(client.nthreads().values())
        executor.shutdown(wait=False)
