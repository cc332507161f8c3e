from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import banditdim as b
from banditdim.instances.function_class import ranked_table
from tests.running import refused
from tests.tables import cells

libraries = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])


@libraries
def test_the_columns_of_a_frame_are_arms(frame):
    data = frame({"a": [1.0, 0.0, 0.5], "b": [0.0, 1.0, 0.25]})
    for table in (b.load(data), b.FunctionClass(data)):
        assert (table.functions, table.arms) == (("0", "1", "2"), ("a", "b"))
        assert cells(table) == [[1, 0], [0, 1], [0.5, 0.25]]


@libraries
@pytest.mark.filterwarnings("ignore:the column")
def test_a_frame_keeps_its_names_its_gaps_and_its_precision(frame):
    data = {"task": ["u", "v"], "a": np.array([0.1, 0.7], np.float32), "b": [None, 3.0], "c": [2**60 + 1, 0]}
    table = b.load(frame(data), missing="worst")
    assert table.functions == ("u", "v")
    assert cells(table) == [[Fraction(1, 10), None, 2**60 + 1], [Fraction(7, 10), 3, 0]]


@libraries
def test_a_long_frame_is_pivoted(frame):
    data = frame({"t": ["u", "u", "v", "v"], "m": ["a", "b"] * 2, "s": [1, 2, 3, 4]})
    assert cells(b.load(data, long="t,m,s")) == [[1, 2], [3, 4]]


def test_a_whole_number_beside_a_null_stays_exact():
    table = b.load(pl.DataFrame({"a": [2**60 + 1, None], "b": [0, 1]}), missing="worst")
    assert cells(table) == [[2**60 + 1, 0], [None, 1]]


def test_pandas_may_have_any_labels():
    assert b.load(pd.DataFrame(np.eye(2))).arms == ("0", "1")
    pivoted = pd.DataFrame({"t": [*"uuvv"], "m": [*"abab"], "s": [1, 2, 3, 4]}).pivot(index="t", columns="m")
    assert cells(b.load(pivoted)) == [[1, 2], [3, 4]]
    with refused('"a" repeats'):
        b.load(pd.DataFrame(np.eye(2), columns=["a", "a"]))


def test_an_unknown_frame_is_not_taken_for_its_rows():
    class Frame:
        columns = ("a", "b")

        def __iter__(self):
            return iter([[1, 0, 0], [0, 1, 1]])

    with refused("Frame is not a data frame"):
        b.load(Frame())


@pytest.mark.parametrize("index", [[5, 9, 2], ["u", "v", "w"]])
def test_an_index_that_pandas_stored_in_an_arrow_table_is_no_arm(index):
    frame = pd.DataFrame([[1, 0, 0], [0, 1, 0], [0, 0, 1]], index=index, columns=list("abc"))
    table = b.load(pa.Table.from_pandas(frame))
    assert table.arms == ("a", "b", "c") and b.portfolio(table).value == 3


@pytest.mark.parametrize("convert", [lambda frame: frame, pa.Table.from_pandas])
def test_a_categorical_float32_keeps_its_digits(convert):
    frame = pd.DataFrame({"a": [0.7, None], "b": [0.7, 0.1]}, dtype="float32").astype({"a": "category"})
    table = b.load(convert(frame), missing="worst")
    assert (
        table.cell(ranked_table(table).tasks[0], "a") == Fraction(7, 10) and ranked_table(table).has_missing
    )


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#N/A"])
def test_an_error_of_a_spreadsheet_is_missing(error):
    assert ranked_table(b.load([[1, error], [0, 1]], missing="worst")).has_missing
