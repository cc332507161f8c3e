"""The next trials on a new task."""

import gc
import json
import math
import warnings
import weakref
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.solver.engines.new_task.completion import completed
from banditdim.solver.engines.new_task.gaussian import Posterior, Prior
from banditdim.solver.engines.new_task.known_tasks import known_tasks
from tests.running import refused
from tests.tables import loaded, tables

ARMS = ["hint", "left", "right", "dull"]
# A low hint means that left is best, and a high one that right is.
KINDS = np.array([[0.70, 0.90, 0.40, 0.50], [0.80, 0.45, 0.95, 0.50]])
ROWS = KINDS[np.arange(30) % 2] + np.random.RandomState(0).uniform(-0.01, 0.01, (30, 4)).round(3)
FRAME = pd.DataFrame(ROWS.round(3), columns=ARMS, index=[f"task{number}" for number in range(30)])
TABLE = b.load(FRAME)
RANDOM = np.random.RandomState(1).rand(25, 9).round(3)


@pytest.fixture
def files(run, tmp_path):
    FRAME.to_csv(tmp_path / "t.csv")
    FRAME.mask(np.arange(120).reshape(30, 4) % 7 == 0).to_csv(tmp_path / "gaps.csv")
    return tmp_path


@pytest.mark.parametrize("sign", [1, -1])
def test_a_hint_leads_to_the_best_arm(sign):
    table = b.load(sign * FRAME, minimize=sign < 0)
    assert b.suggest(table).arms == ["hint"] and b.suggest(table).best is None
    assert b.suggest(table, {"hint": sign * 0.7}).arms == ["left"]
    found = b.suggest(table, {"dull": sign * 0.5, "hint": sign * 0.8})
    assert (found.arms, found.best, found.best_reward) == (["right"], "hint", sign * Fraction(4, 5))


@given(tables(missing=True), st.data())
def test_it_takes_any_history_in_any_order_and_never_repeats_an_arm(rows, data):
    table = loaded(rows)
    arms = data.draw(st.permutations(table.arms))
    rewards = data.draw(st.lists(st.none() | st.floats(allow_infinity=False), max_size=len(arms)))
    seen = dict(zip(arms, rewards, strict=False))
    pending = arms[len(seen) :][: data.draw(st.integers(0, 2))]
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        warnings.simplefilter("error", RuntimeWarning)
        found = b.suggest(table, seen, pending, count=3)
        assert found == b.suggest(loaded(rows), list(seen.items())[::-1], pending[::-1], count=3)
    left = set(arms) - {*seen, *pending}
    assert len(set(found.arms)) == min(3, len(left)) and left >= set(found.arms)
    finished = [reward for reward in rewards if reward is not None and not math.isnan(reward)]
    assert seen.get(found.best) == max(finished, default=None)


def test_each_arm_of_an_answer_is_picked_as_if_those_before_it_were_pending():
    seen = {"x2": 0.4, "x5": 0.6}
    arms = b.suggest(RANDOM, seen, count=5).arms
    assert arms == [b.suggest(RANDOM, seen, arms[:place]).arms[0] for place in range(5)]


def test_the_arms_of_an_answer_complement_each_other():
    table = b.load(FRAME.assign(twin=FRAME["left"] + 0.001))
    arms = b.suggest(table, {"dull": 0.5}, ["hint"], count=2).arms
    assert "right" in arms and len({"left", "twin"} & set(arms)) == 1


def test_with_no_results_it_gives_the_greedy_portfolio():
    assert tuple(b.suggest(RANDOM, count=4).arms) == b.choose(RANDOM, size=4).mean_greedy.arms


def test_the_learner_and_choose_follow_the_same_rule():
    fold = b.choose(RANDOM, size=4, folds=5, adaptive=True).held_out.folds[0]
    unseen = [int(name[1:]) - 1 for name in fold.functions]
    table = b.load(np.delete(RANDOM, unseen, axis=0))
    for task, arms in zip(unseen, fold.adaptive_arms, strict=True):
        seen = {}
        for arm in arms:
            assert b.suggest(table, seen).arms == [arm]
            seen[arm] = RANDOM[task, int(arm[1:]) - 1]


