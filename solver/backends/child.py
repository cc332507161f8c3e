"""The one way to run another process. None outlives its use, or this process."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from banditdim.instances.errors import SolverError
from banditdim.instances.wording import printable

POLL_SECONDS = 0.01
GRACE_SECONDS = 0.4
"""How long a process that is interrupted may take to give what it has."""

# `read` returns when the pipe closes, and the system closes it however this process ends.
_GUARD = 'read -r _; kill -s KILL -- "$1"; [ -z "$2" ] || rm -rf -- "$2"'
_HAS_SIGNALS = os.name == "posix"


class Child:
    """A process, and a guard: a shell that kills it and removes its `folder` if this process is killed first.

    One that `leads_a_group` is killed with all that it has started, and gets no signal from the terminal.
    The `settings` are those of `subprocess.Popen`.
    """

    def __init__(
        self, command: Sequence[str], folder: Path | None, leads_a_group: bool = False, **settings: Any
    ) -> None:
        self.process: subprocess.Popen[bytes] = subprocess.Popen(
            command, start_new_session=leads_a_group, **settings
        )
        self._target = -self.process.pid if leads_a_group else self.process.pid
        self._guard = None
        if _HAS_SIGNALS:
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, "guard", str(self._target), str(folder or "")],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,  # So that a signal to our own group spares it.
            )

    def interrupt(self) -> None:
        """Ask it to give what it has."""
        if _HAS_SIGNALS:
            self.process.send_signal(signal.SIGINT)

    def has_ended(self, seconds: float) -> bool:
        """Whether it ends within that long."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        return self.process.returncode is not None

    def end(self) -> None:
        if _HAS_SIGNALS and self._target < 0:
            with suppress(OSError):
                os.kill(self._target, signal.SIGKILL)
        self.process.kill()
        if self._guard is not None:
            self._guard.kill()
            self._guard.communicate()
            self._guard = None
        with suppress(OSError), self.process:  # Leaving this closes the pipes, and waits.
            pass

    @property
    def ending(self) -> str:
        """How it has ended, as the rest of a sentence."""
        status = self.process.wait()
        if status >= 0:
            return f"ended with status {status}"
        advice = ", perhaps because the memory ran out" if status == -9 else ""
        return f"was killed by signal {-status}{advice}"


@contextmanager
def private_folder() -> Iterator[Path]:
    try:
        folder = tempfile.TemporaryDirectory(prefix="banditdim-", ignore_cleanup_errors=True)
    except OSError as error:
        raise unwritable(tempfile.tempdir or os.environ.get("TMPDIR", "of the system"), error) from None
    with folder as name:
        yield Path(name)


def unwritable(folder: str, error: OSError) -> SolverError:
    return SolverError(
        f"cannot write in the temporary folder {printable(folder)}: {error.strerror}. Set TMPDIR to another."
    )
