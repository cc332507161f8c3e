"""Measures of tables whose replies are given apart from their rewards."""

import random
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.solver.measures.compute import Computation
from banditdim.solver.measures.measure import Refused
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.measures.relations import links_on
from banditdim.solver.parameters import Parameters
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, hints, served_by_many
from tests.running import refused, taken_by
from tests.solver.measures.test_links import assert_holds
from tests.tables import BITS, OVER_TREES, PARAMETERS, TENTHS, epsilons, fewer_examples, loaded, tables

SEE_REPLIES = (
    *("haystack", "max-queries", "adaptive-level-set-teaching", "query-complexity"),
    "nonadaptive-query-complexity",
    *OVER_TREES,
)
TAKE_LABELS = [name for name, measure in MEASURES.items() if Refused.LABELS not in measure.refuses]


@st.composite
def with_replies(draw, rows=6, arms=4, palettes=(BITS, TENTHS), missing=False, labels=None):
    """Distinct rows of rewards and of replies. Some rows share their rewards, and some their replies."""
    rewards = draw(tables(rows, arms, palettes, missing))
    chance = random.Random(draw(st.integers(0, 2**32)))
    choices = labels or chance.choice(["ab", "aab", "abc", "aaaab"])
    pairs = []
    for row in rewards:
        replies = tuple(chance.choices(choices, k=len(row)))
        if pairs and chance.random() < 0.25:
            replies = chance.choice(pairs)[1]
        elif pairs and chance.random() < 0.15:
            row = chance.choice(pairs)[0]
        pairs.append((tuple(row), replies))
    return [list(side) for side in zip(*dict.fromkeys(pairs), strict=True)]


def truth_of(name, rewards, replies, parameters):
    brute_force = getattr(reference, name.replace("-", "_"))
    if name in ("vc", "littlestone"):
        return brute_force(reference.distinct([[int(label == "a") for label in row] for row in replies]))
    if MEASURES[name].is_of_replies:
        return brute_force(reference.distinct(replies), **parameters)
    if name in SEE_REPLIES:
        return brute_force(rewards, **parameters, replies=replies)
    return brute_force(rewards, **parameters)


@pytest.mark.parametrize("name", TAKE_LABELS)
@given(data=st.data())
def test_each_measure_equals_its_definition_with_replies(name, data):
    measure = MEASURES[name]
    function = getattr(b, name.replace("-", "_"))
    rewards, replies = data.draw(
        with_replies(
            rows=5 if name in OVER_TREES else 7,
            palettes=(BITS,) if measure.instead and not measure.is_of_replies else (BITS, TENTHS),
            missing="missing" not in measure.refuses,
            labels="ab" if name in ("vc", "littlestone") else None,
        )
    )
    parameters = {each: data.draw(PARAMETERS[each]) for each in measure.takes}
    truth = truth_of(name, rewards, replies, parameters)
    table = loaded(rewards, replies=replies)
    if truth is None:
        with refused('no arm tells "f.", "f."'):
            function(table, **parameters)
        return

    certified = function(table, **parameters, certify=True)
    assert certified.value == truth
    assert b.verify(certified, table, strict=True, explain=True)
    hurried = function(table, **parameters, time_limit=0)
    assert hurried.lower <= truth <= hurried.upper
    assert b.verify(hurried, table, strict=False)


@given(with_replies(rows=5, labels="ab"), epsilons)
def test_each_relation_that_lends_a_bound_holds_with_replies(drawn, epsilon):
    rewards, replies = drawn
    table = loaded(rewards, replies=replies)
    parameters = Parameters.of({"epsilon": epsilon})

    @cache
    def truth(name):
        if MEASURES[name].refusal(ranked_table(table), parameters):
            return None
        given = {each: getattr(parameters, each) for each in MEASURES[name].takes}
        return truth_of(name, rewards, replies, given)

    for link in links_on(ranked_table(table), parameters):
        low, high = truth(link.smaller), truth(link.larger)
        if low is not None and high is not None:
            assert_holds(link, low, high, parameters.delta)


@fewer_examples(2)
@given(with_replies(rows=5), epsilons)
def test_measures_that_share_work_keep_their_values_with_replies(drawn, epsilon):
    table = loaded(drawn[0], replies=drawn[1])
    for name, result in b.compute(table, "all", epsilon=epsilon, horizon=3, certify=True).items():
        assert result.value == getattr(b, name.replace("-", "_"))(table, **result.parameters).value
        assert b.verify(result, table, strict=True)


def test_the_relations_that_need_rewards_shown_fail_without_them():
    needle = b.load("needle:4").__array__()
    pointing = b.load(needle, replies=[[row] * 4 for row in range(4)])
    assert b.zero_teaching(pointing).value == 4 > b.max_queries(pointing).value == 2
    rewards = [[1, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0]] * 2
    parity = b.load(rewards, replies=[["", a, c ^ d ^ a, d] for d in (0, 1) for c in (0, 1) for a in (0, 1)])
    assert b.query_complexity(parity).value == 3 > b.max_queries(parity).value == 2
    blind = b.load(needle, replies=[[""] * 4] * 4)
    computation = Computation(ranked_table(blind), Parameters(), certify=False)
    for name in ("max-queries", "membership-queries"):
        computation.add(MEASURES[name], Budget())
    assert [result.value for result in computation.results] == [4, 0]


def test_a_random_answer_may_do_where_no_sure_one_does():
    table = b.load([[1, 0, 0], [0, 1, 0], [0, 0, 1]], replies=[list("aab"), list("aab"), list("baa")])
    with refused('query-complexity is impossible here: no arm tells "f1", "f2" apart'):
        b.query_complexity(table, epsilon=0.5)
    with refused("expected regret of 1/2 or more"):
        b.randomized_query_complexity(table, epsilon=0.49)
    assert b.randomized_query_complexity(table, epsilon=0.5).value == 1
    assert b.randomized_query_complexity(table, epsilon=Fraction(2, 3)).value == 0


