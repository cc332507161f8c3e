"""Compiling a kernel with numba, which keeps the result in its own cache. Only large searches import this."""

import inspect
import logging
import sys
import threading
import warnings
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import cgutils, event
from numba.extending import intrinsic, overload, register_jitable

from banditdim.solver import kernels
from banditdim.solver.kernels import words
from banditdim.solver.search.budget import Budget, OutOfTime

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
"""A kernel allocates nothing, so it counts no references. `register_jitable` documents that option."""

dispatchers: dict[tuple[Callable[..., Any], Hashable], Any] = {}
_lock = threading.Lock()


def is_enabled() -> bool:
    """Whether numba compiles at all. The user may have set NUMBA_DISABLE_JIT."""
    return not numba.config.DISABLE_JIT


def compiled(kernel: Kernel, variant: Hashable, arguments: tuple[Any, ...], budget: Budget) -> Kernel:
    """The kernel as machine code. The budget's clock stands still while the compiler works."""
    if (kernel, variant) not in dispatchers:
        with _turn(budget):
            if (kernel, variant) not in dispatchers:
                _register_helpers(kernel.__module__)
                signature = tuple(numba.typeof(argument) for argument in arguments)
                with _watching(kernel, budget):
                    dispatchers[kernel, variant] = _dispatcher(kernel, signature)
    return cast(Kernel, dispatchers[kernel, variant])


@contextmanager
def _turn(budget: Budget) -> Iterator[None]:
    with budget.clock.paused():
        while not _lock.acquire(timeout=0.05):
            budget.check()
    try:
        yield
    finally:
        _lock.release()


def _dispatcher(kernel: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
    def jitted(uses_cache: bool) -> Any:
        return numba.njit(cache=uses_cache, nogil=True, **_OPTIONS)(kernel)

    # Numba names a kernel's cache after it, and watches only its own file.
    # So the name has to say all the code.
    kernel.__qualname__ = f"{kernel.__name__}_{kernels.SOURCE_DIGEST:08x}"
    # Without a folder to write in, numba raises RuntimeError. A damaged file can raise anything.
    with suppress(Exception):
        dispatcher = jitted(uses_cache=True)
        try:
            dispatcher.compile(signature)
        except Exception:
            dispatcher.recompile()  # This empties the cache.
            dispatcher.compile(signature)
        return dispatcher
    dispatcher = jitted(uses_cache=False)
    dispatcher.compile(signature)
    warnings.warn(
        "numba cannot keep its cache, so each run compiles its searches again. "
        "Set NUMBA_CACHE_DIR to a folder that can be written.",
        RuntimeWarning,
        stacklevel=1,
    )
    return dispatcher


class _Stopped(BaseException):
    """It passes through numba as Ctrl-C does."""


class _Watcher(event.Listener):  # type: ignore[misc]
    """Numba calls it before each pass of its compiler, and so not at all if the cache has the code."""

    def __init__(self, name: str, budget: Budget, stack: ExitStack) -> None:
        self._name = name
        self._budget = budget
        self._stack = stack
        self._thread = threading.current_thread()
        self._has_begun = False

    def on_start(self, _: object) -> None:
        if threading.current_thread() is not self._thread:
            return
        if not self._has_begun:
            self._has_begun = True
            self._stack.enter_context(self._budget.clock.paused())
            logging.getLogger("banditdim").warning(
                "note: compiling the inner loop for %s. This happens once, outside the time limit.",
                self._name,
            )
        if self._budget.is_stopped:
            raise _Stopped

    def on_end(self, _: object) -> None:
        pass


@contextmanager
def _watching(kernel: Callable[..., Any], budget: Budget) -> Iterator[None]:
    name = kernel.__module__.rpartition(".")[2].replace("_", " ")
    try:
        with ExitStack() as stack, event.install_listener("numba:run_pass", _Watcher(name, budget, stack)):
            yield
    except _Stopped:
        raise OutOfTime from None


@cache
def _register_helpers(name: str) -> None:
    """A kernel may call the other functions of its module, and those of the modules that it imports whole."""
    for member in vars(sys.modules[name]).values():
        if inspect.isfunction(member) and member.__module__ == name:
            register_jitable(forceinline=True, **_OPTIONS)(member)
        elif inspect.ismodule(member) and member.__package__ == kernels.__name__:
            _register_helpers(member.__name__)


def _as_instruction(function: Callable[[int], int], signature: Any, build: Callable[[Any, Any], Any]) -> None:
    """Compile a function of one word to what `build` makes of LLVM's builder and that word."""

    def generate(context: Any, builder: Any, types: Any, values: Any) -> Any:
        return build(builder, values[0])

    instruction = intrinsic(lambda context, word: (signature, generate))
    overload(function)(lambda word: lambda word: instruction(word))


def _count_trailing_zeros(builder: Any, word: Any) -> Any:
    return builder.cttz(word, cgutils.true_bit)


def _shift_one(builder: Any, member: Any) -> Any:
    return builder.shl(member.type(1), builder.and_(member, member.type(63)))


_as_instruction(words.popcount, numba.int64(numba.uint64), lambda builder, word: builder.ctpop(word))
_as_instruction(words.lowest, numba.int64(numba.uint64), _count_trailing_zeros)
_as_instruction(words.bit, numba.uint64(numba.int64), _shift_one)
