import html
import json
import os
import re
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import banditdim as b
from banditdim.instances.wording import shortened
from banditdim.solver.output.report import _agreeing
from banditdim.solver.parameters import Parameters

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
ODD_NAMES = ["<script>document.title='x'</script>", "<img src=x>", '$\\frac{$ {{ 7*7 }} & "', "w" * 390]
# The frame sets the width, since a window cannot be as narrow as a phone.
FRAME = """<iframe style="width: %dpx; border: 0" srcdoc="%s" onload="
const page = this.contentDocument;
page.querySelectorAll('details').forEach(each => each.open = true);
document.body.textContent = JSON.stringify({
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  images: [...page.images].map(image => image.naturalWidth),
  scripts: page.scripts.length,
  requests: this.contentWindow.performance.getEntriesByType('resource').length,
  portfolio: [...page.querySelectorAll('#portfolio .arm')].map(item => item.textContent),
  tree: page.querySelector('#tree').textContent,
})"></iframe>"""


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
@pytest.mark.parametrize("width", [360, 1200])
def test_in_a_browser_names_stay_text_nothing_is_fetched_and_nothing_overflows(tmp_path, width):
    table = b.FunctionClass(np.eye(4), arms=ODD_NAMES, functions=ODD_NAMES)
    page = b.report(table, tmp_path / "report.html").read_text(encoding="utf-8")
    (frame := tmp_path / "frame.html").write_text(
        '<meta charset="utf-8">' + FRAME % (width, html.escape(page)), "utf-8"
    )
    flags = (
        "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update"
    )
    flags += " --disable-sync --disable-quic --dump-dom" + " --no-sandbox" * (os.geteuid() == 0)
    command = [CHROMIUM, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", frame.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.S)[1]))
    assert (
        sorted(seen["portfolio"]) == sorted(shortened(name, 200) for name in ODD_NAMES)
        and ODD_NAMES[1] in seen["tree"]
    )
    assert (seen["overflow"], seen["scripts"], seen["requests"]) == (0, 0, 0)
    assert len(seen["images"]) == 3 and all(seen["images"])


def test_a_large_table_with_long_names_makes_a_small_page_that_admits_open_gaps(tmp_path):
    table = b.FunctionClass(
        np.random.RandomState(0).rand(418, 219), arms=[f"{i} {'long ' * 30}" for i in range(219)]
    )
    page = b.report(table, tmp_path / "report.html", epsilon=0.02, time_limit=0.2).read_text(encoding="utf-8")
    assert len(page) < 5_000_000 and "not proved minimal" in page
    assert not re.search(r"""(src|href)="(?!data:)""", page)


def test_the_command_writes_the_measures_and_how_the_table_was_read(run, tmp_path):
    (tmp_path / "t.csv").write_text("task,a,b\nu,1,\nv,2,1\n")
    assert run("report t.csv --minimize --missing worst -m all -o r.html").status == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert all(
        words in page for words in ("lower is better", "missing: worst", "eluder", "dec needs a value")
    )
    assert run("report t.csv --missing worst -o t.csv").refuses(".html")


@pytest.mark.parametrize("flags", ["--epsilon 0.02", "--size 3 --objective mean --folds 4 --keep lda"])
def test_the_page_opens_with_the_portfolio_that_choose_gives(run, tmp_path, flags):
    source = Path(b.__file__).resolve().parents[1] / "examples/classifiers.csv"
    choice = json.loads(run(f"choose {source} --minimize --json {flags}").out)
    assert run(f"report {source} --minimize -o r.html -m portfolio {flags}").status == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert re.findall(r'class="arm">([^<]*)', page) == [each["arm"] for each in choice["order"]]
    assert (
        page.index('id="baselines"')
        < page.index("<td>adaptive")
        < page.index('id="pulls"')
        < page.index('id="measures"')
    )
    assert "<i>svm-C1-g0.3</i>" in page


def test_a_curve_that_ran_out_of_time_takes_the_bounds_of_the_choice():
    table = b.load(np.random.RandomState(1).rand(40, 30).round(2))
    choice, rough = b.choose(table, epsilon=0.1), b.sweep(table, time_limit=0)
    steps = _agreeing(rough, choice, Parameters.of({"epsilon": 0.1})).steps
    reach, exact = Fraction(1, 10), b.sweep(table).steps

    def at(curve, epsilon):
        return [step for step in curve if step.epsilon <= epsilon][-1]

    assert at(rough.steps, reach).upper > at(steps, reach).upper == choice.size
    assert all(at(steps, s.epsilon).lower <= s.value <= at(steps, s.epsilon).upper for s in exact)
