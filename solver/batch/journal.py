"""The output file: one document to a line, each on disk as soon as it is known."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from banditdim.instances.errors import InputError
from banditdim.instances.files import replacing, writing
from banditdim.instances.messages import Option
from banditdim.instances.readers.json_table import check_format
from banditdim.instances.wording import printable
from banditdim.solver.batch.tasks import Task
from banditdim.solver.results.result import FORMAT

Document = dict[str, Any]
_OPENING = f'{{"format": {FORMAT}, "batch": {{'.encode()


def line_of(task: Task, body: Mapping[str, Any]) -> str:
    """`batch` records what was asked, so that a later run can tell whether the line still answers it."""
    limit = None if task.time_limit == math.inf else task.time_limit
    asked: Document = {"task": task.key, "file": task.fingerprint, "time_limit": limit}
    if task.certify:
        asked["certify"] = True
    return json.dumps({"format": FORMAT, "batch": asked, **body})


def error_line(task: Task, message: str) -> str:
    return line_of(
        task, {"instance": {"source": task.source, "options": task.options.to_dict()}, "error": message}
    )


def append(path: Path, line: str) -> None:
    """A line that does not fit is taken back, so the file holds only whole ones."""
    with writing(path), path.open("ab", buffering=0) as stream:
        end = stream.tell()
        rest = memoryview(line.encode())
        try:
            while rest:
                rest = rest[stream.write(rest) :]
        except OSError:
            stream.truncate(end)
            raise


def summary_of(line: str | bytes) -> Document:
    """The document, with only the arms of each witness."""
    document: Document = json.loads(line)
    for entry in document.get("results", ()):
        entry["witness"] = entry["witness"].get("arms", [])
        entry.pop("refutations", None)
    return document


def resume(path: Path, tasks: Mapping[str, Task]) -> tuple[dict[str, Document], int]:
    """Keep the lines that still stand. Return those that answer a task, and how many results were dropped.

    Lines about sources that this batch does not have are left alone.
    """
    with writing(path):
        if path.exists() and not path.is_file():
            raise _unusable(path, "is not a plain file")
        content = path.read_bytes() if path.exists() else b""
        *lines, unfinished = content.split(b"\n")
        documents = {line: _document_in(line, path) for line in lines if line.strip()}
        if not documents and not _may_be_a_torn_line(unfinished):
            raise _foreign(path)

        sources = {os.path.normpath(task.source) for task in tasks.values()}
        kept = []
        answers: dict[str, Document] = {}
        dropped = 0
        for line, document in documents.items():
            key = document["batch"]["task"]
            if os.path.normpath(document["instance"]["source"]) not in sources:
                kept.append(line)
            elif key in tasks and key not in answers and _stands(document, tasks[key]):
                kept.append(line)
                answers[key] = document
            elif "error" not in document:
                dropped += 1
        wanted = b"".join(line + b"\n" for line in kept)
        if wanted != content:
            with replacing(path) as target:
                target.write_bytes(wanted)
        return answers, dropped


def _may_be_a_torn_line(text: bytes) -> bool:
    """A crash leaves the start of a line, or on some file systems, zeros."""
    return _OPENING.startswith(text[: len(_OPENING)]) or not text.strip(b"\0")


def _unusable(path: Path, why: str) -> InputError:
    return InputError(f"{printable(str(path))} {why}. Name another with ", Option("output", flag="-o"), ".")


def _foreign(path: Path) -> InputError:
    return _unusable(path, "is not the output of a batch, so it is left as it is")


def _document_in(line: bytes, path: Path) -> Document:
    try:
        document = summary_of(line)
        check_format(document["format"], FORMAT)
        has_its_task = {"task", "file", "time_limit"} <= document["batch"].keys()
        if has_its_task and isinstance(document["instance"]["source"], str):
            return document
    except InputError as error:
        raise InputError(f"{printable(str(path))}: ", error.message) from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise _foreign(path)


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
