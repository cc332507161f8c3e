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
from banditdim.solver.result import FORMAT

Document = dict[str, Any]
_OPENING = f'{{"format": {FORMAT}, "batch": {{'.encode()


def line_of(task: Task, body: Mapping[str, Any]) -> str:
    """`batch` records what was asked, so that a later run can tell whether the line still answers it."""
    limit = None if task.time_limit == math.inf else task.time_limit
    asked = {"task": task.key, "file": task.fingerprint, "time_limit": limit} | (
        {"certify": True} if task.certify else {}
    )
    return json.dumps({"format": FORMAT, "batch": asked, **body})


def error_line(task: Task, message: str) -> str:
    return line_of(
        task, {"instance": {"source": task.source, "options": task.options.to_dict()}, "error": message}
    )


def append(path: Path, line: str) -> None:
    """A line that does not fit is taken back, so the file holds only whole ones."""
    with writing(path), path.open("ab", buffering=0) as stream:
        end, rest = stream.tell(), memoryview(line.encode())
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
            raise InputError(
                f"{printable(str(path))} is not a plain file. Name another with ",
                Option("output", flag="-o"),
                ".",
            )
        content = path.read_bytes() if path.exists() else b""
        *lines, torn = content.split(b"\n")
        documents = {line: _own(line, path) for line in lines if line.strip()}
        if not _OPENING.startswith(torn[: len(_OPENING)]) and torn.strip(b"\0") and not documents:
            _own(b"", path)
        sources = {os.path.normpath(task.source) for task in tasks.values()}
        kept, answers, dropped = list[bytes](), dict[str, Document](), 0
        for line, document in documents.items():
            key = document["batch"]["task"]
            if os.path.normpath(document["instance"]["source"]) not in sources:
                kept.append(line)
            elif key in tasks and key not in answers and _stands(document, tasks[key]):
                kept.append(line)
                answers[key] = document
            else:
                dropped += "error" not in document
        if (wanted := b"".join(line + b"\n" for line in kept)) != content:
            with replacing(path) as target:
                target.write_bytes(wanted)
        return answers, dropped


def _own(line: bytes, path: Path) -> Document:
    try:
        document = summary_of(line)
        check_format(document["format"], FORMAT)
        if {"task", "file", "time_limit"} <= document["batch"].keys() and isinstance(
            document["instance"]["source"], str
        ):
            return document
    except InputError as error:
        raise InputError(f"{printable(str(path))}: ", error.message) from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise InputError(
        f"{printable(str(path))} is not the output of a batch, so it is left as it is. Name another with ",
        Option("output", flag="-o"),
        ".",
    )


def _stands(document: Document, task: Task) -> bool:
    if "error" in document or document["batch"]["file"] != task.fingerprint:
        return False
    had, results = document["batch"]["time_limit"], document["results"]
    lacks_proof = task.certify and any("search" in entry["proof"].values() for entry in results)
    if lacks_proof and not document["batch"].get("certify"):
        return False
    is_done = not lacks_proof and all(entry["status"] == "optimal" for entry in results)
    return is_done or had is None or had >= task.time_limit
