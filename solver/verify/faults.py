"""How a check fails. `require` is for what could be false; a document that has no meaning raises directly."""

from collections.abc import Callable


class Rejected(Exception):
    """Says what is false."""


def require(holds: object, fault: str | Callable[[], str]) -> None:
    if not holds:
        raise Rejected(fault if isinstance(fault, str) else fault())
