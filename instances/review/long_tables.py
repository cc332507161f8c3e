"""Signs in the other columns of a long table: mixed metrics, runs that failed, and pairs that do not hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from banditdim.instances.arrays import Bools
from banditdim.instances.messages import Message, Option
from banditdim.instances.options import AS_IS, MAXIMIZE, MINIMIZE, Options
from banditdim.instances.readers.raw_cells import is_text
from banditdim.instances.review import directions, intruders, words
from banditdim.instances.review.findings import Answer, Question, passing, question
from banditdim.instances.shaping.gaps import cut_off
from banditdim.instances.shaping.selecting import kept_names
from banditdim.instances.table.cells import Runs, SheetFacts
from banditdim.instances.table.scale import MISSING
from banditdim.instances.wording import listed, quoted

_MOST_STATUSES = 6
_USUAL_STATUS = 0.6
"""Under a heading that says nothing, a status shows itself by one value that most runs have."""


@dataclass(frozen=True, eq=False)
class RewardedRuns:
    """The runs whose rewards would count."""

    runs: Runs
    options: Options

    @cached_property
    def _counts(self) -> Bools:
        runs = self.runs
        counts = cut_off(runs.ranks, runs.scale, self.options) != MISSING
        counts &= kept_names(self._all_tasks, self.options.exclude_function, "function")
        counts &= kept_names(self._all_arms, self.options.exclude_arm, "arm")
        return np.asarray(counts)

    @property
    def _all_tasks(self) -> Sequence[str]:
        return self.runs.arms if self.options.transpose else self.runs.functions

    @property
    def _all_arms(self) -> Sequence[str]:
        return self.runs.functions if self.options.transpose else self.runs.arms

    @cached_property
    def tasks(self) -> list[str]:
        return list(compress(self._all_tasks, self._counts))

    @cached_property
    def arms(self) -> list[str]:
        return list(compress(self._all_arms, self._counts))

    @cached_property
    def is_lower_better(self) -> list[bool]:
        return list((self.runs.negated[self._counts] | bool(self.options.minimize)).tolist())

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        others = self.runs.sheet.other_columns
        return {heading: list(compress(cells, self._counts)) for heading, cells in others.items()}


def about_runs(runs: RewardedRuns) -> Iterator[Question]:
    if not runs.tasks:
        return
    yield from _no_shared_arm(runs)
    yield from _summaries(runs)
    for heading, cells in runs.columns.items():
        if _holds_metrics(heading, set(cells)):
            yield from _metrics(runs, heading, cells)
        elif not runs.runs.is_aslib and not _is_answered(heading, runs.options):
            yield from _statuses(runs, heading, cells)


def _no_shared_arm(runs: RewardedRuns) -> Iterator[Question]:
    all_runs = runs.runs
    pairs = set(zip(all_runs.functions, all_runs.arms, strict=True))
    arms = all_runs.functions if runs.options.transpose else all_runs.arms
    if len(set(runs.tasks)) > 1 and len(pairs) == len(set(arms)):
        yield question(
            f"No arm is shared by two functions: each, such as {quoted(arms[0])}, was run on one.",
            Answer("If those are the ids of runs", edit="name the column of arms in their place"),
            passing("If they are arms", AS_IS),
        )


def _summaries(runs: RewardedRuns) -> Iterator[Question]:
    for noun, cells in (("function", runs.tasks), ("arm", runs.arms)):
        names = list(dict.fromkeys(cells))
        found = intruders.named_like_no_reward(names, [0, len(names) - 1])
        reason_for = {names[place]: reason for place, reason in found if words.is_summary(names[place])}
        if reason_for:
            yield intruders.about_lines(noun, reason_for, Option(f"exclude_{noun}", tuple(reason_for)))


def _holds_metrics(heading: str, values: set[str]) -> bool:
    """Under another heading, most of the values have to be the names of metrics."""
    named = sum(words.is_a_metric(value) for value in values)
    return words.plain(heading) in words.METRIC_HEADINGS or (named > 1 and 2 * named >= len(values))


def _metrics(runs: RewardedRuns, heading: str, cells: list[str]) -> Iterator[Question]:
    options = runs.options
    values = _by_frequency(cells)
    costs = tuple(f"{heading}={value}" for value in values if words.direction_of(value) == "lower")
    if not _is_a_function_of(runs.tasks, cells):
        yield question(
            f"The lines of one task differ in {quoted(heading)}: {_listed(values)}.",
            *(
                passing(f"For {quoted(value)} alone", Option("where", (f"{heading}={value}",)))
                for value in values[:3]
            ),
            passing("If they can be compared", AS_IS),
        )
        return
    against = [
        value
        for value, is_lower_better in dict.fromkeys(zip(cells, runs.is_lower_better, strict=True))
        if words.direction_of(value) == ("higher" if is_lower_better else "lower")
    ]
    if not against:
        return
    if len(costs) == len(values) and not options.minimize_where:
        if options.minimize is None:
            yield directions.which_is_better(f"The column {quoted(heading)} names a cost: {_listed(values)}.")
        return
    if costs and len(costs) < len(values):
        mending = passing("If lower is better on just those", Option("minimize_where", costs))
        if options.minimize:
            mending = passing(mending.condition, MAXIMIZE, *mending.options)
    else:
        mending = passing("If the names are right", MINIMIZE if costs else MAXIMIZE)
    yield question(
        f"The column {quoted(heading)} has {_listed(against)}, which goes against the direction.",
        mending,
        passing("If the direction is right", AS_IS),
    )


def _statuses(runs: RewardedRuns, heading: str, cells: list[str]) -> Iterator[Question]:
    """A run that crashed at once has the best time of all."""
    values = _by_frequency(cells)
    failures = [value for value in values if words.plain(value) in words.FAILURES]
    successes = [value for value in values if words.plain(value) in words.SUCCESSES]
    if len(successes) == len(values) or _is_in_a_name(heading, runs.options):
        return
    is_headed = words.plain(heading) in words.STATUS_HEADINGS and len(values) > 1
    if not failures and not is_headed and not _looks_like_a_status(runs, cells):
        return
    fine = successes or [value for value in values if value not in failures]
    answers = []
    for choice in [fine] if successes or failures else [[value] for value in fine[:3]]:
        if choice:
            ok = Option("ok", tuple(f"{heading}={value}" for value in choice))
            answers.append(passing(f"If only the runs with {_listed(choice)} count", ok))
    yield question(
        f"Lines with a reward have {_listed(values)} in {quoted(heading)}, so some runs may have failed.",
        *answers,
        passing("If every reward counts", AS_IS),
    )


def _looks_like_a_status(runs: RewardedRuns, cells: list[str]) -> bool:
    """It has a few words, of which neither the task nor the arm says which."""
    counts = Counter(cells)
    are_words = all(not value or (is_text(value) and not any(map(str.isdigit, value))) for value in counts)
    has_a_usual_one = max(counts.values()) >= _USUAL_STATUS * len(cells)
    if not 1 < len(counts) <= _MOST_STATUSES or not are_words or not has_a_usual_one:
        return False
    return not _is_a_function_of(runs.tasks, cells) and not _is_a_function_of(runs.arms, cells)


def about_pairs(sheet: SheetFacts, options: Options) -> Iterator[Question]:
    for heading, cells in sheet.other_columns.items():
        values = _by_frequency(cells)
        denials = [value for value in values if words.plain(value) in words.PAIR_DOES_NOT_HOLD]
        holding = tuple(f"{heading}={value}" for value in values if value not in denials)
        if denials and holding and not _is_answered(heading, options) and not _is_in_a_name(heading, options):
            yield question(
                Message(f"Each line is read as a 1, but some have {_listed(denials)} in {quoted(heading)}."),
                passing("To leave those lines out", Option("where", holding)),
                passing("To read them as a 0", Option("ok", holding)),
                passing("If each line is a 1", AS_IS),
            )


def _is_answered(heading: str, options: Options) -> bool:
    return any(each.partition("=")[0].strip() == heading for each in (*options.where, *options.ok))


def _is_in_a_name(heading: str, options: Options) -> bool:
    return any(heading in (part, *map(str.strip, part.split("+"))) for part in options.long)


def _is_a_function_of(keys: Sequence[str], cells: Sequence[str]) -> bool:
    return len(set(zip(keys, cells, strict=True))) == len(set(keys))


def _by_frequency(cells: Sequence[str]) -> list[str]:
    return [value for value, _ in Counter(cells).most_common()]


def _listed(values: Sequence[str]) -> str:
    return listed([quoted(value) for value in values], 6)
