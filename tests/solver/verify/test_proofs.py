import json
import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.solver.documents.values import plain
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.results.result import instance_of
from banditdim.solver.search.strategy import Strategy
from banditdim.solver.verify.measures import DEFINITIONS
from tests import reference
from tests.forcing import assert_finds, forced, hints, sparse
from tests.tables import BITS, OVER_NOISY_TREES, OVER_TREES, fewer_examples, tables

PARAMETERS = {"epsilon": Fraction(1, 3), "relative": 0, "delta": Fraction(1, 4), "gamma": Fraction(1, 10)}
PARAMETERS |= {"horizon": 3, "reference": "uniform", "prior": None, "costs": None}
THIRDS = [Fraction(n, 3) for n in range(4)]
BY_LPS = Strategy(counted_nodes=0, counted_size=0, proof_conflicts=0)


def truth_of(name, rows, **given):
    parameters = {key: (PARAMETERS | given)[key] for key in MEASURES[name].takes if key != "reference"}
    return getattr(reference, name.replace("-", "_"))(reference.distinct(rows), **parameters)


@pytest.mark.parametrize("name", MEASURES)
@fewer_examples(3)
@given(data=st.data(), seed=st.integers(0, 10**6), strategy=st.sampled_from([Strategy(), BY_LPS]))
def test_a_true_proof_fails_on_a_table_with_another_value(name, data, seed, strategy):
    palette = BITS if MEASURES[name].instead else data.draw(st.sampled_from([BITS, THIRDS]))
    size = {"rows": 5, "arms": 3} if name in OVER_TREES else {"rows": 7, "arms": 5}
    size = {"rows": 3, "arms": 3} if name in OVER_NOISY_TREES else size
    rows, chance = reference.distinct(data.draw(tables(**size, palettes=(palette,)))), random.Random(seed)
    given = {"prior": data.draw(st.sampled_from([None, "uniform"]))}
    parameters = {key: (PARAMETERS | given)[key] for key in MEASURES[name].takes}
    result = forced(name, rows, strategy, certify=True, **parameters)
    assert b.verify(result, rows, strict=True)
    for _ in range(12):
        other = [list(row) for row in rows]
        for _ in range(chance.choice([1, 1, 2])):
            chance.choice(other)[chance.randrange(len(rows[0]))] = chance.choice(palette)
        table = b.load(other)
        document = json.loads(result.to_json()) | {"instance": plain(instance_of(ranked_table(table)))}
        if b.verify(document, table, strict=True):
            slack = 1e-11 if name == "mixture-dec" else 0
            assert result.lower - slack <= truth_of(name, other, **given) <= result.upper + slack


def rules_in(result):
    return {
        step["rule"] + "+" * ("symmetries" in step) for steps in result.refutations.values() for step in steps
    }


@pytest.mark.parametrize(
    ("family", "value", "strategy", "rules"),
    [
        ("steiner:3", 18, Strategy(), {"branch+", "reduce", "count"}),
        ("hypercube:6", 12, Strategy(), {"branch+"}),
        ("grid:8", 16, Strategy(counted_nodes=0, proof_conflicts=0, symmetry_edges=0), {"branch", "weights"}),
        ("grid:9", 20, Strategy(), {"cores"}),
    ],
)
def test_published_optima_are_proved_by_each_kind_of_step(family, value, strategy, rules):
    assert rules <= rules_in(assert_finds(value, "zero-teaching", family, strategy))


@pytest.mark.parametrize("seed", range(4))
def test_proofs_by_lps_hold_with_components(seed):
    block = sparse(seed, 20, 8, 2)
    twice = [row + [0] * 8 for row in block] + [[0] * 8 + row for row in block]
    assert_finds(2 * reference.zero_teaching(block), "zero-teaching", twice, BY_LPS)


@pytest.mark.parametrize("strategy", [Strategy(), BY_LPS], ids=["counting", "lps"])
@pytest.mark.parametrize(
    "name",
    ["randomized-zero-teaching", "randomized-query-complexity", "recursive-teaching", "extended-teaching"],
)
@given(seed=st.integers(0, 10**6))
def test_what_is_too_large_to_evaluate_gets_steps(name, strategy, seed):
    is_tiny = name == "randomized-query-complexity"
    rows = (
        hints(seed, 5, 4)
        if is_tiny and seed % 2
        else sparse(seed, 5 if is_tiny else 14, 4 if is_tiny else 6, 2)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("banditdim.solver.verify.limits.WORK_LIMIT", 0)
        parameters = {key: PARAMETERS[key] for key in MEASURES[name].takes}
        assert_finds(truth_of(name, rows), name, rows, strategy, **parameters)


def test_the_checker_and_the_registry_agree_on_each_measure():
    assert DEFINITIONS.keys() == MEASURES.keys()
    for name, measure in MEASURES.items():
        assert DEFINITIONS[name].takes + DEFINITIONS[name].may_take == measure.takes
        assert set(DEFINITIONS[name].refuses) == set(measure.refuses) - {
            "relative",
            "exact",
            "sure",
            "improper",
        }


def test_a_borrowed_bound_carries_the_proof_of_its_source():
    found = b.compute("steiner:2", ["zero-teaching", "query-complexity"], certify=True)["query-complexity"]
    (relation,) = found.refutations["lower"]
    assert relation["chain"] == ["zero-teaching", "max-queries", "query-complexity"]
    assert b.verify(found, strict=True)


def test_strict_fails_on_a_bound_without_a_proof_and_a_note_says_why(run, tmp_path):
    (tmp_path / "r.json").write_text(run("compute steiner:2 -m zero-teaching --json").out)
    assert (run("verify r.json --partial").status, run("verify r.json").status) == (0, 1)
    done = run("compute steiner:2 -m haystack --certify --time-limit 0 --json")
    (entry,) = done.json["results"]
    assert entry["proof"]["upper"] == "search" and "refutations" not in entry
    assert "time ran out" in entry["notes"][0] and "time ran out" in done.err


def test_batches_and_sweeps_are_certified(run, tmp_path):
    line = "batch steiner:2 warmuth -m portfolio -o out.jsonl"
    run(line)
    assert "1 computed, 1 kept" in run(line, "--certify").out
    assert "2 kept" in run(line, "--certify").out and "2 kept" in run(line).out
    assert run("verify out.jsonl --strict").status == 0
    run(line, "nothing.csv")
    assert (run("verify out.jsonl --partial").status, run("verify out.jsonl").status) == (0, 1)
    for words in ("random:60,14,20,1", "linear:3 -m max-queries --epsilon 0 1/3"):
        assert not b.verify(run(f"sweep {words} --json").out, strict=True)
        assert b.verify(run(f"sweep {words} --certify --json").out, strict=True)


JUNK = [None, True, -1, 10**30, 0.5, "x", [], [[]], {}, [10**9], [None], {"rule": 1}]


@pytest.mark.parametrize("source", ["steiner:2", "mastermind:2,3"])
def test_a_damaged_proof_never_gives_a_traceback(source):
    chance = random.Random(0)
    for result in b.compute(source, "all", certify=True).values():
        for _ in range(15 * bool(result.refutations)):
            place = (document := json.loads(result.to_json()))["results"][0]
            key = "refutations"
            while isinstance(place[key], list | dict) and place[key] and chance.random() < 0.85:
                place = place[key]
                key = chance.choice(list(place) if isinstance(place, dict) else range(len(place)))
            place[key] = chance.choice(JUNK)
            (check,) = b.verify(document, strict=True, explain=True).checks
            assert check.measure in (result.measure, "document")
