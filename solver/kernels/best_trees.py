"""The least that a decision tree loses against weights on the rows. Branch and bound on the arm, depth first.

Each set is searched below a limit. It gives its least loss if that is under the limit, and else a lower bound
that is not. An arm's parts start from their bounds by counting. Each is then raised by one step of foresight,
which is a search with the limit 0, and only then is any of them solved.
"""

from typing import NamedTuple

from banditdim.formulations.problems import ENDLESS
from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.solver.kernels import huffman, loss_bounds, loss_cache
from banditdim.solver.kernels.loss_bounds import Counts, Game
from banditdim.solver.kernels.loss_cache import NONE, Cache
from banditdim.solver.kernels.running import Outcome


class Sets(NamedTuple):
    """For each depth: its set is `rows[start:end]`, and it is known to lose at least `lower`.

    Each depth has its own stretch of `rows`, as long as the table.
    """

    rows: Ints
    start: Ints
    end: Ints
    lower: Whole
    limit: Whole
    """It falls to the loss of the best tree so far, whose first arm is `best_arm`."""
    best_arm: Ints
    is_final: Bools
    least_rejected: Whole
    """The least bound of an option that has not been taken."""
    served: Ints
    branches: Ints


class Options(NamedTuple):
    """For each depth: one of each kind of arm, which its parts may use; and the first pulls still to try."""

    arms: Ints
    arm_count: Ints
    waiting: Ints
    waiting_bounds: Whole
    waiting_pairs: Ints
    waiting_count: Ints
    tried: Ints


class Trial(NamedTuple):
    """For each depth, the arm that is being tried. Its parts stand in the next depth's rows."""

    arm: Ints
    bound: Whole
    part_starts: Ints
    part_bounds: Whole
    part_count: Ints
    step: Ints
    """Counts the parts once for the foresight, and again for solving them."""


class Root(NamedTuple):
    """Which arms stand for the others, at the first two pulls."""

    arms: Ints
    """Those that `may_start` come first."""
    may_start: Bools
    may_follow: Bools
    """Its row `followers[a]` marks the arms to try after the first pull a."""
    followers: Ints
    served: int
    """The most rows of the table on which one arm loses nothing."""


class Scratch(NamedTuple):
    for_bounds: loss_bounds.Scratch
    codes: Ints
    firsts: Ints
    """For each row at hand, the place of the first that an arm does not tell from it."""
    kinds: Ints
    kind_hashes: Ints
    """A hash table of the kinds of arm."""


class Position(NamedTuple):
    pulls: int
    width: int
    """How many first pulls a set may try. With fewer than all, a loss is that of some tree, and no bound."""
    depth: int
    has_returned: bool
    """Whether the search has come back to this depth from a part. If not, the set there is new."""


def search(
    game: Game,
    root: Root,
    sets: Sets,
    options: Options,
    trial: Trial,
    cache: Cache,
    scratch: Scratch,
    position: Position,
    steps: int,
) -> tuple[Outcome, int, Position]:
    """Find the least loss of a tree by branch and bound. At the end it stands in `sets.lower[0]`."""
    root_pulls, width, depth, has_returned = position
    work = 0
    outcome = Outcome.PAUSED
    while work < steps:
        if depth + 2 >= len(sets.start) or loss_cache.is_full(cache, len(game.weights)):
            outcome = Outcome.FULL
            break
        pulls = root_pulls if root_pulls == ENDLESS else root_pulls - depth
        rows = sets.rows[sets.start[depth] : sets.end[depth]]
        work += 30 + 2 * len(rows)

        is_known = False
        if has_returned:
            _take_result_of_part(sets, trial, depth)
        else:
            is_known = _look_up(game, root, sets, cache, scratch, rows, depth, pulls)
            if not is_known:
                work += _begin(game, root, sets, options, scratch, rows, depth, pulls, trial.arm[0])
                trial.arm[depth] = NONE

        if not is_known:
            has_part = _enter_next_part(sets, trial, depth)
            while not has_part and _take_next_arm(sets, options, trial, depth, width):
                work += _sort_into_parts(game, sets, trial, cache, scratch, rows, depth, pulls)
                has_part = _enter_next_part(sets, trial, depth)
            if has_part:
                depth += 1
                has_returned = False
                continue
            _finish(game, sets, cache, rows, depth, pulls)

        if depth == 0:
            outcome = Outcome.FOUND
            break
        depth -= 1
        has_returned = True
    return outcome, work, Position(root_pulls, width, depth, has_returned)


