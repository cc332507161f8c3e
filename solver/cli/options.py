"""The options that commands share. Their values are checked by the functions that receive them."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from banditdim.instances.options import READING
from banditdim.solver.decisions.request import CHOOSING
from banditdim.solver.glossary import GROUPS, OWN, TERMS
from banditdim.solver.parameters import PARAMETERS

F = TypeVar("F", bound=Callable[..., Any])
Flags = dict[str, Any]

_READING_GROUPS = tuple(dict.fromkeys(term.group for term in READING.values()))


class GroupedOption(click.Option):
    """Help lists it under the title of its `group`."""

    def __init__(self, *arguments: Any, group: str = OWN, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.group = group


class SeveralOption(GroupedOption):
    """An option that takes each word up to the next option, and may also be repeated."""


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Once the source is given, repeat a `SeveralOption`'s flag before each of its further words."""
        option_of = {flag: param for param in self.params for flag in param.opts if flag.startswith("-")}
        words = []
        open_flag = None
        has_source = False
        expects_a_value = False
        for word in args:
            if expects_a_value:
                expects_a_value = False
            elif word.startswith("-") and word != "-":
                option = option_of.get(word)
                open_flag = word if isinstance(option, SeveralOption) else None
                expects_a_value = isinstance(option, click.Option) and not option.is_flag
            elif open_flag and has_source:
                words.append(open_flag)
            else:
                has_source = True
            words.append(word)
        return super().parse_args(ctx, words)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        for title in (*GROUPS, *_READING_GROUPS):
            own = [option for option in options if _group_of(option) == title]
            records = list(filter(None, (param.get_help_record(ctx) for param in own)))
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def _group_of(param: click.Parameter) -> str:
    return param.group if isinstance(param, GroupedOption) else OWN


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def several(*names: str, **settings: Any) -> Callable[[F], F]:
    return click.option(*names, cls=SeveralOption, multiple=True, **settings)


def described(name: str, *flags: str, **changes: Any) -> Callable[[Any], Any]:
    """The option of this name in the glossary. Unless `flags` are given, it is the name with hyphens."""
    term = TERMS[name]
    settings: Flags = {
        "cls": GroupedOption,
        "group": term.group,
        "help": term.for_command_line(),
        "metavar": term.metavar,
        "multiple": term.is_repeatable,
    }
    if term.metavar is None:
        settings["is_flag"] = True
    flag = "--" + name.replace("_", "-")
    if term.opposite is not None:
        flag += f"/{term.opposite}"
    return click.option(*(flags or [flag]), name, **(settings | changes))


def _reading(name: str) -> Callable[[Any], Any]:
    """One that is not given is None or empty, so that the rules for reading decide."""
    return described(name, default=() if READING[name].is_repeatable else None)


reading = together(*map(_reading, READING))
source = click.argument("source")
measures = described("measures", "-m", "--measure")
parameters = together(*(described(name, group=term.group) for name, term in PARAMETERS.items()))
parameters_beside_choosing = together(*(described(name) for name in PARAMETERS if name not in CHOOSING))
certify = described("certify")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, with exact numbers.")
seed = described("seed", default="0")
plot = described("plot")
scheduler = described("scheduler")
workers = together(described("manifest"), described("jobs", default="1"), scheduler)
choosing = together(
    *(
        described(name, cls=SeveralOption, multiple=True) if name == "evaluate" else described(name)
        for name in CHOOSING
    ),
    seed,
)


def limits(scope: str) -> Callable[[F], F]:
    help = f"Allow this many seconds {scope}, and then give the bounds so far. The default is 60."
    return together(described("time_limit", default="60", help=help), described("solver"))


def output(help: str) -> Callable[[F], F]:
    return click.option("-o", "--output", required=True, metavar="FILE", help=help)


def take_reading_options(flags: Flags) -> Flags:
    """Remove the reading options from the flags, and return those that were given."""
    values = {name: flags.pop(name) for name in READING}
    return {name: value for name, value in values.items() if value not in (None, ())}


def split_at_commas(words: Iterable[str]) -> list[str]:
    return [part for word in words for part in word.split(",")]
