import itertools
import json
import math
import random
import threading
from fractions import Fraction
from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.hunting import enumeration, evaluation, quick_values, rounds
from banditdim.solver.hunting.enumeration import Enumeration
from banditdim.solver.hunting.records import Records
from banditdim.solver.hunting.rounds import run_job
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.running import taken_by
from tests.solver.hunting.scopes import scope_of
from tests.tables import BITS, epsilons, tables


@pytest.mark.parametrize(("arms", "ordered", "swapped"), [(1, 3, 2), (2, 11, 5), (3, 79, 21), (4, 3983, 401)])
def test_the_counts_of_classes_are_the_published_ones(arms, ordered, swapped):
    """OEIS A003180 and A000616, less one."""
    for claim, count in (("portfolio <= arms", ordered), ("vc <= littlestone", swapped)):
        found = b.hunt(claim, arms=arms)
        assert (found.verdict, found.classes, found.settled) == ("holds", count, 2**arms)


def orbit_of(rows):
    return min(
        tuple(sorted(tuple(row[x] for x in p) for row in rows)) for p in permutations(range(len(rows[0])))
    )


@pytest.mark.parametrize("cells", [10**7, 60], ids=["all arms move", "two arms move"])
def test_each_orbit_of_a_range_is_tried(cells, monkeypatch):
    monkeypatch.setattr(enumeration, "_MOST_IMAGES", cells)
    seen = []

    def note(table):
        seen.append(orbit_of([[table.cell(f, x) for x in table.arms] for f in ranked_table(table).tasks]))
        return True

    found = b.hunt(note, arms=3, functions=2, values=[-1, 0, "1/3"])
    rows = list(product([-1, 0, Fraction(1, 3)], repeat=3))
    every = {orbit_of(list({one, other})) for one, other in product(rows, repeat=2)}
    assert found.verdict == "holds" and set(seen) == every and (len(seen) == len(every)) == (cells > 60)


@pytest.mark.parametrize("name", [name for name, each in MEASURES.items() if each.ignores_labels])
@given(tables(palettes=(BITS,)), st.sampled_from([0, Fraction(1, 2), 1]))
def test_swapping_labels_keeps_each_measure_that_says_so(name, rows, epsilon):
    definition = getattr(reference, name.replace("-", "_"))
    given = [epsilon for each in MEASURES[name].takes if each in ("epsilon", "gamma")]
    rows = reference.distinct(rows)
    assert definition(rows, *given) == definition([(1 - row[0], *row[1:]) for row in rows], *given)


def assert_quick_values_are_true(scope, steps, classes, sizes):
    (quantity,) = scope.question.quantities
    name = quantity.measure
    budget = Budget(strategy=Strategy(interpreted_steps=steps))
    evaluator = evaluation.Evaluator(scope, Records(keeps_doubts=False), budget, 60)
    tables = [scope.table(rows[:size]) for rows, size in zip(classes, sizes, strict=True)]
    truths = [
        b.compute(table, name, **taken_by(name, scope.parameters.numbers))[name].value for table in tables
    ]
    assert [Fraction(*pair) for pair in evaluator.quick(quantity, classes, sizes).tolist()] == truths
    for limit in (Fraction(1, 3), *map(Fraction, range(4))):
        expected = [truth >= limit if MEASURES[name].falls else truth <= limit for truth in truths]
        if limit.denominator == 1 or name not in ("vc", "star"):
            assert evaluator.stay_within(quantity, limit, classes, sizes).tolist() == expected


@pytest.mark.parametrize("name", quick_values._FOR_FEW_ARMS | quick_values._FOR_FEW_ROWS)
@pytest.mark.parametrize("steps", [0, float("inf")], ids=["compiled", "interpreted"])
def test_the_quick_values_of_0_1_classes_are_those_of_the_ordinary_measures(name, steps):
    chance = random.Random(steps)
    most = 9 if name == "haystack" else 20
    for arms in (1, 2, 3, 4, 5, 6):
        classes = np.array([chance.sample(range(2**arms), 2**arms) for _ in range(4)])
        sizes = np.array([chance.randint(1, min(2**arms, most)) for _ in classes])
        assert_quick_values_are_true(scope_of(f"{name} >= 0", arms), steps, classes, sizes)


@pytest.mark.parametrize("name", sorted(quick_values._FOR_FEW_ROWS.keys() - {"maximin-volume"}))
@given(st.integers(0, 2**32), epsilons, st.sampled_from([0, Fraction(1, 2)]), st.sampled_from([0, math.inf]))
def test_the_quick_values_of_other_classes_are_too(name, seed, epsilon, relative, steps):
    chance = random.Random(seed)
    values = chance.choice(["0,1,2", "-1,0,1/3,1", "0,1/10,1"])
    scope = scope_of(f"{name} >= 0", chance.randint(1, 7), values, epsilon=epsilon, relative=relative)
    digits = [0] * chance.choice([1, 6]) + list(range(len(scope.values)))
    most = 10 if name == "haystack" else chance.choice([8, 62 if steps == 0 else 20])
    rows = np.unique(np.array([chance.choices(digits, k=scope.arms) for _ in range(most)]) @ scope.places)
    assert_quick_values_are_true(scope, steps, rows[None], np.array([len(rows)]))


def test_a_tolerance_that_makes_every_arm_good_leaves_the_quick_values():
    assert b.hunt("portfolio == 1", arms=3, epsilon=1).verdict == "holds"
    assert b.hunt("portfolio == 1", arms=3, epsilon="0.9").functions == 2


