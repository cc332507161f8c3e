"""Problems as linear programs, and linear programs as PuLP models."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from banditdim.formulations.problems import Cover, PartialCover
from banditdim.instances.arrays import Bools, Floats, Ints, Whole
from banditdim.instances.hits import Hits, lists


@dataclass(frozen=True, eq=False)
class Row:
    """The constraint `coefficients · x[columns] ≥ bound`, or `=`. No column may repeat."""

    columns: Ints
    coefficients: Floats
    bound: float
    equal: bool = False


def row(bound: float, *terms: tuple[ArrayLike, ArrayLike], equal: bool = False) -> Row:
    """A constraint from (columns, coefficients) pairs, where one coefficient may serve many columns."""
    pairs = [np.broadcast_arrays(np.atleast_1d(columns), values) for columns, values in terms]
    columns, values = (np.concatenate(side) for side in zip(*pairs, strict=True))
    return Row(columns.astype(np.int32), values.astype(np.float64), bound, equal)


def rows_of(matrix: Whole | Hits, bound: float) -> list[Row]:
    if matrix.dtype != bool:
        return [Row(at := np.flatnonzero(line), line[at].astype(np.float64), bound) for line in matrix]
    (starts, columns), ones = lists(matrix), np.ones(matrix.shape[1])
    return [Row(columns[start:end], ones[: end - start], bound) for start, end in pairwise(starts.tolist())]


@dataclass(eq=False)
class Model:
    """Minimise `costs · x` within the bounds. The first `integers` variables are whole.

    A model always minimises, because CBC misreads a warm start when it maximises.
    """

    costs: Floats
    lows: Floats
    highs: Floats
    integers: int = 0
    rows: list[Row] = field(default_factory=list)

    @property
    def nonzeros(self) -> int:
        return sum(len(each.columns) for each in self.rows)


def cover_model(problem: Cover, integral: bool = True) -> Model:
    arms = problem.hits.shape[1]
    highs = np.full(arms, 1.0 if integral else np.inf)
    return Model(np.ones(arms), np.zeros(arms), highs, arms * integral, rows_of(problem.hits, 1))


def sparing_model(hits: Bools, shares: Floats | None) -> Model:
    """A cover's LP. With `shares`, rows may be let go in part, while their shares sum to at most 1."""
    if shares is None:
        return cover_model(Cover(hits), integral=False)
    count, arms = hits.shape
    rows = [row(1, (np.flatnonzero(line), 1), (arms + place, 1)) for place, line in enumerate(hits)]
    rows.append(row(-1, (arms + np.arange(count), -shares)))
    return Model(
        np.repeat([1.0, 0.0], [arms, count]), np.zeros(arms + count), np.full(arms + count, np.inf), 0, rows
    )


def partial_cover_model(problem: PartialCover, costs: Floats) -> Model:
    """The columns, then whether each row is let go. Once the columns are whole, so may those be."""
    count, arms = problem.hits.shape
    lows, highs = np.zeros(arms + count), np.append(np.ones(arms), np.full(count, min(problem.spare, 1)))
    lows[list(problem.keep)] = 1
    rows = [
        row(1, (np.flatnonzero(line), 1), (arms + place, 1))
        for place, line in enumerate(problem.hits)
        if not line.all()
    ]
    rows += [row(1, (np.arange(arms), 1)), row(-problem.spare, (arms + np.arange(count), -1))]
    return Model(np.append(costs, np.zeros(count)), lows, highs, arms, rows)


def regret_model(problem: PartialCover, prices: Floats) -> Model:
    """A partial cover whose prices sum to at most 1, then each row's regret, which `regret_row` bounds."""
    count, arms = problem.hits.shape
    model = partial_cover_model(problem, np.zeros(arms))
    return Model(
        np.append(model.costs, np.ones(count)),
        np.append(model.lows, np.zeros(count)),
        np.append(model.highs, np.full(count, np.inf)),
        arms,
        [*model.rows, row(-1, (np.arange(arms), -prices))],
    )


def regret_row(regrets: Floats, task: int, level: float) -> Row:
    """A row that is not let go loses `level`, less what a chosen column saves on that. Any level is valid."""
    count, arms = regrets.shape
    better = np.flatnonzero(regrets[task] < level)
    return row(level, (better, level - regrets[task, better]), (arms + task, level), (arms + count + task, 1))


def coverage_model(hits: Bools, weights: Floats, size: int) -> Model:
    """`size` columns, then whether each row is hit; minimise minus the weight that is."""
    count, arms = hits.shape
    rows = [row(0, (np.flatnonzero(line), 1), (arms + place, -1)) for place, line in enumerate(hits)]
    rows.append(row(-size, (np.arange(arms), -1)))
    return Model(
        np.append(np.zeros(arms), -weights), np.zeros(arms + count), np.ones(arms + count), arms, rows
    )


def packing_model(settles: Bools, capacity: int, share: float, integral: bool) -> Model:
    """Up to `share` of each row, and up to `capacity` within each column; minimise minus their sum."""
    count = len(settles)
    rows = [Row(at := np.flatnonzero(line), np.full(len(at), -1.0), -capacity) for line in settles.T]
    return Model(-np.ones(count), np.zeros(count), np.full(count, float(share)), count * integral, rows)


def game_rows(payoffs: Floats) -> list[Row]:
    return rows_of(np.column_stack([payoffs, -np.ones(len(payoffs))]), 0)


def game_model(payoffs: Floats) -> Model:
    """A distribution on the columns, then the value v that it is sure of; minimise −v."""
    arms = payoffs.shape[1]
    rows = [row(1, (np.arange(arms), 1), equal=True), *game_rows(payoffs)]
    # The value's own bound is never met, which keeps it in every optimal basis.
    lows = np.append(np.zeros(arms), payoffs.min() - 1)
    return Model(np.append(np.zeros(arms), -1), lows, np.full(arms + 1, np.inf), 0, rows)


def as_pulp(
    model: Model, checkpoint: Callable[[], None] = lambda: None, names: Sequence[str] | None = None
) -> Any:
    """The model in PuLP. Variables go by number, since PuLP would make `a-b` and `a+b` one name."""
    import pulp

    problem = pulp.LpProblem("banditdim", pulp.LpMinimize)
    variables = [
        problem.add_variable(
            names[i] if names else f"x{i}",
            low,
            None if high == np.inf else high,
            pulp.LpInteger if i < model.integers else pulp.LpContinuous,
        )
        for i, (low, high) in enumerate(zip(model.lows.tolist(), model.highs.tolist(), strict=True))
    ]

    def expression(columns: Iterable[int], coefficients: Floats) -> Any:
        return pulp.LpAffineExpression(
            zip(map(variables.__getitem__, columns), coefficients.tolist(), strict=True)
        )

    problem.setObjective(expression(range(len(variables)), model.costs))
    for number, each in enumerate(model.rows):
        checkpoint()
        sense = pulp.LpConstraintEQ if each.equal else pulp.LpConstraintGE
        left = expression(each.columns.tolist(), each.coefficients)
        problem.addConstraint(pulp.LpConstraint(left, sense, rhs=each.bound), f"r{number}")
    return problem
