"""Lower bounds, by counting, on what a tree loses against weights on the rows.

If an arm loses nothing on at most h rows and leaves the others in at most b parts, then at most h·b^(t−1)
rows have their first free pull at pull t. The loss is least if the heaviest rows come first. On fewer rows
neither count is larger, so a set's counts also bound each of its parts. Rows are always listed by falling
weight.
"""

from typing import NamedTuple

from banditdim.formulations.problems import ENDLESS
from banditdim.instances.arrays import Ints, Whole
from banditdim.solver.kernels import agreements, huffman


class Game(NamedTuple):
    """The loss is that of the answer or, if it `counts_pulls`, of all the pulls.

    If it `ends_at_good`, the code 0 marks a good cell, each other loses 1, and `losses` is not read.
    """

    codes: Ints
    losses: Whole
    weights: Whole
    best_arm: Ints
    """For each row, an arm that loses nothing."""
    salts: Ints
    gap: int
    """The least loss above 0."""
    counts_pulls: bool
    ends_at_good: bool
    infinity: int
    identifies: bool
    """If so, a loss is its arm's cost, and a set loses nothing more once its rows have one of the `kinds`."""
    kinds: Ints


class Counts(NamedTuple):
    served: int
    branches: int


class Scratch(NamedTuple):
    sizes: Ints
    """For each code. It is all 0 between uses."""
    costs: Whole
    """For each place in a part, what a unit of weight loses there."""
    former_costs: Whole
    weights: Whole
    """Of the rows at hand."""
    bounds: Whole
    largest: Ints
    pairs: Ints
    """For each arm at hand: its bound, its largest part, and how many pairs of rows it leaves together."""
    splits: agreements.Splits
    totals: Whole
    for_huffman: huffman.Scratch
    ends: Ints
    by_part: Ints
    """The rows at hand, sorted into an arm's parts, and where each part ends."""


def after_a_pull(pulls: int) -> int:
    return pulls if pulls == ENDLESS else pulls - 1


def loss_at(game: Game, row: int, arm: int) -> int:
    if game.ends_at_good:
        return 1 if game.codes[row, arm] != 0 else 0
    return game.losses[row, arm]  # type: ignore[no-any-return]


def loss_of_arm(game: Game, rows: Ints, arm: int) -> tuple[int, int]:
    """What one pull loses, and on how many rows it loses nothing."""
    total = 0
    served = 0
    for row in rows:
        loss = loss_at(game, row, arm)
        total += game.weights[row] * loss
        served += loss == 0
    return total, served


def fill_costs(game: Game, costs: Whole, count: int, counts: Counts, pulls: int) -> None:
    """Fill in the costs that bound the loss of a part with so many pulls left."""
    room = counts.served
    if not game.counts_pulls and not game.ends_at_good:  # Only the answers at the leaves serve rows.
        for _ in range(pulls):
            if room < count:
                room *= counts.branches
        for place in range(count):
            costs[place] = 0 if place < room else game.gap
        return
    misses = 0
    end_of_tier = room
    for place in range(count):
        if place == end_of_tier:
            misses += 1
            room *= counts.branches
            end_of_tier += room
        if game.counts_pulls:
            costs[place] = game.gap * (misses if pulls == ENDLESS else min(misses, pulls))
        else:
            costs[place] = 0 if misses <= pulls else game.gap


def bound_of_part(game: Game, scratch: Scratch, rows: Ints, branches: int) -> int:
    """The `costs` have been filled in for a set that holds it, and that has so many branches."""
    if game.identifies:
        return game.gap * huffman.least_weighted_depth(
            game.kinds, game.weights, rows, branches, scratch.for_huffman
        )
    costs = scratch.costs
    total = 0
    for place in range(len(rows)):
        total += game.weights[rows[place]] * costs[place]
    return total


