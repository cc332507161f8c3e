"""The output file: one document to a line, each on disk as soon as it is known.

A line with results leaves the file only when a later line supersedes it.
"""

import json
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec

from banditdim.instances.errors import InputError
from banditdim.instances.files import Output
from banditdim.instances.messages import Option
from banditdim.instances.readers.json_table import check_format
from banditdim.solver.batch.tasks import Task
from banditdim.solver.documents.kinds import FORMAT, BatchTask, Failure, Results, Source
from banditdim.solver.documents.values import exact_number, json_text

Document = dict[str, Any]

_OPENING = f'{{"format": {FORMAT}, "batch": {{'.encode()


def line_of(task: Task, results: Results) -> str:
    return json_text(msgspec.structs.replace(results, batch=_asked(task)))


def error_line(task: Task, message: str) -> str:
    source = Source(source=task.source, options=task.options.to_dict())
    return json_text(Failure(format=FORMAT, batch=_asked(task), instance=source, error=message))


def _asked(task: Task) -> BatchTask:
    """By this, a later run can tell whether the line still answers its task."""
    limit = None if task.time_limit == math.inf else task.time_limit
    return BatchTask(task=task.key, file=task.fingerprint, time_limit=limit, certify=task.certify)


def summary_of(line: str | bytes) -> Document:
    """The document, with only the arms of each witness."""
    document: Document = json.loads(line)
    for entry in document.get("results", ()):
        entry["witness"] = entry["witness"].get("arms", [])
        entry.pop("refutations", None)
    return document


@dataclass(frozen=True)
class _Line:
    text: bytes
    summary: Document

    @property
    def key(self) -> str:
        return str(self.summary["batch"]["task"])


class Journal:
    """The file of a batch that has these `tasks`. Opening it drops what they are about to try again.

    `replaced` counts the finished lines that later ones have superseded.
    """

    def __init__(self, output: Output, tasks: Iterable[Task]) -> None:
        self._output = output
        self._summaries: dict[str, list[Document]] = {}
        self.replaced = 0
        self._tidy(retried_sources={os.path.normpath(task.source) for task in tasks})
        self._has_rivals = False
        output.append("")  # If the file cannot be written, that shows before any work.

    @property
    def summaries(self) -> list[Document]:
        """Of all the lines in the file."""
        return [summary for own in self._summaries.values() for summary in own]

    def answer_to(self, task: Task) -> Document | None:
        """A line to which running the task again could add nothing."""
        return next(
            (each for each in reversed(self._summaries.get(task.key, ())) if _stands(each, task)), None
        )

    def add(self, task: Task, line: str) -> Document:
        self._output.append(line + "\n")
        summary = summary_of(line)
        self._has_rivals |= task.key in self._summaries
        self._summaries.setdefault(task.key, []).append(summary)
        return summary

    def close(self) -> None:
        """Drop the lines that the new ones supersede. After a crash, the next run does it."""
        if self._has_rivals:
            self._tidy(retried_sources=set())

    def _tidy(self, retried_sources: set[str]) -> None:
        content = self._content()
        kept: list[_Line] = []
        self._summaries = {}
        for line in reversed(self._lines_in(content)):
            summary = line.summary
            later = self._summaries.get(line.key, [])
            is_retried = os.path.normpath(summary["instance"]["source"]) in retried_sources
            if "results" not in summary and is_retried:
                continue
            if any(_supersedes(each, summary) for each in later):
                self.replaced += "error" not in summary
                continue
            kept.append(line)
            self._summaries[line.key] = [summary, *later]
        self._summaries = dict(reversed(self._summaries.items()))
        wanted = b"".join(line.text + b"\n" for line in reversed(kept))
        if wanted != content:
            with self._output.replacing() as draft:
                draft.write_bytes(wanted)

    def _content(self) -> bytes:
        path = self._output.path
        with self._output.failures_reported():
            if path.exists() and not path.is_file():
                raise self._unusable("is not a plain file")
            return path.read_bytes() if path.exists() else b""

    def _lines_in(self, content: bytes) -> list[_Line]:
        *whole, last = content.split(b"\n")
        if not _is_torn(last):  # An editor may save the last line without its end.
            whole.append(last)
        return [_Line(text, self._summary_in(text)) for text in whole if text.strip()]

    def _summary_in(self, text: bytes) -> Document:
        try:
            document = summary_of(text)
            check_format(document["format"], FORMAT)
            has_its_task = {"task", "file", "time_limit"} <= document["batch"].keys()
            if has_its_task and isinstance(document["instance"]["source"], str):
                return document
        except InputError as error:
            raise InputError(f"{self._output.name}: ", error.message) from None
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            pass
        raise self._unusable("is not the output of a batch, so it is left as it is")

    def _unusable(self, why: str) -> InputError:
        return InputError(f"{self._output.name} {why}. Name another with ", Option("output", flag="-o"), ".")


def _is_torn(text: bytes) -> bool:
    """A crash leaves the start of a line, or on some file systems, zeros."""
    written = text.rstrip(b"\0")
    if not _OPENING.startswith(written[: len(_OPENING)]):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return True
    return False


def _stands(document: Document, task: Task) -> bool:
    """Whether running the task again could add nothing."""
    asked = document["batch"]
    if "error" in document or asked["file"] != task.fingerprint:
        return False
    results = document["results"]
    lacks_proof = task.certify and any("search" in entry["proof"].values() for entry in results)
    if lacks_proof and not asked.get("certify"):
        return False
    is_done = not lacks_proof and all(entry["status"] == "optimal" for entry in results)
    had_as_long = asked["time_limit"] is None or asked["time_limit"] >= task.time_limit
    return is_done or had_as_long


def _supersedes(later: Document, earlier: Document) -> bool:
    """Whether a later line for the same question leaves no use for an earlier one."""
    if "error" in earlier:
        return "results" in later or "results" not in earlier
    if "error" in later:
        return False
    if later["instance"]["sha256"] != earlier["instance"]["sha256"]:
        return True  # The table has changed, so the earlier line is about one that is gone.
    by_measure = {entry["measure"]: entry for entry in later["results"]}
    for entry in earlier["results"]:
        rival = by_measure.get(entry["measure"])
        if rival is None or not _is_as_tight(rival, entry):
            return False
        if earlier["batch"].get("certify") and not _proved_sides(entry) <= _proved_sides(rival):
            return False
    return True


def _is_as_tight(later: Document, earlier: Document) -> bool:
    has_the_lower = exact_number(later["lower"]) >= exact_number(earlier["lower"])
    has_the_upper = exact_number(later["upper"]) <= exact_number(earlier["upper"])
    return has_the_lower and has_the_upper


def _proved_sides(entry: Document) -> set[str]:
    return {side for side, proof in entry["proof"].items() if proof == "certificate"}
