"""A result with its witness, as text. Each type of witness has a function."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from fractions import Fraction
from functools import singledispatch

from banditdim.instances.numbers import rounded
from banditdim.instances.wording import counted, shortened
from banditdim.solver.documents import witnesses as w
from banditdim.solver.documents.values import Names, Record, Shares
from banditdim.solver.figures import figure, settings
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.output.text import item_lines, label_text, name, tree_lines, value_line
from banditdim.solver.results.result import Result
from banditdim.solver.results.witness import Tree

_TREES = 3


def result_lines(result: Result) -> Iterator[str]:
    yield value_line(result)
    own = settings(result.parameters)
    yield f"  {MEASURES[result.measure].meaning}" + (f", at {own}" if own else "")
    are_labels = result._instance.labels > 0
    yield from (f"  {line}" for line in _lines(result._witness, are_labels))
    if result.inseparable:
        pairs = [f"{name(one)} and {name(other)}" for one, other in result.inseparable]
        yield from (f"  {line}" for line in item_lines("no arm tells apart", pairs))


@singledispatch
def _lines(witness: Record, are_labels: bool) -> Iterator[str]:
    """`are_labels` says whether the branches of a tree are labels, and not numbers."""
    raise NotImplementedError(type(witness))


@_lines.register
def _(witness: w.ArmSet, are_labels: bool) -> Iterator[str]:
    yield from _names("arms", witness.arms)


@_lines.register
def _(witness: w.FunctionSet, are_labels: bool) -> Iterator[str]:
    yield from _names("functions", witness.functions)


@_lines.register
def _(witness: w.Distributions, are_labels: bool) -> Iterator[str]:
    yield from _chances(witness.arm_weights)


@_lines.register
def _(witness: w.RandomSets, are_labels: bool) -> Iterator[str]:
    yield from _drawn_sets(witness.sets)


@_lines.register
def _(witness: w.TreeOrArms, are_labels: bool) -> Iterator[str]:
    yield from _tree_or_arms(witness.tree, witness.arms, are_labels)


@_lines.register
def _(witness: w.MistakeTree, are_labels: bool) -> Iterator[str]:
    yield from tree_lines(Tree.of(witness.tree), are_labels)


@_lines.register
def _(witness: w.RandomTrees, are_labels: bool) -> Iterator[str]:
    yield from _tree_or_arms(witness.tree, witness.arms, are_labels)
    yield from _drawn_trees(witness.trees, witness.symmetries, are_labels)


@_lines.register
def _(witness: w.RegretTrees | w.ExpectedPullTrees, are_labels: bool) -> Iterator[str]:
    if isinstance(witness, w.ExpectedPullTrees):
        yield from _names("arms", witness.arms)
    yield from _drawn_trees(witness.trees, witness.symmetries, are_labels)
    yield from _names("functions", witness.functions)


@_lines.register
def _(witness: w.NoisyLearners, are_labels: bool) -> Iterator[str]:
    if witness.pulls_of_each_arm is not None:
        yield f"pull each arm {witness.pulls_of_each_arm} times, and name the best mean"
    yield from _learners(witness.learners, witness.symmetries)


@_lines.register
def _(witness: w.NoisyRegretLearners, are_labels: bool) -> Iterator[str]:
    yield from _learners(witness.learners, witness.symmetries)


@_lines.register
def _(witness: w.CoversByLevel | w.RandomSetsByLevel | w.TreesByLevel, are_labels: bool) -> Iterator[str]:
    if witness.level is not None:
        yield f"hardest level: {rounded(witness.level, 12)}"
    if isinstance(witness, w.CoversByLevel):
        yield from _names("arms", witness.arms)
    elif isinstance(witness, w.RandomSetsByLevel):
        yield from _drawn_sets(witness.sets)
    else:
        yield from _tree_or_arms(witness.tree, witness.arms, are_labels)
    yield from _more_in_json(witness.levels, "level")
    yield from _names("fallback arms", witness.fallback_arms)


@_lines.register
def _(witness: w.ArmsAround, are_labels: bool) -> Iterator[str]:
    yield from _function(witness.function)
    if isinstance(witness, w.Dispute):
        yield f"radius: {witness.radius}"
    yield from _names("arms", witness.arms)


@_lines.register
def _(witness: w.Thresholds, are_labels: bool) -> Iterator[str]:
    if witness.thresholds:
        cuts = [f"{name(arm)} at {figure(threshold)}" for arm, threshold in witness.thresholds.items()]
        yield from item_lines("thresholds", cuts)


@_lines.register
def _(witness: w.IndependentArms, are_labels: bool) -> Iterator[str]:
    if witness.arms:
        yield f"scale: {figure(witness.scale)}"
        pairs = zip(witness.arms, witness.pairs, strict=True)
        yield from item_lines("arms", [f"{name(arm)} ({name(f)}, {name(g)})" for arm, (f, g) in pairs])


@_lines.register
def _(witness: w.TeachingSets, are_labels: bool) -> Iterator[str]:
    yield from _function(witness.function)
    yield from _names("arms", witness.arms)
    yield from _more_in_json(witness.teaching_sets, "teaching set")


@_lines.register
def _(witness: w.TeachingPlan, are_labels: bool) -> Iterator[str]:
    yield from _more_in_json(witness.teaching_sets, "teaching set")
    yield from _names("functions", witness.functions)


@_lines.register
def _(witness: w.Labels, are_labels: bool) -> Iterator[str]:
    if witness.labels is not None:
        labels = [f"{name(arm)}={label_text(label)}" for arm, label in witness.labels.items()]
        yield from item_lines("labels", labels)
    yield from _tree_or_arms(witness.tree, witness.arms, are_labels)


@_lines.register
def _(witness: w.GamesByReference, are_labels: bool) -> Iterator[str]:
    yield from _function(witness.function)
    yield from _chances(witness.arm_weights)
    yield from _more_in_json(witness.references, "reference")


@_lines.register
def _(witness: w.MixtureGame, are_labels: bool) -> Iterator[str]:
    yield from _chances(witness.arm_weights)
    if witness.reference is not None:
        shares = [f"{rounded(share, 4)} {name(row)}" for row, share in _heaviest_first(witness.reference)]
        yield from item_lines("worst reference found", shares)


@_lines.register
def _(witness: w.Allocations, are_labels: bool) -> Iterator[str]:
    yield from _function(witness.function)
    if witness.answer is not None:
        yield f"answer: {name(witness.answer)}"
    if witness.pulls is not None:
        pulls = [f"{figure(amount)} of {name(arm)}" for arm, amount in witness.pulls.items()]
        yield from item_lines("pulls", pulls)
    yield from _more_in_json(witness.allocations, "function")


# The parts that several witnesses have. One that is absent gives no line.


def _function(function: str | None) -> Iterator[str]:
    if function is not None:
        yield f"function: {name(function)}"


def _names(title: str, names: Names | None) -> Iterator[str]:
    if names:
        yield from item_lines(title, [name(each) for each in names])


def _heaviest_first(shares: Mapping[str, Fraction]) -> list[tuple[str, Fraction]]:
    return sorted(shares.items(), key=lambda pair: -pair[1])


def _chances(arm_weights: Shares | None) -> Iterator[str]:
    if arm_weights is not None:
        chances = [f"{figure(chance)} {name(arm)}" for arm, chance in _heaviest_first(arm_weights)]
        yield from item_lines("pull with probability", chances)


def _drawn_sets(sets: Sequence[w.DrawnSet] | None) -> Iterator[str]:
    if sets is not None:
        yield from item_lines(
            "draw with probability", [f"{figure(each.weight)} {_set(each.arms)}" for each in sets], 6
        )


def _set(arms: Names) -> str:
    return "{" + name(", ".join(shortened(arm, 30) for arm in arms)) + "}"


def _tree_or_arms(tree: w.Root | None, arms: Names | None, are_labels: bool) -> Iterator[str]:
    if tree is not None:
        yield from tree_lines(Tree.of(tree), are_labels)
    yield from _names("arms", arms)


def _drawn_trees(trees: Sequence[w.DrawnTree] | None, symmetries: Sized, are_labels: bool) -> Iterator[str]:
    if trees is None:
        return
    for draw in trees[:_TREES]:
        yield f"with probability {figure(draw.weight)}:"
        yield from (f"  {line}" for line in tree_lines(Tree.of(draw.tree), are_labels, 12))
    if len(trees) > _TREES:
        yield f"… and {counted(len(trees) - _TREES, 'more tree')} (--json has all)"
    yield from _relabelled("tree", symmetries)


def _relabelled(noun: str, symmetries: Sized) -> Iterator[str]:
    if symmetries:
        group = f"the group of {counted(len(symmetries), 'permutation')} of the arms"
        yield f"each {noun} is then relabelled at random, by {group} (--json)"


def _learners(learners: Sized | None, symmetries: Sized) -> Iterator[str]:
    if learners is not None:
        yield f"a mixture of {counted(len(learners), 'learner')} (--json has them)"
        yield from _relabelled("learner", symmetries)


def _more_in_json(parts: Sized, noun: str) -> Iterator[str]:
    if len(parts) > 1:
        yield f"(--json has the witness for each of {counted(len(parts), noun)})"
