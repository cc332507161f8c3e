"""What a user brings to a hunt: a class to start from, and an expression that is a function."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations, permutations, product

import numpy as np
import pytest

import banditdim as b
from banditdim.solver.hunting.enumeration import Extension
from banditdim.solver.hunting.random_search import RandomSearch
from banditdim.solver.hunting.records import Records
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import reaching
from tests.running import refused
from tests.solver.hunting.scopes import scope_of

INTERPRETED = Strategy(interpreted_steps=float("inf"))
QUARTERS = "0,1/4,1/2,3/4,1"


def first_progress(**question):
    class Stop(Exception):
        pass

    def stop(progress):
        raise Stop(progress)

    with pytest.raises(Stop) as stopped:
        b.hunt(**question, progress=stop, jobs=1)
    return stopped.value.args[0]


@pytest.mark.parametrize("start", ["staircase:4,2", ["staircase:4,2"], np.asarray(b.load("staircase:4,2"))])
def test_a_start_is_tried_first(start):
    progress = first_progress(
        maximize="max-queries / level-set-teaching", arms=8, values=QUARTERS, start=start
    )
    assert (progress.classes, progress.best) == (1, 3)


def test_rows_are_one_start_and_a_list_of_tables_is_several():
    one = [[0, 1], [1, 0]]
    assert first_progress(maximize="portfolio", arms=2, start=one).classes == 1
    assert first_progress(maximize="portfolio", arms=2, start=[one, [[1, 1]], "needle:2"]).classes == 2


def test_a_start_that_breaks_the_claim_is_shrunk(run):
    found = run("hunt portfolio<=2 --arms 20 --start needle:20 --json").json
    assert found["verdict"] == "refuted" and found["functions"] == 3


def test_a_start_stays_among_the_classes_that_are_varied():
    scope = replace(scope_of("portfolio <= 9", 3), starts=((1, 2),))
    search = RandomSearch(scope, Records(keeps_doubts=False), seed=0)
    search.jobs(1, 1)
    assert all((1, 2) in job.leaders for job in search.jobs(5, 1))


@pytest.mark.parametrize(
    ("start", "words"),
    [
        ("needle:4", '"needle:4" is outside the range: it has 4 arms'),
        ("staircase:3", "reward 1/3 is not among"),
        ("needle:3", "it has 3 functions"),
        (b.load([[1, 0, 0]], minimize=True), "number 1 is outside.*higher is better"),
    ],
)
def test_a_start_outside_the_range_is_refused(start, words):
    with refused(words):
        b.hunt("portfolio <= 2", arms=3, functions=2, start=start)


def test_a_start_is_not_written_over(run, tmp_path):
    (tmp_path / "own.csv").write_text("1,0\n0,1\n")
    assert run("hunt --maximize portfolio --arms 2 --start own.csv -o own.csv").refuses("own.csv")


def test_levels_counts_the_distinct_maxima():
    found = b.hunt(maximize="levels * max-queries", arms=2, values="0,1,2", functions=4)
    rows = list(product(range(3), repeat=2))
    for record in found.records:
        classes = combinations(rows, record.functions)
        assert record.value == max(len(set(map(max, own))) * reference.max_queries(own) for own in classes)
    assert "levels 3" in str(b.verify(found, strict=False))


def test_swapping_labels_is_no_symmetry_of_levels():
    found = b.hunt(maximize="vc", where="levels == 1", arms=2)
    assert (found.classes, found.best) == (11, 1)


def test_the_expression_may_be_a_function():
    def ratio(table):
        return None if len(table.functions) == 2 else b.max_queries(table).value / b.haystack(table).value

    found = b.hunt(maximize=ratio, arms=3, where="functions <= 4")
    spelled_out = b.hunt(maximize="max-queries / haystack", arms=3, where="functions <= 4")
    assert (found.verdict, found.best, found.maximize) == ("optimal", spelled_out.best, "ratio(table)")
    assert ratio(found.closest) == found.best == Fraction(4, 3) and found.undefined > 0
    assert [each.functions for each in found.records] == [1, 3, 4]
    assert b.verify(found, strict=False) and not b.verify(found)


def test_a_function_may_give_a_result_but_no_text():
    assert b.hunt(maximize=b.portfolio, arms=3).best == 3
    with refused("the value of --maximize"):
        b.hunt(maximize=lambda table: "many", arms=2)
    with refused("runs in this process"):
        b.hunt(maximize=len, arms=2, jobs=2)


def test_classes_with_few_of_many_rows_are_listed_once_for_each_orbit():
    scope = scope_of("portfolio <= 9", 3, values=range(4))
    with reaching("kernels.orderly._is_first_by_members"):
        singles, _ = Extension(np.zeros((1, 0), np.uint8)).children(scope, Budget(strategy=INTERPRETED))
        pairs, _ = Extension(singles).children(scope, Budget(strategy=INTERPRETED))

    def first_image(rows):
        return min(
            sorted(tuple(row[arm] for arm in order) for row in rows) for order in permutations(range(3))
        )

    every = {tuple(first_image(pair)) for pair in combinations(product(range(4), repeat=3), 2)}
    assert sorted(tuple(map(tuple, pair)) for pair in scope.digits(pairs).tolist()) == sorted(every)


def test_a_closest_class_that_says_nothing_is_left_out(run):
    assert b.hunt("vc <= littlestone", arms=3, functions=1).closest is None
    assert "closest" not in run("hunt max-queries>=1 --arms 2").out
    assert "closest, " in run("hunt portfolio<=3 --arms 3").out
