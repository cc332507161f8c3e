"""A measure's LP or ILP as a file for another solver."""

import json
import os
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from banditdim.formulations import core
from banditdim.formulations.models import as_pulp, cover_model, game_model
from banditdim.formulations.problems import Cover, Game, Levels
from banditdim.instances.errors import InputError
from banditdim.instances.files import check_writable, replacing, suffix_of
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.hits import dense
from banditdim.instances.messages import Option
from banditdim.instances.numbers import Number, exact, spelled
from banditdim.instances.sources import load
from banditdim.instances.wording import listed, quoted
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.measures.registry import MEASURES, measure_named
from banditdim.solver.measures.run import Run
from banditdim.solver.search.budget import Budget


def export(
    table: Any,
    measure: str,
    path: str | os.PathLike[str],
    *,
    level: Number | None = None,
    **parameters: Number,
) -> Path:
    """Write the model as .lp or .mps. Return the JSON file beside it that maps its variables to names."""
    suffix, entry, given = suffix_of(path, ".lp", ".mps"), measure_named(measure), Parameters.of(parameters)
    if not entry.model:
        able = [name for name, other in MEASURES.items() if other.model]
        raise InputError(f"{entry.name} is not one LP or ILP. These are: {listed(able)}.")
    loaded = load(table)
    entry.check(loaded, given)
    problem = (entry.statement if entry.model is True else entry.model)(Run(loaded, given, Budget()))
    if isinstance(problem, Levels):
        problem = problem.at(_rank(loaded, level))
    elif level is not None:
        raise InputError(f"{entry.name} has no levels. Leave out ", Option("level"), ".")
    assert isinstance(problem, Cover | Game)
    names = loaded.functions if isinstance(problem, Cover) and problem.of_functions else loaded.arms
    variables = {f"x{place}": name for place, name in enumerate(names, 1)}
    if isinstance(problem, Cover):
        model = as_pulp(cover_model(problem), names=list(variables))
    else:
        model = _game(problem, list(variables))
    beside = Path(f"{os.fspath(path)}.json")
    check_writable(beside, ".json")
    with replacing(path) as target:
        if suffix == ".lp":
            model.writeLP(str(target))
        else:
            model.writeMPS(str(target), with_objsense=isinstance(problem, Game) and not problem.is_loss)
        with replacing(beside) as key:
            key.write_text(
                json.dumps({"measure": entry.name, "variables": variables}, indent=1) + "\n", "utf-8"
            )
    return beside


def _game(problem: Game, variables: list[str]) -> Any:
    """Its optimum is the measure's value."""
    import pulp

    model = game_model(np.array(dense(problem.payoffs) / problem.denominator, np.float64))
    if problem.is_loss:  # The last variable turns into its negative.
        for each in model.rows[1:]:
            each.coefficients[-1] *= -1
        model.costs[-1], model.lows[-1] = 1, -float(problem.payoffs.max() / problem.denominator) - 1
        return as_pulp(model, names=[*variables, "loss"])
    volume = as_pulp(model, names=[*variables, "volume"])
    volume.sense, volume.objective = pulp.LpMaximize, -volume.objective
    return volume


def _rank(table: FunctionClass, level: Number | None) -> int:
    ranks: dict[Fraction, int] = {table.shown(rank): rank for rank in core.levels(table).tolist()}
    if level is None and len(ranks) == 1:
        return next(iter(ranks.values()))
    if level is None or exact(level, Option("level")) not in ranks:
        fault = "is one model for each level" if level is None else f"has no level {quoted(level)}"
        raise InputError(
            f"level-set-teaching {fault}. Pass ",
            Option("level"),
            f" with one of {listed([*map(spelled, ranks)])}.",
        )
    return ranks[exact(level, Option("level"))]
