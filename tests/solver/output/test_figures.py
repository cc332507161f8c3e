from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from banditdim.solver.figures import figures


def test_long_fractions_are_rounded_outwards_and_short_ones_stay():
    assert figures(Fraction(190476191, 10**8 + 7), Fraction(470000001, 10**8)) == ("1.904", "4.701")
    assert figures(Fraction(5, 2), Fraction(7)) == ("5/2", "7")
    assert figures(Fraction(5625, 1297), Fraction(5625, 1297)) == ("5625/1297", "5625/1297")


@given(st.fractions(-(10**20), 10**20), st.fractions(0, 100), st.integers(0, 14))
def test_the_interval_that_is_shown_holds_the_true_one(lower, width, exponent):
    upper = lower + (width + 1) / 10**exponent
    low, high = map(Fraction, figures(lower, upper))
    assert low <= lower and upper <= high
