"""The two exceptions that users see."""

from collections.abc import Iterable
from difflib import get_close_matches

from banditdim.instances.messages import Message, Part
from banditdim.instances.wording import listed, quoted


class UserError(Exception):
    """Its text names options as Python's keywords. The command line prints its `message` with flags."""

    def __init__(self, *parts: Part) -> None:
        self.message = Message(*parts)
        super().__init__(self.message.for_python())

    @property
    def options(self) -> tuple[str, ...]:
        """The keywords of the options that the error concerns."""
        return self.message.options


class InputError(UserError, ValueError):
    """A file, table, option or name that cannot be used. The message says what to do about it."""


class SolverError(UserError, RuntimeError):
    """A solver is missing, crashed, or gave an answer that exact arithmetic refutes.

    After a crash, `partial` is what the function would have returned, with the bounds that were proved by
    then. Otherwise it is None.
    """

    def __init__(self, *parts: Part, partial: object = None) -> None:
        super().__init__(*parts)
        self.partial = partial


def unknown(kind: Part, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones. The product's own names are all listed."""
    names = list(known)
    most = len(names) if len(names) <= 80 else 25
    close = get_close_matches(str(name), names[:2000], n=1)
    hint = f" Did you mean {quoted(close[0])}?" if close else ""
    return InputError("there is no ", kind, f" {quoted(name)}.{hint} The choices are {listed(names, most)}.")
