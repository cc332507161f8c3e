import json
from fractions import Fraction

import highspy
import pytest

from tests import reference

ROWS = [[2, 2, 0, 0], [0, 2, 2, 1], [2, 0, 2, 0], [0, 0, 0, 1], [0, 2, 1, 1]]
NAMES = ["a-b", "a+b", "End", "\\ 2 x\nSubject To"]


@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize(
    ("flags", "value"),
    [
        ("-m portfolio", reference.portfolio(ROWS)),
        ("-m level-set-volume", reference.level_set_volume(ROWS)),
        ("-m level-set-teaching --level 2", reference.portfolio([row for row in ROWS if max(row) == 2])),
        ("-m covering-number --epsilon 1", reference.covering_number(ROWS, Fraction(1))),
    ],
)
def test_highs_gets_the_same_value_from_an_exported_model(run, tmp_path, suffix, flags, value):
    (tmp_path / "t.json").write_text(json.dumps({"arms": NAMES, "rewards": ROWS}))
    assert run(f"export t.json {flags} -o model.{suffix}").status == 0
    solver = highspy.Highs()
    solver.silent()
    solver.readModel(f"model.{suffix}")
    solver.run()
    assert solver.getObjectiveValue() == pytest.approx(float(value))
    variables = json.loads((tmp_path / f"model.{suffix}.json").read_text())["variables"]
    assert set(variables) <= set(solver.getLp().col_names_)
    assert "covering" in flags or list(variables.values()) == NAMES


def test_a_measure_that_is_not_one_model_is_refused(run):
    assert run("export staircase:3 -m haystack -o m.lp").refuses("not one LP")
    assert run("export staircase:3 -m level-set-teaching -o m.lp").refuses("--level", "1/3")
