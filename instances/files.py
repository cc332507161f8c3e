"""Output files. None replaces a file that is being read, and each is written whole or not at all."""

import errno
import os
import shutil
import tempfile
import threading
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from banditdim.instances.errors import InputError
from banditdim.instances.wording import printable

File: TypeAlias = str | os.PathLike[str]

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_STANDARD_INPUT = 0


class Output:
    """A file that a command is going to write. All writing goes through this class.

    Make it before the long work, so that a path that cannot be used is refused at once. The name has to end
    in one of the `suffixes`, if any are given. `reads` are the files that the command reads, with "-" for
    standard input. Once `stop` is set, the work counts as unfinished.
    """

    def __init__(
        self,
        path: File,
        suffixes: Collection[str],
        reads: Iterable[File],
        stop: threading.Event | None = None,
    ) -> None:
        self.path = Path(path)
        self.name = printable(os.fspath(path))
        self.suffix = self.path.suffix.lower()
        self._stop = stop
        if suffixes and self.suffix not in suffixes:
            raise InputError(f"{self.name}: the name must end in one of {', '.join(suffixes)}.")
        with self.failures_reported():
            if not self._is_a_stream():
                self._check_is_not_among(reads)
                with self._draft() as draft:
                    draft.touch()

    @contextmanager
    def failures_reported(self) -> Iterator[None]:
        """Report a failure of the file system as bad input."""
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot write {self.name}: {error.strerror}.") from None

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """A draft to write, which takes the file's place only if nothing goes wrong. A link stays a link."""
        with self.failures_reported():
            if self._is_a_stream():
                yield self.path
                return
            with self._draft() as draft:
                yield draft
                target = self._target()
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)

    def write(self, content: str | bytes, shortfall: str | None = None) -> bool:
        """Write the whole file, and return whether that was done.

        A `shortfall` says why the content is incomplete. Such content, like that of a run that was stopped,
        is better than nothing, but does not replace an earlier file.
        """
        if self._stop is not None and self._stop.is_set():
            shortfall = "the run was interrupted"
        if shortfall and self.path.is_file() and self.path.stat().st_size > 0:
            warnings.warn(f"{self.name} was left as it is, since {shortfall}.", stacklevel=2)
            return False
        with self.replacing() as draft:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
        if shortfall:
            warnings.warn(f"{self.name} may be incomplete, since {shortfall}.", stacklevel=2)
        return True

    def append(self, text: str) -> None:
        """Text that does not fit on the disk is taken back, so that none is left half written."""
        with self.failures_reported(), self.path.open("ab", buffering=0) as stream:
            end = stream.tell()
            rest = memoryview(text.encode())
            try:
                while rest:
                    rest = rest[stream.write(rest) :]
            except OSError:
                stream.truncate(end)
                raise

    def _is_a_stream(self) -> bool:
        """Whether it is a pipe or a device, which holds nothing to lose."""
        return self.path.exists() and not self.path.is_file() and not self.path.is_dir()

    def _target(self) -> Path:
        return Path(os.path.realpath(self.path))

    def _check_is_not_among(self, reads: Iterable[File]) -> None:
        own = _status_of(self.path)
        if own is None:
            return
        for file in reads:
            other = _status_of(_STANDARD_INPUT if file == "-" else file)
            if other is not None and os.path.samestat(own, other):
                raise InputError(
                    f"{self.name} is an input of this command, so it is left as it is. Name another output."
                )

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        target = self._target()
        if target.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".banditdim-") as folder:
            yield Path(folder, target.name)


def files_among(*arguments: object) -> list[File]:
    """The arguments that may name a file. An option such as `costs` may be a mapping instead."""
    return [each for each in arguments if isinstance(each, str | os.PathLike)]


def _status_of(file: File | int) -> os.stat_result | None:
    """What tells a file from all others, whatever link or spelling leads to it. None if there is no file."""
    try:
        return os.stat(file)  # noqa: PTH116 (Path takes no file descriptor)
    except (OSError, ValueError):
        return None
