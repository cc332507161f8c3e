"""What a measure returns, and the JSON document that holds it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import Any

from banditdim.instances.display import Displayed
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.figures import interval, setting
from banditdim.solver.results.witness import Witness, plain

FORMAT = 1


class Status(StrEnum):
    OPTIMAL = "optimal"
    BOUNDED = "bounded"


class Proof(StrEnum):
    """A certificate can be checked by `verify`; a search has to be trusted, or run again."""

    CERTIFICATE = "certificate"
    SEARCH = "search"


@dataclass(frozen=True)
class Bounds:
    """What is proved so far about a measure. This is what a `progress` callback receives."""

    measure: str
    lower: Fraction
    upper: Fraction

    def bound(self, side: str) -> Fraction:
        """The "lower" or the "upper" one."""
        return self.lower if side == "lower" else self.upper

    @property
    def is_optimal(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> Fraction | None:
        """The exact value if it is proved, else None."""
        return self.lower if self.is_optimal else None

    @property
    def status(self) -> Status:
        return Status.OPTIMAL if self.is_optimal else Status.BOUNDED


@dataclass(frozen=True, repr=False)
class Result(Bounds, Displayed):
    """What a measure returns: proved bounds, and their witness.

    Attributes
    ----------
    measure : str
        The measure's name, with hyphens.
    value : Fraction or None
        The exact value if it is proved, and otherwise None.
    lower, upper : Fraction
        The proved bounds.
    is_optimal : bool
        Whether they meet.
    status : str
        "optimal" if they meet, and otherwise "bounded".
    witness : mapping
        The evidence, such as `arms` or a `tree`. Its keys are also attributes.
    proof : mapping
        What "lower" and "upper" each rest on: a "certificate" that `verify` checks, or a "search".
    parameters : mapping
        The parameters that the measure depends on.
    refutations : mapping
        The steps of the proof of a bound, where `certify` had to add one.
    notes : tuple of str
        Why a proof is lacking, or why the bounds stay apart.
    seconds : float
        The time that it took.
    """

    parameters: Mapping[str, Any]
    proof: Mapping[str, Proof]
    witness: Witness
    seconds: float = field(compare=False)
    _instance: Mapping[str, Any] = field(compare=False)
    refutations: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def to_json(self) -> str:
        """The document that `compute --json` prints for this measure, and `verify` reads."""
        return json.dumps(document(self._instance, [self]))

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={setting(value)}" for name, value in self.parameters.items() if value)
        name = f"{self.measure}({settings})" if settings else self.measure
        sign = "= " if self.is_optimal else ""
        return f"<Result: {name} {sign}{interval(self.lower, self.upper)}, {self.status}>"


def instance_of(table: RankedTable) -> dict[str, Any]:
    labels = table.labels_as_read
    return {
        "source": table.source,
        "functions": len(table.tasks),
        "distinct_functions": len(table.functions),
        "arms": len(table.arms),
        **({} if labels is None else {"labels": len(labels.texts)}),
        "sha256": table.sha256,
        "options": table.options.to_dict(),
    }


def has_labels(result: Result) -> bool:
    """Whether the branches of its trees are labels, and not numbers."""
    return "labels" in result._instance


def entry_of(result: Result) -> dict[str, Any]:
    names = ("measure", "parameters", "status", "value", "lower", "upper", "proof", "witness")
    entry = {name: plain(getattr(result, name)) for name in names}
    if result.refutations:
        entry["refutations"] = dict(result.refutations)
    if result.notes:
        entry["notes"] = list(result.notes)
    entry["seconds"] = round(result.seconds, 3)
    return entry


def document(instance: Mapping[str, Any], results: Iterable[Result]) -> dict[str, Any]:
    return {"format": FORMAT, "instance": instance, "results": [entry_of(result) for result in results]}
