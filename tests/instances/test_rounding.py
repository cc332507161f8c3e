import warnings
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from tests.tables import cells

TENTS = [lambda x, c=c: 1 - abs(x / 10 - c / 10) for c in range(9)]


def test_a_formula_gets_a_warning_and_rounding_gives_what_was_meant():
    with pytest.warns(UserWarning, match="round=12"):
        assert b.portfolio(b.FunctionClass.from_callables(TENTS, range(9)), epsilon=0.1).value == 5
    with warnings.catch_warnings(action="error"):
        assert b.portfolio(b.FunctionClass.from_callables(TENTS, range(9), round=12), epsilon=0.1).value == 3


@pytest.mark.parametrize("row", ["1,0.8999999999999999", "0.3333333333333333,0.33333333333333337"])
def test_the_command_warns_and_verify_reads_the_rounding_back(run, tmp_path, row):
    (tmp_path / "t.csv").write_text(row)
    assert "--round 12" in run("compute t.csv").err
    done = run("compute t.csv --round 12 --json")
    assert "warning" not in done.err and done.json["instance"]["options"] == {"round": 12}
    assert b.verify(done.out, strict=False)


def test_ordinary_values_get_no_warning():
    chance = np.random.RandomState(0)
    decimals = [[float(f"{chance.randint(10**6)}e{power}") for power in range(-40, 40)] for _ in range(50)]
    for table in (chance.rand(300, 300), decimals, [[0, 2**60, 2**60 + 256]], "linear:3"):
        assert not b.load(table).notes


@given(st.fractions(-1000, 1000).filter(bool), st.integers(1, 20))
def test_a_cell_is_rounded_to_its_significant_digits(value, digits):
    power = next(power for power in range(4, -400, -1) if abs(value) >= Fraction(10) ** power)
    assert cells(b.load([[value, None]], missing="worst", round=digits)) == [
        [round(value, digits - 1 - power), None]
    ]


def test_a_decimal_tie_goes_to_the_even_digit():
    assert cells(b.load([[0.15, 0.25, 0]], round=1)) == [[Fraction(1, 5), Fraction(1, 5), 0]]