def _counts_before(root: Root, sets: Sets, count: int, depth: int) -> Counts:
    """The counts of a larger set, which also hold for the one at this depth."""
    if depth == 0:
        return Counts(root.served, count)
    return Counts(sets.served[depth - 1], sets.branches[depth - 1])


def _look_up(
    game: Game, root: Root, sets: Sets, cache: Cache, scratch: Scratch, rows: Ints, depth: int, pulls: int
) -> bool:
    """Whether the set needs no search. Its `lower` then holds the answer."""
    sets.best_arm[depth] = NONE
    sets.is_final[depth] = False
    known = _counts_before(root, sets, len(rows), depth)
    if depth == 0:
        loss_bounds.fill_costs(game, scratch.for_bounds.costs, len(rows), known, pulls)
        sets.lower[0] = loss_bounds.bound_of_part(game, scratch.for_bounds, rows, known.branches)
    if game.identifies and huffman.is_of_one_kind(game.kinds, rows):
        sets.is_final[depth] = True
        return True
    if pulls != 0 and not game.identifies and len(rows) <= known.served + known.branches:
        # A small set mostly has a row whose own best arm tells all apart, and so meets the bound.
        for row in rows:
            loss = loss_bounds.loss_if_separated(game, scratch.for_bounds.sizes, rows, game.best_arm[row])
            if loss == sets.lower[depth]:
                sets.best_arm[depth] = game.best_arm[row]
                return True
    entry, _ = loss_cache.find(cache, loss_cache.hash_of(game.salts, rows, pulls), rows, pulls)
    if entry == NONE:
        return False
    sets.lower[depth] = max(sets.lower[depth], cache.lower[entry])
    sets.best_arm[depth] = cache.arm[entry]
    sets.is_final[depth] = cache.is_final[entry]
    return bool(cache.arm[entry] != NONE or sets.lower[depth] >= sets.limit[depth])


def _begin(
    game: Game,
    root: Root,
    sets: Sets,
    options: Options,
    scratch: Scratch,
    rows: Ints,
    depth: int,
    pulls: int,
    first_pull: int,
) -> int:
    """Bound every option, and list the first pulls that may beat the limit. Return the work."""
    if depth == 0:
        arms = root.arms
    else:
        first = (depth - 1) * len(root.arms)
        arms = options.arms[first : first + options.arm_count[depth - 1]]
    known = _counts_before(root, sets, len(rows), depth)
    own = scratch.for_bounds
    if game.identifies:
        counts, final_arm, final_loss, work = loss_bounds.bound_identifying_arms(game, own, rows, arms)
    else:
        counts, final_arm, final_loss, work = loss_bounds.bound_arms(game, own, rows, arms, pulls, known)
    sets.served[depth] = counts.served
    sets.branches[depth] = counts.branches
    sets.least_rejected[depth] = final_loss
    if final_loss < sets.limit[depth]:
        sets.limit[depth] = final_loss
        sets.best_arm[depth] = final_arm
        sets.is_final[depth] = True

    has_candidate = False
    for place in range(len(arms)):
        if own.bounds[place] < sets.limit[depth]:
            has_candidate = True
        else:
            sets.least_rejected[depth] = min(sets.least_rejected[depth], own.bounds[place])
    options.tried[depth] = 0
    options.waiting_count[depth] = 0
    if has_candidate:
        work += _list_kinds(game, root, sets, options, scratch, rows, arms, depth, first_pull)
    return work


