"""The files that go with a table take the same forms as the table does."""

from fractions import Fraction

import pytest

import banditdim as b
from tests.running import refused

TABLE = "task,ant,bee\nu,1,0\nv,0,1\nw,1,0.5\n"


def forms(kind, noun, pairs):
    """The same names and values, as different programs and people save them."""
    yield "".join(f"{name},{value}\n" for name, value in pairs)
    yield "".join(f"{value},{name}\n" for name, value in pairs)
    yield f"sep=;\r\n{kind};{noun}\r\n" + "".join(f"{name};{value}\r\n" for name, value in pairs)
    yield f"{noun},note,{kind}\n" + "".join(f"{value},as agreed,{name}\n" for name, value in pairs)
    yield (
        "which,why,how much\n" * (noun != "fold")
        + f"{kind},why,{noun}\n" * (noun == "fold")
        + "".join(
            f"{name},,{value}\n" if row else f"{name},new,{value}\n"
            for row, (name, value) in enumerate(pairs)
        )
    )
    yield f",{kind},{noun}\n" + "".join(f"{row},{name},{value}\n" for row, (name, value) in enumerate(pairs))


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "side.csv").write_bytes(text.encode())
        return tmp_path / "side.csv"

    return save


@pytest.mark.parametrize("text", list(forms("arm", "cost", [("bee", 30), ("ant", 2)])))
def test_costs(read, saved, text):
    assert b.choose(read(TABLE), epsilon=1, costs=saved(text)).cost == 2


@pytest.mark.parametrize("text", list(forms("function", "weight", [("u", 1), ("v", 3), ("w", 0)])))
def test_a_prior(read, saved, text):
    assert b.expected_max_queries(read(TABLE), prior=saved(text)).value == Fraction(5, 4)


@pytest.mark.parametrize("text", list(forms("task", "fold", [("u", "1"), ("v", "2"), ("w", "1.0")])))
def test_folds(read, saved, text):
    assert len(b.choose(read(TABLE), size=1, folds=saved(text)).held_out.folds) == 2


@pytest.mark.parametrize("text", list(forms("arm", "reward", [("ant", 0.25), ("bee", 0.75)])))
def test_results_that_were_seen(read, saved, text):
    found = b.suggest(read(TABLE), seen_file=saved(text))
    assert (found.best, found.best_reward) == ("bee", 0.75)


@pytest.mark.parametrize(
    "text",
    [
        "sep=,\ntask,ant,bee\nu,x,y\nv,x,z\nw,y,z\n",
        "What each pull shows\nas of March\ntask,ant,bee\nu,x,y\nv,x,z\nw,y,z\n",
        "task,ant,notes,bee\nu,x,fine,y\nv,x,,z\nw,y,odd,z\n",
        "bee,ant,task\ny,x,u\nz,x,v\nz,y,w\n",
        ",task,ant,bee\n0,u,x,y\n1,v,x,z\n2,w,y,z\n",
    ],
)
def test_replies(read, saved, text):
    assert read(TABLE, replies=saved(text)).sha256 == read(TABLE, replies=[[*"xy"], [*"xz"], [*"yz"]]).sha256


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("arm,low,high\nant,1,2\nbee,3,4\n", 'head the two "arm" and "cost"'),
        ("ant,1,200\nbee,3,400\n", "line 1 has 3 cells"),
        ('ant,"1,200"\nbee,30\n', "two ways. Write plain numbers"),
        ("ant;1.200\nbee;30\n", "two ways. Write plain numbers"),
    ],
)
def test_costs_that_are_in_doubt_are_refused(read, saved, text, words):
    with refused(words):
        b.choose(read(TABLE), epsilon=1, costs=saved(text))
