"""Tables of words, replies that are given apart, lists of pairs, and graph6."""

import json
import subprocess
import sys

import networkx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import banditdim as b
from banditdim.instances.function_class import ranked_table
from tests.running import refused
from tests.tables import cells

WORDS = "secret,one,two,three\nup,G,,1/2\ndown,B,Y,007\nleft,G,Y,1/2\n"
LABELS = [["G", "", "1/2"], ["B", "Y", "007"], ["G", "Y", "1/2"]]
REWARDS = "secret,one,two,three\nup,1,0,0\ndown,0,1,0\nleft,0,0,1\n"


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(text, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding, newline="")
        return name

    return save


def labels_of(table):
    return [[table.label(function, arm) for arm in table.arms] for function in ranked_table(table).tasks]


@pytest.mark.parametrize(
    "text",
    [
        WORDS,
        "\ufeff" + WORDS.replace("\n", "\r\n") + "\r\n,,,\r\n",
        WORDS.replace(",", ";"),
        WORDS.replace(",", "\t"),
        WORDS.replace(",", ", "),
        WORDS.replace("secret", ""),
        WORDS.replace("G", '"G"').replace("\n", ",\n"),
        "".join(f",{line}\n" for line in WORDS.splitlines()),
    ],
)
def test_labels_are_read_as_they_are_however_the_file_was_saved(text, saved):
    table = b.load(saved(text), labels=True)
    assert (ranked_table(table).tasks, table.arms) == (("up", "down", "left"), ("one", "two", "three"))
    assert labels_of(table) == LABELS
    assert table.sha256 == b.load(saved(WORDS, "clean.csv"), labels=True).sha256


def test_every_source_of_labels_gives_the_same_table(saved):
    rows = [line.split(",") for line in WORDS.splitlines()]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([cell or None for cell in row])
    book.save("t.xlsx")
    frame = pd.read_csv(saved(WORDS), dtype=str)
    frame.set_index("secret").to_parquet("t.parquet")
    lines = [f"|{'|'.join(row)}|" for row in rows]
    document = {"functions": ["up", "down", "left"], "arms": rows[0][1:], "rewards": LABELS}
    attributes = "".join(f"@attribute {name} string\n" for name in rows[0])
    sources = [
        *("t.xlsx", "t.parquet", frame, frame.set_index("secret")),
        pl.read_csv("t.csv", infer_schema_length=0),
        saved("\n".join([lines[0], "|-|-|-|-|", *lines[1:]]), "t.md"),
        saved(json.dumps(document), "t.json"),
        saved(f"@relation r\n{attributes}@data\n" + WORDS.split("\n", 1)[1].replace(",,", ",?,"), "t.arff"),
    ]
    hashes = {b.load(source, labels=True).sha256 for source in ["t.csv", *sources]}
    assert len(hashes) == 1


def test_the_options_say_where_the_names_of_labels_are(saved):
    bare = b.load(saved("a,b\n,\na,\n"), labels=True, header=False, row_names=False)
    assert labels_of(bare) == [["a", "b"], ["", ""], ["a", ""]]
    turned = b.load(saved(WORDS), labels=True, transpose=True, exclude_arm="down", exclude_function="two")
    assert (turned.functions, turned.arms) == (("one", "three"), ("up", "left"))
    assert labels_of(turned) == [["G", "G"], ["1/2", "1/2"]]
    picked = b.load(saved(WORDS), labels=True, name_column=["two", "one"], columns="t*")
    assert (ranked_table(picked).tasks, picked.arms) == (("/G", "Y/B", "Y/G"), ("three",))
    assert labels_of(b.load(saved("f,a,b\nr,1;0,0;1\ns,2;0,0;2\n"), labels=True))[0] == ["1;0", "0;1"]
    assert labels_of(b.load("staircase:2", labels=True)) == [["0.5", "0"], ["0.5", "1"]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (WORDS, {}, "--labels"),
        ("r,a,b\nu,Y,\nv,,Y\n", {}, "--labels"),
        ("r,a,b\nu,1,Y\nv,N,0\n", {}, "--labels"),
        (WORDS, {"goal": "G"}, "Pass --labels too"),
        (WORDS, {"labels": True, "goal": "GG"}, 'no --goal label "GG". Did you mean "G"'),
        (WORDS, {"labels": True, "goal": "B", "exclude_function": "down"}, 'no --goal label "B"'),
        (WORDS, {"labels": True, "cutoff": 0}, "--labels and --cutoff do not go together"),
        (WORDS + "up,G,G,G\n", {"labels": True}, '"up" repeats, on lines 2 and 5.*--no-row-names'),
        (WORDS.replace("three", "one"), {"labels": True}, '"one" repeats, in columns 2 and 4'),
        (WORDS + "right,G", {"labels": True}, "line 5: the row has 2 cells"),
        ("Title,,below,\n" + WORDS, {"labels": True}, "column 2 has no name.*title"),
        ("secret,one\n", {"labels": True}, "no rows below the header"),
        ("", {"labels": True}, "The file is empty"),
    ],
)
def test_a_table_of_words_that_cannot_be_read_is_refused_with_the_cause(text, options, message, saved):
    with refused(message):
        b.load(saved(text), **options)


