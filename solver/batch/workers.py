"""Where tasks run: in this process, or in local worker processes."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from banditdim.instances.errors import InputError, SolverError, printable
from banditdim.instances.numbers import whole
from banditdim.instances.sources import load_named
from banditdim.solver.backends.child import ending, private_folder, python_command
from banditdim.solver.batch.journal import error_line, line_of
from banditdim.solver.batch.tasks import Task
from banditdim.solver.measures import several
from banditdim.solver.result import Result, document, instance_of
from banditdim.solver.search.budget import Budget

Lines = Generator[tuple[Task, str], None, None]
Submit = Callable[..., Future[Any]]
"""Starts a function with these arguments on a worker. It may also be passed `stop`."""


def job_count(jobs: object, scheduler: str | None) -> int:
    if (count := whole(jobs, "--jobs", 1)) > 1 and scheduler:
        raise InputError("pass --jobs or --scheduler, not both.")
    return count


def answer(task: Task, contents: Sequence[bytes] = (), stop: threading.Event | None = None) -> str:
    """The line for one task. Whatever goes wrong, it is this task's fault alone."""
    try:
        table, done = load_named(task.source, task.options, contents), list[Result]()
        selection = several.select(task.measures, table, task.parameters)
        for measure in selection.measures:
            budget = selection.budget_for(measure, Budget.start(task.time_limit, task.solver, stop))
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
    """A process that calls functions in turn. It leads its own group, so that its solvers end with it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._folder = private_folder()
        self._lock, self._is_closed = threading.Lock(), False

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        with self._lock:
            if self._is_closed:
                return None
            process = self._process = self._process or subprocess.Popen(
                python_command(__name__, "serve"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"TMPDIR": self._folder.name, "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )
        assert process.stdin and process.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            if isinstance(reply := pickle.load(process.stdout), Exception):
                raise reply
            return reply
        self.kill()
        self._process = None
        with suppress(OSError), process:
            pass
        raise SolverError(f"the worker {ending(process.wait())}; it may have run out of memory.")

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
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # Whatever a library prints must not pass for a result.
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                reply = function(*arguments)
            except (InputError, SolverError) as error:
                reply = error
            pickle.dump(reply, replies)
            replies.flush()


@contextmanager
def processes(count: int) -> Iterator[Submit]:
    """Local workers. They start when first needed, and are killed at the end."""
    workers, idle = [_Worker() for _ in range(count)], queue.SimpleQueue[_Worker]()

    def run(function: Callable[..., Any], *arguments: object) -> Any:
        worker = idle.get()
        try:
            return worker.call(function, *arguments)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        for worker in workers:
            idle.put(worker)
        yield lambda *call: threads.submit(run, *call)
    finally:
        for worker in workers:
            worker.kill(for_good=True)
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()


def in_processes(tasks: Sequence[Task], jobs: int, stop: threading.Event) -> Lines:
    finished = queue.SimpleQueue[Future[str]]()
    with processes(min(jobs, len(tasks))) as submit:
        running = {submit(answer, task): task for task in tasks}
        for future in running:
            future.add_done_callback(finished.put)
        while running and not stop.is_set():
            with suppress(queue.Empty):
                task = running.pop(future := finished.get(timeout=0.05))
                fault = future.exception()
                yield task, error_line(task, str(fault)) if fault else future.result()
