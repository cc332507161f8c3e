"""What a cell holds, as it was written: a number, a number with a remark, a word, or nothing."""

import math
import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto

import numpy as np

from banditdim.instances.numbers import Cell, parse
from banditdim.instances.options import THOUSANDS_MARKS

_MARKERS = ("n/a", "null", "none", "-", "--", "---", "–", "—", "<na>")
_COMMA_NUMBER = re.compile(r"\s*[+\-−]?\d*,\d+(?:[eE][+-]?\d+)?\s*%?\s*")
_WITH_BOTH_MARKS = re.compile(r"\s*[+\-−]?[1-9]\d{0,2}(?:(?:,\d{3})+\.|(?:\.\d{3})+,)\d+\s*%?\s*")
_GROUPED = {
    name: re.compile(rf"\s*[+\-−]?[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+(?:(?![{marks}])[.,]\d+)?\s*%?\s*")
    for name, marks in THOUSANDS_MARKS.items()
}
_NUMBER_IN_TEXT = re.compile(
    r"(?:(?<![\w-])[+\-−])?(?:\d+(?:[.,]\d+)*|\.\d+)(?:[eE][+\-−]?\d+)?(?:/\d+\b)?(?: ?\\?%)?"
)
_MARKUP = re.compile(r"\\[a-zA-Z]+|</?[a-z]+>")


class Content(Enum):
    NUMBER = auto()
    ANNOTATED = auto()
    TEXT = auto()
    MISSING = auto()


def content_of(cell: object) -> Content:
    if (
        isinstance(cell, str) and cell.isascii() and cell.replace(".", "", 1).isdigit()
    ):  # Most cells, quickly.
        return Content.NUMBER
    number = number_in(cell)
    if number is not None:
        return Content.MISSING if math.isnan(number) else Content.NUMBER
    if is_marker(cell):
        return Content.MISSING
    return Content.ANNOTATED if is_annotated(cell) else Content.TEXT


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_sequence(data: object) -> bool:
    if isinstance(data, np.ndarray):
        return data.ndim > 0
    return isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping | set)


def name_in(cell: object) -> str:
    """A sheet holds the name 7 as 7.0, and a frame holds no name as NaN."""
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).strip()


def number_in(cell: object) -> Cell | None:
    """`parse`, taking a decimal comma for a point. Of a comma and a point, the first groups thousands."""
    if not isinstance(cell, str) or "," not in cell:
        return parse(cell)
    if _WITH_BOTH_MARKS.fullmatch(cell):
        cell = ungrouped(cell, thousands_mark_in(cell))
    return parse(cell.replace(",", ".") if _COMMA_NUMBER.fullmatch(cell) else cell)


def thousands_mark_in(cell: object) -> str | None:
    """The name of the mark, if the cell can be read as a number whose thousands are grouped."""
    if not isinstance(cell, str):
        return None
    return next((name for name, grouped in _GROUPED.items() if grouped.fullmatch(cell)), None)


def ungrouped(text: str, mark: str | None) -> str:
    """The text without the mark of this name, if that groups the thousands of a number in it."""
    if mark is None or not _GROUPED[mark].fullmatch(text):
        return text
    return "".join(letter for letter in text if letter not in THOUSANDS_MARKS[mark])


def first_number_in(text: str) -> tuple[str, str]:
    """As it is written, or "" if there is none; and the text after it."""
    match = _NUMBER_IN_TEXT.search(text)
    return (match[0].replace("\\", ""), text[match.end() :]) if match else ("", "")


def is_text(cell: object) -> bool:
    return number_in(cell) is None


def is_marker(cell: object) -> bool:
    """Whether it is a word that means "missing" among rewards, though it is a name among names."""
    return isinstance(cell, str) and cell.strip().lower() in _MARKERS


def is_annotated(cell: object) -> bool:
    """Whether text is a number with something added, as `0.79 (6)` is, and a date or `2dplanes` is not."""
    if not isinstance(cell, str):
        return False
    text = _MARKUP.sub(" ", cell)
    match = _NUMBER_IN_TEXT.search(text)
    if match is None:
        return False
    before = text[: match.start()]
    after = text[match.end() :]
    follows_a_word = re.search(r"[^\W_]", before)
    is_a_date_or_version = re.match(r"[-/:]\d", after) or match[0].count(".") > 1
    if follows_a_word or is_a_date_or_version:
        return False
    leads_a_word = re.search(r"[^\W\d]{3}", after)
    return "." in match[0] or after.lstrip().startswith(("(", "±")) or not leads_a_word
