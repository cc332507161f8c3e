"""Largest values, conditions and resuming, against a plain enumeration with the definitions."""

import json
import random
import threading
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.solver.conjecture.formula import Quantity
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.hunting import enumeration, evaluation, rounds, structures
from banditdim.solver.hunting.cheap_bounds import cheap_bounds
from banditdim.solver.hunting.growth import Group, Growth
from banditdim.solver.hunting.records import Records
from banditdim.solver.hunting.shattering import Shattering
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.search.budget import Budget
from tests import reference
from tests.running import refused
from tests.solver.hunting.scopes import scope_of
from tests.tables import BITS, TENTHS, epsilons, tables


@cache
def value(name, rows, epsilon=0):
    given = {"epsilon": epsilon} if "epsilon" in MEASURES[name].takes else {}
    return Fraction(getattr(reference, name.replace("-", "_"))(list(rows), **given))


def every_class(arms, values, most):
    rows = list(product(map(Fraction, values), repeat=arms))
    return [chosen for size in range(1, most + 1) for chosen in combinations(rows, size)]


EXPRESSIONS = {
    "max-queries / haystack": lambda c: value("max-queries", c) / value("haystack", c),
    "portfolio - portfolio(epsilon=1)": lambda c: value("portfolio", c) - value("portfolio", c, 1),
    "functions * level-set-volume": lambda c: len(c) * value("level-set-volume", c),
    "expected-max-queries - teaching": lambda c: value("expected-max-queries", c) - value("teaching", c),
    "-query-complexity": lambda c: -value("query-complexity", c),
}
CONDITIONS = {
    (): lambda c: True,
    ("level-set-teaching == 2",): lambda c: value("level-set-teaching", c) == 2,
    ("star <= 1", "functions / query-complexity > 1"): lambda c: (
        value("star", c) <= 1 and 0 < value("query-complexity", c) < len(c)
    ),
}


@pytest.mark.parametrize("where", CONDITIONS)
@pytest.mark.parametrize("text", EXPRESSIONS)
def test_the_records_are_those_of_a_plain_enumeration(text, where):
    largest = {}
    for rows in filter(CONDITIONS[where], every_class(2, (0, 1, 2), 4)):
        largest[len(rows)] = max(largest.get(len(rows), -99), EXPRESSIONS[text](rows))
    best = max(largest.values())
    asked = {"where": where, "arms": 2, "values": "0,1,2", "functions": 4, "jobs": 1}

    found = b.hunt(maximize=text, **asked)
    assert (found.verdict, found.best, found.settled) == ("optimal", best, 4)
    assert {record.functions: record.value for record in found.records} == largest
    fewest = min(size for size in largest if largest[size] == best)
    assert len(found.closest.functions) == fewest
    assert [check.measure for check in b.verify(found).checks if check.unchecked] == ["best"]
    assert b.verify(found, strict=False) and not b.verify(found)

    holding = b.hunt(f"{text} <= {best}", **asked)
    assert (holding.verdict, holding.classes) == ("holds", found.classes)
    several = {size: value for size, value in largest.items() if size > 1}
    assert len(holding.closest.functions) == max(several, key=lambda size: (several[size], size))
    broken = b.hunt(f"{text} < {best}", **asked)
    assert (broken.verdict, broken.functions, broken.smallest) == ("refuted", fewest, True)
    assert b.verify(broken, strict=True)


@pytest.mark.parametrize("name", [name for name in MEASURES if cheap_bounds(name, 1, 1)])
@given(data=st.data())
def test_the_cheap_bounds_hold(name, data):
    measure = MEASURES[name]
    rows = reference.distinct(data.draw(tables(4, 3, (BITS,) if measure.instead else (BITS, TENTHS))))
    given = {"epsilon": data.draw(epsilons)} if "epsilon" in measure.takes else {}
    given |= {"delta": Fraction(1, 3)} if "delta" in measure.takes else {}
    bounds = cheap_bounds(name, len(rows), len(rows[0]))
    assert bounds.low <= getattr(reference, name.replace("-", "_"))(rows, **given) <= bounds.high


def test_a_class_that_cannot_matter_costs_no_ordinary_measure(monkeypatch):
    sizes = []
    ordinary = evaluation.Evaluator.ordinary

    def noted(evaluator, quantity, rows, is_enough):
        sizes.append(len(rows))
        return ordinary(evaluator, quantity, rows, is_enough)

    monkeypatch.setattr(evaluation.Evaluator, "ordinary", noted)
    found = b.hunt(maximize="expected-max-queries", where="portfolio >= 3", arms=3, jobs=1)
    assert (found.best, found.classes) == (2, 79) and 0 < len(sizes) < 20 and min(sizes) == 3


