"""Each measure by brute force, straight from its definition. Nothing here comes from the product.

A table is a list of rows of Fractions, with None for a missing cell. `replies` are rows of labels.
"""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations, count, permutations, product


def distinct(rows):
    return list(dict.fromkeys(map(tuple, rows)))


def top(row):
    return max(cell for cell in row if cell is not None)


def reached(row, level, epsilon=0, relative=0):
    floor = level - epsilon - relative * abs(level)
    return frozenset(x for x, cell in enumerate(row) if cell is not None and cell >= floor)


def good(rows, **tolerance):
    return [reached(row, top(row), **tolerance) for row in rows]


def ones(rows):
    return [reached(row, 1) for row in rows if top(row) == 1]


def by_level(rows, **tolerance):
    for level in {top(row) for row in rows}:
        able = [row for row in rows if top(row) >= level]
        yield able, [reached(row, level, **tolerance) for row in able]


def subsets(items):
    items = list(items)
    return (chosen for size in range(len(items) + 1) for chosen in combinations(items, size))


def fewest(sets, arms):
    return next(len(chosen) for chosen in subsets(range(arms)) if all(s.intersection(chosen) for s in sets))


def game(payoffs):
    """max over mixes of the columns of the least payoff, by the textbook simplex method on fractions."""
    rows = sorted(distinct(payoffs))
    columns = sorted(distinct(zip(*rows, strict=True)))
    return _simplex(tuple(columns))


@cache
def _simplex(columns):
    shift, size = 1 - min(map(min, columns)), len(columns[0])
    lines = [
        [Fraction(cell + shift) for cell in column]
        + [Fraction(i == j) for j in range(len(columns))]
        + [Fraction(1)]
        for i, column in enumerate(columns)
    ]
    costs, basis = (
        [Fraction(-1)] * size + [Fraction(0)] * (len(columns) + 1),
        list(range(size, size + len(columns))),
    )
    while (j := next((j for j, cost in enumerate(costs[:-1]) if cost < 0), None)) is not None:
        i = min(
            (i for i, line in enumerate(lines) if line[j] > 0),
            key=lambda i: (lines[i][-1] / lines[i][j], basis[i]),
        )
        pivot, basis[i] = [cell / lines[i][j] for cell in lines[i]], j
        *lines, costs = (
            [a - line[j] * b for a, b in zip(line, pivot, strict=True)] if line[j] else line
            for line in [*lines, costs]
        )
        lines[i] = pivot
    return 1 / costs[-1] - shift


def set_game(sets, arms, size):
    return game(
        [[int(bool(s.intersection(chosen))) for chosen in combinations(range(arms), size)] for s in sets]
    )


def fewest_random(sets, arms, delta):
    return next(size for size in count(1) if not sets or set_game(sets, arms, size) >= 1 - delta)


def zero_teaching(rows):
    return max(1, fewest(ones(rows), len(rows[0])))


def maximin_volume(rows):
    return set_game(ones(rows), len(rows[0]), 1) if ones(rows) else 1


def level_set_teaching(rows, **tolerance):
    return max(fewest(sets, len(rows[0])) for _, sets in by_level(rows, **tolerance))


def level_set_volume(rows, **tolerance):
    return set_game(good(rows, **tolerance), len(rows[0]), 1)


def portfolio(rows, **tolerance):
    return fewest(good(rows, **tolerance), len(rows[0]))


def shown(rows, resolution=None, replies=None):
    return replies or [
        [c if c is None or resolution is None else math.floor(c / resolution) for c in row] for row in rows
    ]


def _largest_ratio(rows, settles):
    """`settles(f, x, y)`, where y is any value that the table has on x, or any of those moved by ε."""
    functions, arms = range(len(rows)), range(len(rows[0]))
    settled = {(x, g): {f for f in functions if settles(f, x, g)} for x in arms for g in functions}

    def sure(group):
        return max(min(len(settled[x, g] & group) for g in functions) for x in arms)

    return max(Fraction(len(group), sure(set(group))) for group in subsets(functions) if group)


def haystack(rows, resolution=None, replies=None, **tolerance):
    fine, seen = good(rows, **tolerance), shown(rows, resolution, replies)
    return _largest_ratio(rows, lambda f, x, g: x in fine[f] or seen[f][x] != seen[g][x])


