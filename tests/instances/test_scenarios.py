"""An ASlib scenario is its folder."""

import json

import banditdim as b
from banditdim.instances.loading import load_named
from banditdim.instances.options import Options
from banditdim.instances.sources import Shipped
from tests.running import refused
from tests.tables import cells, scenario


def test_run_times_are_par10_with_repetitions_averaged(tmp_path):
    table = b.load(folder := scenario(tmp_path))
    assert table.minimize and cells(table) == [[(2 + 100) / 2, 4], [100, 100], [1, 100]]
    assert b.verify(b.portfolio(table).to_json(), strict=False)
    sent = Shipped.of(str(folder), Options())
    assert load_named("elsewhere", Options(), sent).sha256 == table.sha256


def test_flags_overrule_the_description(tmp_path):
    folder = scenario(tmp_path)
    assert cells(b.load(folder, penalty=20, aggregate="worst")) == [[20, 4], [20, 20], [1, 20]]
    assert cells(b.load(folder, cutoff=3)) == [[16, 30], [30, 30], [1, 30]]


def test_a_quality_counts_whatever_the_status(tmp_path):
    table = b.load(scenario(tmp_path, "quality", "solution_quality", "true"))
    assert not table.minimize and cells(table) == [[0.5, 0.75], [0.25, 0], [1, 0.5]]


def test_a_scenario_with_no_cutoff_names_the_flag(tmp_path):
    with refused("--penalty"):
        b.load(scenario(tmp_path, cutoff="'?'"))


def test_a_batch_takes_a_scenario_as_one_table_and_leaves_pages_without_one(tmp_path):
    scenario(tmp_path)
    for name, text in (
        ("README.md", "a|b\n-|-\nc|d\n"),
        ("notes.md", "words\n"),
        ("t.md", "a|b\n-|-\n1|0\n"),
    ):
        (tmp_path / name).write_text(text)
    b.batch([str(tmp_path)], tmp_path / "out.jsonl", measures=["portfolio"], jobs=1)
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [line["results"][0]["value"] for line in lines] == ["2", "1"]
