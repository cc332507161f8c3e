"""Which columns hit which rows: a 0/1 matrix, held in full or, if it is large, as a list of its ones."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.limits import check_size


class Incidence(ABC):
    def __init__(self, cells: Any) -> None:
        self._cells = cells
        self.count: int = cells.shape[0]
        self.width: int = cells.shape[1]

    @abstractmethod
    def transposed(self) -> "Incidence": ...

    @abstractmethod
    def block(self, rows: Ints, columns: Ints) -> Bools:
        """These rows and columns, in full."""

    @abstractmethod
    def row(self, row: int) -> Bools:
        """Which columns hit the row."""

    @abstractmethod
    def hit_by(self, columns: Sequence[int]) -> Bools:
        """Which rows one of the columns hits."""

    @abstractmethod
    def loads(self, rows: Ints, weights: Whole) -> Whole:
        """For each column, the total weight of those of the rows that it hits. It has the weights' type."""

    @abstractmethod
    def in_full(self) -> Bools: ...

    def most_hit(self) -> int:
        """The most rows that one column hits."""
        return int(self._cells.sum(axis=0).max())

    def rows_hit(self) -> Ints:
        """The rows that some column hits."""
        return np.flatnonzero(self._cells.sum(axis=1))


class Dense(Incidence):
    """The cells are a NumPy array of booleans."""

    _ROWS_AT_ONCE = 256  # A product turns each cell into a word, so it is taken in pieces.

    def transposed(self) -> Incidence:
        return Dense(self._cells.T)

    def block(self, rows: Ints, columns: Ints) -> Bools:
        return np.asarray(self._cells[np.ix_(rows, columns)])

    def row(self, row: int) -> Bools:
        return np.asarray(self._cells[row])

    def hit_by(self, columns: Sequence[int]) -> Bools:
        return np.asarray(self._cells[:, list(columns)].any(axis=1))

    def loads(self, rows: Ints, weights: Whole) -> Whole:
        loads = np.zeros(self.width, weights.dtype)
        for start in range(0, len(rows), self._ROWS_AT_ONCE):
            piece = slice(start, start + self._ROWS_AT_ONCE)
            loads += weights[piece] @ self._cells[rows[piece]]
        return loads

    def in_full(self) -> Bools:
        return np.asarray(self._cells)


class Sparse(Incidence):
    """The cells are a SciPy array of booleans in compressed rows."""

    def transposed(self) -> Incidence:
        return Sparse(self._cells.T.tocsr())

    def block(self, rows: Ints, columns: Ints) -> Bools:
        return Sparse(self._cells[rows][:, columns]).in_full()

    def row(self, row: int) -> Bools:
        return np.asarray(self._cells[row : row + 1].toarray()[0])

    def hit_by(self, columns: Sequence[int]) -> Bools:
        return np.asarray(self._cells[:, list(columns)].sum(axis=1) > 0)

    def loads(self, rows: Ints, weights: Whole) -> Whole:
        places, columns = self._cells[rows].nonzero()
        loads = np.zeros(self.width, weights.dtype)
        np.add.at(loads, columns, weights[places])
        return loads

    def in_full(self) -> Bools:
        check_size(self.count, self.width)
        return np.asarray(self._cells.toarray())