def test_without_a_goal_only_the_measures_of_labels_apply(saved, run):
    saved(WORDS)
    assert cells(b.load("t.csv", labels=True, goal="Y")) == [[0, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert cells(b.load("t.csv", labels=True, goal=""))[0] == [0, 1, 0]
    for command in ("compute", "compute -m portfolio", "choose --size 1", "sweep", "report -o r.html"):
        assert run(f"{command} t.csv --labels").refuses("--goal"), command
    assert run("simulate t.csv --labels --learner greedy-max").refuses("--goal")
    measures = [each["measure"] for each in run("compute t.csv --labels -m all --json").json["results"]]
    assert measures[:2] == ["vc", "littlestone"] and len(measures) == 11
    saved(WORDS.replace("left,G", "left,Y"))
    assert run("compute t.csv --labels -m vc").refuses("at most two labels", '"one"')


def test_labels_stay_text_wherever_they_are_shown(saved, run, tmp_path):
    saved('f,a\nu,1/2\nv,<b>&\\x\nw,"\x1b[31m"\nz,\n')
    text = run("compute t.csv --labels -m membership-queries").out
    assert "on 1/2: it is u" in text and "on (empty): it is z" in text and "\x1b" not in text
    saved(run("compute t.csv --labels -m membership-queries --json").out, "r.json")
    assert run("draw r.json -o t.dot").status == run("draw r.json -o t.tex").status == 0
    assert 'label="1/2"' in (tmp_path / "t.dot").read_text() and "\\&" in (tmp_path / "t.tex").read_text()
    saved("f,a,b\nu,hit,<b>\nv,1/2,hit\n")
    assert run("report t.csv --labels --goal hit -o r.html").status == 0
    assert "on 1/2:" in (tmp_path / "r.html").read_text()


def test_replies_are_matched_by_their_names(saved):
    shuffled = "x,three,one,two\nleft,1/2,G,Y\nup,1/2,G,\ndown,007,B,Y\n"
    table = b.load(saved(REWARDS), replies=saved(shuffled, "r.csv"))
    assert labels_of(table) == LABELS and cells(table) == cells(b.load("t.csv"))
    assert table.sha256 == b.load("t.csv", replies=LABELS).sha256 != b.load("t.csv").sha256
    assert table.sha256 == b.load("t.csv", replies=pd.read_csv("r.csv", dtype=str)).sha256
    assert table.sha256 != b.load("t.csv", replies=[["H", *LABELS[0][1:]], *LABELS[1:]]).sha256
    for replies in ("r.csv", LABELS):
        part = b.load("t.csv", replies=replies, transpose=True, exclude_arm="down", exclude_function="one")
        assert labels_of(part) == [["", "Y"], ["1/2", "1/2"]]
    assert labels_of(b.load("t.csv", replies="r.csv", columns="o*")) == [["G"], ["B"], ["G"]]


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        (WORDS.replace("down,B,Y,007\n", ""), 'r.csv: the function "down" is missing'),
        (WORDS + "right,G,G,G\n", 'r.csv: the function "right" is not in the table of rewards'),
        (WORDS.replace("two", "too"), 'the arm "two" is missing, and the arm "too" is not in'),
        (WORDS + "up,G,G,G\n", 'r.csv: the row name "up" repeats'),
        ("G,,1/2\nB,Y,007\nG,Y,1/2\n".replace(",,", ",N,"), "The first row and column are names"),
    ],
)
def test_replies_with_other_names_are_refused_with_the_name(replies, message, saved):
    with refused(message):
        b.load(saved(REWARDS), replies=saved(replies, "r.csv"))


def test_replies_in_python_are_any_hashable_cells():
    pairs = [[(0, "a"), frozenset("xy")], [(np.int64(0), "a"), None]]
    table = b.FunctionClass([[1, 0], [1, 0]], replies=pairs)
    assert labels_of(table) == [["(0, 'a')", "{'x', 'y'}"], ["(0, 'a')", ""]] and len(table.functions) == 2
    assert labels_of(b.load([[1]], replies=np.array([[(1, 2)]]))) == [["(1, 2)"]]
    rules = {"up": lambda x: x, "down": lambda x: -x}
    signs = b.FunctionClass.from_callables(rules, [0, 2], reply=lambda rule, x: rule(x) >= 0)
    assert labels_of(signs) == [["True", "True"], ["True", "False"]]
    for replies, message in [
        ([[1, "1"]], "written alike"),
        ([[1]], "1 × 1 replies for 1 × 2 rewards"),
        ([[{}, 1]], "cannot be a label"),
        (5, "list of rows"),
    ]:
        with refused(message):
            b.load([[1, 0]], replies=replies)


def test_the_hash_of_sets_as_replies_is_the_same_in_every_process():
    program = "import banditdim; print(banditdim.load([[1]], replies=[[set('abcdef')]]).sha256)"
    other = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert other.stdout.strip() == b.load([[1]], replies=[[set("fedcba")]]).sha256


