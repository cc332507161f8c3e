"""Users' names as plain text in LaTeX, Markdown and DOT."""

import re

from banditdim.instances.wording import printable

_LATEX = {letter: "\\" + letter for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\texttt{\char18}",
    "≈": r"$\approx$",
    "−": "$-$",
    # These would join their neighbours, or be taken for the options of a line's end.
    **{letter: "{" + letter + "}" for letter in "[]*"},
    **{letter: letter + "{}" for letter in "-'"},
}


def latex(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|~&$!#])", r"\\\1", printable(text))


def dot(text: str) -> str:
    """With its quotation marks."""
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
