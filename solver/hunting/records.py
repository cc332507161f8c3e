"""The class with the highest score, for each number of rows."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TypeAlias

from banditdim.solver.conjecture.reals import Real

Inputs: TypeAlias = tuple[tuple[Fraction, Fraction], ...]
"""The bounds on each name that a score is worked out from."""


@dataclass(frozen=True)
class Scored:
    """A class by its rows. Without a `score`, its values are too loosely bounded to give one."""

    rows: tuple[int, ...]
    inputs: Inputs
    score: Real | None

    def could_beat(self, other: "Scored | None") -> bool:
        if other is None or other.score is None or self.score is None:
            return True
        if self.score.high <= other.score.low:
            return False
        # Equal irrational scores still overlap. Their inputs or their forms may show that they are equal.
        if self.inputs == other.inputs and all(low == high for low, high in self.inputs):
            return False
        return (self.score - other.score).high > 0

    @property
    def low(self) -> Fraction:
        assert self.score is not None
        return self.score.low


@dataclass
class Records:
    """A record has the highest score that is proved.

    If it `keeps_doubts`, those are the classes that may beat the record of their size, one for each inputs.
    """

    keeps_doubts: bool
    by_size: dict[int, Scored] = field(default_factory=dict)
    doubts: dict[tuple[int, Inputs], Scored] = field(default_factory=dict)

    def copy(self) -> "Records":
        """For a job, which needs to know only what to beat."""
        return replace(self, by_size=dict(self.by_size), doubts={})

    def offer(self, scored: Scored) -> bool:
        """For a class that is sure to count, and has a score. True if it is a new record."""
        size = len(scored.rows)
        before = self.by_size.get(size)
        is_new = before is None or (scored.low > before.low and scored.could_beat(before))
        if is_new:
            self.by_size[size] = scored
            self.doubts = {key: each for key, each in self.doubts.items() if self._is_in_doubt(each)}
            if before is not None:
                self.doubt(before)
        self.doubt(scored)
        return is_new

    def doubt(self, scored: Scored) -> None:
        if self.keeps_doubts and self._is_in_doubt(scored):
            self.doubts.setdefault((len(scored.rows), scored.inputs), scored)

    def _is_in_doubt(self, scored: Scored) -> bool:
        return scored.could_beat(self.by_size.get(len(scored.rows)))

    def add(self, other: "Records") -> list[Scored]:
        """Return the new records."""
        new = []
        for size, scored in other.by_size.items():
            if scored != self.by_size.get(size) and self.offer(scored):
                new.append(scored)
        for scored in other.doubts.values():
            self.doubt(scored)
        return new

    def best(self, prefers_large: bool) -> Scored | None:
        """Of those with the highest score, the smallest or the largest."""
        best = None
        for size in sorted(self.by_size, reverse=prefers_large):
            scored = self.by_size[size]
            if best is None or (scored.low > best.low and scored.could_beat(best)):
                best = scored
        return best

    def rivals_of(self, best: Scored | None) -> list[Scored]:
        """The classes that are not proved to be at most as good."""
        everything = {each.rows: each for each in (*self.by_size.values(), *self.doubts.values())}
        return [scored for scored in everything.values() if scored.could_beat(best)]
