"""Bounds come from the brute-force reference, and the learners are driven as a user would drive them."""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.solver.learners import driving, fixed, registry
from banditdim.solver.learners.plans import Rng
from tests import reference
from tests.tables import BITS, TENTHS, deltas, epsilons, loaded, tables

positive = st.sampled_from([Fraction(1, 10), Fraction(3, 10), Fraction(9, 10), Fraction(1, 10**9)])


def drive(name, table, row, **settings):
    """The arms that were pulled, and the answer."""
    learner, pulled = b.learner(name, table, **settings), []
    while (arm := learner.propose()) is not None:
        pulled.append(int(arm[1:]) - 1)
        learner.observe(arm, row[pulled[-1]])
    return pulled, int(learner.recommend()[1:]) - 1


def check_sure(name, rows, most, epsilon=0, must_pull=False, **settings):
    table = loaded(rows)
    for row, good in zip(rows, reference.good(rows, epsilon=epsilon), strict=True):
        pulled, answer = drive(name, table, row, epsilon=epsilon, **settings)
        assert len(pulled) <= most
        assert answer in good and (answer in pulled or not must_pull)


def every_run(name, rows, row, **settings):
    """Each run with its exact probability, by replaying every sequence of draws."""
    waiting, table = [[]], loaded(rows)
    while waiting:
        script, path, chances = waiting.pop(), [], []

        def draw(_, weights, script=script, path=path, chances=chances):
            weights = list(weights)
            if len(path) == len(script):
                waiting.extend([*path, other] for other in range(1, len(weights)))
                script.append(0)
            path.append(script[len(path)])
            chances.append(Fraction(weights[path[-1]], sum(weights)))
            return path[-1]

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(driving.Rng, "draw", draw)
            outcome = drive(name, table, row, **settings)
        yield math.prod(chances), *outcome


def check_likely(name, rows, most, delta, epsilon=0):
    for row, good in zip(rows, reference.good(rows, epsilon=epsilon), strict=True):
        runs = list(every_run(name, rows, row, delta=delta, epsilon=epsilon))
        assert sum(chance for chance, _, _ in runs) == 1
        assert max(len(pulled) for _, pulled, _ in runs) <= most
        assert sum(chance for chance, _, answer in runs if answer in good) >= 1 - delta


@given(tables(palettes=(BITS,)))
def test_zero_teaching_names_an_optimal_arm_with_one_pull_fewer(rows):
    check_sure("zero-teaching", rows, reference.zero_teaching(rows) - 1)


@given(tables(missing=True), epsilons)
def test_the_optimal_tree_pulls_a_good_arm_within_max_queries(rows, epsilon):
    check_sure("optimal-tree", rows, reference.max_queries(rows, epsilon=epsilon), epsilon, must_pull=True)


@given(tables(missing=True), epsilons)
def test_greedy_max_pulls_a_good_arm_within_the_haystack_bound(rows, epsilon):
    rows = reference.distinct(rows)
    most = 1 + reference.haystack(rows, epsilon=epsilon) * math.log(len(rows))
    check_sure("greedy-max", rows, most, epsilon, must_pull=True)


@given(tables(palettes=(TENTHS, BITS)), positive)
def test_level_set_keeps_the_corrected_bound(rows, epsilon):
    most = math.ceil((2 - epsilon) / epsilon) * reference.level_set_teaching(rows, epsilon=epsilon / 2)
    check_sure("level-set", rows, most, epsilon)


@given(tables(palettes=(TENTHS, BITS)), positive)
def test_bisection_takes_a_logarithm_of_rounds(rows, epsilon):
    most = math.ceil(math.log2(2 / epsilon)) * reference.level_set_teaching(rows, epsilon=epsilon / 2)
    check_sure("level-set-bisection", rows, most, epsilon)


@given(tables(), positive, st.sampled_from([0, 60]), st.booleans())
def test_bisection_keeps_its_guarantee_on_any_scale_and_with_no_time(rows, epsilon, seconds, minimize):
    table = loaded(rows, minimize=minimize)
    (outcome,) = b.simulate(table, "level-set-bisection", epsilon=epsilon, time_limit=seconds).learners
    assert outcome.worst_pulls <= outcome.guarantee.pulls and outcome.worst_regret <= epsilon


def test_on_a_long_staircase_bisection_beats_climbing():
    climbing, bisection = b.simulate(
        "staircase:64", ["level-set", "level-set-bisection"], epsilon=0.01
    ).learners
    assert bisection.worst_pulls <= 8 < 32 < climbing.worst_pulls


@pytest.mark.parametrize("name", ["level-set", "optimal-tree", "greedy-max"])
@given(tables(missing=True), positive, st.sampled_from([0, 60]), st.booleans())
def test_the_stated_guarantee_holds_on_any_scale_and_with_no_time(name, rows, epsilon, seconds, minimize):
    table = loaded(rows, minimize=minimize)
    (outcome,) = b.simulate(table, name, epsilon=epsilon, time_limit=seconds).learners
    assert outcome.lower_bound.pulls <= outcome.worst_pulls <= outcome.guarantee.pulls
    assert outcome.worst_regret <= epsilon and outcome.success_rate == 1 and not outcome.broken


