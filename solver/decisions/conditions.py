"""What a user asks of a portfolio, checked once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Any

from banditdim.formulations.problems import PartialCover
from banditdim.formulations.regrets import RegretTable
from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Option, Part, joined
from banditdim.instances.names import names_of
from banditdim.instances.numbers import Tolerance, exact, whole
from banditdim.instances.readers.pairs import Pairs
from banditdim.instances.wording import counted, quoted
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.measures.registry import measure_named


class Objective(StrEnum):
    """What is made least. The values are the keys of those figures in the output."""

    SIZE = "size"
    COST = "cost"
    WORST = "epsilon"
    MEAN = "mean_regret"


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
    def of(cls, table: FunctionClass, given: Mapping[str, Any]) -> "Conditions":
        asked = {name: value for name, value in given.items() if value is not None and value is not False}
        _check_together(asked)
        parameters = Parameters.of({name: asked.get(name) for name in ("epsilon", "relative")})
        measure_named("portfolio").check(table, parameters)
        coverage = exact(asked.get("coverage", 1), Option("coverage"))
        if not 0 < coverage <= 1:
            raise InputError(
                Option("coverage"), f" is a share above 0 and at most 1, not {quoted(asked['coverage'])}."
            )
        keep = tuple(sorted({*map(table.column, names_of(asked.get("evaluate", asked.get("keep", ()))))}))
        size = whole(asked["size"], Option("size"), 1) if "size" in asked else len(keep)
        if size > len(table.arms):
            raise InputError(
                Option("size", size), f" is more than the table's {counted(len(table.arms), 'arm')}."
            )
        if size < len(keep):
            raise InputError(
                Option("keep"), f" names {len(keep)} arms, which is more than ", Option("size", size), "."
            )
        costs = _costs(table, asked)
        unit = Fraction(1, math.lcm(*(cost.denominator for cost in costs)))
        objective, tolerance = None, None
        if "size" in asked:
            objective = Objective.MEAN if asked.get("objective") == "mean" else Objective.WORST
        elif "evaluate" not in asked:
            objective, tolerance = Objective.COST if costs else Objective.SIZE, parameters.tolerance
        return cls(
            objective,
            tolerance,
            size,
            coverage,
            keep,
            tuple(int(c / unit) for c in costs) or None,
            unit,
            _weights(table, asked["weights"], coverage) if "weights" in asked else None,
        )

    @property
    def kept(self) -> tuple[int, ...]:
        return self.keep if self.objective else ()

    def regrets(self, table: FunctionClass, tasks: Ints | None = None) -> RegretTable:
        unit = math.lcm(*(weight.denominator for weight in self.weights or ()))
        return RegretTable(table, tasks, weights=[int(each * unit) for each in self.weights or ()] or None)

    def spare(self, tasks: int) -> int:
        """How many of the tasks may be let go."""
        return tasks - math.ceil(self.coverage * tasks)

    def allowed(self, regrets: RegretTable) -> Bools:
        """The cells that can serve a task."""
        if self.tolerance is None:
            return regrets.within(math.inf)
        return regrets.within(self.tolerance.epsilon, self.tolerance.relative)

    def problem(self, regrets: RegretTable) -> PartialCover:
        return PartialCover(self.allowed(regrets), self.spare(regrets.count), self.keep, self.costs)


def _check_together(asked: Mapping[str, Any]) -> None:
    questions = [name for name in ("epsilon", "relative", "size", "evaluate") if name in asked]
    if not questions:
        ways: list[Part] = [
            Option("epsilon", "E"),
            ", ",
            Option("size", "K"),
            " or ",
            Option("evaluate", "ARM"),
        ]
        raise InputError("say what to choose: pass ", *ways, ".")
    if len(questions) > 1 and questions != ["epsilon", "relative"]:
        raise InputError(
            joined(map(Option, questions), " and "), " ask different questions. Pass one of them."
        )
    objective = asked.get("objective", "worst")
    if objective not in ("worst", "mean"):
        raise unknown(Option("objective"), objective, ("worst", "mean"))
    if objective == "mean" and questions[0] in ("epsilon", "relative"):
        raise InputError(
            Option("objective", "mean"),
            " needs ",
            Option("size"),
            ". ",
            Option(questions[0]),
            " gives the fewest arms, then the least mean.",
        )
    costs = [Option(name) for name in ("costs", "own_costs") if name in asked]
    if len(costs) > 1:
        raise InputError(joined(costs, " and "), " both give the costs. Pass one of them.")
    if costs and "size" in asked:
        raise InputError(
            costs[0],
            " takes the place of the count that ",
            Option("size"),
            " fixes. Use it with ",
            Option("epsilon"),
            ".",
        )
    if "evaluate" in asked:
        if not names_of(asked["evaluate"]):
            raise InputError(Option("evaluate"), " needs at least one arm.")
        for name in ("keep", "folds"):
            if name in asked and names_of(asked[name]):
                raise InputError(
                    Option("evaluate"), " scores given arms and chooses none. Leave out ", Option(name), "."
                )


def _costs(table: FunctionClass, asked: Mapping[str, Any]) -> list[Fraction]:
    if "own_costs" in asked and not table.own_costs:
        raise InputError(
            Option("own_costs", True),
            " needs an OR-Library file, read with ",
            Option("format", "orlib"),
            ". For others, pass ",
            Option("costs"),
            ".",
        )
    given = table.own_costs if "own_costs" in asked else asked.get("costs")
    pairs = Pairs(
        "cost", "arm", table.arms, (*table.options.exclude_arm, *table.own_costs), table.options.encoding
    )
    return [] if given is None else pairs.amounts(given)


def _weights(table: FunctionClass, given: Any, coverage: Fraction) -> tuple[Fraction, ...]:
    if coverage < 1:
        raise InputError(
            Option("weights"), " and ", Option("coverage"), " both say which tasks count. Pass one of them."
        )
    weights = Pairs("weight", "function", table.tasks, table.left_out, table.options.encoding).amounts(given)
    if not any(weights):
        raise InputError(Option("weights"), " are all 0. Give some function a weight above 0.")
    return tuple(weights)
