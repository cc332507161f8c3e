"""What a measure is given, and what it gives back: engines' answers as claims in the user's names."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

from banditdim.formulations.problems import Goal
from banditdim.instances.arrays import Ints
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Tolerance
from banditdim.solver.backends.exact import Mix
from banditdim.solver.budget import Budget
from banditdim.solver.engines.anytime import Answer, Nested, Search, Value, unwound
from banditdim.solver.engines.tree_search import Node
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.witness import Tree

A = TypeVar("A", bound=Answer)


@dataclass(frozen=True)
class Claim:
    """Bounds, and whether the witness proves each. Only the last claim's witness is ever built."""

    lower: Value
    upper: Value
    proves_lower: bool
    proves_upper: bool
    witness: Callable[[], dict[str, Any]] = dict


Claims: TypeAlias = Search[Claim]


def claims(search: Search[A], claim: Callable[[A], Claim]) -> Claims:
    with closing(search):
        for answer in search:
            yield claim(answer)


@dataclass(frozen=True)
class Run:
    """One measure on one table.

    `floor` and `ceiling` follow from other measures of the table, and `covers` holds the sets of arms
    that those found. They let a search stop sooner.
    """

    table: FunctionClass
    parameters: Parameters
    budget: Budget
    floor: Value = 0
    ceiling: Value | None = None
    covers: list[tuple[int, ...]] = field(default_factory=list)

    @property
    def tolerance(self) -> Tolerance:
        return self.parameters.tolerance

    def capped(self, upper: Value) -> Value:
        return upper if self.ceiling is None else min(upper, self.ceiling)

    def arms(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.table.arms[column] for column in columns)

    def functions(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.table.functions[row] for row in rows)

    def arm_weights(self, mix: Mix) -> dict[str, Fraction]:
        return dict(zip(self.arms(mix), shares(list(mix.values())), strict=True))

    def function_weights(
        self, mix: Mix, rows: Ints | None = None, unit: int | None = None
    ) -> dict[str, Fraction]:
        """`rows` says which rows of the table the problem had. The weights sum to 1, or are in `unit`s."""
        names = self.functions(mix if rows is None else rows[list(mix)].tolist())
        return dict(zip(names, shares(list(mix.values()), unit), strict=True))

    def tree(self, root: Node, goal: Goal, reply: Callable[[int], str] | None = None) -> Tree:
        table, spelled = self.table, dict[int, str]()

        def named(node: Node) -> Nested[Tree]:
            if node.depth == 0:
                is_row = goal is Goal.IDENTIFY
                return (
                    Tree(function=table.functions[node.choice])
                    if is_row
                    else Tree(answer=table.arms[node.choice])
                )
            replies = {}
            for rank in sorted(node.children, reverse=table.minimize):
                if rank not in spelled:
                    spelled[rank] = (reply or table.reply)(rank)
                replies[spelled[rank]] = yield named(node.children[rank])
            return Tree(table.arms[node.choice], replies)

        return unwound(named(root))


def shares(weights: Sequence[int], unit: int | None = None) -> list[Fraction]:
    total = unit or sum(weights)
    return [Fraction(weight, total) for weight in weights]
