"""The best bounds so far, which both searches for a haystack read and improve."""

from dataclasses import dataclass, replace
from fractions import Fraction

from banditdim.instances.arrays import Ints
from banditdim.solver.engines.tree.nodes import Node


@dataclass(frozen=True)
class AdversaryAnswer:
    rows: tuple[int, ...]
    lower: Fraction
    upper: Fraction
    tree: Node | None = None
    """One that pulls a good arm, if its depth gave the upper bound."""
    is_by_decided_arms: bool = False
    """Whether that search is the one to prove the upper bound."""


class Incumbent:
    def __init__(self, best: AdversaryAnswer) -> None:
        self.best = best

    def offer(self, rows: Ints, ratio: Fraction) -> None:
        if ratio > self.best.lower:
            self.best = replace(self.best, rows=tuple(sorted(rows.tolist())), lower=ratio)

    def bound_by(self, upper: Fraction, is_by_decided_arms: bool = False) -> None:
        """No set that beats the best has a ratio above this."""
        upper = max(self.best.lower, upper)
        if upper < self.best.upper:
            self.best = replace(self.best, upper=upper, is_by_decided_arms=is_by_decided_arms)

    def take_depth(self, depth: int, tree: Node | None) -> None:
        if depth <= self.best.upper:
            self.best = replace(self.best, upper=Fraction(depth), tree=tree)
