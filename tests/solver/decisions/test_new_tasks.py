"""What `choose` says about tasks that it has not seen, and the learner for them."""

import json
import math
import statistics
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.solver.output.choices import choice_lines
from tests import reference
from tests.running import refused
from tests.tables import CLOSE, ODD, TENTHS, loaded, scenario, tables

ROWS = np.random.RandomState(0).randint(0, 50, (12, 6))


def two_kinds(count, seed=0):
    """Arm 1 is fair everywhere, and its level tells which of six arms is best."""
    chance = np.random.RandomState(seed)
    kinds, rows = chance.randint(6, size=count), chance.rand(count, 7) / 100
    rows[:, 0] += 0.5 + kinds / 20
    rows[np.arange(count), 1 + kinds] += 1
    return rows


def drive(learner, reward):
    pulled = []
    while (arm := learner.propose()) is not None:
        learner.observe(arm, reward(int(arm[1:]) - 1))
        pulled.append(arm)
    return pulled


@given(tables(rows=9, arms=6, palettes=(TENTHS, ODD, CLOSE)), st.integers(1, 3), st.data())
def test_weights_give_the_least_weighted_mean(rows, size, data):
    size, amounts = min(size, len(rows[0])), st.sampled_from([0, 1, 5, Fraction(1, 3), 10**9])
    weights = [1, *(data.draw(amounts) for _ in rows[1:])]

    def score(arms):
        return sum(w * max(row[x] for x in arms) for w, row in zip(weights, rows, strict=True)) / sum(weights)

    named = {f"f{i}": w for i, w in enumerate(weights, 1)}
    folds = 2 if len(reference.distinct(rows)) > 1 else None  # Equal rows share a fold.
    choice = b.choose(
        loaded(rows), size=size, objective="mean", weights=named, folds=folds, adaptive=bool(folds)
    )
    assert choice.is_optimal and choice.score == max(map(score, combinations(range(len(rows[0])), size)))
    assert choice.virtual_best == score(range(len(rows[0]))) == choice.score + choice.mean_regret
    assert choice.order[-1].mean_regret == choice.mean_regret and b.verify(
        choice.to_json(), loaded(rows), strict=False
    )


def test_the_figures_of_a_scenario_are_those_of_aslib(tmp_path):
    choice = b.choose(scenario(tmp_path), size=1, objective="mean", folds="published")
    assert (choice.arms, choice.score, choice.solved, choice.gap_closed) == (("a",), Fraction(152, 3), 2, 0)
    assert choice.virtual_best == 35 and b.choose(tmp_path / "scenario", size=2).gap_closed == 1
    held = choice.held_out
    assert [(fold.functions, fold.arms) for fold in held.folds] == [(("u",), ("a",)), (("v", "w"), ("b",))]
    assert (held.chosen.score, held.chosen.solved, held.chosen.unsolved) == (Fraction(251, 3), 1, 2)
    assert b.verify(choice.to_json(), strict=False)


def test_a_difference_is_paired_by_task_and_repeats_do_not_count_as_more_tasks():
    held = b.choose(ROWS, size=2, folds=3, repeats=4).held_out
    gaps = {f"f{i + 1}": [] for i in range(12)}
    for fold in held.folds:
        for name in fold.functions:
            ours, theirs = (
                max(ROWS[int(name[1:]) - 1, int(a[1:]) - 1] for a in arms)
                for arms in (fold.arms, fold.mean_greedy_arms)
            )
            gaps[name].append(int(theirs - ours))
    means, found = [Fraction(sum(each), 4) for each in gaps.values()], held.chosen.difference
    assert found.mean == statistics.mean(means) != 0
    assert found.standard_error == pytest.approx(statistics.stdev(means) / math.sqrt(12))
    assert found.is_within_noise == (abs(found.mean) <= 2 * found.standard_error)
    assert held.folds[:3] == b.choose(ROWS, size=2, folds=3).held_out.folds != held.folds[3:6]


def test_an_unsolved_task_is_counted_and_the_others_keep_their_figures():
    table = loaded([[3, 1, None], [1, 3, None], [3, 2, None], [2, 3, None], [None, None, 1]])
    choice = b.choose(table, size=2, objective="mean", folds=5)
    assert (choice.held_out.left_out, choice.held_out.chosen.unsolved) == (("f5",), 1)
    assert choice.held_out.chosen.mean_regret == Fraction(3, 2) and b.verify(
        choice.to_json(), table, strict=False
    )
    assert "leave out 1 task" in "\n".join(choice_lines(choice))
    with refused(r"has one on 4\. Pass --penalty"):
        b.choose(table, size=1)


def test_the_usual_greedy_is_shown_whatever_the_objective_and_regrets_are_decimals():
    choice = b.choose([[1, "2/3", 0], [1, "2/3", 0], [1, "2/3", 0], [0, "2/3", 1]], size=1)
    assert (choice.greedy.arms, choice.mean_greedy.arms) == (("x2",), ("x1",))
    assert (
        "greedy portfolio" in (text := "\n".join(choice_lines(choice)))
        and "≈0.333334" in text
        and "1/3" not in text
    )


