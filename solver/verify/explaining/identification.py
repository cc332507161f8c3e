"""The steps that show that there is no smaller panel, and no shallower key."""

from collections.abc import Iterator

from banditdim.instances.wording import counted
from banditdim.solver.documents import steps
from banditdim.solver.verify.explaining.names import Namer, bracketed
from banditdim.solver.verify.rules.identification import NoKey, NoPanel


def claim(namer: Namer, claim: NoPanel | NoKey) -> str:
    if isinstance(claim, NoPanel):
        return f"no {counted(claim.size, 'arm')}, fixed in advance, are enough"
    rows = namer.rows(sorted(claim.rows))
    return f"no tree of {counted(claim.pulls, 'pull')} settles every conflict among {rows}"


def reasons(namer: Namer, claim: NoPanel | NoKey, step: steps.Step) -> Iterator[str]:
    match step:
        case steps.Groups():
            sets = bracketed([namer.group(group) for group in step.sets])
            yield f"Some arm has to split each of the sets {sets}. The case is their cover."
        case steps.HardSets():
            sets = bracketed([namer.group(group) for group in step.sets])
            yield f"On each arm, one of the sets {sets} may all show one label. Each is a case."
        case steps.Count() if isinstance(claim, NoKey):
            rows = sorted(claim.rows if step.rows is None else set(step.rows))
            if claim.pulls == 1:
                yield f"Each arm fails to separate two of {namer.rows(rows)} that conflict."
            else:
                leaves = f"{claim.game.conflicts.most_labels}^{claim.pulls}"
                yield f"The {len(rows)} functions {namer.rows(rows)} conflict pairwise."
                yield f"But a tree has at most {leaves} leaves."
