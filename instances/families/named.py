"""Named families, such as `needle:8`. Each states its size before it builds anything."""

import inspect
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import combinations, permutations
from typing import Annotated, TypeVar

import numpy as np

from banditdim.instances.arrays import Ints, Whole
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.limits import check_size, check_sparse
from banditdim.instances.numbers import exact, whole
from banditdim.instances.table.cells import AnyGrid, Grid, grid_of_ones
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.scale import ranked_ratios

Builder = TypeVar("Builder", bound=Callable[..., AnyGrid])


@dataclass(frozen=True)
class Family:
    name: str
    build: Callable[..., AnyGrid]

    @property
    def meaning(self) -> str:
        return inspect.getdoc(self.build) or ""

    @property
    def parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.build).parameters.values())

    @property
    def usage(self) -> str:
        usage = self.name
        for place, parameter in enumerate(self.parameters):
            word = ("," if place else ":") + parameter.name.upper()
            usage += word if parameter.default is parameter.empty else f"[{word}]"
        return usage


Natural = Annotated[int, "may be 0"]
"""A parameter that may be 0. A plain `int` is at least 1."""

FAMILIES: dict[str, Family] = {}


def looks_like(source: str) -> bool:
    return source in FAMILIES or bool(re.fullmatch(r"[a-z][a-z_-]+:[^\\:]*", source, re.IGNORECASE))


def build(source: str) -> AnyGrid:
    name, _, rest = source.partition(":")
    if name not in FAMILIES:
        raise unknown("family", name, FAMILIES)
    family = FAMILIES[name]
    words = rest.split(",") if rest else []
    required = [parameter for parameter in family.parameters if parameter.default is parameter.empty]
    if not len(required) <= len(words) <= len(family.parameters):
        raise InputError(f"the family is written {family.usage}.")
    if ".." in rest:
        raise InputError("only `banditdim batch` takes a range. Give one value.")
    values: list[Fraction | int] = []
    for word, parameter in zip(words, family.parameters, strict=False):
        label = f"{parameter.name.upper()} in {family.usage}"
        if parameter.annotation is Fraction:
            values.append(exact(word, label))
        else:
            values.append(whole(word, label, least=0 if parameter.annotation is Natural else 1))
    return family.build(*values)


def _family(builder: Builder) -> Builder:
    name = builder.__name__.replace("_", "-")
    FAMILIES[name] = Family(name, builder)
    return builder


def _table(numerators: Whole, denominator: int = 1) -> Grid:
    return Grid(*ranked_ratios(numerators, denominator))


def _power(base: int, exponent: int) -> int:
    """The power, or some number far past the size limit, without computing a huge one."""
    return int(min(base, 10**18) ** min(exponent, 64))


def _sets_up_to(points: int, size: int) -> int:
    """How many sets have at most `size` of the points, or some number far past the size limit."""
    return sum(math.comb(points, k) for k in range(min(size, 64) + 1))


def _words(letters: int, length: int) -> Ints:
    """All the words of this length, in order, one to a row."""
    words = np.empty((letters**length, length), dtype=np.min_scalar_type(-letters))
    for place in range(length):
        words[:, place] = np.arange(len(words)) // letters ** (length - 1 - place) % letters
    return words


def _indicators(points: int, sizes: range) -> Ints:
    blocks = []
    for size in sizes:
        members = np.array(list(combinations(range(points), size)), dtype=np.intp)
        blocks.append(np.zeros((len(members), points), dtype=np.int8))
        np.put_along_axis(blocks[-1], members, 1, axis=1)
    return np.vstack(blocks)


def _agreements(words: Ints) -> Ints:
    """For each two words, the number of places in which they have the same letter."""
    counts = np.zeros((len(words), len(words)), dtype=np.int8)
    for letters in words.T:
        counts += letters[:, None] == letters
    return counts


@_family
def needle(n: int) -> Grid:
    """The identity matrix: each function pays on one arm."""
    check_size(n, n)
    return _table(np.eye(n, dtype=np.int8))


@_family
def signpost(n: int) -> Grid:
    """needle:N, after one more arm whose small reward tells which function it is."""
    check_size(n, n + 1)
    return _table(np.column_stack([np.arange(n, dtype=np.int16), np.eye(n, dtype=np.int16) * (2 * n)]), 2 * n)


