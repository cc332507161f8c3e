"""From JSON text to typed documents. All that follows may rely on the types in `solver/documents`.

No one reader does all that is needed, so the text is passed over several times:

1. msgspec skims the file, and builds next to nothing. That gives each document's kind, and where it ends.
2. msgspec reads a document by its type. It stops at the first wrong one, before junk has filled the memory.
3. Python's reader notices a repeated key, which msgspec does not. It also keeps a file's name that is not
   UTF-8. So what this one has read becomes the document.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.options import Options
from banditdim.instances.readers.json_table import check_format
from banditdim.instances.wording import shortened
from banditdim.solver.documents.kinds import FORMAT, Choice, Document, Failure, Hunt, Results, Source, Sweep
from banditdim.solver.documents.results import WITNESSES
from banditdim.solver.documents.values import decode_number
from banditdim.solver.verify.faults import Rejected
from banditdim.solver.verify.limits import BYTE_LIMIT, CONTAINER_LIMIT

DocumentT = TypeVar("DocumentT", bound=Document)

_NOT_A_RESULT = 'this is not a result: it needs "format", "instance" and "results", as from compute --json.'
_NOT_SPACE = re.compile(rb"\S")


class PastLimit(InputError):
    """A file or a document is larger than the checker reads."""


class _Entry(msgspec.Struct):
    measure: str


class _Outline(msgspec.Struct):
    """Enough of a document to tell its kind. A `Raw` is text that is skipped, and empty for an absent key."""

    format: int | float | str | bool | None
    results: list[_Entry] | None = None
    steps: list[_Entry] | None = None
    verdict: msgspec.Raw = msgspec.Raw()
    arms: msgspec.Raw = msgspec.Raw()
    error: msgspec.Raw = msgspec.Raw()


@dataclass(frozen=True)
class DocumentText:
    """One document of a file, before it is parsed."""

    kind: type[Document]
    text: bytes

    def parse(self) -> Document:
        return parse(self.text, self.kind)


def split(text: str) -> list[DocumentText]:
    """The documents in JSON or JSON Lines. Text that is no result at all is an `InputError`."""
    data = text.encode("utf-8", "backslashreplace")
    if len(data) > BYTE_LIMIT:
        raise PastLimit(f"the result is past the limit of {BYTE_LIMIT:,} bytes. Check it in parts.")
    readable = _without_surrogates(data)
    try:
        outlines = msgspec.json.Decoder(_Outline).decode_lines(readable)
        pieces = msgspec.json.Decoder(msgspec.Raw).decode_lines(readable)
    except msgspec.ValidationError as error:
        raise InputError(f"{_NOT_A_RESULT} {_worded(error)}.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"the result is not valid JSON, or is truncated: {error}.") from None
    documents = []
    end = 0
    for outline, piece in zip(outlines, pieces, strict=True):
        opening = _NOT_SPACE.search(data, end)
        assert opening is not None
        end = opening.start() + len(piece)
        documents.append(DocumentText(_kind_of(outline), data[opening.start() : end]))
    return documents


def _kind_of(outline: _Outline) -> type[Document]:
    """The first key that fits decides. The schema of that kind then rejects the keys of the others."""
    check_format(outline.format, FORMAT)
    for entry in outline.results or outline.steps or ():
        if entry.measure not in WITNESSES:
            raise unknown("measure", entry.measure, WITNESSES)
    if outline.verdict:
        return Hunt
    if outline.results is not None:
        return Results
    if outline.steps is not None:
        return Sweep
    if outline.arms:
        return Choice
    if outline.error:
        return Failure
    raise InputError(_NOT_A_RESULT)


def parse(text: bytes, kind: type[DocumentT]) -> DocumentT:
    """The document as a value of that kind. One that does not fit the schema is `Rejected`, with the path."""
    if text.count(b"[") + text.count(b"{") > CONTAINER_LIMIT:
        raise PastLimit(f"a document is past the limit of {CONTAINER_LIMIT:,} lists and objects.")
    try:
        msgspec.json.decode(_without_surrogates(text), type=kind, dec_hook=decode_number)
        document = msgspec.convert(_loaded(text), kind, dec_hook=decode_number)
    except msgspec.DecodeError as error:
        raise Rejected(f"it is not in the documented form: {_worded(error)}") from None
    except RecursionError:
        raise PastLimit("the result is nested too deeply.") from None
    if document.instance is not None:
        _check_options(document.instance)
    return document


def _check_options(source: Source) -> None:
    """The reader knows the options, and refuses any other."""
    try:
        Options.of(source.options)
    except InputError as error:
        raise Rejected(f"it is not in the documented form: {_worded(error)}, at `$.instance`") from None


def _without_surrogates(data: bytes) -> bytes:
    """A file's name that is not UTF-8 is written with escapes such as \\udcff, which msgspec does not read.

    This puts other characters, of the same length, in their place.
    """
    return data.replace(b"\\ud", b"\\u0").replace(b"\\uD", b"\\u0")


def _worded(error: Exception) -> str:
    return shortened(str(error).replace(" - at ", ", at "), 300)


class _RepeatedKey(Exception):
    pass


class _Pairs(list[tuple[str, Any]]):
    """A JSON object with all its keys, the repeated ones too."""


def _loaded(text: bytes) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_object_of)
    except _RepeatedKey:
        path = next(_repeated_keys(json.loads(text, object_pairs_hook=_Pairs), "$"))
        raise Rejected(f"a key is repeated, at `{shortened(path, 200)}`") from None


def _object_of(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    by_key = dict(pairs)
    if len(by_key) < len(pairs):
        raise _RepeatedKey
    return by_key


def _repeated_keys(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, _Pairs):
        uses = Counter(key for key, _ in value)
        for key, part in value:
            if uses[key] > 1:
                yield f"{path}.{key}"
            yield from _repeated_keys(part, f"{path}.{key}")
    elif isinstance(value, list):
        for place, part in enumerate(value):
            yield from _repeated_keys(part, f"{path}[{place}]")
