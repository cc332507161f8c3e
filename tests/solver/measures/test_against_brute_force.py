from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim
from banditdim.solver.measures.registry import MEASURES
from tests import reference
from tests.tables import (
    BITS,
    CLOSE,
    ODD,
    OVER_NOISY_TREES,
    OVER_TREES,
    PARAMETERS,
    TENTHS,
    epsilons,
    fewer_examples,
    loaded,
    tables,
)

SEE_REPLIES = ("haystack", "max-queries", "adaptive-level-set-teaching")
OWN_TESTS = (*OVER_NOISY_TREES, "mixture-dec")


@pytest.mark.parametrize("name", [name for name in MEASURES if name not in OWN_TESTS])
@given(data=st.data())
def test_each_measure_equals_its_definition_and_its_witness_is_accepted(name, data):
    measure, key = MEASURES[name], name.replace("-", "_")
    size = {"rows": 5, "arms": 4} if name in OVER_TREES else {}
    palettes = (BITS,) if measure.instead else (BITS, TENTHS, ODD, CLOSE)
    rows = data.draw(tables(**size, palettes=palettes, missing="missing" not in measure.refuses))
    parameters = {each: data.draw(PARAMETERS[each]) for each in measure.takes}
    options = {}
    if name in SEE_REPLIES:
        options = {"resolution": data.draw(st.sampled_from([None, Fraction(1, 2)]))}
    truth = getattr(reference, key)(reference.distinct(rows), **parameters, **options)
    table = loaded(rows, **options)

    result = getattr(banditdim, key)(table, **parameters, solver=data.draw(st.sampled_from(["cbc", "highs"])))
    assert result.value == truth
    assert banditdim.verify(result, table, strict=False)

    certified = getattr(banditdim, key)(table, **parameters, certify=True)
    assert certified.value == truth and set(certified.proof.values()) == {"certificate"}
    assert banditdim.verify(certified, table, strict=True, explain=True)

    hurried = getattr(banditdim, key)(table, **parameters, time_limit=0)
    assert hurried.lower <= truth <= hurried.upper
    assert banditdim.verify(hurried, table, strict=False)


@fewer_examples(2)
@given(tables(rows=5, arms=4), epsilons)
def test_measures_that_share_work_keep_their_values(rows, epsilon):
    names = [name for name in MEASURES if name not in OWN_TESTS and not MEASURES[name].instead]
    asked = "all" if {cell for row in rows for cell in row} <= {0, 1} else names
    for name, result in banditdim.compute(rows, asked, epsilon=epsilon, certify=True).items():
        alone = getattr(banditdim, name.replace("-", "_"))(rows, **result.parameters)
        assert (result.lower, result.upper) == (alone.lower, alone.upper)
        assert result.is_optimal or name == "mixture-dec"
        assert banditdim.verify(result, rows, strict=True, explain=True)


@given(tables(), epsilons)
def test_minimizing_is_maximizing_the_negated_table(rows, epsilon):
    costs = loaded([[-cell for cell in row] for row in rows], minimize=True)
    for name, result in banditdim.compute(costs, epsilon=epsilon).items():
        assert result.value == getattr(reference, name.replace("-", "_"))(
            reference.distinct(rows), **result.parameters
        )
        assert banditdim.verify(result, costs, strict=False)


def test_decimals_are_compared_exactly():
    assert 0.8 - 0.1 > 0.7
    assert banditdim.portfolio([[0.8, 0.7], [0, 1]], epsilon=0.1).value == 1


def test_a_success_probability_of_exactly_one_less_delta_passes():
    assert banditdim.randomized_zero_teaching("needle:100", delta=0.1).value == 90
    assert banditdim.randomized_zero_teaching("needle:100", delta="0.09999999999999").value == 91