def test_warmuths_class_is_the_smallest_with_its_gap(run, tmp_path):
    """Doliwa, Fan, Simon and Zilles: ten functions on five arms."""
    done = run("hunt recursive-teaching<=vc --arms 5 --jobs 1 --json -o c.csv")
    assert [done.json[key] for key in ("verdict", "functions", "smallest")] == ["refuted", 10, True]
    (tmp_path / "r.json").write_text(done.out)
    assert run("verify r.json --strict").status == 0
    assert [r.value for r in b.compute("c.csv", ["vc", "recursive-teaching"]).values()] == [2, 3]


@pytest.mark.parametrize(
    ("claim", "settings"),
    [
        ("littlestone <= vc + 1", {"arms": 7}),
        ("star <= 4 * teaching", {"arms": 12, "symmetry": "cyclic"}),
        ("portfolio <= max-queries", {"arms": 11, "values": "0,1,2", "functions": 6}),
        ("level-set-volume >= 1/3", {"arms": 20}),
    ],
)
def test_a_class_found_at_random_is_certified_and_needs_each_of_its_rows(claim, settings, monkeypatch):
    monkeypatch.setattr(enumeration, "ROW_LIMIT", 0)
    found = b.hunt(claim, jobs=1, **settings)
    assert found.verdict == "refuted" and not found.smallest and b.verify(found.to_json(), strict=True)
    question = scope_of(claim, 1).question
    rewards = np.asarray(found.counterexample)
    for row in range(len(rewards)):
        results = b.compute(np.delete(rewards, row, axis=0), list(found.results))
        assert (
            question.outlook({name: Real.of(each.value) for name, each in results.items()}).standing
            == "holds"
        )


def test_workers_change_nothing_and_the_seed_does(monkeypatch):
    monkeypatch.setattr(enumeration, "ROW_LIMIT", 0)
    monkeypatch.setattr(rounds, "_STEPS_A_SECOND", 0)
    found = [
        json.loads(b.hunt("littlestone <= vc + 1", arms=8, jobs=jobs, seed=seed).to_json())
        for jobs, seed in ((1, 1), (2, 1), (1, 2))
    ]
    one, other, third = ((each["counterexample"], each["classes"]) for each in found)
    assert one == other != third


def test_a_value_that_is_only_bounded_leaves_the_claim_open(monkeypatch):
    ordinary = evaluation.Evaluator.ordinary
    wide = Real.of(1, 9)
    monkeypatch.setattr(
        evaluation.Evaluator, "ordinary", lambda *given: wide if len(given[2]) == 3 else ordinary(*given)
    )
    found = b.hunt("covering-number <= 4", arms=2)
    assert (found.verdict, found.settled, found.undecided) == ("open", 2, 1)
    assert b.hunt("covering-number <= 9", arms=2).verdict == "holds"


def test_a_stop_gives_the_closest_class_so_far():
    stop = threading.Event()
    found = b.hunt(
        "vc <= littlestone", arms=6, stop=stop, progress=lambda now: now.settled == 3 and stop.set()
    )
    assert (found.verdict, found.settled) == ("open", 3) and found.closest and not found.counterexample
    assert b.verify(found.to_json(), strict=False) and not b.verify(found.to_json(), strict=True)
    assert b.hunt("vc <= littlestone", arms=3, time_limit=0).verdict == "open"


def test_classes_with_no_value_are_counted(run):
    found = b.hunt("teaching / vc <= 3", arms=3)
    assert (found.verdict, found.undefined) == ("holds", 1)
    assert "undefined on 1 of them" in run("hunt teaching/vc<=3 --arms 3").out
    assert b.hunt("vc / 0 <= 1", arms=2).verdict == "open"


@pytest.mark.parametrize(
    ("flags", "word"),
    [
        ("--arms 1000000000", "limit"),
        ("--arms 0", "--arms"),
        ("--arms 2 --values 0,1,2", "vc is for 0/1"),
        ("--arms 2 --values 0,x", "--values"),
        ("--arms 2 --symmetry round", "cyclic"),
        ("--arms 2 -o c.txt", ".csv"),
    ],
)
def test_a_bad_range_is_refused(run, flags, word):
    assert run(f"hunt vc<=star {flags}").refuses(word)


def test_random_classes_are_not_counted_among_those_that_were_listed(monkeypatch):
    """The listing seems too long for the time limit, so random classes are tried beside it."""
    alone = b.hunt("portfolio >= 1", arms=2, values="0,1,2", functions=3, jobs=1)
    monkeypatch.setattr(Enumeration, "steps_until", lambda *_: math.inf)
    beside = b.hunt("portfolio >= 1", arms=2, values="0,1,2", functions=3, jobs=1)
    sets = (rows for size in (1, 2, 3) for rows in combinations(product(range(3), repeat=2), size))
    orbits = {frozenset([frozenset(rows), frozenset(row[::-1] for row in rows)]) for rows in sets}
    assert (beside.verdict, beside.classes, alone.classes) == ("holds", len(orbits), len(orbits))


def test_a_hunt_that_loses_a_worker_says_what_it_settled(run, monkeypatch):
    calls = itertools.count()

    def dying(scope, job, *rest):
        if next(calls) >= 3:
            raise b.SolverError("A worker process was killed by signal 9.")
        return run_job(scope, job, *rest)

    monkeypatch.setattr("banditdim.solver.hunting.rounds.run_job", dying)
    done = run("hunt --arms 4 --jobs 1 --json", "vc <= littlestone")
    found = json.loads(done.out)
    assert (done.status, found["verdict"], found["settled"]) == (1, "open", 3) and "signal 9" in done.err
