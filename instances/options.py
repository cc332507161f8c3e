"""The reading options, checked once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

from banditdim.instances.errors import InputError, quoted, unknown
from banditdim.instances.numbers import exact, whole

FORMATS = ("csv", "tsv", "json", "npy", "xlsx", "arff", "hgr", "gr", "orlib")
_CHOICES = {"format": FORMATS, "aggregate": ("mean", "median", "best", "worst"), "missing": ("worst",)}
_SWITCHES = ("minimize", "transpose", "header", "row_names", "decimal_comma", "superlevel")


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

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> "Options":
        """Options from Python keywords, a manifest or a result file."""
        for name in keywords:
            if name not in OPTION_NAMES:
                raise unknown("reading option", name, OPTION_NAMES)
        return cls(**{name: _checked(name, value) for name, value in keywords.items() if value is not None})

    @property
    def changes_cells(self) -> bool:
        numbers = (self.cutoff, self.resolution, self.round)
        switches = (self.minimize, self.transpose, self.superlevel, self.exclude_function, self.exclude_arm)
        return any(switches) or any(number is not None for number in numbers)

    def to_dict(self) -> dict[str, Any]:
        """The options that differ from their defaults, as JSON values."""
        given = {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}
        return {
            name: str(value)
            if isinstance(value, Fraction)
            else [*value]
            if isinstance(value, tuple)
            else value
            for name, value in given.items()
        }


OPTION_NAMES = tuple(field.name for field in fields(Options))


def _checked(name: str, value: object) -> Any:
    flag = "--" + name.replace("_", "-")
    if name in _CHOICES and value not in _CHOICES[name]:
        raise unknown(f"{flag} choice", value, _CHOICES[name])
    if name in _SWITCHES and not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {quoted(value)}.")
    if name in ("cutoff", "resolution"):
        number = exact(value, flag)
        if name == "resolution" and number <= 0:
            raise InputError(f"--resolution must be above 0, not {quoted(value)}.")
        return number
    if name == "round":
        return whole(value, flag, 1)
    if name == "long":
        columns = tuple(map(str.strip, names_of(value.split(",") if isinstance(value, str) else value)))
        if columns and (len(columns) != 3 or len(set(columns)) != 3):
            raise InputError(
                f"--long takes three different columns, FUNCTION,ARM,REWARD, not {quoted(value)}."
            )
        return columns
    if name.startswith("exclude"):
        return names_of(value)
    return value if name in _SWITCHES else str(value)


def names_of(value: object) -> tuple[str, ...]:
    """One name or several, as a tuple."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(str, value))
    return (str(value),)