def test_the_posterior_is_the_textbook_conditional():
    shares = np.full(25, 1 / 25)
    prior = Prior(RANDOM, shares)
    covariance = prior.covariances(np.arange(9))
    apart = ~np.eye(9, dtype=bool)
    assert np.allclose(covariance[apart], np.cov(RANDOM.T, bias=True)[apart])

    def slopes(arms):
        return np.linalg.solve(covariance[np.ix_(arms, arms)], covariance[arms])

    seen = np.array([[0.2, 0.9]])
    posterior = Posterior(prior, np.array([1, 4]))
    posterior.expect(7)
    means = prior.means + (seen - prior.means[[1, 4]]) @ slopes([1, 4])
    assert np.allclose(posterior.means(posterior.surprises(seen)), means)
    assert np.allclose(
        posterior.variances, np.diag(covariance - covariance[:, [1, 4, 7]] @ slopes([1, 4, 7]))
    )


def test_what_is_fitted_is_kept_as_long_as_the_table():
    table = b.load(RANDOM)
    b.suggest(table)
    rule = weakref.ref(known_tasks(ranked_table(table)).rule)
    b.suggest(table, {"x1": 0.5})
    assert known_tasks(ranked_table(table)).rule is rule()
    del table
    gc.collect()
    assert rule() is None


@pytest.mark.parametrize("failure", [None, math.nan, "", "NA", "None", pd.NA, -math.inf])
def test_a_failed_run_is_never_the_best(failure):
    assert b.suggest(TABLE, {"hint": failure}).best is None
    assert b.suggest(TABLE, {"hint": failure, "dull": 0.1}).best == "dull"


def test_a_run_past_the_cutoff_has_failed_whatever_its_penalty():
    table = b.load([[1, 9, 20], [20, 2, 5]], minimize=True, cutoff=10, penalty=100)
    assert b.suggest(table, {"x1": 10}).best is None
    learner = b.learner("adaptive-portfolio", table, pulls=1)
    first = learner.propose()
    assert learner.recommend() == first == "x2"
    learner.observe(first, 12)
    assert learner.recommend() == "x1"


@pytest.mark.parametrize(
    ("history", "words"),
    [
        ({"seen": {"lefty": 0.5}}, 'no arm "lefty". Did you mean "left"'),
        ({"pending": ["nothing"]}, 'no arm "nothing"'),
        ({"seen": [("left", 0.5), ("left", 0.5)]}, '"left" is repeated'),
        ({"seen": {"left": 0.5}, "pending": "left"}, '"left" is repeated'),
        ({"pending": ["left", "left"]}, '"left" is repeated'),
        ({"seen": {"left": "good"}}, '"left" must be a finite number, not "good"'),
        ({"seen": {"left": math.inf}}, '"left" must be a finite number'),
        ({"seen": {"left": [1]}}, '"left" must be a finite number'),
        ({"seen": ["left"]}, "maps each arm to its reward"),
        ({"seen": 3}, "maps each arm to its reward"),
        ({"count": 0}, "--count must be a whole number"),
        ({"seen_file": "nowhere.csv"}, "nowhere.csv: the rewards cannot be read"),
    ],
)
def test_a_bad_history_is_refused_by_name(history, words):
    with refused(words):
        b.suggest(TABLE, **history)


def test_a_table_whose_pulls_hide_their_rewards_is_refused():
    with refused("--resolution"):
        b.suggest(b.load(FRAME, resolution=0.1))


def test_only_a_reward_far_outside_the_table_gets_a_warning():
    with pytest.warns(UserWarning, match='80 of "hint" is far outside'):
        assert len(b.suggest(TABLE, {"hint": 80}).warnings) == 1
    assert not b.suggest(TABLE, {"hint": 1, "dull": 0}).warnings


