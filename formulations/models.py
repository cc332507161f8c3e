"""Problems as linear programs, and linear programs as PuLP models."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from banditdim.formulations.problems import PartialCover
from banditdim.instances.arrays import Bools, Floats, Ints, Whole
from banditdim.instances.table.incidence import Incidence


@dataclass(frozen=True, eq=False)
class Constraint:
    """`coefficients · x[columns] ≥ bound`, or `=`. No column may repeat."""

    columns: Ints
    coefficients: Floats
    bound: float
    is_equality: bool = False


def at_least(bound: float, *terms: tuple[ArrayLike, ArrayLike]) -> Constraint:
    """A constraint from (columns, coefficients) pairs, where one coefficient may serve many columns."""
    columns = []
    coefficients = []
    for own_columns, own_coefficients in terms:
        columns.append(np.atleast_1d(own_columns))
        coefficients.append(np.broadcast_to(own_coefficients, columns[-1].shape))
    return Constraint(
        np.concatenate(columns).astype(np.int32), np.concatenate(coefficients).astype(np.float64), bound
    )


def equal_to(bound: float, *terms: tuple[ArrayLike, ArrayLike]) -> Constraint:
    return replace(at_least(bound, *terms), is_equality=True)


def each_at_least(bound: float, matrix: Whole) -> list[Constraint]:
    """A constraint for each row of coefficients."""
    constraints = []
    for coefficients in matrix:
        columns = np.flatnonzero(coefficients)
        constraints.append(Constraint(columns, coefficients[columns].astype(np.float64), bound))
    return constraints


def covering(hits: Incidence) -> list[Constraint]:
    """Each row has 1 in all from the columns that hit it."""
    ones = np.ones(hits.width)
    lists = hits.by_row
    return [
        Constraint(lists.members[start:end], ones[: end - start], 1)
        for start, end in pairwise(lists.starts.tolist())
    ]


@dataclass(eq=False)
class Model:
    """Minimize `costs · x` within the bounds. The first `integers` variables are whole.

    A model always minimizes, because CBC misreads a warm start when it maximizes.
    """

    costs: Floats
    lows: Floats
    highs: Floats
    integers: int = 0
    constraints: list[Constraint] = field(default_factory=list)

    @classmethod
    def from_zero(
        cls, costs: Floats, high: float, constraints: list[Constraint], integers: int = 0
    ) -> "Model":
        """Each variable lies from 0 to `high`."""
        return cls(costs, np.zeros(len(costs)), np.full(len(costs), float(high)), integers, constraints)

    @property
    def nonzeros(self) -> int:
        return sum(len(constraint.columns) for constraint in self.constraints)


def cover_model(hits: Incidence) -> Model:
    return Model.from_zero(np.ones(hits.width), 1, covering(hits), integers=hits.width)


def relaxed_cover_model(hits: Incidence, shares: Floats | None = None) -> Model:
    """A cover's LP. With `shares`, rows may be let go in part, while their shares sum to at most 1."""
    if shares is None:
        return Model.from_zero(np.ones(hits.width), np.inf, covering(hits))
    let_go = hits.width + np.arange(hits.count)
    constraints = [at_least(1, (hits.by_row.of(row), 1), (let_go[row], 1)) for row in range(hits.count)]
    constraints.append(at_least(-1, (let_go, -shares)))
    return Model.from_zero(np.append(np.ones(hits.width), np.zeros(hits.count)), np.inf, constraints)


def partial_cover_model(problem: PartialCover, costs: Floats) -> Model:
    """The columns, then whether each row is let go. Once the columns are whole, so may those be."""
    count, arms = problem.hits.shape
    let_go = arms + np.arange(count)
    lows = np.zeros(arms + count)
    lows[list(problem.keep)] = 1
    highs = np.append(np.ones(arms), np.full(count, min(problem.max_uncovered, 1)))
    constraints = [
        at_least(1, (np.flatnonzero(hits), 1), (let_go[row], 1))
        for row, hits in enumerate(problem.hits)
        if not hits.all()
    ]
    constraints.append(at_least(1, (np.arange(arms), 1)))
    constraints.append(at_least(-problem.max_uncovered, (let_go, -1)))
    return Model(np.append(costs, np.zeros(count)), lows, highs, arms, constraints)


