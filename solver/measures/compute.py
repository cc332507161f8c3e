"""Several measures of one table, each helped by the others."""

import threading
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

from banditdim.instances.display import Displayed
from banditdim.instances.errors import InputError, SolverError
from banditdim.instances.function_class import ranked_table
from banditdim.instances.messages import Message, joined
from banditdim.instances.names import names_of
from banditdim.instances.numbers import Number
from banditdim.instances.table.ranked import PASS_A_GOAL, RankedTable
from banditdim.solver.measures import borrowing
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.evaluation import Progress, evaluate
from banditdim.solver.measures.measure import Category, Measure
from banditdim.solver.measures.registry import MEASURES, check_taken, measure_named
from banditdim.solver.measures.relations import implied_bounds
from banditdim.solver.measures.signatures import MeasureParameters
from banditdim.solver.parameters import Parameters
from banditdim.solver.results.result import Result
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget

_HURRIED_SECONDS = 5


class Results(dict[str, Result], Displayed):
    """What `compute` returns: a dict from each measure's name, with hyphens, to its `Result`."""


@dataclass(frozen=True)
class Selection:
    """The measures to compute, and why each of the others that were asked for in bulk does not apply."""

    measures: list[Measure]
    skipped: dict[str, Message]
    named: Collection[str] = ()

    def budget_for(self, measure: Measure, budget: Budget) -> Budget:
        """A slow measure that was not named gets little time, so that "all" still answers in seconds."""
        if measure.is_slow and measure.name not in self.named:
            return budget.within(_HURRIED_SECONDS)
        return budget


def named(names: object) -> list[Measure]:
    """The measures that are asked for by name."""
    return [measure_named(name) for name in names_of(names or ()) if name != "all"]


def asked_for(names: object) -> list[Measure]:
    """No names stand for the core measures, and "all" for all. Some may not apply to a given table."""
    by_name = named(names)
    if "all" in names_of(names or ()):
        return list(MEASURES.values())
    return by_name or [measure for measure in MEASURES.values() if measure.category is Category.CORE]


def select(names: object, table: RankedTable, parameters: Parameters) -> Selection:
    """The measures `asked_for`. One that does not apply is an error if it was named, and else is skipped."""
    by_name = {measure.name: measure for measure in named(names)}
    for measure in by_name.values():
        measure.check(table, parameters)
    wants_all = "all" in names_of(names or ())
    if by_name and not wants_all:
        return Selection(list(by_name.values()), {}, by_name)

    if not table.has_rewards and not wants_all:
        raise InputError(
            "the core measures need rewards, and the table has only labels. ",
            PASS_A_GOAL,
            ", or ask for a measure of labels, such as membership-queries or teaching.",
        )
    if table.has_rewards:
        MEASURES["portfolio"].check(
            table, parameters
        )  # It refuses only parameters that are wrong for the table.
    measures = []
    skipped = {}
    for measure in asked_for(names):
        if reason := measure.refusal(table, parameters):
            skipped[measure.name] = reason
        else:
            measures.append(measure)
    return Selection(measures, skipped, by_name)


@dataclass
class Computation:
    """The `results` so far. If a solver fails, its measure keeps its bounds, and `failures` says why."""

    table: RankedTable
    parameters: Parameters
    certify: bool
    results: list[Result] = field(default_factory=list)
    failures: list[Message] = field(default_factory=list)

    def run(
        self, selection: Selection, new_budget: Callable[[], Budget], progress: Progress | None = None
    ) -> list[Result]:
        for measure in selection.measures:
            self.add(measure, selection.budget_for(measure, new_budget()), progress)
        self.tighten(new_budget)
        return self.results

    def add(self, measure: Measure, budget: Budget, progress: Progress | None = None) -> None:
        """One more measure, starting from the bounds and the covers in the results so far."""
        context = self._context(measure, budget)
        # A search has to find its own witness, so only the bounds on the other side let it stop.
        implied = [each for each in context.implied if not borrowing.is_witnessed(measure, each.side)]
        context = replace(context, implied=implied)
        self.results.append(self._kept(lambda: evaluate(measure, context, progress)))

    def tighten(self, new_budget: Callable[[], Budget]) -> None:
        """Give each open result what the later ones imply, so that no bound depends on their order."""
        for borrow in (borrowing.with_better_witness, borrowing.with_implied_bounds):
            tightened = []
            for result in self.results:
                measure = MEASURES[result.measure]
                if not result.is_optimal:
                    result = borrow(measure, result, self._context(measure, new_budget()))
                tightened.append(result)
            self.results[:] = tightened

    @property
    def failure(self) -> Message:
        return joined(self.failures, " ")

    def raise_failures(self, partial: object) -> None:
        if self.failures:
            raise SolverError(self.failure, partial=partial)

    def _kept(self, find: Callable[[], Result]) -> Result:
        try:
            return find()
        except SolverError as error:
            if not isinstance(error.partial, Result):
                raise
            self.failures.append(Message(f"{error.partial.measure}: ", error.message))
            return error.partial

    def _context(self, measure: Measure, budget: Budget) -> Context:
        others = [result for result in self.results if result.measure != measure.name]
        return Context(
            self.table,
            self.parameters,
            budget,
            implied=list(implied_bounds(measure.name, others, self.table, self.parameters)),
            covers=list(borrowing.covers_in(others, self.table)),
            trees=borrowing.trees_in(others),
            certify=self.certify,
        )


def compute(
    table: Any,
    measures: str | Iterable[str] = (),
    *,
    certify: bool = False,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Progress | None = None,
    **parameters: Unpack[MeasureParameters],
) -> Results:
    """Compute several measures of one table. They share work, and lend each other bounds.

    Each measure takes those of the parameters that it depends on. One that none of them takes is refused.

    Parameters
    ----------
    measures : str or list of str, optional
        The names of the measures, or "all" for all that apply. By default, the core measures that apply.
    time_limit : number or None, default 60
        The seconds for each measure, after which it has the bounds so far.

    Returns
    -------
    Results
        A dict from each measure's name to its `Result`.

    Examples
    --------
    >>> compute("needle:3", ["portfolio", "vc"])
    {'portfolio': <Result: portfolio = 3, optimal>, 'vc': <Result: vc = 1, optimal>}
    """
    checked = Parameters.of(parameters)
    names = names_of(measures or ())
    check_taken(parameters, asked_for(names))
    loaded = ranked_table(table)
    computation = Computation(loaded, checked, certify)
    selection = select(names, loaded, checked)
    results = computation.run(selection, lambda: Budget.start(time_limit, solver, stop), progress)
    by_name = Results({result.measure: result for result in results})
    computation.raise_failures(by_name)
    return by_name
