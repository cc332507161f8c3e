"""Results as text. Every name passes through `shortened`, which also makes it safe for a terminal."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from pathlib import Path

from banditdim.instances.messages import Message
from banditdim.instances.numbers import rounded, spelled
from banditdim.instances.sources import is_family
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import counted, printable, shortened
from banditdim.solver.documents.results import Proof
from banditdim.solver.figures import interval
from banditdim.solver.results.result import Result
from banditdim.solver.results.witness import Tree

_FRACTION = re.compile(r"-?\d{1,4000}(?:/[1-9]\d{0,4000})?")
_ITEMS = 12
_END_NAMES = 3
_NODES = 40
_LEAF_NAMES = 5
_WIDTH = 100
_SEE_REPLIES = ("haystack", "max-queries", "adaptive-level-set-teaching")


def heading(table: RankedTable, rows: str) -> str:
    source = "standard input" if table.source == "-" else table.source
    return f"{printable(source)}: {table.summary(rows)}" if source else table.summary(rows)


def title(table: RankedTable) -> str:
    """The source without its folder, for a page or a picture that will be passed on."""
    source = table.source or "table"
    return "standard input" if source == "-" else printable(short_names([source])[source])


def short_names(sources: Iterable[str]) -> dict[str, str]:
    """Each file's name with only the folders that tell it from the others, for a page that is passed on.

    >>> list(short_names(["/data/old/a.csv", "/data/new/a.csv", "/data/new/b.csv"]).values())
    ['old/a.csv', 'new/a.csv', 'b.csv']
    """
    parts_of = {
        source: (source,) if is_family(source) else Path(os.path.normpath(source)).parts or (source,)
        for source in sources
    }
    endings = Counter(parts[start:] for parts in set(parts_of.values()) for start in range(len(parts)))
    names = {}
    for source, parts in parts_of.items():
        own_endings = (parts[start:] for start in reversed(range(len(parts))))
        shortest = next((ending for ending in own_endings if endings[ending] == 1), parts)
        names[source] = source if is_family(source) else Path(*shortest).as_posix()
    return names


def reading_notes(table: RankedTable, rows: str) -> list[str]:
    """Equal functions count once, but equal tasks each count."""
    notes = list(table.notes)
    merged = len(table.tasks) - len(table.functions)
    if merged and rows == "function":
        notes.append(f"merged {counted(merged, 'repeated row')} into the first like it")
    if table.options.resolution is not None:
        notes.append(f"a pull shows only ⌊cell / {spelled(table.options.resolution)}⌋")
    return notes


def outline(table: RankedTable, rows: str) -> list[str]:
    """For a sheet, the names at its ends, where a stray row or column would be."""
    if not table.is_sheet:
        return []
    return [f"{rows}s: {_ends_of(table.tasks)}", f"arms: {_ends_of(table.arms)}"]


def _ends_of(names: Sequence[str]) -> str:
    shown = names if len(names) <= 2 * _END_NAMES + 1 else [*names[:_END_NAMES], "…", *names[-_END_NAMES:]]
    return ", ".join(shortened(name, 30) for name in shown)


def standing(result: Result) -> str:
    """Whether the value is proved, and on what the proof rests."""
    if not result.is_optimal:
        return "bounded, not proved"
    searched = [side for side, proof in result.proof.items() if proof is Proof.SEARCH]
    if len(searched) == 1:
        return f"proved, {searched[0]} bound by search"
    return "proved by search" if searched else "proved"


def value_line(result: Result) -> str:
    sign = "=" if result.is_optimal else "is"
    return f"{result.measure} {sign} {interval(result.lower, result.upper)} ({standing(result)})"


def advice(table: RankedTable, results: Sequence[Result]) -> Iterator[str]:
    """Notes on values that could mislead, or could be improved."""
    low = [result.measure for result in results if result.measure in _SEE_REPLIES and result.upper <= 2]
    has_many_digits = len(table.scale) > max(20, len(table.functions))
    if low and has_many_digits and table.shows_rewards:
        yield (
            f"{' and '.join(low)}: with so many digits, one pull all but identifies the function, "
            "which keeps this at 2 or less. --resolution R shows a pull only in steps of R."
        )
    yield from (f"{result.measure}: {note}." for result in results for note in result.notes)
    if any(result.upper - result.lower > Fraction(1, 10**9) for result in results):
        yield "a bounded result is a true interval. A longer --time-limit may narrow it."


def skipped_lines(skipped: Mapping[str, Message]) -> Iterator[str]:
    """Why each measure does not apply. Many that have one reason share a line."""
    names_with: dict[str, list[str]] = {}
    for measure, why in skipped.items():
        names_with.setdefault(why.for_command_line(), []).append(measure)
    for reason, names in names_with.items():
        if len(names) > _ITEMS:
            yield f"Each of {len(names)} measures, such as {names[0]}, {reason}."
        else:
            yield from (f"{measure} {reason}." for measure in names)


def item_lines(title: str, items: Sequence[str], most: int = _ITEMS) -> Iterator[str]:
    """The items on one line if they fit, else one to a line."""
    is_long = len(items) > most + 1
    shown = [*items[:most], f"… and {len(items) - most} more (--json has all)"] if is_long else items
    line = f"{title}: {', '.join(shown)}"
    if len(line) <= _WIDTH:
        yield line
    else:
        yield f"{title}:"
        yield from (f"  {item}" for item in shown)


def name(text: str) -> str:
    return shortened(text, _WIDTH)


def is_small(tree: Tree, nodes: int = _NODES) -> bool:
    return len(list(islice(tree.walk(), nodes + 1))) <= nodes


def action(node: Tree) -> str:
    if node.arm is not None:
        return f"pull {name(node.arm)}"
    if node.answer is not None:
        return f"answer {name(node.answer)}"
    return f"it is {name(possibilities(node.function, node.functions, node.classes))}"


def possibilities(
    function: str | None, functions: Sequence[str] | None, classes: Sequence[str] | None
) -> str:
    """What a leaf names: its classes if it has any, and else its functions."""
    names = classes or functions or [function or ""]
    more = f" or {len(names) - _LEAF_NAMES} more" if len(names) > _LEAF_NAMES else ""
    return " or ".join(names[:_LEAF_NAMES]) + more


def label_text(label: str) -> str:
    return name(label) or "(empty)"


def reply_text(reply: str, is_label: bool) -> str:
    """A number is shown as a decimal. A label stays as it is, even if it looks like 1/2."""
    if is_label or not _FRACTION.fullmatch(reply):
        return label_text(reply)
    return rounded(Fraction(reply), 12)


def tree_lines(tree: Tree, are_labels: bool, nodes: int = _NODES) -> Iterator[str]:
    if not is_small(tree, nodes):
        size = sum(1 for _ in tree.walk())
        yield f"first {action(tree)} (--json has the tree: depth {tree.depth}, {size} nodes)"
        return

    def below(node: Tree, indent: str) -> Iterator[str]:
        for place, (reply, child) in enumerate(node.replies.items(), 1):
            is_last = place == len(node.replies)
            yield f"{indent}{'└─' if is_last else '├─'} on {reply_text(reply, are_labels)}: {action(child)}"
            yield from below(child, indent + ("   " if is_last else "│  "))

    yield action(tree)
    yield from below(tree, "")
