"""A Python process that calls functions in turn, and that can be killed in the middle of one.

The parent pickles a function and its arguments. The worker answers with a `_Progress` for each thing that a
generator yields, and then with the result or the error.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from banditdim.instances.errors import InputError, SolverError
from banditdim.solver.backends import child
from banditdim.solver.search.budget import Budget, OutOfTime

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class _Progress:
    value: Any


class Worker:
    """It starts with the first call, and again after it has died. Its solvers end with it.

    Its temporary files go to the `folder`, if there is one.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._child: child.Child | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    def call(
        self, function: Callable[..., Any], *arguments: object, progress: Callable[[Any], None] | None = None
    ) -> Any:
        """Wait for the function's result. Another thread may `close` the worker meanwhile."""
        running = self._running()
        requests, replies = running.process.stdin, running.process.stdout
        assert requests is not None and replies is not None
        try:
            pickle.dump((function, arguments), requests)
            requests.flush()
            while isinstance(reply := pickle.load(replies), _Progress):
                if progress is not None:
                    progress(reply.value)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._end()
            raise SolverError(f"A worker process {running.ending}.") from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def interrupt(self) -> None:
        with self._lock:
            if self._child is not None:
                self._child.interrupt()

    def close(self) -> None:
        self._is_closed = True
        self._end()

    def _running(self) -> child.Child:
        if self._child is not None and self._child.has_ended(0):
            self._end()
        with self._lock:
            if self._is_closed:
                raise SolverError("A worker process has been stopped.")
            if self._child is None:
                self._child = self._started()
            return self._child

    def _started(self) -> child.Child:
        """It runs this installation, whatever lies in the working folder."""
        root = str(Path(__file__).absolute().parents[3])
        program = f"import sys; sys.path.append({root!r}); import {__name__} as worker; worker.serve()"
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        if self._folder is not None:
            environment["TMPDIR"] = str(self._folder)
        return child.Child(
            [sys.executable, "-P", "-c", program],
            self._folder,
            leads_a_group=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
        )

    def _end(self) -> None:
        with self._lock:
            if self._child is not None:
                self._child.end()
                self._child = None


class Call(Generic[T]):
    """A call that goes on while this thread does other things. `latest` is the last thing that it yielded."""

    def __init__(self, worker: Worker, function: Callable[..., Any], *arguments: object) -> None:
        self.latest: T | None = None
        self._worker = worker
        self._has_begun = False
        self._future: Future[Any] = Future()
        threading.Thread(target=self._wait_for, args=(function, arguments), daemon=True).start()

    def _wait_for(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> None:
        try:
            self._future.set_result(self._worker.call(function, *arguments, progress=self._note))
        except Exception as error:
            self._future.set_exception(error)

    def _note(self, value: T | None) -> None:
        self.latest = value
        self._has_begun = True

    def has_ended(self, seconds: float = child.POLL_SECONDS) -> bool:
        """Whether it ends within that long."""
        return bool(wait([self._future], seconds).done)

    def result(self) -> Any:
        """It raises `SolverError` if the worker has died."""
        return self._future.result()

    def interrupt(self) -> None:
        """Ask a `search_in_a_worker` to give what it has. One that is still starting has nothing."""
        if self._has_begun:
            self._worker.interrupt()
            self.has_ended(child.GRACE_SECONDS)


@contextmanager
def search_in_a_worker(
    search: Callable[Concatenate[Budget, P], Iterator[T]], budget: Budget, *arguments: P.args, **_: P.kwargs
) -> Iterator[Call[T]]:
    """The processes of one machine share their clock, so the worker's imports count against the deadline."""
    with child.private_folder() as folder, closing(Worker(folder)) as worker:
        yield Call(worker, _within, folder, time.monotonic() + budget.remaining, search, arguments)


def _within(
    folder: Path, deadline: float, search: Callable[..., Iterator[T]], arguments: tuple[object, ...]
) -> Iterator[T | None]:
    os.chdir(folder)  # Whatever a solver writes goes with the folder.
    stop = threading.Event()
    signal.signal(signal.SIGINT, lambda *_: stop.set())
    yield None  # From here on, it can be interrupted.
    with suppress(OutOfTime):
        yield from search(Budget(deadline, stop), *arguments)


def serve() -> None:
    """A worker's life: answer until the input ends."""
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # Whatever a library prints must not pass for a result.
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            for reply in _replies(function, arguments):
                pickle.dump(reply, replies)
                replies.flush()


def _replies(function: Callable[..., Any], arguments: tuple[object, ...]) -> Iterator[object]:
    try:
        result = function(*arguments)
        if isinstance(result, Generator):
            yield from map(_Progress, result)
            result = None
    except (InputError, SolverError) as error:
        result = error
    except MemoryError:
        result = SolverError("A worker process ran out of memory.")
    yield result
