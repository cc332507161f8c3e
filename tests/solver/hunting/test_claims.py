import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from banditdim.solver.conjecture.claim import Conjecture
from banditdim.solver.conjecture.formula import Vocabulary
from banditdim.solver.conjecture.reals import Real


def standing(text, **values):
    known = {
        name: Real.of(*value) if isinstance(value, tuple) else Real.of(value)
        for name, value in values.items()
    }
    return Conjecture(text, Vocabulary(dict.fromkeys(values, ()), {})).judge(known)[0]


@pytest.mark.parametrize(
    "equation",
    [
        "log2(a) == 3",
        "ceil(log(a) / log(2)) == 3",
        "log(a + 1, 3) == 2",
        "log2(a + 1) == 2 * log2(3)",
        "sqrt(a) == 2 * sqrt(2)",
        "a ** (2/3) == 4",
        "0.1 * 3 * a == 2.4",
        "max(log(a), 1, log(2)) == 3 * log(2)",
        "floor(-a / 3) + 2 ** -1 == -2.5",
        "log(a / 8) + sqrt(a - 8) == 0",
    ],
)
def test_equal_sides_are_seen_to_be_equal(equation):
    assert standing(equation, a=8) == standing(equation.replace("==", ">="), a=8) == "holds"
    assert standing(equation.replace("==", "<"), a=8) == standing(f"{equation} + 10 ** -40", a=8) == "broken"


@pytest.mark.parametrize("side", ["1 / (a - 2)", "log(a - 2)", "sqrt(1 - a)", "(a - 2) ** -1", "log(a, 1)"])
def test_what_has_no_value_is_undefined(side):
    assert standing(f"{side} <= 1", a=2) == "undefined"


def test_a_tie_that_cannot_be_proved_is_undecided():
    assert standing("log(a) * log(3) <= log(3) * log(a)", a=2) == "undecided"


SIDES = [
    "a",
    "b",
    "a - b",
    "a * b - 3",
    "ceil(a / 2)",
    "min(a, 2, b)",
    "max(a, -b)",
    "(a - 2) ** 2",
    "6 / (b - 2)",
]
SIDES += ["sqrt(a + b)", "log2(a * b)", "a ** (b / 3)"]
RANGES = st.lists(st.integers(0, 4), min_size=2, max_size=2).map(sorted).map(tuple)


@given(
    st.sampled_from(SIDES),
    st.sampled_from(["<=", "<", "==", ">=", ">"]),
    st.sampled_from(SIDES),
    RANGES,
    RANGES,
)
def test_bounds_decide_a_claim_only_as_each_value_between_them_does(left, sign, right, a, b):
    text = f"{left} + 0 * a {sign} {right}"
    whole = standing(text, a=a, b=b)
    for x in range(a[0], a[1] + 1):
        for y in range(b[0], b[1] + 1):
            own = standing(text, a=x, b=y)
            assert whole in ("undecided", own)
            names = vars(math) | {"a": Fraction(x), "b": Fraction(y)}
            if own != "undefined" and abs(eval(f"{left} - ({right})", names)) > 1e-9:
                assert own == ("holds" if eval(text, names) else "broken")


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("vc <= littlestoen", ['Did you mean "littlestone"', "\n        ^"]),
        ("vc-1 <= star", ["minus needs spaces"]),
        ("vc + star", ["one comparison"]),
        ("1 <= vc <= star", ["one comparison"]),
        ("vc = star", ["=="]),
        ("vc <= (star", ["^"]),
        ("vc <= 2^star", ["**"]),
        ("vc <= len(arms)", ['no function "len"']),
        ("vc <= min(star)", ["number of arguments"]),
        ("vc <= arms.real", ["cannot stand"]),
        ("vc <= \x1b[2J", ["\\x1b"]),
        ("vc(epsilon=1) <= 1", ["vc takes no parameter"]),
        ("portfolio(delta=0) <= 1", ["only epsilon, relative"]),
        ("portfolio(1) <= 1", ["needs its name"]),
        ("portfolo(epsilon=1) <= 1", ['Did you mean "portfolio"']),
        ("portfolio(epsilon=vc) <= 1", ["the same for each class"]),
        ("portfolio(epsilon=-1) <= 1", ["portfolio(epsilon=-1)", "0 or more"]),
        ("functions <= 3", ["names no measure"]),
        ("vc <= 9 ** 9 ** 9 ** 9", ["limit"]),
        ("vc <= 2.5 ** (10 ** 20 + 0.3)", ["limit"]),
        ("vc <= " + "-" * 300 + "1", ["nested"]),
        ("vc <= " + "1 + " * 200 + "1", ["limit"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_claim_is_refused_with_its_cause(run, claim, words):
    assert run("hunt --arms 2", claim).refuses(*words)
