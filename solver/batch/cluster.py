"""Tasks on a Dask cluster. Files travel with their tasks, and Dask reruns what a lost worker was doing."""

import hashlib
import logging
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

from banditdim.instances.errors import InputError, SolverError
from banditdim.instances.messages import Option
from banditdim.instances.sources import Shipped
from banditdim.instances.wording import printable
from banditdim.solver.batch.journal import error_line
from banditdim.solver.batch.tasks import Task
from banditdim.solver.batch.workers import Lines, Submit, answer

WAITING_SECONDS = 10
"""How long to wait for the scheduler, or for a worker."""

_FEWEST_SENT = 8

_STOPS: dict[str, threading.Event] = {}
"""On a worker, the event that ends the tasks of each batch."""


def on_cluster(tasks: Sequence[Task], address: str, stop: threading.Event) -> Lines:
    with _session(address, stop) as (client, submit):
        yield from _lines(client, submit, tasks, stop)


@contextmanager
def workers_at(address: str, stop: threading.Event) -> Iterator[Submit]:
    with _session(address, stop) as (_, submit):
        yield submit


@contextmanager
def _session(address: str, stop: threading.Event) -> Iterator[tuple[Any, Submit]]:
    with _connected(address) as client:
        name = uuid.uuid4().hex
        try:
            if _worker_threads(client, stop, InputError):
                _check_installations(client)
            yield client, partial(client.get_executor(pure=False).submit, _call, name, _release())
        except (OSError, CancelledError, RuntimeError) as error:
            if isinstance(error, SolverError):
                raise
            raise SolverError("the scheduler has gone. Run the same command again to go on.") from None
        finally:
            # Cancelling a task does not end it once it runs.
            with suppress(Exception):
                client.run(_halt, name, on_error="ignore", callback_timeout=2)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise InputError(Option("scheduler"), ' needs Dask. Install with pip install ".[dask]".') from None
    # Dask logs a traceback for each fault. Those that matter are raised here, as one line.
    logs = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado", "asyncio")]
    levels = [log.level for log in logs]
    try:
        for log in logs:
            log.setLevel(logging.CRITICAL + 1)
        try:
            with warnings.catch_warnings(action="ignore"):
                client = distributed.Client(address, timeout=WAITING_SECONDS, set_as_default=False)
        except Exception as error:
            raise InputError(
                Option("scheduler", printable(address)), f" cannot be reached: {printable(str(error))}"
            ) from None
        try:
            yield client
        finally:
            with suppress(Exception):
                client.close(timeout=2)
    finally:
        for log, level in zip(logs, levels, strict=True):
            log.setLevel(level)


def _worker_threads(client: Any, stop: threading.Event, fault: type[Exception]) -> int:
    """It waits a while for a worker to join, and gives 0 only after a stop."""
    deadline = time.monotonic() + WAITING_SECONDS
    while not stop.is_set():
        if client.status != "running":
            raise ConnectionError
        if threads := sum(client.nthreads().values()):
            return int(threads)
        if time.monotonic() > deadline:
            raise fault(
                "the cluster has no workers. Start one with `dask worker`, and run the command again."
            )
        stop.wait(0.1)
    return 0


@cache
def _release() -> str:
    """The version, and a digest of the source, since two checkouts can share a version."""
    root = Path(__file__).parents[2]
    digest = hashlib.sha256()
    for folder in ("formulations", "instances", "solver"):
        for path in sorted((root / folder).rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text(encoding="utf-8").encode())
    return f"{metadata.version('banditdim')} ({digest.hexdigest()[:8]})"


def _check_installations(client: Any) -> None:
    """The scheduler unpacks each task, so it needs the package as the workers do."""

    def on_each(function: Any, *arguments: str) -> dict[str, object]:
        try:
            found = {"the scheduler": client.run_on_scheduler(function, *arguments)}
        except OSError:
            raise
        except Exception as error:
            found = {"the scheduler": error}
        workers = client.run(function, *arguments, on_error="return")
        return found | {f"the worker {address}": reply for address, reply in workers.items()}

    # The first question comes from the standard library, so a machine without the package can answer it.
    for function, arguments in ((metadata.version, ["banditdim"]), (_release, [])):
        ours = function(*arguments)
        for place, theirs in on_each(function, *arguments).items():
            if theirs != ours:
                has = f"has banditdim {theirs}" if isinstance(theirs, str) else "cannot import banditdim"
                raise InputError(
                    printable(
                        f"{place} {has}, and this is version {ours}. Install the same banditdim, Dask and "
                        "Python on the scheduler and on each worker."
                    )
                )


def _call(batch: str, release: str, function: Callable[..., Any], *arguments: object) -> Any:
    if release != _release():  # A worker may join after the check.
        raise SolverError(f"a worker has banditdim {_release()}, and this is version {release}.")
    return function(*arguments, stop=_STOPS.setdefault(batch, threading.Event()))


def _halt(batch: str) -> None:
    _STOPS.setdefault(batch, threading.Event()).set()


def _lines(client: Any, submit: Submit, tasks: Sequence[Task], stop: threading.Event) -> Lines:
    waiting = list(reversed(tasks))
    running: dict[Future[Any], Task] = {}
    while waiting or running:
        threads = _worker_threads(client, stop, SolverError)
        if threads == 0:
            return
        # Only a few tasks more than can run are sent, since each carries its files.
        while waiting and len(running) < max(2 * threads, _FEWEST_SENT):
            task = waiting.pop()
            try:
                shipped = Shipped.of(task.source, task.options)
            except InputError:
                yield task, answer(task)  # It says why the file cannot be read here.
            else:
                running[submit(answer, task, shipped)] = task
        for future in wait(running, 0.1, FIRST_COMPLETED).done:
            task = running.pop(future)
            fault = future.cancelled() or future.exception()
            if not fault:
                yield task, future.result()
            elif _worker_threads(client, stop, SolverError) > 0:
                yield task, error_line(task, f"the cluster failed: {printable(repr(fault))}")
            else:
                return
