"""The keywords of `load`, and types that others share, for editors and type checkers.

`options.py` declares them. These are the types that a caller may pass, which are looser than its own.
"""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, TypeAlias, TypedDict

from banditdim.instances.numbers import Number

Names: TypeAlias = str | Iterable[str]
Amounts: TypeAlias = str | PathLike[str] | Mapping[str, Number]
"""A number for each name, or the file that lists them."""


class ReadingOptions(TypedDict, total=False):
    format: str | None
    encoding: str | None
    separator: str | None
    sheet: str | int | None
    as_is: bool | None
    header: bool | None
    row_names: bool | None
    name_column: str | int | Iterable[str | int] | None
    columns: Names | None
    transpose: bool | None
    long: str | Iterable[Names] | None
    where: Names | Mapping[str, Any] | None
    graph: bool | None
    exclude_function: Names | None
    exclude_arm: Names | None
    minimize: bool | None
    minimize_where: Names | Mapping[str, Any] | None
    decimal_comma: bool | None
    thousands: str | None
    first_number: bool | None
    aggregate: str | None
    missing: str | None
    ok: Names | Mapping[str, Any] | None
    failed: Number | None
    cutoff: Number | None
    penalty: Number | None
    round: int | None
    normalize: str | None
    superlevel: bool | None
    resolution: Number | None
    replies: Any
    labels: bool | None
    goal: object
    ignore_case: bool | None
    unknown: Names | int | None
    either: str | None
    classes: str | int | None
