"""Declaring an option as one field of a dataclass, from which its check, its flag and its help follow."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from banditdim.instances.errors import unknown
from banditdim.instances.messages import Option

T = TypeVar("T")


@dataclass(frozen=True)
class Term:
    """What an option means, for both `--help` and the docstrings.

    In the `text`, `{}` stands for the option's own value, and `{name}` for another option.

    `--help` lists it under its `group`, with the `metavar`. A switch has none. If it `is_repeatable`, the
    flag may be given several times, and Python takes one value or a list.
    """

    group: str
    type: str
    metavar: str | None
    text: str
    default: str | None = None
    is_repeatable: bool = False
    opposite: str | None = None
    """The flag that says no, for a switch that is otherwise left open."""

    def for_command_line(self) -> str:
        def spelled(place: re.Match[str]) -> str:
            return Option(place[1]).for_command_line() if place[1] else str(self.metavar)

        sentences = [re.sub(r"\{(\w*)\}", spelled, self.text)]
        if self.is_repeatable:
            sentences.append("It may be repeated.")
        if self.default is not None:
            sentences.append(f"The default is {self.default}.")
        return " ".join(sentences)

    def for_python(self, name: str) -> str:
        return re.sub(r"\{(\w*)\}", lambda place: f"`{place[1] or name}`", self.text)


def _as_given(value: object, option: Option) -> object:
    return value


@dataclass(frozen=True)
class Kind:
    """`type` is for a docstring, and `metavar` for `--help`. `parse` checks a value that a user gave."""

    type: str
    metavar: str | None
    parse: Callable[[Any, Option], object] = _as_given
    is_repeatable: bool = False


def declared(
    default: T,
    group: str,
    kind: Kind,
    text: str,
    opposite: str | None = None,
    usual: str | None = None,
    **facts: object,
) -> T:
    """A field for an option. `usual` words its default, and other `facts` go in the field's metadata."""
    term = Term(group, kind.type, kind.metavar, text, usual, kind.is_repeatable, opposite)
    return field(default=default, metadata={"term": term, "kind": kind, **facts})


def terms_of(options: Any) -> dict[str, Term]:
    """Of a dataclass whose fields are `declared`."""
    return {option.name: option.metadata["term"] for option in fields(options)}


def parsed(options: Any, keywords: Mapping[str, object], noun: str) -> dict[str, Any]:
    """The checked values of those keywords that are not None, for such a dataclass."""
    kind_of = {option.name: option.metadata["kind"] for option in fields(options)}
    values = {}
    for name, value in keywords.items():
        if name not in kind_of:
            raise unknown(noun, name, kind_of)
        if value is not None:
            values[name] = kind_of[name].parse(value, Option(name))
    return values
