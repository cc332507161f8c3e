"""Checking results: the table's hash, each entry's consistency, and each bound against its witness."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from instances.errors import InputError, quoted, unknown
from instances.function_class import FunctionClass
from instances.options import Options
from instances.readers.json_table import check_format
from instances.sources import load, load_named
from solver.result import FORMAT, Result, figure
from solver.verify import adaptive, covers, dimensions
from solver.verify.covers import of_good, of_ones, over_levels
from solver.verify.definitions import Evidence, Proved, Rejected, Subject, number, require

LOWER, UPPER, BOTH = ("lower",), ("upper",), ("lower", "upper")

# For each measure: its check, and the bounds that must always have a certificate.
CHECKS: dict[str, tuple[Callable[[Subject, Evidence], Proved], tuple[str, ...]]] = {
    "zero-teaching": (of_ones(covers.cover), UPPER),
    "maximin-volume": (of_ones(covers.volume), BOTH),
    "level-set-teaching": (over_levels(covers.cover), UPPER),
    "level-set-volume": (of_good(covers.volume), BOTH),
    "portfolio": (of_good(covers.cover), UPPER),
    "haystack": (adaptive.haystack, LOWER),
    "randomized-zero-teaching": (of_ones(covers.random_sets), UPPER),
    "randomized-level-set-teaching": (over_levels(covers.random_sets), UPPER),
    "max-queries": (of_good(adaptive.pulling_tree), UPPER),
    "adaptive-level-set-teaching": (over_levels(adaptive.pulling_tree), UPPER),
    "query-complexity": (adaptive.naming_tree, UPPER),
    "randomized-query-complexity": (adaptive.random_trees, UPPER),
    "upper-haystack": (adaptive.upper_haystack, LOWER),
    "covering-number": (covers.covering_number, UPPER),
    "vc": (dimensions.vc, LOWER),
    "littlestone": (dimensions.littlestone, LOWER),
    "teaching": (dimensions.teaching, UPPER),
    "recursive-teaching": (dimensions.recursive_teaching, UPPER),
    "extended-teaching": (dimensions.extended_teaching, ()),
    "membership-queries": (adaptive.identifying_tree, UPPER),
    "star": (dimensions.star, LOWER),
    "eluder": (dimensions.eluder, LOWER),
    "disagreement": (dimensions.disagreement, LOWER),
    "dec": (dimensions.dec, BOTH),
}


@dataclass(frozen=True)
class Check:
    """One result's verdict: what is false, if anything; and the bounds that rest on search."""

    measure: str
    fault: str | None = None
    unchecked: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.fault:
            return f"{self.measure}: REJECTED: {self.fault}"
        if not self.unchecked:
            return f"{self.measure}: both bounds checked"
        checked = "".join(f"{side} bound checked; " for side in BOTH if side not in self.unchecked)
        rests = "both bounds rest" if not checked else f"the {self.unchecked[0]} bound rests"
        return f"{self.measure}: {checked}{rests} on search, and could not be checked"


@dataclass(frozen=True, repr=False)
class Verdict:
    """True if nothing was rejected."""

    checks: tuple[Check, ...]

    def __bool__(self) -> bool:
        return not any(check.fault for check in self.checks)

    def __repr__(self) -> str:
        return f"<Verdict: {'; '.join(map(str, self.checks))}>"


def verify(result: Result | str | Mapping[str, Any], table: Any = None) -> Verdict:
    """Check a result, or its JSON, from the definitions. Without a table, its source is read again.

    >>> from banditdim import portfolio
    >>> verify(portfolio([[1, 0], [0, 1]]), [[1, 0], [0, 1]])
    <Verdict: portfolio: both bounds checked>
    """
    text = (
        result.to_json()
        if isinstance(result, Result)
        else result
        if isinstance(result, str)
        else json.dumps(result)
    )
    return Verdict(tuple(check for _, checks in checks_in(text, table) for check in checks))


def checks_in(text: str, table: Any = None) -> Iterator[tuple[str, list[Check]]]:
    """For each run of documents about one table, its source and their checks."""
    documents = [document for document in _parsed(text) if document["results"]]
    if not documents:
        raise InputError("there is no result in this to check.")
    for instance, group in groupby(documents, key=lambda document: document["instance"]):
        loaded = _table_of(instance, table)
        entries = [entry for document in group for entry in document["results"]]
        yield str(instance.get("source")), _checks_of(instance, entries, loaded)


