"""A parameter that nothing takes is refused, since the answer would be about another quantity."""

import pytest

import banditdim as b
from tests.running import refused


@pytest.mark.parametrize(
    ("words", "flag", "taker"),
    [
        ("compute needle:3 -m eluder --epsilon 0.5", "--epsilon", "portfolio"),
        ("compute needle:3 -m eluder --epsilon 0", "--epsilon", "portfolio"),
        ("compute needle:3 -m membership-queries --prior uniform", "--prior", "expected-max-queries"),
        ("compute needle:3 --delta 0.5", "--delta", "randomized-max-queries"),
        ("batch needle:3 -m vc --gamma 2 -o out.jsonl", "--gamma", "square-dec"),
        ("table needle:3 -m vc --horizon 2", "--horizon", "minimax-regret"),
        ("export needle:3 -m zero-teaching --epsilon 0.5 -o m.lp", "--epsilon", "portfolio"),
        ("report needle:3 --gamma 2 -o r.html", "--gamma", "dec"),
        ("sweep needle:3 -m portfolio --gamma 2", "--gamma", "dec"),
        ("hunt vc<=star --arms 2 --epsilon 0.5", "--epsilon", "portfolio"),
        ("simulate needle:3 --learner optimal-tree --delta 0.5", "--delta", "maximin-sampling"),
    ],
)
def test_each_command_refuses_it_and_names_what_takes_it(run, tmp_path, words, flag, taker):
    assert run(words).refuses(flag, taker)
    assert not list(tmp_path.iterdir())


def test_one_measure_that_takes_it_is_enough(run):
    assert run("compute needle:3 -m eluder -m portfolio --epsilon 0.5").status == 0


def test_an_entry_of_a_manifest_is_held_to_its_own_measures(run, tmp_path):
    (tmp_path / "m.toml").write_text('[[instance]]\nsource = "needle:3"\nmeasures = ["vc"]\nepsilon = 0.5\n')
    assert run("batch --manifest m.toml -o out.jsonl").refuses("instance 1", "vc does not take")


def test_python_refuses_it_too():
    with refused("eluder does not take --epsilon"):
        b.compute("needle:3", "eluder", epsilon=0.5)
