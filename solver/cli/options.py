"""The options that commands share. Their values are checked by the functions that receive them."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])
Flags = dict[str, Any]


class ReadingOption(click.Option):
    """An option on how to read the table. Help lists these apart."""


class SeveralOption(click.Option):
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
        for title, is_reading in (("Options", False), ("Reading the table", True)):
            own = [param for param in self.get_params(ctx) if isinstance(param, ReadingOption) == is_reading]
            records = list(filter(None, (param.get_help_record(ctx) for param in own)))
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def several(*names: str, **settings: Any) -> Callable[[F], F]:
    return click.option(*names, cls=SeveralOption, multiple=True, **settings)


def _reading(flag: str, help: str, **settings: Any) -> Callable[[Any], Any]:
    return click.option(flag, help=help, cls=ReadingOption, **({"default": None} | settings))


reading = together(
    _reading("--minimize/--maximize", "Lower is better, as for errors or times. The default is higher."),
    _reading("--format", "An extension such as csv, or orlib.", metavar="NAME"),
    _reading("--header/--no-header", "Whether the first row names the arms."),
    _reading("--row-names/--no-row-names", "Whether the first column names the functions."),
    _reading(
        "--name-column",
        "The column that names the rows. Repeat to join several.",
        metavar="NAME",
        multiple=True,
        default=(),
    ),
    _reading(
        "--columns",
        "Only these columns hold rewards, as in 'split*'.",
        metavar="PATTERN",
        multiple=True,
        default=(),
    ),
    _reading("--first-number", "Read 0.91 ± 0.02 as 0.91.", is_flag=True),
    _reading("--graph", "The file is a list of edges or an adjacency matrix.", is_flag=True),
    _reading("--transpose", "Rows are arms.", is_flag=True),
    _reading(
        "--long",
        "Each line is one run, in these columns. With no REWARD, each line is a 1. A+B joins two columns.",
        metavar="FUNCTION,ARM[,REWARD]",
    ),
    _reading(
        "--where", "Only these lines of a long table.", metavar="COLUMN=VALUE", multiple=True, default=()
    ),
    _reading(
        "--minimize-where",
        "Lower is better on these lines.",
        metavar="COLUMN=VALUE",
        multiple=True,
        default=(),
    ),
    _reading("--aggregate", "Join repeated runs by mean, median, best or worst.", metavar="HOW"),
    _reading(
        "--missing",
        "Treat an empty cell as a failed run (worst), or for suggest as one never made (unknown).",
        metavar="worst|unknown",
    ),
    _reading("--penalty", "Take each missing or cut-off run as X.", metavar="X"),
    _reading("--cutoff", "Take cells equal to X or worse as missing.", metavar="X"),
    _reading("--exclude-function", "Leave out a row.", metavar="NAME", multiple=True, default=()),
    _reading("--exclude-arm", "Leave out a column.", metavar="NAME", multiple=True, default=()),
    _reading("--round", "Round each cell to so many significant digits.", metavar="DIGITS"),
    _reading("--normalize", "Scale each row to run from 0 to 1, or rank it.", metavar="range|rank"),
    _reading("--replies", "A pull shows the label in this second table, and not the reward.", metavar="FILE"),
    _reading("--labels", "The cells are the labels that a pull shows, and may be any text.", is_flag=True),
    _reading("--goal", "With --labels, the reward is 1 on this label and 0 on the others.", metavar="LABEL"),
    _reading("--resolution", "A pull shows only floor(cell / R).", metavar="R"),
    _reading("--superlevel", "Replace the class by its 0/1 superlevel sets.", is_flag=True),
    _reading(
        "--sheet", "The sheet of a workbook, or the number of a table or graph in a file.", metavar="NAME"
    ),
    _reading("--encoding", "Such as cp1252. The default is UTF-8.", metavar="NAME"),
    _reading("--decimal-comma", "Read 1,234 as a decimal.", is_flag=True),
)
source = click.argument("source")
measures = click.option(
    "-m",
    "--measure",
    "measures",
    multiple=True,
    metavar="NAME",
    help="Repeat for several, or give all. Default: the core.",
)
epsilon = click.option("--epsilon", metavar="E", help="An arm within E of the best is good. Default: 0.")
relative = click.option("--relative", metavar="R", help="Also within this share of the best; 0.1 is 10%.")
delta = click.option("--delta", metavar="D", help="The allowed chance of failure. Default: 1/20.")
gamma = click.option("--gamma", metavar="G", help="The weight of information in dec. Default: 1.")
horizon = click.option("--horizon", metavar="T", help="The rounds of both minimax regrets. Default: 10.")
reference = click.option(
    "--reference",
    metavar="uniform|worst|FILE",
    help="The mixture of mixture-dec: lines of function,weight, or the worst of all. Default: uniform.",
)
prior = click.option(
    "--prior",
    metavar="uniform|FILE",
    help="Lines of function,weight. With it, expected-max-queries and both minimax regrets give the mean "
    "under this prior instead of the worst case.",
)
parameters = together(epsilon, relative, delta, gamma, horizon, reference, prior)
certify = click.option(
    "--certify", is_flag=True, help="Also prove the bounds that rest on search, within the time limit."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, with exact numbers.")
seed = click.option("--seed", default="0", metavar="N", help="The seed of what is random. Default: 0.")
plot = click.option("--plot", metavar="FILE", help="Draw it to a .png, .svg or .pdf file.")
workers = together(
    click.option(
        "--manifest", metavar="FILE", help="A TOML file of instances, with options and expected values."
    ),
    click.option("--jobs", default="1", metavar="N", help="Use N local processes."),
    click.option("--scheduler", metavar="ADDRESS", help="Use this Dask scheduler."),
)
choosing = together(
    click.option("--size", metavar="K", help="The best K arms."),
    several("--evaluate", metavar="ARM...", help="Only score these arms."),
    click.option(
        "--objective", metavar="worst|mean", help="The regret that --size makes least. Default: worst."
    ),
    click.option("--coverage", metavar="SHARE", help="Only this share of the tasks counts, such as 0.95."),
    click.option("--keep", multiple=True, metavar="ARM", help="An arm that must be in. Repeat for several."),
    click.option(
        "--costs", metavar="FILE", help="Lines of arm,cost. The total takes the place of the count."
    ),
    click.option("--own-costs", is_flag=True, help="The same with the costs in an OR-Library file."),
    click.option("--weights", metavar="FILE", help="Lines of function,weight, for the mean."),
    click.option(
        "--folds", metavar="K|published|FILE", help="Also choose on some tasks and score on the others."
    ),
    click.option("--repeats", metavar="N", help="So many splits into folds."),
    click.option("--adaptive", is_flag=True, help="Also score adaptive-portfolio on the held-out tasks."),
    click.option(
        "--in-every-optimum", is_flag=True, help="Take the time to tell which arms are in every optimum."
    ),
    seed,
)


def limits(scope: str) -> Callable[[F], F]:
    return together(
        click.option(
            "--time-limit", default="60", metavar="SECONDS", help=f"Wall time {scope}. Default: 60."
        ),
        click.option("--solver", metavar="cbc|highs", help="The solver for LPs and ILPs. Default: cbc."),
    )


def output(help: str) -> Callable[[F], F]:
    return click.option("-o", "--output", required=True, metavar="FILE", help=help)


def take_reading_options(flags: Flags) -> Flags:
    """Remove the reading options from the flags, and return those that were given."""
    given = {}
    for param in click.get_current_context().command.params:
        if isinstance(param, ReadingOption) and param.name:
            value = flags.pop(param.name)
            if value not in (None, ()):
                given[param.name] = value
    return given


def split_at_commas(words: Iterable[str]) -> list[str]:
    return [part for word in words for part in word.split(",")]
