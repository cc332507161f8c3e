"""A proof in sentences, in the user's names. Nothing here takes part in the check."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from banditdim.instances.errors import counted, listed, printable, shortened
from banditdim.instances.function_class import FunctionClass
from banditdim.solver.verify.definitions import Evidence
from banditdim.solver.verify.refutations import dimensions, haystacks, losses, relations, trees
from banditdim.solver.verify.refutations.covers import NoCover
from banditdim.solver.verify.refutations.steps import Claim, Step, members

_TOLD_STEPS = 40
_WITNESS = {
    "level": "The hardest level is {}.",
    "function": "The hardest function is {}.",
    "radius": "The radius is {}.",
    "arms": "The witness has the arms {}.",
    "functions": "The witness has the functions {}.",
    "arm_weights": "It pulls with the probabilities {}.",
    "function_weights": "It weighs the functions as {}.",
    "labels": "Its labels are {}.",
}
_LISTS = {
    "levels": "level",
    "teaching_sets": "teaching set",
    "references": "reference",
    "sets": "random set",
    "trees": "random tree",
}


class Story:
    """Watches the check of one result."""

    def __init__(self, table: FunctionClass) -> None:
        self._table, self._rules = table, Counter[str]()
        self._steps: list[tuple[Claim, Step, int]] = []

    def __call__(self, claim: Claim, step: Step, place: int | None) -> None:
        self._rules.update([step["rule"]] if step else [])
        if place is not None and len(self._steps) <= _TOLD_STEPS:
            self._steps.append((claim, step, place))

    def lines(self, entry: Evidence) -> Iterator[str]:
        for key, part in entry["witness"].items():
            if key in _WITNESS and part:
                items = (
                    [f"{name} {value}" for name, value in part.items()] if isinstance(part, dict) else part
                )
                yield _WITNESS[key].format(
                    listed(items) if isinstance(items, list) else shortened(str(items))
                )
            elif key in _LISTS:
                yield f"It lists {counted(len(part), _LISTS[key])}, each checked from the definition."
            elif key == "tree":
                first = f", from a pull of {shortened(part['arm'])}," if "arm" in part else ""
                yield f"Its tree{first} was played on the functions."
        if len(self._steps) > _TOLD_STEPS:
            rules = ", ".join(f"{count:,} {rule}" for rule, count in self._rules.most_common())
            yield f"The proof has {self._rules.total():,} steps, which are too many to tell: {rules}."
            return
        for claim, step, place in self._steps:
            said = f"Step {place}: {self._claim(claim)}. {self._reason(claim, step)}."
            yield printable(said)

    def _arms(self, arms: Iterable[int], of_functions: bool = False) -> str:
        return (
            listed([(self._table.functions if of_functions else self._table.arms)[arm] for arm in arms], 8)
            or "none"
        )

    def _rows(self, rows: Iterable[int]) -> str:
        return self._arms(rows, of_functions=True)

    def _claim(self, claim: Any) -> str:
        match claim:
            case NoCover():
                columns, rows = (
                    self._arms(members(claim.columns), claim.matrix.of_functions),
                    self._rows(members(claim.rows)),
                )
                spared = f", even if a weight of {claim.spare} may be missed" if claim.spare else ""
                return f"no {claim.size} of [{columns}] serve [{rows}]{spared}"
            case trees.NoTree():
                depth = claim.pulls + (claim.game.last == "pull")
                return f"no tree of {counted(depth, 'pull')} serves [{self._rows(claim.places)}]"
            case losses.Regret():
                size = (
                    ""
                    if claim.pulls is None
                    else f" of {counted(claim.pulls + claim.play.ends_at_good, 'pull')}"
                )
                least = "more than" if claim.is_strict else "at least"
                return f"against the weights, each tree{size} loses {least} {claim.allowed}"
            case haystacks.NoSubset():
                given = "".join(
                    f", {self._arms([arm])} replies as for {self._rows([row])}" for arm, row in claim.decided
                )
                taken = f" and G holds [{self._rows(members(claim.taken))}]" if claim.taken else ""
                within = (
                    f"no G within [{self._rows(members(claim.allowed))}] has |G|/k above {claim.table.ratio}"
                )
                return f"{within}, if k is from {claim.least} to {claim.most}{given}{taken}"
            case dimensions.NoMoreArms():
                around = "" if claim.centre is None else f"around {self._rows([claim.centre])}, "
                after = f" after [{self._arms(claim.taken)}]" if claim.taken else ""
                return f"{around}there is no room for {counted(claim.more, 'arm')}{after}"
            case dimensions.NoMistakeTree():
                return f"[{self._rows(members(claim.rows))}] fill no complete tree of depth {claim.depth}"
            case dimensions.Specified():
                labels = ", ".join(
                    f"{self._arms([arm])} = {self._table.reply(rank)}" for arm, rank in claim.labels
                )
                return f"{counted(claim.size, 'arm')} specify any vector" + (
                    f" with {labels}" if labels else ""
                )
            case relations.Borrowed():
                return f"{claim.measure} is at {'most' if claim.side == 'upper' else 'least'} {claim.bound}"
        return "the bound holds around each function"

    def _reason(self, claim: Any, step: Step) -> str:
        cases = ["by counting" if case is None else f"step {case}" for case in step.get("cases", ())]
        of_functions = isinstance(claim, NoCover) and claim.matrix.of_functions

        def each(words: Iterable[str]) -> str:
            return "; ".join(f"{word} ({case})" for word, case in zip(words, cases, strict=False))

        def arm(number: int) -> str:
            return self._arms([number], of_functions)

        alike = " or one that a checked symmetry makes alike" * ("symmetries" in step)
        match step["rule"], claim:
            case "count", trees.NoTree() if cases:
                ranks = self._table.replies[step["replies"], step["arms"]].tolist()
                replies = (
                    f"{arm(x)} replies {self._table.reply(y)}"
                    for x, y in zip(step["arms"], ranks, strict=True)
                )
                return f"First pull one of these{alike}, as any other leaves too many: {each(replies)}"
            case "count", dimensions.Specified():
                arms = self._arms(step.get("arms", dict(claim.labels)))
                return f"At most one function agrees with it on [{arms}]"
            case "count", _ if cases:
                return (
                    f"Counting rules out all but these: {each(map(arm, step.get('columns') or step['arms']))}"
                )
            case "weights", _:
                is_cover = isinstance(claim, NoCover)
                names = [self._rows([row]) for row in step["rows"]] if is_cover else map(arm, step["arms"])
                weights = listed(
                    [f"{name} {weight}" for name, weight in zip(names, step["weights"], strict=True)]
                )
                verdict = (
                    "Too little weight can be served"
                    if is_cover
                    else f"At {step['unit']} for each function, no such G pays its charges"
                )
                dropped = self._arms(step.get("drop", ()), of_functions or not is_cover)
                rest = f" with [{dropped}], which leaves {cases[0]}" if cases else ""
                return f"Weigh [{weights}]. {verdict}{rest}"
            case "reduce", _:
                forced = self._arms([move[2] for move in step["moves"] if move[0] == "take"], of_functions)
                return f"Drop what is dominated, and take what is forced: [{forced}]. That leaves {cases[0]}"
            case "split", _:
                groups = (
                    f"[{self._rows(rows)}] need {size}"
                    for rows, size in zip(step["groups"], step["sizes"], strict=True)
                )
                return f"These share nothing that serves them: {each(groups)}"
            case "branch", _:
                name = arm(step["column"]) if "column" in step else self._rows([step["row"]])
                return f"Either {name}{alike} is in ({cases[0]}), or not ({cases[1]})"
            case "adversary", _:
                ranks = [int(self._table.replies[row, x]) for x, row in enumerate(step["replies"])]
                fixed = listed([f"{arm(x)} {self._table.reply(rank)}" for x, rank in enumerate(ranks)])
                return f"Reply [{fixed}]. The arms on that path must rule out or serve the rest ({cases[0]})"
            case "cores", _:
                return (
                    f"Each of {counted(len(step['cores']), 'core')} costs one, as unit propagation confirms"
                )
            case "range", _:
                return f"Either k is at most {step['at']} ({cases[0]}), or more ({cases[1]})"
            case "replies", _:
                ways = each(f"as for {self._rows([row])}" for row in step["replies"])
                return f"{arm(step['arm'])}{alike} replies {ways or 'in no way that leaves enough'}"
            case "each", _:
                return f"Take each{alike}: {each(self._rows([row]) for row in step['rows'])}"
            case "label", _:
                return f"Take each label that {arm(step['arm'])} has: {', '.join(cases)}"
            case "values", _:
                return f"That follows from the least losses on {counted(len(step['entries']), 'subset')}"
            case "relation", _:
                lent = f"{step['result']['measure']} has the checked bound {step['result'][claim.side]}"
                return f"{lent}, and the relations lead along {' ≤ '.join(step['chain'])}"
        return "Counting shows it"
