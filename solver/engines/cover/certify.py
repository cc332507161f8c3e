"""Branch and bound that writes its proof, by counting, reductions, LPs and orbits.

It is the prover for covers, and also the search for those that are very symmetric.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Ints, Whole
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends.cores import proof_of_no_cover
from banditdim.solver.documents import steps
from banditdim.solver.documents.values import Words
from banditdim.solver.engines.cover import structure
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.greedy import greedy_cover
from banditdim.solver.engines.cover.local_search import LocalSearch
from banditdim.solver.engines.cover.reductions import reduce
from banditdim.solver.engines.cover.subproblems import NodeBound, NodeRelaxations, PseudoCosts, Subproblem
from banditdim.solver.results.proofs import FalseBound, ProofStep
from banditdim.solver.search.budget import Budget, Effort, OutOfTime, Undecided
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.strategy import CALL
from banditdim.solver.search.weights import FINE, in_units, roundings
from banditdim.solver.symmetry import PermutationGroup, symmetries
from banditdim.solver.verify.limits import STEP_LIMIT


def refute_cover(
    hits: Incidence,
    size: int,
    budget: Budget,
    names: Ints | None = None,
    prior: Sequence[int] | None = None,
    max_uncovered: int = 0,
) -> ProofStep | None:
    """Any `size` columns leave rows whose `prior` is over `max_uncovered`.

    The proof calls rows by `names`.
    """
    return _Prover(hits, names, prior, max_uncovered, Effort(math.inf, budget)).prove(size)


def has_no_cover_by_orbits(hits: Incidence, size: int, effort: Effort) -> bool:
    try:
        _Prover(hits, None, None, 0, effort).prove(size)
    except FalseBound:
        return False
    return True


class _Backoff:
    """A method that has not helped for some time is tried at only one node in ten."""

    _COST = 10

    def __init__(self) -> None:
        self._credit = 10 * self._COST

    def is_due(self) -> bool:
        is_due = self._credit >= 0
        self._credit += 1
        if is_due:
            self._credit -= self._COST
        return is_due

    def reward(self) -> None:
        self._credit += 2 * self._COST


class _Prover:
    def __init__(
        self,
        hits: Incidence,
        names: Ints | None,
        prior: Sequence[int] | None,
        max_uncovered: int,
        effort: Effort,
    ) -> None:
        self._hits = hits
        self._names = np.arange(hits.count) if names is None else names
        self._prior: Whole | None = None if prior is None or max(prior) == 1 else np.array(prior, object)
        self._max_uncovered = max_uncovered
        self._effort = effort
        self._budget = effort.budget
        self._strategy = effort.budget.strategy
        self._relaxations = NodeRelaxations(hits, self._prior, max_uncovered, self._budget)
        self._pseudo_costs = PseudoCosts(hits.width, self._relaxations, self._strategy.strong_branches)
        self._counting = _Backoff()
        self._reducing = _Backoff()
        self._has_sought_cores = np.zeros(hits.count, bool)
        self._solved: dict[tuple[bytes, bytes], tuple[int, ProofStep | None]] = {}

    def prove(self, size: int) -> ProofStep | None:
        count, width = self._hits.shape
        root = Subproblem(
            np.arange(count), np.arange(width), size, self._strategy.max_levels_without_symmetry
        )
        return trampoline(self._refute(root))

    def _refute(self, node: Subproblem, is_reduced: bool = False) -> Recursion[ProofStep | None]:
        hits = self._hits.block(node.rows, node.columns)
        self._effort.spend(1000 * CALL + CALL * hits.nonzeros)
        narrowest = hits.row_sizes.min(initial=2)
        must_cover_all = self._max_uncovered == 0
        if node.size < 0 or (must_cover_all and narrowest == 0):
            return None

        if not is_reduced and (self._counting.is_due() or hits.size == 0 or node.size < 2):
            with suppress(Undecided):
                step = self._by_counting(
                    node, hits, self._strategy.counted_nodes * (1 + hits.nonzeros / 1000)
                )
                self._counting.reward()
                return step
        if not is_reduced and must_cover_all and (narrowest == 1 or self._reducing.is_due()):
            return (yield from self._by_reducing(node, hits))
        return (yield from self._by_relaxing(node, hits))

    def _by_relaxing(self, node: Subproblem, hits: Incidence) -> Recursion[ProofStep | None]:
        strategy = self._strategy
        bound = self._relaxations.solve(node)
        if bound.value == math.inf:
            return None
        duals = bound.duals.clip(max=100)
        if duals.sum() > node.size:
            for _, weights in roundings(duals, FINE):
                if self._shortfall(node, hits.loads(weights), weights, node.size) > 0:
                    return ProofStep(self._weights_rule(node, weights // np.gcd.reduce(weights)))

        if node.size <= strategy.counted_size and bound.value < strategy.weak_relaxation * (node.size + 1):
            with suppress(Undecided):
                return self._by_counting(node, hits, STEP_LIMIT // 2)

        # A column is of no use if it cannot make up what the best of the others leave.
        weights = in_units(duals, 1000)
        loads = hits.loads(weights)
        is_useless = loads < math.ceil(self._shortfall(node, loads, weights, node.size - 1))
        if is_useless.mean() > strategy.dropped_share:
            rest = yield self._refute(node.without(np.flatnonzero(is_useless)))
            drop = tuple(node.columns[is_useless].tolist())
            return ProofStep(self._weights_rule(node, weights, drop), [rest])

        rounded = np.flatnonzero(bound.amounts > 0.5)
        if len(rounded) <= node.size and hits.is_covered_by(rounded):
            raise FalseBound
        if self._may_seek_cores(node, hits, bound):
            with suppress(Undecided):
                return self._by_cores(node, hits)
        if hits.is_sparse:  # Branching on so large a cover would never end.
            raise OutOfTime
        return (yield from self._by_branching(node, hits, bound))

    def _shortfall(self, node: Subproblem, loads: Ints, weights: Ints, columns: int) -> Fraction:
        """The weight that must be covered, less the most that so many columns can."""
        needed = Fraction(int(weights.sum()))
        if self._max_uncovered:
            priors = [1] * len(weights) if self._prior is None else self._prior[node.rows].tolist()
            ratios = (Fraction(weight, prior) for weight, prior in zip(weights.tolist(), priors, strict=True))
            needed -= self._max_uncovered * max(ratios)
        heaviest = np.sort(loads)[::-1][:columns]
        return needed - int(heaviest.sum())

    def _weights_rule(self, node: Subproblem, weights: Ints, drop: Words | None = None) -> steps.RowWeights:
        is_weighted = weights > 0
        rows = tuple(self._names[node.rows[is_weighted]].tolist())
        return steps.RowWeights(rows=rows, weights=tuple(weights[is_weighted].tolist()), drop=drop)

    def _by_counting(self, node: Subproblem, hits: Incidence, most_branches: float) -> ProofStep | None:
        if hits.is_sparse and node.size > self._strategy.counted_size:
            raise Undecided
        weights = None if self._prior is None else self._prior[node.rows].tolist()
        trace = Branching(hits.array, weights).trace(
            node.size, self._max_uncovered, int(most_branches), self._budget
        )
        if trace is None:
            raise FalseBound
        return _counting_steps(trace[:, 0].tolist(), node.columns[trace[:, 1]].tolist())

    def _may_seek_cores(self, node: Subproblem, hits: Incidence, bound: NodeBound) -> bool:
        """They are sought once for a row, since what fails on the whole fails on most of its branches."""
        if self._max_uncovered or self._has_sought_cores[node.rows].any():
            return False
        self._has_sought_cores[node.rows] = True
        gap = math.ceil(node.size + 1 - bound.value)
        return structure.suits_maxsat(hits, gap, True, self._strategy) and structure.is_local(
            hits, self._strategy
        )

    def _by_cores(self, node: Subproblem, hits: Incidence) -> ProofStep:
        clauses = [(node.columns[row] + 1).tolist() for row in hits.by_row.as_python()]
        conflicts = self._strategy.proof_conflicts
        proof = proof_of_no_cover(clauses, self._hits.width, node.size, conflicts, self._budget)
        if proof is None:
            raise FalseBound
        return ProofStep(
            steps.Cores(cores=tuple(map(tuple, proof.cores)), clauses=tuple(map(tuple, proof.clauses)))
        )

    def _by_reducing(self, node: Subproblem, hits: Incidence) -> Recursion[ProofStep | None]:
        reduction = reduce(hits, self._budget)
        if len(reduction.moves) > self._strategy.reduced_share * sum(hits.shape) or len(reduction.blocks) > 1:
            self._reducing.reward()
        size = node.size - len(reduction.forced_columns)
        parts = [
            Subproblem(node.rows[block.rows], node.columns[block.columns], size, node.max_levels)
            for block in reduction.blocks
        ]
        if size < 0:
            step = None
        elif not parts:
            raise FalseBound
        elif len(parts) == 1:
            step = yield self._refute(parts[0], is_reduced=True)
        else:
            step = yield from self._by_splitting(parts, size)
        moves = reduction.for_a_proof(self._names[node.rows], node.columns)
        return ProofStep(steps.Reduce(moves=moves), [step]) if moves else step

    def _by_splitting(self, parts: list[Subproblem], size: int) -> Recursion[ProofStep]:
        """The smaller parts are solved, and the largest has to make up the rest."""
        sizes = []
        cases = []
        for part in parts[:-1]:
            least, step = self._least(part)
            sizes.append(least)
            cases.append(step)
        rest = max(0, size + 1 - sum(sizes))
        sizes.append(rest)
        cases.append((yield self._refute(replace(parts[-1], size=rest - 1), is_reduced=True)))
        groups = tuple(tuple(self._names[part.rows].tolist()) for part in parts)
        return ProofStep(steps.Split(groups=groups, sizes=tuple(sizes)), cases)

    def _least(self, part: Subproblem) -> tuple[int, ProofStep | None]:
        """The size of a part's least cover, and its proof. Equal parts share it."""
        key = (part.rows.tobytes(), part.columns.tobytes())
        if key not in self._solved:
            hits = self._hits.block(part.rows, part.columns)
            search = LocalSearch(hits, greedy_cover(hits, self._budget))
            search.run(2 * self._strategy.local_steps_per_nonzero * hits.nonzeros, 0, self._budget)
            for size in range(search.size, 0, -1):
                with suppress(FalseBound):
                    self._solved[key] = size, trampoline(self._refute(replace(part, size=size - 1)))
                    break
        return self._solved[key]

    def _by_branching(self, node: Subproblem, hits: Incidence, bound: NodeBound) -> Recursion[ProofStep]:
        group = PermutationGroup.trivial(hits.width)
        if node.max_levels > 0:
            group = symmetries(self._coloured(node, hits), self._budget)
            node = replace(
                node, max_levels=self._strategy.max_levels_without_symmetry if group else node.max_levels - 1
            )

        if group:
            orbit_sizes = np.bincount(group.orbits)[group.orbits]
            place = int((orbit_sizes * hits.column_sizes).argmax())
        else:
            place = self._pseudo_costs.best_place(node, hits, bound)
        # If any column of the orbit is taken, then by symmetry this one may be. So too if any is left out.
        taken = left_out = np.array([place])
        is_left_out = bool(group) and 2 * node.size > len(
            node.columns
        )  # The few that are left out tell more.
        if group:
            orbit = np.flatnonzero(group.orbits == place)
            if is_left_out:
                taken = orbit
            else:
                left_out = orbit
        if_taken = yield self._refute(node.taking(hits, taken))
        if_left_out = yield self._refute(node.without(left_out))
        rule = steps.BranchOnColumn(
            column=int(node.columns[place]),
            symmetries=group.cycles(node.columns) if group else (),
            is_left_out=is_left_out,
        )
        return ProofStep(rule, [if_taken, if_left_out])

    def _coloured(self, node: Subproblem, hits: Incidence) -> Whole:
        """A symmetry may swap only rows of equal weight."""
        if self._prior is None:
            return hits.array
        colours = np.unique(self._prior[node.rows], return_inverse=True)[1]
        return np.asarray(hits.array * (1 + colours[:, None]))


def _counting_steps(depths: list[int], columns: list[int]) -> ProofStep | None:
    """The proof in a trace of branches. Read backwards, a node's children are all known before it is."""
    children_at: dict[int, list[tuple[int, ProofStep | None]]] = {}

    def finish(depth: int) -> ProofStep | None:
        if depth not in children_at:
            return None
        children = children_at.pop(depth)[::-1]
        own_columns = tuple(column for column, _ in children)
        return ProofStep(steps.Count(columns=own_columns), [case for _, case in children])

    for depth, column in zip(reversed(depths), reversed(columns), strict=True):
        case = finish(depth + 1)
        children_at.setdefault(depth, []).append((column, case))
    return finish(0)
