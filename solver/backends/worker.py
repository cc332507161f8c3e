"""A Python process that calls functions in turn, and that can be killed in the middle of one."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from banditdim.instances.errors import InputError, SolverError
from banditdim.solver.backends.processes import Guard, ending, kill_group, python_command


class Worker:
    """It starts with the first call, and again after it has died. Its solvers end with it.

    Its temporary files go to the `folder`, if there is one.
    """

    def __init__(self, folder: str = "") -> None:
        self._folder = folder
        self._running: tuple[subprocess.Popen[bytes], Guard] | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Wait for the function's result. Another thread may `close` the worker meanwhile."""
        process = self._process()
        assert process.stdin is not None and process.stdout is not None
        try:
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._end()
            raise SolverError(f"A worker process {ending(process.wait())}.") from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        self._is_closed = True
        self._end()

    def _process(self) -> subprocess.Popen[bytes]:
        if self._running is not None and self._running[0].poll() is not None:
            self._end()
        with self._lock:
            if self._is_closed:
                raise SolverError("A worker process has been stopped.")
            if self._running is None:
                self._running = self._start()
            return self._running[0]

    def _start(self) -> tuple[subprocess.Popen[bytes], Guard]:
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        if self._folder:
            environment["TMPDIR"] = self._folder
        process = subprocess.Popen(
            python_command(__name__, "serve"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        return process, Guard(process, self._folder, leads_group=True)

    def _end(self) -> None:
        with self._lock:
            if self._running is None:
                return
            process, guard = self._running
            self._running = None
            kill_group(process)
            guard.dismiss()
            with suppress(OSError), process:  # Leaving this closes the pipes, and waits.
                pass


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
