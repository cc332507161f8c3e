import json
import math
import random
import threading
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.solver.output.choices import choice_lines
from tests import reference
from tests.running import refused
from tests.tables import BITS, CLOSE, ODD, TENTHS, epsilons, loaded, tables

MANY = [Fraction(n, 997) for n in range(0, 997, 13)]
cases = tables(rows=12, arms=7, palettes=(MANY, MANY, TENTHS, ODD, CLOSE, BITS), missing=True)
shares = st.sampled_from([1, 1, Fraction(3, 4), Fraction(1, 2)])


def counted_regrets(rows, arms, share):
    """The regrets that count, ascending."""
    best = [max((row[x] for x in arms if row[x] is not None), default=-math.inf) for row in rows]
    lost = sorted(reference.top(row) - cell for row, cell in zip(rows, best, strict=True))
    return lost[: math.ceil(share * len(rows))]


def names(arms):
    return tuple(f"x{arm + 1}" for arm in sorted(arms))


def columns(arms):
    return [int(name[1:]) - 1 for name in arms]


@given(
    cases,
    epsilons,
    shares,
    st.booleans(),
    st.sampled_from([None, [1, 2, 3, 0], MANY, CLOSE]),
    st.integers(0, 99),
)
def test_epsilon_gives_the_cheapest_arms_and_then_the_least_mean(rows, epsilon, share, keeps, prices, seed):
    width, keep = len(rows[0]), {0} if keeps else set()
    costs = random.Random(seed).choices(prices or [1], k=width)
    scores = {
        arms: (sum(costs[x] for x in arms), sum(lost) / len(lost))
        for arms in reference.subsets(range(width))
        if keep <= set(arms) and (lost := counted_regrets(rows, arms, share))[-1] <= epsilon
    }
    cost, mean = min(scores.values())
    asked = {"epsilon": epsilon, "coverage": share, "keep": names(keep)}
    asked["costs"] = prices and dict(zip(names(range(width)), costs, strict=True))

    choice = b.choose(loaded(rows), **asked, folds=2 if len(rows) > 3 else None)
    assert b.verify(choice.to_json(), loaded(rows), strict=False)
    assert choice.is_optimal and scores[tuple(columns(choice.arms))] == (cost, mean)
    assert (choice.least.upper, choice.mean_regret) == (cost, mean) and choice.epsilon <= epsilon
    assert choice.in_every_optimum == names(
        set.intersection(*({*arms} for arms in scores if scores[arms][0] == cost))
    )
    assert choice.let_go == tuple(t.function for t in choice.tasks if t.regret is None or t.regret > epsilon)

    hurried = b.choose(loaded(rows), **asked, time_limit=0)
    assert hurried.least.lower <= cost <= hurried.least.upper == scores[tuple(columns(hurried.arms))][0]


@given(cases, st.integers(1, 4), shares, st.booleans(), st.sampled_from(["worst", "mean"]))
def test_size_gives_the_least_regret(rows, size, share, keeps, objective):
    size, keep, scores = min(size, len(rows[0])), {0} if keeps else set(), {}
    for arms in combinations(range(len(rows[0])), size):
        if keep <= set(arms):
            lost = counted_regrets(rows, arms, share)
            scores[arms] = (lost[-1], sum(lost) / len(lost))[objective == "mean" :]
    best, asked = (
        min(scores.values()),
        {"size": size, "coverage": share, "keep": names(keep), "objective": objective},
    )
    if best[0] == math.inf:
        with refused(r"--size.*--coverage"):
            b.choose(loaded(rows), **asked)
        return

    choice = b.choose(loaded(rows), **asked, folds=2 if len(rows) > 3 else None)
    assert b.verify(choice.to_json(), loaded(rows), strict=False)
    assert choice.is_optimal and scores[tuple(columns(choice.arms))] == best
    assert (choice.epsilon, choice.mean_regret)[objective == "mean" :] == best
    assert choice.in_every_optimum == names(
        set.intersection(*({*arms} for arms in scores if scores[arms][0] == best[0]))
    )
    assert scores[tuple(sorted(columns(choice.greedy.arms)))] >= best

    hurried = b.choose(loaded(rows), **asked, time_limit=0).least
    assert hurried.lower <= best[0] <= (math.inf if hurried.upper is None else hurried.upper)


