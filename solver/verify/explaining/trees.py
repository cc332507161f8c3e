"""The steps that show that there is no decision tree."""

from collections.abc import Iterator

from banditdim.instances.wording import counted
from banditdim.solver.documents import steps
from banditdim.solver.verify.explaining.names import Namer, bracketed
from banditdim.solver.verify.rules import trees
from banditdim.solver.verify.rules.trees import LastNode, NoTree

_AIMS = {
    LastNode.PULLS_A_GOOD_ARM: "pulls a good arm for",
    LastNode.NAMES_A_GOOD_ARM: "names a good arm for",
    LastNode.NAMES_THE_ROW: "identifies",
}


def _depth(claim: NoTree) -> int:
    return claim.pulls + 1 if claim.game.ends_at_a_good_pull else claim.pulls


def claim(namer: Namer, claim: NoTree) -> str:
    aim = _AIMS[claim.game.last_node]
    return f"no tree of {counted(_depth(claim), 'pull')} {aim} each of {namer.rows(claim.rows)}"


def reasons(namer: Namer, claim: NoTree, step: steps.Step) -> Iterator[str]:
    if isinstance(step, steps.Adversary):
        replies = bracketed([namer.reply(arm, giver) for arm, giver in enumerate(step.replies)])
        yield f"Follow the path on which {replies}."
        yield "Say that an arm serves the functions that reply otherwise, and those for which it is good."
        if claim.game.last_node is LastNode.NAMES_THE_ROW:
            yield "The arms on that path have to serve all the functions but one, which is the case below."
        else:
            yield "The arms on that path, with the last node's, have to serve all, which is the case below."
    elif isinstance(step, steps.Count):
        yield from _count(namer, claim, step)
    elif isinstance(step, steps.HardSets):
        yield from _hard_sets(claim, step)


def _hard_sets(claim: NoTree, step: steps.HardSets) -> Iterator[str]:
    cases = trees.hard_sets(claim, step)
    struck = 0
    for case in cases:
        struck |= claim.game.arms_that_keep(case.packed_rows)
    others = claim.game.width - struck.bit_count()
    yield (
        f"The cases below are {counted(len(cases), 'set')} of these "
        "functions, each too hard for one pull fewer."
    )
    yield (
        f"Each of {counted(struck.bit_count(), 'arm')} gives one reply on all of "
        "such a set, and so cannot come first."
    )
    if others > 0:
        room = trees.capacity(claim, trees.served_by_a_last_node(claim))
        if room.of_tree < len(claim.rows):
            yield f"By counting, no tree at all serves more than {room.of_tree} < {len(claim.rows)}."
        else:
            yield (
                f"Each of the other {others} leaves more than the "
                f"{room.of_subtree} that the rest of a tree serves."
            )


def _count(namer: Namer, claim: NoTree, step: steps.Count) -> Iterator[str]:
    if claim.pulls < 0:
        yield "There is no such tree at all."
        return
    count = len(claim.rows)
    served = trees.served_by_a_last_node(claim)
    yield f"A last node serves at most {served} < {count} of them."
    if claim.pulls == 0:
        return
    room = trees.capacity(claim, served)
    if room.of_tree < count:
        removed = count - int(room.largest_part.min())
        yield (
            f"Each arm has a reply that settles at most {removed}, so a tree with "
            f"{counted(claim.pulls, 'pull')} before its last node serves at most {room.of_tree} < {count}."
        )
        return
    possible = set(trees.possible_first_arms(claim, room))
    others = [arm for arm in range(claim.game.width) if arm not in possible]
    too_coarse = [arm for arm in others if room.largest_part[arm] > room.of_subtree]
    useless = [arm for arm in others if room.largest_part[arm] <= room.of_subtree]
    if too_coarse:
        smallest = int(room.largest_part[too_coarse].min())
        yield (
            f"Each of {namer.arms(too_coarse)} has a reply that leaves at least {smallest}, "
            f"and the rest of the tree serves at most {room.of_subtree} < {smallest}."
        )
    if useless:
        yield f"Each of {namer.arms(useless)} leaves all {count}, and so only wastes a pull."
    if alike := sorted(possible - set(step.arms or ())):
        yield f"Each of {namer.arms(alike)} is equal to one of the arms below, up to checked symmetries."
    if step.arms and step.replies:
        cases = bracketed(
            [namer.reply(arm, giver) for arm, giver in zip(step.arms, step.replies, strict=True)]
        )
        yield f"Each other first pull is a case, in which {cases}."
