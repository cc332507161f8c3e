"""No cover: no set of so many columns hits the rows.

Below, a *cover* is a set of columns that would make the claim false.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.documents import steps
from banditdim.solver.verify.faults import Rejected, check_index, check_indices, check_same_length, require
from banditdim.solver.verify.incidence import Incidence
from banditdim.solver.verify.rules import bitsets
from banditdim.solver.verify.rules.clauses import Clauses
from banditdim.solver.verify.rules.symmetries import orbit_of, orbits

_CACHED_SETS = 20_000


class Matrix:
    """Which columns hit which rows. Each row has a `prior`, a whole weight that is 1 by default.

    The columns are arms, unless they `are_functions`. The rows are the table's, or else `groups` of those.
    `prior_of`, `columns_of` and `rows_of` deal in bitsets.
    """

    def __init__(
        self,
        hits: Incidence,
        prior: Sequence[int] | None = None,
        are_functions: bool = False,
        groups: Sequence[Sequence[int]] | None = None,
    ) -> None:
        self.groups = groups
        self.hits = hits
        self.prior = prior
        self.are_functions = are_functions
        self.prior_of: Callable[[int], int] = int.bit_count if prior is None else self._sum_of_priors
        self.columns_of = lru_cache(_CACHED_SETS)(self._columns_of)
        self.rows_of = lru_cache(_CACHED_SETS)(self._rows_of)

    def _columns_of(self, row: int) -> int:
        return bitsets.set_of_marked(self.hits.row(row))

    def _rows_of(self, column: int) -> int:
        return bitsets.set_of_marked(self._transposed.row(column))

    @cached_property
    def _transposed(self) -> Incidence:
        return self.hits.transposed()

    def prior_of_row(self, row: int) -> int:
        return 1 if self.prior is None else self.prior[row]

    def _sum_of_priors(self, rows: int) -> int:
        return sum(self.prior_of_row(row) for row in bitsets.members(rows).tolist())


@dataclass(frozen=True, slots=True)
class NoCover:
    """Any `size` or fewer of the `columns` miss some of the `rows`, whose priors sum to more than `spare`.

    It holds if `size` is negative.
    """

    matrix: Matrix = field(repr=False)
    rows: int
    columns: int
    size: int
    spare: int = 0

    @classmethod
    def at_start(cls, matrix: Matrix, rows: Ints, size: int, spare: int = 0) -> "NoCover":
        marks = np.zeros(matrix.hits.count, bool)
        marks[rows] = True
        width = matrix.hits.width
        return cls(matrix, bitsets.set_of_marked(marks), bitsets.set_of_first(width), min(size, width), spare)

    def taking(self, column: int) -> "NoCover":
        """The claim that no cover has this column."""
        rows = self.rows & ~self.matrix.rows_of(column)
        columns = self.columns & ~(1 << column)
        return NoCover(self.matrix, rows, columns, self.size - 1, self.spare)

    def without(self, columns: Iterable[int]) -> "NoCover":
        """The claim that no cover does without these columns."""
        return NoCover(self.matrix, self.rows, self.columns & ~bitsets.set_of(columns), self.size, self.spare)


@dataclass(frozen=True, slots=True)
class Loads:
    """The weight that each column hits, the `largest` of those that fit in a cover, and what it `needs`."""

    of_column: dict[int, int]
    largest: list[int]
    needs: int | Fraction

    @classmethod
    def for_size(cls, of_column: dict[int, int], size: int, needs: int | Fraction) -> "Loads":
        ranked = sorted(of_column.values(), reverse=True)
        return cls(of_column, ranked[: max(size, 0)], needs)

    def falls_short(self) -> bool:
        return sum(self.largest) < self.needs

    def least_useful_load(self, size: int) -> int | Fraction:
        """A column with a smaller load falls short, even beside the `size` − 1 largest."""
        return self.needs - sum(self.largest[: size - 1])


def count(claim: NoCover, step: steps.Count) -> list[NoCover]:
    """A cover hits at most the sum of its columns' loads, so a column whose load is too small is in none.

    A cover that has one of the listed columns has a first one, which is that column's case. That leaves the
    covers with none of them, which counting has to rule out.
    """
    listed = step.columns or ()
    check_indices(listed, claim.matrix.hits.width, "column")
    left = claim
    if not is_closed_by_counting(claim):
        left = claim.without(too_light(claim))
    elif not listed:
        return []
    cases = []
    for column in listed:
        cases.append(left.taking(column))
        left = left.without([column])
    require(is_closed_by_counting(left), "counting leaves room for a cover")
    return cases


def prior_loads(claim: NoCover) -> Loads:
    prior_of = claim.matrix.prior_of
    rows_of = claim.matrix.rows_of
    columns = bitsets.members(claim.columns).tolist()
    of_column = {column: prior_of(rows_of(column) & claim.rows) for column in columns}
    return Loads.for_size(of_column, claim.size, prior_of(claim.rows) - claim.spare)


def reachable_prior(claim: NoCover, columns: Iterable[int]) -> int:
    """What the columns hit together."""
    reached = 0
    for column in columns:
        reached |= claim.matrix.rows_of(column)
    return claim.matrix.prior_of(reached & claim.rows)


def is_closed_by_counting(claim: NoCover) -> bool:
    if claim.size < 0:
        return True
    if claim.size == 1 and claim.spare == 0:  # The same test as below, but much quicker.
        return not _one_column_suffices(claim)
    loads = prior_loads(claim)
    return loads.falls_short() or reachable_prior(claim, loads.of_column) < loads.needs


def _one_column_suffices(claim: NoCover) -> bool:
    rows = claim.rows
    common = claim.columns
    while rows:
        row = rows.bit_length() - 1
        rows ^= 1 << row
        common &= claim.matrix.columns_of(row)
        if not common:
            return False
    return True


def too_light(claim: NoCover) -> list[int]:
    """The columns that a cover has no use for, or cannot afford."""
    loads = prior_loads(claim)
    least = max(1, loads.least_useful_load(claim.size))
    return [column for column, load in loads.of_column.items() if load < least]


def weights(claim: NoCover, step: steps.RowWeights) -> list[NoCover]:
    """The same count, under any weights: a cover hits all the weight but that of the rows that it misses.

    Their priors sum to at most the spare, so their weights sum to at most the spare times the largest ratio
    of weight to prior.
    """
    check_indices(step.rows, claim.matrix.hits.count, "row")
    check_same_length(step.rows, step.weights, '"rows" and "weights"')
    require(bitsets.is_subset(bitsets.set_of(step.rows), claim.rows), "a row that is not left has a weight")
    require(len(set(step.rows)) == len(step.rows), "a row has two weights")
    loads = weighted_loads(claim, step)
    if step.drop is None:
        require(loads.falls_short(), "the weights leave room for a cover")
        return []
    check_indices(step.drop, claim.matrix.hits.width, "column")
    least = loads.least_useful_load(claim.size)
    require(
        all(loads.of_column.get(column, 0) < least for column in step.drop),
        "the weights leave room for a dropped column",
    )
    return [claim.without(step.drop)]


def weighted_loads(claim: NoCover, step: steps.RowWeights) -> Loads:
    matrix = claim.matrix
    needs: int | Fraction = sum(step.weights)
    if claim.spare:
        pairs = zip(step.rows, step.weights, strict=True)
        rate = max((Fraction(weight, matrix.prior_of_row(row)) for row, weight in pairs), default=0)
        needs -= rate * claim.spare
    loads = matrix.hits.loads(np.array(step.rows, np.intp), np.array(step.weights, np.int64))
    columns = bitsets.members(claim.columns)
    of_column = dict(zip(columns.tolist(), loads[columns].tolist(), strict=True))
    return Loads.for_size(of_column, claim.size, needs)


def reduce(claim: NoCover, step: steps.Reduce) -> list[NoCover]:
    """If there is a cover before a move, there is one after it."""
    left = claim
    for move in step.moves:
        match move:
            case steps.DropRow():
                left = _drop_row(left, move)
            case steps.DropColumn():
                left = _drop_column(left, move)
            case steps.TakeColumn():
                left = _take_column(left, move)
    return [left]


def _drop_row(claim: NoCover, move: steps.DropRow) -> NoCover:
    """Fewer rows are only easier to hit."""
    check_index(move.row, claim.matrix.hits.count, "row")
    return replace(claim, rows=claim.rows & ~(1 << move.row))


def _drop_column(claim: NoCover, move: steps.DropColumn) -> NoCover:
    """A cover can swap a column for another that hits all of its rows."""
    matrix = claim.matrix
    check_indices((move.worse, move.better), matrix.hits.width, "column")
    left = claim.without([move.worse])
    require(bitsets.contains(left.columns, move.better), "a column gives way to one that is not left")
    require(
        bitsets.is_subset(matrix.rows_of(move.worse) & left.rows, matrix.rows_of(move.better)),
        "a column gives way to one that misses a row of its own",
    )
    return left


def _take_column(claim: NoCover, move: steps.TakeColumn) -> NoCover:
    """A cover hits each row that is too heavy to spare, so it has such a row's only column."""
    matrix = claim.matrix
    check_index(move.row, matrix.hits.count, "row")
    check_index(move.column, matrix.hits.width, "column")
    is_needed = bitsets.contains(claim.rows, move.row) and matrix.prior_of_row(move.row) > claim.spare
    require(is_needed, "a row that forces a column can be spared")
    its_columns = matrix.columns_of(move.row) & claim.columns
    require(bitsets.is_subset(its_columns, 1 << move.column), "a row has another column")
    return claim.taking(move.column)


