"""The kernels as machine code, which is compiled once for a machine and kept in the user's cache folder.

Nothing waits for the compiler, and a run does not end it: else short runs would never fill the cache. Loading
the code with llvmlite takes a tenth as long as importing numba to read numba's own cache.
"""

import atexit
import ctypes
import gzip
import hashlib
import subprocess
import tempfile
import threading
import warnings
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, get_args

from banditdim.instances.errors import SolverError
from banditdim.instances.wording import printable
from banditdim.solver.backends.processes import ending, private_folder, python_command

_lock = threading.Lock()


@cache
def types_of(kernel: Callable[..., int]) -> list[str]:
    return [get_args(kind)[1] for name, kind in kernel.__annotations__.items() if name != "return"]


def of(kernel: Callable[..., int]) -> Callable[..., int] | None:
    """The kernel as a function of pointers; None while it is being compiled, or if it cannot be."""
    with _lock:
        engine = _library().engine()
        return None if engine is None else _function(engine, kernel)


def is_coming() -> bool:
    with _lock:
        return not _library().has_failed


def abandon() -> None:
    """End the compiler, if this process has started one."""
    if _library.cache_info().currsize and (compiler := _library().compiler):
        compiler.kill()
        compiler.wait()


@cache
def _function(engine: Any, kernel: Callable[..., int]) -> Callable[..., int]:
    """Numba's functions take a place for their result, and one for an exception, before their arguments."""
    form = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * (2 + len(types_of(kernel))))
    native = form(engine.get_function_address(f"banditdim_{kernel.__name__}"))

    def call(*pointers: ctypes.c_void_p) -> int:
        ending, exception = ctypes.c_int64(), ctypes.c_void_p()
        if native(ctypes.byref(ending), ctypes.byref(exception), *pointers):
            raise SolverError(f"The compiled search {kernel.__name__} failed.")
        return ending.value

    return call


def target() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    processor = {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten()}
    return llvm.Target.from_default_triple().create_target_machine(**processor, opt=3, jit=True)


class _Library:
    def __init__(self) -> None:
        import llvmlite.binding as llvm
        from platformdirs import user_cache_path

        sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
        made_for = (llvm.llvm_version_info, llvm.get_process_triple(), llvm.get_host_cpu_features().flatten())
        name = hashlib.sha256(repr((sources, made_for)).encode()).hexdigest()[:24]
        self._path = user_cache_path("banditdim") / f"kernels-{name}.gz"
        self._engine: Any = None
        self.compiler: subprocess.Popen[bytes] | None = None
        self.has_failed = False

    def engine(self) -> Any:
        if self._engine is None and not self.has_failed:
            status = self.compiler.poll() if self.compiler else None
            with suppress(OSError, EOFError, zlib.error):
                self._load(gzip.decompress(self._path.read_bytes()))
                return self._engine
            if self.compiler is None:
                self._start()
            elif status is not None:
                self._fail(f"the compiler, numba, {ending(status)}")
        return self._engine

    def _load(self, code: bytes) -> None:
        import llvmlite.binding as llvm

        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        self._engine = engine

    def _start(self) -> None:
        try:
            self._make_room()
            command = python_command(f"{__package__}.compiler", "main", str(self._path))
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            self.compiler = subprocess.Popen(command, cwd=self._path.parent, start_new_session=True, **quiet)  # type: ignore[call-overload]
        except (OSError, SolverError) as error:
            self._fail(printable(str(error)).rstrip("."))

    def _make_room(self) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._path.parent).close()
            self._path.unlink(missing_ok=True)  # If it is there, it is damaged.
        except OSError as error:
            warnings.warn(
                f"cannot write in the cache folder {printable(str(self._path.parent))}: {error.strerror}. "
                "So each run compiles its searches again, and is slow until then. "
                "Set XDG_CACHE_HOME to another folder.",
                RuntimeWarning,
                stacklevel=1,
            )
            self._folder = private_folder()
            self._path = Path(self._folder.name, self._path.name)
            atexit.register(abandon)

    def _fail(self, why: str) -> None:
        self.has_failed = True
        warnings.warn(
            f"the searches run a hundred times slower, uncompiled: {why}.", RuntimeWarning, stacklevel=1
        )


_library = cache(_Library)
