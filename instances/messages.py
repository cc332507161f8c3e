"""What the user is told. A message names options by what they are, so each interface can spell them its way.

>>> advice = Message("Pass ", Option("missing", "worst"), " or ", Option("row_names", False), ".")
>>> advice.for_command_line()
'Pass --missing worst or --no-row-names.'
>>> advice.for_python()
'Pass missing="worst" or row_names=False.'
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias

_NEEDS_NO_QUOTES = re.compile(r'[-\d./]+|[A-Z]+|".*"')


@dataclass(frozen=True)
class Option:
    """An option, by its keyword in Python, perhaps with a value. A switch has the value True or False.

    A value in capitals, such as "K", stands for any. `flag` is given where it is not the keyword's own.
    """

    name: str
    value: str | int | bool | None = None
    flag: str | None = None

    def for_command_line(self) -> str:
        words = self.name.replace("_", "-")
        flag = self.flag or (f"--no-{words}" if self.value is False else f"--{words}")
        if self.value is None or isinstance(self.value, bool):
            return flag
        return f"{flag} {self.value}"

    def for_python(self) -> str:
        if self.value is None:
            return self.name
        if isinstance(self.value, str) and not _NEEDS_NO_QUOTES.fullmatch(self.value):
            return f'{self.name}="{self.value}"'
        return f"{self.name}={self.value}"


class Place(str):
    """Where something stands in a file, such as `line 7, column "svm"`."""


Part: TypeAlias = "str | Option | Message"


class Message:
    """Text and options, one after another."""

    def __init__(self, *parts: Part) -> None:
        self.parts: list[str | Option] = []
        for part in parts:
            self.parts += part.parts if isinstance(part, Message) else [part]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and self.parts == other.parts

    def __hash__(self) -> int:
        return hash(tuple(self.parts))

    def __repr__(self) -> str:
        return f"Message({self.for_python()!r})"

    @property
    def options(self) -> tuple[str, ...]:
        """The keywords of the options that it names."""
        return tuple(dict.fromkeys(part.name for part in self.parts if isinstance(part, Option)))

    def for_command_line(self) -> str:
        return "".join(part if isinstance(part, str) else part.for_command_line() for part in self.parts)

    def for_python(self) -> str:
        return "".join(part if isinstance(part, str) else part.for_python() for part in self.parts)

    def within(self, source: str) -> "Message":
        """The message, said of a file."""
        starts_with_a_place = bool(self.parts) and isinstance(self.parts[0], Place)
        return Message(source, ", " if starts_with_a_place else ": ", self)


def line(number: int) -> Place:
    return Place(f"line {number}")


def joined(parts: Iterable[Part], conjunction: str) -> Message:
    """Such as "this or that"."""
    pieces: list[Part] = []
    for part in parts:
        pieces += [conjunction, part]
    return Message(*pieces[1:])


class Severity(Enum):
    REMARK = auto()
    """How the table was read."""

    DOUBT = auto()
    """A warning on the command line. It is often needless, so it does not interrupt a program."""

    WARNING = auto()
    """The table may not be what its owner meant."""


@dataclass(frozen=True)
class Note:
    severity: Severity
    message: Message

    def __str__(self) -> str:
        """As the command line prints it."""
        prefix = "" if self.severity is Severity.REMARK else "warning: "
        return prefix + self.message.for_command_line()


def remark(*parts: Part) -> Note:
    return Note(Severity.REMARK, Message(*parts))


def doubt(*parts: Part) -> Note:
    return Note(Severity.DOUBT, Message(*parts))


def warning(*parts: Part) -> Note:
    return Note(Severity.WARNING, Message(*parts))
