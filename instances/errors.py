"""The two exceptions that users see, and the wording that their messages share."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

CELL_LIMIT = 200_000_000
NONZERO_LIMIT, SIDE_LIMIT = 20_000_000, 2_000_000


class InputError(ValueError):
    """A file, table, option or name that cannot be used. The message says what to do about it."""


class SolverError(RuntimeError):
    """A solver is missing, crashed, or gave an answer that exact arithmetic refutes.

    After a crash, `partial` is what the function would have returned, with the bounds that were proved by
    then. Otherwise it is None.
    """

    def __init__(self, message: str = "", partial: object = None) -> None:
        super().__init__(message)
        self.partial = partial


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def shortened(text: str, width: int = 60) -> str:
    """Printable text of at most `width` characters. Both ends stay, as names often differ only at one."""
    text = printable(text)
    if len(text) <= width:
        return text
    head = width // 2
    return f"{text[:head]}…{text[head + 1 - width :]}"


def quoted(text: object) -> str:
    return f'"{shortened(str(text))}"'


def listed(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(shortened(name) for name in names[:most]) + more


def counted(count: object, noun: str) -> str:
    return f"{count} {noun}" if str(count) == "1" else f"{count} {noun}s"


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones."""
    names = list(known)
    close = get_close_matches(str(name), names[:2000], n=1)
    hint = f" Did you mean {quoted(close[0])}?" if close else ""
    return InputError(f"there is no {kind} {quoted(name)}.{hint} The choices are {listed(names, 25)}.")


def check_size(functions: float, arms: float) -> None:
    """Refuse a table past the size limit. Call it before allocating."""
    if max(functions, 1) > CELL_LIMIT or max(arms, 1) > CELL_LIMIT or functions * arms > CELL_LIMIT:
        size = f" ({functions} × {arms})" if max(functions, arms) < 10**15 else ""
        raise InputError(f"the table{size} is past the limit of {CELL_LIMIT:,} cells. Use a smaller one.")


def check_sparse(functions: int, arms: int, nonzeros: int) -> None:
    """Refuse a 0/1 table that is too large both as cells and as lists."""
    if functions * arms > CELL_LIMIT and (nonzeros > NONZERO_LIMIT or max(functions, arms) > SIDE_LIMIT):
        raise InputError(
            f"the table is past the limit of {NONZERO_LIMIT:,} ones, or of {SIDE_LIMIT:,} functions or arms. "
            "Use a smaller one."
        )
