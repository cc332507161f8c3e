"""The steps that show that no set has a larger haystack ratio."""

from collections.abc import Iterator

from banditdim.solver.documents import steps
from banditdim.solver.figures import figure
from banditdim.solver.verify.explaining.names import Namer, bracketed
from banditdim.solver.verify.rules import haystacks
from banditdim.solver.verify.rules.haystacks import NoSubset


def claim(namer: Namer, claim: NoSubset) -> str:
    ks = f"k = {claim.least}" if claim.least == claim.most else f"k from {claim.least} to {claim.most}"
    text = (
        f"for {ks}, there is no set G within {namer.row_set(claim.allowed)} "
        f"with |G| > {figure(claim.ratio)}·k, "
        "of which each arm has a reply that settles at most k"
    )
    if claim.taken:
        text += f", if G holds {namer.row_set(claim.taken)}"
    if claim.decided:
        text += f", where {bracketed([namer.reply(arm, giver) for arm, giver in claim.decided.items()])}"
    if claim.banned:
        pairs = {(arm, rank) for arms, rank in claim.banned for arm in arms}
        bans = [f"{namer.arm(arm)} {namer.table.reply(rank)}" for arm, rank in sorted(pairs)]
        text += f", without the replies {bracketed(bans)}"
    return text


def reasons(namer: Namer, claim: NoSubset, step: steps.Step) -> Iterator[str]:
    match step:
        case steps.ArmWeights():
            yield from _weights(namer, claim, step)
        case steps.Range():
            yield f"Either k ≤ {step.at} (case 1), or k ≥ {step.at + 1} (case 2)."
        case steps.Replies():
            yield from _replies(namer, claim, step)
        case steps.BranchOnRow():
            yield f"Either G holds {namer.row(step.row)} (case 1), or it does not (case 2)."


def _weights(namer: Namer, claim: NoSubset, step: steps.ArmWeights) -> Iterator[str]:
    account = haystacks.account_of(claim, step)
    weight = sum(step.weights)
    weights = [f"{namer.arm(arm)} {each}" for arm, each in zip(step.arms, step.weights, strict=True)]
    yield (
        f"Pay each function {step.unit}, and charge it the weight of each of "
        f"{bracketed(weights)} that is sure "
        f"to settle it. The functions of G then keep at most {account.total}, "
        f"and are charged at most {weight}·k."
    )
    needed = claim.needed(account.k)
    has = account.k * weight + account.total
    where = f"At k = {account.k}" if claim.least == claim.most else f"It is closest at k = {account.k}, where"
    sides = (
        f"{where} G has {figure(needed)} or more functions, and is paid at least "
        f"{figure(needed)}·{step.unit} = {figure(needed * step.unit)}. That is at most "
        f"{account.total} + {weight}·{account.k} = {has}"
    )
    if step.drop is None:
        yield f"{sides}, but {has} < {figure(needed * step.unit)}."
        return
    yield f"{sides}, with a slack of {figure(account.slack)}."
    if step.drop:
        least = min(-int(account.gains[row]) for row in step.drop)
        yield (
            f"Each of {namer.rows(step.drop)} would lose {least} > "
            f"{figure(account.slack)} or more, and is out."
        )
    if step.take:
        least = min(int(account.gains[row]) for row in step.take)
        yield f"Each of {namer.rows(step.take)} keeps {least} > {figure(account.slack)} or more, and is in."
    yield "One case has them so."


def _replies(namer: Namer, claim: NoSubset, step: steps.Replies) -> Iterator[str]:
    least = f"{figure(claim.needed(claim.least))} − {claim.least} = {figure(claim.least_left())}"
    yield f"A reply for G leaves at least {least} functions."
    if not step.replies:
        most = int(claim.table.replies_to(step.arm).left_count[~claim.is_banned(step.arm)].max(initial=0))
        yield f"But each reply to {namer.arm(step.arm)} leaves at most {most} < {figure(claim.least_left())}."
        return
    cases = bracketed([namer.reply(step.arm, giver) for giver in step.replies])
    yield f"Each such reply leaves no function that one of these does not, and each is a case: {cases}."
    orbit = haystacks.banning_orbit(claim, step)
    if len(orbit) > 1:
        arms = namer.arms(sorted(orbit))
        yield f"Checked symmetries make {arms} alike, so later cases ban a reply on them all."
