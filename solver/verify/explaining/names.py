"""Rows, arms and replies in the user's names, for the sentences of an explanation."""

from collections.abc import Iterable, Sequence

from banditdim.instances.wording import listed, shortened
from banditdim.solver.figures import figure
from banditdim.solver.verify.rules import bitsets
from banditdim.solver.verify.table import Table

_MOST_NAMES = 12


def bracketed(items: Sequence[str]) -> str:
    return f"[{listed(items, _MOST_NAMES)}]"


def sum_of(terms: Sequence[int]) -> str:
    """Such as "4 + 4 + 3 = 11"."""
    total = figure(sum(terms))
    if not 1 < len(terms) <= _MOST_NAMES:
        return total
    return f"{' + '.join(map(figure, terms))} = {total}"


class Namer:
    """With `groups`, a row is the place of a set of the table's rows."""

    def __init__(self, table: Table, groups: Sequence[Sequence[int]] | None = None) -> None:
        self.table = table
        self._groups = groups

    def group(self, rows: Iterable[int]) -> str:
        return "{" + listed([self.table.functions[row] for row in rows], _MOST_NAMES) + "}"

    def _name(self, row: int) -> str:
        return self.table.functions[row] if self._groups is None else self.group(self._groups[row])

    def arm(self, arm: int) -> str:
        return shortened(self.table.arms[arm])

    def row(self, row: int) -> str:
        return shortened(self._name(row))

    def arms(self, arms: Iterable[int]) -> str:
        return bracketed([self.table.arms[arm] for arm in arms])

    def rows(self, rows: Iterable[int]) -> str:
        return bracketed([self._name(row) for row in rows])

    def row_set(self, bits: int) -> str:
        return self.rows(bitsets.members(bits))

    def reply(self, arm: int, giver: int) -> str:
        """Such as "x3 replies 1/2"."""
        return f"{self.arm(arm)} replies {shortened(self.table.reply(int(self.table.replies[giver, arm])))}"
