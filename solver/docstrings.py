"""Completing the public functions for `help`, notebooks and the API reference.

A function's own docstring has only what is particular to it. The other parameters come from the glossary, and
the facts about a measure from the registry. Keywords that come as `**options` are spelled out in the
signature, though the function still checks them itself, to name the one that was meant.
"""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from inspect import Parameter
from typing import Any, Unpack, get_args, get_origin, get_type_hints

from banditdim.instances.options import Options
from banditdim.solver.decisions.request import Request
from banditdim.solver.glossary import TERMS
from banditdim.solver.measures.measure import Measure, Refused
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT

_SECTIONS = ("Parameters", "Returns", "Raises", "Notes", "References", "Examples")
_WIDTH = 88

_DEFAULTS = {
    **{name: value for name, value in (vars(Options()) | vars(Request())).items() if value is False},
    "certify": False,
    "time_limit": DEFAULT_TIME_LIMIT,
}

_ONLY_IN_PYTHON = {
    "table": (
        "FunctionClass, array-like, data frame, path or str",
        "The table, with a row for each function and a column for each arm. Anything but a FunctionClass is "
        "passed to `load`.",
    ),
    "sources": (
        "path, str or a list of those",
        'Files, folders, families, and ranges such as "needle:2..12".',
    ),
    "time_limit": ("number or None, default 60", "The seconds after which the bounds so far are returned."),
    "stop": ("threading.Event, optional", "Setting it ends the search, with the bounds so far."),
    "progress": (
        "callable, optional",
        "It is called with the `lower` and `upper` bounds, as attributes, when they move.",
    ),
}

_REFUSED = {
    Refused.MISSING: "a cell is missing",
    Refused.RESOLUTION: "the table has a `resolution`",
    Refused.LABELS: "a pull shows a label",
    Refused.IMPROPER: "a reward lies outside 0 to 1",
    Refused.ZERO_EPSILON: "`epsilon` is 0",
    Refused.ZERO_DELTA: "`delta` is 0",
}


def complete(function: Callable[..., Any], measure: Measure | None = None) -> None:
    signature = _spelled_out(inspect.signature(function))
    vars(function)["__signature__"] = signature
    if function.__doc__ is None:  # Python was asked to drop docstrings.
        return
    summary, sections = _split(inspect.cleandoc(function.__doc__))
    sections["Parameters"] = "\n".join(_parameters(signature, sections.get("Parameters", "")))
    if measure is not None:
        sections |= _about(measure)
    parts = [f"{title}\n{'-' * len(title)}\n{sections[title]}" for title in _SECTIONS if title in sections]
    function.__doc__ = "\n\n".join([summary, *parts]) + "\n"


def _spelled_out(signature: inspect.Signature) -> inspect.Signature:
    *named, last = signature.parameters.values()
    if get_origin(last.annotation) is not Unpack:
        return signature
    (keywords,) = get_args(last.annotation)
    for name, annotation in get_type_hints(keywords).items():
        named.append(
            Parameter(name, Parameter.KEYWORD_ONLY, default=_DEFAULTS.get(name), annotation=annotation)
        )
    return signature.replace(parameters=named)


def _split(docstring: str) -> tuple[str, dict[str, str]]:
    summary, *rest = re.split(r"\n\n(\w+)\n-+\n", docstring)
    return summary, dict(zip(rest[::2], rest[1::2], strict=True))


def _parameters(signature: inspect.Signature, own_section: str) -> Iterator[str]:
    own = {entry.partition(" ")[0]: entry for entry in re.split(r"\n(?=\w)", own_section)}
    for name in signature.parameters:
        if name in own:
            yield own[name]
        elif name in _ONLY_IN_PYTHON:
            kind, text = _ONLY_IN_PYTHON[name]
            yield _entry(f"{name} : {kind}", text)
        else:
            term = TERMS[name]
            default = "optional" if term.default is None else f"default {term.default}"
            yield _entry(f"{name} : {term.type}, {default}", term.for_python(name))


def _entry(head: str, text: str) -> str:
    return f"{head}\n{textwrap.indent(textwrap.fill(text, _WIDTH - 4), '    ')}"


def _about(measure: Measure) -> dict[str, str]:
    faults = ["the table or a parameter is not valid"]
    if measure.instead:
        faults.append(
            "an arm shows more than two labels" if measure.is_of_replies else "a reward is not 0 or 1"
        )
    faults += [_REFUSED[each] for each in measure.refuses if each in _REFUSED]
    sections = {
        "Returns": _entry(
            "Result", "Proved bounds and their witness. Its `value` is None unless the bounds meet in time."
        ),
        "Raises": "\n".join(
            [
                _entry("InputError", f"If {', or if '.join(faults)}."),
                _entry("SolverError", "If a solver is missing or crashes."),
            ]
        ),
    }
    if measure.source is not None:
        sections["References"] = textwrap.fill(str(measure.source), _WIDTH)
    return sections