def upper_haystack(rows, epsilon):
    best = good(rows)
    return _largest_ratio(
        rows, lambda f, x, g: x in best[f] or abs(rows[f][x] - (rows[g][x] + epsilon)) > epsilon
    )


def randomized_zero_teaching(rows, delta):
    return fewest_random(ones(rows), len(rows[0]), delta)


def randomized_level_set_teaching(rows, delta, **tolerance):
    return max(fewest_random(sets, len(rows[0]), delta) for _, sets in by_level(rows, **tolerance))


def _parts(rows, group, x):
    by_reply = {}
    for f in group:
        by_reply.setdefault(rows[f][x], []).append(f)
    return map(tuple, by_reply.values())


def _depth(rows, is_done, is_settled=lambda f, x: False):
    @cache
    def suffices(group, pulls):
        if is_done(group) or not pulls:
            return is_done(group)
        return any(
            all(
                suffices(part, pulls - 1)
                for part in _parts(rows, [f for f in group if not is_settled(f, x)], x)
            )
            for x in range(len(rows[0]))
        )

    return next(
        (pulls for pulls in range(len(rows[0]) + 1) if suffices(tuple(range(len(rows))), pulls)), None
    )


def _pulls(seen, sets):
    return _depth(seen, lambda group: not group, lambda f, x: x in sets[f])


def max_queries(rows, resolution=None, replies=None, **tolerance):
    return _pulls(shown(rows, resolution, replies), good(rows, **tolerance))


def adaptive_level_set_teaching(rows, resolution=None, replies=None, **tolerance):
    seen = shown(rows, resolution, replies)

    def at(level):
        able = [f for f, row in enumerate(rows) if top(row) >= level]
        return _pulls([seen[f] for f in able], [reached(rows[f], level, **tolerance) for f in able])

    return max(at(top(row)) for row in rows)


def query_complexity(rows, replies=None, **tolerance):
    """None if no number of pulls is enough."""
    sets = good(rows, **tolerance)
    return _depth(replies or rows, lambda group: bool(frozenset.intersection(*(sets[f] for f in group))))


def randomized_query_complexity(rows, epsilon, replies=None):
    return _pulls_to_name(rows, _regrets(rows), epsilon, replies)


def pac_query_complexity(rows, delta, replies=None, **tolerance):
    return _pulls_to_name(rows, _misses(rows, **tolerance), delta, replies)


def _regrets(rows):
    return [[top(row) - cell for cell in row] for row in rows]


def _misses(rows, **tolerance):
    return [[int(x not in own) for x in range(len(rows[0]))] for own in good(rows, **tolerance)]


def _pulls_to_name(rows, losses, allowed, replies):
    """None if no number of pulls is enough."""
    arms = range(len(rows[0]))

    @cache
    def outcomes(group, pulls):
        """What every tree loses on each row, less the trees that another beats on all."""
        found = {tuple(own[x] if f in group else 0 for f, own in enumerate(losses)) for x in arms}
        for x in arms if pulls else ():
            choices = product(*(outcomes(part, pulls - 1) for part in _parts(replies or rows, group, x)))
            found |= {tuple(map(sum, zip(*choice, strict=True))) for choice in choices}
        return [a for a in found if not any(b != a and all(map(lambda p, q: p <= q, b, a)) for b in found)]

    def regret(pulls):
        return -game(
            [[-loss for loss in line] for line in zip(*outcomes(tuple(range(len(rows))), pulls), strict=True)]
        )

    return next((pulls for pulls in range(len(arms) + 1) if regret(pulls) <= allowed), None)


def nonadaptive_query_complexity(rows, replies=None, **tolerance):
    """None if no arms are enough."""
    seen, sets = replies or rows, good(rows, **tolerance)

    def is_enough(arms):
        alike = ([g for g in range(len(rows)) if all(seen[g][x] == own[x] for x in arms)] for own in seen)
        return all(frozenset.intersection(*(sets[g] for g in group)) for group in alike)

    return next((len(arms) for arms in subsets(range(len(rows[0]))) if is_enough(arms)), None)


def _as_sets(rows):
    """A cell is a label, or a frozenset of those that it may show."""
    return [[cell if isinstance(cell, frozenset) else frozenset([cell]) for cell in row] for row in rows]


