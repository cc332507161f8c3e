"""A measure's LP or ILP as a file for another solver."""

import json
import os
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from banditdim.formulations import core
from banditdim.formulations.counts import CountsProgram
from banditdim.formulations.identification import Panel
from banditdim.formulations.maxima import Levels
from banditdim.formulations.models import as_pulp, cover_model, game_model
from banditdim.formulations.problems import Cover, Game, Net
from banditdim.instances.errors import InputError
from banditdim.instances.files import Output
from banditdim.instances.function_class import ranked_table
from banditdim.instances.messages import Option
from banditdim.instances.numbers import Number, exact, spelled
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import listed, quoted
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.registry import MEASURES, check_taken, measure_named
from banditdim.solver.measures.signatures import MeasureParameters
from banditdim.solver.parameters import Parameters
from banditdim.solver.search.budget import Budget

_PANEL_CELL_LIMIT = 50_000_000
_CELLS_OF_A_BLOCK = 200
"""What it costs to look for groups, even if none is found."""


def export(
    table: Any,
    measure: str,
    path: str | os.PathLike[str],
    *,
    level: Number | None = None,
    **parameters: Unpack[MeasureParameters],
) -> Path:
    """Write the LP or ILP of a measure, for another solver.

    Parameters
    ----------
    measure : str
        A measure that is one model, such as "portfolio" or "maximin-volume".
    path : path
        An .lp or .mps file.
    level : number, optional
        For level-set-teaching, the level whose model is wanted.

    Returns
    -------
    pathlib.Path
        The JSON file beside the model. It gives the names of the variables, and says how the measure's value
        follows from the optimum.
    """
    import pulp

    entry = measure_named(measure)
    checked = Parameters.of(parameters)
    if not entry.model:
        able = [name for name, other in MEASURES.items() if other.model]
        raise InputError(f"{entry.name} is not one LP or ILP. These are: {listed(able)}.")
    check_taken(parameters, [entry])
    loaded = ranked_table(table)
    reads = [*loaded.files, *checked.files]
    output = Output(path, (".lp", ".mps"), reads)
    side_file = Output(f"{os.fspath(path)}.json", (), reads)
    entry.check(loaded, checked)
    statement = entry.statement if entry.model is True else entry.model
    problem = statement(Context(loaded, checked, Budget()))
    if isinstance(problem, Levels):
        problem = problem.at(_rank(loaded, level))
    elif level is not None:
        raise InputError(f"{entry.name} has no levels. Leave out ", Option("level"), ".")
    costs = problem.costs if isinstance(problem, Panel) else None
    if isinstance(problem, Panel):
        problem = _listed(problem)
    if isinstance(problem, Net):
        problem = problem.cover()
    assert isinstance(problem, Cover | Game | CountsProgram)

    variables = {f"x{place}": name for place, name in enumerate(_meanings(problem, loaded), 1)}
    is_negated = False
    if isinstance(problem, Cover):
        cover = cover_model(problem.hits)
        if costs is not None:
            cover.costs[:] = costs
        model = as_pulp(cover, names=list(variables))
    elif isinstance(problem, CountsProgram):
        model = as_pulp(problem.model(), names=[*variables, "regret"])
    else:
        model = _game(problem, list(variables))
        # MPS has no way to ask for a maximum that every solver reads.
        is_negated = not problem.is_loss and output.suffix == ".mps"
        if not problem.is_loss and not is_negated:
            model.sense = pulp.LpMaximize
            model.objective = -model.objective

    description = {
        "measure": entry.name,
        "sense": "maximize" if model.sense == pulp.LpMaximize else "minimize",
        "value": "the negative of the optimum" if is_negated else "the optimum",
        "variables": variables,
    }
    with output.replacing() as model_draft, side_file.replacing() as side_draft:
        if output.suffix == ".lp":
            model.writeLP(str(model_draft))
        else:
            model.writeMPS(str(model_draft))
        side_draft.write_text(json.dumps(description, indent=1) + "\n", "utf-8")
    return side_file.path


def _listed(problem: Panel) -> Cover:
    """A row for each different set of arms that split a group."""
    width = problem.groups.width
    rows: dict[bytes, None] = {}
    cells = 0
    for _, hits in problem.groups.all_groups():
        cells += hits.size + _CELLS_OF_A_BLOCK
        if cells > _PANEL_CELL_LIMIT:
            raise InputError(
                f"the ILP is past the limit of {_PANEL_CELL_LIMIT:,} cells, with a row for each set "
                "of functions to tell apart. `compute` lists only those that it needs."
            )
        rows |= dict.fromkeys(row.tobytes() for row in hits)
    return Cover(Incidence(np.frombuffer(b"".join(rows), bool).reshape(-1, width)))


def _meanings(problem: Cover | Game | CountsProgram, table: RankedTable) -> Sequence[str]:
    """What each variable stands for."""
    if not isinstance(problem, CountsProgram):
        return table.functions if isinstance(problem, Cover) and problem.of_functions else table.arms
    problem.check_size()
    meanings = []
    for state in problem.states():
        draws = [f"{table.arms[draw // 2]} showed {draw % 2} ×{times}" for draw, times in state]
        history = f"after {', '.join(draws)}" if state else "first"
        meanings += [f"pull {arm} {history}" for arm in table.arms]
    return meanings


def _game(problem: Game, variables: list[str]) -> Any:
    """A minimization. Its optimum is the loss, or the negative of the volume."""
    whole = problem.payoffs.array if isinstance(problem.payoffs, Incidence) else problem.payoffs
    payoffs = np.array(whole / problem.denominator, np.float64)
    model = game_model(payoffs)
    if problem.is_loss:  # The last variable turns into its negative.
        for constraint in model.constraints[1:]:
            constraint.coefficients[-1] *= -1
        model.costs[-1] = 1
        model.lows[-1] = -payoffs.max() - 1
        return as_pulp(model, names=[*variables, "loss"])
    return as_pulp(model, names=[*variables, "volume"])


def _rank(table: RankedTable, level: Number | None) -> int:
    rank_of: dict[Fraction, int] = {table.shown(rank): rank for rank in core.levels(table).tolist()}
    if level is None and len(rank_of) == 1:
        return next(iter(rank_of.values()))
    value = None if level is None else exact(level, Option("level"))
    if value is not None and value in rank_of:
        return rank_of[value]
    fault = "is one model for each level" if level is None else f"has no level {quoted(level)}"
    choices = listed([spelled(each) for each in rank_of])
    raise InputError(f"level-set-teaching {fault}. Pass ", Option("level"), f" with one of {choices}.")
