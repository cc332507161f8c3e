"""No set of so many columns hits the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np

from banditdim.instances.arrays import Ints, Whole
from banditdim.instances.hits import Hits, dense, is_sparse
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.refutations.clauses import Clauses
from banditdim.solver.verify.refutations.steps import (
    Claim,
    Claims,
    Step,
    bits_of,
    members,
    orbits,
    whole,
    wholes,
)


class Matrix:
    """Which columns hit which rows. Each row has a `prior`, a whole weight; by default 1."""

    def __init__(self, hits: Hits, prior: Sequence[int] | None = None, of_functions: bool = False) -> None:
        self.hits, self.prior, self.of_functions = hits, prior, of_functions
        self.count, self.width = hits.shape
        columns = hits.T.tocsr() if is_sparse(hits) else hits.T
        self.of_row = lru_cache(20_000)(lambda row: bits_of(dense(hits[row : row + 1])))
        self.of_column = lru_cache(20_000)(lambda column: bits_of(dense(columns[column : column + 1])))

    def weight(self, rows: int) -> int:
        return (
            rows.bit_count()
            if self.prior is None
            else sum(map(self.prior.__getitem__, members(rows).tolist()))
        )


@dataclass(frozen=True)
class NoCover(Claim):
    """Any `size` or fewer of the `columns` miss some of the `rows` whose priors sum to more than `spare`."""

    rules = ("count", "weights", "reduce", "split", "branch", "cores")

    matrix: Matrix = field(repr=False)
    rows: int
    columns: int
    size: int
    spare: int = 0

    @classmethod
    def of(cls, matrix: Matrix, rows: Ints, size: int, spare: int = 0) -> "NoCover":
        marks = np.bincount(rows, minlength=matrix.count) > 0
        return cls(matrix, bits_of(marks), (1 << matrix.width) - 1, min(size, matrix.width), spare)

    def _taking(self, column: int) -> "NoCover":
        rows, columns = self.rows & ~self.matrix.of_column(column), self.columns & ~(1 << column)
        return NoCover(self.matrix, rows, columns, self.size - 1, self.spare)

    def _without(self, columns: int) -> "NoCover":
        return NoCover(self.matrix, self.rows, self.columns & ~columns, self.size, self.spare)

    def _counted(self) -> list[int] | None:
        """The columns that hit too little to be in any cover; None if counting shows that there is
        no cover.
        """
        matrix, reached, loads = self.matrix, 0, {}
        if self.size == 1 and not self.spare:  # One column would have to be in every row. That soon fails.
            rows, common = self.rows, self.columns
            while rows and common:
                rows, common = (
                    rows ^ 1 << rows.bit_length() - 1,
                    common & matrix.of_row(rows.bit_length() - 1),
                )
            if self.rows and not common:
                return None
        for column in members(self.columns).tolist():
            reached |= (own := matrix.of_column(column) & self.rows)
            loads[column] = own.bit_count() if matrix.prior is None else matrix.weight(own)
        best, needed = (
            sorted(loads.values(), reverse=True)[: self.size],
            matrix.weight(self.rows) - self.spare,
        )
        if self.size < 0 or sum(best) < needed or matrix.weight(reached) < needed:
            return None
        least = max(1, needed - sum(best[: self.size - 1]))
        return [column for column, load in loads.items() if load < least]

    def count(self, step: Step) -> Claims:
        """Columns that hit too little are out. Each listed one is then the first that is in, or none is."""
        listed = wholes(step.get("columns", ()), self.matrix.width)
        if (hopeless := self._counted()) is None and not listed:
            return
        left = self._without(sum(1 << column for column in hopeless or ()))
        for column in listed:
            yield left._taking(column)
            left = left._without(1 << column)
        require(left._counted() is None, "counting leaves room for a cover")

    def weights(self, step: Step) -> Claims:
        """A cover hits all the weight, less what the spared rows can carry at the highest rate."""
        rows, weights, prior = (
            wholes(step["rows"], self.matrix.count),
            wholes(step["weights"]),
            self.matrix.prior,
        )
        require(all(self.rows >> row & 1 for row in rows), "a row that is not left has a weight")
        require(not self.spare or len(set(rows)) == len(rows), "a row has two weights")
        pairs = zip(rows, weights, strict=True)
        rate = max(Fraction(weight, prior[row] if prior else 1) for row, weight in pairs) if self.spare else 0
        loads, columns = np.array(weights, np.int64) @ self.matrix.hits[rows], members(self.columns)
        best = sorted(loads[columns].tolist(), reverse=True)[: max(self.size, 0)]
        needed, others = sum(weights) - rate * self.spare, sum(best[: self.size - 1])
        if "drop" not in step:
            require(sum(best) < needed, "the weights leave room for a cover")
            return
        dropped = set(wholes(step["drop"], self.matrix.width))
        require(
            all(int(loads[c]) + others < needed for c in dropped),
            "the weights leave room for a dropped column",
        )
        yield self._without(sum(1 << column for column in dropped))

    def reduce(self, step: Step) -> Claims:
        left, matrix = self, self.matrix
        for move, *places in step["moves"]:
            if move == "row":  # Fewer rows are only easier to hit.
                left = replace(left, rows=left.rows & ~(1 << whole(places[0], matrix.count)))
            elif move == "column":
                worse, better = wholes(places, matrix.width)
                left = left._without(1 << worse)
                require(left.columns >> better & 1, "a column gives way to one that is not left")
                require(
                    not left.rows & matrix.of_column(worse) & ~matrix.of_column(better),
                    "a column gives way to one that misses a row of its own",
                )
            elif move == "take":
                row, column = whole(places[0], matrix.count), whole(places[1], matrix.width)
                require(
                    matrix.weight(left.rows & 1 << row) > left.spare,
                    "a row that forces a column can be spared",
                )
                require(not matrix.of_row(row) & left.columns & ~(1 << column), "a row has another column")
                left = left._taking(column)
            else:
                raise Rejected("a move is of no known kind")
        yield left

    def split(self, step: Step) -> Claims:
        """Groups of rows that share no column need the sum of their `sizes`."""
        sizes, used = wholes(step["sizes"]), 0
        require(not self.spare, "rows can be spared, so their groups do not add up")
        require(sum(sizes) > self.size, "the groups leave room for a cover")
        for group, size in zip(step["groups"], sizes, strict=True):
            rows = columns = 0
            for row in wholes(group, self.matrix.count):
                rows, columns = rows | 1 << row, columns | self.matrix.of_row(row) & self.columns
            require(not columns & used, "two groups share a column")
            used |= columns
            yield NoCover(self.matrix, rows & self.rows, columns, size - 1)

    def branch(self, step: Step) -> Claims:
        """If a cover has any column of an orbit, a symmetry moves it to one that has this column.

        The same holds for a column that it leaves out.
        """
        column, columns = whole(step["column"], self.matrix.width), members(self.columns)
        orbit_of = orbits(self._cells, columns, step.get("symmetries", []))
        orbit = [other for other in orbit_of if orbit_of[other] == orbit_of[column]]
        taken, out = (orbit, [column]) if step.get("is_left_out") else ([column], orbit)
        yield reduce(NoCover._taking, taken, self)
        yield self._without(sum(1 << other for other in out))

    def cores(self, step: Step) -> Claims:
        """A cover's size is the number of cores so far, plus that of the `paid` variables that are true.

        Column c is the variable c + 1. A core has a true one, so its counter's other outputs take its place.
        """
        require(not self.spare, "rows can be spared, so they are no clauses")
        require(len(step["cores"]) > self.size, "the cores leave room for a cover")
        known, paid = Clauses(self.matrix.width), set((members(self.columns) + 1).tolist())
        for row in members(self.rows).tolist():
            known.add((members(self.matrix.of_row(row) & self.columns) + 1).tolist())
        for core in map(wholes, step["cores"]):
            require(sorted(core) == sorted(paid & set(core)), "a core has a variable that is not paid for")
            paid = paid - set(core) | set(known.counter(core)[1:])
        for clause in [*step["clauses"], *step["cores"]]:
            wholes(abs(literal) - 1 for literal in clause)
            require(known.imply(clause), "a clause does not follow")
            known.add(clause)
            yield None

    def _cells(self) -> Whole:
        """What is left, with a row's prior in place of each of its hits."""
        rows = members(self.rows)
        hits: Whole = dense(self.matrix.hits[np.ix_(rows, members(self.columns))])
        if self.matrix.prior is None:
            return hits
        kinds = np.unique(np.array(self.matrix.prior, object)[rows], return_inverse=True)[1]
        cells: Whole = hits * (1 + kinds[:, None])
        return cells
