"""Each doubt about a sheet is settled or asked, and each answer that is offered works."""

import csv
import json
import random
import re
import shlex
import statistics
from fractions import Fraction

import pandas as pd
import pytest

import banditdim as b
from banditdim.instances.review import words
from tests.running import refused
from tests.tables import cells

ARMS = ["svm", "k-means", "best-first", "time-series-forest", "mean-shift"]
TASKS = ["oak", "elm", "fir", "ash", "yew", "box"]


def scores(seed, digits=3):
    chance = random.Random(seed)
    return [[round(chance.uniform(0.5, 0.9), digits) for _ in ARMS] for _ in TASKS]


def sheet(rows):
    return [["task", *ARMS], *([task, *row] for task, row in zip(TASKS, rows, strict=True))]


def with_column(lines, place, name, column):
    return [[*line[:place], cell, *line[place:]] for line, cell in zip(lines, [name, *column], strict=True)]


def text_of(lines):
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


SCORES = scores(0)
SHEET = sheet(SCORES)
SUMMARIES = [statistics.mean, sum, statistics.median, max, min, statistics.stdev, statistics.pstdev]


def with_summary(summary, name, is_a_row):
    if is_a_row:
        return [*SHEET, [name, *(round(summary(column), 3) for column in zip(*SCORES, strict=True))]]
    return with_column(SHEET, 6, name, [round(summary(row), 3) for row in SCORES])


@pytest.mark.parametrize(("words", "number"), [("Source: table", 1), ("Mesuré en mars", 2026)])
def test_a_footnote_with_a_number_is_no_task(read, words, number):
    text = text_of([*SHEET, [words, number]])
    with refused(f'(?s)"{words}" may be a footnote.*--exclude-function "{words}"'):
        read(text, missing="worst")
    assert cells(read(text, missing="worst", exclude_function=words)) == cells(read(text_of(SHEET)))


def test_a_last_task_with_one_ordinary_reward_is_no_footnote(read):
    assert read(text_of([*SHEET, ["pine", 0.95]]), missing="worst").functions[-1] == "pine"


@pytest.mark.parametrize("is_a_row", [True, False])
@pytest.mark.parametrize("summary", SUMMARIES)
def test_a_summary_is_left_out_if_its_name_says_so_and_is_otherwise_a_question(read, summary, is_a_row):
    clean = read(text_of(SHEET))
    named = read(text_of(with_summary(summary, "Overall", is_a_row)))
    assert named.sha256 == clean.sha256 and '"Overall" is a summary' in named.notes[0]
    assert b.verify(b.portfolio(named, certify=True))
    with refused('(?s)"Kaikki" is the .* of the others.*--exclude-(arm|function) "Kaikki".*--as-is'):
        read(text_of(with_summary(summary, "Kaikki", is_a_row)))


def test_the_margins_of_a_data_frame_are_left_out():
    runs = pd.DataFrame(SCORES, index=TASKS, columns=ARMS).stack().reset_index()
    pivoted = runs.pivot_table(0, "level_0", "level_1", margins=True)
    table = b.load(pivoted)
    assert (sorted(table.functions), sorted(table.arms)) == (sorted(TASKS), sorted(ARMS))


@pytest.mark.parametrize("digits", [0, 1, 2, 3])
def test_clean_sheets_are_read_whole(read, digits):
    for seed in range(25):
        rows = scores(seed, digits)
        rows[seed % 6] = rows[seed % 6] if seed % 2 else [1] * 5
        assert cells(read(text_of(sheet(rows)))) == [[Fraction(str(cell)) for cell in row] for row in rows]


def test_shares_of_a_few_trials_may_tie_by_chance(read):
    for seed in range(60):
        chance = random.Random(seed)
        rows = [[chance.randint(50, 56) / 60 for _ in ARMS] for _ in TASKS]
        table = read(text_of(sheet(rows)[:4]), round=12)
        assert (len(table.functions), len(table.arms)) == (3, 5)


