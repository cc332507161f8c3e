"""0/1 matrices, held as an array or, if large, as a SciPy sparse array. SciPy is imported only for those."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.errors import InputError
from banditdim.instances.limits import CELL_LIMIT

Hits: TypeAlias = Any
"""Both kinds have `shape`, `T`, `sum`, `nonzero`, `@`, and rows by index."""

DENSE_CELLS = 2_000_000
"""A matrix up to this size is an array, which costs less than importing SciPy."""


def is_sparse(matrix: Hits) -> bool:
    return not isinstance(matrix, np.ndarray)


def of_pairs(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> Hits:
    """The matrix with a 1 at each pair. A pair may repeat."""
    if shape[0] * shape[1] <= DENSE_CELLS:
        matrix = np.zeros(shape, dtype=bool)
        matrix[np.asarray(rows), np.asarray(columns)] = True
        return matrix
    from scipy.sparse import csr_array

    return csr_array((np.ones(np.size(rows), dtype=bool), (rows, columns)), shape)


def dense(matrix: Hits) -> Bools:
    if is_sparse(matrix) and (cells := matrix.shape[0] * matrix.shape[1]) > CELL_LIMIT:
        raise InputError(
            f"this needs the dense table, and its {cells:,} cells are past the limit of {CELL_LIMIT:,}. "
            "zero-teaching, level-set-teaching, portfolio and the two volumes work on the sparse one."
        )
    array: Bools = matrix.toarray() if is_sparse(matrix) else matrix
    return array


def block(matrix: Hits, rows: Ints, columns: Ints) -> Hits:
    part = matrix[rows][:, columns]
    return dense(part) if len(rows) * len(columns) <= DENSE_CELLS else part


def nonzeros(matrix: Hits) -> int:
    return int(matrix.nnz if is_sparse(matrix) else np.count_nonzero(matrix))


def lists(matrix: Hits) -> tuple[Ints, Ints]:
    """Where each row starts, and the rows' columns, in order, one after another."""
    if not is_sparse(matrix):
        return np.append(0, matrix.sum(axis=1).cumsum()), matrix.nonzero()[1].astype(np.int32)
    (rows := matrix.tocsr()).sort_indices()
    return rows.indptr.astype(np.int64), rows.indices.astype(np.int32)


def members(matrix: Hits) -> list[list[int]]:
    """Each row's columns."""
    starts, columns = lists(matrix)
    return [columns[start:end].tolist() for start, end in pairwise(starts.tolist())]


def covered(matrix: Hits, columns: ArrayLike) -> Bools:
    """The rows that one of the columns hits."""
    places = np.asarray(columns, dtype=np.intp)
    hit: Bools = (
        matrix @ (np.bincount(places, minlength=matrix.shape[1]) > 0)
        if is_sparse(matrix)
        else matrix[:, places].any(axis=1)
    )
    return hit


def loads(weights: Whole, matrix: Hits) -> Whole:
    """For each column, the weight of the rows that it hits. Python integers stay exact."""
    if weights.dtype != object:
        sums: Whole = weights @ matrix if is_sparse(matrix) else np.einsum("i,ij->j", weights, matrix)
        return sums
    (rows, columns), sums = matrix.nonzero(), np.zeros(matrix.shape[1], dtype=object)
    np.add.at(sums, columns, weights[rows])
    return sums
