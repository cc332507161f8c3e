"""Running a batch, and taking it up again."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from banditdim.instances.display import Displayed
from banditdim.instances.errors import InputError
from banditdim.instances.files import File, Output, files_among
from banditdim.instances.keywords import Names, ReadingOptions
from banditdim.instances.messages import Option
from banditdim.instances.names import names_of
from banditdim.instances.wording import counted, printable
from banditdim.solver.batch import cluster, journal, sheet, workers
from banditdim.solver.batch.journal import Document, Journal
from banditdim.solver.batch.manifests import manifest_tasks
from banditdim.solver.batch.sources import sources_in
from banditdim.solver.batch.tasks import Task
from banditdim.solver.documents.values import exact_number
from banditdim.solver.figures import interval
from banditdim.solver.measures.compute import asked_for
from banditdim.solver.measures.registry import check_taken
from banditdim.solver.measures.signatures import Limits, MeasureParameters


class Settings(MeasureParameters, Limits, ReadingOptions, total=False):
    """The keywords that apply to each instance."""


class BatchSettings(Settings, total=False):
    measures: Names


@dataclass(frozen=True)
class BatchSummary(Displayed):
    """What `batch` returns.

    Attributes
    ----------
    instances : int
        The number of instances that were asked for.
    computed, kept : int
        How many of them were computed now, and how many were kept from before.
    replaced : int
        The number of lines whose place a new result for the same question has taken.
    optimal, bounded : int
        The number of results with each status.
    failures : tuple of str
        Each error, and each value that a manifest did not expect.
    """

    instances: int
    computed: int
    kept: int
    replaced: int
    optimal: int
    bounded: int
    failures: tuple[str, ...]

    def __str__(self) -> str:
        left = self.instances - self.computed - self.kept
        counts = {"computed": self.computed, "kept from before": self.kept, "not reached": left}
        work = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        replaced = f" {counted(self.replaced, 'outdated line')} replaced." if self.replaced else ""
        results = f"{self.optimal} optimal, {self.bounded} bounded, {len(self.failures)} failed"
        return f"{counted(self.instances, 'instance')}: {work}. Results: {results}.{replaced}"


def batch(
    sources: File | Iterable[File],
    output: File,
    *,
    manifest: File | None = None,
    csv: File | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    stop: threading.Event | None = None,
    progress: Callable[[int, int], object] | None = None,
    **settings: Unpack[BatchSettings],
) -> BatchSummary:
    """Compute measures of many tables into a file, and keep what that file already answers.

    The parameters and the reading options apply to each instance.

    Parameters
    ----------
    time_limit : number or None, default 60
        The seconds for each measure of each instance.
    replies : path, optional
        Let a pull show the label in this second table instead of its reward.
    progress : callable, optional
        It is called with the number of instances that are done, and their total.
    output : path
        The file of results, as JSON Lines. Each line is written as soon as it is known.
    csv : path, optional
        Also write all the results in `output` to this file, as one flat table.

    Returns
    -------
    BatchSummary
        Counts of the instances and results, and the failures. A bad instance does not stop the others.
    """
    jobs = workers.job_count(jobs, scheduler)
    if csv is not None and Path(csv).resolve() == Path(output).resolve():
        raise InputError(Option("output", flag="-o"), " and ", Option("csv"), " name the same file.")
    # Neither file is taken for a table, since each is refused below unless a batch wrote it.
    every = tasks_of(sources, manifest, settings, not_tables=files_among(output, csv))
    # Tasks that ask the same run once, in the first one's place, and as the most demanding of them.
    tasks = {task.key: task for task in every}
    tasks |= {task.key: task for task in sorted(every, key=lambda task: (task.certify, task.time_limit))}
    reads = files_read(every, manifest)
    flat = None if csv is None else Output(csv, (), reads, stop)
    if flat is not None:
        sheet.check_is_own(flat)

    with closing(Journal(Output(output, (), reads), every)) as saved:
        answers = {key: answer for key, task in tasks.items() if (answer := saved.answer_to(task))}
        kept = len(answers)
        waiting = [task for key, task in tasks.items() if key not in answers]
        with closing(_lines(waiting, jobs, scheduler, stop)) as lines:
            if progress:
                progress(kept, len(tasks))
            for task, line in lines:
                answers[task.key] = saved.add(task, line)
                if progress:
                    progress(len(answers), len(tasks))
    if flat is not None:
        # The results of other runs come first. Those of this one follow in the order of its sources.
        place_of = {key: place for place, key in enumerate(tasks)}
        in_order = sorted(saved.summaries, key=lambda summary: place_of.get(summary["batch"]["task"], -1))
        flat.write(sheet.text_of(in_order))

    statuses = [entry["status"] for document in answers.values() for entry in document.get("results", ())]
    return BatchSummary(
        instances=len(tasks),
        computed=len(answers) - kept,
        kept=kept,
        replaced=saved.replaced,
        optimal=statuses.count("optimal"),
        bounded=statuses.count("bounded"),
        failures=_failures(every, answers),
    )


def answers_to(
    asked: Iterable[Task],
    jobs: int,
    scheduler: str | None,
    stop: threading.Event | None,
    progress: Callable[[int, int], object] | None,
) -> tuple[list[Document], tuple[str, ...]]:
    """The same with no file to resume from: each task's summary, in order, and the failures."""
    tasks = {task.key: task for task in asked}
    answers: dict[str, Document] = {}
    with closing(_lines(list(tasks.values()), workers.job_count(jobs, scheduler), scheduler, stop)) as lines:
        for task, line in lines:
            answers[task.key] = journal.summary_of(line)
            if progress:
                progress(len(answers), len(tasks))
    return [answers[key] for key in tasks if key in answers], _failures(tasks.values(), answers)