def test_one_arm_may_beat_all_the_others(read):
    lines = with_column(SHEET, 6, "ensemble", [0.99, 0.98, 0.995, 0.97, 0.99, 0.96])
    assert len(read(text_of(lines)).arms) == 6


@pytest.mark.parametrize("family", ["staircase:6", "linear:3", "signpost:5", "cofinite:5,1", "unimodal:5"])
def test_a_family_that_was_written_to_a_sheet_reads_back(tmp_path, family):
    assert b.generate(family, tmp_path / "f.csv").sha256 == b.load(tmp_path / "f.csv").sha256


SPREADS = [
    ["task", "a", "a abw", "b", "b abw"],
    *([t, r[0], 0.01, r[1], r[2] / 50] for t, r in zip(TASKS, SCORES, strict=True)),
]
RUNS = "task,tool,score,{}\n" + "p,ant,4,{}\np,bee,1,{}\nq,ant,3,{}\nq,bee,5,{}\n"
LONG = "--long task,tool,score"
QUESTIONS = {
    "named like a count": (text_of(with_column(SHEET, 1, "n_samples", [0.6] * 6)), ""),
    "named like a hyperparameter": (
        "number,value,params_rate\n0,0.8,0.1\n1,0.6,0.9\n",
        "--transpose --name-column number",
    ),
    "named like a summary": (text_of(with_column(SHEET, 6, "Mean", [0.6, 0.7] * 3)), ""),
    "named like a spread": ("task,a,a_std,b\nu,0.5,0.4,0.3\nv,0.2,0.3,0.7\n", ""),
    "may be the spread": (text_of(SPREADS), ""),
    "whole numbers among fractions": (text_of(with_column(SHEET, 3, "luokat", [2, 1, 2, 2, 1, 1])), ""),
    "lies far outside": (text_of(with_column(SHEET, 4, "it's $big", [25.5, 88.1, 9.9, 30.2, 41.5, 7.7])), ""),
    "counts up": ("nr,task,a,b\n" + "".join(f"{n},t{n}x,{n % 3},{n % 4}\n" for n in range(1, 8)), ""),
    "values of a parameter": ("0.001,0.01,0.1\n0.95,0.81,0.72\n0.96,0.93,0.64\n", ""),
    "was skipped as text": ("task,a,b\nu,0.9,0.95±0.01\nv,0.8,OOM\nw,0.7,OOM\n", ""),
    'has "1.600.000" in it': ("task;a;b\nu;900;1.600.000\nv;800;2.500.000\n", ""),
    "tells them apart": ("plant,petals,leaf\nalba,4,round\nbrim,4,narrow\ncole,5,round\n", ""),
    'has "1.600"': ("task;a;b\nu;1.600;900\nv;1.300;30\n", ""),
    "three more digits": ("task,a,b\nu,1 600,900\nv,300,30\n", "--first-number"),
    "several units": ("task,a,b\nu,900 ms,1.5 s\nv,800 ms,2.5 s\n", "--first-number"),
    "only negative cost": ("task,a,b\nu,12,-1\nv,30,7\n", "--minimize"),
    "The penalty 0 is better": ("task,a,b\nu,10,\nv,,20\n", "--minimize --penalty 0"),
    'has the word "error"': ("task,a_error,b_error\nu,0.1,0.2\nv,0.3,0.1\n", ""),
    '"seconds" is named like a cost': ("task,tool,seconds\np,ant,4\np,bee,1\n", "--long task,tool,seconds"),
    "run different ways": ("trial,val_loss,val_accuracy\nu,0.3,0.9\nv,0.5,0.8\n", "--transpose"),
    '"fit_time" is named like a cost': (text_of(with_column(SHEET, 6, "fit_time", [0.6, 0.7] * 3)), ""),
    'differ in "unit"': ("task,tool,score,unit\np,a,4,x\np,b,1,y\nq,a,3,x\nq,b,5,y\n", LONG),
    "goes against the direction": (RUNS.format("mittari", "auc", "auc", "logloss", "logloss"), LONG),
    'has "auc", which goes against': (
        RUNS.format("metric", "auc", "auc", "rmse", "rmse"),
        f"{LONG} --minimize",
    ),
    "names a cost": (RUNS.format("metric", *["rmse"] * 4), LONG),
    '"FAILED"': (RUNS.format("result", "FINISHED", "FAILED", "FINISHED", "FINISHED"), LONG),
    '"kesken"': (RUNS.format("tila", "valmis", "kesken", "valmis", "valmis"), LONG),
    'in "exit_code"': (RUNS.format("exit_code", 0, 137, 0, 137), LONG),
    'arm "Mean" is named like a summary': ("task,tool,score\np,a,4\np,Mean,1\nq,a,3\nq,Mean,5\n", LONG),
    "No arm is shared": ("task,tool,score\np,r1,4\np,r2,1\nq,r3,3\n", f"{LONG} --missing worst"),
    '"SURVIVED"': ("mutant,test,status\nm1,t1,KILLED\nm2,t2,SURVIVED\n", "--long mutant,test"),
    "ends of edges": ("1,2\n2,3\n1,3\n", ""),
    "only in their case": ("f,a,b\nu,Yes,x\nv,yes,y\n", "--labels"),
    "spaces around them": ("f,a\nu,G \nv, G\n", "--labels"),
    "written in two ways": ("f,a\nu,1\nv,1.0\n", "--labels"),
    '"Variable"': ("f,a,b\nu,yes,x\nv,Variable,y\n", "--labels"),
    'have "-1"': ("f,a,b\nu,0,2\nv,-1,1\n", "--labels"),
    "like a column of notes": ("f,a,notes\nu,yes,pet\nv,no,\n", "--labels"),
    "its own text": ("f,a,b,muut\nu,y,y,pet\nv,y,n,barks\nw,n,y,flies\nx,n,n,digs\n", "--labels"),
    "before the names": ("weight,trait,a,b\n1,horn,y,n\n2,spot,n,n\n", "--labels --name-column trait"),
}