def test_verify_and_batch_follow_the_file_of_replies(saved, run, tmp_path):
    (tmp_path / "in").mkdir()
    saved(REWARDS, "in/t.csv")
    saved(WORDS, "in/r.csv")
    saved('[[instance]]\nsource = "t.csv"\nreplies = "r.csv"\nexpected = { max-queries = 2 }\n', "in/m.toml")
    assert "1 computed" in run("batch --manifest in/m.toml -o out.jsonl").out
    assert run("verify out.jsonl").status == 0
    assert "1 kept" in run("batch --manifest in/m.toml -o out.jsonl").out

    saved(WORDS.replace("007", "008"), "in/r.csv")
    assert "hash differs" in run("verify out.jsonl").out
    assert "1 computed" in run("batch --manifest in/m.toml -o out.jsonl").out
    (tmp_path / "in/r.csv").rename("moved.csv")
    assert run("verify out.jsonl").refuses("r.csv", "--replies")
    assert run("verify out.jsonl --replies moved.csv").status == 0


def test_constructions_carry_the_replies():
    one = b.load([[1, 0], [0, 1]], replies=[["a", "b"], ["c", "d"]])
    plain = b.load([[0.5, 2]])
    assert labels_of(one.dual()) == [["a", "c"], ["b", "d"]]
    assert labels_of(one.restrict(arms=["x2"], functions=["f2"])) == [["d"]]
    assert labels_of(one.union(plain))[1:] == [["c", "d"], ["0.5", "2"]]
    assert labels_of(one.product(plain))[1] == ["c", "d", "0.5", "2"]
    assert one.sum(plain).label("(f2, f1)", "(x1, x2)") == "('c', '2')"
    with refused("--goal"):
        one.union(b.load([["a", "b"]], labels=True))


def test_a_sum_has_a_cell_for_each_pair_of_cells():
    one = b.load([["1/3", None], [0.1, 2]], missing="worst")
    other = b.load([[0.2, "2/3", -1], [0, 0, 5]])
    added = [
        [None if x is None else x + y for x in first for y in second]
        for first in cells(one)
        for second in cells(other)
    ]
    assert cells(one.sum(other)) == added
    with refused("largest double"):
        b.load([[1e308]]).sum(b.load([[1e308]]))


def test_two_columns_list_the_ones(saved):
    name = saved("test,mutant,status\nt1,m2,killed\nt1,m1,killed\nt2,m2,alive\nt1,m2,killed\n")
    table = b.load(name, long="mutant,test", as_is=True)
    assert (ranked_table(table).tasks, table.arms, cells(table)) == (
        ("m2", "m1"),
        ("t1", "t2"),
        [[1, 1], [1, 0]],
    )
    assert cells(b.load(name, long="mutant,test", where="status=killed", transpose=True)) == [[1, 1]]
    words = b.load(name, long="mutant,test,status", labels=True)
    assert labels_of(words) == [["killed", "alive"], ["killed", ""]]
    with refused('line 2: "u" on "a" has another label'):
        b.load(saved("f,x,y\nu,a,1\nu,a,2\n"), long="f,x,y", labels=True)


def test_a_large_list_of_pairs_is_held_sparsely_even_when_turned(saved):
    size = 20_000
    name = saved("f,x\n" + "".join(f"f{i},x{i}\nf{i},x{(i + 1) % size}\n" for i in range(size)))
    table = b.load(name, long="f,x", transpose=True, exclude_function="x0")
    assert ranked_table(table).sparse.shape == (size - 1, size) and not ranked_table(table).can_be_dense
    assert b.zero_teaching(table).value == size // 2


@pytest.mark.parametrize("suffix", ["g6", "s6"])
@pytest.mark.parametrize("has_header", [False, True])
def test_graph6_gives_the_closed_neighbourhoods(suffix, has_header, saved):
    graphs = [networkx.petersen_graph(), networkx.path_graph(70)]
    write = networkx.to_graph6_bytes if suffix == "g6" else networkx.to_sparse6_bytes
    lines = [write(graph, header=has_header).decode() for graph in graphs]
    assert b.load(saved(lines[0], f"one.{suffix}")).sha256 == b.load(graphs[0]).sha256
    several = saved("".join(lines).replace("\n", "\r\n"), f"two.{suffix}")
    assert b.load(several, sheet=2).sha256 == b.load(graphs[1]).sha256
    with refused("several graphs. Pick one with --sheet N"):
        b.load(several)
    with refused("--sheet 3 is past the file's 2 graphs"):
        b.load(several, sheet=3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (":~~~~~~~~", "past the limit"),
        ("FhCK", "truncated"),
        (":~", "truncated"),
        ("1 2", "neither graph6 nor sparse6"),
        ("?", "no vertices"),
        ("\n", "no graph"),
    ],
)
def test_a_broken_graph6_is_refused(text, message, saved):
    with refused(message):
        b.load(saved(text, "t.g6"))
