"""Make a claim false, and then change the document's shape anywhere. Whatever is called checked is true.

Each example tries many changes on one document. Brute force decides what is true.
"""

import copy
import json
import math
import random
from fractions import Fraction
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import forced
from tests.solver.verify.test_proofs import BY_LPS, PARAMETERS, THIRDS
from tests.tables import BITS, OVER_TREES, fewer_examples, tables

CHANGES_PER_DOCUMENT = 30
seeds = st.integers(0, 2**32)


def places_in(value):
    """Each list or object in the value, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places_in(value[key])


@cache
def foreign_pairs():
    """Keys, with their values, from documents of every kind."""
    rows = [[1, 0, 0], [0, 1, 0], [0, 1, 1]]
    found = [*b.compute(rows, "all", certify=True, **PARAMETERS).values(), b.sweep(rows)]
    found += [b.choose(rows, size=2, folds=2), b.hunt("portfolio <= 1", arms=2), b.hunt("vc <= 9", arms=2)]
    pairs = {}
    for each in found:
        for parent, key in places_in(json.loads(each.to_json())):
            if isinstance(parent, dict):
                pairs.setdefault(key, []).append(parent[key])
    return sorted(pairs.items())


def reshape(document, chance):
    places = [(parent, key) for parent, key in places_in(document) if key != "seconds"]
    # Most of a document is its frame, and most holes lie in its witness and its proof.
    inner = [
        place
        for parent, key in places
        if key in ("witness", "refutations")
        for place in places_in(parent[key])
    ]
    parent, key = chance.choice(inner if inner and chance.random() < 0.6 else places)
    value = parent[key]
    match chance.choice(["swap", "empty", "repeat", "remove", "foreign", "transplant", "nudge"]), value:
        case "swap", dict():
            parent[key] = chance.choice(
                [[list(pair) for pair in value.items()], list(value), [*value.values()]]
            )
        case "swap", list():
            parent[key] = {str(item): chance.choice([item, "1"]) for item in value}
        case "swap", _:
            parent[key] = chance.choice([[value], {str(value): value}, str(value)])
        case "empty", _:
            parent[key] = chance.choice([type(value)(), None])
        case "repeat", list() if value:
            value.insert(chance.randrange(len(value) + 1), copy.deepcopy(chance.choice(value)))
        case "remove", _:
            del parent[key]
        case "foreign", _:
            name, values = chance.choice(foreign_pairs())
            home = value if isinstance(value, dict) else parent if isinstance(parent, dict) else document
            home[name] = copy.deepcopy(chance.choice(values))
        case "nudge", int() if not isinstance(value, bool):
            parent[key] = value + chance.choice([-1, 1])
        case _:
            alike = [other[at] for other, at in places if type(other[at]) is type(value)]
            parent[key] = copy.deepcopy(chance.choice([value, *alike]))


def falsify(result, chance):
    """Move the value, or one of the bounds, past the truth."""
    shift = chance.choice([1, 1, 1, Fraction(1, 2), 2]) * chance.choice([-1, 1])
    value = Fraction(result["upper" if shift > 0 else "lower"]) + shift
    lower, upper = chance.choice(
        [(value, value), (value, value + 9) if shift > 0 else (min(0, value), value)]
    )
    result.update(lower=str(lower), upper=str(upper), value=str(value) if lower == upper else None)
    result["status"] = "optimal" if lower == upper else "bounded"
    if chance.random() < 0.3:
        result["proof"] = {"lower": "search", "upper": "search"}


def passing_changes(document, make_false, rows, seed):
    """The changed documents that are not rejected, with their verdicts. No change may raise anything else."""
    chance = random.Random(seed)
    for _ in range(CHANGES_PER_DOCUMENT):
        changed = copy.deepcopy(document)
        if chance.random() < 0.9:
            make_false(changed, chance)
        for _ in range(chance.choice([0, 1, 1, 1, 2, 3])):
            reshape(changed, chance)
        try:
            verdict = b.verify(changed, rows, explain=True, strict=False)
        except b.InputError:
            continue
        # The tests' brute force knows the table only as it is, with no reading option.
        if verdict and "reading options: none" in str(verdict):
            yield changed, verdict


@cache
def truth(name, rows, parameters):
    return getattr(reference, name.replace("-", "_"))(reference.distinct(rows), **dict(parameters))


def assert_true(result, check, rows, **instead):
    given = {key: value for key, value in result["parameters"].items() if value and key != "reference"}
    prior = given.pop("prior", None)
    numbers = {key: Fraction(value) for key, value in given.items()} | instead
    if prior is not None:
        numbers["prior"] = prior if isinstance(prior, str) else tuple(prior.items())
    if "horizon" in numbers:
        numbers["horizon"] = int(numbers["horizon"])
    value = truth(result["measure"], tuple(map(tuple, rows)), tuple(numbers.items()))
    slack = 1e-11 if result["measure"] == "mixture-dec" else 0
    assert "lower" in check.unchecked or Fraction(result["lower"]) <= value + slack, result
    assert "upper" in check.unchecked or value - slack <= Fraction(result["upper"]), result


def table_for(name):
    rows, arms = (3, 3) if name.startswith("noisy") else (4, 3) if name in OVER_TREES else (7, 5)
    palettes = (BITS,) if MEASURES[name].instead else (BITS, THIRDS)
    return tables(rows, arms, palettes)


@pytest.mark.parametrize("name", MEASURES)
@fewer_examples(4)
@given(data=st.data(), seed=seeds, strategy=st.sampled_from([Strategy(), BY_LPS]), must_step=st.booleans())
def test_results(name, data, seed, strategy, must_step):
    rows = data.draw(table_for(name))
    given = {"prior": data.draw(st.sampled_from([None, "uniform", {"f1": 1}]))}
    parameters = {key: (PARAMETERS | given)[key] for key in MEASURES[name].takes}
    with pytest.MonkeyPatch.context() as patch:
        if must_step:
            patch.setattr("banditdim.solver.verify.limits.WORK_LIMIT", 0)
        document = json.loads(forced(name, rows, strategy, certify=True, **parameters).to_json())
    assert_results_are_true(document, rows, seed)


@fewer_examples(4)
@given(tables(6, 4, (BITS,)), seeds)
def test_results_that_borrow_a_bound(rows, seed):
    names = ["zero-teaching", "query-complexity", "membership-queries", "extended-teaching", "haystack"]
    for result in b.compute(rows, names, certify=True).values():
        assert_results_are_true(json.loads(result.to_json()), rows, seed)


def assert_results_are_true(document, rows, seed):
    def make_false(changed, chance):
        falsify(changed["results"][0], chance)

    for changed, verdict in passing_changes(document, make_false, rows, seed):
        for result, check in zip(changed["results"], verdict.checks, strict=True):
            assert_true(result, check, rows)


@given(tables(5, 4, (THIRDS,)), st.sampled_from([None, [0, "1/3"]]), seeds)
def test_sweeps(rows, epsilons, seed):
    document = json.loads(b.sweep(rows, epsilon=epsilons, certify=True).to_json())

    def make_false(changed, chance):
        steps = changed["steps"]
        if len(steps) > 1 and chance.random() < 0.5:
            del steps[chance.randrange(len(steps))]
            for each in steps:
                each.pop("until", None)
        else:
            falsify(chance.choice(steps), chance)

    for changed, verdict in passing_changes(document, make_false, rows, seed):
        steps = changed["steps"]
        ends = [*(Fraction(each["epsilon"]) for each in steps[1:]), Fraction(9)]
        for each, end, check in zip(steps, ends, verdict.checks, strict=True):
            assert_true(each, check, rows)
            if changed["is_curve"]:
                assert_true(each, check, rows, epsilon=end - Fraction(1, 1000))


def regrets_of(rows, names):
    return [max(row) - max(row[int(name[1:]) - 1] for name in names) for row in rows]


def figures_of(rows, names, conditions):
    """From the definitions. Under a tolerance, the tasks with the least regret are those that are covered."""
    regrets = sorted(regrets_of(rows, names))
    needed = math.ceil(Fraction(conditions["coverage"]) * len(rows))
    covered = sum(regret <= Fraction(conditions.get("epsilon") or -1) for regret in regrets)
    is_allowed = len(names) == conditions["size"] if conditions.get("size") else covered >= needed
    figures = {"size": len(names), "epsilon": regrets[max(needed, covered) - 1]}
    return is_allowed, figures | {"mean_regret": Fraction(sum(regrets[:needed]), needed)}


@given(
    tables(5, 4, (THIRDS,)), st.sampled_from(["size", "mean", "epsilon", "evaluate"]), st.booleans(), seeds
)
def test_choices(rows, question, has_folds, seed):
    size = min(2, len(rows[0]))
    asked = {
        "size": {"size": size},
        "mean": {"size": size, "objective": "mean"},
        "epsilon": {"epsilon": "1/3"},
        "evaluate": {"evaluate": ["x1"]},
    }[question]
    rows_differ = len(reference.distinct(rows)) > 1  # Equal rows share a fold.
    if has_folds and rows_differ and question != "evaluate":
        asked["folds"] = 2
    document = json.loads(b.choose(rows, **asked).to_json())
    every_arm = [f"x{number}" for number in range(1, len(rows[0]) + 1)]

    def make_false(changed, chance):
        if chance.random() < 0.5:  # Other arms, with their true figures, under the claims about the best.
            names = chance.sample(every_arm, chance.randint(1, len(every_arm)))
            other = json.loads(b.choose(rows, evaluate=names).to_json())
            keys = ("arms", "size", "epsilon", "mean_regret", "score", "gap_closed", "tasks", "order")
            changed.update({key: other[key] for key in keys}, in_every_optimum=[], undecided=[])
            if changed["objective"]:
                value = str(other[changed["objective"]])
                changed.update(lower=value, upper=value, tie_break=None, greedy=None)
        else:
            key = chance.choice(["epsilon", "mean_regret", "lower", "upper"])
            changed[key] = str(Fraction(changed[key] or 0) + chance.choice([-1, 1]) * Fraction(1, 3))

    for changed, verdict in passing_changes(document, make_false, rows, seed):
        conditions = changed["conditions"]
        if conditions.get("weights") or conditions.get("costs") or Fraction(conditions.get("relative") or 0):
            continue
        is_allowed, figures = figures_of(rows, changed["arms"], conditions)
        assert is_allowed and all(Fraction(changed[key]) == value for key, value in figures.items()), changed
        if changed["objective"] is None:
            assert changed["status"] is None and "no optimum is claimed" in str(verdict)
        elif "lower" not in verdict.checks[0].unchecked:
            sets = (names for count in range(len(every_arm)) for names in combinations(every_arm, count + 1))
            scored = (figures_of(rows, names, conditions) for names in sets)
            least = min(each[changed["objective"]] for is_allowed, each in scored if is_allowed)
            assert Fraction(changed["lower"]) <= least <= Fraction(changed["upper"]), changed


CLAIMS = {
    "portfolio <= 1": lambda of: of("portfolio") <= 1,
    "portfolio <= 2": lambda of: of("portfolio") <= 2,
    "portfolio >= 1": lambda of: of("portfolio") >= 1,
    "portfolio >= 2": lambda of: of("portfolio") >= 2,
    "vc >= teaching": lambda of: of("vc") >= of("teaching"),
    "vc <= teaching": lambda of: of("vc") <= of("teaching"),
}


@cache
def hunted(claim, arms):
    return b.hunt(claim, arms=arms, jobs=1).to_json()


@given(st.sampled_from(sorted(CLAIMS)), st.sampled_from([1, 2, 3]), seeds)
def test_hunts(claim, arms, seed):
    def make_false(changed, chance):
        if "closest" in changed and chance.random() < 0.8:
            table = changed["counterexample"] = changed.pop("closest")
            changed.update(verdict="refuted", functions=len(table["rewards"]), smallest=True)
        changed["claim"] = chance.choice([claim, *CLAIMS])
        if chance.random() < 0.5:
            falsify(chance.choice(changed["results"]), chance)

    for changed, verdict in passing_changes(json.loads(hunted(claim, arms)), make_false, None, seed):
        table = changed.get("counterexample") or changed["closest"]
        rows = tuple(tuple(map(Fraction, row)) for row in table["rewards"])
        for result, check in zip(changed.get("results", ()), verdict.checks, strict=False):
            assert_true(result, check, rows)
        if not any(check.unchecked for check in verdict.checks):
            epsilon = changed["range"]["parameters"].get("epsilon") or 0

            def value_of(name, rows=rows, epsilon=epsilon):
                return truth(name, rows, (("epsilon", Fraction(epsilon)),) if name == "portfolio" else ())

            assert changed["verdict"] == "refuted" and not CLAIMS[changed["claim"]](value_of), changed


@given(seeds)
def test_hunts_for_the_largest_value(seed):
    def make_false(changed, chance):
        changed["best"] = chance.choice(["3", "3/2", "1"])
        changed["maximize"] = chance.choice(list(ratios))
        if chance.random() < 0.5:
            falsify(chance.choice(changed["results"]), chance)

    ratios = {
        "teaching / vc": lambda of: of("teaching") / of("vc"),
        "vc / teaching": lambda of: of("vc") / of("teaching"),
    }
    for changed, verdict in passing_changes(json.loads(hunted_for("teaching / vc")), make_false, None, seed):
        if not any(check.unchecked for check in verdict.checks):
            rows = tuple(tuple(map(Fraction, row)) for row in changed["closest"]["rewards"])
            value = ratios[changed["maximize"]](lambda name, rows=rows: Fraction(truth(name, rows, ())))
            assert Fraction(changed["best"]) == value, changed


@cache
def hunted_for(expression):
    return b.hunt(maximize=expression, arms=3, jobs=1).to_json()


@fewer_examples(4)
@given(seeds)
def test_batches(tmp_path_factory, seed):
    """A line of a batch names its own table, so this one is read from the document."""
    journal = tmp_path_factory.getbasetemp() / "batch.jsonl"
    b.batch(["needle:3"], measures=["max-queries"], output=journal, certify=True, jobs=1)
    rows = [[Fraction(row == arm) for arm in range(3)] for row in range(3)]
    document = json.loads(journal.read_text())

    def make_false(changed, chance):
        falsify(changed["results"][0], chance)

    for changed, verdict in passing_changes(document, make_false, None, seed):
        assert "the family needle:3" in str(verdict)
        for result, check in zip(changed["results"], verdict.checks, strict=True):
            assert_true(result, check, rows)