@pytest.mark.parametrize("seen", QUESTIONS)
def test_each_question_says_what_was_seen_and_each_answer_works_and_is_stored(run, tmp_path, seen):
    text, flags = QUESTIONS[seen]
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    command = f"compute t.csv -m teaching --certify --json {flags}"
    done = run(command)
    assert done.refuses(seen), done.err
    answers = re.findall(r", pass (--.*)", done.err)
    assert answers and len(done.err.splitlines()) == 4 + (len(answers) == 3)
    for answer in answers:
        followed = run(command, *shlex.split(answer))
        assert followed.status == 0, (answer, followed.err)
        assert b.verify(followed.out)


def test_one_refusal_lists_every_question_and_as_is_keeps_what_was_settled(run, tmp_path):
    lines = with_column(SHEET, 1, "n_samples", [0.6] * 6)
    lines.append(["Total", *(round(sum(column), 3) for column in list(zip(*lines[1:], strict=True))[1:])])
    (tmp_path / "runtimes.csv").write_text(text_of(lines))
    assert run("compute runtimes.csv").refuses(
        "n_samples", "--minimize", '--as-is --exclude-function "Total"'
    )


def test_python_gets_keywords_that_can_be_pasted(read):
    text = text_of(with_column(with_column(SHEET, 1, "ID", [0.6] * 6), 1, "seed", [0.7] * 6))
    with pytest.raises(b.InputError) as refusal:
        read(text)
    assert 'pass exclude_arm=["seed", "ID"]' in str(refusal.value)
    assert refusal.value.options == ("exclude_arm", "as_is")


@pytest.mark.parametrize(
    ("name", "is_asked"),
    [
        *((name, True) for name in ("errors", "runtime_2024", "svm-loss", "error-rates", "solveTimes")),
        *((name, False) for name in ("time-series", "error-analysis", "accuracy-vs-cost", "terrors")),
    ],
)
def test_a_file_s_name_may_say_that_lower_is_better(run, tmp_path, name, is_asked):
    (tmp_path / f"{name}.csv").write_text(text_of(SHEET))
    assert run(f"compute {name}.csv -m portfolio").refuses("--minimize") == is_asked