@pytest.mark.parametrize(("upper", "verdict", "settled"), [(2, "optimal", 4), (9, "open", 2)])
def test_a_bounded_value_that_could_beat_the_best_leaves_it_open(upper, verdict, settled, monkeypatch):
    ordinary = evaluation.Evaluator.ordinary
    monkeypatch.setattr(
        evaluation.Evaluator,
        "ordinary",
        lambda *given: Real.of(1, upper) if len(given[2]) == 3 else ordinary(*given),
    )
    found = b.hunt(maximize="covering-number / functions * upper-haystack", arms=2, jobs=1)
    assert (found.verdict, found.best, bool(found.undecided)) == (verdict, 2, verdict == "open")
    assert found.settled <= settled


@pytest.mark.parametrize("text", ["teaching - log2(functions)", "sqrt(2) * haystack / log(functions + 1)"])
def test_equal_irrational_values_do_not_leave_it_open(text):
    found = b.hunt(maximize=text, where="functions >= 3", arms=3, jobs=1)
    assert (found.verdict, found.is_best_exact) == ("optimal", text.startswith("teaching"))
    assert b.verify(found, strict=False)


def test_a_condition_that_no_class_meets_gets_a_warning(run):
    with pytest.warns(UserWarning, match="no class in the range meets every where"):
        found = b.hunt(maximize="vc", where="vc > arms", arms=2)
    assert (found.best, found.closest, found.records) == (None, None, ()) and b.verify(found, strict=False)
    done = run("hunt vc<=1 --if vc>arms --arms 2")
    assert done.status == 0 and done.err.count("meets every") == 1 and "--if" in done.err


def test_a_parameter_of_a_measure_may_come_from_the_hunts():
    claim = "portfolio(epsilon=epsilon/2) <= portfolio"
    found = b.hunt(claim, arms=2, values="0,1,2", epsilon=1)
    assert [result.parameters["epsilon"] for result in found.results.values()] == [Fraction(1, 2), 1]
    assert list(found.results) == ["portfolio(epsilon=1/2)", "portfolio"] and b.verify(found, strict=True)


def test_the_command_shows_the_record_as_it_rises_and_draws_it(run, tmp_path):
    done = run("hunt --maximize max-queries/haystack --arms 4 --jobs 1 --plot r.png -o best.csv")
    assert "the largest value is 3/2 (optimal)" in done.out and "1 at 1, 4/3 at 3, 3/2 at 4" in done.out
    assert done.err.index("the record is 1,") < done.err.index("the record is 3/2,")
    assert (tmp_path / "r.png").stat().st_size > 0 and b.max_queries("best.csv").value == 3
    assert run("hunt vc<=1 --arms 2 --plot r.png").refuses("--maximize")
    assert run("hunt vc<=1 --maximize vc --arms 2").refuses("either a claim or --maximize")
    assert run("hunt --maximize vc<=1 --arms 2").refuses("is a comparison")
    assert run("hunt vc<=1 --if vc --arms 2").refuses("the condition must be one comparison")


@pytest.mark.parametrize("source", structures.SOURCES)
@pytest.mark.parametrize(("arms", "values"), [(1, "0,1"), (2, "0,1,2"), (6, "0,1"), (7, "-1,0,1/2,3")])
def test_each_source_stays_within_the_range(source, arms, values):
    scope = scope_of("haystack >= 1", arms, values)
    shop = structures.Workshop(scope, np.random.default_rng(0), [(0, 1), (1,)])
    drawn = [digits for _ in range(60) if (digits := structures.SOURCES[source](shop)) is not None]
    assert drawn and all(digits.shape[1] == arms and len(digits) > 0 for digits in drawn)
    assert all(0 <= digits.min() <= digits.max() < len(scope.values) for digits in drawn)


@pytest.mark.parametrize(
    ("claim", "settings"),
    [
        ("max-queries < 2 * haystack", {"arms": 6}),
        ("portfolio < 7/3 * max-queries", {"arms": 7, "values": "0,1,2"}),
    ],
)
def test_structure_breaks_a_claim_that_random_cells_do_not(claim, settings, monkeypatch):
    monkeypatch.setattr(enumeration, "ROW_LIMIT", 0)
    found = b.hunt(claim, jobs=1, **settings)
    assert found.verdict == "refuted" and b.verify(found, strict=True)


