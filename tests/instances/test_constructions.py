import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from tests import reference
from tests.running import refused
from tests.tables import BITS, cells, loaded, tables


@given(tables(missing=True), tables(missing=True), st.booleans())
def test_the_constructions_follow_their_definitions(rows, others, minimize):
    one, other = (loaded(each, minimize=minimize) for each in (rows, others))
    rows, others = ([*map(list, reference.distinct(each))] for each in (rows, others))
    assert (
        cells(both := one.product(other)) == [f + g for f in rows for g in others]
        and both.minimize == minimize
    )
    assert cells(one.dual()) == [list(column) for column in zip(*rows, strict=True) if {*column} != {None}]
    assert cells(one.restrict(one.arms[::-1], one.functions[-1])) == [rows[-1][::-1]]
    assert cells(one.union(one.restrict(one.arms[::-1]))) == rows * 2


@given(tables(rows=4, arms=3, palettes=(BITS,)), tables(rows=4, arms=3, palettes=(BITS,)))
def test_vc_adds_over_a_product(rows, others):
    assert b.vc(both := b.load(rows).product(b.load(others))).value == b.vc(rows).value + b.vc(others).value
    assert b.verify(b.vc(both), both, strict=False)


def test_names_that_clash_get_their_side_and_unlike_classes_are_refused():
    one = b.load("needle:2")
    assert (one.product(one).arms[1:3], one.product(one).functions[1]) == (("x2/1", "x1/2"), "(f1, f2)")
    assert cells(one.union(b.load([["1/3", 5]]))) == [[1, 0], [0, 1], [pytest.approx(1 / 3), 5]]
    for other, words in (
        (b.load("needle:3"), "x3"),
        (b.load([[0, 1]], minimize=True), "direction"),
        ([[0]], "load"),
    ):
        with refused(words):
            one.union(other)
    with refused("limit"):
        b.load("needle:600").product(b.load("needle:600"))