def conflicts(rows, classes=None):
    """For each pair in conflict, the arms that separate it."""
    cells, classes = _as_sets(rows), classes or range(len(rows))
    pairs = [(f, g) for f, g in combinations(range(len(rows)), 2) if classes[f] != classes[g]]
    separating = {(f, g): {x for x in range(len(rows[0])) if not cells[f][x] & cells[g][x]} for f, g in pairs}
    return {pair: arms for pair, arms in separating.items() if arms}


def test_cover(rows, costs=None, classes=None):
    costs, needed = costs or [1] * len(rows[0]), conflicts(rows, classes).values()
    panels = (arms for arms in subsets(range(len(costs))) if all(own.intersection(arms) for own in needed))
    return min(sum(costs[x] for x in arms) for arms in panels)


def key_teaching(rows, classes=None):
    pairs = conflicts(rows, classes)
    return max(
        fewest([arms for pair, arms in pairs.items() if f in pair], len(rows[0])) for f in range(len(rows))
    )


def key_depth(rows, classes=None):
    cells, pairs = _as_sets(rows), conflicts(rows, classes)

    @cache
    def suffices(group, pulls):
        if not any(pair in pairs for pair in combinations(group, 2)):
            return True
        return pulls > 0 and any(
            all(
                suffices(tuple(f for f in group if label in cells[f][x]), pulls - 1)
                for label in frozenset().union(*(cells[f][x] for f in group))
            )
            for x in range(len(rows[0]))
        )

    return next(pulls for pulls in count() if suffices(tuple(range(len(rows))), pulls))


def expected_membership_queries(rows, prior=None, costs=None, classes=None):
    costs, pairs = costs or [1] * len(rows[0]), conflicts(rows, classes)

    @cache
    def outcomes(group):
        if not any(pair in pairs for pair in combinations(group, 2)):
            return [(0,) * len(rows)]
        found = []
        for x, cost in enumerate(costs):
            parts = list(_parts(rows, group, x))
            own = tuple(cost * (f in group) for f in range(len(rows)))
            for choice in product(*map(outcomes, parts)) if len(parts) > 1 else ():
                found.append(tuple(map(sum, zip(own, *choice, strict=True))))
        return _undominated(found)

    possible = [f for f in range(len(rows)) if prior in (None, "uniform") or dict(prior).get(f"f{f + 1}")]
    return _least_worst(outcomes(tuple(possible)), prior)


def covering_number(rows, epsilon):
    near = [
        {
            g
            for g, other in enumerate(rows)
            if all(abs(a - b) <= epsilon for a, b in zip(row, other, strict=True))
        }
        for row in rows
    ]
    return fewest(near, len(rows))


def vc(rows):
    def is_shattered(arms):
        return set(product((0, 1), repeat=len(arms))) <= {tuple(row[x] for x in arms) for row in rows}

    return next(n for n in count() if not any(map(is_shattered, combinations(range(len(rows[0])), n + 1))))


def littlestone(rows):
    splits = ([[row for row in rows if row[x] == y] for y in (0, 1)] for x in range(len(rows[0])))
    return max((1 + min(map(littlestone, sides)) for sides in splits if all(sides)), default=0)


def _differing(row, other):
    return {x for x, (a, b) in enumerate(zip(row, other, strict=True)) if a != b}


def _teaching_size(row, rows):
    return fewest([_differing(row, other) for other in rows if other != row], len(row))


def teaching(rows):
    return max(_teaching_size(row, rows) for row in rows)


def recursive_teaching(rows):
    easiest = min(rows, key=lambda row: _teaching_size(row, rows))
    rest = [row for row in rows if row != easiest]
    return max(_teaching_size(easiest, rows), recursive_teaching(rest)) if rest else 0


def extended_teaching(rows):
    def size(labels):
        apart = [_differing(labels, row) for row in rows]
        return next(
            len(s) for s in subsets(range(len(labels))) if sum(not d.intersection(s) for d in apart) <= 1
        )

    return max(map(size, product(*({*column, "other"} for column in zip(*rows, strict=True)))))


def membership_queries(rows):
    return _depth(rows, lambda group: len(group) == 1)


def _around_each(rows):
    return ([_differing(centre, row) for row in rows] for centre in rows)


def star(rows):
    return max(
        len(arms)
        for apart in _around_each(rows)
        for arms in subsets(range(len(rows[0])))
        if all(any(d.intersection(arms) == {x} for d in apart) for x in arms)
    )