@pytest.mark.parametrize(
    ("name", "is_summary"),
    [
        *((name, True) for name in ("Average over 3 sets", "Mean (all tasks)", "MTEB avg.", "mean of 5")),
        *(
            (name, False)
            for name in ("mean shift", "avg-pool", "k-means", "meaning of life", "total-variation")
        ),
    ],
)
def test_a_name_is_a_summary_s_only_if_it_says_so_plainly(name, is_summary):
    assert words.is_summary(name) == is_summary


def test_an_array_and_a_json_table_mean_what_they_hold(read):
    document = {"arms": ["a", "b", "Total"], "rewards": [[1, 2, 3], [5, 7, 12], [4, 4, 8]]}
    assert len(read(json.dumps(document), "json").arms) == len(b.load(document["rewards"]).arms) == 3


def test_a_negated_loss_and_a_status_that_follows_the_task_are_no_question(read):
    assert read(RUNS.format("metric", "auc", "auc", "neg_logloss", "neg_logloss"), long="task,tool,score")
    assert read(RUNS.format("result", "SAT", "SAT", "UNSAT", "UNSAT"), long="task,tool,score")


def test_a_run_that_is_not_ok_has_failed_whatever_its_cell_holds_and_its_task_stays(read):
    text = "task,tool,score,status\np,a,4,ok\np,b,1,ok\nq,a,crashed,error\nq,b,0.1,error\n"
    table = read(text, long="task,tool,score", ok={"status": "ok"}, minimize=True, penalty=60)
    assert cells(table) == [[4, 1], [60, 60]]


def test_a_failed_run_with_no_reward_has_no_direction(read):
    text = "task,tool,score,goal\np,a,4,minimize\np,b,,\nq,a,3,maximize\nq,b,5,maximize\n"
    table = read(text, long="task,tool,score", minimize_where="goal=minimize", missing="worst")
    assert cells(table) == [[-4, None], [3, 5]]


def test_where_says_how_many_whole_tasks_it_removed(read):
    table = read(RUNS.format("kind", "x", "x", "y", "y"), long="task,tool,score", where="kind=x")
    assert table.notes == ("--where removed 1 whole task: q",)


def test_a_long_table_with_no_header_goes_by_column_numbers(read):
    assert cells(read("p,x,a,4\np,x,b,1\n", long="1+2,3,4", header=False)) == [[4, 1]]


def test_labels_can_be_compared_without_their_case_in_a_goal_and_in_replies(read, tmp_path):
    table = read("f,a,b\nu,Hit,miss\nv,HIT,hit\n", labels=True, goal="hIt", ignore_case=True)
    assert cells(table) == [[1, 0], [1, 1]]
    (replies := tmp_path / "r.csv").write_text("f,a\nu,Cold\nv,cold\n")
    with refused("(?s)replies in.*--ignore-case"):
        read("f,a\nu,1\nv,0\n", replies=replies)
    table = read("f,a\nu,1\nv,0\n", replies=replies, ignore_case=True)
    assert table.label("u", "a") == table.label("v", "a")


def test_a_manifest_takes_the_answers(run, tmp_path):
    (tmp_path / "t.csv").write_text(RUNS.format("status", "ok", "crash", "ok", "ok"))
    entry = '[[instance]]\nsource = "t.csv"\nlong = "task,tool,score"\n'
    (tmp_path / "m.toml").write_text(f'{entry}ok = ["status=ok"]\n{entry}as_is = true\n')
    assert run("batch --manifest m.toml -m portfolio -o out.jsonl").status == 0


def test_the_output_says_what_was_read(run, tmp_path):
    with (tmp_path / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["task", "a", "b"], *([f"t{n}", n % 2, n / 20] for n in range(9))])
    shown = run("compute t.csv -m portfolio").out.splitlines()
    assert shown[1:3] == ["  functions: t0, t1, t2, …, t6, t7, t8", "  arms: a, b"]
    suggested = run("suggest t.csv --minimize")
    assert "lower is better" in suggested.err and suggested.out.strip() in ("a", "b")
