"""Checking whole files: each document's form, the table that it speaks of, and all that it claims."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Protocol, TypeAlias, runtime_checkable

from banditdim.instances.errors import InputError
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.documents.kinds import Choice, Document, Failure, Hunt, Instance, Results, Sweep
from banditdim.solver.verify import hunts, instances, parsing
from banditdim.solver.verify.choices.portfolio import check_choice
from banditdim.solver.verify.context import Watch
from banditdim.solver.verify.explaining.bounds import TOLD_STEPS
from banditdim.solver.verify.faults import Rejected
from banditdim.solver.verify.instances import Given
from banditdim.solver.verify.results import check_result
from banditdim.solver.verify.sweeps import check_sweep
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.verdict import Check, Section, Verdict


@runtime_checkable
class Printable(Protocol):
    """What a measure, `sweep`, `choose` or `hunt` returns."""

    def to_json(self) -> str: ...


Checkable: TypeAlias = Printable | str | Mapping[str, Any]


def verify(
    result: Checkable | Sequence[Checkable], table: Any = None, *, strict: bool = True, explain: bool = False
) -> Verdict:
    """Check results from the definitions, in exact arithmetic and with no solver.

    Parameters
    ----------
    result : Result, Results, Sweep, Choice, Finding, str or a list of those
        What a measure, `compute`, `sweep`, `choose` or `hunt` returned, or its JSON.
    table : FunctionClass, array-like, data frame, path or str, optional
        The table. By default, the result's own source is read again.
    strict : bool, default True
        Accept the results only if every bound, value and verdict was checked. If it is false, those that rest
        on search pass too.
    explain : bool, default False
        Let the printed verdict tell each proof in words.

    Returns
    -------
    Verdict
        It is true if the results are accepted. Printing it says what was checked, and what was not.

    Examples
    --------
    >>> from banditdim import portfolio
    >>> verify(portfolio([[1, 0], [0, 1]]), [[1, 0], [0, 1]])
    <Verdict: portfolio: both bounds checked (value 2, at epsilon 0)>
    """
    return Verdict(tuple(sections_in(text_of(result), Given(table), explain)), strict)


def text_of(result: object) -> str:
    """The JSON that the command would print."""
    if isinstance(result, str):
        return result
    if isinstance(result, Printable):
        return result.to_json()
    if isinstance(result, list | tuple):
        return "\n".join(text_of(each) for each in result)
    if isinstance(result, Mapping) and all(isinstance(each, Printable) for each in result.values()):
        return text_of(list(result.values()))
    try:
        return json.dumps(result)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"this is neither a result nor its JSON: {error}.") from None


def sections_in(text: str, given: Given, explain: bool) -> Iterator[Section]:
    """A verdict for each run of documents about one table."""
    texts = parsing.split(text)
    if all(each.kind is Failure for each in texts):
        raise InputError("there is no result in this to check.")
    watch = Watch(traced_cases=TOLD_STEPS if explain else 0)
    parsed = (_parsed(each, number) for number, each in enumerate(texts, 1))
    for instance, run in groupby(parsed, _instance_with_source):
        if instance is None:
            yield from (_section_by_itself(each, given, watch) for each in run)
        else:
            loaded = instances.table_for(instance, given)
            yield _section(instance, loaded, run, watch)


def _parsed(text: parsing.DocumentText, number: int) -> Document | Section:
    """The document, or the verdict that it is malformed."""
    try:
        return text.parse()
    except Rejected as fault:
        return Section(f"document {number}", checks=(Check("document", fault=str(fault)),))


def _instance_with_source(document: Document | Section) -> Instance | None:
    if isinstance(document, Results) and not document.results:
        return None
    return document.instance if isinstance(document, Results | Sweep | Choice) else None


def _section_by_itself(document: Document | Section, given: Given, watch: Watch) -> Section:
    if isinstance(document, Section):
        return document
    if isinstance(document, Hunt):
        return _section_of_hunt(document, given, watch)
    why = document.error if isinstance(document, Failure) else "the list is empty"
    return Section(document.instance.source or "the table", skipped=(why,))


def _section_of_hunt(hunt: Hunt, given: Given, watch: Watch) -> Section:
    if hunt.table is None or hunt.instance is None:
        return Section("the hunt", checks=(hunts.taken_on_trust(hunt),))
    try:
        held = instances.table_of_hunt(hunt.table)
    except InputError as error:
        return Section("the hunt", checks=(Check("instance", fault=f"its table cannot be read: {error}"),))
    section = _section(hunt.instance, held, iter([hunt]), watch, is_from_hunt=True)
    if given.table is None or not section.passes(strict=False):
        return section
    # A table that the user gives has to be the same one.
    named = instances.table_for(hunt.instance, given)
    comparison = _section(hunt.instance, named, iter([]), watch)
    return section if comparison.passes(strict=False) else comparison


def _section(
    instance: Instance,
    loaded: RankedTable,
    documents: Iterator[Document | Section],
    watch: Watch,
    is_from_hunt: bool = False,
) -> Section:
    table = Table(loaded)
    heading = instances.heading_of(loaded)
    about = tuple(instances.description_of(instance, loaded, table, is_from_hunt))
    try:
        instances.check_instance(instance, loaded, table)
    except Rejected as fault:
        return Section(heading, about, (Check("instance", fault=str(fault)),))
    checks = []
    for document in documents:
        match document:
            case Results():
                checks += [check_result(result, table, watch) for result in document.results]
            case Sweep():
                checks += check_sweep(document, table, watch)
            case Choice():
                checks += check_choice(document, table)
            case Hunt():
                checks += hunts.check_hunt(document, table, watch)
    return Section(heading, about, tuple(checks))
