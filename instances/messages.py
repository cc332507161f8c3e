"""What the user is told. A message names options by what they are, so each interface can spell them its way.

>>> advice = Message("Pass ", Option("missing", "worst"), " or ", Option("row_names", False), ".")
>>> advice.for_command_line()
'Pass --missing worst or --no-row-names.'
>>> advice.for_python()
'Pass missing="worst" or row_names=False.'
"""

import json
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from banditdim.instances.wording import printable

_NEEDS_NO_QUOTES = re.compile(r'[-\d./]+|[A-Z]+|".*"')


@dataclass(frozen=True)
class Option:
    """An option, by its keyword in Python, perhaps with a value. A switch has the value True or False.

    A value in capitals, such as "K", stands for any. A tuple has names from the user's table, which are
    quoted so that they can be pasted. `flag` is given where it is not the keyword's own.
    """

    name: str
    value: str | int | bool | tuple[str, ...] | None = None
    flag: str | None = None

    def for_command_line(self) -> str:
        words = self.name.replace("_", "-")
        flag = self.flag or (f"--no-{words}" if self.value is False else f"--{words}")
        if self.value is None or isinstance(self.value, bool):
            return flag
        if isinstance(self.value, tuple):
            return " ".join(f"{flag} {printable(_for_a_shell(name))}" for name in self.value)
        return f"{flag} {self.value}"

    def for_python(self) -> str:
        if self.value is None:
            return self.name
        if isinstance(self.value, tuple):
            names = self.value[0] if len(self.value) == 1 else list(self.value)
            return f"{self.name}={printable(json.dumps(names, ensure_ascii=False))}"
        if isinstance(self.value, str) and not _NEEDS_NO_QUOTES.fullmatch(self.value):
            return f'{self.name}="{self.value}"'
        return f"{self.name}={self.value}"


@dataclass(frozen=True)
class Together:
    """Options that are passed at once."""

    options: tuple[Option, ...]

    def for_command_line(self) -> str:
        return " ".join(option.for_command_line() for option in self.options)

    def for_python(self) -> str:
        return ", ".join(option.for_python() for option in self.options)


def _for_a_shell(word: str) -> str:
    """Every shell takes double quotes, but some letters keep a meaning within them."""
    is_a_plain_condition = "=" in word and shlex.quote(word) == word
    if is_a_plain_condition or re.search(r'["$`!\\]', word):
        return shlex.quote(word)
    return f'"{word}"'


class Place(str):
    """Where something stands in a file, such as `line 7, column "svm"`."""


Part: TypeAlias = "str | Option | Together | Message"


class Message:
    """Text and options, one after another."""

    def __init__(self, *parts: Part) -> None:
        self.parts: list[str | Option | Together] = []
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
        options: list[Option] = []
        for part in self.parts:
            if not isinstance(part, str):
                options += part.options if isinstance(part, Together) else [part]
        return tuple(dict.fromkeys(option.name for option in options))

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
