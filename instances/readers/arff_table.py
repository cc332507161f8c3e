"""ARFF, as Weka defines it. An `integer` attribute is a number like any other, and may have decimals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

from banditdim.instances import messages
from banditdim.instances.errors import InputError
from banditdim.instances.numbers import parse
from banditdim.instances.options import Options
from banditdim.instances.readers import aslib
from banditdim.instances.readers.layout import table_under
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.text import decoded
from banditdim.instances.table.cells import Cells
from banditdim.instances.wording import counted, quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^\s,{{}}'"]+|\S""")
_ATTRIBUTE = re.compile(rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+)\s*(?P<type>\{{.*|[a-z]+)", re.IGNORECASE)
_DATA = re.compile(r"@data\b\s*(?P<rest>.*)", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-7]{1,3}|.)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}
_NUMERIC = ("numeric", "real", "integer")


@dataclass(frozen=True)
class _Attribute:
    """`choices` are the values of a nominal attribute."""

    name: str
    is_numeric: bool
    choices: dict[str | None, None]

    def cell(self, text: str | None) -> object:
        if text is None:
            return None
        if self.is_numeric:
            number = None if "%" in text else parse(text)
            if number is None:
                raise InputError(f"{quoted(text)} is not a number, which {quoted(self.name)} must be.")
            return number
        if self.choices and text not in self.choices:
            raise InputError(
                f"{quoted(text)} is not a declared value of {quoted(self.name)}. Is it truncated?"
            )
        return text


def read(stream: BinaryIO, options: Options) -> Cells:
    labels, lines = columns_and_lines(stream, options.encoding)
    if aslib.is_runs_file(labels) and not options.labels and not options.lists_pairs:
        return aslib.runs(labels, lines, options)
    return table_under(labels, lines, options)


def columns_and_lines(stream: BinaryIO, encoding: str | None) -> tuple[list[str], list[Line]]:
    with decoded(stream, encoding) as text:
        stripped = ((number, line.strip()) for number, line in enumerate(text, 1))
        content = ((number, line) for number, line in stripped if line[:1] not in ("", "%"))
        attributes, first_rows = _header(content)
        lines = []
        for number, line in chain(first_rows, content):
            try:
                lines.append(Line(number, _cells(line, attributes)))
            except InputError as error:
                raise InputError(messages.line(number), ": ", error.message) from None
    return [attribute.name for attribute in attributes], lines


def _header(content: Iterator[tuple[int, str]]) -> tuple[list[_Attribute], list[tuple[int, str]]]:
    """The attributes; and the first row, if it stands on the @data line."""
    attributes: list[_Attribute] = []
    for number, line in content:
        data = _DATA.fullmatch(line)
        if data and attributes:
            has_row = data["rest"] and not data["rest"].startswith("%")
            return attributes, [(number, data["rest"])] if has_row else []
        if not line.lower().startswith("@relation"):
            attributes.append(_attribute(number, line))
    raise InputError("the file has no @data line. Is it ARFF, or is it truncated?")


def _attribute(number: int, line: str) -> _Attribute:
    match = _ATTRIBUTE.match(line)
    if match and match["type"].startswith("{"):
        choices = _values([token for token in _tokens(match["type"]) if token not in ("{", "}")])
        return _Attribute(_unquoted(match["name"]), is_numeric=False, choices=dict.fromkeys(choices))
    if match and match["type"].lower() in (*_NUMERIC, "string", "date"):
        return _Attribute(_unquoted(match["name"]), is_numeric=match["type"].lower() in _NUMERIC, choices={})
    raise InputError(
        messages.line(number),
        f": {quoted(line)} is not valid ARFF. "
        "Write @attribute NAME and numeric, string, date or {its values}; then @data.",
    )


def _tokens(line: str) -> list[str]:
    """Up to a comment."""
    tokens: list[str] = _TOKEN.findall(line)
    return tokens[:-1] if tokens[-1][0] == "%" else tokens


def _unquoted(token: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) == len("u0000"):
            return chr(int(code[1:], 16))
        if code[0] in "01234567":
            return chr(int(code, 8))
        return _CONTROLS.get(code, code)

    if token in ("'", '"'):
        raise InputError("a quotation mark is never closed. Is the file truncated?")
    return _ESCAPE.sub(escaped, token[1:-1]) if token[0] in "'\"" else token


def _values(tokens: list[str]) -> list[str | None]:
    """Commas or white space part the values. `?`, or nothing between two commas, is missing."""
    return [
        None if token in ("?", ",") else _unquoted(token)
        for before, token in zip([",", *tokens], [*tokens, ","], strict=True)
        if token != "," or before == ","
    ]


def _cells(line: str, attributes: list[_Attribute]) -> list[object]:
    """A comment may touch the last value. But a % may also stand in an unquoted name, which comes first."""
    try:
        return _row(_tokens(line), attributes)
    except InputError:
        return _row(_tokens(re.sub(rf"({_QUOTED})|%.*", r"\1", line)), attributes)


def _row(tokens: list[str], attributes: list[_Attribute]) -> list[object]:
    if tokens[0] != "{" and "{" in tokens:
        raise InputError(
            "the row has a weight, which no measure uses. Remove it, or quote the { in its text."
        )
    values = _sparse(tokens, attributes) if tokens[0] == "{" else _values(tokens)
    if len(values) != len(attributes):
        raise InputError(
            f"the row has {counted(len(values), 'value')} for {counted(len(attributes), 'attribute')}. "
            "Quote any text with spaces or commas. Is the file truncated?"
        )
    return [attribute.cell(value) for attribute, value in zip(attributes, values, strict=True)]


def _sparse(tokens: list[str], attributes: list[_Attribute]) -> list[str | None]:
    """`{index value, …}`. What is left out is 0, or the first of the declared values."""
    values = [next(iter(attribute.choices), "0") for attribute in attributes]
    pairs = _values(tokens[1:-1]) if len(tokens) > 2 else []
    places = {str(place): place for place in range(len(values))}
    if tokens[-1] != "}" or len(pairs) % 2 or not places.keys() >= set(pairs[::2]):
        raise InputError("a sparse row is {index value, …}, with indices from 0. Is the file truncated?")
    for index, value in zip(pairs[::2], pairs[1::2], strict=True):
        values[places[str(index)]] = value
    return values
