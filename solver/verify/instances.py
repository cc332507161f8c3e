"""Finding the table that a document speaks of, checking that it is that table, and saying which it is."""

import json
import os
from dataclasses import replace
from typing import Any, NamedTuple

from banditdim.instances.errors import InputError
from banditdim.instances.families import named as families
from banditdim.instances.function_class import FunctionClass, ranked_table
from banditdim.instances.loading import load_named, table_of_object
from banditdim.instances.messages import Message, Option
from banditdim.instances.options import SEPARATORS, Options
from banditdim.instances.readers.formats import format_of
from banditdim.instances.sources import is_scenario
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import counted, printable, quoted
from banditdim.solver.documents.kinds import HuntTable, Instance
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.table import Table

_NAME_IT = Message("name it with ", Option("table", flag="--instance"), ".")


class Given(NamedTuple):
    """The table and the file of replies that the user names, in place of those that a document does."""

    table: Any = None
    replies: str | None = None


def table_for(instance: Instance, given: Given) -> RankedTable:
    """The table that the user gives or else the document's source, read with the document's options."""
    if isinstance(given.table, FunctionClass | RankedTable):
        return ranked_table(given.table)
    # The direction is stated, so that no description which now lies beside a file can change it.
    options: dict[str, Any] = {"minimize": False, **instance.options}
    stated_replies = Options.of(instance.options).replies
    if given.replies is not None:
        options["replies"] = given.replies
    elif stated_replies is not None and not os.path.isfile(stated_replies):  # noqa: PTH113
        raise InputError(
            f"{printable(stated_replies)}: there is no such file. If the replies have moved, name them with ",
            Option("replies"),
            ".",
        )
    checked, replies = Options.with_replies(options)
    if isinstance(given.table, str | os.PathLike):
        return _read(os.fspath(given.table), checked, instance.sha256)
    if given.table is not None:
        return table_of_object(given.table, checked, replies, is_stored=True)
    source = instance.source
    if source is None or source == "-":
        raise InputError("the result does not say which file its table is in. To check it, ", _NAME_IT)
    if not _is_table_source(source):
        raise InputError(f"{printable(source)}: there is no such file. If the table has moved, ", _NAME_IT)
    try:
        return _read(source, checked, instance.sha256)
    except InputError as error:
        raise InputError(error.message, " If the table has moved, ", _NAME_IT) from None


def _read(source: str, options: Options, sha256: str) -> RankedTable:
    """An earlier release may have found another separator, and did not store it. The hash tells which."""
    is_delimited = os.path.isfile(source) and format_of(source, options) in ("csv", "tsv")  # noqa: PTH113
    others = SEPARATORS if is_delimited and options.separator is None else ()
    outcomes: list[RankedTable | InputError] = []
    for separator in (options.separator, *others):
        try:
            table = load_named(source, replace(options, separator=separator), is_stored=True)
        except InputError as error:
            outcomes.append(error)
            continue
        if table.sha256 == sha256:
            return replace(table, options=replace(table.options, separator=options.separator))
        outcomes.append(table)
    if isinstance(outcomes[0], InputError):
        raise outcomes[0]
    return outcomes[0]


def _is_table_source(source: str) -> bool:
    """A document must not make the checker wait on a pipe or a device."""
    if "\0" in source:
        return False
    return os.path.isfile(source) or is_scenario(source) or _names_a_family(source)  # noqa: PTH113


def _names_a_family(source: str) -> bool:
    return families.looks_like(source) and not os.path.exists(source)  # noqa: PTH110 (Path raises on long names)


def table_of_hunt(held: HuntTable) -> RankedTable:
    rewards = [list(row) for row in held.rewards]
    return table_of_object(rewards, Options(), None, held.functions, held.arms, is_stored=True)


def check_instance(instance: Instance, loaded: RankedTable, table: Table) -> None:
    """The hash covers the names, cells and labels. Besides those, only two options change a measure."""
    require(
        instance.sha256 == loaded.sha256,
        "the table is not the one that the result was computed on: its hash differs",
    )
    loaded.check_is_known()
    stated = Options.of(instance.options)
    actual = loaded.options
    require(
        _direction_and_resolution(stated) == _direction_and_resolution(actual),
        "the table was read with another direction or resolution",
    )
    require(
        (instance.functions, instance.distinct_functions, instance.arms, instance.labels)
        == (len(table.tasks), table.count, table.width, len(table.labels)),
        "the counts of functions and arms are not those of the table",
    )


def _direction_and_resolution(options: Options) -> tuple[object, ...]:
    """Of two ranks, the lower is better, whichever way the cells ran before they were normalized."""
    is_lower_better = options.normalize == "rank" if options.normalize else bool(options.minimize)
    return is_lower_better, options.resolution


def heading_of(loaded: RankedTable) -> str:
    source = loaded.source
    if source is None:
        return "the table"
    if source == "-":
        return "standard input"
    if families.looks_like(source) and not loaded.is_family:
        return f"./{source}"
    return source


def description_of(instance: Instance, loaded: RankedTable, table: Table, is_from_hunt: bool) -> list[str]:
    """What was in fact read, whatever the document says."""
    size = counted(len(table.tasks), "function")
    if table.count < len(table.tasks):
        size += f" ({table.count} distinct)"
    kind = [counted(len(table.labels), "label")] if table.labels else []
    if table.has_rewards:
        kind.append("lower is better" if table.minimize else "higher is better")
    origin = "the one in the hunt's document" if is_from_hunt else _origin_of(loaded)
    lines = [
        f"table: {origin}, {size} × {counted(table.width, 'arm')}, {', '.join(kind)}",
        f"sha256: {loaded.sha256}",
        f"reading options: {_in_words(loaded.options)}",
    ]
    if instance.source is not None and instance.source != loaded.source:
        lines.append(f"not checked: that this table is {quoted(instance.source)}, as the document calls it")
    if _in_words(Options.of(instance.options)) != _in_words(loaded.options):
        lines.append("not checked: the document's reading options, as the table had been read already")
    return lines


def _origin_of(loaded: RankedTable) -> str:
    if loaded.source is None:
        return "one given in Python"
    if loaded.source == "-":
        return "one read from standard input"
    if loaded.is_family:
        return f"the family {loaded.source}"
    return f"the {'scenario' if is_scenario(loaded.source) else 'file'} {heading_of(loaded)}"


def _in_words(options: Options) -> str:
    """Each option that differs from its default, with its value as JSON has it."""
    stated = options.to_dict()
    if stated.get("minimize") is False:
        del stated["minimize"]
    terms = [f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in stated.items()]
    return ", ".join(terms) or "none"