def split(claim: NoCover, step: steps.Split) -> list[NoCover]:
    """Groups of rows that share no column are covered apart, so a cover needs the sum of what they need."""
    matrix = claim.matrix
    check_same_length(step.groups, step.sizes, '"groups" and "sizes"')
    require(claim.spare == 0, "rows can be spared, so their groups do not add up")
    require(sum(step.sizes) > claim.size, "the groups leave room for a cover")
    cases = []
    used_columns = 0
    for group, size in zip(step.groups, step.sizes, strict=True):
        check_indices(group, matrix.hits.count, "row")
        columns = 0
        for row in group:
            columns |= matrix.columns_of(row) & claim.columns
        require(columns & used_columns == 0, "two groups share a column")
        used_columns |= columns
        cases.append(NoCover(matrix, bitsets.set_of(group) & claim.rows, columns, size - 1))
    return cases


def branch(claim: NoCover, step: steps.BranchOnColumn) -> list[NoCover]:
    """If a cover has any column of an orbit, a symmetry maps it to a cover that has this column.

    In the same way, a cover that lacks any column of the orbit is mapped to one that lacks this column.
    """
    if not bitsets.contains(claim.columns, step.column):
        raise Rejected(f"column {step.column} is not left")
    orbit = branching_orbit(claim, step)
    if not step.is_left_out:
        return [claim.taking(step.column), claim.without(orbit)]
    with_all = claim
    for column in orbit:
        with_all = with_all.taking(column)
    return [with_all, claim.without([step.column])]