@_family
def whisper(n: int) -> Grid:
    """needle:N, after one more arm that pays 2^-i to function i: a hint that noise drowns."""
    if n > 1000:
        raise InputError("whisper takes N up to 1,000, since 2^-N has to stay above the smallest double.")
    hints = np.array([2 ** (n - i) for i in range(1, n + 1)], object)
    return _table(np.column_stack([hints, np.eye(n, dtype=int).astype(object) * 2**n]), 2**n)


@_family
def address(n: int) -> Grid:
    """needle:2^N, after N arms that pay half of each bit of the function's number."""
    check_size(_power(2, n), _power(2, n) + n)
    return _table(np.hstack([_words(2, n), 2 * np.eye(2**n, dtype=np.int8)]), 2)


@_family
def cofinite(m: int, k: Natural) -> Grid:
    """All 0/1 functions on M arms with at most K < M zeros."""
    if k >= m:
        raise InputError("K in cofinite:M,K must be less than M.")
    check_size(_sets_up_to(m, k), m)
    return _table(1 - _indicators(m, range(k + 1)))


@_family
def majority(m: int) -> Grid:
    """All 0/1 functions on M arms that are 1 on at least half of them."""
    return cofinite(m, m // 2)


@_family
def all_functions(m: int, k: int) -> Grid:
    """All functions on M arms with values 0, 1/K, …, 1."""
    check_size(_power(k + 1, m), m)
    return _table(_words(k + 1, m), k)


@_family
def anchored(m: int, k: int) -> Grid:
    """Those of all-functions:M,K that are 1 on the first arm."""
    check_size(_power(k + 1, m - 1), m)
    if m == 1:
        return needle(1)
    return _table(np.insert(_words(k + 1, m - 1), 0, k, axis=1), k)


@_family
def holder(m: int, k: int, a: Fraction = Fraction(1)) -> Grid:
    """Those of all-functions:M,K with |f(i) − f(j)| ≤ |i − j|^A / K."""
    if a < 0:
        raise InputError("A in holder:M,K[,A] must be 0 or more.")
    # Each pair of neighbouring values alone gives 2^M − 1 functions, whatever A is.
    check_size(k * (_power(2, m) - 1), m)
    # Neighbours differ by one step at most, so exponents above 1 add nothing.
    a = min(a, Fraction(1))
    widest = [max(s for s in range(d + 1) if s < 2 or _at_most_power(s, d, a)) for d in range(m)]
    rows = np.arange(k + 1, dtype=np.min_scalar_type(-k - m - 1))[:, None]
    for arm in range(1, m):
        steps = np.array(widest[arm:0:-1], dtype=rows.dtype)
        low = np.maximum((rows - steps).max(axis=1), 0)
        high = np.minimum((rows + steps).min(axis=1), k)
        parent, step = np.nonzero(np.arange(3) <= (high - low)[:, None])
        # Each prefix goes on in two ways at least when A = 1, and in one otherwise.
        check_size(len(parent) * (2 ** (m - 1 - arm) if a == 1 else 1), m)
        rows = np.column_stack([rows[parent], (low[parent] + step).astype(rows.dtype)])
    return _table(rows, k)


def _at_most_power(value: int, base: int, exponent: Fraction) -> bool:
    if exponent.denominator <= 1000:
        return bool(value**exponent.denominator <= base**exponent.numerator)
    with localcontext(prec=1000):  # No tie is possible with bases this small.
        return Decimal(value).ln() * exponent.denominator <= Decimal(base).ln() * exponent.numerator


@_family
def linear(d: int) -> Grid:
    """Functions and arms are the words of D bits; the reward is the share of bits that agree."""
    check_size(_power(2, d), _power(2, d))
    return _table(_agreements(_words(2, d)), d)


@_family
def tent(m: int, w: int) -> Grid:
    """A peak on each of M arms, falling to 0 at distance W."""
    check_size(m, m)
    places = np.arange(m, dtype=np.int16)
    ranks, scale = ranked_ratios(np.array([max(0, w - distance) for distance in range(m)], dtype=object), w)
    return Grid(ranks[np.abs(places[:, None] - places)], scale)


@_family
def emx(w: int, t: int, s: int) -> Grid:
    """A sample of T points from W: T arms reveal it, and each set of up to S points pays by its share."""
    check_size(_power(w, t), t + _sets_up_to(w, min(s, w)) - 1)
    samples = _words(w, t).astype(np.int64)
    sets = _indicators(w, range(1, min(s, w) + 1))
    inside = sum(sets.T[points].astype(np.int64) for points in samples.T)
    return _table(np.hstack([(samples + 1) * t, (2 * t + inside) * (w + 1)]), 3 * t * (w + 1))


@_family
def staircase(k: int, t: int = 1) -> Grid:
    """K steps of T arms. A function pays j/K on one arm of each step j up to some last, and 0 elsewhere."""
    check_size(k if t == 1 else sum(_power(t, last) for last in range(1, min(k, 64) + 1)), k * t)
    if t == 1:
        return _table(np.tri(k, dtype=np.int16) * np.arange(1, k + 1, dtype=np.int16), k)
    blocks = []
    for last in range(1, k + 1):
        steps = np.arange(last)
        block = np.zeros((t**last, k * t), np.int8)
        np.put_along_axis(block, steps * t + _words(t, last), steps + 1, axis=1)
        blocks.append(block)
    return _table(np.vstack(blocks), k)


@_family
def ladder(k: int) -> Grid:
    """A staircase scaled by 1/10, then an arm for each function that pays it alone, over 9/10."""
    check_size(k, 2 * k)
    steps = np.arange(1, k + 1, dtype=np.int32)
    return _table(np.hstack([np.tri(k, dtype=np.int32) * steps, np.diag(9 * k + steps)]), 10 * k)


@_family
def thresholds(m: int) -> Grid:
    """The prefixes of M arms, from the empty one."""
    check_size(m + 1, m)
    return _table(np.tri(m + 1, m, -1, dtype=np.int8))


@_family
def intervals(m: int) -> Grid:
    """The runs of M arms, and the empty one."""
    check_size(m * (m + 1) // 2 + 1, m)
    first, last = np.triu_indices(m)
    arms = np.arange(m)
    runs = (first[:, None] <= arms) & (arms <= last[:, None])
    return _table(np.vstack([np.zeros(m, bool), runs]))


@_family
def monomials(d: int) -> Grid:
    """The conjunctions of literals on D bits, with the empty one and the false one."""
    check_size(_power(3, d) + 1, _power(2, d))
    terms = _words(3, d)  # 0 leaves a bit free, 1 asks for a 0, and 2 for a 1.
    points = _words(2, d)
    holds = np.ones((len(terms), len(points)), dtype=bool)
    for literal, bit in zip(terms.T, points.T, strict=True):
        holds &= literal[:, None] != 2 - bit
    return _table(np.vstack([holds, np.zeros(len(points), dtype=bool)]))


@_family
def warmuth() -> Grid:
    """Warmuth's class of ten functions on five arms."""
    rows = ["11000", "01100", "00110", "00011", "10001", "01011", "01101", "10101", "10110", "11010"]
    return _table(np.array([[int(bit) for bit in row] for row in rows]))


@_family
def steiner(d: int) -> AnyGrid:
    """The lines of the affine space over GF(3) of dimension D, on its points."""
    count = _power(3, d)
    check_sparse(count * (count - 1) // 6, count, count * (count - 1) // 2)
    points = _words(3, d).astype(np.int64)
    first, second = np.triu_indices(count, 1)
    third = (-(points[first] + points[second]) % 3) @ 3 ** np.arange(d - 1, -1, -1)
    lines = np.column_stack([first, second, third])[third > second]
    return grid_of_ones(Incidence.of_pairs(np.arange(lines.size) // 3, lines.ravel(), (len(lines), count)))


@_family
def hypercube(d: int) -> AnyGrid:
    """The closed neighbourhoods of the D-cube."""
    count = _power(2, d)
    check_sparse(count, count, count * (d + 1))
    near = np.arange(count)[:, None] ^ np.append(0, 1 << np.arange(d))
    return grid_of_ones(Incidence.of_pairs(np.arange(near.size) // (d + 1), near.ravel(), (count, count)))


@_family
def grid(n: int) -> AnyGrid:
    """The closed neighbourhoods of the N × N grid."""
    check_sparse(n * n, n * n, 5 * n * n - 4 * n)
    return _board(n, [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)])


@_family
def queens(n: int) -> AnyGrid:
    """The squares that a queen holds or attacks, from each square of an N × N board."""
    check_sparse(n * n, n * n, n * n + 2 * n * (n - 1) * (5 * n - 1) // 3)
    return _board(n, {move for s in range(1 - n, n) for move in ((0, s), (s, 0), (s, s), (s, -s))})


def _board(n: int, moves: Iterable[tuple[int, int]]) -> AnyGrid:
    squares = np.arange(n * n, dtype=np.int32).reshape(n, n)
    starts = []
    ends = []
    for down, across in moves:
        starts.append(squares[max(0, -down) : n - max(0, down), max(0, -across) : n - max(0, across)].ravel())
        ends.append(starts[-1] + down * n + across)
    return grid_of_ones(Incidence.of_pairs(np.concatenate(starts), np.concatenate(ends), (n * n, n * n)))


@_family
def mastermind(p: int, c: int) -> Grid:
    """Codes of P pegs in C colours; the reward is black·(P + 1) + white."""
    check_size(_power(c, p), _power(c, p))
    if c == 1:
        return _table(np.array([[p * (p + 1)]], dtype=object))
    return _table(_pegs(_words(c, p)))


def _pegs(codes: Ints) -> Ints:
    """For each two codes, black·(length + 1) + white."""
    shared = np.zeros((len(codes), len(codes)), dtype=np.int16)
    for colour in range(int(codes.max()) + 1):
        counts = (codes == colour).sum(axis=1, dtype=np.int16)
        having = np.flatnonzero(counts)
        shared[np.ix_(having, having)] += np.minimum(counts[having, None], counts[having])
    return np.asarray(_agreements(codes).astype(np.int16) * codes.shape[1] + shared)


def _arrangements(letters: int, length: int) -> Ints:
    """All the words of this length with no letter twice, in order, one to a row."""
    count = math.perm(min(letters, 10**18), min(length, 64))
    check_size(count, count)
    return np.array(list(permutations(range(letters), length)), np.int16)


@_family
def bulls(p: int, c: int) -> Grid:
    """mastermind:P,C for the codes with no repeated colour, as in Bulls and Cows."""
    if p > c:
        raise InputError("P in bulls:P,C must be at most C, since no colour repeats.")
    return _table(_pegs(_arrangements(c, p)))


@_family
def matching(n: int) -> Grid:
    """Permutations of N; the reward is the number of places that agree."""
    return _table(_agreements(_arrangements(n, n)))


@_family
def subsets(n: int, k: int) -> Grid:
    """Sets of K of N points; the reward is the size of the intersection."""
    if k > n:
        raise InputError("K in subsets:N,K must be at most N.")
    # A set and its complement meet others alike, and the smaller of the two is quicker to list.
    smaller = min(k, n - k)
    count = math.comb(min(n, 10**18), min(smaller, 64))
    check_size(count, count)
    members = np.array(list(combinations(range(n), smaller)) if smaller > 0 else [()], np.int16)
    shared = np.zeros((count, count), np.int8)
    for own in members.T:
        for others in members.T:
            shared += own[:, None] == others
    if smaller == k:
        return _table(shared)
    return _table(shared[::-1, ::-1].astype(np.int16 if n < 2**14 else object) + (2 * k - n))


@_family
def higher_lower(n: int) -> Grid:
    """Guess one of N numbers: the reward is 2 if the guess is right, 1 if it is too low, and else 0."""
    check_size(n, n)
    return _table(np.tri(n, dtype=np.int8) + np.eye(n, dtype=np.int8))


@_family
def unimodal(n: int) -> Grid:
    """The rankings 1…N of N arms that rise to one peak and then fall."""
    check_size(_power(2, n - 1), n)
    # From the lowest up, each rank goes to the left or to the right end of the arms that have none yet.
    goes_right = _words(2, n - 1)
    rows = np.arange(len(goes_right))
    ranks = np.full((len(rows), n), n, np.int8)
    taken_on_the_right = np.zeros(len(rows), np.intp)
    for lower, is_right in enumerate(goes_right.T):
        ranks[rows, np.where(is_right, n - 1 - taken_on_the_right, lower - taken_on_the_right)] = lower + 1
        taken_on_the_right += is_right
    return _table(ranks)


@_family
def random(n: int, m: int, k: int, seed: Natural) -> Grid:
    """N functions on M arms with uniform values 0, 1/K, …, 1."""
    check_size(n, m)
    if seed >= 2**32 or k >= 2**62:
        raise InputError("SEED in random:N,M,K,SEED must be below 2^32, and K below 2^62.")
    # NumPy keeps RandomState's stream fixed between releases, so a saved result can be verified later.
    return _table(np.random.RandomState(seed).randint(0, k + 1, size=(n, m), dtype=np.int64), k)
