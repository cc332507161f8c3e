"""Manifests: TOML files of instances, with their options and expected values."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from banditdim.instances.errors import InputError
from banditdim.instances.names import names_of
from banditdim.instances.numbers import exact
from banditdim.instances.readers.text import decoded
from banditdim.instances.sources import is_family
from banditdim.instances.wording import printable, quoted
from banditdim.solver.batch.tasks import Task
from banditdim.solver.measures.compute import asked_for
from banditdim.solver.measures.registry import check_taken, measure_named
from banditdim.solver.parameters import WEIGHT_NAMES, names_a_file


def manifest_tasks(path: Path, defaults: Mapping[str, Any]) -> Iterator[Task]:
    """The entries of a TOML manifest. Their settings come before the defaults, and files are beside it."""
    place = printable(str(path))
    try:
        with path.open("rb") as stream, decoded(stream, None) as text:
            document = tomllib.loads(text.read())
    except OSError as error:
        raise InputError(f"{place}: the manifest cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        reason = "the file is not UTF-8 text" if isinstance(error, InputError) else error
        raise InputError(f"{place}: the manifest is not valid TOML: {reason}.") from None
    entries = document.get("instance")
    if document.keys() != {"instance"} or not isinstance(entries, list):
        raise InputError(f'{place}: a manifest holds only [[instance]] tables, each with a source = "…".')
    for number, entry in enumerate(entries, 1):
        try:
            yield _entry(entry, path.parent, defaults)
        except InputError as error:
            raise InputError(f"{place}, instance {number}: ", error.message) from None


def _entry(entry: Any, folder: Path, defaults: Mapping[str, Any]) -> Task:
    if not isinstance(entry, dict) or not isinstance(entry.get("source"), str):
        raise InputError('it needs a source = "…".')
    source = entry.pop("source")
    options = entry.pop("options", {})
    expected = entry.pop("expected", {})
    entry.pop("note", None)
    if not isinstance(options, dict) or not isinstance(expected, dict):
        raise InputError("options and expected are tables, as in expected = { portfolio = 3 }.")
    own = {name.replace("-", "_"): value for name, value in (entry | options).items()}
    known = {measure_named(name).name: _interval(name, value) for name, value in expected.items()}
    for name in WEIGHT_NAMES:
        if names_a_file(name, own.get(name)):
            own[name] = folder / own[name]
    if isinstance(own.get("replies"), str):
        own["replies"] = folder / own["replies"]
    asked = names_of(own.get("measures") or defaults.get("measures") or ())
    beside = str(folder / source)
    is_named = is_family(source) and not os.path.isfile(beside)  # noqa: PTH113
    settings = {**defaults, **own, "measures": dict.fromkeys([*asked, *known])}
    task = Task.of(source if is_named else beside, settings)
    check_taken(own, asked_for(task.measures))
    return replace(task, expected=known)


def _interval(name: str, value: object) -> tuple[Fraction, Fraction]:
    given = value if isinstance(value, list) else [value, value]
    ends = [exact(end, f"the expected {name}") for end in given]
    if len(ends) != 2 or ends[0] > ends[1]:
        raise InputError(f"the expected {name} must be a number or [lower, upper], not {quoted(value)}.")
    return ends[0], ends[1]
