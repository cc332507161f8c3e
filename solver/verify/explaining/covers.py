"""The steps that show that there is no cover."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from banditdim.instances.wording import counted
from banditdim.solver.documents import steps
from banditdim.solver.figures import figure
from banditdim.solver.verify.explaining.names import Namer, bracketed, sum_of
from banditdim.solver.verify.rules import bitsets, covers
from banditdim.solver.verify.rules.covers import Loads, NoCover


def _columns(namer: Namer, claim: NoCover, columns: Iterable[int]) -> str:
    return namer.rows(columns) if claim.matrix.are_functions else namer.arms(columns)


def claim(namer: Namer, claim: NoCover) -> str:
    if claim.size < 0:
        return "no cover has so many"
    columns = _columns(namer, claim, bitsets.members(claim.columns))
    text = f"no {claim.size} of {columns} can serve {namer.row_set(claim.rows)}"
    if claim.matrix.prior is not None:
        weights = [figure(claim.matrix.prior[row]) for row in bitsets.members(claim.rows)]
        return f"{text}, which weigh {bracketed(weights)}, but for a weight of {figure(claim.spare)}"
    return f"{text}, but for {figure(claim.spare)} of them" if claim.spare else text


def reasons(namer: Namer, claim: NoCover, step: steps.Step) -> Iterator[str]:
    match step:
        case steps.Count():
            yield from _count(namer, claim, step)
        case steps.RowWeights():
            yield from _weights(namer, claim, step)
        case steps.Reduce():
            yield from _reduce(namer, claim, step)
        case steps.Split():
            groups = zip(step.groups, step.sizes, strict=True)
            needs = "; ".join(f"{namer.rows(rows)} need {size}" for rows, size in groups)
            yield f"Nothing serves two of these groups: {needs}. Each is a case."
            yield f"Together they need {sum_of(step.sizes)} > {claim.size}."
        case steps.BranchOnColumn():
            yield from _branch(namer, claim, step)
        case steps.Cores():
            yield from _cores(namer, claim, step)


def _count(namer: Namer, claim: NoCover, step: steps.Count) -> Iterator[str]:
    left = claim
    light = [] if covers.is_closed_by_counting(claim) else covers.too_light(claim)
    if light:
        loads = covers.prior_loads(claim)
        heaviest = max(loads.of_column[column] for column in light)
        if heaviest == 0:
            yield f"{_columns(namer, claim, light)} serve none of them, and are out."
        else:
            yield f"{_columns(namer, claim, light)} are out: {_cannot_afford(claim, loads, heaviest)}."
        left = left.without(light)
    if step.columns:
        listed = _columns(namer, claim, step.columns)
        yield f"For each of {listed} in turn, one case takes it and leaves out those before it."
        left = left.without(step.columns)
    yield f"{'Without them, it fails' if light or step.columns else 'It fails'}: {_shortfall(left)}."


def _cannot_afford(claim: NoCover, loads: Loads, heaviest: int) -> str:
    total = sum_of([heaviest, *loads.largest[: claim.size - 1]])
    return f"one of them and the best others serve at most {total} < {figure(loads.needs)}"


def _shortfall(claim: NoCover) -> str:
    if claim.size < 0:
        return f"that would leave {claim.size} < 0 to choose"
    loads = covers.prior_loads(claim)
    if loads.falls_short():
        return f"the best {claim.size} serve at most {sum_of(loads.largest)} < {figure(loads.needs)}"
    reached = covers.reachable_prior(claim, loads.of_column)
    return f"all that are left serve only {figure(reached)} < {figure(loads.needs)}"


def _weights(namer: Namer, claim: NoCover, step: steps.RowWeights) -> Iterator[str]:
    loads = covers.weighted_loads(claim, step)
    weights = [f"{namer.row(row)} {weight}" for row, weight in zip(step.rows, step.weights, strict=True)]
    needs = figure(sum(step.weights))
    if claim.spare:
        spared = Fraction(sum(step.weights) - loads.needs)
        needs += (
            f" − {figure(spared)} = {figure(loads.needs)}, as what it misses weighs at most {figure(spared)}"
        )
    yield f"Give the weights {bracketed(weights)}. A cover serves a weight of at least {needs}."
    if step.drop is None:
        yield f"The best {max(claim.size, 0)} serve at most {sum_of(loads.largest)} < {figure(loads.needs)}."
    elif step.drop:
        heaviest = max(loads.of_column.get(column, 0) for column in step.drop)
        dropped = _columns(namer, claim, step.drop)
        yield f"{dropped} are out: {_cannot_afford(claim, loads, heaviest)}. One case has the rest."


def _reduce(namer: Namer, claim: NoCover, step: steps.Reduce) -> Iterator[str]:
    name = namer.row if claim.matrix.are_functions else namer.arm
    ignored = [move.row for move in step.moves if isinstance(move, steps.DropRow)]
    swaps = [move for move in step.moves if isinstance(move, steps.DropColumn)]
    forced = [move for move in step.moves if isinstance(move, steps.TakeColumn)]
    if ignored:
        yield f"Ignore {namer.rows(ignored)}, which only makes it easier."
    if swaps:
        pairs = bracketed([f"{name(move.worse)} for {name(move.better)}" for move in swaps])
        yield f"Drop each that serves nothing which another does not: {pairs}."
    if forced:
        pairs = bracketed([f"{name(move.column)} for {namer.row(move.row)}" for move in forced])
        yield f"Take each that is the only one left for a function: {pairs}."
    yield f"One case has the rest, with {claim.size} − {len(forced)} = {claim.size - len(forced)} to choose."


def _branch(namer: Namer, claim: NoCover, step: steps.BranchOnColumn) -> Iterator[str]:
    name = namer.row(step.column) if claim.matrix.are_functions else namer.arm(step.column)
    orbit = covers.branching_orbit(claim, step)
    if len(orbit) == 1:
        yield f"Either {name} is taken (case 1), or it is out (case 2)."
        return
    yield f"Checked symmetries make {_columns(namer, claim, orbit)} alike."
    if step.is_left_out:
        yield (
            f"Either all {len(orbit)} are taken (case 1), or one is out, "
            f"which may as well be {name} (case 2)."
        )
    else:
        yield (
            f"Either one is taken, which may as well be {name} (case 1), or "
            f"all {len(orbit)} are out (case 2)."
        )


def _cores(namer: Namer, claim: NoCover, step: steps.Cores) -> Iterator[str]:
    width = claim.matrix.hits.width
    plain = [core for core in step.cores if max(core) <= width]
    for core in plain[:3]:
        yield f"A cover has one of {_columns(namer, claim, [variable - 1 for variable in core])}."
    yield (
        f"Unit propagation, with {counted(len(step.clauses), 'further clause')}, confirms "
        f"{counted(len(step.cores), 'core')} in all. Each costs one more, "
        f"and {len(step.cores)} > {claim.size}."
    )
