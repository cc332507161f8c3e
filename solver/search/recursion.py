"""Recursion of any depth."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar, cast

T = TypeVar("T")
Recursion: TypeAlias = Generator[Any, Any, T]
"""A recursive function that yields its inner calls, and is sent their results. It may yield None to pause."""


def with_pauses(call: Recursion[T]) -> Generator[None, None, T]:
    """Run a recursion on a list, so that no depth overflows the interpreter's stack. Yield when it pauses."""
    stack = [call]
    result: Any = None
    while stack:
        try:
            inner = stack[-1].send(result)
        except StopIteration as returned:
            stack.pop()
            result = returned.value
            continue
        result = None
        if inner is None:
            yield
        else:
            stack.append(inner)
    return cast(T, result)


def trampoline(call: Recursion[T]) -> T:
    """Run a recursion to its end."""
    run = with_pauses(call)
    while True:
        try:
            next(run)
        except StopIteration as returned:
            return cast(T, returned.value)
