import json
from fractions import Fraction

import pytest

import banditdim as b
from tests.running import refused
from tests.tables import cells

HEAD = "@relation r\n@attribute id string\n@attribute a integer\n@attribute b real\n@data\n"
RUNS = """@RELATION runs
@ATTRIBUTE instance_id STRING
@ATTRIBUTE repetition NUMERIC
@ATTRIBUTE algorithm STRING
@ATTRIBUTE runtime NUMERIC
@ATTRIBUTE runstatus {ok, timeout}
@DATA
u,1,a,3.5,ok
u,1,b,1,timeout
v,1,a,?,timeout
v,1,b,2,ok
"""
ERRORS = (
    RUNS.replace("runtime", "error").replace("timeout\n", "ok\n").replace("?", "9").replace("b,1,", "b,4,")
)


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "p,0.9,0\nq,1,1.5\n",
        HEAD.replace(" ", "\t") + "p\t0.9\t0\nq\t1\t1.5\n",
        HEAD.replace("\n", " % a remark, it's\n") + "p,0.9,0 % so, so\n% none\n\nq,1,1.5%close, by\n",
        HEAD.upper().replace(" A ", " 'a' ").replace(" B ", ' "b" ') + "'p' , 0.9 , 0\r\n\"q\",1,15e-1",
        HEAD.replace("string", "{p,'q'}") + "{1 0.9}\n{0 q, 1 1, 2 1.5}\n",
    ],
)
def test_each_form_of_arff_gives_the_same_table(read, text):
    table = read(text, "arff")
    assert (table.functions, table.arms) == (("p", "q"), ("a", "b"))
    assert cells(table) == [[Fraction(9, 10), 0], [1, Fraction(3, 2)]]


def test_names_may_be_dates_or_hold_anything(read):
    dated = HEAD.replace("string", 'date "yyyy-MM-dd HH:mm"') + '"2001-04-03 12:12",1,2\n'
    assert read(dated, "arff").functions == ("2001-04-03 12:12",)
    odd = read(HEAD + "'it\\'s {5%, \\u00e9}',1,2\ntop5%,2,1\n'?x',3,3\n", "arff")
    assert odd.functions == ("it's {5%, é}", "top5%", "?x")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEAD + "p,1,2\nq,1", "line 7.*2 values for 3.*truncated"),
        (HEAD + "p,1,2,3\n", "line 6.*4 values"),
        (HEAD + "p,1,two\n", '"two" is not a number'),
        (HEAD + "'p,1,2\n", "never closed"),
        (HEAD + "p,1,2,{5}\n", "weight"),
        (HEAD + "{7 1}\n", "sparse"),
        (HEAD + "p,?,2\n", "--missing worst"),
        (HEAD.replace("real", "relational"), "line 4"),
        (HEAD[:-7], "no @data"),
        (RUNS[:-2], '"o" is not a declared value'),
        (RUNS, "--minimize"),
    ],
    ids=range(11),
)
def test_broken_arff_is_refused_with_its_cause(read, text, words):
    with refused(words):
        read(text, "arff")


def test_an_aslib_run_that_is_not_ok_is_cut_off(read):
    assert cells(read(RUNS, "arff", minimize=True)) == [[Fraction(7, 2), None], [None, 2]]


@pytest.mark.parametrize(
    ("description", "minimize"),
    [
        ("performance_measures:\n  - error\nmaximize:\n  - false\n", True),
        ("performance_measures: [gain, error]\nmaximize: [true, false]\n", True),
        ("performance_measures: gain,error\nmaximize: false,true\n", False),
        ("performance_measures: error\nmaximize: no\n", True),
    ],
)
def test_a_description_gives_the_direction_unless_a_flag_does(read, tmp_path, description, minimize):
    (tmp_path / "description.txt").write_text(description)
    table = read(ERRORS, "arff")
    assert table.minimize == minimize and "description.txt" in table.notes[0]
    assert b.choose(table, size=1).arms == (("b",) if minimize else ("a",))
    assert read(ERRORS, "arff", minimize=not minimize).minimize != minimize


@pytest.mark.parametrize(
    "description", ["performance_measures: [gain]\nmaximize: [true]", "maximize: [false"]
)
def test_a_description_that_leaves_the_direction_open_is_refused(read, tmp_path, description):
    (tmp_path / "description.txt").write_text(description)
    with refused(r"description\.txt.*--minimize"):
        read(ERRORS, "arff")


def test_a_result_keeps_its_direction_and_a_batch_follows_the_description(run, tmp_path):
    (tmp_path / "runs.arff").write_text(ERRORS)
    assert run("compute runs.arff").refuses("--minimize", "--maximize")
    assumed = run("compute runs.arff -m portfolio --as-is --json")
    run("batch runs.arff -m portfolio -o out.jsonl")
    (tmp_path / "description.txt").write_text("performance_measures: [error]\nmaximize: [false]\n")
    assert b.verify(assumed.out, strict=False)
    assert "1 computed" in run("batch runs.arff -m portfolio -o out.jsonl").out
    line = (tmp_path / "out.jsonl").read_text()
    (tmp_path / "description.txt").unlink()
    assert json.loads(line)["instance"]["options"] == {"minimize": True} and b.verify(line, strict=False)
