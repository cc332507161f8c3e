import io
import re
import zipfile
from fractions import Fraction

import openpyxl
import pytest
import xlsxwriter

import banditdim
from tests.running import refused
from tests.tables import cells


def by_openpyxl(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def by_xlsxwriter(formula, value=0, mode="auto"):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        book.set_calc_mode(mode)
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["task", "a", "b"])
        sheet.write_row(1, 0, ["u", 1])
        sheet.write_formula(1, 2, formula, None, value)
    return stream.getvalue()


def recalculated(content):
    """The workbook as a spreadsheet saves it, with no request to compute it again."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(stream := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb' fullCalcOnLoad="1"', b"", old.read(name)))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "cell"),
    [
        (by_xlsxwriter("=2-B2"), "C2"),
        (by_xlsxwriter("=2-B2", mode="manual"), "C2"),
        (by_openpyxl([[0.1, 0.5], [0.3, 0.2], ["=A1*2", "=B1*2"]]), "A3"),
    ],
    ids=["zeros", "zeros in manual mode", "blanks"],
)
def test_a_formula_that_was_never_computed_is_refused(read, content, cell):
    with refused(f"formula in cell {cell} has never been computed"):
        read(content, "xlsx", missing="worst")


def test_a_formula_is_read_as_its_stored_value(read):
    assert cells(read(by_xlsxwriter("=B2/4", 0.25), "xlsx")) == [[1, Fraction(1, 4)]]
    assert cells(read(recalculated(by_xlsxwriter("=1-B2")), "xlsx")) == [[1, 0]]
    assert cells(read(by_xlsxwriter("=B2/0", "#DIV/0!"), "xlsx", missing="worst")) == [[1, None]]


def test_a_format_far_away_adds_no_size(read):
    def paint(sheet):
        sheet["XFD20000"].number_format = "0.00"

    assert cells(read(by_openpyxl([[1, 0], [0, 1]], paint), "xlsx")) == [[1, 0], [0, 1]]


def test_an_error_cell_is_missing(read):
    content = by_openpyxl([["task", "a", "b"], ["u", "#N/A", 1]])
    assert cells(read(content, "xlsx", missing="worst")) == [[None, 1]]
    with refused("--missing worst"):
        read(content, "xlsx")


def test_an_empty_chartsheet_is_passed_over(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["task", "a", "b"])
    book.active.append(["u", 1, 0])
    book.create_chartsheet("chart")
    book.save(tmp_path / "t.xlsx")
    assert banditdim.load(tmp_path / "t.xlsx").arms == ("a", "b")
