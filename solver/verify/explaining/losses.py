"""Why no tree beats a prior."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from banditdim.instances.wording import counted
from banditdim.solver.documents import steps
from banditdim.solver.figures import figure
from banditdim.solver.verify.explaining.names import Namer, bracketed
from banditdim.solver.verify.rules import losses
from banditdim.solver.verify.rules.losses import Evaluation, Loss, Option

_TOLD_OPTIONS = 12


def _pulls(claim: Loss) -> str:
    if claim.pulls is None:
        return "each tree"
    last_is_a_pull = claim.play.ends_at_a_good_pull and not claim.play.counts_every_pull
    return f"each tree of {counted(claim.pulls + 1 if last_is_a_pull else claim.pulls, 'pull')}"


def _what_is_lost(claim: Loss) -> str:
    play = claim.play
    if play.ends_at_a_good_pull:
        return "a mean number of misses" if play.counts_every_pull else "a chance of failing"
    return "a mean total regret" if play.counts_every_pull else "a mean regret"


def claim(namer: Namer, claim: Loss) -> str:
    prior = claim.play.prior
    total = sum(prior)
    shares = [
        f"{namer.row(row)} {figure(Fraction(weight, total))}" for row, weight in enumerate(prior) if weight
    ]
    bound = f"{'above' if claim.is_strict else 'of at least'} {figure(claim.bound)}"
    return f"against the prior {bracketed(shares)}, {_pulls(claim)} has {_what_is_lost(claim)} {bound}"


def by_all_trees(namer: Namer, claim: Loss) -> Iterator[str]:
    yield from _first_moves(namer, claim, losses.by_all_trees(claim.play), range(namer.table.width))


def reasons(namer: Namer, claim: Loss, step: steps.Step) -> Iterator[str]:
    if not isinstance(step, steps.Values):
        return
    play = claim.play
    known = losses.KnownBounds()
    for entry in step.entries:
        known.totals[play.state_of(entry.state), entry.pulls] = play.total_of(entry.value)
    yield (
        f"The proof bounds the loss in {counted(len(step.entries), 'state')} of knowledge. Each bound was "
        "checked against every move from that state, by the bounds before it and by counting."
    )
    bounded = [pulls for state, pulls in known.totals if state == play.start()]
    if play.counts_every_pull and claim.pulls is not None and claim.pulls not in bounded:
        rounds = [pulls for pulls in bounded if pulls is not None and pulls < claim.pulls]
        if rounds and claim.follows_from(play.mean_of(known.at_start(claim))):
            claim = replace(claim, pulls=max(rounds, key=lambda pulls: known.totals[play.start(), pulls]))
            yield f"The first {counted(claim.pulls, 'round')} alone lose that much."
    arms = losses.arms_at_start(play, step)
    if len(arms) < namer.table.width:
        yield f"Up to checked symmetries, the first pull is one of {namer.arms(arms)}."
    yield from _first_moves(namer, claim, known.beyond(play.outlook(play.start(), claim.pulls)), arms)


def _first_moves(namer: Namer, claim: Loss, evaluate: Evaluation, arms: Sequence[int]) -> Iterator[str]:
    play = claim.play
    moves = sorted(
        losses.options(play, play.start(), claim.pulls, evaluate, arms), key=lambda move: move.total
    )
    for move in moves[:_TOLD_OPTIONS]:
        yield _move(namer, claim, move, evaluate)
    if rest := moves[_TOLD_OPTIONS:]:
        yield (
            f"Each of the {len(rest)} other first pulls loses at least {figure(play.mean_of(rest[0].total))}."
        )
    least = play.mean_of(moves[0].total)
    if claim.pulls != 0 and least > 0 and sum(not move.is_final for move in moves) < len(arms):
        yield "A first pull of any other arm tells nothing, and so gains nothing."
    sign = ">" if least > claim.bound else "≥"
    yield (
        f"So each tree loses at least {figure(least)} {sign} {figure(claim.bound)} on average. A randomized "
        "learner is a mixture of trees, so it does too, and on some function it loses at least its average."
    )


def _move(namer: Namer, claim: Loss, move: Option, evaluate: Evaluation) -> str:
    play = claim.play
    arm = namer.arm(move.arm)
    loss = figure(play.mean_of(move.total))
    if move.is_final:
        return f"To settle on one arm without learning loses at least {loss}, as with {arm}."
    pulls_after = None if claim.pulls is None else claim.pulls - 1
    outcomes = play.outcomes(play.start(), move.arm)
    terms = [play.mean_of(factor * evaluate(state, pulls_after)) for factor, state in outcomes]
    parts = f"{bracketed([figure(term) for term in terms])} after its replies"
    if play.counts_every_pull:
        parts = f"{figure(play.mean_of(move.total) - sum(terms))} at once, and {parts}"
    return f"To pull {arm} first loses at least {loss}: {parts}."
