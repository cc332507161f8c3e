"""What a hunt returns."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from banditdim.instances.function_class import FunctionClass
from banditdim.instances.wording import counted
from banditdim.instances.writers import json_table
from banditdim.solver.results.result import FORMAT, Result, document, instance_of


@dataclass(frozen=True)
class HuntProgress:
    """What a `progress` callback receives: the classes tried, and the rows up to which all of them hold."""

    classes: int
    settled: int


@dataclass(frozen=True, repr=False)
class Finding(HuntProgress):
    """`results` are the measures of the `counterexample`, or else of the class that came `closest`."""

    claim: str
    verdict: Literal["refuted", "holds", "open"]
    undefined: int
    undecided: int
    range: Mapping[str, Any]
    counterexample: FunctionClass | None
    closest: FunctionClass | None
    results: Mapping[str, Result]
    seconds: float = field(compare=False)
    _is_up_to_symmetry: bool = field(default=True, compare=False)

    @property
    def functions(self) -> int | None:
        return len(self.counterexample.functions) if self.counterexample else None

    @property
    def smallest(self) -> bool | None:
        """Whether no class on the arms of the range breaks the claim with fewer rows."""
        return None if self.functions is None else self.functions <= self.settled + 1

    def to_json(self) -> str:
        """The document that `hunt --json` prints, and `verify` reads."""
        names = ("claim", "verdict", "classes", "settled", "undefined", "undecided", "functions", "smallest")
        found: dict[str, Any] = {"format": FORMAT}
        found |= {name: getattr(self, name) for name in names}
        found["range"] = self.range
        table = self.counterexample or self.closest
        if table is not None:
            found["counterexample" if self.counterexample else "closest"] = json_table(table)
            found |= document(instance_of(table), self.results.values())
        return json.dumps(found | {"seconds": round(self.seconds, 3)})

    def __repr__(self) -> str:
        size = f" by {counted(self.functions, 'function')}" if self.functions else ""
        return f"<Finding: {self.claim}: {self.verdict}{size}, after {self.classes:,} classes>"