def _parsed(text: str) -> list[dict[str, Any]]:
    """The documents in JSON, or in JSON Lines."""
    decoder, documents, at = json.JSONDecoder(), list[object](), 0
    text = text.strip()
    try:
        while at < len(text) or not documents:
            document, end = decoder.raw_decode(text, at)
            documents.append(document)
            at = next((i for i in range(end, len(text)) if not text[i].isspace()), len(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"the result is not valid JSON, or is truncated: {error}.") from None
    return [_document(document) for document in documents]


def _document(document: object) -> dict[str, Any]:
    if isinstance(document, Mapping) and "format" in document:
        check_format(document["format"], FORMAT)
        instance, results = (
            document.get("instance"),
            document.get("results", document.get("steps", [] if "error" in document else None)),
        )
        is_instance = isinstance(instance, dict) and isinstance(instance.get("options", {}), dict)
        if is_instance and isinstance(results, list) and all(isinstance(entry, dict) for entry in results):
            return {**document, "results": results}
    raise InputError(
        'this is not a result: it needs "format", "instance" and "results", as from compute --json.'
    )


def _table_of(instance: Mapping[str, Any], table: Any = None) -> FunctionClass:
    """The table that a document speaks of, read as it was then."""
    if isinstance(table, FunctionClass):
        return table
    if table is not None:
        return load(table, **instance.get("options", {}))
    if not isinstance(instance.get("source"), str) or instance["source"] == "-":
        raise InputError("the result does not say which file its table is in. Name it with --instance.")
    try:
        return load_named(instance["source"], Options.of(instance.get("options", {})))
    except InputError as error:
        raise InputError(f"{error} If the table has moved, name it with --instance.") from None


def _checks_of(instance: Mapping[str, Any], entries: list[Evidence], table: FunctionClass) -> list[Check]:
    options = Options.of(instance.get("options", {}))
    if instance.get("sha256") != table.sha256:
        return [
            Check("instance", "the table is not the one that the result was computed on: its hash differs")
        ]
    if (bool(options.minimize), options.resolution) != (table.minimize, table.options.resolution):
        return [Check("instance", "the table was read with another direction or resolution")]
    counts = {
        "functions": len(table.tasks),
        "distinct_functions": len(table.functions),
        "arms": len(table.arms),
    }
    if any(instance.get(key) != count for key, count in counts.items()):
        return [Check("instance", "the counts of functions and arms are not those of the table")]
    return [_check(entry, table) for entry in entries]


def _check(entry: Mapping[str, Any], table: FunctionClass) -> Check:
    name = str(entry.get("measure"))
    if name not in CHECKS:
        raise unknown("measure", name, CHECKS)
    try:
        return Check(name, None, _unchecked(entry, table, *CHECKS[name]))
    except (Rejected, InputError) as fault:
        return Check(name, str(fault))
    except KeyError as key:
        return Check(name, f"{quoted(key.args[0])} is missing from the result")
    except (TypeError, AttributeError, IndexError, ValueError, OverflowError):
        return Check(name, "the result is not in the documented form")


def _unchecked(
    entry: Mapping[str, Any],
    table: FunctionClass,
    check: Callable[[Subject, Evidence], Proved],
    always: tuple[str, ...],
) -> tuple[str, ...]:
    lower, upper = number(entry["lower"]), number(entry["upper"])
    require(lower <= upper, "the lower bound is above the upper")
    require(
        entry["status"] == ("optimal" if lower == upper else "bounded"), "the status does not fit the bounds"
    )
    require(
        number(entry["value"]) == lower if lower == upper else entry["value"] is None,
        "the value does not fit the bounds",
    )
    parameters = {name: number(value) for name, value in entry["parameters"].items()}
    require(
        min(parameters.values(), default=0) >= 0 and parameters.get("delta", 0) < 1,
        "a parameter is out of range",
    )
    require(
        parameters.get("relative", 0) <= 1 or table.scale[len(table.scale) - 1] <= 0,
        "relative is out of range",
    )
    proofs = entry["proof"]
    require({proofs[side] for side in BOTH} <= {"certificate", "search"}, "a proof is of no known kind")
    proved = check(Subject(table, parameters, lower, proofs["lower"] == "certificate"), entry["witness"])
    require(lower <= proved.upper and proved.lower <= upper, "the witness itself contradicts the bounds")
    holds = {"lower": lower <= proved.lower, "upper": proved.upper <= upper}
    for side, claimed in zip(BOTH, (lower, upper), strict=True):
        if not holds[side] and (side in always or proofs[side] == "certificate"):
            raise Rejected(f"the witness does not prove the {side} bound {figure(claimed)}")
    return tuple(side for side in BOTH if not holds[side])
