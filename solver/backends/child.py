"""Child processes that this program owns: each has a private folder, and neither outlives its use."""

import os
import pickle
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from banditdim.solver.backends.processes import Guard, ending, private_folder, python_command, unwritable
from banditdim.solver.search.budget import Budget

POLL_SECONDS = 0.01
GRACE_SECONDS = 0.4
"""How long a process that is interrupted may take to write what it has."""


class Child:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.process: subprocess.Popen[bytes] | None = None
        self._guard: Guard | None = None

    def start(self, command: Sequence[str]) -> None:
        """Run the command in the folder. It names its files relatively, so spaces above do no harm."""
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self._guard = Guard(self.process, str(self.folder))

    def end(self) -> None:
        if self.process is not None:
            self.process.kill()
        if self._guard is not None:
            self._guard.dismiss()
        if self.process is not None:
            self.process.wait()

    def start_job(self, module: str, budget: Budget, *arguments: object) -> None:
        """Run the generator `module.job(budget, *arguments)`; `latest` gives the last thing that it yielded.

        The processes of one machine share their clock, so the child's imports count against the deadline.
        """
        deadline = time.monotonic() + budget.remaining
        (self.folder / "job").write_bytes(pickle.dumps((module, deadline, arguments)))
        self.start(python_command(__name__, "serve"))

    def interrupt(self) -> None:
        """Ask the process to write what it has, and end."""
        if self.process is not None and os.name == "posix":
            self.process.send_signal(signal.SIGINT)
        self.has_ended(GRACE_SECONDS)

    def latest(self) -> Any:
        with suppress(FileNotFoundError):
            return pickle.loads((self.folder / "latest").read_bytes())

    def has_ended(self, seconds: float = POLL_SECONDS) -> bool:
        """Whether the process ends within that long."""
        assert self.process is not None
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        return self.process.returncode is not None

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text(encoding="utf-8", errors="replace")

    def failure(self) -> str | None:
        """How the process failed, if it has."""
        if self.process is None or not self.process.poll():
            return None
        last = self.log.strip().rpartition("\n")[2][-200:]
        return ending(self.process.returncode) + (f" after printing {last!r}" if last else "")


@contextmanager
def owned_child() -> Iterator[Child]:
    with private_folder() as folder:
        child = Child(Path(folder))
        try:
            yield child
        except OSError as error:
            raise unwritable(str(child.folder.parent), error) from None
        finally:
            child.end()


def serve() -> None:
    stop = threading.Event()
    signal.signal(signal.SIGINT, lambda *_: stop.set())
    module, deadline, arguments = pickle.loads(Path("job").read_bytes())
    for message in import_module(module).job(Budget(deadline, stop), *arguments):
        Path("next").write_bytes(pickle.dumps(message))
        with suppress(PermissionError):  # Windows, while the parent reads; the next message will do.
            Path("next").replace("latest")