def eluder(rows):
    return max(
        len(order)
        for apart in _around_each(rows)
        for arms in subsets(range(len(rows[0])))
        for order in permutations(arms)
        if all(any(x in d and not d.intersection(order[:i]) for d in apart) for i, x in enumerate(order))
    )


def fat_shattering(rows, epsilon=0):
    """A threshold can be lowered until a low cell is just ε below it."""

    def side(cell, threshold):
        return 0 if cell <= threshold - epsilon else 1 if cell >= threshold + epsilon else None

    def is_shattered(arms):
        for thresholds in product(*({row[x] + epsilon for row in rows} for x in arms)):
            shown = {tuple(side(row[x], r) for x, r in zip(arms, thresholds, strict=True)) for row in rows}
            if set(product((0, 1), repeat=len(arms))) <= shown:
                return True
        return False

    return next(n for n in count() if not any(map(is_shattered, combinations(range(len(rows[0])), n + 1))))


def epsilon_eluder(rows, epsilon=0):
    """An ε′ can be raised until it is just below a difference."""
    arms = range(len(rows[0]))
    pairs = {tuple(abs(a - b) for a, b in zip(f, g, strict=True)) for f, g in combinations(rows, 2)}

    @cache
    def longest(earlier, scale):
        near = [pair for pair in pairs if sum(pair[x] ** 2 for x in earlier) < scale**2]
        following = (x for x in arms if any(pair[x] >= scale for pair in near))
        return max((1 + longest(earlier | {x}, scale) for x in following), default=0)

    scales = {size for pair in pairs for size in pair if size > epsilon}
    return max((longest(frozenset(), scale) for scale in scales), default=0)


def disagreement(rows):
    return max(
        Fraction(len(set().union(*(d for d in apart if len(d) <= radius))), radius)
        for apart in _around_each(rows)
        for radius in range(1, len(rows[0]) + 1)
    )


def dec(rows, gamma):
    return max(
        -game([[cell - top(f) + 2 * gamma * (cell != g[x]) for x, cell in enumerate(f)] for f in rows])
        for g in rows
    )


def _undominated(found):
    """In sorted order, an outcome comes after all that dominate it."""
    kept = []
    for outcome in sorted(set(found)):
        if not any(all(p <= q for p, q in zip(other, outcome, strict=True)) for other in kept):
            kept.append(outcome)
    return kept


def _least_worst(outcomes, prior=None):
    """With a prior, which is "uniform" or has weights by the names f1, f2, …, the least mean."""
    if prior is not None:
        rows = range(len(outcomes[0]))
        weights = [1 if prior == "uniform" else Fraction(dict(prior).get(f"f{f + 1}", 0)) for f in rows]
        return min(sum(weights[f] * losses[f] for f in rows) for losses in outcomes) / Fraction(sum(weights))
    return -game([[-loss for loss in line] for line in zip(*outcomes, strict=True)])


def _every_tree(rows, cost, is_over, at_end, prior=None):
    """What each tree of so many pulls loses on each row. It may pull any arm at any time."""

    @cache
    def outcomes(group, pulls):
        if not pulls:
            return [tuple(at_end * (f in group) for f in range(len(rows)))]
        found = []
        for x in range(len(rows[0])):
            own = tuple(cost(f, x) if f in group else 0 for f in range(len(rows)))
            parts = _parts(rows, tuple(f for f in group if not is_over(f, x)), x)
            for choice in product(*(outcomes(part, pulls - 1) for part in parts)):
                found.append(tuple(map(sum, zip(own, *choice, strict=True))))
        return _undominated(found)

    return lambda pulls: _least_worst(outcomes(tuple(range(len(rows))), pulls), prior)


def _is_good(rows, epsilon, relative):
    return lambda f, x: (
        rows[f][x] is not None and rows[f][x] >= top(rows[f]) - epsilon - relative * abs(top(rows[f]))
    )


def expected_max_queries(rows, epsilon, relative=0, prior=None, replies=None):
    return _every_tree(replies or rows, lambda f, x: 1, _is_good(rows, epsilon, relative), 10**9, prior)(
        len(rows[0])
    )


def randomized_max_queries(rows, epsilon, delta, relative=0, replies=None):
    failure = _every_tree(replies or rows, lambda f, x: 0, _is_good(rows, epsilon, relative), 1)
    return next(pulls for pulls in count(1) if failure(pulls) <= delta)


