"""Recursion of any depth."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Recursion: TypeAlias = Generator[Any, Any, T]
"""A recursive function that yields its inner calls, and is sent their results."""


def trampoline(call: Recursion[T]) -> T:
    """Run a recursion on a list, so that no depth overflows the interpreter's stack."""
    stack = [call]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as returned:
            stack.pop()
            result = returned.value
    found: T = result
    return found
