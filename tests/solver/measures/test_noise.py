"""The measures whose brute force needs care, and the witnesses of those under noise."""

import json
from fractions import Fraction
from itertools import islice, product

import highspy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.formulations import distances, information
from banditdim.formulations.problems import NoisyGame
from banditdim.instances.function_class import ranked_table
from banditdim.solver.engines.noise.exact import NoisyTrees
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, forced, hints
from tests.running import refused
from tests.tables import BITS, ODD, PARAMETERS, TENTHS, cells, fewer_examples, loaded, tables


@given(
    tables(rows=3, arms=3, palettes=(TENTHS, TENTHS, BITS)), st.integers(0, 2), st.booleans(), st.booleans()
)
def test_noisy_pulls_are_enough_at_their_least_regret_and_not_just_below(rows, pulls, is_below, minimize):
    regrets = list(islice(reference.noisy_regrets(reference.distinct(rows)), pulls + 1))
    epsilon = regrets[-1] if not is_below or not pulls else (regrets[-1] + regrets[-2]) / 2
    epsilon = epsilon or min((each for each in regrets if each), default=1) / Fraction(2)
    truth = next(count for count, each in enumerate(regrets) if each <= epsilon)
    table = loaded([[1 - cell for cell in row] for row in rows], minimize=True) if minimize else loaded(rows)
    result = b.noisy_query_complexity(table, epsilon=epsilon, certify=True)
    assert result.value == truth and b.verify(result, table, strict=True, explain=True)
    assert b.randomized_query_complexity(table, epsilon=epsilon).value <= truth
    hurried = b.noisy_query_complexity(table, epsilon=epsilon, time_limit=0)
    assert hurried.lower <= truth <= hurried.upper and b.verify(hurried, table, strict=False)


@given(tables(rows=3, arms=3, palettes=(TENTHS, TENTHS, BITS)), PARAMETERS["epsilon"], st.booleans())
def test_noisy_pulls_are_enough_at_their_least_chance_of_failing(rows, epsilon, minimize):
    failures = list(islice(reference.noisy_failures(reference.distinct(rows), epsilon=epsilon), 3))
    delta = min((each for each in failures if each), default=Fraction(1, 2))
    truth = next(count for count, each in enumerate(failures) if each <= delta)
    table = loaded([[1 - cell for cell in row] for row in rows], minimize=True) if minimize else loaded(rows)
    result = b.noisy_pac_query_complexity(table, epsilon=epsilon, delta=delta, certify=True)
    assert result.value == truth and b.verify(result, table, strict=True, explain=True)
    assert b.pac_query_complexity(table, epsilon=epsilon, delta=delta).value <= truth
    hurried = b.noisy_pac_query_complexity(table, epsilon=epsilon, delta=delta, time_limit=0)
    assert hurried.lower <= truth <= hurried.upper and b.verify(hurried, table, strict=False)


def test_too_few_even_pulls_bound_nothing():
    """With the gap 1/5, kΔ²/2 ≥ 0.7·⌈log₂ 20⌉ takes k = 175."""
    coins = [[0.6, 0.4], [0.4, 0.6]]
    document = json.loads(b.noisy_pac_query_complexity(coins, delta=0.05, time_limit=0).to_json())
    (entry,) = document["results"]
    assert entry["witness"]["pulls_of_each_arm"] == 175
    entry["witness"]["pulls_of_each_arm"] = 174
    assert not b.verify(document, coins, strict=False)


def test_noise_never_gives_certainty():
    with refused("needs a --delta above 0"):
        b.noisy_pac_query_complexity("staircase:3", delta=0)
    assert len(b.sweep("needle:3", "noisy-pac-query-complexity", over="delta").steps) > 1