def regret_model(problem: PartialCover, prices: Floats) -> Model:
    """A partial cover whose prices sum to at most 1, then each row's regret, which `regret_cut` bounds."""
    count, arms = problem.hits.shape
    cover = partial_cover_model(problem, np.zeros(arms))
    return Model(
        costs=np.append(cover.costs, np.ones(count)),
        lows=np.append(cover.lows, np.zeros(count)),
        highs=np.append(cover.highs, np.full(count, np.inf)),
        integers=arms,
        constraints=[*cover.constraints, at_least(-1, (np.arange(arms), -prices))],
    )


def regret_cut(regrets: Floats, task: int, level: float) -> Constraint:
    """A row that is not let go loses `level`, less what a chosen column saves on that. Any level is valid."""
    count, arms = regrets.shape
    better = np.flatnonzero(regrets[task] < level)
    savings = level - regrets[task, better]
    let_go = arms + task
    regret = arms + count + task
    return at_least(level, (better, savings), (let_go, level), (regret, 1))


def not_all_of(columns: Collection[int]) -> Constraint:
    return at_least(1 - len(columns), (np.array(list(columns)), -1))


def coverage_model(hits: Bools, weights: Floats, size: int) -> Model:
    """`size` columns, then whether each row is hit; minimize minus the weight that is."""
    arms = hits.shape[1]
    constraints = [at_least(0, (np.flatnonzero(own), 1), (arms + row, -1)) for row, own in enumerate(hits)]
    constraints.append(at_least(-size, (np.arange(arms), -1)))
    return Model.from_zero(np.append(np.zeros(arms), -weights), 1, constraints, integers=arms)


def packing_model(settles: Bools, capacity: int, share: float = 1) -> Model:
    """Up to `share` of each row, and up to `capacity` within each column; minimize minus their sum."""
    return Model.from_zero(-np.ones(len(settles)), share, each_at_least(-capacity, -settles.T.view(np.int8)))


def game_constraints(payoffs: Floats) -> list[Constraint]:
    """Each row pays at least the value, which is the last variable."""
    return each_at_least(0, np.column_stack([payoffs, -np.ones(len(payoffs))]))


def game_model(payoffs: Floats) -> Model:
    """A distribution on the columns, then the value v that it is sure of; minimize −v."""
    arms = payoffs.shape[1]
    constraints = [equal_to(1, (np.arange(arms), 1)), *game_constraints(payoffs)]
    model = Model.from_zero(np.append(np.zeros(arms), -1), np.inf, constraints)
    model.lows[arms] = payoffs.min() - 1  # This bound is never met, which keeps v in every optimal basis.
    return model


def as_pulp(
    model: Model, checkpoint: Callable[[], None] = lambda: None, names: Sequence[str] | None = None
) -> Any:
    """The model in PuLP. Variables go by number, since PuLP would make `a-b` and `a+b` one name."""
    import pulp

    problem = pulp.LpProblem("banditdim", pulp.LpMinimize)
    variables = []
    for number, (low, high) in enumerate(zip(model.lows.tolist(), model.highs.tolist(), strict=True)):
        name = names[number] if names else f"x{number}"
        kind = pulp.LpInteger if number < model.integers else pulp.LpContinuous
        variables.append(problem.add_variable(name, low, None if high == np.inf else high, kind))

    def expression(columns: Iterable[int], coefficients: Floats) -> Any:
        terms = zip([variables[column] for column in columns], coefficients.tolist(), strict=True)
        return pulp.LpAffineExpression(terms)

    problem.setObjective(expression(range(len(variables)), model.costs))
    for number, constraint in enumerate(model.constraints):
        checkpoint()
        sense = pulp.LpConstraintEQ if constraint.is_equality else pulp.LpConstraintGE
        left = expression(constraint.columns.tolist(), constraint.coefficients)
        problem.addConstraint(pulp.LpConstraint(left, sense, rhs=constraint.bound), f"r{number}")
    return problem
