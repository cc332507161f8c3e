"""A 0/1 matrix that says which columns hit which rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.errors import InputError
from banditdim.instances.limits import CELL_LIMIT

DENSE_CELLS = 2_000_000
"""A matrix up to this size is held in full, which costs less than importing SciPy."""


@dataclass(frozen=True, eq=False)
class Lists:
    """The list for i is `members[starts[i] : starts[i + 1]]`, in rising order."""

    starts: Ints
    members: Ints

    def of(self, i: int) -> Ints:
        return self.members[self.starts[i] : self.starts[i + 1]]

    def as_python(self) -> list[list[int]]:
        members = self.members.tolist()
        return [members[start:end] for start, end in pairwise(self.starts.tolist())]


class Incidence:
    """It is held as an array of booleans or, if it `is_sparse`, as one of SciPy's in compressed rows.

    It never changes, so each other form is worked out once, when it is first asked for.
    """

    def __init__(self, cells: Bools) -> None:
        self._cells: Any = cells
        self.is_sparse = not isinstance(cells, np.ndarray)
        self.count: int = cells.shape[0]
        self.width: int = cells.shape[1]
        self.shape = (self.count, self.width)
        self.size: int = self.count * self.width

    @classmethod
    def of_pairs(cls, rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> "Incidence":
        """The matrix with a 1 at each pair. A pair may repeat."""
        if shape[0] * shape[1] <= DENSE_CELLS:
            cells = np.zeros(shape, dtype=bool)
            cells[np.asarray(rows), np.asarray(columns)] = True
            return cls(cells)
        from scipy.sparse import csr_array

        return cls(csr_array((np.ones(np.size(rows), dtype=bool), (rows, columns)), shape))

    @cached_property
    def array(self) -> Bools:
        """All the cells."""
        if not self.is_sparse:
            return np.asarray(self._cells)
        if self.size > CELL_LIMIT:
            raise InputError(
                f"this needs the dense table, and its {self.size:,} cells are "
                f"past the limit of {CELL_LIMIT:,}. "
                "zero-teaching, level-set-teaching, portfolio and the two volumes work on the sparse one."
            )
        return np.asarray(self._cells.toarray())

    @cached_property
    def by_row(self) -> Lists:
        """Each row's columns."""
        if self.is_sparse:
            self._cells.sort_indices()
            return Lists(self._cells.indptr.astype(np.int64), self._cells.indices.astype(np.int32))
        starts = np.append(0, self.row_sizes.cumsum())
        return Lists(starts, self._cells.nonzero()[1].astype(np.int32))

    @property
    def by_column(self) -> Lists:
        """Each column's rows."""
        return self.transposed.by_row

    @cached_property
    def transposed(self) -> "Incidence":
        return Incidence(self._cells.T.tocsr() if self.is_sparse else self._cells.T)

    @cached_property
    def row_sizes(self) -> Ints:
        return np.asarray(self._cells.sum(axis=1, dtype=np.int32), np.int64)

    @cached_property
    def column_sizes(self) -> Ints:
        return np.asarray(self._cells.sum(axis=0, dtype=np.int32), np.int64)

    @cached_property
    def nonzeros(self) -> int:
        return int(self._cells.nnz if self.is_sparse else np.count_nonzero(self._cells))

    def pairs(self) -> tuple[Ints, Ints]:
        """The row and the column of each 1."""
        rows, columns = self._cells.nonzero()
        return rows, columns

    def rows_hit_by(self, column: int) -> Ints:
        if self.is_sparse:
            return self.by_column.of(column)
        return np.flatnonzero(self._cells[:, column])

    def subtract_rows(self, counts: Ints, rows: Ints) -> None:
        """Take from each column's count how many of these rows it hits."""
        if self.is_sparse:
            for row in rows.tolist():
                counts[self.by_row.of(row)] -= 1
        else:
            counts -= self._cells[rows].sum(axis=0, dtype=np.int32)

    def first_columns(self) -> Ints:
        """For each row, the first column that hits it. There must be one."""
        if self.is_sparse:
            return self.by_row.members[self.by_row.starts[:-1]]
        return np.asarray(self._cells.argmax(axis=1))

    def with_rows(self, rows: Ints) -> "Incidence":
        return Incidence(self._cells[rows])

    def with_columns(self, columns: Ints) -> "Incidence":
        return Incidence(self._cells[:, columns])

    def block(self, rows: Ints, columns: Ints) -> "Incidence":
        """Some rows and columns. A small block is held in full."""
        part = Incidence(self._cells[rows][:, columns])
        return Incidence(part.array) if part.is_sparse and part.size <= DENSE_CELLS else part

    def covered_by(self, columns: Sequence[int] | Ints) -> Bools:
        """Which rows one of the columns hits."""
        places = np.asarray(columns, dtype=np.intp)
        if self.is_sparse:
            is_chosen = np.bincount(places, minlength=self.width) > 0
            return np.asarray(self._cells @ is_chosen)
        return np.asarray(self._cells[:, places].any(axis=1))

    def is_covered_by(self, columns: Sequence[int] | Ints) -> bool:
        return bool(self.covered_by(columns).all())

    def loads(self, weights: Whole) -> Whole:
        """For each column, the weight of the rows that it hits. Python's integers stay exact."""
        if weights.dtype == object:
            rows, columns = self.pairs()
            loads = np.zeros(self.width, dtype=object)
            np.add.at(loads, columns, weights[rows])
            return loads
        if self.is_sparse:
            return np.asarray(weights @ self._cells)
        # A matrix product would first widen each cell.
        return np.asarray(np.einsum("i,ij->j", weights, self._cells))
