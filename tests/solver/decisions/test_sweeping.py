from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from tests import reference
from tests.tables import CLOSE, ODD, TENTHS, loaded, tables


@given(
    tables(rows=10, arms=7, palettes=(TENTHS, ODD, CLOSE), missing=True),
    st.sampled_from([0, Fraction(1, 10)]),
)
def test_the_curve_steps_exactly_where_the_portfolio_shrinks(rows, relative):
    aims = [reference.top(row) - relative * abs(reference.top(row)) for row in rows]
    regrets = {
        max(aim - cell, 0) for aim, row in zip(aims, rows, strict=True) for cell in row if cell is not None
    }
    sizes = {
        epsilon: reference.portfolio(rows, epsilon=epsilon, relative=relative) for epsilon in sorted(regrets)
    }
    starts = sorted({size: epsilon for epsilon, size in reversed(sizes.items())}.items(), reverse=True)
    table = loaded(rows)

    found = b.sweep(table, relative=relative)
    assert [(step.value, step.epsilon) for step in found.steps] == starts
    assert b.verify(found.to_json(), table, strict=False)

    hurried = b.sweep(table, relative=relative, time_limit=0.002)
    for epsilon, size in sizes.items():
        step = [step for step in hurried.steps if step.epsilon <= epsilon][-1]
        assert step.lower <= size <= step.upper
    assert b.verify(hurried.to_json(), table, strict=False)


def test_other_measures_take_a_list_or_a_grid(run):
    steps = run("sweep linear:3 -m level-set-volume --epsilon 1/3 0 --epsilon 1,0 --json").json["steps"]
    assert [(step["epsilon"], step["value"]) for step in steps] == [("0", "1/8"), ("1/3", "1/2"), ("1", "1")]
    grid = b.sweep("linear:3", "max-queries").steps
    assert (grid[0].epsilon, grid[-1].value) == (0, 1)
    assert run("sweep needle:3 -m vc").refuses("does not depend on ε")


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_a_plot_is_written_whatever_the_table_is_called(run, tmp_path, suffix, start):
    (tmp_path / "$x^{$.csv").write_text("task,a,b\nu,1,0\nv,0,0.5\n")
    assert run(f"sweep $x^{{$.csv --plot curve.{suffix}").status == 0
    assert (tmp_path / f"curve.{suffix}").read_bytes().startswith(start)


def test_a_plot_that_cannot_be_written_is_refused_before_the_work(run):
    assert run("sweep needle:3 --plot curve.gif").refuses(".png")
    assert run("sweep needle:3 --plot nowhere/curve.png").refuses("cannot write")