def branching_orbit(claim: NoCover, step: steps.BranchOnColumn) -> list[int]:
    if not step.symmetries:
        return [step.column]
    columns = bitsets.members(claim.columns).tolist()
    return orbit_of(step.column, orbits(_cells_left(claim), columns, step.symmetries))


def _cells_left(claim: NoCover) -> Ints | Bools:
    """The rows and columns that are left. Rows with different priors have different marks for a hit."""
    rows = bitsets.members(claim.rows)
    hits = claim.matrix.hits.block(rows, bitsets.members(claim.columns))
    if claim.matrix.prior is None:
        return hits
    priors = [claim.matrix.prior_of_row(row) for row in rows.tolist()]
    mark_of = {prior: mark for mark, prior in enumerate(set(priors), 1)}
    marks = np.array([mark_of[prior] for prior in priors], np.intp)
    return hits * marks[:, None]


def cores(claim: NoCover, step: steps.Cores, checkpoint: Callable[[], object]) -> list[NoCover]:
    """Each core raises by one the number of columns that a cover must have.

    Column c is the variable c + 1, and each row is a clause. At first, a cover's size is the number of true
    variables among those that are *paid for*. A core is a set of paid variables of which one at least is
    true. Its counter has as many true outputs as it has true inputs, and the first output is true. So the
    size is one more than the number of true paid variables, once the other outputs take the core's place.
    """
    matrix = claim.matrix
    require(claim.spare == 0, "rows can be spared, so they are no clauses")
    require(len(step.cores) > claim.size, "the cores leave room for a cover")
    known = Clauses(variables=matrix.hits.width)
    for row in bitsets.members(claim.rows).tolist():
        known.add(_variables_of(matrix.columns_of(row) & claim.columns))

    paid = set(_variables_of(claim.columns))
    for core in step.cores:
        require(len(set(core)) == len(core), "a core has a variable twice")
        require(paid.issuperset(core), "a core has a variable that is not paid for")
        outputs = known.add_counter(core)
        paid.difference_update(core)
        paid.update(outputs[1:])

    for clause in (*step.clauses, *step.cores):
        if 0 in clause:
            raise Rejected("a clause has the literal 0")
        require(known.implies(clause), "a clause does not follow")
        known.add(clause)
        checkpoint()
    return []


def _variables_of(columns: int) -> list[int]:
    return [column + 1 for column in bitsets.members(columns).tolist()]
