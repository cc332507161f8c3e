"""What a user asks of a portfolio, checked once."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import Any

from banditdim.formulations.problems import PartialCover
from banditdim.formulations.regrets import RegretTable
from banditdim.instances.arrays import Bools
from banditdim.instances.cells import as_among
from banditdim.instances.errors import InputError, counted, listed, quoted, unknown
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Tolerance, exact, whole
from banditdim.instances.options import names_of
from banditdim.instances.readers import costs as cost_files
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

    @classmethod
    def of(cls, table: FunctionClass, given: Mapping[str, Any]) -> "Conditions":
        asked = {name: value for name, value in given.items() if value is not None}
        _check_together(asked)
        parameters = Parameters.of({name: asked.get(name) for name in ("epsilon", "relative")})
        measure_named("portfolio").check(table, parameters)
        coverage = exact(asked.get("coverage", 1), "--coverage")
        if not 0 < coverage <= 1:
            raise InputError(f"--coverage is a share above 0 and at most 1, not {quoted(asked['coverage'])}.")
        keep = tuple(sorted({*map(table.column, names_of(asked.get("evaluate", asked.get("keep", ()))))}))
        size = whole(asked["size"], "--size", 1) if "size" in asked else len(keep)
        if size > len(table.arms):
            raise InputError(f"--size {size} is more than the table's {counted(len(table.arms), 'arm')}.")
        if size < len(keep):
            raise InputError(f"--keep names {len(keep)} arms, which is more than --size {size}.")
        costs = _costs(table, asked["costs"]) if "costs" in asked else []
        unit = Fraction(1, math.lcm(*(cost.denominator for cost in costs)))
        objective, tolerance = None, None
        if "size" in asked:
            objective = Objective.MEAN if asked.get("objective") == "mean" else Objective.WORST
        elif "evaluate" not in asked:
            objective, tolerance = Objective.COST if costs else Objective.SIZE, parameters.tolerance
        return cls(
            objective, tolerance, size, coverage, keep, tuple(int(c / unit) for c in costs) or None, unit
        )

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
    modes = [f"--{name}" for name in ("epsilon", "relative", "size", "evaluate") if name in asked]
    if not modes:
        raise InputError("say what to choose: pass --epsilon E, --size K or --evaluate ARM.")
    if len(modes) > 1 and modes != ["--epsilon", "--relative"]:
        raise InputError(f"{' and '.join(modes)} ask different questions. Pass one of them.")
    if asked.get("objective", "worst") not in ("worst", "mean"):
        raise unknown("--objective", asked["objective"], ("worst", "mean"))
    if asked.get("objective") == "mean" and modes[0] in ("--epsilon", "--relative"):
        raise InputError(
            f"--objective mean needs --size. {modes[0]} gives the fewest arms, then the least mean."
        )
    if "costs" in asked and "size" in asked:
        raise InputError("--costs takes the place of the count that --size fixes. Use it with --epsilon.")
    if "evaluate" in asked:
        if not names_of(asked["evaluate"]):
            raise InputError("--evaluate needs at least one arm.")
        for name in ("keep", "folds"):
            if asked.get(name):
                raise InputError(f"--evaluate scores given arms and chooses none. Leave out --{name}.")


def _costs(table: FunctionClass, given: Any) -> list[Fraction]:
    if isinstance(given, str | os.PathLike):
        given = cost_files.read(Path(given), table.options.encoding)
    if not hasattr(given, "items"):
        raise InputError("costs is a file, or a mapping from each arm to its cost.")
    known = {*table.arms, *table.options.exclude_arm}
    costs = {
        as_among(str(arm), known): exact(cost, f"the cost of {quoted(arm)}") for arm, cost in given.items()
    }
    for arm, cost in costs.items():
        if arm not in known:
            raise InputError(f"--costs: {unknown('arm', arm, table.arms)}")
        if cost < 0:
            raise InputError(f"--costs: the cost of {quoted(arm)} is negative. Costs are 0 or more.")
    if lacking := [arm for arm in table.arms if arm not in costs]:
        raise InputError(f"--costs gives no cost for {listed(lacking, 5)}. Give each arm one.")
    return [costs[arm] for arm in table.arms]
