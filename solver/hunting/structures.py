"""Random classes with structure. Extreme classes nearly always have some, and random cells nearly never do.

Each source gives the digits of a class, with a line for each row; or None, if this draw came to nothing.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError
from banditdim.instances.families import named as families
from banditdim.instances.table.cells import SparseGrid
from banditdim.solver.hunting.evaluation import Evaluator
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.search.strategy import CALL

_ROWS_FOR_AN_ARM = 8
_MOST_MEMBERS = 40
"""Of one family, so that a parameter which does not change its size cannot go on for ever."""
_DRAW_STEPS = 100 * CALL


@dataclass(frozen=True)
class Workshop:
    """What a source draws from. `leaders` are the best classes so far."""

    scope: Scope
    rng: np.random.Generator
    leaders: Sequence[tuple[int, ...]]

    @property
    def most_rows(self) -> int:
        return min(self.scope.functions, _ROWS_FOR_AN_ARM * self.scope.arms)

    def cells(self, *shape: int) -> Ints:
        """With a random bias among the values."""
        ends = self.rng.exponential(size=len(self.scope.values)).cumsum()
        return np.asarray(ends.searchsorted(self.rng.random(shape) * ends[-1]))

    def one_of(self, least: int, most: int) -> int:
        return int(self.rng.integers(least, most + 1))

    def model(self) -> Ints:
        """One of the leaders or, now and then, a member of a family."""
        if self.leaders and self.rng.random() < 3 / 4:
            return self.scope.digits(self.leaders[self.one_of(0, len(self.leaders) - 1)])
        return family_member(self)

    def on_all_arms(self, digits: Ints) -> Ints:
        """The arms that are lacking are copies of others, which changes few measures."""
        width = digits.shape[1]
        copies = self.rng.integers(width, size=self.scope.arms - width)
        return np.hstack([digits, digits[:, copies]])


def random_order(arms: int, rng: np.random.Generator) -> Ints:
    """A permutation that may fix an arm or two. Half of the time, its cycles are of one length."""
    moved = max(1, arms - int(rng.choice([0, 0, 1, 2])))
    if rng.random() < 1 / 2:
        order = rng.permutation(moved)
    else:
        length = rng.choice([each for each in range(min(2, moved), moved + 1) if moved % each == 0])
        order = np.roll(np.arange(moved).reshape(-1, length), 1, axis=1).ravel()
    return np.append(order, np.arange(moved, arms))


def orbits(shop: Workshop) -> Ints | None:
    """Of one to three random rows, under one or two permutations of the arms."""
    scope = shop.scope
    orders = [np.roll(np.arange(scope.arms), 1)]
    if not scope.is_cyclic:
        orders = [random_order(scope.arms, shop.rng).tolist() for _ in range(shop.one_of(1, 2))]
    rows = list(dict.fromkeys(map(tuple, shop.cells(shop.one_of(1, 3), scope.arms).tolist())))
    seen = set(rows)
    for row in rows:  # It grows meanwhile.
        for order in orders:
            image = tuple(row[arm] for arm in order)
            if image not in seen:
                seen.add(image)
                rows.append(image)
        if len(rows) > shop.most_rows:
            return None
    return np.array(rows)


def shifts(shop: Workshop) -> Ints:
    """The rows h(x − i), for one or two step functions h, which may have a single peak at 0."""
    arms = shop.scope.arms
    top = len(shop.scope.values) - 1
    offsets = np.arange(arms) - np.arange(arms)[:, None] + arms - 1
    has_a_peak = shop.rng.random() < 1 / 2
    blocks = []
    for _ in range(shop.one_of(1, 2)):
        cuts = np.sort(shop.rng.integers(2 * arms, size=shop.one_of(1, arms)))
        if shop.rng.random() < 1 / 2:
            cuts[0] = arms - 1
        heights = shop.rng.integers(top if has_a_peak else top + 1, size=len(cuts) + 1)
        steps = heights[np.sort(cuts).searchsorted(np.arange(2 * arms - 1), "right")]
        if has_a_peak:
            steps[arms - 1] = top
        blocks.append(steps[offsets])
    return np.vstack(blocks)[: shop.most_rows]


def family_member(shop: Workshop) -> Ints:
    """One that fits the range, with its values mapped in order to some of the range's."""
    scope = shop.scope
    members = _members(scope.arms, shop.most_rows, len(scope.values))
    # Those with many arms are the interesting ones, and they come last.
    ranks = members[max(shop.one_of(0, len(members) - 1), shop.one_of(0, len(members) - 1))]
    digits = np.sort(shop.rng.choice(len(scope.values), int(ranks.max()) + 1, replace=False))
    return shop.on_all_arms(digits[ranks])


