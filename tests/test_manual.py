"""The examples in the README and the manual. In an expected output, `...` stands for anything."""

import doctest
import importlib
import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sysconfig

import pytest

import banditdim
from banditdim.instances.function_class import ranked_table
from banditdim.solver.measures.registry import MEASURES
from tests.running import ROOT, Done

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def script(line):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(line.split(), env={**os.environ, "PATH": path}, capture_output=True, text=True)
    return Done(done.returncode, done.stdout, done.stderr)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if {"console", "pycon"} & {kind for kind, _, _ in blocks(page)}],
    ids=lambda page: page.name,
)
def test_the_examples_give_what_the_page_shows(page, run, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for kind, file, text in blocks(page):
        if file:
            (tmp_path / file).write_text(text, encoding="utf-8")
        for example in re.split(r"^\$ ", text, flags=re.M)[1:] if kind == "console" else ():
            line, _, expected = example.partition("\n")
            line, _, target = (
                line.removeprefix("uv run --no-dev ").removeprefix("banditdim ").partition(" > ")
            )
            done = script(line) if line.startswith("sh ") else run("", *shlex.split(line))
            assert done.status == (2 if expected.startswith("error:") else 0), done.err
            if target:
                (tmp_path / target).write_text(done.out, encoding="utf-8")
            shown = done.out or done.err
            assert not expected or doctest.OutputChecker().check_output(expected, shown, LOOSELY), shown
    session = "\n".join(text for kind, _, text in blocks(page) if kind == "pycon")
    examples = doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0)
    assert not doctest.DocTestRunner(optionflags=LOOSELY).run(examples).failed


def test_the_examples_in_docstrings_hold():
    names = [module.name for module in pkgutil.walk_packages(banditdim.__path__, "banditdim.")]
    found = [test for name in names for test in doctest.DocTestFinder().find(importlib.import_module(name))]
    outcomes = [doctest.DocTestRunner().run(test) for test in found if test.examples]
    assert sum(outcome.attempted for outcome in outcomes) > len(MEASURES)
    assert not any(outcome.failed for outcome in outcomes)


def test_every_link_leads_to_a_file():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_measure_is_public_and_in_the_manual():
    page = (ROOT / "docs/measures.md").read_text(encoding="utf-8")
    for name in MEASURES:
        assert re.search(rf"^(\||###) `{name}`", page, re.M) and name.replace("-", "_") in banditdim.__all__


def test_the_separating_classes_are_what_hunt_finds():
    page = (ROOT / "docs/hunting.md").read_text(encoding="utf-8")
    lines = re.findall(r"^\| `(.*)` \| (\d) \| (\S+) \| (.*) \| (.*) \|$", page, re.M)
    assert len(lines) == 7
    for claim, arms, values, rows, measures in lines:
        found = banditdim.hunt(claim, arms=arms, values=values, jobs=1)
        table = found.counterexample
        assert found.smallest and ", ".join(str(each.value) for each in found.results.values()) == measures
        assert (
            " ".join("".join(str(table.cell(f, x)) for x in table.arms) for f in ranked_table(table).tasks)
            == rows
        )


def test_the_reference_has_each_public_name():
    page = (ROOT / "docs/api.rst").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^\.\. auto\w+:: (\w+)", page, re.M)) == sorted(banditdim.__all__)


def test_the_table_that_is_shown_is_the_example():
    rows = (ROOT / "examples/small.csv").read_text(encoding="utf-8").splitlines()[1:]
    for page in "README.md", "docs/tutorial.md":
        shown = (ROOT / page).read_text(encoding="utf-8").replace("*", "").replace(" | ", ",")
        assert all(row in shown for row in rows)
