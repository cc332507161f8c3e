"""Starting processes that cannot outlive this one."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from banditdim.instances.errors import SolverError
from banditdim.instances.wording import printable

# `read` returns when the pipe closes, and the system closes it however this process ends.
_GUARD = 'read -r _; kill -s KILL -- "$1"; [ -z "$2" ] || rm -rf -- "$2"'


class Guard:
    """A shell that kills a child, and removes its folder, if this process is killed before it can do so."""

    def __init__(self, child: subprocess.Popen[bytes], folder: str = "", leads_group: bool = False) -> None:
        self._shell = None
        if os.name == "posix":
            target = -child.pid if leads_group else child.pid
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, "guard", str(target), folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,  # So that a signal to our own group spares it.
            )

    def dismiss(self) -> None:
        if self._shell is not None:
            self._shell.kill()
            self._shell.communicate()
            self._shell = None


def kill_group(leader: subprocess.Popen[bytes]) -> None:
    """Kill a process that was started in a session of its own, with all that it has started."""
    with suppress(OSError):
        if os.name == "posix":
            os.killpg(leader.pid, signal.SIGKILL)
        else:
            leader.kill()


def python_command(module: str, function: str, *arguments: str) -> list[str]:
    """The command that calls a function of this installation, whatever lies in the working folder."""
    root = str(Path(__file__).absolute().parents[3])
    program = f"import sys; sys.path.append({root!r}); import {module} as it; it.{function}()"
    return [sys.executable, "-P", "-c", program, *arguments]


def ending(status: int) -> str:
    """How a process ended, as the rest of a sentence."""
    if status >= 0:
        return f"ended with status {status}"
    advice = ", perhaps because the memory ran out" if status == -9 else ""
    return f"was killed by signal {-status}{advice}"


def unwritable(folder: str, error: OSError) -> SolverError:
    return SolverError(
        f"cannot write in the temporary folder {printable(folder)}: {error.strerror}. Set TMPDIR to another."
    )


def private_folder() -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix="banditdim-", ignore_cleanup_errors=True)
    except OSError as error:
        raise unwritable(tempfile.tempdir or os.environ.get("TMPDIR", "of the system"), error) from None
