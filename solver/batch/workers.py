"""Where tasks run: in this process, or in local worker processes."""

import queue
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from msgspec.structs import replace

from banditdim.instances.errors import InputError, SolverError
from banditdim.instances.loading import load_named
from banditdim.instances.messages import Option
from banditdim.instances.numbers import whole
from banditdim.instances.sources import Shipped
from banditdim.instances.wording import printable
from banditdim.solver.backends.child import private_folder
from banditdim.solver.backends.worker import Worker
from banditdim.solver.batch.journal import error_line, line_of
from banditdim.solver.batch.tasks import Task
from banditdim.solver.measures.compute import Computation, select
from banditdim.solver.results.result import document, instance_of
from banditdim.solver.search.budget import Budget

Lines = Generator[tuple[Task, str], None, None]
Submit = Callable[..., Future[Any]]
"""Starts a function with these arguments on a worker. It may also be passed `stop`."""


def job_count(jobs: object, scheduler: str | None) -> int:
    count = whole(jobs, Option("jobs"), 1)
    if count > 1 and scheduler:
        raise InputError("pass ", Option("jobs"), " or ", Option("scheduler"), ", not both.")
    return count


def answer(task: Task, shipped: Shipped | None = None, stop: threading.Event | None = None) -> str:
    """The line for one task. Whatever goes wrong, it is this task's fault alone.

    If a solver fails, the line has both the results and the error.
    """
    try:
        table = load_named(task.source, task.options, shipped)
        computation = Computation(table, task.parameters, task.certify)
        selection = select(task.measures, table, task.parameters)
        results = computation.run(selection, lambda: Budget.start(task.time_limit, task.solver, stop))
        failure = computation.failure.for_command_line() if computation.failures else None
        found = document(instance_of(table), results)
        return line_of(task, replace(found, notes=tuple(table.notes), error=failure))
    except (InputError, SolverError) as error:
        return error_line(task, error.message.for_command_line())
    except Exception as error:
        return error_line(task, printable(repr(error)))


def in_this_process(tasks: Sequence[Task], stop: threading.Event) -> Lines:
    for task in tasks:
        line = answer(task, stop=stop)
        if stop.is_set():
            return
        yield task, line


@contextmanager
def processes(count: int) -> Iterator[Submit]:
    """Local workers. They start when first needed, and are killed at the end."""
    idle = queue.SimpleQueue[Worker]()

    def run(function: Callable[..., Any], *arguments: object) -> Any:
        worker = idle.get()
        try:
            return worker.call(function, *arguments)
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        folders = [stack.enter_context(private_folder()) for _ in range(count)]
        threads = ThreadPoolExecutor(count)
        stack.callback(threads.shutdown, cancel_futures=True)
        for folder in folders:
            worker = Worker(folder)
            stack.callback(worker.close)
            idle.put(worker)
        yield lambda *call: threads.submit(run, *call)


def in_processes(tasks: Sequence[Task], jobs: int, stop: threading.Event) -> Lines:
    finished = queue.SimpleQueue[Future[str]]()
    with processes(min(jobs, len(tasks))) as submit:
        running = {submit(answer, task): task for task in tasks}
        for future in running:
            future.add_done_callback(finished.put)
        while running and not stop.is_set():
            with suppress(queue.Empty):
                future = finished.get(timeout=0.05)
                task = running.pop(future)
                fault = future.exception()
                yield task, error_line(task, str(fault)) if fault else future.result()
