"""The steps of a proof. `rule` tells the kinds apart, and docs/proofs.md defines them."""

from fractions import Fraction
from typing import Annotated, TypeAlias

import msgspec

from banditdim.solver.documents.values import NOT_EMPTY, Natural, Record, Word, Words

Cycle: TypeAlias = Annotated[Words, NOT_EMPTY]
Symmetries: TypeAlias = tuple[tuple[Cycle, ...], ...]
"""Permutations, each as a list of cycles."""


class Step(Record, frozen=True, kw_only=True, tag_field="rule"):
    """`cases` has the place of an earlier step for each claim that the rule leaves, or None for a `Count`."""

    cases: tuple[Word | None, ...] = ()

    @property
    def rule(self) -> str:
        return str(self.__struct_config__.tag)


class Count(Step, frozen=True, kw_only=True, tag="count"):
    """Several claims have a rule of this name. Each takes its own arguments, and rejects the others."""

    columns: Words | None = None
    arms: Words | None = None
    replies: Words | None = None
    labels: Words | None = None
    rows: Words | None = None
    symmetries: Symmetries | None = None

    def arguments(self) -> set[str]:
        names = ("columns", "arms", "replies", "labels", "rows", "symmetries")
        return {name for name in names if getattr(self, name) is not None}


# No cover


class RowWeights(Step, frozen=True, kw_only=True, tag="weights"):
    rows: Words
    weights: Words
    drop: Words | None = None


class _Move(msgspec.Struct, frozen=True, array_like=True, forbid_unknown_fields=True):
    """A list whose first item is the tag."""


class DropRow(_Move, frozen=True, tag="row"):
    row: Word


class DropColumn(_Move, frozen=True, tag="column"):
    worse: Word
    better: Word


class TakeColumn(_Move, frozen=True, tag="take"):
    row: Word
    column: Word


Move: TypeAlias = DropRow | DropColumn | TakeColumn


class Reduce(Step, frozen=True, kw_only=True, tag="reduce"):
    moves: tuple[Move, ...]


class Split(Step, frozen=True, kw_only=True, tag="split"):
    groups: tuple[Annotated[Words, NOT_EMPTY], ...]
    sizes: Words


class BranchOnColumn(Step, frozen=True, kw_only=True, tag="branch"):
    column: Word
    symmetries: Symmetries = ()
    is_left_out: bool = False


class Cores(Step, frozen=True, kw_only=True, tag="cores"):
    cores: tuple[Annotated[Words, NOT_EMPTY], ...]
    clauses: tuple[Annotated[tuple[int, ...], NOT_EMPTY], ...]


# No tree


class Adversary(Step, frozen=True, kw_only=True, tag="adversary"):
    replies: Words


class HardSets(Step, frozen=True, kw_only=True, tag="hard-sets"):
    arms: Words = ()
    replies: Words = ()
    sets: tuple[Annotated[Words, NOT_EMPTY], ...] = ()


# No panel


class Groups(Step, frozen=True, kw_only=True, tag="groups"):
    sets: tuple[Annotated[Words, NOT_EMPTY], ...]


# A loss


class Entry(msgspec.Struct, frozen=True, array_like=True, forbid_unknown_fields=True):
    state: tuple[Natural, ...]
    pulls: Natural | None
    value: Fraction


class Values(Step, frozen=True, kw_only=True, tag="values"):
    entries: tuple[Entry, ...]
    symmetries: Symmetries = ()


# No subset


class ArmWeights(Step, frozen=True, kw_only=True, tag="weights"):
    unit: Word
    arms: Words
    weights: Words
    drop: Words | None = None
    take: Words | None = None

    def __post_init__(self) -> None:
        if (self.drop is None) != (self.take is None):
            raise ValueError("Expected both of the keys drop and take, or neither")


class Range(Step, frozen=True, kw_only=True, tag="range"):
    at: Word


class Replies(Step, frozen=True, kw_only=True, tag="replies"):
    arm: Word
    replies: Words
    symmetries: Symmetries | None = None


class BranchOnRow(Step, frozen=True, kw_only=True, tag="branch"):
    row: Word


# The classical dimensions


class Each(Step, frozen=True, kw_only=True, tag="each"):
    rows: Words
    symmetries: Symmetries = ()


class Label(Step, frozen=True, kw_only=True, tag="label"):
    arm: Word
