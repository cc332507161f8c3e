"""What a batch has to do: one task for each source and set of options."""

import ast
import hashlib
import json
import math
import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from operator import add, floordiv, mul, sub
from pathlib import Path
from typing import Any

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Message, Option
from banditdim.instances.names import names_of
from banditdim.instances.numbers import exact
from banditdim.instances.options import OPTION_NAMES, Options
from banditdim.instances.readers.text import decoded
from banditdim.instances.sources import files_of, format_of, is_family, is_scenario
from banditdim.instances.wording import printable, quoted
from banditdim.solver.measures.compute import named
from banditdim.solver.measures.parameters import PARAMETER_NAMES, Parameters
from banditdim.solver.measures.registry import measure_named
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, seconds_in

RANGE_LIMIT = 100_000
_TABLE_RULE = re.compile(rb"-:? *\| *:?-")
_OPERATIONS: dict[type, Callable[[int, int], int]] = {
    ast.Add: add,
    ast.Sub: sub,
    ast.Mult: mul,
    ast.Div: floordiv,
    ast.FloorDiv: floordiv,
}
_SETTINGS = ("measures", "time_limit", "solver", "certify", *PARAMETER_NAMES, *OPTION_NAMES)


@dataclass(frozen=True)
class Task:
    """`expected` holds, for some measures, an interval in which the true value lies."""

    source: str
    options: Options
    measures: tuple[str, ...]
    parameters: Parameters
    time_limit: float
    solver: str | None
    certify: bool
    expected: Mapping[str, tuple[Fraction, Fraction]] = field(default_factory=dict)

    @classmethod
    def of(cls, source: str, settings: Mapping[str, Any]) -> "Task":
        for name in settings:
            if name not in _SETTINGS:
                raise unknown("option", name, _SETTINGS)
        names = names_of(settings.get("measures") or ())
        measures = [measure.name for measure in named(names)]
        if "all" in names:
            measures.append("all")
        time_limit = settings.get("time_limit", DEFAULT_TIME_LIMIT)
        solver = settings.get("solver")
        Budget.start(time_limit, solver)  # It refuses a bad limit or solver now, and not once for each task.
        options = Options.of({name: settings.get(name) for name in OPTION_NAMES})
        parameters = Parameters.of({name: settings.get(name) for name in PARAMETER_NAMES})
        certify = settings.get("certify", False)
        if not isinstance(certify, bool):
            raise InputError(f"certify must be true or false, not {quoted(certify)}.")
        return cls(source, options, tuple(measures), parameters, seconds_in(time_limit), solver, certify)

    @cached_property
    def key(self) -> str:
        """The same for two tasks that ask the same of the same source. Saved batches resume by it."""
        asked = [
            os.path.normpath(self.source),
            self.options.to_dict(),
            sorted(set(self.measures)),
            _parameters_in_key(self.parameters),
            self.solver or "cbc",
        ]
        return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:32]

    @cached_property
    def fingerprint(self) -> str | None:
        """The hash of the source's files; None for a family, or a file that cannot be read."""
        if is_family(self.source) or not (os.path.isfile(self.source) or is_scenario(self.source)):  # noqa: PTH113 (Path raises on long names)
            return None
        digests = []
        try:
            for path in files_of(self.source, self.options):
                with path.open("rb") as stream:
                    digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
        except OSError:
            return None
        return " ".join(digests)


def _parameters_in_key(parameters: Parameters) -> list[str]:
    """This text can never change. A parameter that earlier releases lacked counts only if it is given."""
    texts = [str(parameters.epsilon), str(parameters.relative), str(parameters.delta), str(parameters.gamma)]
    if parameters.horizon != Parameters().horizon:
        texts.append(str(parameters.horizon))
    if reference := parameters.reference:
        source = Message(reference.source).for_command_line()
        entries = tuple((entry.line or 0, entry.name, entry.value) for entry in reference.entries)
        texts.append(f"Reference(source={source!r}, entries={entries!r})")
    return texts


def expanded(task: Task, outputs: Collection[Path]) -> Iterator[Task]:
    """The task for each file of a folder, or each member of a range."""
    if task.source == "-":
        raise InputError("a batch cannot read standard input, since it could not resume. Save it to a file.")
    if os.path.isdir(task.source) and not is_scenario(task.source):  # noqa: PTH112
        sources = _files(Path(task.source), task.options, outputs)
    else:
        sources = _members(task.source) if is_family(task.source) else [task.source]
    return (replace(task, source=source) for source in sources)


