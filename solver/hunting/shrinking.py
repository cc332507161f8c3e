"""A class without the rows and arms that it does not need, as far as time allows."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.hunting.evaluation import Evaluator
from banditdim.solver.hunting.records import Records
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.search.budget import Budget, OutOfTime


def smaller_counterexample(scope: Scope, rows: Ints, budget: Budget, seconds: float) -> tuple[Scope, Ints]:
    """With its own scope, as it may have fewer arms."""

    def is_broken(within: Scope, smaller: Ints) -> bool:
        evaluator = Evaluator(within, Records(keeps_doubts=False), budget, seconds)
        evaluator.count(smaller[None], np.array([len(smaller)]))
        return bool(evaluator.tally.broken)

    with suppress(OutOfTime):
        has_shrunk = True
        while has_shrunk:
            has_shrunk = False
            for row in rows[::-1]:
                if len(rows) > 1 and is_broken(scope, rows[rows != row]):
                    rows = rows[rows != row]
                    has_shrunk = True
            for arm in reversed(range(scope.arms)):
                narrower = replace(scope, arms=scope.arms - 1)
                cut = np.unique(np.delete(scope.digits(rows), arm, axis=1) @ narrower.places)
                if narrower.arms > 0 and is_broken(narrower, cut):
                    scope = narrower
                    rows = cut
                    has_shrunk = True
    return scope, np.sort(rows)


def shrink_the_best(scope: Scope, records: Records, budget: Budget, seconds: float) -> None:
    """Offer the records each class that is the best one less a row, until none is as good."""
    evaluator = Evaluator(scope, records, budget, seconds)
    with suppress(OutOfTime):
        best = records.best(prefers_large=False)
        while best is not None and len(best.rows) > 1:
            rows = np.array(best.rows)
            for row in rows[::-1]:
                evaluator.count(rows[rows != row][None], np.array([len(rows) - 1]))
                if records.best(prefers_large=False) is not best:
                    break
            else:
                return
            best = records.best(prefers_large=False)
