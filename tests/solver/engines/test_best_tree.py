"""The best tree against a prior, and the games that it prices."""

import json
import math
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import banditdim as b
from banditdim.formulations.problems import ENDLESS, Regrets, TreeGame
from banditdim.instances.function_class import ranked_table
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.strategy import Strategy
from tests import reference
from tests.forcing import assert_finds, forced, hints, reaching, served_by_many

COMPILED = Strategy(interpreted_steps=0)
ROUTES = {
    "compiled": COMPILED,
    "interpreted": Strategy(interpreted_steps=math.inf),
    "tiny cache": replace(COMPILED, cache_bytes=2000),
}
KINDS = {
    "misses": {"counts_pulls": True, "ends_at_good": True},
    "failure": {"counts_pulls": False, "ends_at_good": True},
    "regret": {"counts_pulls": True, "ends_at_good": False},
    "answer": {"counts_pulls": False, "ends_at_good": False},
}


def true_loss(kind, rows, weights, depth):
    tops = [max(row) for row in rows]

    def regret(f, x):
        return tops[f] - rows[f][x]

    def is_good(f, x):
        return regret(f, x) == 0

    def never(f, x):
        return False

    match kind:
        case "misses":
            return reference.best_mean(
                rows, weights, lambda f, x, _: not is_good(f, x), is_good, len(rows[0])
            )
        case "failure":
            return reference.best_mean(
                rows, weights, lambda f, x, left: left == 1 and not is_good(f, x), is_good, depth
            )
        case "regret":
            return reference.best_mean(rows, weights, lambda f, x, _: regret(f, x), never, depth)
    return reference.best_mean(rows, weights, lambda f, x, left: (left == 1) * regret(f, x), never, depth + 1)


def assert_loss_is_least(kind, rows, weights, strategy, copies=1):
    depth = {"misses": ENDLESS, "failure": 3, "regret": 4, "answer": 2}[kind]
    truth = true_loss(kind, rows, weights, depth)
    cells = np.repeat(rows, copies, axis=1)
    regrets = cells.max(axis=1, keepdims=True) - cells
    losses = np.sign(regrets) if KINDS[kind]["ends_at_good"] else regrets
    budget = Budget(strategy=strategy)
    prior = {row: weight for row, weight in enumerate(weights) if weight}
    trees = Trees(TreeGame(cells, Regrets(losses, 1), **KINDS[kind]), budget, prior)
    on_orbits = trees.on_orbits(prior)
    effort = Effort(math.inf, budget)
    for limit in (truth / 2, truth):
        bound, tree = trees.best_below(on_orbits, depth, limit, effort)
        assert limit <= bound <= truth and tree is None
    loss, tree = trees.best_below(on_orbits, depth, truth + 1, effort)
    played = sum(weight * int(trees.losses_of(tree, depth)[orbit]) for orbit, weight in on_orbits.items())
    assert loss == truth == Fraction(played, sum(on_orbits.values()) * trees.unit(depth))


def some_weights(seed, count):
    chance = random.Random(seed)
    return [1] * count if seed % 3 == 0 else [chance.choice([0, 1, 1, 2, 7]) for _ in range(count)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_least_loss_and_a_tree_that_has_it(kind, route, seed):
    rows = (served_by_many if seed % 2 else hints)(seed, 30 + 15 * seed, 7)
    assert_loss_is_least(kind, rows, some_weights(seed, len(rows)), ROUTES[route])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_comparing_rows_across_many_arms_gives_the_same_loss(kind, seed):
    """Copies of the arms change no loss."""
    rows = (served_by_many if seed % 2 else hints)(seed, 30 + 10 * seed, 7)
    assert_loss_is_least(kind, rows, some_weights(seed, len(rows)), replace(COMPILED, symmetry_edges=0), 40)


@pytest.mark.parametrize("kind", KINDS)
def test_weights_past_a_machine_word_stay_exact(kind):
    rows = hints(1, 30, 6)
    weights = [10**30 + 3**row for row in range(len(rows))]
    with reaching("engines.game.loss_search.LossSearch._start_from_rounded_weights"):
        assert_loss_is_least(kind, rows, weights, COMPILED)


@pytest.mark.parametrize("kind", ["failure", "regret", "answer"])
@pytest.mark.parametrize("family", ["bulls:2,6", "subsets:7,3"])
def test_one_arm_of_each_orbit_is_enough_for_the_first_two_pulls(kind, family):
    rows = ranked_table(b.load(family)).ranks.tolist()
    with reaching("symmetry.PermutationGroup.stabiliser"):
        assert_loss_is_least(kind, rows, [1] * len(rows), COMPILED)


@pytest.mark.parametrize("seed", range(3))
def test_a_mean_under_a_prior_is_proved_by_counting_and_entries(seed):
    rows = (served_by_many if seed % 2 else hints)(seed, 30 + 15 * seed, 7)
    weights = some_weights(seed, len(rows))
    prior = {f"f{row + 1}": weight for row, weight in enumerate(weights)}
    pulls = 1 + true_loss("misses", rows, weights, ENDLESS)
    assert_finds(pulls, "expected-max-queries", rows, COMPILED, prior=prior)
    assert_finds(
        true_loss("regret", rows, weights, 4), "minimax-regret", rows, COMPILED, prior=prior, horizon=4
    )


@pytest.mark.parametrize("name", ["expected-max-queries", "minimax-regret", "randomized-max-queries"])
@pytest.mark.parametrize("family", ["mastermind:2,3", "subsets:5,2", "tent:7,3"])
def test_a_game_on_orbits_has_the_value_of_the_whole_game(name, family):
    given = {"minimax-regret": {"horizon": 3}, "randomized-max-queries": {"delta": Fraction(1, 3)}}.get(
        name, {}
    )
    whole = forced(name, family, Strategy(symmetry_edges=0), certify=True, **given)
    assert b.verify(whole, strict=True)
    on_orbits = assert_finds(whole.value, name, family, Strategy(symmetric_rows=0), **given)
    assert name == "randomized-max-queries" or on_orbits.witness.symmetries


def test_trees_without_their_symmetries_do_not_prove_the_bound():
    result = b.expected_max_queries("subsets:8,4", certify=True)
    assert result.value == Fraction(159, 35) and b.verify(result, strict=True)
    document = json.loads(result.to_json())
    del document["results"][0]["witness"]["symmetries"]
    assert not b.verify(document, strict=False)


def test_past_its_memory_a_proof_is_left_out_and_the_value_stays():
    rows = hints(0, 60, 7)
    result = forced("expected-max-queries", rows, ROUTES["tiny cache"], certify=True, prior="uniform")
    assert result.value == 1 + true_loss("misses", rows, [1] * len(rows), ENDLESS)
    assert result.proof["lower"] == "search" and result.notes


@pytest.mark.parametrize(
    ("family", "value"), [("matching:5", "107/24"), ("higher-lower:5", "20/9"), ("bulls:4,6", "241/60")]
)
def test_known_values_of_guessing_games(family, value):
    assert b.expected_max_queries(family).value == Fraction(value)