def broken_off(after, monkeypatch, **asked):
    """A hunt that is stopped in the middle of a job, once it has looked at so many classes."""
    stop = threading.Event()
    looks = iter(range(after, -1, -1))
    outlook = evaluation.Evaluator._outlook

    def counted(evaluator, values):
        if next(looks, 0) == 0:
            stop.set()
        return outlook(evaluator, values)

    with monkeypatch.context() as patch:
        patch.setattr(evaluation.Evaluator, "_outlook", counted)
        return b.hunt(**asked, stop=stop)


@pytest.mark.parametrize(
    "question",
    [
        {"maximize": "portfolio / haystack", "where": "star <= 2"},
        {"claim": "haystack / (membership-queries - 1) <= 3"},
        {"claim": "query-complexity <= 1 + 3 / functions"},
    ],
)
def test_a_resumed_hunt_ends_as_an_unbroken_one_does(question, monkeypatch, tmp_path):
    asked = {**question, "arms": 2, "values": "0,1,2", "jobs": 1}
    whole = b.hunt(**asked)
    chance = random.Random(0)
    path = tmp_path / "hunt.json"
    found = broken_off(10, monkeypatch, **asked)
    legs = 1
    while found.verdict == "open":
        path.write_text(found.to_json())
        found = broken_off(chance.randint(20, 70), monkeypatch, **asked, resume=path)
        legs += 1
    assert legs > 1
    for ended in (found, b.hunt(**asked, resume=found)):
        for key in ("verdict", "classes", "settled", "undefined", "best", "records", "functions", "smallest"):
            assert getattr(ended, key) == getattr(whole, key), key


def test_a_resumed_hunt_tries_no_listed_class_twice(monkeypatch):
    tried = []
    count = evaluation.Evaluator.count

    def noted(evaluator, classes, sizes):
        before = evaluator.tally.counts.total()
        try:
            count(evaluator, classes, sizes)
        finally:
            tried.extend(map(tuple, classes[: evaluator.tally.counts.total() - before].tolist()))

    monkeypatch.setattr(evaluation.Evaluator, "count", noted)
    monkeypatch.setattr(rounds, "_JOB_STEPS", 10**6)
    asked = {"claim": "haystack <= max-queries", "arms": 3, "jobs": 1}
    found = broken_off(30, monkeypatch, **asked)
    assert 0 < found.classes < 79
    assert b.hunt(**asked, resume=found).verdict == "holds" and len(tried) == len(set(tried)) == 79


def test_a_file_of_another_question_or_a_damaged_one_is_refused(run, tmp_path):
    asked = "hunt --maximize vc/portfolio --if functions>1 --arms 2"
    text = run(f"{asked} --json").out
    path = tmp_path / "h.json"
    path.write_text(text)
    assert run(f"{asked} --resume h.json --seed 5").status == 0
    for other, words in [
        (asked.replace("2", "3"), '--arms was "2", and is now "3"'),
        (asked.replace("vc/", "teaching/"), '--maximize was "vc/portfolio"'),
        (asked.replace("--if functions>1", ""), '--if was "functions>1", and is now not given'),
        (f"{asked} --epsilon 0.5", '--epsilon was "0", and is now "1/2"'),
    ]:
        assert run(f"{other} --resume h.json").refuses("h.json", "another question", words)
    document = json.loads(text)
    for damaged in (
        text[:200],
        "",
        json.dumps(document | {"settled": 9}),
        json.dumps(document | {"range": 1}),
    ):
        path.write_text(damaged)
        assert run(f"{asked} --resume h.json").refuses("h.json", "damaged")
    path.write_text(b.vc("needle:2").to_json())
    assert run(f"{asked} --resume h.json").refuses("not the JSON of a hunt")
    with refused("whether a function is still the same"):
        b.hunt(lambda table: True, arms=2, resume=path)


@pytest.mark.parametrize("group", Group)
@pytest.mark.parametrize("ceiling", [0, 1, 2, 3])
def test_the_patterns_that_are_kept_grow_the_classes_that_vc_itself_does(group, ceiling, monkeypatch):
    scope = scope_of("teaching <= vc", 6)
    grown = []
    monkeypatch.setattr(
        evaluation.Evaluator,
        "count",
        lambda _, classes, sizes: grown.append(
            [rows[:n].tolist() for rows, n in zip(classes, sizes, strict=True)]
        ),
    )
    job = Growth((0, 1), group, ((Quantity("vc"), Fraction(ceiling)),), tries=3)
    for fits in (True, False):
        monkeypatch.setattr(Shattering, "fits", lambda *_, fits=fits: fits)
        rounds.run_job(scope, job, Records(keeps_doubts=False), Budget(), 60)
    assert grown[0] == grown[1] and all(b.vc(scope.table(rows)).value <= ceiling for rows in grown[0])
