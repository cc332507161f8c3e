"""The simplest parts of a document: names and numbers."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import msgspec

from banditdim.instances.wording import quoted

DIGIT_LIMIT = 100_000
"""The most characters in one number. The time to read a number grows with their square."""

PARAMETER_DIGIT_LIMIT = 4_000
"""The most digits above or below the line in a parameter, which the verdict prints in full."""

WEIGHT_LIMIT = 2**32
"""A weight in a step is below this, so no sum over a table overflows 64 bits."""

Names: TypeAlias = tuple[str, ...]
Shares: TypeAlias = Mapping[str, Fraction]
"""A number for each of some names."""

Natural: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]
Word: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=WEIGHT_LIMIT)]
"""An index or a weight in a step."""

Words: TypeAlias = tuple[Word, ...]
NOT_EMPTY = msgspec.Meta(min_length=1)

_NUMBER = re.compile(r"(?P<numerator>-?\d+(?:\.\d+)?)(?:/(?P<denominator>0*[1-9]\d*))?", re.ASCII)


class Record(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A JSON object with the declared keys and no others. A key that has its default is not written.

    A `ValueError` in `__post_init__` rejects the object too, and msgspec adds its path.
    """

    def check_one_of(self, *keys: str) -> None:
        present = [key for key in keys if getattr(self, key) is not None]
        if len(present) != 1:
            raise ValueError(f"Expected exactly one of the keys {', '.join(keys)}")

    def check_absent(self, keys: Names, why: str) -> None:
        for key in keys:
            if getattr(self, key) is not None:
                raise ValueError(f"`{key}` {why}")


if TYPE_CHECKING:
    Tally: TypeAlias = int | Fraction
else:  # msgspec takes no union with a type that it does not know.

    class Tally(Fraction):
        """A count of tasks: a JSON integer or, for the mean over several splits, an exact number."""


def exact_number(text: object) -> Fraction:
    """The value of "3", "-0.25" or "1/3". A JSON number is not taken, as many readers round it."""
    if not isinstance(text, str):
        raise ValueError("Expected an exact number in quotes")
    if len(text) > DIGIT_LIMIT:
        raise ValueError(f"A number is past the limit of {DIGIT_LIMIT:,} characters")
    match = _NUMBER.fullmatch(text)
    if match is None:
        raise ValueError(f"{quoted(text)} is not an exact number")
    # Decimal reads digits of any length, where int refuses more than 4,300.
    numerator = Fraction(Decimal(match["numerator"]))
    denominator = int(Decimal(match["denominator"] or 1))
    return numerator / denominator


def decode_number(kind: Any, value: object) -> Any:
    """msgspec calls this for the two types that it does not know, `Fraction` and `Tally`."""
    if kind is Fraction:
        return exact_number(value)
    return kind(value if type(value) is int else exact_number(value))


def exact_text(number: Fraction) -> str:
    """What `exact_number` reads."""
    # Decimal spells integers of any length, where str refuses the longest.
    numerator = str(Decimal(number.numerator))
    return numerator if number.denominator == 1 else f"{numerator}/{Decimal(number.denominator)!s}"


def plain(value: object) -> Any:
    """The value in JSON's own types."""
    return msgspec.to_builtins(value, enc_hook=_encoded)


def _encoded(value: object) -> str | float:
    """msgspec knows no fractions, and no subclasses of its own types, such as NumPy's."""
    if isinstance(value, Fraction):
        return exact_text(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float):
        return float(value)
    raise TypeError(f"JSON has no form for {value!r}")


def json_text(value: object) -> str:
    return json.dumps(plain(value))


def fields_of(record: Record) -> dict[str, Any]:
    return msgspec.structs.asdict(record)
