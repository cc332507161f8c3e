"""What an option means, for both `--help` and the docstrings."""

import re
from dataclasses import dataclass

from banditdim.instances.messages import Option


@dataclass(frozen=True)
class Term:
    """In the `text`, `{}` stands for the option's own value, and `{name}` for another option.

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
