"""JSON: a list of rows, or an object with `rewards` and, optionally, names."""

import json
import re
from collections import Counter
from itertools import islice
from typing import Any, BinaryIO

from banditdim.instances.errors import InputError
from banditdim.instances.limits import BLANK_LIMIT, too_many_blanks
from banditdim.instances.messages import Message
from banditdim.instances.options import Options
from banditdim.instances.readers import arrays
from banditdim.instances.readers.text import decoded
from banditdim.instances.table.cells import Grid
from banditdim.instances.wording import listed, quoted

FORMAT = 1
_EMPTY = re.compile(r"\[\s*\]|\{\s*\}")


def read(stream: BinaryIO, options: Options) -> Grid:
    with decoded(stream, options.encoding) as text:
        content = text.read()
    # As a Python list, an empty row takes twenty times the room of its text.
    if any(islice(_EMPTY.finditer(content), BLANK_LIMIT, None)):
        raise too_many_blanks()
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
    grid = arrays.rows_grid(document["rewards"], options)
    grid = arrays.named(grid, document.get("functions"), document.get("arms"))
    others = [key for key in document if key not in ("format", "rewards", "functions", "arms")]
    return grid.noting(Message(f"ignored the keys {listed(others)}")) if others else grid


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
