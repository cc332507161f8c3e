"""Checking one result: its consistency, its parameters, and each bound against its witness."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from banditdim.instances.errors import InputError, listed, quoted, unknown
from banditdim.instances.function_class import FunctionClass
from banditdim.solver.result import figure, interval, settings
from banditdim.solver.verify.definitions import Evidence, Subject, number, numbers_in
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.measures import BOTH, CHECKS, Definition
from banditdim.solver.verify.refutations import steps
from banditdim.solver.verify.refutations.relations import Borrowed
from banditdim.solver.verify.refutations.steps import Claim, Watcher


@dataclass(frozen=True)
class Check:
    """The verdict on one `claim`: what is false, if anything; and the bounds that rest on search."""

    measure: str
    fault: str | None = None
    unchecked: tuple[str, ...] = ()
    claim: str = ""
    explanation: tuple[str, ...] = ()
    outcome: str = ""

    def __str__(self) -> str:
        return f"{self.measure}: {self._outcome()}" + (f" ({self.claim})" if self.claim else "")

    def _outcome(self) -> str:
        if self.fault:
            return f"REJECTED: {self.fault}"
        if self.outcome or not self.unchecked:
            return self.outcome or "both bounds checked"
        checked = "".join(f"{side} bound checked; " for side in BOTH if side not in self.unchecked)
        rests = "both bounds rest" if not checked else f"the {self.unchecked[0]} bound rests"
        return f"{checked}{rests} on search, and could not be checked"


def attempted(name: str, check: Callable[[], Check]) -> Check:
    """The check, or its rejection. A document of any shape ends in one of the two."""
    try:
        return check()
    except (Rejected, InputError) as fault:
        return Check(name, str(fault))
    except KeyError as key:
        return Check(name, f"{quoted(key.args[0])} is missing from the result")
    except (
        TypeError,
        AttributeError,
        IndexError,
        ValueError,
        OverflowError,
        ZeroDivisionError,
        RecursionError,
    ):
        return Check(name, "the result is not in the documented form")


def check_result(
    entry: Evidence, table: FunctionClass, definition: Definition | None = None, watch: Watcher | None = None
) -> Check:
    """`watch` sees each step of a proof. It may raise, to break the check off."""
    name = str(entry.get("measure"))
    if name not in CHECKS:
        raise unknown("measure", name, CHECKS)

    def claimed() -> Check:
        at = settings(
            {
                key: value
                for key, value in {**entry["parameters"], **numbers_in(entry)}.items()
                if key in CHECKS[name].takes
            }
        )
        claim = f"value {interval(*bounds_in(entry))}" + (f", at {at}" if at else "")
        found = attempted(
            name, lambda: Check(name, None, _unchecked(entry, table, watch or (lambda *_: None), definition))
        )
        return replace(found, claim=claim)

    return attempted(name, claimed)


def bounds_in(entry: Evidence) -> tuple[Fraction, Fraction]:
    lower, upper = number(entry["lower"]), number(entry["upper"])
    require(lower <= upper, "the lower bound is above the upper")
    require(
        entry["status"] == ("optimal" if lower == upper else "bounded"), "the status does not fit the bounds"
    )
    return lower, upper


def _unchecked(
    entry: Evidence, table: FunctionClass, watch: Watcher, definition: Definition | None = None
) -> tuple[str, ...]:
    """The bounds that have no proof."""
    is_own = definition is None
    definition, (lower, upper) = definition or CHECKS[entry["measure"]], bounds_in(entry)
    parameters = numbers_in(entry)
    require(
        number(entry["value"]) == lower if lower == upper else entry["value"] is None,
        "the value does not fit the bounds",
    )
    _check_applies(definition, table, parameters, [*entry["parameters"]])
    proofs = entry["proof"]
    require({proofs[side] for side in BOTH} <= {"certificate", "search"}, "a proof is of no known kind")
    refutations, bounds = dict(entry.get("refutations", {})), {"lower": lower, "upper": upper}
    borrowed = [side for side in BOTH if side in refutations and refutations[side][-1]["rule"] == "relation"]
    borrowed *= is_own  # A relation speaks of one ε, and so not of a stretch of a curve.
    for side in borrowed:
        lender = partial(_unchecked, table=table, watch=lambda claim, step, _: watch(claim, step, None))
        steps.check(
            refutations.pop(side),
            Borrowed(table, entry["measure"], parameters, side, bounds[side], lender),
            watch,
        )

    def prove(side: str, claim: Callable[[], Claim]) -> bool:
        if side not in refutations:
            return False
        steps.check(refutations.pop(side), claim(), watch)
        return True

    proved = definition.check(Subject(table, parameters, entry, prove), entry["witness"])
    require(lower <= proved.upper and proved.lower <= upper, "the witness itself contradicts the bounds")
    holds = {"lower": lower <= proved.lower, "upper": proved.upper <= upper}
    unchecked = tuple(side for side in BOTH if not holds[side] and side not in borrowed)
    for side in unchecked:
        require(
            side not in definition.always and proofs[side] != "certificate",
            f"the witness does not prove the {side} bound {figure(bounds[side])}",
        )
    return unchecked


def _check_applies(
    definition: Definition, table: FunctionClass, parameters: dict[str, Fraction], names: list[str]
) -> None:
    require(
        set(names) == set(definition.takes),
        f"the measure's parameters are [{listed(definition.takes)}], not [{listed(names)}]",
    )
    require(min(parameters.values(), default=0) >= 0, "a parameter is negative")
    require(parameters.get("delta", 0) < 1, "delta is 1 or more")
    require(
        parameters.get("relative", 0) <= 1 or table.scale[len(table.scale) - 1] <= 0,
        "relative is above 1, though a reward is positive",
    )
    require(not (table.has_missing and "missing" in definition.refuses), "the table has missing cells")
    require(
        table.options.resolution is None or "resolution" not in definition.refuses,
        "the measure needs exact replies, but the table was read at a resolution",
    )
