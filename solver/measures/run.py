"""What a measure is given, with the way from numbered rows and arms back to the user's names."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from banditdim.formulations.problems import Goal
from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.hits import Hits
from banditdim.instances.numbers import Tolerance
from banditdim.solver.backends.exact import Weights
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.result import Result
from banditdim.solver.search.anytime import Value
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.witness import Tree


@dataclass(frozen=True)
class Loan:
    """A bound that follows from another result, by a chain in which each measure is at most the next."""

    side: str
    bound: Fraction
    result: Result | None = None
    chain: tuple[str, ...] = ()


@dataclass(frozen=True)
class Run:
    """One measure on one table.

    `loans` follow from other measures of the table, and `covers` holds the sets of arms that those found.
    They let a search stop sooner.
    """

    table: FunctionClass
    parameters: Parameters
    budget: Budget
    loans: Sequence[Loan] = ()
    covers: Sequence[tuple[int, ...]] = ()
    certify: bool = False

    @cached_property
    def floor(self) -> Value:
        return max([0, *(int(loan.bound) for loan in self.loans if loan.side == "lower")])

    @cached_property
    def ceiling(self) -> Value | None:
        return min((loan.bound for loan in self.loans if loan.side == "upper"), default=None)

    @property
    def tolerance(self) -> Tolerance:
        return self.parameters.tolerance

    def hits(self, cells: Callable[..., Bools], *given: object) -> Hits:
        """Those cells of the table. In a sparse one they are its ones, unless the tolerance lets in the
        zeros.
        """
        is_listed = self.table.sparse is not None and (not given or self.tolerance.floor(Fraction(1)) > 0)
        return self.table.sparse._cells if self.table.sparse and is_listed else cells(self.table, *given)

    def capped(self, upper: Value) -> Value:
        return upper if self.ceiling is None else min(upper, self.ceiling)

    def arms(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.table.arms[column] for column in columns)

    def functions(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.table.functions[row] for row in rows)

    def arm_weights(self, weighting: Weights) -> dict[str, Fraction]:
        return dict(zip(self.arms(weighting), shares(list(weighting.values())), strict=True))

    def function_weights(
        self, weighting: Weights, rows: Ints | None = None, unit: int | None = None
    ) -> dict[str, Fraction]:
        """`rows` says which rows of the table the problem had. The weights sum to 1, or are in `unit`s."""
        names = self.functions(weighting if rows is None else rows[list(weighting)].tolist())
        return dict(zip(names, shares(list(weighting.values()), unit), strict=True))

    def tree(self, root: Node, goal: Goal, reply: Callable[[int], str] | None = None) -> Tree:
        table, spelled = self.table, dict[int, str]()

        def named(node: Node) -> Recursion[Tree]:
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

        return trampoline(named(root))


def shares(weights: Sequence[int], unit: int | None = None) -> list[Fraction]:
    total = unit or sum(weights)
    return [Fraction(weight, total) for weight in weights]