def _split(game: Game, scratch: Scratch, rows: Ints, arm: int, toll: int) -> tuple[int, int, int, int, int]:
    """The sum of the bounds of an arm's parts, with a toll on each unit of their weight; and how it splits.

    That is the rows that are done, the number of parts, the largest, and the pairs that stay together.
    """
    sizes = scratch.sizes
    bound = 0
    parts = 0
    largest = 0
    pairs = 0
    for i in range(len(rows)):
        code = game.codes[rows[i], arm]
        place = sizes[code]
        sizes[code] = place + 1
        if code != 0:
            bound += scratch.weights[i] * (scratch.costs[place] + toll)
            parts += place == 0
            largest = max(largest, place + 1)
            pairs += place
    done = sizes[0]
    if len(sizes) <= len(rows):
        for each in range(len(sizes)):
            sizes[each] = 0
    else:
        for row in rows:
            sizes[game.codes[row, arm]] = 0
    return bound, done, parts, largest, pairs


def _losing_parts(game: Game, is_seen: Ints, rows: Ints, arm: int) -> int:
    parts = 0
    for row in rows:
        if game.losses[row, arm] > 0 and not is_seen[game.codes[row, arm]]:
            is_seen[game.codes[row, arm]] = 1
            parts += 1
    for row in rows:
        is_seen[game.codes[row, arm]] = 0
    return parts


def bound_arms(
    game: Game, scratch: Scratch, rows: Ints, arms: Ints, pulls: int, known: Counts
) -> tuple[Counts, int, int, int]:
    """Bound each arm as the first pull, in `scratch`. `known` are the counts of a larger set.

    Return the set's own counts; the arm that is best to keep to, with its loss; and the work.
    """
    count = len(rows)
    for i in range(count):
        scratch.weights[i] = game.weights[rows[i]]
    left = after_a_pull(pulls) if pulls != 0 else 0
    fill_costs(game, scratch.costs, count, known, left)
    toll = 1 if game.counts_pulls and game.ends_at_good else 0
    splits = scratch.splits
    is_small = agreements.is_quicker(count, game.codes.shape[1], len(arms))
    work = agreements.split(game.codes, rows, splits) if is_small else 2 * count * len(arms)
    most_served = 1
    most_branches = 1
    final_arm = -1
    final_loss = game.infinity
    for place in range(len(arms)):
        arm = arms[place]
        if is_small:
            bound = 0  # That of its parts is added once the set's own counts are known.
            served = int(splits.done[arm])
            branches = int(splits.parts[arm])
            largest = int(splits.largest[arm])
            pairs = splits.place_sums[arm] - (count - served)
        else:
            bound, served, branches, largest, pairs = _split(game, scratch, rows, arm, toll)
        if pulls != ENDLESS:
            loss, served = loss_of_arm(game, rows, arm)
            if loss < final_loss:
                final_arm = arm
                final_loss = loss
            if game.counts_pulls and not game.ends_at_good:
                bound += loss
                branches = _losing_parts(game, scratch.sizes, rows, arm)
        most_served = max(most_served, served)
        most_branches = max(most_branches, branches)
        # A pull that tells nothing would do as well at the end.
        scratch.bounds[place] = game.infinity if pulls == 0 or largest == count else bound
        scratch.largest[place] = largest
        scratch.pairs[place] = pairs
    work += len(arms) * (4 if pulls == ENDLESS else 4 + 2 * count)

    own = Counts(most_served, most_branches)
    if pulls != 0 and is_small:
        fill_costs(game, scratch.costs, count, own, left)
        work += _total_costs(game, scratch, count, toll)
        for place in range(len(arms)):
            if scratch.largest[place] < count:
                scratch.bounds[place] += scratch.totals[arms[place]]
    elif pulls != 0 and (own.served < known.served or own.branches < known.branches):
        work += _tighten(game, scratch, rows, arms, left, own, toll)
    if game.counts_pulls and pulls != ENDLESS:
        final_loss *= pulls
    return own, final_arm, final_loss, work