@pytest.mark.parametrize("flag", ["--folds", "--weights"])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("f1,1\nf2,2\nf9,1\n", 'line 3: there is no task "f9"'),
        ("function,it\nf1,1\nf2,2\nf1,1\n", 'line 4: the name "f1" repeats from line 2'),
        ("f1,1\nf3,2\n", "for f2 by the last line, 2"),
        ("f1,1\nf2,\nf3,2\n", "line 2: the .* is missing"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(flag, text, words, tmp_path):
    (path := tmp_path / "given.csv").write_text(text)
    with refused(words):
        b.choose(ROWS[:3], size=1, **{flag[2:]: path})


def test_files_give_folds_and_weights_and_may_name_what_was_left_out(run, tmp_path):
    for name, text in (
        ("t", "t,a,b\nu,1,0\nv,0,1\nw,0,1\nx,,\n"),
        ("f", "u,old\nv,new\nw,new\nx,old\n"),
        ("w", "u;2,5\nv;1\nw;1\n"),
    ):
        (tmp_path / f"{name}.csv").write_text(text)
    line = "choose t.csv --missing worst --size 1 --objective mean --folds f.csv --weights w.csv --json"
    answer = json.loads(run(line).out)
    assert (answer["arms"], answer["score"]) == (["a"], "5/9")
    assert [fold["functions"] for fold in answer["held_out"]["folds"]] == [["v", "w"], ["u"]]
    (tmp_path / "w.csv").write_text("u,1\nv,-1\nw,1\n")
    assert 'line 2: the weight of "v" is negative' in run(line).err


def test_a_cover_file_has_its_own_costs(tmp_path):
    (path := tmp_path / "c.txt").write_text("2 3\n5 1 2\n2 1 2\n2 1 3\n")
    choice = b.choose(b.load(path, format="orlib"), epsilon=0, own_costs=True)
    assert (choice.arms, choice.cost) == (("x2", "x3"), 3)


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"size": 1, "adaptive": True}, "--folds"),
        ({"epsilon": 1, "adaptive": True, "folds": 2}, "--size"),
        ({"size": 1, "folds": "published"}, "cv.arff"),
        ({"size": 1, "folds": dict.fromkeys(["f1", "f2"], 1)}, "one fold"),
        ({"size": 1, "folds": {"f1": 1, "f2": 2}, "repeats": 2}, "--repeats"),
        ({"size": 1, "weights": {"f1": 0, "f2": 0}}, "all 0"),
        ({"size": 1, "weights": {"f1": 1, "f2": 0}, "coverage": 0.5}, "--coverage"),
        ({"epsilon": 0, "own_costs": True}, "orlib"),
    ],
)
def test_what_cannot_be_done_is_refused(asked, words):
    with refused(words):
        b.choose(ROWS[:2], **asked)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_learner_reads_a_hint_that_no_fixed_portfolio_can(sign):
    table = b.load(sign * two_kinds(90), minimize=sign < 0)
    found = 0
    for row in two_kinds(20, seed=1):
        learner = b.learner("adaptive-portfolio", table, pulls=2)
        drive(learner, (sign * row).__getitem__)
        found += learner.recommend() == f"x{row.argmax() + 1}"
    held = b.choose(table, size=2, objective="mean", folds=5, adaptive=True).held_out
    # A fixed pair of arms finds the best of one kind in six, or of two without the hint.
    assert found > 20 / 2 and held.adaptive.mean_regret < held.chosen.mean_regret / 2
    assert (
        not held.adaptive.difference.is_within_noise and held.adaptive.curve[-1] == held.adaptive.mean_regret
    )


def test_choose_scores_the_learner_that_a_user_would_train_without_the_fold():
    rows = two_kinds(30)
    fold = b.choose(rows, size=3, folds=3, adaptive=True).held_out.folds[0]
    unseen = [int(name[1:]) - 1 for name in fold.functions]
    for task, arms in zip(unseen, fold.adaptive_arms, strict=True):
        learner = b.learner("adaptive-portfolio", np.delete(rows, unseen, axis=0), pulls=3)
        assert tuple(drive(learner, rows[task].__getitem__)) == arms


@given(tables(missing=True), st.lists(st.none() | st.floats(allow_infinity=False), min_size=5, max_size=5))
def test_the_learner_takes_any_reward_and_recommends_the_best_that_it_saw(rows, rewards):
    width = len(rows[0])
    learner = b.learner("adaptive-portfolio", loaded(rows), pulls=width)
    assert len(set(drive(learner, rewards.__getitem__))) == width
    seen = [-math.inf if each is None or math.isnan(each) else each for each in rewards[:width]]
    assert seen[int(learner.recommend()[1:]) - 1] == max(seen)


def test_the_learner_needs_its_pulls_and_can_be_simulated():
    with refused("--pulls K"):
        b.learner("adaptive-portfolio", ROWS)
    assert b.simulate(ROWS, "adaptive-portfolio", pulls=6).learners[0].worst_regret == 0


def test_copies_of_a_task_share_a_fold_and_so_do_not_flatter_the_held_out_regret():
    rows = np.random.RandomState(0).randint(100, size=(12, 8)).tolist()
    once, five_times = (b.choose(rows * copies, size=2, objective="mean", folds=4) for copies in (1, 5))
    assert five_times.held_out.chosen.mean_regret == once.held_out.chosen.mean_regret
