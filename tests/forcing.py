"""Measures under another strategy. Small tables end in an engine's first stage, unless one is forced."""

import pkgutil
import random
from contextlib import contextmanager
from unittest import mock

import numpy as np

import banditdim
from banditdim.instances.function_class import ranked_table
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.evaluation import evaluate
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.parameters import Parameters
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy


def forced(name, table, strategy: Strategy, solver="cbc", progress=None, certify=False, **parameters):
    budget = Budget(solver=solver, strategy=strategy)
    run = Context(ranked_table(table), Parameters.of(parameters), budget, certify=certify)
    return evaluate(MEASURES[name], run, progress)


def assert_finds(truth, name, table, strategy, **settings):
    """The value is right, its whole proof is accepted, and no bound on the way is false."""
    seen = []
    result = forced(name, table, strategy, progress=seen.append, certify=True, **settings)
    assert result.value == truth and banditdim.verify(result, table, strict=True, explain=True)
    assert all(bounds.lower <= truth <= bounds.upper for bounds in seen)
    return result


def sparse(seed, rows, arms, size):
    chance = random.Random(seed)
    sets = (chance.sample(range(arms), size) for _ in range(rows))
    return [[int(arm in own) for arm in range(arms)] for own in sets]


def hints(seed, rows, arms, share=0.3):
    """Each row pays 3 on one arm, and 1 or 2 on some others."""
    chance = random.Random(seed)
    table = [[chance.choice([1, 1, 2]) * (chance.random() < share) for _ in range(arms)] for _ in range(rows)]
    for row in table:
        row[chance.randrange(arms)] = 3
    return [list(row) for row in dict.fromkeys(map(tuple, table))]


def served_by_many(seed, rows, arms):
    """Each row has several best arms, so that one leaf serves many rows."""
    chance = np.random.RandomState(seed)
    table = chance.randint(2, size=(rows, arms)) + 2 * (chance.rand(rows, arms) < 0.12)
    table[np.arange(rows), chance.randint(arms, size=rows)] = 2
    return [list(row) for row in dict.fromkeys(map(tuple, table.clip(max=2).tolist()))]


@contextmanager
def reaching(target, is_expected=True):
    """Assert that the code within calls the function or method with this name, or else that it does not."""
    target = f"banditdim.solver.{target}"
    original = pkgutil.resolve_name(target)
    with mock.patch(target, autospec=True, side_effect=original) as spy:
        yield spy
    assert spy.called == is_expected, target