def test_the_command_prints_only_arms_and_notes_the_end(run, files):
    done = run("suggest t.csv --seen hint=0.8 --seen dull= --count 3")
    assert done.out == "right\nleft\n" and "best so far is hint" in done.err and "only 2 arms" in done.err
    everything = "suggest t.csv --seen hint=0.8 --seen dull= --pending left --pending right"
    done = run(everything)
    assert (done.status, done.out) == (0, "") and "nothing is left" in done.err
    document = run(everything, "--json").json
    assert (document["arms"], document["best"], document["best_reward"]) == ([], "hint", "4/5")
    assert run("suggest t.csv --seen hint").refuses("ARM=REWARD", '"hint"')


def test_the_name_of_an_arm_may_hold_an_equals_sign(run, files):
    FRAME.rename(columns={"hint": "C=1,g=2"}).to_csv("named.csv")
    assert run("suggest named.csv --seen C=1,g=2=0.7").out == "left\n"


@pytest.mark.parametrize(
    "content",
    [
        b"dull,\nhint,0.7\n",
        b"\xef\xbb\xbfarm,reward\r\nhint,0.7\r\n\r\ndull,\r\n",
        b",0\nhint,70%\ndull,NaN",
        b"dull;\nhint;0,7\n",
        b",Reward,day,arm\n0,,Monday,dull\n1,0.7,Tuesday,hint\n",
        b'"dull"\tNone\n"hint"\t0.7\n',
    ],
)
def test_a_file_of_results_reads_as_it_is_saved(content, run, files):
    (files / "seen.csv").write_bytes(content)
    expected = run("suggest t.csv --seen dull= --seen hint=0.7 --count 4 --json").json
    assert run("suggest t.csv --seen-file seen.csv --count 4 --json").json == expected
    (files / "seen.json").write_text(json.dumps({"dull": None, "hint": 0.7}))
    assert run("suggest t.csv --seen-file seen.json --count 4 --json").json == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("hint,oops\n", ["line 1", '"hint"', '"oops"']),
        ("hint,0.7\nhint,0.7\n", ["line 2", "repeated"]),
        ("hunt,\n", ["line 1", '"hunt"']),
        ("hint,0.7\nleft\n", ["line 2", "1 cell"]),
        ("hint,0,7\n", ["line 1", "3 cells"]),
    ],
)
def test_a_bad_file_of_results_is_refused_by_line(content, words, run, files):
    (files / "seen.csv").write_text(content)
    assert run("suggest t.csv --seen-file seen.csv").refuses("seen.csv", *words)


@pytest.mark.parametrize("content", ["", "arm,reward\n"])
def test_a_file_of_results_may_be_empty(content, run, files):
    (files / "seen.csv").write_text(content)
    assert run("suggest t.csv --seen-file seen.csv").out == "hint\n"


def test_a_run_that_was_never_made_is_no_failure():
    rare = FRAME.assign(rare=[0.99, 0.99, 0.98, 0.99, *[math.nan] * 26], never=math.nan)
    assert b.suggest(b.load(rare, missing="unknown")).arms == ["rare"]
    assert b.suggest(b.load(rare, missing="worst")).arms == ["hint"]


def test_unknown_cells_are_filled_from_tasks_of_the_same_kind():
    rows = np.tile(ROWS, 3)
    is_unknown = np.random.RandomState(2).random(rows.shape) < 0.3
    errors = np.abs(completed(np.where(is_unknown, -5, rows), is_unknown) - rows)
    errors_of_means = np.abs(rows - rows.mean(axis=0))
    assert (
        not errors[~is_unknown].any() and errors[is_unknown].mean() < 0.6 * errors_of_means[is_unknown].mean()
    )


