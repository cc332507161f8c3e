"""Where tasks run: in this process, or in local worker processes."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress

from banditdim.instances.errors import InputError, SolverError, printable
from banditdim.instances.sources import load_named
from banditdim.solver.backends.child import ending, private_folder, python_command
from banditdim.solver.batch.journal import error_line, line_of
from banditdim.solver.batch.tasks import Task
from banditdim.solver.measures import several
from banditdim.solver.result import Result, document, instance_of
from banditdim.solver.search.budget import Budget

Lines = Generator[tuple[Task, str], None, None]


def answer(task: Task, contents: Sequence[bytes] = (), stop: threading.Event | None = None) -> str:
    """The line for one task. Whatever goes wrong, it is this task's fault alone."""
    try:
        table, done = load_named(task.source, task.options, contents), list[Result]()
        for measure in several.select(task.measures, table, task.parameters).measures:
            budget = Budget.start(task.time_limit, task.solver, stop)
            done.append(several.next_result(measure, table, task.parameters, budget, done, task.certify))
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
        self._folder = private_folder()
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
