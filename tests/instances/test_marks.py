"""Separators, decimal marks, and marks between thousands."""

import gzip
import json
from fractions import Fraction

import pytest

import banditdim as b
from banditdim.instances.readers import compressed
from tests.running import refused
from tests.tables import cells


@pytest.mark.parametrize(
    "text",
    [
        "sep=|\ntask|a|b\nu|1.5|2\nv|3|4\n",
        "Results, March\ntask;a;b\nu;1,5;2\nv;3;4\n",
        'task,a,b,note\nu,1.5,2,"x; y"\nv,3,4,"z; w"\n',
        "task,a,b,note\nu,1.5,2,x\nv,3,4,z; w\n",
        "task\ta\tb\nu, one\t1.5\t2\nv, two\t3\t4\n",
        "task  a    b\nu     1.5  2\nv     3    4\n",
        "task, a, b\nu, 1.5, 2\nv, 3, 4\n",
    ],
)
def test_the_separator_is_found(read, text):
    assert cells(read(text)) == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("title", "footnote"), [("```csv", "```"), ("Results, March", "Source: our runs"), ("", "end")]
)
def test_a_footnote_does_not_hide_the_separator(read, separator, title, footnote):
    table = "task,arm a,arm b\nu,1.5,2\nv,3,4\n".replace(",", separator)
    text = f"{title}\n{table}{footnote}\n"
    with refused("line 5"):
        read(text)
    assert cells(read(text, missing="worst")) == [[1.5, 2], [3, 4]]


def test_the_separator_can_be_named_and_a_result_that_did_not_store_it_still_checks(read):
    text = "Results\ntask,a,b,note\nu,1,0,x;y\nv,0,1,x;y;z\nw,1,1,x;y\n"
    with refused("--separator"):
        read(text)
    document = json.loads(b.portfolio(read(text, separator=","), certify=True).to_json())
    del document["instance"]["options"]["separator"]
    assert b.verify(document)


@pytest.mark.parametrize(
    ("row", "options"),
    [
        ('"1,600.25","1,300",900.5', {}),
        ("1.600,25;1300;900,5", {}),
        ("1.600,25;1.300;900,5", {"decimal_comma": True}),
        ('1600.25,"1,300",900.5', {"thousands": ","}),
        ("1 600,25;1\u00a0300;900,5", {"thousands": "space"}),
        ("1'600.25,1'300,900.5", {"thousands": "'"}),
        ('"1,600.25 ± 3","1,300 ± 2",900.5 ± 1', {"first_number": True}),
    ],
)
def test_thousands(read, row, options):
    assert cells(read(row, header=False, row_names=False, **options)) == [[Fraction(6401, 4), 1300, 900.5]]


@pytest.mark.parametrize(
    ("row", "flag"),
    [
        ('"1,300",900', '--thousands ","'),
        ('"1,300",900.5', '--thousands ","'),
        ("1.300;900,5", "--decimal-comma"),
        ("1 300;900", '--thousands "space"'),
        ("0.5;900,5", "in one way"),
    ],
)
def test_marks_in_doubt_are_refused_with_the_flag_for_them(read, row, flag):
    with refused(flag):
        read(row, header=False, row_names=False)


def test_a_stored_decimal_comma_keeps_the_meaning_that_it_had(read):
    """Earlier results have no `thousands`, and were about the table in which 1.600 is 1.6."""
    document = json.loads(b.portfolio(read("t;a;b\nu;1.600;900\n", as_is=True)).to_json())
    document["instance"]["options"] = {"decimal_comma": True}
    assert b.verify(document)


def test_a_compressed_file_is_unpacked_once(read, monkeypatch):
    sizes = []

    class Counting(gzip.GzipFile):
        def read(self, size=-1):
            sizes.append(len(chunk := super().read(size)))
            return chunk

    monkeypatch.setitem(compressed.OPENERS, ".gz", lambda stream: Counting(fileobj=stream))
    assert cells(read(gzip.compress(b"1,0\n0,1\n"), "csv.gz")) == [[1, 0], [0, 1]] and sum(sizes) == 8
