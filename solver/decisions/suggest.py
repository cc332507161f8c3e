"""The next arms to try on a new task, from the results so far."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from banditdim.instances.display import Displayed
from banditdim.instances.errors import InputError
from banditdim.instances.function_class import ranked_table
from banditdim.instances.messages import Option
from banditdim.instances.names import names_of
from banditdim.instances.numbers import Number, rounded, whole
from banditdim.instances.side_files.history import History
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import counted, listed, quoted
from banditdim.solver.documents.kinds import FORMAT, Instance
from banditdim.solver.documents.values import json_text
from banditdim.solver.results.result import instance_of

if TYPE_CHECKING:
    from banditdim.solver.engines.new_task.known_tasks import KnownTasks

Seen: TypeAlias = Mapping[Any, Number | None] | Iterable[tuple[Any, Number | None]]


@dataclass(frozen=True, repr=False)
class Suggestion(Displayed):
    """What `suggest` returns.

    Attributes
    ----------
    arms : list of str
        The arms to try next, the most promising first. It is empty if none is left.
    best : str or None
        The best arm that was seen, or None if no run has finished.
    best_reward : Fraction or None
        The reward of that arm.
    notes : tuple of str
        The reason, if there are fewer arms than were asked for.
    warnings : tuple of str
        A warning for each reward that is far outside the table's range.
    """

    arms: list[str]
    best: str | None
    best_reward: Fraction | None
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    _instance: Instance = field(compare=False)

    def to_json(self) -> str:
        """The document that `suggest --json` prints."""
        names = ("arms", "best", "best_reward", "notes", "warnings")
        entries = {name: getattr(self, name) for name in names}
        return json_text({"format": FORMAT, "instance": self._instance, **entries})

    def __repr__(self) -> str:
        advice = f"try {listed(self.arms)}" if self.arms else "nothing is left to try"
        best = "" if self.best is None else f"; best so far {listed([self.best])}"
        return f"<Suggestion: {advice}{best}>"


def suggest(
    table: Any,
    seen: Seen | None = None,
    pending: str | Iterable[Any] | None = (),
    count: int = 1,
    *,
    seen_file: str | PathLike[str] | None = None,
) -> Suggestion:
    """Suggest the next arms to try on a task that is not in the table.

    It keeps no state: the same table and results give the same answer, in any order. It is a heuristic. What
    is fitted to a FunctionClass stays with it, so load the table once for a loop of calls.

    Parameters
    ----------
    table : FunctionClass, array-like, data frame, path or str
        The results, with a row for each task and a column for each arm. Anything but a FunctionClass is
        passed to `load`.
    seen : mapping, or list of pairs, optional
        The reward of each arm that has been tried, in the table's own unit and sign. None is a failed run.
    pending : str or list of str, optional
        The arms that are still running.
    count : int, default 1
        The number of arms to suggest. They complement each other, so they can run side by side.
    seen_file : path, optional
        More results, as lines of arm,reward or as a JSON object.

    Returns
    -------
    Suggestion
        The `arms` to try next, and the `best` that was seen.

    Raises
    ------
    InputError
        If an arm is unknown or repeated, or if a reward is not a number.

    References
    ----------
    Z. Wang, B. Kim and L. P. Kaelbling, "Regret bounds for meta Bayesian optimization with an unknown
    Gaussian process prior", NeurIPS 2018. It has one of the three models that the rule adds up.

    Examples
    --------
    >>> suggest([[0.7, 0.9, 0.1], [0.8, 0.1, 0.9]], seen={"x1": 0.7})
    <Suggestion: try x2; best so far x1>
    """
    from banditdim.solver.engines.new_task.known_tasks import known_tasks

    loaded = ranked_table(table)
    _check_shows_rewards(loaded)
    count = whole(count, Option("count"), least=1)
    history = History(loaded.arms, loaded.options)
    for results in (seen_file, seen):
        if results is not None:
            history.add_results(results)
    history.add_pending(() if pending is None else names_of(pending))

    known = known_tasks(loaded)
    finished = {arm: reward for arm, reward in history.seen.items() if reward is not None}
    # In the table's order, so that neither a tie nor a warning depends on the order of the results.
    finished = {arm: finished[arm] for arm in sorted(finished, key=loaded.column)}
    rewards = {
        loaded.column(arm): known.scaled(known.sign * float(finished[arm]) if arm in finished else -math.inf)
        for arm in history.seen
    }
    columns = known.rule.next(rewards, [loaded.column(arm) for arm in history.pending], count)

    doubts = list(_about_far_rewards(known, finished))
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)
    best = max(finished, key=lambda arm: known.sign * finished[arm], default=None)
    return Suggestion(
        arms=[loaded.arms[column] for column in columns],
        best=best,
        best_reward=None if best is None else finished[best],
        notes=tuple(_about_shortage(len(columns), count)),
        warnings=tuple(doubts),
        _instance=instance_of(loaded),
    )


def _check_shows_rewards(table: RankedTable) -> None:
    if not table.shows_rewards:
        option = "labels" if table.options.labels else "replies" if table.has_labels else "resolution"
        raise InputError("suggest needs each trial to show its exact reward. Leave out ", Option(option), ".")


def _about_far_rewards(known: "KnownTasks", finished: Mapping[str, Fraction]) -> Iterator[str]:
    """Far is more than the table's whole range beyond one of its ends."""
    ends = sorted(known.sign * end + 0.0 for end in (known.lowest, known.highest))
    for arm, reward in finished.items():
        if not -1 <= known.scaled(known.sign * float(reward)) <= 2:
            yield (
                f"the reward {rounded(reward)} of {quoted(arm)} is far outside the table's range, "
                f"{ends[0]:g} to {ends[1]:g}. Check that it has the same unit and sign."
            )


def _about_shortage(found: int, wanted: int) -> Iterator[str]:
    if found == 0:
        yield "nothing is left to try, since every arm has been seen or is pending."
    elif found < wanted:
        yield f"only {counted(found, 'arm')} of the table {'is' if found == 1 else 'are'} left to try."
