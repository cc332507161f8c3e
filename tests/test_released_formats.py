"""The files in samples/ were written by the first release of each format. They are never written again."""

import shutil

import pytest

import banditdim
from tests.running import ROOT

SAMPLES = ROOT / "tests/samples"


@pytest.mark.parametrize(
    ("suffix", "family"), [("json", "linear:3"), ("csv", "linear:3"), ("npy", "staircase:4")]
)
def test_instances_open_whole(suffix, family):
    assert banditdim.load(SAMPLES / f"format-1/instance.{suffix}").sha256 == banditdim.load(family).sha256


@pytest.mark.parametrize(
    ("file", "flags"),
    [
        ("format-1/result.json", "--partial"),
        ("format-1/sweep.json", "--partial"),
        ("format-1/batch.jsonl", "--partial"),
        ("format-1/choice.json", "--partial"),
        ("format-1-proofs/result.json", ""),
        ("format-1-proofs/rules.jsonl", ""),
        ("format-1-proofs/batch.jsonl", ""),
        ("format-1-proofs/sweep.json", ""),
        ("format-1-proofs/sweep-over-delta.json", ""),
        ("format-1-proofs/hunt-refuted.json", ""),
        ("format-1-proofs/hunt-holds.json", "--partial"),
        ("format-1-proofs/choice.json", "--partial"),
        ("format-1-proofs/choice-held-out.json", "--partial"),
        ("format-1-proofs/choice-evaluated.json", ""),
        ("format-1-replies/result-replies.json", ""),
        ("format-1-replies/result-labels.json", ""),
        ("format-1-replies/result-prior.json", ""),
        ("format-1-replies/result-hard-sets.json", ""),
        ("format-1-replies/batch.jsonl", ""),
        ("format-1-replies/hunt-open.json", "--partial"),
        ("format-1-replies/hunt-optimal.json", "--partial"),
    ],
)
def test_results_still_verify(run, tmp_path, file, flags):
    sample = SAMPLES / file
    shutil.copytree(sample.parent, tmp_path, dirs_exist_ok=True)
    done = run(f"verify {sample.name} --explain {flags}")
    assert done.status == 0 and "rejected" not in done.out.lower()


@pytest.mark.parametrize(
    ("folder", "words"),
    [("format-1", "warmuth random:5,4,3,1"), ("format-1-proofs", "steiner:2 random:5,4,3,1 --certify")],
)
def test_a_batch_still_resumes(run, tmp_path, folder, words):
    shutil.copy(SAMPLES / folder / "batch.jsonl", tmp_path)
    assert "2 kept" in run(f"batch {words} -m all -o batch.jsonl").out


def test_a_batch_with_replies_and_a_prior_still_resumes(run, tmp_path):
    shutil.copytree(SAMPLES / "format-1-replies", tmp_path, dirs_exist_ok=True)
    asked = "rewards.csv -m expected-max-queries --prior prior.csv --replies replies.csv --certify"
    assert "1 kept" in run(f"batch {asked} -o batch.jsonl").out


def test_a_hunt_still_resumes():
    asked = {"claim": "littlestone <= vc + 2", "arms": 4, "jobs": 1}
    resumed = banditdim.hunt(**asked, resume=SAMPLES / "format-1-replies/hunt-open.json")
    assert (resumed.verdict, resumed.classes) == ("holds", banditdim.hunt(**asked).classes)
