"""What a measure returns, and the JSON document that holds it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from banditdim.instances.display import Displayed
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.documents import kinds, results
from banditdim.solver.documents.kinds import Instance
from banditdim.solver.documents.results import Proof, Side, Status
from banditdim.solver.documents.steps import Step
from banditdim.solver.documents.values import Record, json_text
from banditdim.solver.figures import interval, setting
from banditdim.solver.results.witness import Witness


@dataclass(frozen=True)
class Bounds:
    """What is proved so far about a measure. This is what a `progress` callback receives."""

    measure: str
    lower: Fraction
    upper: Fraction

    def bound(self, side: Side) -> Fraction:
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
    inseparable : tuple
        In a measure of identification, the first 1,000 pairs of rows that no arm tells apart.
    notes : tuple of str
        Why a proof is lacking, or why the bounds stay apart.
    seconds : float
        The time that it took.
    """

    parameters: Mapping[str, Any]
    proof: Mapping[Side, Proof]
    seconds: float = field(compare=False)
    _witness: Record
    _instance: Instance = field(compare=False)
    _steps: Mapping[Side, tuple[Step, ...]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    inseparable: tuple[tuple[str, str], ...] = ()

    @property
    def witness(self) -> Witness:
        return Witness(self._witness)

    @property
    def refutations(self) -> dict[str, list[dict[str, Any]]]:
        return {side: json.loads(json_text(steps)) for side, steps in self._steps.items()}

    def to_json(self) -> str:
        """The document that `compute --json` prints for this measure, and `verify` reads."""
        return json_text(document(self._instance, [self]))

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={setting(value)}" for name, value in self.parameters.items() if value)
        name = f"{self.measure}({settings})" if settings else self.measure
        sign = "= " if self.is_optimal else ""
        return f"<Result: {name} {sign}{interval(self.lower, self.upper)}, {self.status}>"


def instance_of(table: RankedTable) -> Instance:
    labels = table.labels_as_read
    return Instance(
        source=table.source,
        functions=len(table.tasks),
        distinct_functions=len(table.functions),
        arms=len(table.arms),
        labels=0 if labels is None else len(labels.texts),
        sha256=table.sha256,
        options=table.options.to_dict(),
    )


def entry_of(result: Result) -> results.AnyResult:
    """The result as a document holds it."""
    steps: dict[Any, Any] = dict(result._steps)
    return results.RESULTS[result.measure](
        parameters=results.Parameters(**result.parameters),
        status=result.status,
        value=result.value,
        lower=result.lower,
        upper=result.upper,
        proof=results.Proofs(lower=result.proof["lower"], upper=result.proof["upper"]),
        witness=result._witness,
        inseparable=result.inseparable,
        refutations=results.Refutations(**steps) if steps else results.NO_REFUTATIONS,
        notes=tuple(map(str, result.notes)),
        seconds=round(result.seconds, 3),
    )


def document(instance: Instance, found: Iterable[Result]) -> kinds.Results:
    return kinds.Results(format=kinds.FORMAT, instance=instance, results=tuple(map(entry_of, found)))
