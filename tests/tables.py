"""Hypothesis strategies for small tables, as rows of Fractions with None for a missing cell."""

import random
from fractions import Fraction

from hypothesis import settings
from hypothesis import strategies as st

import banditdim
from banditdim.instances.function_class import ranked_table

TENTHS = [Fraction(tenth, 10) for tenth in (0, 1, 3, 7, 8, 10)]
ODD = [Fraction(-3, 2), Fraction(0), Fraction(1, 3), Fraction(2, 3), Fraction(5)]
CLOSE = [1 + Fraction(step, 10**17) for step in (0, 1, 2, 5)] + [Fraction(0), Fraction(123457, 999983)]
BITS = [Fraction(0), Fraction(1)]
epsilons = st.sampled_from([Fraction(0), Fraction(0), Fraction(1, 10), Fraction(1, 3), Fraction(7, 10)])
deltas = st.sampled_from([Fraction(0), Fraction(1, 20), Fraction(1, 4), Fraction(1, 3), Fraction(1, 2)])
PARAMETERS = {
    "epsilon": epsilons,
    "relative": st.sampled_from([0, 0, Fraction(1, 2)]),
    "delta": deltas,
    "gamma": st.sampled_from([Fraction(1, 10), Fraction(0), Fraction(1)]),
    "horizon": st.sampled_from([1, 2, 3, 5]),
    "prior": st.sampled_from([None, None, "uniform", {"f1": 1}]),
    "costs": st.none(),
}


def fewer_examples(times):
    """For a property whose examples are slow. It scales with the profile."""
    return settings(max_examples=settings().max_examples // times)


@st.composite
def tables(draw, rows=7, arms=5, palettes=(BITS, TENTHS, ODD), missing=False):
    """Cells come from a seed, since those that Hypothesis picks mostly make one arm best everywhere."""
    count, width = (
        draw(st.sampled_from([*range(1, most + 1), most - 1, most, most])) for most in (rows, arms)
    )
    palette, chance = draw(st.sampled_from(palettes)), random.Random(draw(st.integers(0, 2**32)))
    choices = palette + [min(palette)] * chance.choice([0, 2, 5]) + [None] * (missing * chance.choice([0, 2]))
    table = [chance.choices(choices, k=width) for _ in range(count)]
    for row in table:
        row[chance.randrange(width)] = chance.choice(palette)
    return table


def loaded(rows, **options):
    return banditdim.load(rows, missing="worst", **options)


def cells(table):
    return [[table.cell(function, arm) for arm in table.arms] for function in ranked_table(table).tasks]


def scenario(parent, measure="time", kind="runtime", maximize="false", cutoff=10):
    """An ASlib scenario of three instances, of which no algorithm solves v."""
    (folder := parent / "scenario").mkdir()
    (folder / "description.txt").write_text(
        f"performance_measures: [{measure}]\nmaximize: [{maximize}]\nperformance_type: [{kind}]\n"
        f"algorithm_cutoff_time: {cutoff}\n"
    )
    start = "@relation r\n@attribute instance_id string\n@attribute repetition numeric\n"
    (folder / "algorithm_runs.arff").write_text(
        f"{start}@attribute algorithm string\n@attribute time numeric\n@attribute quality numeric\n"
        "@attribute runstatus {ok, timeout, crash}\n@data\n"
        "u,1,a,2,1,ok\nu,2,a,10,0,timeout\nu,1,b,4,0.75,ok\nv,1,a,10,0.25,timeout\nv,1,b,?,0,crash\n"
        "w,1,a,1,1,ok\nw,1,b,0.5,0.5,crash\n"
    )
    (folder / "cv.arff").write_text(f"{start}@attribute fold numeric\n@data\nu,1,1\nv,1,2\nw,1,2\n")
    return folder


OVER_TREES = (
    "randomized-query-complexity",
    "pac-query-complexity",
    "expected-max-queries",
    "randomized-max-queries",
    "minimax-regret",
    "expected-membership-queries",
)
"""Their brute forces list every tree, and so need smaller tables."""
OVER_NOISY_TREES = ("noisy-query-complexity", "noisy-pac-query-complexity", "noisy-minimax-regret")
"""Each draw squares the number of their trees, so these need the smallest."""
