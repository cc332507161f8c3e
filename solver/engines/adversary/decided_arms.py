"""The search on decided arms: whether any set of rows has a ratio above a target.

Where replies tell much, the value is small and few arms are ever decided. So only those are constraints of
the LP. One tree serves all values of k. Each move of the search is a rule of proof, so it can write its
steps.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.documents import steps
from banditdim.solver.engines.adversary.small_programs import Basis, Closing, SmallPrograms
from banditdim.solver.kernels.dual_simplex import SLOTS
from banditdim.solver.kernels.haystacks import Claim
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.budget import Budget, Undecided
from banditdim.solver.search.recursion import Recursion
from banditdim.solver.symmetry import PermutationGroup

_DROPPED_AT_ONCE = 8
"""Few, since an arm with slack is often soon needed again."""

_TOLERANCE = 1e-5


class BetterSet(Exception):
    """These rows have a ratio above the target."""

    def __init__(self, rows: Ints) -> None:
        self.rows = rows


@dataclass(frozen=True, slots=True)
class _Node:
    """`decided` has each arm with its reply. The `group` keeps those, the bans and the fixed rows."""

    claim: Claim
    decided: tuple[tuple[int, int], ...]
    basis: Basis
    group: PermutationGroup | None


class Refutation:
    """Unless it `writes_steps`, each proof that it returns is None."""

    def __init__(self, programs: SmallPrograms, budget: Budget, writes_steps: bool) -> None:
        self._programs = programs
        self._most_arms = min(SLOTS, budget.strategy.arms_in_a_small_lp)
        self._writes_steps = writes_steps
        self._bans = 0

    def of(self, target: Fraction, group: PermutationGroup) -> Recursion[ProofStep | None]:
        """It pauses at each node, and raises `BetterSet` if the target is too low.

        It is `Undecided` if more arms are tight than the LP has room for.
        """
        programs = self._programs
        programs.table.is_banned[:] = False
        programs.table.is_decided[:] = False
        programs.is_taken[:] = False
        programs.is_allowed[:] = True
        self._bans = 0
        # With a larger k, the table has too few rows. No weights are needed to show that.
        most_k = (programs.count * target.denominator - 1) // target.numerator
        too_few_rows = ProofStep(steps.ArmWeights(unit=1, arms=(), weights=()))
        if most_k == 0:
            return too_few_rows
        claim = Claim(target.numerator, target.denominator, 1, most_k)
        proof = yield self._refute(_Node(claim, (), Basis(), group or None))
        return ProofStep(steps.Range(at=most_k), [proof, too_few_rows])

    def _refute(self, node: _Node) -> Recursion[ProofStep | None]:
        yield None
        node, closings = self._relaxed(node)
        if node.claim.least_k > node.claim.most_k:
            return _chained(closings, None)
        rest = yield from self._branch(node)
        return _chained(closings, rest)

    def _relaxed(self, node: _Node) -> tuple[_Node, list[Closing]]:
        """The node with its LP's basis and the values of k that are still open, and what closes the others.

        The LP has room for only so many arms. So some with slack leave it, and return if they are overloaded.
        """
        closings = []
        returns_left = len(node.decided)  # Without an end, some arms could take turns for ever.
        while True:
            first_open, basis = self._programs.relax(node.claim, node.basis)
            node = _Node(node.claim._replace(least_k=first_open), node.decided, basis, node.group)
            if self._writes_steps:
                closings += self._programs.closings(basis.arms)
            if first_open > node.claim.most_k:
                return node, closings
            if len(basis.arms) == self._most_arms:
                node = replace(node, basis=basis.without_slack(_DROPPED_AT_ONCE))
                if len(node.basis.arms) == self._most_arms:
                    raise Undecided
                continue
            returning = self._overloaded_outside(node) if returns_left else None
            if returning is None:
                return node, closings
            returns_left -= 1
            node = replace(node, basis=basis.adding(*returning))

    def _overloaded_outside(self, node: _Node) -> tuple[int, int] | None:
        """A decided arm that is no constraint and settles too much of the LP's point, with its reply."""
        if len(node.basis.arms) == len(node.decided):
            return None
        outside = [(arm, reply) for arm, reply in node.decided if arm not in node.basis.arms]
        loads = self._programs.loads(*np.array(outside).T)
        return outside[loads.argmax()] if loads.max() > node.claim.least_k + _TOLERANCE else None

    def _branch(self, node: _Node) -> Recursion[ProofStep | None]:
        claim = node.claim
        arm = self._programs.overloaded_arm(claim.least_k, has_bans=self._bans > 0)
        if arm is not None:
            return (yield from self._by_replies(node, arm))
        self._try_the_point(claim)
        if claim.least_k == claim.most_k:
            return (yield from self._by_row(node))
        at_least_k = yield self._refute(replace(node, claim=claim._replace(most_k=claim.least_k)))
        above = yield self._refute(replace(node, claim=claim._replace(least_k=claim.least_k + 1)))
        return self._step(steps.Range(at=claim.least_k), [at_least_k, above])

    def _step(self, rule: steps.Step, cases: list[ProofStep | None]) -> ProofStep | None:
        return ProofStep(rule, cases) if self._writes_steps else None

    def _by_replies(self, node: _Node, arm: int) -> Recursion[ProofStep | None]:
        """If any arm of the orbit has a reply, a symmetry gives it to this one. So later cases ban it on all.

        The cases that their LPs close come first. The hardest comes last, where the most is banned.
        """
        programs = self._programs
        children = programs.children(node.claim, arm)
        closed_places = [place for place, k in enumerate(children.first_open) if k > node.claim.most_k]
        closings: dict[int, list[Closing]] = {}
        if self._writes_steps:
            arms = (*node.basis.arms, arm)
            closings = {place: programs.closings(arms, place) for place in range(len(children.replies))}

        orbit, group = _orbit_and_stabiliser(node.group if children.open_places else None, arm)
        self._set_bans(orbit, [children.replies[place] for place in closed_places], True)
        programs.table.is_decided[arm] = True
        proofs = {}
        for place in children.open_places:
            reply = children.replies[place]
            claim = node.claim._replace(least_k=children.first_open[place])
            child = _Node(claim, (*node.decided, (arm, reply)), node.basis.adding(arm, reply), group)
            proofs[place] = yield self._refute(child)
            self._set_bans(orbit, [reply], True)
        programs.table.is_decided[arm] = False
        self._set_bans(orbit, children.replies, False)

        if not self._writes_steps:
            return None
        places = (*closed_places, *children.open_places)
        symmetries = None if orbit is None or node.group is None else node.group.carrying(arm)
        rule = steps.Replies(
            arm=arm, replies=tuple(children.givers[place] for place in places), symmetries=symmetries
        )
        return ProofStep(rule, [_chained(closings[place], proofs.get(place)) for place in places])

    def _set_bans(self, orbit: Ints | None, replies: list[int], is_banned: bool) -> None:
        if orbit is not None and replies:
            self._programs.table.is_banned[orbit[:, None], replies] = is_banned
            self._bans += len(replies) if is_banned else -len(replies)

    def _try_the_point(self, claim: Claim) -> None:
        """No arm is overloaded. So if the point is whole, it is a better set."""
        rows = np.flatnonzero(self._programs.amounts > 0.5)
        if len(rows) > 0 and self._programs.ratio_of(rows) > Fraction(claim.numerator, claim.denominator):
            raise BetterSet(rows)

    def _by_row(self, node: _Node) -> Recursion[ProofStep | None]:
        """The symmetries know nothing of rows that are fixed, so they end here."""
        programs = self._programs
        is_free = programs.is_allowed & ~programs.is_taken
        if not is_free.any():
            raise Undecided
        doubts = np.minimum(programs.amounts, 1 - programs.amounts)
        row = int(np.where(is_free, doubts, -1).argmax())
        node = replace(node, group=None)
        programs.is_taken[row] = True
        with_row = yield self._refute(node)
        programs.is_taken[row] = False
        programs.is_allowed[row] = False
        without_row = yield self._refute(node)
        programs.is_allowed[row] = True
        return self._step(steps.BranchOnRow(row=row), [with_row, without_row])


def _orbit_and_stabiliser(
    group: PermutationGroup | None, arm: int
) -> tuple[Ints | None, PermutationGroup | None]:
    """Each is None if it is trivial."""
    if group is None:
        return None, None
    orbit = np.flatnonzero(group.orbits == group.orbits[arm])
    if len(orbit) == 1:
        return None, group
    return orbit, group.stabiliser(arm) or None


def _chained(closings: list[Closing], rest: ProofStep | None) -> ProofStep | None:
    """The proof for a range of k: weights for its first runs, and then the `rest`, if they leave any."""
    proof = rest
    for last_closed, weights in reversed(closings):
        closing = ProofStep(weights)
        proof = closing if proof is None else ProofStep(steps.Range(at=last_closed), [closing, proof])
    return proof