@pytest.mark.parametrize("options", [{}, {"penalty": 100}, {"normalize": "rank"}])
def test_a_cut_off_run_stays_a_failure_beside_unknown_cells_in_long_and_wide_tables(options):
    wide = [[1, None, 50], [None, None, None], [2, 3, None]]
    runs = [("a", "x", 1), ("a", "y", None), ("a", "z", 50), ("b", "x", None)]
    runs += [("c", "x", 2), ("c", "y", None), ("c", "y", 3)]
    long = pd.DataFrame(runs, columns=["task", "arm", "time"])
    options = {"missing": "unknown", "minimize": True, "cutoff": 10, **options}
    for table in b.load(wide, **options), b.load(long, long=list(long), **options):
        shown = [known_tasks(ranked_table(table)).shown_on(task) for task in range(2)]
        assert np.array_equal(shown, [[-1, math.nan, -math.inf], [-2, -3, math.nan]], equal_nan=True)


@pytest.mark.parametrize(
    "command",
    [
        "compute",
        "compute -m all",
        "compute -m vc",
        "choose --size 2 --folds 3 --adaptive",
        "sweep",
        "report -o r.html",
        "export -m portfolio -o m.lp",
        "simulate --learner optimal-tree",
        "simulate --learner no-regret:adaptive-portfolio --pulls 2",
    ],
)
def test_what_needs_every_cell_refuses_unknown_ones(command, run, files):
    assert run(command, "gaps.csv", "--missing", "unknown").refuses("--missing unknown")


def test_no_result_is_checked_against_unknown_cells(run, files):
    document = run("compute gaps.csv --missing worst -m portfolio --json").json
    document["instance"]["options"]["missing"] = "unknown"
    (files / "result.json").write_text(json.dumps(document))
    done = run("verify result.json")
    assert done.status != 0 and "--missing unknown" in done.out + done.err


def test_in_a_simulation_an_unknown_cell_shows_nothing(run, files):
    command = "simulate gaps.csv --missing unknown --learner adaptive-portfolio --pulls 4 --json"
    assert run(command).json["learners"][0]["worst_regret"] == "0"
    trace = run(command, "--noise", "bernoulli", "--truth", "task0", "--trace").json["learners"][0]["trace"]
    assert [pull["arm"] for pull in trace["pulls"] if pull["reward"] is None] == ["hint"]


@pytest.mark.parametrize("more", ["adaptive-portfolio --noise gaussian:1", "no-regret:adaptive-portfolio"])
def test_normalizing_is_refused_where_the_learner_cannot_see_the_raw_rewards(more, run, files):
    assert run(f"simulate t.csv --normalize rank --pulls 2 --learner {more}").refuses("--normalize")


@pytest.mark.parametrize("how", ["range", "rank"])
@pytest.mark.parametrize("minimize", [False, True])
def test_normalizing_scales_the_regrets_and_leaves_the_pulls(how, minimize):
    rows = RANDOM * np.arange(1, 26)[:, None].round()
    raw = b.load(rows, minimize=minimize, round=6)
    scaled = b.load(rows, minimize=minimize, round=6, normalize=how)
    held, held_raw = (b.choose(table, size=3, folds=3, adaptive=True).held_out for table in (scaled, raw))
    assert [fold.adaptive_arms for fold in held.folds] == [fold.adaptive_arms for fold in held_raw.folds]
    assert held.adaptive.mean_regret != held_raw.adaptive.mean_regret
    seen = {"x1": 3.5, "x2": 1.5}
    assert b.suggest(scaled, seen, count=3) == b.suggest(raw, seen, count=3)

    pulls = []
    for table in scaled, raw:
        outcome = b.simulate(table, "adaptive-portfolio", pulls=3, truth="f7", trace=True).learners[0]
        pulls.append([pull.arm for pull in outcome.trace.pulls])
        learner = b.learner("adaptive-portfolio", table, pulls=3)
        for arm in pulls[-1]:
            learner.observe(arm, raw.cell("f7", arm))
        assert learner.recommend() == (min if minimize else max)(pulls[-1], key=lambda x: raw.cell("f7", x))
    assert pulls[0] == pulls[1]
