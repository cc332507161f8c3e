"""What a user asks of a portfolio, checked once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from banditdim.formulations.problems import PartialCover
from banditdim.formulations.regrets import RegretTable
from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.keywords import Amounts
from banditdim.instances.messages import Message, Option, joined
from banditdim.instances.names import names_of
from banditdim.instances.numbers import Tolerance, exact, whole
from banditdim.instances.side_files.pairs import Pairs
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import counted, quoted
from banditdim.solver.decisions.request import Request
from banditdim.solver.documents.choices import Objective
from banditdim.solver.measures.registry import measure_named
from banditdim.solver.parameters import Parameters


@dataclass(frozen=True)
class Conditions:
    """With no objective, the arms to `keep` are only scored. Costs are whole numbers of `cost_unit`."""

    objective: Objective | None
    tolerance: Tolerance | None
    size: int
    coverage: Fraction
    keep: tuple[int, ...]
    costs: tuple[int, ...] | None
    cost_unit: Fraction
    weights: tuple[Fraction, ...] | None = None

    @classmethod
    def of(cls, table: RankedTable, request: Request, tolerance_given: Mapping[str, object]) -> "Conditions":
        """`tolerance_given` may have an `epsilon` and a `relative`."""
        _check_together(request, [name for name, value in tolerance_given.items() if value is not None])
        parameters = Parameters.of(tolerance_given)
        measure_named("portfolio").check(table, parameters)
        coverage = _coverage(request)
        named = request.keep if request.evaluate is None else request.evaluate
        keep = tuple(sorted({table.column(name) for name in names_of(() if named is None else named)}))
        size = _size(table, request, len(keep))
        costs = _costs(table, request)
        cost_unit = Fraction(1, math.lcm(*(cost.denominator for cost in costs)))

        objective = None
        tolerance = None
        if request.size is not None and any(value is not None for value in tolerance_given.values()):
            objective = Objective.UNCOVERED
            tolerance = parameters.tolerance
        elif request.size is not None:
            objective = Objective.MEAN if request.objective == "mean" else Objective.WORST
        elif request.evaluate is None:
            objective = Objective.COST if costs else Objective.SIZE
            tolerance = parameters.tolerance
        return cls(
            objective=objective,
            tolerance=tolerance,
            size=size,
            coverage=coverage,
            keep=keep,
            costs=tuple(int(cost / cost_unit) for cost in costs) if costs else None,
            cost_unit=cost_unit,
            weights=None if request.weights is None else _weights(table, request.weights, coverage),
        )

    @property
    def kept(self) -> tuple[int, ...]:
        return self.keep if self.objective else ()

    def regrets(self, table: RankedTable, tasks: Ints | None = None) -> RegretTable:
        if self.weights is None:
            return RegretTable(table, tasks)
        unit = math.lcm(*(weight.denominator for weight in self.weights))
        return RegretTable(table, tasks, weights=[int(weight * unit) for weight in self.weights])

    def max_uncovered(self, tasks: int) -> int:
        """How many of the tasks may be let go."""
        return tasks - math.ceil(self.coverage * tasks)

    def allowed(self, regrets: RegretTable) -> Bools:
        """The cells that can serve a task."""
        if self.tolerance is None:
            return regrets.within(math.inf)
        return regrets.within(self.tolerance.epsilon, self.tolerance.relative)

    def problem(self, regrets: RegretTable) -> PartialCover:
        return PartialCover(self.allowed(regrets), self.max_uncovered(regrets.count), self.keep, self.costs)


def _check_together(request: Request, tolerances: list[str]) -> None:
    questions = [*tolerances, *request.given("size", "evaluate")]
    if not questions:
        ways = Message(Option("epsilon", "E"), ", ", Option("size", "K"), " or ", Option("evaluate", "ARM"))
        raise InputError("say what to choose: pass ", ways, ".")
    if len(questions) > 1 and "evaluate" in questions:
        raise InputError(
            joined(map(Option, questions), " and "), " ask different questions. Pass one of them."
        )

    if request.objective not in (None, "worst", "mean"):
        raise unknown(Option("objective"), request.objective, ("worst", "mean"))
    others = request.given("objective", "coverage", "weights")
    if tolerances and request.size is not None and others:
        both = Message(Option("size"), " with ", Option(tolerances[0]))
        raise InputError(both, " counts the tasks that are served. Leave out ", Option(others[0]), ".")
    if request.objective == "mean" and questions[0] in ("epsilon", "relative"):
        instead = Message(
            Option(questions[0]), " already minimizes the number of arms, and then the mean regret."
        )
        raise InputError(Option("objective", "mean"), " needs ", Option("size"), ". ", instead)

    costs = [Option(name) for name in request.given("costs", "own_costs")]
    if len(costs) > 1:
        raise InputError(joined(costs, " and "), " both give the costs. Pass one of them.")
    if costs and request.size is not None:
        advice = Message("Use it with ", Option("epsilon"), ".")
        raise InputError(
            costs[0], " minimizes the total cost, so it does not go with ", Option("size"), ". ", advice
        )

    if request.evaluate is None:
        return
    if not names_of(request.evaluate):
        raise InputError(Option("evaluate"), " needs at least one arm.")
    clashes = [name for name in request.given("keep", "folds") if names_of(getattr(request, name))]
    if clashes:
        raise InputError(
            Option("evaluate"), " scores given arms and chooses none. Leave out ", Option(clashes[0]), "."
        )


def _coverage(request: Request) -> Fraction:
    coverage = exact(1 if request.coverage is None else request.coverage, Option("coverage"))
    if not 0 < coverage <= 1:
        raise InputError(
            Option("coverage"), f" is a share above 0 and at most 1, not {quoted(request.coverage)}."
        )
    return coverage


def _size(table: RankedTable, request: Request, kept: int) -> int:
    size = kept if request.size is None else whole(request.size, Option("size"), 1)
    if size > len(table.arms):
        raise InputError(
            Option("size", size), f" is more than the table's {counted(len(table.arms), 'arm')}."
        )
    if size < kept:
        raise InputError(
            Option("keep"), f" names {kept} arms, which is more than ", Option("size", size), "."
        )
    return size


def _costs(table: RankedTable, request: Request) -> list[Fraction]:
    if request.own_costs and not table.own_costs:
        needs = Message(" needs an OR-Library file, read with ", Option("format", "orlib"), ".")
        raise InputError(Option("own_costs", True), needs, " For others, pass ", Option("costs"), ".")
    given = table.own_costs if request.own_costs else request.costs
    if given is None:
        return []
    left_out = (*table.options.exclude_arm, *table.own_costs)
    return Pairs("cost", "arm", table.arms, left_out, table.options.encoding).amounts(given)


def _weights(table: RankedTable, given: Amounts, coverage: Fraction) -> tuple[Fraction, ...]:
    if coverage < 1:
        raise InputError(
            Option("weights"), " and ", Option("coverage"), " both say which tasks count. Pass one of them."
        )
    weights = Pairs("weight", "task", table.tasks, table.left_out, table.options.encoding).amounts(given)
    if not any(weights):
        raise InputError(Option("weights"), " are all 0. Give some task a weight above 0.")
    return tuple(weights)
