import json
import subprocess
from fractions import Fraction
from pathlib import Path

import highspy
import pulp
import pytest

import banditdim as b
from tests import reference

ROWS = [[2, 2, 0, 0], [0, 2, 2, 1], [2, 0, 2, 0], [0, 0, 0, 1], [0, 2, 1, 1]]
ONES = [[cell // 2 for cell in row] for row in ROWS]
CHANCES = [[cell / 2 for cell in row] for row in ROWS]
NAMES = ["a-b", "a+b", "End", "\\ 2 x\nSubject To"]


def by_highs(path):
    solver = highspy.Highs()
    solver.silent()
    solver.readModel(path)
    solver.run()
    return solver.getObjectiveValue(), set(solver.getLp().col_names_)


def by_cbc(path):
    words = [
        pulp.PULP_CBC_CMD.pulp_cbc_path,
        path,
        "solve",
        "printingOptions",
        "all",
        "solution",
        "found.txt",
    ]
    subprocess.run(words, check=True, capture_output=True)
    status, *lines = Path("found.txt").read_text().splitlines()
    assert status.startswith("Optimal")
    return float(status.split()[-1]), {line.split()[1] for line in lines}


@pytest.mark.parametrize("solve", [by_highs, by_cbc])
@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize(
    ("flags", "value"),
    [
        ("-m portfolio", reference.portfolio(ROWS)),
        ("-m level-set-volume", reference.level_set_volume(ROWS)),
        ("-m level-set-teaching --level 2", reference.portfolio([row for row in ROWS if max(row) == 2])),
        ("-m covering-number --epsilon 1", reference.covering_number(ROWS, Fraction(1))),
        ("-m zero-teaching", reference.zero_teaching(ONES)),
        ("-m maximin-volume", reference.maximin_volume(ONES)),
        ("-m mixture-dec", b.mixture_dec(ROWS).lower),
        ("-m noisy-minimax-regret --horizon 2", b.noisy_minimax_regret(CHANCES, horizon=2).value),
    ],
)
def test_a_solver_gets_the_same_value_from_an_exported_model(run, tmp_path, solve, suffix, flags, value):
    rewards = ONES if "zero" in flags or "maximin" in flags else CHANCES if "noisy" in flags else ROWS
    (tmp_path / "t.json").write_text(json.dumps({"arms": NAMES, "rewards": rewards}))
    assert run(f"export t.json {flags} -o model.{suffix}").status == 0
    optimum, columns = solve(f"model.{suffix}")
    side_file = json.loads((tmp_path / f"model.{suffix}.json").read_text())
    sign = {"the optimum": 1, "the negative of the optimum": -1}[side_file["value"]]
    assert sign * optimum == pytest.approx(float(value), abs=1e-6)
    assert suffix == "lp" or side_file["sense"] == "minimize"
    assert set(side_file["variables"]) <= columns
    assert "covering" in flags or "noisy" in flags or list(side_file["variables"].values()) == NAMES


def test_a_measure_that_is_not_one_model_is_refused(run):
    assert run("export staircase:3 -m haystack -o m.lp").refuses("not one LP")
    assert run("export staircase:3 -m level-set-teaching -o m.lp").refuses("--level", "1/3")
