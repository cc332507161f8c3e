"""What a newcomer meets: signatures, docstrings, help and the display in a notebook."""

import inspect
import re
from html.parser import HTMLParser
from typing import get_type_hints

import click
import pytest

import banditdim as b
from banditdim.instances.keywords import ReadingOptions
from banditdim.instances.options import READING
from banditdim.solver.cli.main import banditdim as commands
from banditdim.solver.decisions.request import ChoosingOptions, Request
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.measures.signatures import MeasureParameters
from banditdim.solver.parameters import PARAMETERS, Parameters

FUNCTIONS = [name for name in b.__all__ if inspect.isfunction(getattr(b, name))]
HOSTILE = "<script>$x$&"


def test_the_typed_keywords_are_those_that_are_read():
    assert set(ReadingOptions.__annotations__) == set(READING)
    assert set(MeasureParameters.__annotations__) == set(PARAMETERS)
    assert get_type_hints(ChoosingOptions) == get_type_hints(Request)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_spells_out_and_documents_its_parameters_and_exports_its_type(name):
    function = getattr(b, name)
    signature = inspect.signature(function)
    assert all(each.kind is not each.VAR_KEYWORD for each in signature.parameters.values())
    section = function.__doc__.partition("Parameters\n----------\n")[2].partition("\n\nReturns\n-------\n")
    assert re.findall(r"^(\w+) : .+\n    \S", section[0], re.M) == list(signature.parameters)
    returned = signature.return_annotation.__name__
    assert returned in (*b.__all__, "Path") and returned in section[2].partition("\n")[0]


@pytest.mark.parametrize("name", MEASURES)
def test_the_defaults_in_a_signature_are_the_true_ones(name):
    parameters = inspect.signature(getattr(b, name.replace("-", "_"))).parameters
    assert Parameters.of({each: parameters[each].default for each in MEASURES[name].takes}) == Parameters()


@pytest.mark.parametrize("name", commands.commands)
def test_each_option_is_explained_in_sentences(name, run):
    shown = run(name, "--help").out
    for option in commands.commands[name].params:
        if isinstance(option, click.Option):
            assert re.fullmatch(r"[A-Z][^{}]*\.", option.help) and option.opts[-1] in shown


class Page(HTMLParser):
    def __init__(self, value):
        super().__init__()
        self.tags = []
        self.texts = []
        self.feed(value._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.texts.append(text)


def test_a_notebook_shows_each_result_with_names_as_text(tmp_path):
    table = b.FunctionClass([[1, 0.5], [0, 1], [1, 0]], arms=[HOSTILE, "b"], functions=["f", "g", HOSTILE])
    result = b.portfolio(table)
    with_names = [
        table,
        result,
        b.choose(table, size=2, folds=3),
        b.suggest(table, {"b": 0}),
        b.simulate(table, "optimal-tree", trace=True),
        b.verify(result, table, explain=True, strict=False),
    ]
    for value in with_names:
        page = Page(value)
        assert "script" not in page.tags and HOSTILE in " ".join(page.texts)
    assert Page(table).texts[:5] == [HOSTILE, "b", "f", "1", "0.5"]
    assert Page(b.compute(table, "portfolio")).texts[4:7] == ["portfolio", "2", "proved"]
    assert Page(b.sweep(table)).texts[4:7] == ["0", "2", "proved"]
    assert Page(b.table("needle:3", "vc")).texts == ["class", "vc", "needle:3", "1"]
    assert "refuted" in Page(b.hunt("littlestone <= vc", arms=3)).texts[0]
    assert "1 computed" in Page(b.batch("needle:2", tmp_path / "out.jsonl")).texts[0]


@pytest.mark.parametrize("source", ["grid:200", "mastermind:3,4"])
def test_a_notebook_shows_only_a_corner_of_a_large_table(source):
    page = Page(b.load(source))
    assert page.tags.count("td") < 400 and "…" in page.texts
