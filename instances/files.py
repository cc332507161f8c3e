"""Output files. Each is written whole or not at all, and a failure names its path."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from banditdim.instances.errors import InputError
from banditdim.instances.wording import printable


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """The path, with a failure to write there reported as bad input."""
    try:
        yield Path(path)
    except OSError as error:
        # NumPy reports a short write with no error number.
        reason = error.strerror or "the disk is full, or the file is too large"
        raise InputError(f"cannot write {printable(os.fspath(path))}: {reason}.") from None


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    if path.is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".banditdim-") as folder:
        yield Path(folder, path.name)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft to write, which takes the path's place only if nothing goes wrong. A link stays a link."""
    with writing(path) as named:
        if named.exists() and not named.is_file() and not named.is_dir():  # A pipe or a device.
            yield named
            return
        target = Path(os.path.realpath(named))
        with _draft(target) as draft:
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def suffix_of(path: str | os.PathLike[str], *allowed: str) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in allowed:
        raise InputError(f"{printable(os.fspath(path))}: the name must end in one of {', '.join(allowed)}.")
    return suffix


def check_writable(path: str | os.PathLike[str], *suffixes: str) -> None:
    """Refuse a path before the long work whose result would go there."""
    suffix_of(path, *suffixes)
    with writing(path) as named:
        if named.is_file() or named.is_dir() or not named.exists():
            with _draft(Path(os.path.realpath(named))) as draft:
                draft.touch()