def test_two_coins_need_the_pulls_that_the_binomial_gives():
    from math import comb

    def error(pulls):
        """Of a majority vote, with a tie broken by chance."""
        terms = (
            comb(pulls, k) * 3**k * 2 ** (pulls - k) * Fraction(1 + (2 * k < pulls), 2)
            for k in range(pulls // 2 + 1)
        )
        return sum(terms) / 5**pulls

    result = b.noisy_query_complexity([[0.6, 0.4], [0.4, 0.6]], epsilon=0.02, certify=True)
    assert result.value == next(pulls for pulls in range(99) if error(pulls) / 5 <= Fraction(1, 50)) > 30
    assert b.verify(result, [[0.6, 0.4], [0.4, 0.6]], strict=True)


@given(tables(palettes=(BITS, TENTHS, ODD)), st.sampled_from([0, Fraction(1, 3), 1, 5000]), st.data())
def test_mixture_dec_encloses_its_definition_within_a_billionth(rows, gamma, data):
    rows = reference.distinct(rows)
    amounts = data.draw(
        st.none() | st.lists(st.integers(0, 4), min_size=len(rows), max_size=len(rows)).filter(any)
    )
    given = {f"f{i}": each for i, each in enumerate(amounts or (), 1) if each} or "uniform"
    truth = reference.mixture_dec(rows, gamma, amounts and [Fraction(each, sum(amounts)) for each in amounts])
    for limit, width in ((60, Fraction(1, 10**9)), (0, 10**9)):
        result = b.mixture_dec(rows, gamma=gamma, reference=given, time_limit=limit)
        assert result.lower - 1e-11 <= truth <= result.upper + 1e-11 and result.upper - result.lower <= width
        assert b.verify(result, rows, strict=True, explain=True)


@pytest.mark.parametrize("name", ["expected-max-queries", "randomized-max-queries", "minimax-regret"])
@pytest.mark.parametrize("seed", range(3))
def test_with_no_listing_the_values_are_proved(name, seed, monkeypatch):
    monkeypatch.setattr("banditdim.solver.measures.adapters.tree_games.can_list_trees", lambda *_: False)
    rows = [[*map(Fraction, row)] for row in hints(seed, 6, 4)]
    given = {
        "minimax-regret": {"horizon": 4},
        "randomized-max-queries": {"epsilon": 0, "delta": Fraction(1, 4)},
    }
    parameters = given.get(name, {"epsilon": 0})
    truth = getattr(reference, name.replace("-", "_"))(rows, **parameters)
    assert_finds(truth, name, rows, Strategy(), **parameters)


@pytest.mark.parametrize("size", [2, 7, 20])
def test_the_bounds_of_aks_are_tight_on_a_needle(size):
    assert b.expected_max_queries(f"needle:{size}").value == Fraction(size + 1, 2)
    assert b.randomized_max_queries(f"needle:{size}", delta=0.25).value == -(-3 * size // 4)
    assert b.minimax_regret(f"needle:{size}", horizon=10**6).value == Fraction(size - 1, 2)


@pytest.mark.parametrize("seed", range(3))
def test_each_row_has_its_own_least_value_and_allocation(seed):
    table = b.load(f"random:24,9,2,{seed}")
    rows, good = cells(table), reference._is_good(cells(table), 0, 0)
    for entry in b.characteristic_time(table).witness.allocations[::6]:
        row = ranked_table(table).tasks.index(entry.function)
        rivals = ([g for j, g in enumerate(rows) if not good(j, a)] for a in range(9) if good(row, a))
        least = min(
            _lp([[(p - q) ** 2 / 2 for p, q in zip(rows[row], g, strict=True)] for g in own])
            for own in rivals
        )
        assert entry.value == sum(entry.pulls.values()) and float(entry.value) == pytest.approx(least)


def _lp(information):
    from scipy.optimize import linprog

    return linprog(
        [1] * 9, [[-float(each) for each in row] for row in information], [-1] * len(information)
    ).fun


def test_a_reference_comes_from_a_file_in_the_command_and_in_a_manifest(run, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/w.csv").write_text("function,weight\nf1,9\nf2,16\n")
    (tmp_path / "sub/m.toml").write_text(
        '[[instance]]\nsource = "needle:2"\nmeasures = ["mixture-dec"]\nreference = "w.csv"\n'
    )
    truth = reference.mixture_dec([[1, 0], [0, 1]], 1, [Fraction(9, 25), Fraction(16, 25)])
    (entry,) = json.loads(run("compute needle:2 -m mixture-dec --reference sub/w.csv --json").out)["results"]
    assert float(Fraction(entry["value"])) == pytest.approx(float(truth))
    assert entry["parameters"]["reference"] == {"f1": "9/25", "f2": "16/25"}
    assert (
        run("batch --manifest sub/m.toml -o out.jsonl --csv out.csv --jobs 1").status
        == run("verify out.jsonl").status
        == 0
    )
    assert json.loads((tmp_path / "out.jsonl").read_text())["results"][0]["value"] == entry["value"]
    assert (
        'line 3: there is no function "f2"'
        in run("compute needle:1 -m mixture-dec --reference sub/w.csv").err
    )


@pytest.mark.parametrize("suffix", ["lp", "mps"])
def test_the_exported_model_of_mixture_dec_has_its_value(suffix, tmp_path):
    b.export("staircase:3", "mixture-dec", path := tmp_path / f"m.{suffix}")
    assert optimum_of(path) == pytest.approx(float(reference.mixture_dec(cells(b.load("staircase:3")), 1)))
    with refused("--reference worst, mixture-dec is not one LP"):
        b.export("staircase:3", "mixture-dec", path, reference="worst")


def optimum_of(path):
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.readModel(str(path))
    solver.run()
    return solver.getObjectiveValue()


@given(
    tables(rows=3, arms=3, palettes=(TENTHS, TENTHS, BITS)),
    st.integers(1, 3),
    PARAMETERS["prior"],
    st.booleans(),
    st.booleans(),
)
def test_noisy_regret_is_that_of_the_best_mixture_of_all_trees(rows, horizon, prior, minimize, must_step):
    truth = reference.noisy_minimax_regret(reference.distinct(rows), horizon, prior)
    table = loaded([[1 - cell for cell in row] for row in rows], minimize=True) if minimize else loaded(rows)
    with pytest.MonkeyPatch.context() as patch:
        if must_step:
            patch.setattr("banditdim.solver.verify.limits.WORK_LIMIT", 0)
        result = b.noisy_minimax_regret(table, horizon=horizon, prior=prior, certify=True)
        assert result.value == truth and b.verify(result, table, strict=True, explain=True)
    assert b.minimax_regret(table, horizon=horizon, prior=prior).value <= truth
    hurried = b.noisy_minimax_regret(table, horizon=horizon, prior=prior, time_limit=0)
    assert hurried.lower <= truth <= hurried.upper and b.verify(hurried, table, strict=False)


@pytest.mark.parametrize(("suffix", "prior"), [("lp", None), ("mps", None), ("lp", {"f1": 1, "f3": 2})])
def test_the_one_lp_of_noisy_regret_has_the_value_that_the_search_finds(suffix, prior, tmp_path):
    table = b.load("random:4,3,4,2")
    path = tmp_path / f"m.{suffix}"
    key = b.export(table, "noisy-minimax-regret", path, horizon=6, prior=prior)
    assert optimum_of(path) == pytest.approx(
        float(b.noisy_minimax_regret(table, horizon=6, prior=prior).value)
    )
    assert json.loads(key.read_text())["variables"]["x4"] == "pull x1 after x1 showed 0 ×1"
    with refused("past the limit.*--horizon"):
        b.export(table, "noisy-minimax-regret", path, horizon=10**6)


def test_a_horizon_that_is_out_of_reach_gets_the_bound_of_a_shorter_one():
    coins = [[0.6, 0.4], [0.4, 0.6]]
    result = forced("noisy-minimax-regret", coins, Strategy(cache_bytes=500_000), horizon=10**6, certify=True)
    assert result.lower in [b.noisy_minimax_regret(coins, horizon=rounds).value for rounds in (8, 16, 32)]
    verdict = b.verify(result, coins, strict=True, explain=True)
    assert result.upper < 10**5 and verdict and "rounds alone lose that much" in str(verdict)


@fewer_examples(3)
@given(tables(rows=3, arms=3, palettes=(BITS, ODD)), st.sampled_from([0, Fraction(1, 3), 1, 50]))
def test_the_worst_mixture_is_no_better_than_any_on_a_grid(rows, gamma):
    rows = reference.distinct(rows)
    result = forced("mixture-dec", rows, Strategy(mixture_splits=40), gamma=gamma, reference="worst")
    assert b.verify(result, rows, strict=True, explain=True)
    grid = [each for each in product(range(7), repeat=len(rows)) if sum(each) == 6]
    values = [reference.mixture_dec(rows, gamma, [Fraction(part, 6) for part in each]) for each in grid]
    worst = result.witness.get("reference", {"f1": 1})
    found = [worst.get(f"f{row}", 0) for row in range(1, len(rows) + 1)]
    assert max(values) - 1e-9 <= result.upper
    assert result.lower <= reference.mixture_dec(rows, gamma, found) + 1e-9


def test_the_worst_mixture_of_two_needles_is_enclosed_closely():
    """Both arms tell the same, so the loss is 1/2 − 2γ(1 − √q) at its largest, on the uniform reference."""
    result = b.mixture_dec("needle:2", gamma=0.25, reference="worst")
    assert result.lower <= 2**0.5 / 4 <= result.upper <= result.lower + Fraction(1, 10**4)


@pytest.mark.parametrize(
    ("claim", "parameters", "verdict"),
    [
        ("(haystack + 1) / 2 <= expected-max-queries", {"epsilon": 0.25}, "holds"),
        ("randomized-max-queries >= max-queries", {"epsilon": 0.25, "delta": 0.5}, "refuted"),
        ("minimax-regret <= horizon / 10", {"horizon": 3}, "refuted"),
        ("mixture-dec >= 0", {}, "refuted"),
        ("graves-lai + square-dec <= characteristic-time + 1", {"epsilon": 0.25}, "holds"),
        ("noisy-query-complexity >= randomized-query-complexity", {"epsilon": 0.25}, "holds"),
    ],
)
def test_a_hunt_takes_them(claim, parameters, verdict):
    found = b.hunt(claim, arms=2, functions=2, values="0,1/2,1", jobs=1, **parameters)
    assert found.verdict == verdict and (verdict == "holds" or b.verify(found.to_json(), strict=False))


def test_simulate_shows_the_floor_without_noise_and_under_bernoulli_noise(run):
    plain = b.simulate("needle:4", ["greedy-mab", "ucb"], horizon=20)
    assert (
        plain.minimax_regret
        == Fraction(3, 2)
        <= min(each.cumulative_regret.worst[-1] for each in plain.learners)
    )
    assert b.simulate("needle:4", "ucb", horizon=20, noise="gaussian:1").minimax_regret is None
    floor = reference.noisy_minimax_regret(cells(b.load("staircase:3")), 3)
    text = run("simulate staircase:3 --learner ucb --horizon 3 --noise bernoulli").out
    assert f"noisy-minimax-regret is {floor}" in text


def test_a_prior_comes_from_a_file_in_each_command_that_takes_one(run, tmp_path):
    """A needle is best sought where it is likelier: 3/4 × 1 + 1/4 × 2 pulls."""
    (tmp_path / "w.csv").write_text("function,weight\nf1,1\nf3,3\n")
    asked = "needle:3 -m expected-max-queries --prior w.csv"
    (tmp_path / "one.json").write_text(run(f"compute {asked} --certify --json").out)
    (entry,) = json.loads((tmp_path / "one.json").read_text())["results"]
    assert (entry["value"], entry["parameters"]["prior"]) == ("5/4", {"f1": "1/4", "f3": "3/4"})
    (tmp_path / "sweep.json").write_text(run(f"sweep {asked} --epsilon 0,1 --json").out)
    steps = json.loads((tmp_path / "sweep.json").read_text())["steps"]
    assert [step["value"] for step in steps] == ["5/4", "1"]
    assert run(f"batch {asked} -o many.jsonl").status == 0
    assert json.loads((tmp_path / "many.jsonl").read_text())["results"][0]["value"] == "5/4"
    assert all(run(f"verify {name}").status == 0 for name in ("one.json", "sweep.json", "many.jsonl"))

    assert "1 computed" in run("batch needle:3 -m expected-max-queries -o many.jsonl").out
    assert run("compute needle:2 -m minimax-regret --prior w.csv").refuses("w.csv", "f3")


def test_a_hunt_under_the_uniform_prior_is_about_the_mean():
    claim = "2 * expected-max-queries >= haystack + 1"
    assert b.hunt(claim, arms=3).verdict == "holds"
    found = b.hunt(claim, arms=3, prior="uniform")
    assert found.verdict == "refuted" and b.verify(found, strict=True)


@pytest.mark.parametrize("name", ["mixture-dec", "noisy-query-complexity"])
def test_a_large_problem_is_built_in_steps_at_which_it_can_stop(name, monkeypatch):
    """With the regrets at hand, each arm gives the deadline a chance."""
    table = b.load(np.random.RandomState(0).randint(2, size=(6, 40)))
    regrets = distances.regrets(ranked_table(table), lambda: None)
    checks = []
    if name == "mixture-dec":
        information.mixture_dec(
            ranked_table(table), regrets, Fraction(1), [Fraction(1, 6)] * 6, lambda: checks.append(1)
        )
    else:
        monkeypatch.setattr(Budget, "check", lambda _: checks.append(1))
        NoisyTrees(NoisyGame(ranked_table(table).ranks, 1, regrets), Budget())
    assert len(checks) >= 40
