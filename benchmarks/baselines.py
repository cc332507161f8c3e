"""What a user would write without banditdim. Each run is a process of its own, and imports none of it.

A method takes the problem and a deadline, and returns bounds on the value. The times include building the
model, but not reading the table or importing a library.
"""

import json
import math
import os
import pickle
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

Interval = tuple[float, float]
Problem = dict[str, Any]
Rows = list[list[int]]
CORES = os.cpu_count() or 1


def _width(rows: Rows) -> int:
    return 1 + max(map(max, rows))


def _left(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.01)


def _pulp_solver(name: str, deadline: float) -> Any:
    import pulp

    settings = {"msg": False, "timeLimit": _left(deadline), "gapRel": 0, "threads": CORES}
    if name == "highs":
        return pulp.HiGHS(**settings)
    return pulp.COIN_CMD(path=pulp.PULP_CBC_CMD.pulp_cbc_path, **settings)


def pulp_cover(solver: str, rows: Rows, deadline: float) -> Interval:
    import pulp

    model = pulp.LpProblem("cover", pulp.LpMinimize)
    taken = [model.add_variable(f"x{arm}", cat="Binary") for arm in range(_width(rows))]
    model += pulp.lpSum(taken)
    for row in rows:
        model += pulp.lpSum(taken[arm] for arm in row) >= 1
    model.solve(_pulp_solver(solver, deadline))
    cover = {arm for arm, variable in enumerate(taken) if (variable.value() or 0) > 0.5}
    upper = len(cover) if all(map(cover.intersection, rows)) else math.inf
    return upper if model.sol_status == pulp.LpSolutionOptimal else 0, upper


def pulp_game(solver: str, problem: Problem, deadline: float) -> Interval:
    import pulp

    model = pulp.LpProblem("game", pulp.LpMaximize)
    shares = [model.add_variable(f"x{arm}", 0) for arm in range(problem["hits"].shape[1])]
    volume = model.add_variable("volume")
    model += volume
    model += pulp.lpSum(shares) == 1
    for row in problem["hits"]:
        model += pulp.lpSum(shares[arm] for arm in np.flatnonzero(row)) >= volume
    model.solve(_pulp_solver(solver, deadline))
    is_solved = model.sol_status == pulp.LpSolutionOptimal and time.monotonic() < deadline
    return (volume.value(),) * 2 if is_solved else (0, 1)


def _solve_cp(model: Any, deadline: float) -> tuple[Any, str]:
    from ortools.sat.python import cp_model

    solver = cp_model.CpSolver()
    # With fewer than eight workers it leaves out those that prove bounds, and is weaker even on two cores.
    solver.parameters.max_time_in_seconds = _left(deadline)
    solver.parameters.num_workers = max(CORES, 8)
    return solver, solver.status_name(solver.solve(model))


def cp_sat_cover(rows: Rows, deadline: float) -> Interval:
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    taken = [model.new_bool_var(f"x{arm}") for arm in range(_width(rows))]
    for row in rows:
        model.add_bool_or([taken[arm] for arm in row])
    model.minimize(sum(taken))
    solver, status = _solve_cp(model, deadline)
    return (0, math.inf) if status == "UNKNOWN" else (solver.best_objective_bound, solver.objective_value)


def rc2_cover(rows: Rows, deadline: float) -> Interval:
    from pysat.examples.rc2 import RC2
    from pysat.formula import WCNF

    formula = WCNF()
    formula.extend([[arm + 1 for arm in row] for row in rows])
    formula.extend([[-arm - 1] for arm in range(_width(rows))], weights=[1] * _width(rows))
    with RC2(formula, adapt=True, exhaust=True, minz=True) as rc2:
        rc2.compute()
        return rc2.cost, rc2.cost


def each_cover(solve: Callable[[Any, float], Interval], problem: Problem, deadline: float) -> Interval:
    """One model for each level; a plain cover has one level."""
    lower = 0.0
    upper = 0.0
    for rows in problem["levels"]:
        low, high = solve(rows, deadline) if time.monotonic() < deadline else (0, math.inf)
        lower = max(lower, low)
        upper = max(upper, high)
    return lower, upper


def cp_sat_haystack(problem: Problem, deadline: float) -> Interval:
    """A variable for each row and for each reply of each arm. Ask for a better ratio until there is none."""
    from ortools.sat.python import cp_model

    good = problem["hits"]
    replies = problem["replies"]
    best = Fraction(1)
    while True:
        model = cp_model.CpModel()
        rows = [model.new_bool_var("") for _ in good]
        k = model.new_int_var(1, len(good), "k")
        for arm in range(good.shape[1]):
            options = {reply: model.new_bool_var("") for reply in set(replies[:, arm].tolist())}
            model.add_bool_or(list(options.values()))
            for reply, is_given in options.items():
                settled = np.flatnonzero(good[:, arm] | (replies[:, arm] != reply))
                model.add(sum(rows[row] for row in settled) <= k).only_enforce_if(is_given)
        model.add(best.denominator * sum(rows) > best.numerator * k)
        solver, status = _solve_cp(model, deadline)
        if status in ("INFEASIBLE", "UNKNOWN"):
            return float(best), float(best) if status == "INFEASIBLE" else math.inf
        best = Fraction(sum(map(solver.value, rows)), solver.value(k))


def streed_key(problem: Problem, deadline: float) -> Interval:
    """The most accurate tree at rising depths, until it makes no error. The cells are 0 and 1."""
    from pystreed import STreeDClassifier

    cells, classes = problem["cells"], problem["classes"]
    for depth in range(1, cells.shape[1] + 1):
        tree = STreeDClassifier("accuracy", max_depth=depth, time_limit=_left(deadline))
        tree.fit(cells, classes)
        if (tree.predict(cells) == classes).all():
            return depth, depth
        if time.monotonic() >= deadline:
            break
    return depth, math.inf


def plain(problem: Problem, deadline: float) -> Interval:
    """The tests' reference: enumeration, or for trees a memoised search with iterative deepening."""
    value = getattr(import_module("tests.reference"), problem["measure"])(problem["rows"], **problem["given"])
    return float(value), float(value)


# For each kind of problem, each method's library and function.
METHODS: dict[str, dict[str, tuple[str, Callable[[Problem, float], Interval]]]] = {
    "cover": {
        "CBC": ("pulp", partial(each_cover, partial(pulp_cover, "cbc"))),
        "HiGHS": ("pulp", partial(each_cover, partial(pulp_cover, "highs"))),
        "CP-SAT": ("ortools.sat.python.cp_model", partial(each_cover, cp_sat_cover)),
        "RC2": ("pysat.examples.rc2", partial(each_cover, rc2_cover)),
    },
    "game": {"CBC": ("pulp", partial(pulp_game, "cbc")), "HiGHS": ("pulp", partial(pulp_game, "highs"))},
    "haystack": {"CP-SAT": ("ortools.sat.python.cp_model", cp_sat_haystack), "plain": ("math", plain)},
    "panel": {"CP-SAT": ("ortools.sat.python.cp_model", partial(each_cover, cp_sat_cover))},
    "key": {"STreeD": ("pystreed", streed_key)},
    "tree": {"plain": ("math", plain)},
    "regret": {"plain": ("math", plain)},
    "classical": {"plain": ("math", plain)},
}


def main() -> None:
    kind, method, seconds, problem = pickle.load(sys.stdin.buffer)
    library, solve = METHODS[kind][method]
    import_module(library)
    began = time.monotonic()
    print(flush=True)  # The caller's clock starts here.
    print(json.dumps([*solve(problem, began + seconds), time.monotonic() - began]))


if __name__ == "__main__":
    main()
