"""What a sign finds: a doubt that the file settles, or a question for the user."""

from dataclasses import dataclass
from typing import TypeAlias

from banditdim.instances.messages import Message, Option, Part


@dataclass(frozen=True)
class Settled:
    """The file leaves no doubt that this option is meant. The `note` says why."""

    option: Option
    note: Part


@dataclass(frozen=True)
class Answer:
    """What to pass on some `condition`, such as "If it is a summary". Some answers need an `edit` instead."""

    condition: str
    options: tuple[Option, ...] = ()
    edit: str = ""


@dataclass(frozen=True)
class Question:
    seen: Message
    answers: tuple[Answer, ...]


Finding: TypeAlias = Settled | Question


def question(seen: Part, *answers: Answer) -> Question:
    return Question(Message(seen), answers)


def passing(condition: str, *options: Option) -> Answer:
    return Answer(condition, options)
