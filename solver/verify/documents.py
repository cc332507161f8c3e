"""Checking whole documents: their form, the table that they speak of, and all that they claim."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

from banditdim.instances.errors import InputError, printable
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.options import Options
from banditdim.instances.readers.json_table import check_format
from banditdim.instances.sources import load, load_named
from banditdim.solver.result import FORMAT, Result
from banditdim.solver.verify.choices import check_choice
from banditdim.solver.verify.definitions import Evidence
from banditdim.solver.verify.explaining import Story
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.findings import check_finding
from banditdim.solver.verify.measures import Definition
from banditdim.solver.verify.results import Check, attempted, check_result
from banditdim.solver.verify.sweeps import check_sweep

_BODIES = ("results", "steps", "arms", "error")


@dataclass(frozen=True, repr=False)
class Verdict:
    """True if nothing was rejected. `skipped` has the errors of a batch's lines that hold no result.

    If it `is_strict`, it is true only if both bounds of every result were checked.
    """

    checks: tuple[Check, ...]
    skipped: tuple[str, ...] = ()
    is_strict: bool = False

    def __bool__(self) -> bool:
        has_gap = self.skipped or any(check.unchecked for check in self.checks)
        return not any(check.fault for check in self.checks) and not (self.is_strict and has_gap)

    def lines(self) -> list[str]:
        told = (
            line for check in self.checks for line in (str(check), *(f"  {s}" for s in check.explanation))
        )
        return [*told, *(f"no result to check: {printable(why)}" for why in self.skipped)]

    def __str__(self) -> str:
        return "\n".join(self.lines()) if any(check.explanation for check in self.checks) else repr(self)

    def __repr__(self) -> str:
        return f"<Verdict: {'; '.join(line for line in self.lines() if line[0] != ' ')}>"


def verify(
    result: Result | str | Mapping[str, Any],
    table: Any = None,
    *,
    strict: bool = False,
    explain: bool = False,
) -> Verdict:
    """Check a result, or its JSON, from the definitions. Without a table, its source is read again.

    With `explain`, printing the verdict tells each proof.

    >>> from banditdim import portfolio
    >>> verify(portfolio([[1, 0], [0, 1]]), [[1, 0], [0, 1]])
    <Verdict: portfolio: both bounds checked (value 2, at epsilon 0)>
    """
    if not isinstance(result, str):
        result = result.to_json() if isinstance(result, Result) else json.dumps(result)
    found = [verdict for _, verdict in verdicts_in(result, table, strict, explain)]
    return Verdict(
        tuple(check for verdict in found for check in verdict.checks),
        tuple(why for verdict in found for why in verdict.skipped),
        strict,
    )


def verdicts_in(text: str, table: Any, strict: bool, explain: bool) -> Iterator[tuple[str, Verdict]]:
    """For each run of documents about one table, its source and their verdict."""
    documents = parsed(text)
    if not any(map(_has_claims, documents)):
        raise InputError("there is no result in this to check.")
    for (instance, has_claims), group in groupby(
        documents, lambda each: (each["instance"], _has_claims(each))
    ):
        if has_claims:
            own = list(group)
            loaded = _table_of(instance, _table_in(own[0]) if table is None else table)
            verdict = Verdict(tuple(_checks(own, loaded, explain)), (), strict)
        else:
            verdict = Verdict(
                (), tuple(str(each.get("error", "the list is empty")) for each in group), strict
            )
        yield str(instance.get("source") or "the table"), verdict


def _has_claims(document: Evidence) -> bool:
    return bool(document.get("results") or document.get("steps") or "arms" in document)


def parsed(text: str) -> list[Evidence]:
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


def _document(document: object) -> Evidence:
    if isinstance(document, Mapping) and "format" in document:
        check_format(document["format"], FORMAT)
        instance, entries = document.get("instance"), document.get("results", document.get("steps", []))
        if (
            sum(key in document for key in _BODIES) == 1
            and isinstance(instance, dict)
            and isinstance(instance.get("options", {}), dict)
            and isinstance(entries, list)
            and all(isinstance(entry, dict) for entry in entries)
        ):
            return document
    raise InputError(
        'this is not a result: it needs "format", "instance" and "results", as from compute --json.'
    )


def _table_in(document: Evidence) -> Any:
    """The rows that a hunt's document holds."""
    table = document.get("counterexample") or document.get("closest")
    return table.get("rewards") if isinstance(table, dict) else None


def _table_of(instance: Evidence, table: Any = None) -> FunctionClass:
    """The table that a document speaks of, read as it was then, whatever now lies beside the file."""
    options = {"minimize": False, **instance.get("options", {})}
    if isinstance(table, FunctionClass):
        return table
    if table is not None:
        return load(table, **options)
    if not isinstance(instance.get("source"), str) or instance["source"] == "-":
        raise InputError("the result does not say which file its table is in. Name it with --instance.")
    try:
        return load_named(instance["source"], Options.of(options))
    except InputError as error:
        raise InputError(f"{error} If the table has moved, name it with --instance.") from None


def _checks(documents: list[Evidence], table: FunctionClass, explain: bool) -> Iterator[Check]:
    if (same := attempted("instance", lambda: _check_instance(documents[0]["instance"], table))).fault:
        yield same
        return

    def checked(entry: Evidence, definition: Definition | None) -> Check:
        story = Story(table) if explain else None
        found = check_result(entry, table, definition, story)
        if story is None or found.fault:
            return found
        return attempted(found.measure, lambda: replace(found, explanation=tuple(story.lines(entry))))

    for document in documents:
        if "steps" in document:
            yield from check_sweep(document, checked)
        elif "arms" in document:
            yield from check_choice(document, table)
        else:
            yield from (checked(entry, None) for entry in document["results"])
        if "verdict" in document:
            yield attempted("claim", partial(check_finding, document, table))


def _check_instance(instance: Evidence, table: FunctionClass) -> Check:
    options = Options.of(instance.get("options", {}))
    require(
        instance.get("sha256") == table.sha256,
        "the table is not the one that the result was computed on: its hash differs",
    )
    require(
        (bool(options.minimize), options.resolution)
        == (bool(table.options.minimize), table.options.resolution),
        "the table was read with another direction or resolution",
    )
    counts = [instance.get(key) for key in ("functions", "distinct_functions", "arms")]
    require(
        counts == [len(table.tasks), len(table.functions), len(table.arms)],
        "the counts of functions and arms are not those of the table",
    )
    return Check("instance")