def bound_identifying_arms(
    game: Game, scratch: Scratch, rows: Ints, arms: Ints
) -> tuple[Counts, int, int, int]:
    """The same where the game `identifies`. There is then no arm to keep to."""
    count = len(rows)
    most_branches = 1
    weight = 0
    for row in rows:
        weight += game.weights[row]
    for place in range(len(arms)):
        _, _, branches, scratch.largest[place], scratch.pairs[place] = _split(
            game, scratch, rows, arms[place], 0
        )
        most_branches = max(most_branches, branches)
    for place in range(len(arms)):
        scratch.bounds[place] = game.infinity
        if scratch.largest[place] < count:
            bound = weight * game.losses[rows[0], arms[place]]
            start = 0
            for part in range(_sort_by_part(game, scratch, rows, arms[place])):
                bound += bound_of_part(
                    game, scratch, scratch.by_part[start : scratch.ends[part]], most_branches
                )
                start = scratch.ends[part]
            scratch.bounds[place] = bound
    return Counts(1, most_branches), -1, game.infinity, 20 * count * len(arms)


def _sort_by_part(game: Game, scratch: Scratch, rows: Ints, arm: int) -> int:
    """A stable counting sort. Return the number of parts."""
    sizes = scratch.sizes
    for row in rows:
        sizes[game.codes[row, arm]] += 1
    # From a part's first row on, a negative size says where its next row goes.
    parts = 0
    end = 0
    for row in rows:
        code = game.codes[row, arm]
        if sizes[code] > 0:
            size = sizes[code]
            sizes[code] = -1 - end
            end += size
            scratch.ends[parts] = end
            parts += 1
        scratch.by_part[-1 - sizes[code]] = row
        sizes[code] -= 1
    for row in rows:
        sizes[game.codes[row, arm]] = 0
    return parts


def _total_costs(game: Game, scratch: Scratch, count: int, toll: int) -> int:
    """For each arm, the sum of the bounds of its parts, from the rows' places in them. Return the work.

    From place to place a cost rises by the gap or not at all. So the rises are counted, in small numbers,
    over all the rows of one weight.
    """
    places = scratch.splits.places
    rises = scratch.splits.agreeing
    arms = len(rises)
    for arm in range(arms):
        scratch.totals[arm] = 0
        rises[arm] = 0
    passes = 4
    for i in range(count):
        for place in range(i + 1):
            has_risen = toll > 0 if place == 0 else scratch.costs[place] > scratch.costs[place - 1]
            if has_risen:
                passes += 1
                for arm in range(arms):
                    rises[arm] += places[i, arm] > place
        if i + 1 == count or scratch.weights[i + 1] != scratch.weights[i]:
            passes += 4
            unit = scratch.weights[i] * game.gap
            for arm in range(arms):
                scratch.totals[arm] += unit * rises[arm]
                rises[arm] = 0
    return agreements.work_of(passes, arms)


def _tighten(game: Game, scratch: Scratch, rows: Ints, arms: Ints, pulls: int, own: Counts, toll: int) -> int:
    """Bound again the arms that have a part so large that the set's own counts cost it more.

    Return the work.
    """
    count = len(rows)
    before = scratch.former_costs
    for place in range(count):
        before[place] = scratch.costs[place]
    fill_costs(game, scratch.costs, count, own, pulls)
    unchanged = 0
    while unchanged < count and before[unchanged] == scratch.costs[unchanged]:
        unchanged += 1
    work = len(arms)
    for place in range(len(arms)):
        if unchanged < scratch.largest[place] < count:
            bound, _, _, _, _ = _split(game, scratch, rows, arms[place], toll)
            if game.counts_pulls and not game.ends_at_good:
                loss, _ = loss_of_arm(game, rows, arms[place])
                bound += loss
            scratch.bounds[place] = bound
            work += 2 * count
    return work


def loss_if_separated(game: Game, is_seen: Ints, rows: Ints, arm: int) -> int:
    """The loss of a tree that starts with an arm which leaves no two rows together; else infinity."""
    apart = 0
    while apart < len(rows) and not is_seen[game.codes[rows[apart], arm]]:
        code = game.codes[rows[apart], arm]
        is_seen[code] = code  # The code 0 may repeat.
        apart += 1
    for i in range(apart):
        is_seen[game.codes[rows[i], arm]] = 0
    if apart < len(rows):
        return game.infinity
    loss, _ = loss_of_arm(game, rows, arm)
    return loss if game.counts_pulls else 0