def _files(folder: Path, options: Options, outputs: Collection[Path]) -> list[str]:
    """A scenario counts as one file, and a Markdown page only if it has a table and is no README."""
    paths = sorted(folder.rglob("*"))
    scenarios = {path for path in paths if path.is_dir() and is_scenario(str(path))}

    def is_table(path: Path) -> bool:
        if not path.is_file() or path.resolve() in outputs or scenarios.intersection(path.parents):
            return False
        if not options.format and path.suffix.lower() == ".md":
            with suppress(OSError):
                return path.stem.lower() != "readme" and bool(_TABLE_RULE.search(path.read_bytes()))
        return bool(format_of(str(path), Options(format=options.format)))

    found = [
        str(path)
        for path in paths
        # Hidden files, and the lock files of a spreadsheet that is open.
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and (path in scenarios or is_table(path))
    ]
    if not found:
        raise InputError(
            f"{printable(str(folder))}: the folder holds no table. For other extensions, pass ",
            Option("format"),
            ".",
        )
    return found


def _members(family: str) -> list[str]:
    """A range may have a name, as in N=4..12, and the other arguments may work with it, as in N/2."""
    name, _, rest = family.partition(":")
    words, ranges, place_of = [word.strip() for word in rest.split(",")], dict[int, range](), dict[str, int]()
    for place, word in enumerate(words):
        if ends := re.fullmatch(r"(?:([A-Za-z]\w*) *= *)?(\d{1,12})\.\.(\d{1,12})", word, re.ASCII):
            ranges[place] = range(int(ends[2]), int(ends[3]) + 1)
        if (".." in word or "=" in word) and not (
            ends and ranges[place] and place_of.setdefault(ends[1] or f"{place}", place) == place
        ):
            raise InputError(
                f"{printable(family)}: write a range as two whole numbers, the smaller first: 2..12, "
                "or N=2..12 with a name of its own."
            )
    if math.prod(map(len, ranges.values())) > RANGE_LIMIT:
        raise InputError(f"{printable(family)}: the range is past the limit of {RANGE_LIMIT:,} instances.")

    def member(chosen: dict[int, int]) -> str:
        values = {each: chosen[place] for each, place in place_of.items()}
        own = (
            chosen[at] if at in chosen else _worked_out(word, values, family) for at, word in enumerate(words)
        )
        return f"{name}:{','.join(map(str, own))}"

    return (
        [member(dict(zip(ranges, each, strict=True))) for each in product(*ranges.values())]
        if ranges
        else [family]
    )


def _worked_out(word: str, values: Mapping[str, int], family: str) -> int | str:
    """A word with no name in it stays as it is."""

    def value(node: ast.expr) -> int:
        match node:
            case ast.BinOp(left, operation, right):
                return _OPERATIONS[type(operation)](value(left), value(right))
            case ast.Constant(int(number)):
                return number
        return values[getattr(node, "id", "")]

    if not re.search(r"(?<![\d.])[A-Za-z]|\d[A-DF-Za-df-z]", word):
        return word
    try:
        return value(ast.parse(word[:200], mode="eval").body)
    except (SyntaxError, KeyError, ZeroDivisionError, ValueError):
        raise InputError(
            f"{printable(family)}: {quoted(word)} cannot be worked out. "
            "Use whole numbers, + - * / and the name of a range, as in N=4..12,N/2."
        ) from None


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
    if not isinstance(entry, dict) or not isinstance(source := entry.pop("source", None), str):
        raise InputError('it needs a source = "…".')
    entry.pop("note", None)
    options, expected = entry.pop("options", {}), entry.pop("expected", {})
    if not isinstance(options, dict) or not isinstance(expected, dict):
        raise InputError("options and expected are tables, as in expected = { portfolio = 3 }.")
    own = {name.replace("-", "_"): value for name, value in (entry | options).items()}
    known = {measure_named(name).name: _interval(name, value) for name, value in expected.items()}
    if isinstance(own.get("reference"), str) and own["reference"] != "uniform":
        own["reference"] = folder / own["reference"]
    asked = names_of(own.get("measures") or defaults.get("measures") or ())
    beside = str(folder / source)
    is_named = is_family(source) and not os.path.isfile(beside)  # noqa: PTH113
    task = Task.of(
        source if is_named else beside, {**defaults, **own, "measures": dict.fromkeys([*asked, *known])}
    )
    return replace(task, expected=known)


def _interval(name: str, value: object) -> tuple[Fraction, Fraction]:
    ends = [exact(end, f"the expected {name}") for end in (value if isinstance(value, list) else [value] * 2)]
    if len(ends) != 2 or ends[0] > ends[1]:
        raise InputError(f"the expected {name} must be a number or [lower, upper], not {quoted(value)}.")
    return ends[0], ends[1]