def _list_kinds(
    game: Game,
    root: Root,
    sets: Sets,
    options: Options,
    scratch: Scratch,
    rows: Ints,
    arms: Ints,
    depth: int,
    first_pull: int,
) -> int:
    """Keep the first of the arms that split the rows alike and lose alike. Return the work."""
    own = scratch.for_bounds
    slots = 2 * len(arms)
    for slot in range(slots):
        scratch.kinds[slot] = NONE
    kept = 0
    waiting = 0
    for place in range(len(arms)):
        arm = arms[place]
        hashed = _describe(game, scratch, rows, arm)
        slot = hashed % slots
        while scratch.kinds[slot] != NONE:
            other = scratch.kinds[slot]
            may_be_alike = scratch.kind_hashes[slot] == hashed and own.pairs[other] == own.pairs[place]
            if may_be_alike and _keeps_the_parts(game, scratch.firsts, rows, arm, arms[other]):
                break
            slot = (slot + 1) % slots
        if scratch.kinds[slot] != NONE:
            continue
        scratch.kinds[slot] = place
        scratch.kind_hashes[slot] = hashed
        options.arms[depth * len(root.arms) + kept] = arm
        kept += 1
        if own.bounds[place] < sets.limit[depth] and _stands_for_its_orbit(root, depth, first_pull, arm):
            options.waiting[depth, waiting] = arm
            options.waiting_bounds[depth, waiting] = own.bounds[place]
            options.waiting_pairs[depth, waiting] = own.pairs[place]
            waiting += 1
    options.arm_count[depth] = kept
    options.waiting_count[depth] = waiting
    return len(arms) * (8 + 3 * len(rows))


def _stands_for_its_orbit(root: Root, depth: int, first_pull: int, arm: int) -> bool:
    """Of the arms that kinds and orbits link, the first is the first of its kind and of its orbit."""
    if depth == 0:
        return bool(root.may_start[arm])
    return depth > 1 or bool(root.may_follow[root.followers[first_pull], arm])


def _describe(game: Game, scratch: Scratch, rows: Ints, arm: int) -> int:
    """Fill in `firsts` for an arm, and give a hash of them and of its losses."""
    place_of = scratch.for_bounds.sizes
    for i in range(len(rows) - 1, -1, -1):
        place_of[game.codes[rows[i], arm]] = i + 1
    place_of[0] = 0
    hashed = 0
    for i in range(len(rows)):
        first = place_of[game.codes[rows[i], arm]]
        scratch.firsts[i] = first - 1
        hashed += (game.salts[i] & 0xFFFFFF) * first
    for row in rows:
        place_of[game.codes[row, arm]] = 0
    if not game.ends_at_good:
        for i in range(len(rows)):
            hashed += (game.salts[i] >> 40) * (game.losses[rows[i], arm] & 0xFFFF)
    return hashed


def _keeps_the_parts(game: Game, firsts: Ints, rows: Ints, arm: int, other: int) -> bool:
    """Whether the other arm loses what this one does, and keeps each of its parts whole.

    If it also leaves as many pairs together, it has the same parts.
    """
    for i in range(len(rows)):
        row = rows[i]
        if loss_bounds.loss_at(game, row, arm) != loss_bounds.loss_at(game, row, other):
            return False
        if firsts[i] != NONE and game.codes[row, other] != game.codes[rows[firsts[i]], other]:
            return False
    return True


def _take_next_arm(sets: Sets, options: Options, trial: Trial, depth: int, width: int) -> bool:
    """The one with the least bound; of several, the most even. Say whether it is worth trying."""
    count = options.waiting_count[depth]
    if count == 0 or options.tried[depth] == width or sets.limit[depth] <= sets.lower[depth]:
        return False
    bounds = options.waiting_bounds
    pairs = options.waiting_pairs
    best = 0
    for place in range(1, count):
        if (bounds[depth, place], pairs[depth, place]) < (bounds[depth, best], pairs[depth, best]):
            best = place
    if bounds[depth, best] >= sets.limit[depth]:
        return False
    trial.arm[depth] = options.waiting[depth, best]
    trial.bound[depth] = bounds[depth, best]
    last = count - 1
    options.waiting[depth, best] = options.waiting[depth, last]
    bounds[depth, best] = bounds[depth, last]
    pairs[depth, best] = pairs[depth, last]
    options.waiting_count[depth] = last
    options.tried[depth] += 1
    return True


