import pytest

import banditdim as b
from tests.running import refused


def test_a_reward_that_no_row_explains_is_an_error_and_changes_nothing():
    learner = b.learner("greedy-max", "signpost:4")
    with refused(r"no function.*explains the reward 0.9"):
        learner.observe(learner.propose(), 0.9)
    learner.observe("x1", 0.125)
    assert learner.propose() == learner.propose() == "x3"
    with refused("proposed"):
        learner.observe("x2", 0)
    learner.observe("x3", 1)
    assert (learner.propose(), learner.recommend()) == (None, "x3")


def test_rewards_come_in_the_users_sign_and_may_be_coarse_or_cut_off():
    table = b.load([[10, 99, 30], [99, 20, 10], [25, 12, 99]], minimize=True, cutoff=60, resolution=10)
    learner, truth = b.learner("optimal-tree", table), {"x1": 75, "x2": 21.5, "x3": 10.3}
    while arm := learner.propose():
        learner.observe(arm, truth[arm])
    assert learner.recommend() == "x3"


def test_a_float_stands_for_the_third_that_it_is_nearest():
    learner = b.learner("greedy-max", "linear:3")
    learner.observe(learner.propose(), 1 / 3)
    assert learner.propose() is not None


def test_a_trace_shows_the_rows_that_are_still_possible(run):
    (outcome,) = run("simulate signpost:3 --learner optimal-tree --truth f2 --trace --json").json["learners"]
    pulls = [(pull["arm"], pull["reward"], pull["possible"]) for pull in outcome["trace"]["pulls"]]
    assert pulls == [("x1", "1/6", ["f2"]), ("x3", "1", ["f2"])] and outcome["runs"] == 1


def test_a_seed_repeats_a_simulation_and_the_interval_holds_the_true_rate():
    first, again, other = (
        b.simulate("needle:4", "randomized-zero-teaching", delta=0.25, seed=s) for s in (1, 1, 2)
    )
    assert first == again and first.learners != other.learners
    low, high = first.learners[0].success_interval
    assert low < 0.75 < high < low + 0.06


def test_a_bounded_solve_gives_a_weaker_guarantee_and_says_so(run):
    assert "a search ran out of time" in run("simulate steiner:3 --learner zero-teaching --time-limit 0").out


def test_a_learner_that_ends_early_keeps_to_its_answer(run, tmp_path):
    line = "simulate signpost:2 --learner optimal-tree ucb --horizon 50 --plot regret.svg --json"
    curve = run(line).json["learners"][0]["cumulative_regret"]
    assert curve["mean"][-1] == curve["mean"][2] > 0
    assert "optimal-tree" in (tmp_path / "regret.svg").read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--learner greedy-max --noise gaussian:0.1", "greedy-mab"),
        ("--learner e2d --noise bernoulli", "ucb"),
        ("--learner ucb --noise gaussian", "gaussian:S"),
        ("--learner zero-teaching", "0/1"),
        ("--learner level-set", "--epsilon"),
        ("--learner maximin-sampling --delta 0", "--delta"),
        ("--learner no-regret:ucb", "optimal-tree"),
        ("--learner greedy", "greedy-ma"),
        ("--learner ucb --truth f9", "f9"),
        ("--learner ucb --horizon 1e9", "limit"),
    ],
)
def test_what_a_learner_cannot_take_is_refused(run, flags, words):
    assert run(f"simulate signpost:3 {flags}").refuses(words)
