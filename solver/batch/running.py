"""Running a batch, and taking it up again."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.names import names_of
from banditdim.instances.wording import counted, printable
from banditdim.solver.batch import cluster, journal, sheet, workers
from banditdim.solver.batch.journal import Document
from banditdim.solver.batch.tasks import Task, expanded, manifest_tasks
from banditdim.solver.figures import interval
from banditdim.solver.verify.schema.values import exact_number

File: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class BatchSummary:
    """Counts of instances, then of results. `failures` has each error and each unexpected value."""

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
        replaced = f" {counted(self.replaced, 'outdated line')} dropped." if self.replaced else ""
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
    **settings: Any,
) -> BatchSummary:
    """Compute files, folders and family ranges into a JSON Lines file, keeping what it already answers.

    The other keywords are those of `compute` and `load`. `progress` gets the tasks done and their total.
    """
    jobs, stop, path = workers.job_count(jobs, scheduler), stop or threading.Event(), Path(output)
    outputs = [Path(each).resolve() for each in (output, csv) if each is not None]
    if len(set(outputs)) < len(outputs):
        raise InputError(Option("output", flag="-o"), " and ", Option("csv"), " name the same file.")
    every = _tasks(sources, manifest, settings, outputs)
    tasks = {task.key: task for task in sorted(every, key=lambda task: (task.certify, task.time_limit))}
    if csv is not None:
        sheet.check_is_own(Path(csv))
    answers, replaced = journal.resume(path, tasks)
    kept = len(answers)
    order = list(dict.fromkeys(task.key for task in every))
    journal.append(path, "")
    with closing(_lines([tasks[key] for key in order if key not in answers], jobs, scheduler, stop)) as lines:
        if progress:
            progress(kept, len(tasks))
        for task, line in lines:
            journal.append(path, line + "\n")
            answers[task.key] = journal.summary_of(line)
            if progress:
                progress(len(answers), len(tasks))
    documents = [answers[key] for key in order if key in answers]
    if csv is not None:
        sheet.write(Path(csv), documents)
    failures = dict.fromkeys(
        fault for task in every if task.key in answers for fault in _faults(task, answers[task.key])
    )
    statuses = [entry["status"] for document in documents for entry in document.get("results", ())]
    counts = (
        len(tasks),
        len(answers) - kept,
        kept,
        replaced,
        statuses.count("optimal"),
        statuses.count("bounded"),
    )
    return BatchSummary(*counts, tuple(failures))


def answers_to(
    sources: File | Iterable[File],
    manifest: File | None,
    settings: Mapping[str, Any],
    outputs: Iterable[File],
    jobs: int,
    scheduler: str | None,
    stop: threading.Event | None,
    progress: Callable[[int, int], object] | None,
) -> tuple[list[Document], tuple[str, ...]]:
    """The same with no file to resume from: each task's summary, in order, and the failures."""
    tasks = {
        task.key: task
        for task in _tasks(sources, manifest, settings, [Path(each).resolve() for each in outputs])
    }
    answers: dict[str, Document] = {}
    with closing(
        _lines([*tasks.values()], workers.job_count(jobs, scheduler), scheduler, stop or threading.Event())
    ) as lines:
        for task, line in lines:
            answers[task.key] = journal.summary_of(line)
            if progress:
                progress(len(answers), len(tasks))
    done = [(task, answers[key]) for key, task in tasks.items() if key in answers]
    return [document for _, document in done], tuple(fault for each in done for fault in _faults(*each))


def _tasks(
    sources: File | Iterable[File], manifest: File | None, settings: Mapping[str, Any], outputs: list[Path]
) -> list[Task]:
    asked = [Task.of(source, settings) for source in names_of(sources)]
    asked += manifest_tasks(Path(manifest), settings) if manifest is not None else []
    if not (every := [task for each in asked for task in expanded(each, outputs)]):
        raise InputError("there is nothing to run. Name a source, or pass ", Option("manifest"), ".")
    return every


def _lines(tasks: list[Task], jobs: int, scheduler: str | None, stop: threading.Event) -> workers.Lines:
    for task in tasks:
        _ = task.fingerprint  # Taken before the file is read, so that a change in between is seen next time.
    if scheduler and tasks:
        return cluster.on_cluster(tasks, scheduler, stop)
    return (
        workers.in_processes(tasks, jobs, stop)
        if jobs > 1 and tasks
        else workers.in_this_process(tasks, stop)
    )


def _faults(task: Task, document: Document) -> Iterator[str]:
    source = printable(task.source)
    if "error" in document:
        yield document["error"] if document["error"].startswith(source) else f"{source}: {document['error']}"
    for entry in document.get("results", ()):
        lower, upper = exact_number(entry["lower"]), exact_number(entry["upper"])
        least, most = task.expected.get(entry["measure"], (lower, upper))
        if upper < least or most < lower:
            found, expected = interval(lower, upper), interval(least, most)
            yield f"{source}: {entry['measure']} is {found}, but {expected} was expected."
