"""JSON: a list of rows, or an object with `rewards` and, optionally, names."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any, BinaryIO

from banditdim.instances.cells import Grid
from banditdim.instances.errors import InputError, listed, quoted
from banditdim.instances.options import Options
from banditdim.instances.readers import memory
from banditdim.instances.readers.text import decoded

FORMAT = 1


def read(stream: BinaryIO, options: Options) -> Grid:
    with decoded(stream, options.encoding) as text:
        content = text.read()
    try:
        document = json.loads(content, object_pairs_hook=_object)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the file is not valid JSON, or is truncated: {error}.") from None
    if not isinstance(document, dict):
        document = {"rewards": document}
    check_format(document.get("format", FORMAT), FORMAT)
    if "rewards" not in document:
        raise InputError('the JSON object has no "rewards". Give the table there, as a list of rows.')
    for key in ("functions", "arms"):
        if not isinstance(document.get(key, []), list):
            raise InputError(f'"{key}" must be a list of names.')
    grid = memory.named(
        memory.rows_grid(document["rewards"], options), document.get("functions"), document.get("arms")
    )
    others = [key for key in document if key not in ("format", "rewards", "functions", "arms")]
    return replace(grid, notes=(f"ignored the keys {listed(others)}",) if others else ())


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the key {quoted(key)} repeats")
    return dict(pairs)


def check_format(version: object, newest: int) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f'"format" must be a version number such as {newest}, not {quoted(version)}.')
    if version > newest:
        raise InputError(
            f"the file has format {version}, but this banditdim reads up to {newest}. Upgrade it."
        )