def minimax_regret(rows, horizon, prior=None, replies=None):
    regret = _every_tree(
        replies or rows, lambda f, x: top(rows[f]) - rows[f][x], lambda f, x: False, 0, prior
    )
    return regret(int(horizon))


def best_mean(rows, weights, cost, is_over, pulls):
    """The least mean cost of so many pulls under one prior. Unlike the games, this reaches sixty rows."""

    @cache
    def least(group, pulls):
        return min(starting_with(x, group, pulls) for x in range(len(rows[0])))

    def starting_with(x, group, pulls):
        now = sum(weights[f] * cost(f, x, pulls) for f in group)
        if pulls == 1:
            return now
        going_on = [f for f in group if not is_over(f, x)]
        return now + sum(least(part, pulls - 1) for part in _parts(rows, going_on, x))

    return Fraction(least(tuple(range(len(rows))), pulls)) / sum(weights)


def noisy_regrets(rows):
    return _noisy_losses(rows, _regrets(rows))


def noisy_failures(rows, **tolerance):
    return _noisy_losses(rows, _misses(rows, **tolerance))


def _noisy_losses(rows, losses):
    """The least worst expected loss of the answer after 0, 1, 2, … Bernoulli draws."""
    arms = range(len(rows[0]))
    outcomes = _undominated(tuple(own[x] for own in losses) for x in arms)
    while True:
        yield _least_worst(outcomes)
        outcomes = _undominated(
            tuple(row[x] * one + (1 - row[x]) * zero for row, zero, one in zip(rows, *after, strict=True))
            for x in arms
            for after in product(outcomes, repeat=2)
        )


def noisy_query_complexity(rows, epsilon):
    return next(pulls for pulls, regret in enumerate(noisy_regrets(rows)) if regret <= epsilon)


def noisy_pac_query_complexity(rows, delta, **tolerance):
    return next(pulls for pulls, failure in enumerate(noisy_failures(rows, **tolerance)) if failure <= delta)


def noisy_minimax_regret(rows, horizon, prior=None):
    """Over every tree of so many Bernoulli draws."""
    outcomes = [(0,) * len(rows)]
    for _ in range(int(horizon)):
        outcomes = _undominated(
            tuple(
                top(row) - row[x] + row[x] * one + (1 - row[x]) * zero
                for row, zero, one in zip(rows, *after, strict=True)
            )
            for x in range(len(rows[0]))
            for after in product(outcomes, repeat=2)
        )
    return _least_worst(outcomes, prior)


def _cheapest_pulls(f, rivals, costs):
    """min Σ η·cost with Σ η(f − g)²/2 ≥ 1 for each rival. Shares of the cost make it a game."""
    paid = [x for x, cost in enumerate(costs) if cost]
    return 1 / game([[(f[x] - g[x]) ** 2 / 2 / costs[x] for x in paid] for g in rivals]) if rivals else 0


def graves_lai(rows):
    def rivals(f):
        return [
            g
            for g in rows
            if top(g) > top(f) and all(b == a for a, b in zip(f, g, strict=True) if a == top(f))
        ]

    return max(_cheapest_pulls(f, rivals(f), [top(f) - cell for cell in f]) for f in rows)


def characteristic_time(rows, epsilon, relative=0):
    good, arms = _is_good(rows, epsilon, relative), range(len(rows[0]))
    return max(
        min(
            _cheapest_pulls(f, [g for j, g in enumerate(rows) if not good(j, a)], [1] * len(f))
            for a in arms
            if good(i, a)
        )
        for i, f in enumerate(rows)
    )


def square_dec(rows, gamma):
    return max(
        -game([[cell - top(f) + gamma * (cell - g[x]) ** 2 for x, cell in enumerate(f)] for f in rows])
        for g in rows
    )


def mixture_dec(rows, gamma, weights=None):
    """Right to about fifteen digits."""
    weights = weights or [Fraction(1, len(rows))] * len(rows)

    def root(x, cell):
        return Fraction(
            math.sqrt(sum(weight for weight, g in zip(weights, rows, strict=True) if g[x] == cell))
        )

    return -game(
        [[cell - top(f) + 2 * gamma * (1 - root(x, cell)) for x, cell in enumerate(f)] for f in rows]
    )
