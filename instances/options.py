"""The reading options, checked once."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.labels import label_of
from banditdim.instances.messages import Message, Option
from banditdim.instances.names import names_of
from banditdim.instances.numbers import exact, whole
from banditdim.instances.wording import quoted

FORMATS = (
    *("csv", "tsv", "json", "npy", "xlsx", "md", "parquet", "arff", "mtx"),
    *("hgr", "gr", "orlib", "edgelist", "edges", "col", "clq", "g6", "s6"),
)

# Options as messages name them.
LONG = Option("long", "FUNCTION,ARM,REWARD")
MINIMIZE = Option("minimize", True)
MAXIMIZE = Option("minimize", False, flag="--maximize")
MISSING_WORST = Option("missing", "worst")
MISSING_UNKNOWN = Option("missing", "unknown")
GRAPH = Option("graph", True)
FIRST_NUMBER = Option("first_number", True)
LABELS = Option("labels", True)
GOAL = Option("goal", "LABEL")
IF_LABELS = Message(" If the cells are words that a pull shows, pass ", LABELS, ".")

_FOR_NUMBERS = (
    *("minimize", "minimize_where", "cutoff", "penalty", "aggregate", "missing", "round", "normalize"),
    *("superlevel", "resolution", "first_number", "decimal_comma", "graph"),
)

_CONFLICTS = (
    ("long", "name_column"),
    ("long", "columns"),
    ("long", "graph"),
    ("minimize", "minimize_where"),
    ("superlevel", "normalize"),
    ("replies", "resolution"),
    ("replies", "superlevel"),
    ("replies", "labels"),
    *(("labels", name) for name in _FOR_NUMBERS),
)


@dataclass(frozen=True)
class Options:
    """How to read a table. None leaves a choice to the rules, which refuse what is ambiguous."""

    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    row_names: bool | None = None
    decimal_comma: bool = False
    long: tuple[str, ...] = ()
    minimize: bool | None = None
    transpose: bool = False
    exclude_function: tuple[str, ...] = ()
    exclude_arm: tuple[str, ...] = ()
    cutoff: Fraction | None = None
    aggregate: str | None = None
    missing: str | None = None
    resolution: Fraction | None = None
    superlevel: bool = False
    round: int | None = None
    name_column: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    first_number: bool = False
    where: tuple[str, ...] = ()
    minimize_where: tuple[str, ...] = ()
    penalty: Fraction | None = None
    normalize: str | None = None
    graph: bool = False
    replies: str | None = None
    labels: bool = False
    goal: str | None = None

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> "Options":
        """Options from Python keywords, a manifest or a result file."""
        for name in keywords:
            if name not in OPTION_NAMES:
                raise unknown("reading option", name, OPTION_NAMES)
        given = {
            name: _PARSERS[name](value, Option(name)) for name, value in keywords.items() if value is not None
        }
        options = cls(**given)
        options._check(options.replies is not None)
        return options

    @classmethod
    def with_replies(cls, keywords: Mapping[str, object]) -> tuple["Options", object]:
        """The options, and the `replies` as they were given. The options hold only a file's name."""
        replies = keywords.get("replies")
        is_file = isinstance(replies, str | os.PathLike)
        options = cls.of(keywords if is_file else {**keywords, "replies": None})
        options._check(replies is not None)
        return options, replies

    def _check(self, has_replies: bool) -> None:
        given = {name for name, value in vars(self).items() if value is not False and value not in (None, ())}
        if has_replies:
            given.add("replies")
        for one, other in _CONFLICTS:
            if one in given and other in given:
                raise InputError(Option(one), " and ", Option(other), " do not go together. Drop one.")
        if self.has_unknown_cells and self.superlevel:
            raise InputError(MISSING_UNKNOWN, " and ", Option("superlevel"), " do not go together. Drop one.")
        if self.goal is not None and not self.labels:
            raise InputError(Option("goal"), " picks one of the table's labels. Pass ", LABELS, " too.")
        if self.lists_pairs and (self.labels or self.minimize_where):
            option = Option("labels" if self.labels else "minimize_where")
            raise InputError(option, " needs a column of cells. Name three, as in ", LONG, ".")

    @property
    def lists_pairs(self) -> bool:
        """Whether each line only names a function and an arm on which it is 1."""
        return len(self.long) == 2

    @property
    def allows_gaps(self) -> bool:
        return self.missing is not None or self.penalty is not None

    @property
    def has_unknown_cells(self) -> bool:
        """Whether an empty cell is a run that was never made, and not one that failed."""
        return self.missing == "unknown"

    @property
    def excluded_rows(self) -> tuple[str, ...]:
        """The rows to leave out, as they stand in the file."""
        return self.exclude_arm if self.transpose else self.exclude_function

    @property
    def excluded_columns(self) -> tuple[str, ...]:
        return self.exclude_function if self.transpose else self.exclude_arm

    def excluding_row(self, name: str) -> Option:
        """The option that leaves out a row of the file."""
        return Option("exclude_arm" if self.transpose else "exclude_function", quoted(name))

    def excluding_column(self, name: str) -> Option:
        return Option("exclude_function" if self.transpose else "exclude_arm", quoted(name))

    @property
    def changes_cells(self) -> bool:
        numbers = (self.cutoff, self.resolution, self.round)
        switches = (self.minimize, self.superlevel, self.normalize, self.labels)
        return any(number is not None for number in numbers) or any(switches)

    def to_dict(self) -> dict[str, Any]:
        """The options that differ from their defaults, as JSON values."""
        given: dict[str, Any] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if value == field.default:
                continue
            if isinstance(value, Fraction):
                value = str(value)
            given[field.name] = list(value) if isinstance(value, tuple) else value
        return given