def combination(shop: Workshop) -> Ints:
    """The product, the sum or the union of two classes, each cut down to some of its arms."""
    arms = shop.scope.arms
    one = shop.model()[:, shop.rng.permutation(arms)]
    other = shop.model()[:, shop.rng.permutation(arms)]
    kind = shop.rng.choice(["product", "sum", "union"])
    if kind == "union" or arms == 1:
        return np.vstack([one, other])
    first = shop.one_of(1, arms - 1)
    one = _on_arms(one, first)
    other = _on_arms(other, arms - first if kind == "product" else arms // first)
    left = np.repeat(one, len(other), axis=0)
    right = np.tile(other, (len(one), 1))
    if kind == "product":
        return np.hstack([left, right])
    sums = (left[:, :, None] + right[:, None, :]).reshape(len(left), -1)
    return shop.on_all_arms(np.minimum(sums, len(shop.scope.values) - 1))


def _on_arms(digits: Ints, count: int) -> Ints:
    """On so many of its arms. Copies of arms go first."""
    firsts = {column.tobytes(): arm for arm, column in enumerate(digits.T.copy())}
    order = [*firsts.values(), *range(digits.shape[1])]
    return np.array(list(dict.fromkeys(map(tuple, digits[:, order[:count]].tolist()))))


def neighbour(shop: Workshop) -> Ints:
    """A class with one row less, one row more, or one cell changed."""
    digits = shop.model()
    row = shop.one_of(0, len(digits) - 1)
    changed = digits[row].copy()
    changed[shop.one_of(0, len(changed) - 1)] = shop.one_of(0, len(shop.scope.values) - 1)
    others = np.delete(digits, row, axis=0)
    match shop.one_of(0, 3):
        case 0 if len(others):
            return others
        case 1:
            return np.vstack([digits, shop.rng.permutation(digits[row])])
        case 2:
            return np.vstack([digits, changed])
    return np.vstack([others, changed])


SOURCES: dict[str, Callable[[Workshop], Ints | None]] = {
    "orbits": orbits,
    "shifts": shifts,
    "families": family_member,
    "combinations": combination,
    "neighbours": neighbour,
}


@dataclass(frozen=True)
class Draws:
    """A job: try so many classes from one of the `SOURCES`."""

    seed: tuple[int, int]
    source: str
    tries: int
    leaders: Sequence[tuple[int, ...]]
    are_cyclic = False

    def run(self, evaluator: Evaluator) -> str:
        scope = evaluator.scope
        shop = Workshop(scope, np.random.default_rng(self.seed), self.leaders)
        drawn: dict[tuple[int, ...], None] = {}
        for _ in range(self.tries):
            evaluator.budget.check()
            digits = SOURCES[self.source](shop)
            if digits is not None:
                drawn[tuple(sorted(set((digits @ scope.places).tolist())))] = None
        evaluator.tally.steps += self.tries * _DRAW_STEPS
        most = max(shop.most_rows, 1 + max(map(len, self.leaders), default=0))
        evaluator.count(*padded([rows for rows in drawn if len(rows) <= min(most, scope.functions)]))
        return self.source


@dataclass(frozen=True)
class Starts:
    """A job: try the user's own classes."""

    are_cyclic = False

    def run(self, evaluator: Evaluator) -> None:
        evaluator.count(*padded(evaluator.scope.starts))


def padded(classes: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """As the lines of one array; and their sizes."""
    sizes = np.array([len(rows) for rows in classes], np.int64)
    lines = np.zeros((len(classes), sizes.max(initial=1)), np.int64)
    for line, rows in zip(lines, classes, strict=True):
        line[: len(rows)] = rows
    return lines, sizes


@lru_cache(1)
def _members(arms: int, rows: int, values: int) -> list[Ints]:
    """The members of all the families that fit, and their duals, by rising number of arms."""

    def fits(ranks: Ints) -> bool:
        return len(ranks) <= rows and ranks.shape[1] <= arms and ranks.max() < values

    found = {}
    for family in families.FAMILIES.values():
        for ranks in itertools.islice(_small_members(family, arms, fits), _MOST_MEMBERS):
            for each in (ranks, ranks.T):
                if fits(each):
                    found[each.shape, each.tobytes()] = each
    return sorted(found.values(), key=lambda ranks: ranks.shape[1])


def _small_members(family: families.Family, largest: int, fits: Callable[[Ints], bool]) -> Iterator[Ints]:
    """From the least parameters upwards, one step at a time, and no further from one that is too large.

    Some parameters give no class, or one row. The walk crosses at most two such in a row, as the step from
    large ones could land on a huge table.
    """
    required = [each for each in family.parameters if each.default is each.empty]
    waiting = [(1,) * len(required)]
    trivial_before = {waiting[0]: 0}
    for numbers in waiting:  # It grows meanwhile.
        ranks = _member(family, numbers)
        is_trivial = ranks is None or len(ranks) == 1
        trivial = trivial_before[numbers] + 1 if is_trivial else 0
        if trivial > 2 or (ranks is not None and not fits(ranks)):
            continue
        if ranks is not None:
            yield ranks
        for place in range(len(numbers)):
            larger = (*numbers[:place], numbers[place] + 1, *numbers[place + 1 :])
            if larger not in trivial_before and larger[place] <= largest:
                trivial_before[larger] = trivial
                waiting.append(larger)


def _member(family: families.Family, numbers: tuple[int, ...]) -> Ints | None:
    arguments = ":" + ",".join(map(str, numbers)) if numbers else ""
    try:
        grid = families.build(family.name + arguments)
    except InputError:
        return None
    cells = grid.in_full().ranks if isinstance(grid, SparseGrid) else grid.ranks
    return np.unique(cells, return_inverse=True)[1].reshape(cells.shape)
