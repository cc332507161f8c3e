"""ARFF, as Weka defines it. An `integer` attribute is a number like any other, and may have decimals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from banditdim.instances.cells import Grid, Runs
from banditdim.instances.errors import InputError, counted, quoted
from banditdim.instances.numbers import parse
from banditdim.instances.options import Options
from banditdim.instances.readers import aslib
from banditdim.instances.readers.layout import table_under
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.text import decoded

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^\s,{{}}'"]+|\S""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*|[a-z]+)", re.IGNORECASE)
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
            if "%" in text or (number := parse(text)) is None:
                raise InputError(f"{quoted(text)} is not a number, which {quoted(self.name)} must be.")
            return number
        if self.choices and text not in self.choices:
            raise InputError(
                f"{quoted(text)} is not a declared value of {quoted(self.name)}. Is it truncated?"
            )
        return text


def read(stream: BinaryIO, options: Options) -> Grid | Runs:
    labels, lines = columns_and_lines(stream, options.encoding)
    return (aslib.runs if aslib.is_runs_file(labels) else table_under)(labels, lines, options)


def columns_and_lines(stream: BinaryIO, encoding: str | None) -> tuple[list[str], list[Line]]:
    with decoded(stream, encoding) as text:
        stripped = ((number, line.strip()) for number, line in enumerate(text, 1))
        content = ((number, line) for number, line in stripped if line[:1] not in ("", "%"))
        attributes = _header(content)
        lines = []
        for number, line in content:
            try:
                lines.append(Line(number, _cells(line, attributes)))
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
    return [attribute.name for attribute in attributes], lines


def _header(content: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in content:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if line.lower().startswith("@relation"):
            continue
        match = _ATTRIBUTE.match(line)
        if not match or not (match[2][0] == "{" or match[2].lower() in (*_NUMERIC, "string", "date")):
            raise InputError(
                f"line {number}: {quoted(line)} is not valid ARFF. "
                "Write @attribute NAME and numeric, string, date or {its values}; then @data."
            )
        choices = _values([token for token in _tokens(match[2]) if token not in ("{", "}")])
        is_nominal = match[2][0] == "{"
        attributes.append(
            _Attribute(
                _unquoted(match[1]),
                match[2].lower() in _NUMERIC,
                dict.fromkeys(choices if is_nominal else ()),
            )
        )
    raise InputError("the file has no @data line. Is it ARFF, or is it truncated?")


def _tokens(line: str) -> list[str]:
    """Up to a comment."""
    tokens: list[str] = _TOKEN.findall(line)
    return tokens[:-1] if tokens[-1][0] == "%" else tokens


def _unquoted(token: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) == 5 or code[0] in "01234567":
            return chr(int(code[1:], 16) if len(code) == 5 else int(code, 8))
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
    values, pairs = (
        [next(iter(each.choices), "0") for each in attributes],
        _values(tokens[1:-1]) if tokens[2:] else [],
    )
    places = {str(place): place for place in range(len(values))}
    if tokens[-1] != "}" or len(pairs) % 2 or not places.keys() >= set(pairs[::2]):
        raise InputError("a sparse row is {index value, …}, with indices from 0. Is the file truncated?")
    for index, value in zip(pairs[::2], pairs[1::2], strict=True):
        values[places[str(index)]] = value
    return values
