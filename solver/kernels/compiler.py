"""The process that compiles the kernels with numba, into one object file that needs nothing of numba."""

import gzip
import inspect
import pkgutil
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from banditdim.instances.files import replacing
from banditdim.solver import kernels
from banditdim.solver.kernels import machine_code, words

# Without wrappers and exceptions, the code refers to nothing in Python or in numba.
_OPTIONS = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def main() -> None:
    from filelock import FileLock

    path = Path(sys.argv[1])
    with FileLock(path.with_name("compiler.lock")):  # The workers of a batch all ask at once.
        if not path.exists():
            code = gzip.compress(_object_file())
            with replacing(path) as draft:
                draft.write_bytes(code)


def _object_file() -> bytes:
    import llvmlite.binding as llvm
    from numba import njit, types
    from numba.extending import register_jitable

    _teach_words()
    whole = llvm.parse_assembly("")
    for each in pkgutil.iter_modules(kernels.__path__, f"{kernels.__name__}."):
        if kernel := getattr(module := import_module(each.name), "KERNEL", None):
            for _, function in inspect.getmembers(module, inspect.isfunction):
                if function.__module__ == each.name and function is not kernel:
                    register_jitable(error_model="numpy", forceinline=True)(function)
            pointers = (types.CPointer(getattr(types, kind)) for kind in machine_code.types_of(kernel))
            compiled = njit(types.int64(*pointers), **_OPTIONS)(kernel)
            ((signature, result),) = compiled.overloads.items()
            part = llvm.parse_assembly(compiled.inspect_llvm(signature))
            part.get_function(result.fndesc.mangled_name).name = f"banditdim_{kernel.__name__}"
            whole.link_in(part)
    return bytes(machine_code.target().emit_object(whole))


def _teach_words() -> None:
    """Each of the operations on words is one instruction."""
    from numba import types
    from numba.core import cgutils
    from numba.extending import intrinsic, overload

    def teach(function: Callable[[int], int], signature: Any, build: Callable[[Any, Any], Any]) -> None:
        operation = intrinsic(lambda _, word: (signature, lambda _, code, __, given: build(code, given[0])))
        overload(function)(lambda word: lambda word: operation(word))

    teach(words.popcount, types.int64(types.uint64), lambda code, word: code.ctpop(word))
    teach(
        words.lowest,
        types.int64(types.uint64),
        lambda code, word: code.cttz(word, cgutils.true_bit),
    )
    teach(
        words.bit,
        types.uint64(types.int64),
        lambda code, at: code.shl(at.type(1), code.and_(at, at.type(63))),
    )
