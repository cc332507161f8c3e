from decimal import Context
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from tests.running import refused
from tests.tables import cells

TENTS = [lambda x, c=c: 1 - abs(x / 10 - c / 10) for c in range(9)]


def test_the_noise_of_a_formula_is_rounded_away_unless_it_is_taken_as_it_is():
    assert b.portfolio(b.FunctionClass.from_callables(TENTS, range(9)), epsilon=0.1).value == 3
    assert b.portfolio(b.FunctionClass.from_callables(TENTS, range(9), as_is=True), epsilon=0.1).value == 5


@pytest.mark.parametrize(
    "row", ["1,0.8999999999999999", "0.3333333333333333,0.33333333333333337", f"{1 - 0.99},0.5"]
)
def test_the_rounding_is_noted_and_stored_and_verify_reads_it_back(run, tmp_path, row):
    (tmp_path / "t.csv").write_text(row)
    done = run("compute t.csv --json")
    assert "rounding error" in done.err and done.json["instance"]["options"] == {"round": 12}
    assert b.verify(done.out, strict=False)


def test_means_that_differ_by_noise_are_rounded(tmp_path):
    (tmp_path / "t.csv").write_text(f"t,a,r\nu,x,{1 / 3}\nu,x,{2 / 3}\nu,y,0.25\nu,y,0.75\n")
    assert cells(b.load(tmp_path / "t.csv", long="t,a,r", aggregate="mean")) == [[0.5, 0.5]]


def test_exact_values_are_never_taken_for_noise_nor_rounded_unasked():
    close = [1 - Fraction(1, 10**16), Fraction(1)]
    assert cells(b.load([close])) == [close]
    assert cells(b.load([[1 - 1e-14, 1.0]]))[0][0] < 1
    for exact in (Fraction(1, 3), 1234567890123457):
        with refused("(?s)would also change exact values.*--round 12.*--as-is"):
            b.load([[0.1 + 0.2, exact]])


@given(
    st.lists(st.floats(-1e15, 1e15) | st.integers(0, 10**6).map(lambda n: n / 2000), min_size=1),
    st.integers(1, 13),
)
def test_rounding_in_doubles_agrees_with_decimals(values, digits):
    expected = [float(Context(prec=digits).create_decimal(repr(value))) for value in values]
    assert np.asarray(b.load([values], round=digits)).tolist() == [expected]


def test_ordinary_values_are_not_rounded():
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
