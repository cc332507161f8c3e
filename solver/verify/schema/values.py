"""The simplest parts of a document: names and numbers."""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, TypeAlias

import msgspec

from banditdim.instances.wording import quoted
from banditdim.solver.verify.limits import DIGIT_LIMIT, WEIGHT_LIMIT

Names: TypeAlias = tuple[str, ...]
Shares: TypeAlias = Mapping[str, Fraction]
"""A number for each of some names."""

Natural: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]
Word: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=WEIGHT_LIMIT)]
"""An index or a weight in a step."""

Words: TypeAlias = tuple[Word, ...]
NOT_EMPTY = msgspec.Meta(min_length=1)

_NUMBER = re.compile(r"(?P<numerator>-?\d+(?:\.\d+)?)(?:/(?P<denominator>0*[1-9]\d*))?", re.ASCII)


class Record(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A JSON object with the declared keys and no others.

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


def decode_number(kind: type, value: object) -> Fraction:
    """msgspec calls this for the two types that it does not know, `Fraction` and `Tally`."""
    if kind is not Tally:
        return exact_number(value)
    if type(value) is int:
        return Tally(value)
    return Tally(exact_number(value))