@pytest.mark.parametrize("seed", range(3))
def test_the_least_mean_is_found_where_the_lp_has_a_gap(seed):
    chance = random.Random(seed)
    rows = [[Fraction(chance.randrange(10**9), 10**9) for _ in range(13)] for _ in range(30)]
    least = min(sum(counted_regrets(rows, arms, 1)) for arms in combinations(range(13), 3)) / 30
    assert b.choose(rows, size=3, objective="mean").least.lower == least


def test_equal_rows_count_separately():
    assert b.choose([[1, 0], [0, 0.6], [0, 0.6]], size=1, objective="mean").arms == ("x2",)


def test_evaluate_says_which_arm_serves_each_task(run):
    document = run("choose needle:3 --evaluate x1 x2 --json").json
    assert (document["arms"], document["size"], document["epsilon"]) == (["x1", "x2"], 2, "1")
    assert [(task["arm"], task["regret"]) for task in document["tasks"]] == [
        ("x1", "0"),
        ("x2", "0"),
        ("x1", "1"),
    ]
    assert document["status"] is None


def test_folds_never_see_the_tasks_that_score_them():
    held = b.choose("needle:6", epsilon=0, folds=3).held_out
    assert (held.chosen.mean_regret, held.chosen.covered, held.greedy.covered) == (1, 0, 0)
    assert sorted(name for fold in held.folds for name in fold.functions) == [f"f{i}" for i in range(1, 7)]
    assert held == b.choose("needle:6", epsilon=0, folds=3).held_out
    assert held.folds != b.choose("needle:6", epsilon=0, folds=3, seed=1).held_out.folds


def test_a_stop_ends_the_folds_and_names_those_that_it_did_not_reach():
    stop = threading.Event()
    stop.set()
    choice = b.choose("needle:6", epsilon=0, folds=3, stop=stop)
    held = choice.held_out
    assert (len(held.folds), held.not_reached, held.chosen.mean_regret) == (1, (2, 3), 1)
    assert "before folds 2 to 3, so these figures are for 2 tasks only" in "".join(choice_lines(choice))


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("c.csv", "x1,1.5\nx2,1\nx3,9\n"),
        ("c.csv", "Prices,,\narm,cost,\nx3,9,\nx1,1.5,\nx2,1,\n"),
        ("c.csv", ",0\nx3,9\nx1,1.5\nx2,1\n"),
        ("c.csv", "\ufeffarm;cost\r\nx3;9\r\nx1;1,5\r\n\r\nx2;1\r\n"),
        ("c.json", json.dumps({"x1": 1.5, "x2": 1, "x3": 9})),
    ],
)
def test_costs_are_read_as_they_are_saved(tmp_path, file, text):
    (tmp_path / file).write_text(text, encoding="utf-8")
    choice = b.choose([[1, 0, 1], [0, 1, 1]], epsilon=0, costs=tmp_path / file)
    assert (choice.arms, choice.cost) == (("x1", "x2"), Fraction(5, 2))


@pytest.mark.parametrize(
    ("flags", "costs", "words"),
    [
        ("", "", "--epsilon"),
        ("--epsilon 0 --evaluate x1", "", "different questions"),
        ("--size 1 --keep x1 --keep x2", "", "--keep names 2"),
        ("--size 4", "", "3 arms"),
        ("--size 1 --keep x9", "", "x9"),
        ("--epsilon 0 --coverage 95", "", "--coverage"),
        ("--epsilon 0 --folds 4", "", "3 tasks"),
        ("--evaluate x1 --folds 2", "", "--folds"),
        ("--epsilon 0 --costs c.csv", "x1,1\nx2,1\n", "no cost for x3"),
        ("--epsilon 0 --costs c.csv", "x1,1\nx2,-1\nx3,1\n", "negative"),
        ("--epsilon 0 --costs c.csv", "x1,1\nx1,2\n", "repeats"),
        ("--epsilon 0 --costs c.csv", "x1,1\nx2,\nx3,1\n", "line 2"),
        ("--size 1 --costs c.csv", "x1,1\nx2,1\nx3,1\n", "--size"),
    ],
)
def test_a_conflict_is_named(run, tmp_path, flags, costs, words):
    (tmp_path / "c.csv").write_text(costs)
    assert run(f"choose needle:3 {flags}").refuses(words)
