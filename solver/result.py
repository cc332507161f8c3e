"""What a measure returns, and the JSON document that holds it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import Any

from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import rounded, spelled
from banditdim.solver.witness import Witness, plain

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
class Result(Bounds):
    """Proved bounds on a measure, and their witness. `proof` says what "lower" and "upper" rest on.

    `refutations` has the steps of a side's proof, where --certify had to add one. `notes` says why one is
    lacking.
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
        settings = ", ".join(f"{name}={_setting(value)}" for name, value in self.parameters.items() if value)
        name = f"{self.measure}({settings})" if settings else self.measure
        return f"<Result: {name} {'= ' * self.is_optimal}{interval(self.lower, self.upper)}, {self.status}>"


def figure(value: Fraction) -> str:
    """A measure's value for a reader: the fraction itself, unless that is very long."""
    return str(value) if max(abs(value.numerator), value.denominator) < 10**9 else rounded(value)


def figures(lower: Fraction, upper: Fraction) -> tuple[str, str]:
    """Bounds that are close get the digits to tell them apart."""
    if lower < upper and (figure(lower) == figure(upper) or (upper - lower) * 10**9 < 1):
        return rounded(lower, 13), rounded(upper, 13)
    return figure(lower), figure(upper)


def interval(lower: Fraction, upper: Fraction) -> str:
    return figure(lower) if lower == upper else "between {} and {}".format(*figures(lower, upper))


def _setting(value: Any) -> str:
    return spelled(value) if isinstance(value, Fraction) else "uniform" if value == "uniform" else "as given"


def settings(parameters: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name} {_setting(value)}" for name, value in parameters.items() if value or name != "relative"
    )


def instance_of(table: FunctionClass) -> dict[str, Any]:
    return {
        "source": table.source,
        "functions": len(table.tasks),
        "distinct_functions": len(table.functions),
        "arms": len(table.arms),
        "sha256": table.sha256,
        "options": table.options.to_dict(),
    }


def entry_of(result: Result) -> dict[str, Any]:
    names = ("measure", "parameters", "status", "value", "lower", "upper", "proof", "witness")
    entry = {name: plain(getattr(result, name)) for name in names}
    more = {"refutations": dict(result.refutations), "notes": list(result.notes)}
    return entry | {key: part for key, part in more.items() if part} | {"seconds": round(result.seconds, 3)}


def document(instance: Mapping[str, Any], results: Iterable[Result]) -> dict[str, Any]:
    return {"format": FORMAT, "instance": instance, "results": [entry_of(result) for result in results]}
