"""No rule takes true cases to a false claim. Steps are drawn at random, and claims decided by brute force."""

import inspect
import random
from contextlib import suppress
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from banditdim.solver.documents import steps
from banditdim.solver.documents.results import WITNESSES
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.verify.faults import Rejected
from banditdim.solver.verify.measures import DEFINITIONS
from banditdim.solver.verify.rules import losses as loss_rules
from banditdim.solver.verify.rules.following import apply_rule
from banditdim.solver.verify.rules.haystacks import Haystack, NoSubset
from banditdim.solver.verify.rules.losses import Loss, NoiselessPlay
from banditdim.solver.verify.rules.trees import Game, LastNode, NoTree
from tests import reference


def accepted(claim, step, is_true=bool):
    """Whether the rule leaves only true cases."""
    with suppress(Rejected):
        return all(is_true(case) for case in apply_rule(claim, step, lambda: None))
    return False


def small_table(chance, rows, arms):
    return np.array(reference.distinct(chance.randint(chance.randint(2, 4), size=(rows, arms)).tolist()))


@pytest.mark.parametrize("last", LastNode)
def test_counting_never_rules_out_a_tree_that_exists(last):
    chance, taken = np.random.RandomState(0), 0

    @cache
    def is_true(claim):
        rows, game = claim.rows, claim.game
        if claim.pulls < 0 or len(rows) < 2 or game.good[rows].all(axis=0).any():
            return claim.pulls < 0
        parts = ([rows[own == reply] for reply in set(own) - {0}] for own in game.parts[rows].T)
        return not claim.pulls or all(
            any(is_true(NoTree.on(game, part, claim.pulls - 1)) for part in each) for each in parts
        )

    for _ in range(150):
        table = small_table(chance, chance.randint(3, 12), 5)
        good = (chance.rand(*table.shape).argsort(axis=1) == 0) & (last is not LastNode.NAMES_THE_ROW)
        game = Game(table, good, last)
        for pulls in range(4):
            claim = NoTree.on(game, np.arange(len(table)), pulls)
            taken += (is_taken := accepted(claim, steps.Count(), is_true))
            assert is_true(claim) or not is_taken
    assert taken > 100


@pytest.mark.parametrize(("counts_pulls", "ends_at_good"), [(0, 0), (0, 1), (1, 0)])
def test_entries_never_claim_more_loss_than_the_best_tree_has(counts_pulls, ends_at_good):
    chance = np.random.RandomState(0)
    for _ in range(100):
        table = small_table(chance, 5, 3)
        losses, entries, count = table.max(axis=1, keepdims=True) - table, [], len(table)

        @cache
        def least(rows, pulls, table=table, losses=losses, entries=entries):
            options = (
                [] if counts_pulls and pulls else [0 if counts_pulls else min(losses[[*rows]].sum(axis=0))]
            )
            for own, lost in zip(table.T, losses.T, strict=True) if pulls else ():
                left = [row for row in rows if lost[row] or not ends_at_good]
                parts = (tuple(row for row in left if own[row] == y) for y in set(own[left]))
                options.append(
                    counts_pulls * lost[[*rows]].sum() + sum(least(part, pulls - 1) for part in parts)
                )
            entries.append(steps.Entry(rows, pulls, Fraction(int(min(options)), len(table))))
            return int(min(options))

        truth = Fraction(least(tuple(range(count)), pulls := chance.randint(4)), count)
        play = NoiselessPlay(
            replies=table,
            losses=losses.astype(object),
            denominator=1,
            prior=[1] * count,
            counts_every_pull=counts_pulls,
            ends_at_a_good_pull=ends_at_good,
        )
        assert play.mean_of(loss_rules.by_all_trees(play)(play.start(), pulls)) == truth
        assert accepted(Loss(play, pulls, truth, is_strict=False), steps.Values(entries=entries))
        assert not accepted(Loss(play, pulls, truth), steps.Values(entries=entries))
        entries[-1] = steps.Entry(entries[-1].state, pulls, truth + Fraction(1, 100))
        assert not accepted(Loss(play, pulls, truth), steps.Values(entries=entries))


def has_no_subset(claim):
    table, decided = claim.table, dict(claim.decided)

    def leaves(arm, giver, rows):
        low, high = table.lowest[giver, arm], table.values[giver, arm]
        return sum(not table.good[row, arm] and low <= table.values[row, arm] <= high for row in rows)

    for rows in reference.subsets(row for row in range(table.count) if claim.allowed >> row & 1):
        if claim.taken & ~sum(1 << row for row in rows):
            continue
        settled = len(rows) - min(
            max(
                leaves(arm, giver, rows)
                for giver in ([decided[arm]] if arm in decided else range(table.count))
            )
            for arm in range(table.width)
        )
        if any(settled <= k and claim.needed(k) <= len(rows) for k in range(claim.least, claim.most + 1)):
            return False
    return True


@pytest.mark.parametrize("window", [0, 1])
def test_no_haystack_step_loses_a_set(window):
    chance, numbers, taken = random.Random(0), np.random.RandomState(0), 0
    for _ in range(500):
        values = small_table(numbers, 5, 3)
        count, k = len(values), chance.randint(1, 2)
        table = Haystack(numbers.rand(count, 3) < 0.25, values, values - window)
        ratio = Fraction(chance.choice([2, 3]), 2)
        decided = {arm: chance.randrange(count) for arm in (1, 2) if chance.random() < 0.5}
        claim = NoSubset(
            table, ratio, k, k + chance.randrange(2), 2**count - 1, chance.choice([0, 1]), decided
        )
        weights = {"unit": chance.randint(1, 2), "arms": (0, 1, 2), "weights": chance.choices(range(3), k=3)}
        drop = chance.sample(range(count), 1)
        take = chance.sample(range(count), chance.randrange(2))
        for step in (
            steps.ArmWeights(**weights),
            steps.ArmWeights(**weights, drop=drop, take=take),
            steps.Replies(arm=0, replies=chance.sample(range(count), chance.randint(1, 2))),
        ):
            taken += (is_taken := accepted(claim, step, has_no_subset))
            assert not is_taken or has_no_subset(claim)
    assert taken > 50


@pytest.mark.parametrize("measure", MEASURES)
def test_each_measure_is_checked_on_the_type_of_witness_that_its_document_holds(measure):
    *_, witness = inspect.signature(DEFINITIONS[measure].check).parameters.values()
    assert witness.annotation is WITNESSES[measure]