@pytest.mark.parametrize("name", sorted(MEASURES.keys() - TAKE_LABELS))
def test_a_measure_of_distances_or_noise_refuses_replies(name):
    with refused(f"{name} needs a pull to show its reward. Leave out --replies"):
        b.compute(
            b.load("needle:2", replies=[["a", "b"], ["b", "a"]]), name, **taken_by(name, {"epsilon": 0.5})
        )


@given(tables(palettes=(TENTHS,)), epsilons)
def test_a_resolution_is_the_table_of_replies_that_it_makes(rows, epsilon):
    coarse = b.load(rows, resolution=0.5)
    spelled_out = b.load(rows, replies=reference.shown(rows, Fraction(1, 2)))
    names = ["haystack", "max-queries", "expected-max-queries"]
    one, other = (b.compute(table, names, epsilon=epsilon) for table in (coarse, spelled_out))
    assert [one[name].value for name in names] == [other[name].value for name in names]
    assert b.verify(other["max-queries"], spelled_out, strict=False) and not b.verify(
        other["max-queries"], coarse, strict=False
    )


def test_symmetries_have_to_keep_the_replies():
    """The rewards are a needle's, under every permutation. The replies only point to the next arm."""
    size = 36
    rewards = b.load(f"needle:{size}").__array__()
    replies = [[(row - arm) % size in (0, 1) for arm in range(size)] for row in range(size)]
    table = b.load(rewards, replies=replies)
    result = b.minimax_regret(table, horizon=2, certify=True)
    # The first pull is good once in 36. The second is if the first pointed to it, and on one other row.
    assert result.value == Fraction(35, 36) + Fraction(34, 36)
    assert "symmetries" in result.witness and b.verify(result, table, strict=True)


@pytest.mark.parametrize("name", ["greedy-max", "optimal-tree"])
@given(with_replies())
def test_a_learner_that_sees_only_labels_pulls_a_good_arm_in_time(name, drawn):
    table = b.load(drawn[0], replies=drawn[1])
    (outcome,) = b.simulate(table, name).learners
    assert not outcome.broken
    for function, rewards, replies in zip(table.functions, *drawn, strict=True):
        learner = b.learner(name, table)
        pulled = []
        while (arm := learner.propose()) is not None:
            pulled.append(table.arms.index(arm))
            learner.observe(arm, replies[pulled[-1]])
        assert max(rewards[arm] for arm in pulled) == max(rewards)
        assert len(pulled) == outcome.functions[function].worst_pulls <= outcome.guarantee.pulls


@pytest.mark.parametrize("name", ["maximin-sampling", "level-set", "greedy-mab", "e2d", "ucb"])
def test_the_other_learners_need_replies_that_tell_the_rewards(name):
    rewards = b.load("staircase:3").__array__().tolist()
    telling = b.load(rewards, replies=[[(cell, f % 2) for cell in row] for f, row in enumerate(rewards)])
    (outcome,) = b.simulate(telling, name, epsilon=0.2, horizon=30, runs=6, trace=True).learners
    assert not outcome.broken and outcome.trace.pulls[0].label.startswith("(")
    learner = b.learner(name, telling, epsilon=0.2, horizon=30)
    while (arm := learner.propose()) is not None:
        learner.observe(arm, (rewards[2][telling.arms.index(arm)], 0))
    assert telling.cell("f3", learner.recommend()) == 1
    with refused("needs each reply to determine its reward.*greedy-max or optimal-tree"):
        b.learner(name, b.load(rewards, replies=[["?"] * 3] * 3), epsilon=0.2)


def test_a_label_that_no_row_explains_is_refused_with_those_that_one_does():
    learner = b.learner("optimal-tree", b.load([["hit", "up"], ["down", "hit"]], labels=True, goal="hit"))
    with refused('the reply "up" on "x1". It can be "down", "hit"'):
        learner.observe("x1", "up")


def hidden(seed, count, arms):
    """Rewards of which the replies tell little or nothing. Some rows have the same replies."""
    chance = random.Random(seed)
    rewards = (served_by_many if seed % 2 else hints)(seed, count, arms)
    labels = chance.choice(["ab", "aab", "abc"])
    return rewards, [tuple(chance.choices(labels, k=arms)) for _ in rewards]


@pytest.mark.parametrize("seed", range(4))
def test_the_compiled_searches_take_replies_that_hide_the_rewards(seed):
    rewards, replies = hidden(seed, 30 + 8 * (seed % 4), 7)
    table = b.load(rewards, replies=replies)
    strategy = Strategy(interpreted_steps=0)
    ones = [1] * len(rewards)

    def regret(f, x, _=None):
        return max(rewards[f]) - rewards[f][x]

    misses = reference.best_mean(
        replies, ones, lambda f, x, _: regret(f, x) > 0, lambda *c: not regret(*c), 7
    )
    assert_finds(1 + misses, "expected-max-queries", table, strategy, prior="uniform")
    mean_regret = reference.best_mean(replies, ones, regret, lambda f, x: False, 4)
    assert_finds(mean_regret, "minimax-regret", table, strategy, prior="uniform", horizon=4)
    assert_finds(reference.max_queries(rewards, replies=replies), "max-queries", table, strategy)

    # One row with each list of replies is left, so that a good arm can be named.
    rewards = list(dict(zip(replies, rewards, strict=True)).values())
    replies = list(dict.fromkeys(replies))
    truth = reference.query_complexity(rewards, replies=replies)
    assert_finds(truth, "query-complexity", b.load(rewards, replies=replies), strategy)