OPTION_NAMES = tuple(field.name for field in fields(Options))


def _text(value: object, option: Option) -> str:
    return str(value)


def _path(value: object, option: Option) -> str:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise InputError(option, f" must name a file here, not {quoted(value)}.")
    return str(os.fspath(value))


def _label(value: object, option: Option) -> str:
    return label_of(value)


def _switch(value: object, option: Option) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{option.name} must be true or false, not {quoted(value)}.")
    return value


def _one_of(*choices: str) -> Callable[[object, Option], str]:
    def parse(value: object, option: Option) -> str:
        if value not in choices:
            raise unknown(Message(option, " choice"), value, choices)
        return str(value)

    return parse


def _names(value: object, option: Option) -> tuple[str, ...]:
    return names_of(value)


def _positive(value: object, option: Option) -> Fraction:
    number = exact(value, option)
    if number <= 0:
        raise InputError(option, f" must be above 0, not {quoted(value)}.")
    return number


def _digits(value: object, option: Option) -> int:
    return whole(value, option, least=1)


def _long_columns(value: object, option: Option) -> tuple[str, ...]:
    """Each of the two or three may be several columns, which are joined by +."""
    if isinstance(value, str):
        value = value.split(",")
    parts = value if isinstance(value, list | tuple) else names_of(value)
    columns = tuple("+".join(names_of(part)).strip() for part in parts)
    if len(columns) not in (0, 2, 3) or len(set(columns)) < len(columns):
        shown = quoted(",".join(columns))
        raise InputError(option, f" takes two or three different columns, FUNCTION,ARM,REWARD, not {shown}.")
    return columns


def _conditions(value: object, option: Option) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        value = [f"{column}={each}" for column, values in value.items() for each in names_of(values)]
    conditions = names_of(value)
    for condition in conditions:
        if "=" not in condition:
            raise InputError(option, f" takes COLUMN=VALUE, not {quoted(condition)}.")
    return conditions


_PARSERS: dict[str, Callable[[object, Option], Any]] = {
    "format": _one_of(*FORMATS),
    "encoding": _text,
    "sheet": _text,
    "header": _switch,
    "row_names": _switch,
    "decimal_comma": _switch,
    "long": _long_columns,
    "minimize": _switch,
    "transpose": _switch,
    "exclude_function": _names,
    "exclude_arm": _names,
    "cutoff": exact,
    "aggregate": _one_of("mean", "median", "best", "worst"),
    "missing": _one_of("worst", "unknown"),
    "resolution": _positive,
    "superlevel": _switch,
    "round": _digits,
    "name_column": _names,
    "columns": _names,
    "first_number": _switch,
    "where": _conditions,
    "minimize_where": _conditions,
    "penalty": exact,
    "normalize": _one_of("range", "rank"),
    "graph": _switch,
    "replies": _path,
    "labels": _switch,
    "goal": _label,
}