def tasks_of(
    sources: File | Iterable[File],
    manifest: File | None,
    settings: Mapping[str, Any],
    not_tables: Iterable[File],
) -> list[Task]:
    """A task for each table. The files that are `not_tables` are passed over in a folder."""
    asked = [Task.of(source, settings) for source in names_of(sources)]
    if manifest is not None:
        asked += manifest_tasks(Path(manifest), settings)
    written = [Path(each).resolve() for each in not_tables]
    every = [
        replace(task, source=source)
        for task in asked
        for source in sources_in(task.source, task.options, written)
    ]
    if not every:
        raise InputError("there is nothing to run. Name a source, or pass ", Option("manifest"), ".")
    check_taken(settings, (measure for task in asked for measure in asked_for(task.measures)))
    return every


def files_read(tasks: Iterable[Task], manifest: File | None) -> list[File]:
    return [*files_among(manifest), *(file for task in tasks for file in task.files)]


def _lines(
    tasks: list[Task], jobs: int, scheduler: str | None, stop: threading.Event | None
) -> workers.Lines:
    stop = stop or threading.Event()
    for task in tasks:
        _ = task.fingerprint  # Taken before the file is read, so that a change in between is seen next time.
    if tasks and scheduler:
        return cluster.on_cluster(tasks, scheduler, stop)
    if tasks and jobs > 1:
        return workers.in_processes(tasks, jobs, stop)
    return workers.in_this_process(tasks, stop)


def _failures(tasks: Iterable[Task], answers: Mapping[str, Document]) -> tuple[str, ...]:
    faults = (fault for task in tasks if task.key in answers for fault in _faults(task, answers[task.key]))
    return tuple(dict.fromkeys(faults))


def _faults(task: Task, document: Document) -> Iterator[str]:
    source = printable(task.source)
    if "error" in document:
        yield document["error"] if document["error"].startswith(source) else f"{source}: {document['error']}"
    for entry in document.get("results", ()):
        lower = exact_number(entry["lower"])
        upper = exact_number(entry["upper"])
        least, most = task.expected.get(entry["measure"], (lower, upper))
        if upper < least or most < lower:
            found = interval(lower, upper)
            expected = interval(least, most)
            yield f"{source}: {entry['measure']} is {found}, but {expected} was expected."
