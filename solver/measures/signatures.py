"""The keywords of the public functions, for editors and type checkers.

A measure names one of the functions here, and its public function gets that signature. They are never called.
"""

import threading
from typing import Any, TypedDict, Unpack

from banditdim.instances.keywords import Amounts
from banditdim.instances.numbers import Number
from banditdim.solver.measures.evaluation import Progress


class LearnerParameters(TypedDict, total=False):
    epsilon: Number | None
    relative: Number | None
    delta: Number | None
    gamma: Number | None


class FixedParameters(TypedDict, total=False):
    """Those that a sweep cannot vary."""

    relative: Number | None
    reference: Amounts | None
    prior: Amounts | None
    costs: Amounts | None


class MeasureParameters(FixedParameters, total=False):
    epsilon: Number | None
    delta: Number | None
    gamma: Number | None
    horizon: int | None


class Limits(TypedDict, total=False):
    certify: bool
    time_limit: Number | None
    solver: str | None


class SearchOptions(Limits, total=False):
    stop: threading.Event | None
    progress: Progress | None


def nothing(table: Any, **search: Unpack[SearchOptions]) -> None: ...


def epsilon(table: Any, *, epsilon: Number = 0, **search: Unpack[SearchOptions]) -> None: ...


def delta(table: Any, *, delta: Number = 0.05, **search: Unpack[SearchOptions]) -> None: ...


def gamma(table: Any, *, gamma: Number = 1, **search: Unpack[SearchOptions]) -> None: ...


def tolerance(
    table: Any, *, epsilon: Number = 0, relative: Number = 0, **search: Unpack[SearchOptions]
) -> None: ...


def tolerance_and_delta(
    table: Any,
    *,
    epsilon: Number = 0,
    relative: Number = 0,
    delta: Number = 0.05,
    **search: Unpack[SearchOptions],
) -> None: ...


def tolerance_and_prior(
    table: Any,
    *,
    epsilon: Number = 0,
    relative: Number = 0,
    prior: Amounts | None = None,
    **search: Unpack[SearchOptions],
) -> None: ...


def horizon_and_prior(
    table: Any, *, horizon: int = 10, prior: Amounts | None = None, **search: Unpack[SearchOptions]
) -> None: ...


def gamma_and_reference(
    table: Any, *, gamma: Number = 1, reference: Amounts = "uniform", **search: Unpack[SearchOptions]
) -> None: ...


def costs(table: Any, *, costs: Amounts | None = None, **search: Unpack[SearchOptions]) -> None: ...


def prior_and_costs(
    table: Any, *, prior: Amounts | None = None, costs: Amounts | None = None, **search: Unpack[SearchOptions]
) -> None: ...
