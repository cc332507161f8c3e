"""The files in samples/ were written by the first release of each format. They are never written again."""

import shutil

import pytest

import banditdim
from tests.running import ROOT


@pytest.fixture(params=sorted((ROOT / "tests/samples").iterdir()), ids=lambda path: path.name)
def samples(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("suffix", "family"), [("json", "linear:3"), ("csv", "linear:3"), ("npy", "staircase:4")]
)
def test_instances_open_whole(samples, tmp_path, suffix, family):
    assert banditdim.load(tmp_path / f"instance.{suffix}").sha256 == banditdim.load(family).sha256


@pytest.mark.parametrize("file", ["result.json", "sweep.json", "batch.jsonl"])
def test_results_still_verify(samples, run, file):
    done = run(f"verify {file}")
    assert done.status == 0 and "checked" in done.out


def test_a_batch_still_resumes(samples, run):
    assert "2 kept" in run("batch warmuth random:5,4,3,1 -m all -o batch.jsonl").out
