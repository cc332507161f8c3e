"""The kinds of value that reading options take, and how each is checked.

The checks import what they need when they run, so that `--help` does not wait for NumPy.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Message, Option
from banditdim.instances.wording import quoted


@dataclass(frozen=True)
class Kind:
    """`parse` checks a value that a user gave. `type` is for a docstring, and `metavar` for `--help`."""

    parse: Callable[[object, Option], object]
    type: str
    metavar: str | None
    is_repeatable: bool = False


def one_of(*choices: str, metavar: str = "HOW") -> Kind:
    def parse(value: object, option: Option) -> str:
        if value not in choices:
            raise unknown(Message(option, " choice"), value, choices)
        return str(value)

    return Kind(parse, "str", metavar)


def _switch(value: object, option: Option) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{option.name} must be true or false, not {quoted(value)}.")
    return value


def _text(value: object, option: Option) -> str:
    return str(value)


def _path(value: object, option: Option) -> str:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise InputError(option, f" must name a file here, not {quoted(value)}.")
    return str(os.fspath(value))


def _label(value: object, option: Option) -> str:
    from banditdim.instances.names import label_of

    return label_of(value)


def _names(value: object, option: Option) -> tuple[str, ...]:
    from banditdim.instances.names import names_of

    return names_of(value)


def _number(value: object, option: Option) -> Fraction:
    from banditdim.instances.numbers import exact

    return exact(value, option)


def _positive(value: object, option: Option) -> Fraction:
    number = _number(value, option)
    if number <= 0:
        raise InputError(option, f" must be above 0, not {quoted(value)}.")
    return number


def _digits(value: object, option: Option) -> int:
    from banditdim.instances.numbers import whole

    return whole(value, option, least=1)


def _long_columns(value: object, option: Option) -> tuple[str, ...]:
    """Each of the two or three may be several columns, which are joined by +."""
    if isinstance(value, str):
        value = value.split(",")
    parts = value if isinstance(value, list | tuple) else _names(value, option)
    columns = tuple("+".join(_names(part, option)).strip() for part in parts)
    if len(columns) not in (0, 2, 3) or len(set(columns)) < len(columns):
        shown = quoted(",".join(columns))
        raise InputError(option, f" takes two or three different columns, FUNCTION,ARM,REWARD, not {shown}.")
    return columns


def _conditions(value: object, option: Option) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        value = [f"{column}={each}" for column, values in value.items() for each in _names(values, option)]
    conditions = _names(value, option)
    for condition in conditions:
        if "=" not in condition:
            raise InputError(option, f" takes COLUMN=VALUE, not {quoted(condition)}.")
    return conditions


SWITCH = Kind(_switch, "bool", None)
NAME = Kind(_text, "str", "NAME")
NAME_OR_NUMBER = Kind(_text, "str or int", "NAME")
NAMES = Kind(_names, "str or list of str", "NAME", is_repeatable=True)
PATTERNS = Kind(_names, "str or list of str", "PATTERN", is_repeatable=True)
NUMBER = Kind(_number, "number", "X")
STEP = Kind(_positive, "number", "R")
DIGITS = Kind(_digits, "int", "N")
LABEL = Kind(_label, "str", "LABEL")
TABLE = Kind(_path, "path, data frame or array", "FILE")
LONG_COLUMNS = Kind(_long_columns, "str or tuple of str", "FUNCTION,ARM[,REWARD]")
CONDITIONS = Kind(_conditions, "str, list of str or mapping", "COLUMN=VALUE", is_repeatable=True)
