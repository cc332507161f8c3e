"""Signs in a sheet of labels: one label written in two ways, one that is no reply, and columns of notes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

import numpy as np

from banditdim.instances.messages import Option
from banditdim.instances.options import AS_IS, Options
from banditdim.instances.readers.raw_cells import is_text, number_in
from banditdim.instances.review import words
from banditdim.instances.review.findings import Answer, Question, passing, question
from banditdim.instances.shaping.identifying import parts_of
from banditdim.instances.table.cells import SheetFacts
from banditdim.instances.table.labels import LabelTable
from banditdim.instances.wording import listed, quoted

_RARE = 0.1


@dataclass(frozen=True, eq=False)
class Labels:
    """A table of functions by arms."""

    table: LabelTable
    arms: Sequence[str]
    sheet: SheetFacts
    options: Options

    @cached_property
    def on_each_arm(self) -> list[list[str]]:
        """The labels that it may show."""
        return [self._parts_of(np.unique(codes).tolist()) for codes in self.table.codes.T]

    @cached_property
    def texts(self) -> list[str]:
        """The same, of all the arms."""
        return self._parts_of(range(len(self.table.texts)))

    def _parts_of(self, codes: Iterable[int]) -> list[str]:
        parts = (part for code in codes for part in parts_of(self.table.texts[code], self.options))
        return list(dict.fromkeys(parts))


def about_labels(labels: Labels) -> Iterator[Question]:
    yield from two_spellings(labels)
    yield from _unknown_cells(labels)


def two_spellings(labels: Labels) -> Iterator[Question]:
    """They would tell functions apart that no pull can."""
    if spaced := labels.sheet.spaced_labels:
        yield question(
            f"The labels {quoted(spaced[0])} and {quoted(spaced[1])} differ only in the spaces around them.",
            Answer("If spaces matter", edit="write another sign for them"),
            passing("If they are one label", AS_IS),
        )
    texts = labels.texts
    if len({_essence(text) for text in texts}) == len(texts):
        return
    goal = [] if labels.options.goal is None else [labels.options.goal]
    alike = [pair for own in labels.on_each_arm for pair in _alike([*goal, *own])]
    by_case = [pair for pair in alike if pair[0].casefold() == pair[1].casefold()]
    if by_case:
        spellings = dict.fromkeys(quoted(text) for pair in by_case for text in pair)
        yield question(
            f"The labels {listed(list(spellings), 6)} differ only in their case.",
            passing("If case does not matter", Option("ignore_case", True)),
            passing("If it does", AS_IS),
        )
    if others := [pair for pair in alike if pair not in by_case]:
        yield question(
            f"The labels {quoted(others[0][0])} and {quoted(others[0][1])} may be one, written in two ways.",
            Answer("If they are one label", edit="write them alike"),
            passing("If they differ", AS_IS),
        )


def _essence(text: str) -> object:
    is_a_decimal = text.replace(".", "", 1).lstrip("-").isdigit() and not is_text(text)
    has_leading_zeros = len(text) > 1 and text[0] == "0" and text[1].isdigit()  # As a word of bits has.
    if is_a_decimal and not has_leading_zeros:
        return number_in(text)
    letters = "".join(normalize("NFKC", text).casefold().split())
    word = letters.rstrip(".,")
    return word if len(word) > 1 and word.isalpha() else letters


def _alike(texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    first_with: dict[object, str] = {}
    for text in texts:
        first = first_with.setdefault(_essence(text), text)
        if first != text:
            yield first, text


def _unknown_cells(labels: Labels) -> Iterator[Question]:
    """An unknown cell may show any label, so it tells nothing apart."""
    options = labels.options
    whole_cells = [
        text for text in labels.table.texts if parts_of(text, options)
    ]  # As N/A is before it is split.
    marks = [
        text
        for text in dict.fromkeys([*whole_cells, *labels.texts])
        if text.casefold() in words.UNKNOWN_LABELS
    ]
    if "-1" in labels.texts and _has_minus_one_among_counts(labels.table):
        marks.append("-1")
    marks = [mark for mark in marks if mark != labels.options.goal]
    if not marks:
        return
    arms = tuple(
        arm for arm, own in zip(labels.arms, labels.on_each_arm, strict=True) if set(marks) & set(own)
    )
    unknown = Answer("If those cells are not known", edit="fill them in, or leave out their arms")
    if options.labels and options.goal is None:
        unknown = passing("If such a cell may show any label of its arm", Option("unknown", tuple(marks)))
    elif len(arms) < min(len(labels.arms), 10):
        unknown = passing("To leave out the arms with such cells", Option("exclude_arm", arms))
    yield question(
        f"Some cells have {listed([*map(quoted, marks)])}, which would be read as a reply like any other.",
        unknown,
        passing("If a pull really shows that", AS_IS),
    )


def _has_minus_one_among_counts(table: LabelTable) -> bool:
    """Beside 0 and 1 alone it may be a sign, unless it is rare."""
    others = [text for text in table.texts if text not in ("-1", "")]
    if "-1" not in table.texts or len(others) < 2 or not all(text.isdecimal() for text in others):
        return False
    return set(others) != {"0", "1"} or (table.codes == table.texts.index("-1")).mean() < _RARE


def about_columns(labels: Labels, columns: Sequence[str]) -> Iterator[Question]:
    """`columns` are the names of those in the file."""
    reason_for = {
        name: "stands before the names" for name in labels.sheet.columns_before_names if name in columns
    }
    for name in columns:
        if words.plain(name) in words.NOTE_HEADINGS:
            reason_for[name] = "is named like a column of notes"
    if not labels.options.transpose:
        for arm in _naming_each_row(labels):
            reason_for.setdefault(arm, "has its own text for nearly every row, as notes have")
    reason_for = {name: reason for name, reason in reason_for.items() if name not in labels.options.columns}
    if reason_for and len(reason_for) < len(columns):
        one = len(reason_for) == 1
        yield question(
            " ".join(f"The column {quoted(name)} {reason}." for name, reason in list(reason_for.items())[:6]),
            passing(
                "If it holds no replies" if one else "If they hold no replies",
                labels.options.excluding_columns([*reason_for]),
            ),
            passing("If it does" if one else "If they do", AS_IS),
        )


def _naming_each_row(labels: Labels) -> Iterator[str]:
    """An arm at an end, whose labels never repeat, while those of each other arm do."""
    count, width = labels.table.codes.shape
    if count < 4 or width < 3:
        return
    sizes = [len(own) for own in labels.on_each_arm]
    for arm in (0, width - 1):
        texts = [labels.table.texts[code] for code in labels.table.codes[:, arm].tolist()]
        written = [text for text in texts if text and text.casefold() not in words.UNKNOWN_LABELS]
        never_repeats = len(set(written)) == len(written) >= max(3, 0.7 * count)
        others_repeat = 2 * max(sizes[:arm] + sizes[arm + 1 :]) <= count
        if never_repeats and others_repeat:
            yield labels.arms[arm]
