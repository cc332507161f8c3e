"""Saving a hunt's state in its JSON, and taking it up again."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Message, Option
from banditdim.instances.readers.json_table import check_format
from banditdim.instances.sources import text_in
from banditdim.instances.wording import printable, quoted
from banditdim.solver.conjecture.claim import Standing
from banditdim.solver.conjecture.question import Question
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.documents.kinds import FORMAT, HuntState, SavedClass, SavedTally
from banditdim.solver.hunting.evaluation import Tally
from banditdim.solver.hunting.finding import Finding, checksum_of
from banditdim.solver.hunting.records import Records, Scored
from banditdim.solver.hunting.rounds import Checkpoint
from banditdim.solver.hunting.scope import MAXIMIZE, WHERE, Scope
from banditdim.solver.verify.limits import BYTE_LIMIT

_RESUME = Option("resume")


def saved(state: Checkpoint) -> HuntState:
    """A class is given by the numbers of its rows, as text, since JSON readers may round large numbers."""

    def of_tally(tally: Tally) -> SavedTally:
        counts = {str(standing): count for standing, count in sorted(tally.counts.items()) if count}
        return SavedTally(counts=counts, broken=" ".join(map(str, tally.broken)))

    def of_scored(scored: Scored) -> SavedClass:
        return SavedClass(rows=" ".join(map(str, scored.rows)), inputs=scored.inputs)

    return HuntState(
        listed=of_tally(state.listed),
        random=of_tally(state.random),
        finished=state.finished,
        jobs=state.jobs_made,
        records=tuple(of_scored(each) for _, each in sorted(state.records.by_size.items())),
        doubts=tuple(of_scored(each) for each in state.records.doubts.values()),
    )


def resumed(earlier: object, scope: Scope, asked: Mapping[str, Any]) -> Checkpoint:
    """`asked` has the keys of the JSON that state this hunt's question."""
    if scope.test is not None:
        raise InputError(_RESUME, " cannot tell whether a function is still the same. Give it as text.")
    if isinstance(earlier, Finding):
        name = "the finding"
        text = earlier.to_json()
    elif isinstance(earlier, str | os.PathLike):
        name = printable(os.fspath(earlier))
        text = text_in(os.fspath(earlier), BYTE_LIMIT)
    else:
        raise InputError(_RESUME, " takes a finding, or the file that holds its JSON.")
    try:
        return _state_in(_document_in(text), scope, asked)
    except InputError as error:
        raise InputError(error.message.within(name)) from None
    except (KeyError, TypeError, ValueError, AttributeError, ZeroDivisionError) as error:
        raise InputError(
            f"{name}: the file is damaged: a part of it is missing or malformed ({quoted(error)})."
        ) from None


def _document_in(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the file is damaged or truncated, as it is not JSON: {error}.") from None
    if not isinstance(document, dict) or "verdict" not in document:
        raise InputError("the file is not the JSON of a hunt. Save one with `hunt --json`.")
    check_format(document.get("format"), FORMAT)
    return document


def _state_in(document: dict[str, Any], scope: Scope, asked: Mapping[str, Any]) -> Checkpoint:
    theirs = _question_in(document)
    for what, ours in _question_in(asked).items():
        if theirs.get(what) != ours:
            raise InputError(
                "it answers another question: ",
                what,
                f" was {_shown(theirs.get(what))}, and is now {_shown(ours)}.",
            )
    if "resume" not in document:
        raise InputError("it does not say where its hunt stopped. Start again without ", _RESUME, ".")
    if document["checksum"] != checksum_of(document):
        raise InputError("the file is damaged: it has been changed since the hunt wrote it.")

    state = document["resume"]
    records = Records(keeps_doubts=scope.question.is_maximum)
    for entry in state["records"]:
        records.offer(_scored(entry, scope))
    for entry in state["doubts"]:
        records.doubt(_scored(entry, scope))
    return Checkpoint(
        records=records,
        listed=_tally(state["listed"]),
        random=_tally(state["random"]),
        finished=state["finished"],
        settled=document["settled"],
        jobs_made=state["jobs"],
    )


def _question_in(document: Mapping[str, Any]) -> dict[Message, object]:
    """The seed and the symmetry are no part of it, as they change only which random classes are tried."""
    scope = document["range"]
    parts: dict[Message, object] = {
        Message("the claim"): document["claim"],
        Message(MAXIMIZE): document.get("maximize"),
        Message(WHERE): sorted(document.get("conditions", ())),
    }
    parts |= {Message(Option(name)): scope[name] for name in ("arms", "values", "functions")}
    parts |= {Message(Option(name)): value for name, value in {"prior": None, **scope["parameters"]}.items()}
    return parts


def _shown(value: object) -> str:
    if value is None or value == []:
        return "not given"
    return quoted(", ".join(map(str, value)) if isinstance(value, list) else value)


def _tally(entry: Mapping[str, Any]) -> Tally:
    counts = Counter({Standing(standing): count for standing, count in entry["counts"].items()})
    return Tally(counts, tuple(map(int, entry["broken"].split())))


def _scored(entry: Mapping[str, Any], scope: Scope) -> Scored:
    aim = scope.question.aim
    assert aim is not None
    inputs = tuple((Fraction(low), Fraction(high)) for low, high in entry["inputs"])
    values = {name: Real.of(*bounds) for name, bounds in zip(aim.names, inputs, strict=True)}
    return Scored(tuple(map(int, entry["rows"].split())), inputs, Question(aim).outlook(values).score)
