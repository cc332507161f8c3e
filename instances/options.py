"""The reading options, checked once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

from banditdim.instances.errors import InputError, quoted, unknown
from banditdim.instances.numbers import exact, whole

FORMATS = (
    *("csv", "tsv", "json", "npy", "xlsx", "md", "parquet", "arff", "mtx"),
    *("hgr", "gr", "orlib", "edgelist", "edges", "col", "clq"),
)
_CHOICES = {
    "format": FORMATS,
    "aggregate": ("mean", "median", "best", "worst"),
    "missing": ("worst",),
    "normalize": ("range", "rank"),
}
_SWITCHES = (
    "minimize",
    "transpose",
    "header",
    "row_names",
    "decimal_comma",
    "superlevel",
    "first_number",
    "graph",
)
_CONFLICTS = (
    *(("long", other) for other in ("name_column", "columns", "graph")),
    ("minimize", "minimize_where"),
    ("superlevel", "normalize"),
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

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> "Options":
        """Options from Python keywords, a manifest or a result file."""
        for name in keywords:
            if name not in OPTION_NAMES:
                raise unknown("reading option", name, OPTION_NAMES)
        given = {name: _checked(name, value) for name, value in keywords.items() if value is not None}
        for one, other in _CONFLICTS:
            if given.get(one) and given.get(other):
                raise InputError(f"{flag_of(one)} and {flag_of(other)} do not go together. Drop one.")
        return cls(**given)

    @property
    def allows_gaps(self) -> bool:
        return bool(self.missing) or self.penalty is not None

    @property
    def excluded(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The rows and the columns to leave out, as they stand in the file."""
        both = self.exclude_function, self.exclude_arm
        return (both[1], both[0]) if self.transpose else both

    def exclusion(self, name: str, is_column: bool = True) -> str:
        """The flag that leaves out a column, or a row, of the file."""
        return f"--exclude-{'arm' if is_column != self.transpose else 'function'} {quoted(name)}"

    @property
    def changes_cells(self) -> bool:
        numbers = (self.cutoff, self.resolution, self.round)
        switches = (self.minimize, self.transpose, self.superlevel, self.exclude_function, self.exclude_arm)
        return any((*switches, self.columns, self.normalize)) or any(number is not None for number in numbers)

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


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def _checked(name: str, value: object) -> Any:
    flag = flag_of(name)
    if name in _CHOICES and value not in _CHOICES[name]:
        raise unknown(f"{flag} choice", value, _CHOICES[name])
    if name in _SWITCHES and not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {quoted(value)}.")
    if name in ("cutoff", "resolution", "penalty"):
        number = exact(value, flag)
        if name == "resolution" and number <= 0:
            raise InputError(f"--resolution must be above 0, not {quoted(value)}.")
        return number
    if name == "round":
        return whole(value, flag, 1)
    if name == "long":
        parts = (
            value
            if isinstance(value, list | tuple)
            else value.split(",")
            if isinstance(value, str)
            else names_of(value)
        )
        columns = tuple("+".join(names_of(part)).strip() for part in parts)
        if columns and (len(columns) != 3 or len(set(columns)) != 3):
            raise InputError(
                f"--long takes three different columns, FUNCTION,ARM,REWARD, not {quoted(value)}."
            )
        return columns
    if name.endswith("where"):
        if isinstance(value, Mapping):
            value = [f"{column}={each}" for column, some in value.items() for each in names_of(some)]
        for condition in (each for each in names_of(value) if "=" not in each):
            raise InputError(f"{flag} takes COLUMN=VALUE, not {quoted(condition)}.")
    if name.endswith("where") or name.startswith("exclude") or name in ("name_column", "columns"):
        return names_of(value)
    return value if name in _SWITCHES else str(value)


def names_of(value: object) -> tuple[str, ...]:
    """One name or several, as a tuple."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(str, value))
    return (str(value),)
