"""What a hunt returns."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, TypeAlias

import msgspec

from banditdim.instances.display import Displayed
from banditdim.instances.function_class import FunctionClass, ranked_table
from banditdim.instances.wording import counted
from banditdim.instances.writers import json_table
from banditdim.solver.documents import kinds
from banditdim.solver.documents.values import decode_number, plain
from banditdim.solver.figures import figure
from banditdim.solver.results.result import Result, entry_of, instance_of

HuntVerdict: TypeAlias = Literal["refuted", "holds", "optimal", "open"]


@dataclass(frozen=True)
class HuntProgress:
    """What a `progress` callback receives.

    It has the `classes` tried, the rows up to which all of them are `settled`, and the `best` value so far.
    """

    classes: int
    settled: int
    best: Fraction | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class HuntRecord:
    """The largest `value` found with so many `functions`. Unless it `is_exact`, that is a lower bound."""

    functions: int
    value: Fraction
    is_exact: bool
    table: FunctionClass = field(compare=False)


@dataclass(frozen=True, repr=False)
class Finding(HuntProgress, Displayed):
    """What `hunt` returns.

    Attributes
    ----------
    verdict : str
        "refuted" or "holds" for a claim, "optimal" for an expression, and "open" if it is not settled.
    counterexample : FunctionClass or None
        A class that breaks the claim.
    functions : int or None
        The number of its functions.
    smallest : bool or None
        Whether no class on these arms breaks the claim with fewer.
    best : Fraction or None
        The largest value of the expression. Unless `is_best_exact`, it is a lower bound.
    closest : FunctionClass or None
        The class with that value, or the one that came closest to breaking the claim.
    results : mapping
        The measures of the counterexample, or else of the closest class.
    records : tuple
        The best `value` and its `table` for each number of `functions`.
    classes : int
        The number of classes that were tried.
    settled : int
        The number of functions up to which every class is decided.
    undefined, undecided : int
        The number of classes on which the question has no value, and on which it could not be decided.
    claim, maximize, conditions, range : object
        What was asked.
    notes : tuple of str
        Warnings about the verdict.
    seconds : float
        The time that it took.
    """

    claim: str | None
    maximize: str | None
    conditions: tuple[str, ...]
    verdict: HuntVerdict
    undefined: int
    undecided: int
    range: Mapping[str, Any]
    counterexample: FunctionClass | None
    closest: FunctionClass | None
    results: Mapping[str, Result]
    is_best_exact: bool | None
    records: tuple[HuntRecord, ...]
    notes: tuple[str, ...]
    seconds: float = field(compare=False)
    _is_up_to_symmetry: bool = field(compare=False)
    _is_closest_trivial: bool = field(compare=False)
    _state: kinds.HuntState = field(compare=False)

    @property
    def functions(self) -> int | None:
        return len(self.counterexample.functions) if self.counterexample else None

    @property
    def smallest(self) -> bool | None:
        """Whether no class on the arms of the range breaks the claim with fewer rows."""
        return None if self.functions is None else self.functions <= self.settled + 1

    def to_json(self) -> str:
        """The document that `hunt --json` prints, and that `verify` and `--resume` read."""
        table = self.counterexample or self.closest
        records = tuple(
            kinds.HuntRecord(
                functions=each.functions, value=each.value, is_exact=each.is_exact, table=_held(each.table)
            )
            for each in self.records
        )
        document = kinds.Hunt(
            format=kinds.FORMAT,
            claim=self.claim,
            maximize=self.maximize,
            conditions=self.conditions,
            verdict=self.verdict,
            best=self.best,
            is_best_exact=self.is_best_exact,
            records=None if self.maximize is None else records,
            notes=self.notes,
            resume=self._state,
            range=msgspec.convert(self.range, kinds.HuntRange, dec_hook=decode_number),
            classes=self.classes,
            settled=self.settled,
            undefined=self.undefined,
            undecided=self.undecided,
            functions=self.functions,
            smallest=self.smallest,
            counterexample=_held(self.counterexample) if self.counterexample else None,
            closest=_held(self.closest) if self.closest else None,
            instance=instance_of(ranked_table(table)) if table else None,
            results=tuple(map(entry_of, self.results.values())),
            seconds=round(self.seconds, 3),
        )
        found = plain(document)
        if self.maximize is not None:  # A reader may count on these keys, even if no class had a value.
            found |= {"best": plain(self.best), "is_best_exact": self.is_best_exact}
        return json.dumps(found | {"checksum": checksum_of(found)})

    def __repr__(self) -> str:
        outcome: str = self.verdict
        if self.functions:
            outcome += f" by {counted(self.functions, 'function')}"
        if self.best is not None:
            outcome = f"{figure(self.best)}, {outcome}"
        return f"<Finding: {self.claim or self.maximize}: {outcome}, after {self.classes:,} classes>"


def _held(table: FunctionClass) -> kinds.HuntTable:
    return kinds.HuntTable(**json_table(ranked_table(table)))


def checksum_of(found: Mapping[str, Any]) -> str:
    """Of all that a later hunt could rely on. It shows damage, and is no guard against forgery."""
    kept = {key: part for key, part in found.items() if key not in ("checksum", "seconds", "results")}
    return hashlib.sha256(json.dumps(kept, sort_keys=True).encode()).hexdigest()[:32]
