"""A table of labels, which says what each pull shows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.numbers import spelled
from banditdim.instances.table.scale import MISSING, Scale, rank_type

MISSING_REPLY = "missing"


@dataclass(frozen=True, eq=False)
class LabelTable:
    """A cell's label is `texts[code]`. The texts are distinct."""

    codes: Ints
    texts: tuple[str, ...]

    @classmethod
    def of(cls, codes: Ints, texts: Sequence[str]) -> "LabelTable":
        """With only the texts in use, each once, and in order. So equal tables have equal codes."""
        is_used = np.zeros(len(texts), bool)
        is_used[codes] = True
        used = sorted({texts[code] for code in np.flatnonzero(is_used).tolist()})
        place_of = {text: place for place, text in enumerate(used)}
        new_codes = np.array([place_of.get(text, 0) for text in texts], rank_type(len(used)))
        return cls(np.ascontiguousarray(new_codes[codes]), tuple(used))

    @classmethod
    def of_numbers(cls, ranks: Ints, scale: Scale) -> "LabelTable":
        """Each number as it is written. A missing cell has the empty label."""
        return cls.of(ranks, [*map(spelled, scale.values()), ""])

    def block(self, rows: Ints | Sequence[int], columns: Ints | Sequence[int]) -> "LabelTable":
        return LabelTable.of(self.codes[np.ix_(np.asarray(rows), np.asarray(columns))], self.texts)

    @property
    def transposed(self) -> "LabelTable":
        return LabelTable(np.ascontiguousarray(self.codes.T), self.texts)

    def tell(self, ranks: Ints) -> bool:
        """Whether, on each arm, cells with the same label have the same reward."""
        rank_with = np.empty(len(self.texts) + 1, ranks.dtype)  # The last is for a missing cell.
        for codes, column in zip(self.codes.T, ranks.T, strict=True):
            rank_with[codes] = column
            if not np.array_equal(rank_with[codes], column):
                return False
        return True


class Numbering:
    """Gives each distinct text a code, in the order in which they come."""

    def __init__(self) -> None:
        self._code_of: defaultdict[str, int] = defaultdict(lambda: len(self._code_of))

    def codes(self, texts: Iterable[str]) -> Ints:
        return np.fromiter(map(self._code_of.__getitem__, texts), np.int32)

    @property
    def texts(self) -> list[str]:
        return list(self._code_of)


def at_resolution(ranks: Ints, scale: Scale, step: Fraction, minimize: bool) -> LabelTable:
    """The labels ⌊cell / step⌋. A missing cell keeps the code `MISSING`.

    The scale is in the sign in which higher is better, and the codes rise with it.
    """
    # The extra last item is for a missing cell, whose rank is −1.
    code_of_rank = np.full(len(scale) + 1, MISSING, rank_type(len(scale)))
    texts: list[str] = []
    start = 0
    while start < len(scale):
        steps = math.floor((-scale[start] if minimize else scale[start]) / step)
        end = scale.first_above(-steps * step) if minimize else scale.first_at_least((steps + 1) * step)
        code_of_rank[start:end] = len(texts)
        texts.append(str(steps))
        start = end
    return LabelTable(code_of_rank[ranks], tuple(texts))