def _sort_into_parts(
    game: Game, sets: Sets, trial: Trial, cache: Cache, scratch: Scratch, rows: Ints, depth: int, pulls: int
) -> int:
    """A stable counting sort, largest part first. A part of one row loses nothing, and is left out.

    Each part gets its bound, from the cache if that knows better. Return the work.
    """
    arm = trial.arm[depth]
    sizes = scratch.for_bounds.sizes
    codes = scratch.codes
    parts = 0
    for row in rows:
        code = game.codes[row, arm]
        sizes[code] += 1
        if code != 0 and sizes[code] == 2:
            codes[parts] = code
            parts += 1
    for i in range(1, parts):
        moving = codes[i]
        place = i
        while place > 0 and sizes[codes[place - 1]] < sizes[moving]:
            codes[place] = codes[place - 1]
            place -= 1
        codes[place] = moving

    # From here, a negative size says where the part's next row goes.
    end = (depth + 1) * len(game.weights)
    trial.part_starts[depth, 0] = end
    for part in range(parts):
        start = end
        end += sizes[codes[part]]
        sizes[codes[part]] = -1 - start
        trial.part_starts[depth, part + 1] = end
    for row in rows:
        code = game.codes[row, arm]
        if sizes[code] < 0:
            sets.rows[-1 - sizes[code]] = row
            sizes[code] -= 1
    for row in rows:
        sizes[game.codes[row, arm]] = 0

    left = loss_bounds.after_a_pull(pulls)
    costs = scratch.for_bounds.costs
    loss_bounds.fill_costs(game, costs, len(rows), Counts(sets.served[depth], sets.branches[depth]), left)
    for part in range(parts):
        part_rows = sets.rows[trial.part_starts[depth, part] : trial.part_starts[depth, part + 1]]
        bound = loss_bounds.bound_of_part(game, scratch.for_bounds, part_rows, sets.branches[depth])
        if len(part_rows) > 2:
            entry, _ = loss_cache.find(
                cache, loss_cache.hash_of(game.salts, part_rows, left), part_rows, left
            )
            if entry != NONE and cache.lower[entry] > bound:
                trial.bound[depth] += cache.lower[entry] - bound
                bound = cache.lower[entry]
        trial.part_bounds[depth, part] = bound
    trial.part_count[depth] = parts
    trial.step[depth] = 0
    return 6 * len(rows) + 50 * parts


def _enter_next_part(sets: Sets, trial: Trial, depth: int) -> bool:
    """Make it the set of the next depth. If there is none to enter, the arm's trial is over."""
    if trial.arm[depth] == NONE:
        return False
    bound = trial.bound[depth]
    parts = trial.part_count[depth]
    step = trial.step[depth]
    if bound >= sets.limit[depth]:
        sets.least_rejected[depth] = min(sets.least_rejected[depth], bound)
        return False
    if step == 2 * parts:  # Each part has been solved, so the bound is the loss.
        sets.limit[depth] = bound
        sets.best_arm[depth] = trial.arm[depth]
        sets.is_final[depth] = False
        return False
    part = step % parts
    own_bound = trial.part_bounds[depth, part]
    sets.start[depth + 1] = trial.part_starts[depth, part]
    sets.end[depth + 1] = trial.part_starts[depth, part + 1]
    sets.lower[depth + 1] = own_bound
    sets.limit[depth + 1] = 0 if step < parts else sets.limit[depth] - (bound - own_bound)
    return True


def _take_result_of_part(sets: Sets, trial: Trial, depth: int) -> None:
    part = trial.step[depth] % trial.part_count[depth]
    trial.bound[depth] += sets.lower[depth + 1] - trial.part_bounds[depth, part]
    trial.part_bounds[depth, part] = sets.lower[depth + 1]
    trial.step[depth] += 1


def _finish(game: Game, sets: Sets, cache: Cache, rows: Ints, depth: int, pulls: int) -> None:
    if sets.best_arm[depth] != NONE:
        sets.lower[depth] = sets.limit[depth]
    else:
        sets.lower[depth] = max(sets.lower[depth], sets.least_rejected[depth])
    loss_cache.record(
        cache, game.salts, rows, pulls, sets.lower[depth], sets.best_arm[depth], sets.is_final[depth]
    )