@given(tables(rows=6, palettes=(BITS,)), deltas)
def test_randomized_zero_teaching_succeeds_with_exactly_enough_probability(rows, delta):
    check_likely("randomized-zero-teaching", rows, reference.randomized_zero_teaching(rows, delta) - 1, delta)


@given(tables(rows=3, arms=3, missing=True), epsilons)
def test_maximin_sampling_succeeds_with_enough_probability(rows, epsilon):
    most = math.ceil(math.log(2) / reference.level_set_volume(rows, epsilon=epsilon))
    check_likely("maximin-sampling", rows, most, Fraction(1, 2), epsilon)


@given(tables(rows=5, arms=5), st.sampled_from([Fraction(1, 2), Fraction(9, 10), Fraction(3)]))
def test_randomized_level_set_has_expected_regret_within_epsilon(rows, epsilon):
    for row in rows:
        runs = every_run("randomized-level-set", rows, row, epsilon=epsilon)
        assert sum(chance * (max(row) - row[answer]) for chance, _, answer in runs) <= epsilon


@given(tables())
def test_without_noise_greedy_mab_loses_a_bounded_amount(rows):
    cells = [cell for row in rows for cell in row]
    most = (min(len(reference.distinct(rows)), len(rows[0])) + 1) * (max(cells) - min(cells))
    for row in rows:
        pulled, answer = drive("greedy-mab", rows, row, horizon=40)
        assert len(pulled) == 40 and row[answer] == max(row)
        assert sum(max(row) - row[arm] for arm in pulled) <= most


def test_under_noise_greedy_mab_keeps_its_bound_and_beats_ucb():
    # The means are over 64 runs, and lie more than twenty standard errors apart.
    mab, ucb = b.simulate(
        "address:4", ["greedy-mab", "ucb"], horizon=2000, noise="gaussian:0.1", runs=64
    ).learners
    repeats = math.ceil(8 * 0.1**2 / 0.5**2 * math.log(2 * 16 * 2000))
    assert mab.guarantee.cumulative_regret == 16 * repeats + 1
    assert mab.cumulative_regret.mean[-1] < min(16 * repeats + 1, ucb.cumulative_regret.mean[-1])


def test_ucb_follows_its_index_alone_and_in_lockstep():
    row, counts, expected = [0.2, 0.5, 0.9], Counter(), []
    for done in range(60):
        index = [
            row[x] + math.sqrt(2 * math.log(done) / counts[x]) if counts[x] else math.inf for x in range(3)
        ]
        expected.append(index.index(max(index)))
        counts[expected[-1]] += 1
    assert drive("ucb", [row], row, horizon=60) == (expected, 2)
    curve = b.simulate([row], "ucb", horizon=60).learners[0].cumulative_regret
    assert curve.mean[-1] == pytest.approx(sum(0.9 - row[arm] for arm in expected))


def test_e2d_plays_the_best_arm_once_the_function_is_known():
    assert drive("e2d", [[0.1, 1, 0], [0.2, 0, 1]], [0.2, 0, 1], horizon=30)[0][-20:] == [2] * 20


@pytest.mark.parametrize("inner", ["optimal-tree", "level-set", "maximin-sampling", "randomized-level-set"])
def test_the_no_regret_adapter_loses_only_on_its_exploring_rounds(inner):
    # About 2√T = 89 rounds explore, and each loses at most 1. The margin is for the early answers.
    (outcome,) = b.simulate("signpost:3", f"no-regret:{inner}", horizon=2000, runs=30).learners
    assert outcome.worst_pulls == outcome.mean_pulls == 2000
    assert 20 < outcome.cumulative_regret.mean[-1] < 200


def test_an_arm_from_a_no_regret_learner_has_the_regret_of_an_average_round():
    rows = [[0.1, 1, 0], [0.2, 0, 1]]
    runs = list(every_run("arm-from:ucb", rows, rows[0], horizon=20))
    expected = sum(chance * (1 - rows[0][answer]) for chance, _, answer in runs)
    assert expected == pytest.approx(sum(1 - rows[0][arm] for arm in runs[0][1]) / 20)


def test_draws_follow_their_weights():
    chance = Rng(0)
    counts = Counter(chance.draw([1, 0, 3]) for _ in range(4000))
    assert counts[1] == 0 and abs(counts[0] - 1000) < 110  # Four standard deviations.


def test_these_checks_and_simulate_catch_a_learner_that_is_wrong(monkeypatch, run):
    def hasty(setting):
        plan = fixed.zero_teaching(setting)
        return replace(plan, policy=lambda _: fixed._all_but_last(setting, ["x1", "x2"]))

    for name in ("zero-teaching", "randomized-zero-teaching"):
        monkeypatch.setitem(registry.LEARNERS, name, replace(registry.LEARNERS[name], plan=hasty))
    needle = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    with pytest.raises(AssertionError):
        check_sure("zero-teaching", needle, 2)
    with pytest.raises(AssertionError):
        check_likely("randomized-zero-teaching", needle, 2, Fraction(1, 2))
    done = run("simulate needle:3 --learner zero-teaching")
    assert done.status == 1 and "failed on f3" in done.out
