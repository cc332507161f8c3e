"""The kinds of value that reading options take, and how each is checked.

The checks of names import what they need when they run, so that `--help` does not wait for NumPy.
"""

import os
from collections.abc import Mapping
from fractions import Fraction

from banditdim.instances.declaring import Kind
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import exact, whole
from banditdim.instances.wording import quoted


def one_of(*choices: str, metavar: str = "HOW") -> Kind:
    def parse(value: object, option: Option) -> str:
        if value not in choices:
            raise unknown(Message(option, " choice"), value, choices)
        return str(value)

    return Kind("str", metavar, parse)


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


def _marks(value: object, option: Option) -> tuple[str, ...]:
    from banditdim.instances.names import composed

    return tuple(composed(mark.strip()) for mark in _names(value, option))


def _separator(value: object, option: Option) -> str:
    if not isinstance(value, str) or not value:
        raise InputError(option, f" takes the text between two labels, such as /, not {quoted(value)}.")
    return value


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


SWITCH = Kind("bool", None, _switch)
NAME = Kind("str", "NAME", _text)
NAME_OR_NUMBER = Kind("str or int", "NAME", _text)
NAMES = Kind("str or list of str", "NAME", _names, is_repeatable=True)
PATTERNS = Kind("str or list of str", "PATTERN", _names, is_repeatable=True)
NUMBER = Kind("number", "X", exact)
STEP = Kind("number", "R", _positive)
DIGITS = Kind("int", "N", _digits)
LABEL = Kind("str", "LABEL", _label)
MARKS = Kind("str or list of str", "MARK", _marks, is_repeatable=True)
SEPARATOR = Kind("str", "SEPARATOR", _separator)
COLUMN = Kind("str or int", "COLUMN", _text)
TABLE = Kind("path, data frame or array", "FILE", _path)
LONG_COLUMNS = Kind("str or tuple of str", "FUNCTION,ARM[,REWARD]", _long_columns)
CONDITIONS = Kind("str, list of str or mapping", "COLUMN=VALUE", _conditions, is_repeatable=True)
