from fractions import Fraction
from itertools import combinations, permutations, product

import networkx
import pytest

import banditdim as b
from banditdim.instances.function_class import ranked_table


def rows_of(source):
    table = b.load(source)
    return [tuple(table.cell(function, arm) for arm in table.arms) for function in ranked_table(table).tasks]


@pytest.mark.parametrize(
    ("family", "known"),
    [
        ("needle:7", {"zero-teaching": 7, "haystack": 7, "vc": 1}),
        ("signpost:5", {"portfolio": 5, "max-queries": 2}),
        ("address:3", {"portfolio": 8, "haystack": 4}),
        ("cofinite:7,2", {"zero-teaching": 3, "maximin-volume": Fraction(5, 7)}),
        ("majority:5", {"zero-teaching": 3}),
        ("all-functions:3,3", {"level-set-teaching": 3}),
        ("anchored:3,3", {"level-set-teaching": 1}),
        ("linear:3", {"portfolio": 8}),
        ("thresholds:6", {"vc": 1}),
        ("intervals:6", {"vc": 2}),
        ("monomials:3", {"teaching": 8, "recursive-teaching": 2}),
        ("warmuth", {"vc": 2, "recursive-teaching": 3}),
        ("steiner:2", {"zero-teaching": 5}),
        ("hypercube:5", {"zero-teaching": 7, "maximin-volume": Fraction(6, 32)}),
        ("queens:8", {"zero-teaching": 5}),
        ("mastermind:4,6", {"max-queries": 5}),
        ("higher-lower:5", {"haystack": 2}),
        ("unimodal:12", {"max-queries": 5}),
    ],
)
def test_a_family_has_its_known_values(family, known):
    assert {name: result.value for name, result in b.compute(family, known).items()} == known


def test_families_are_their_definitions():
    assert rows_of("tent:4,3") == [
        tuple(max(0, 1 - Fraction(abs(i - j), 3)) for j in range(4)) for i in range(4)
    ]
    halves = {
        tuple(Fraction(cell, 2) for cell in (*first, *second))
        for first in ((1, 0), (0, 1))
        for second in ((0, 0), (2, 0), (0, 2))
    }
    assert set(rows_of("staircase:2,2")) == halves and rows_of("staircase:3,1") == rows_of("staircase:3")
    assert rows_of("staircase:3") == [tuple(Fraction(j, 3) * (j <= i) for j in (1, 2, 3)) for i in (1, 2, 3)]
    assert rows_of("ladder:2") == [
        (Fraction(1, 20), 0, Fraction(19, 20), 0),
        (Fraction(1, 20), Fraction(1, 10), 0, 1),
    ]
    assert rows_of("emx:2,2,1")[1] == (Fraction(1, 9), Fraction(2, 9), Fraction(5, 6), Fraction(5, 6))
    words = product(range(4), repeat=5)
    smooth = [w for w in words if all((w[i] - w[j]) ** 2 <= abs(i - j) for i in range(5) for j in range(5))]
    assert rows_of("holder:5,3,1/2") == [tuple(Fraction(cell, 3) for cell in word) for word in smooth]
    assert rows_of("grid:3") == rows_of(b.FunctionClass.from_graph(networkx.grid_2d_graph(3, 3)))
    assert rows_of("mastermind:2,2")[1] == (3, 6, 2, 3)


def test_guessing_games_are_their_definitions():
    def agreeing(one, other):
        return sum(a == b for a, b in zip(one, other, strict=True))

    def bulls(code, guess):
        black = agreeing(code, guess)
        return black * (len(code) + 1) + len({*code} & {*guess}) - black

    def game(reward, codes):
        return [tuple(reward(code, guess) for guess in codes) for code in codes]

    def is_unimodal(ranks):
        peak = ranks.index(max(ranks))
        return sorted(ranks[:peak]) + sorted(ranks[peak:], reverse=True) == list(ranks)

    assert rows_of("bulls:3,5") == game(bulls, list(permutations(range(5), 3)))
    assert rows_of("matching:4") == game(agreeing, list(permutations(range(4))))
    subsets = [set(each) for each in combinations(range(6), 3)]
    assert rows_of("subsets:6,3") == game(lambda one, other: len(one & other), subsets)
    assert rows_of("higher-lower:3") == [(2, 0, 0), (1, 2, 0), (1, 1, 2)]
    assert sorted(rows_of("unimodal:6")) == list(filter(is_unimodal, permutations(range(1, 7))))


@pytest.mark.parametrize("suffix", ["csv", "json", "npy"])
def test_a_generated_file_reads_back_exactly(run, suffix):
    for family in ("staircase:4", "needle:3", "random:5,4,10,1", *["linear:3"] * (suffix != "npy")):
        assert run(f"generate {family} -o table.{suffix}").status == 0
        assert b.load(f"table.{suffix}").sha256 == b.load(family).sha256


def test_npy_refuses_thirds(run, tmp_path):
    assert run("generate linear:3 -o table.npy").refuses("1/3")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("family", "words"),
    [
        *[
            (f, "limit")
            for f in (
                "needle:99999",
                "address:999999999",
                "cofinite:9999,5000",
                "holder:999,2",
                "emx:99,99,99",
                "bulls:999999,999999",
                "matching:999999999",
                "subsets:999999999,99999999",
                "unimodal:999999999",
            )
        ],
        ("needle", "needle:N"),
        ("needle:0", "at least 1"),
        ("neddle:3", '"needle"'),
        ("cofinite:3,3", "less than M"),
        ("bulls:4,3", "at most C"),
        ("subsets:3,4", "at most N"),
        ("needle:2..4", "batch"),
    ],
)
def test_a_bad_family_is_refused(run, family, words):
    assert run(f"compute {family}").refuses(words)
