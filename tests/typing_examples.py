"""Checked by mypy, and never run. Strict mode fails on an `ignore` that hides no error."""

from fractions import Fraction
from typing import assert_type

import banditdim


def what_a_type_checker_accepts_and_rejects() -> None:
    table = banditdim.load("results.csv", minimize=True, long=("task", "model", "error"), cutoff=600)
    assert_type(banditdim.portfolio(table, epsilon="1/3", time_limit=None).value, Fraction | None)
    assert_type(banditdim.compute(table, "all", delta=0.1)["vc"], banditdim.Result)
    assert_type(banditdim.suggest(table, {"svm": 0.1, "lda": None}), banditdim.Suggestion)
    banditdim.batch("needle:2..4", "out.jsonl", measures=["vc"], epsilon=0.1, transpose=True, certify=True)

    banditdim.vc(table, epsilon=1)  # type: ignore[call-arg]
    banditdim.dec(table, delta=0.1)  # type: ignore[call-arg]
    banditdim.portfolio(table, certify="yes")  # type: ignore[arg-type]
    banditdim.load("results.csv", minimise=True)  # type: ignore[call-arg]
    banditdim.compute(table, minimize=True)  # type: ignore[call-arg]
