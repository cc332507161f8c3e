"""A witness for the largest of many parts lists them all. The hardest part's keys also stand at its top."""

from typing import TypeVar

import msgspec

from banditdim.solver.documents.values import Record
from banditdim.solver.verify.faults import given

PartT = TypeVar("PartT", bound=Record)


def hardest_part(witness: Record, kind: type[PartT], name: str) -> PartT | None:
    """The keys at the top, as a part. There is none if the key that would `name` it is absent."""
    if getattr(witness, name) is None:
        return None
    values = {}
    for field in msgspec.structs.fields(kind):
        value = getattr(witness, field.name)
        values[field.name] = given(value, field.name) if field.required else value
    return kind(**values)
