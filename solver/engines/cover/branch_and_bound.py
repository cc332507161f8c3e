"""Branch and bound that writes its proof: by counting where that is short, and else by reductions, LPs and
orbits.

It is the prover for covers, and also the search for those that are very symmetric.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.models import sparing_model
from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.errors import SolverError
from banditdim.instances.hits import Hits, block, covered, dense, is_sparse, loads, members, nonzeros
from banditdim.solver.backends.cores import proof_of_no_cover
from banditdim.solver.backends.highs import Program
from banditdim.solver.engines.cover.bounds import greedy
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.local_search import LocalSearch
from banditdim.solver.engines.cover.reductions import kernel
from banditdim.solver.engines.cover.routes import suits_cores
from banditdim.solver.proofs import Step
from banditdim.solver.search.budget import Budget, OutOfTime, Undecided
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.symmetry import symmetries
from banditdim.solver.verify.limits import STEP_LIMIT

_REWARD = 20


class CoverExists(SolverError):
    def __init__(self) -> None:
        super().__init__("A bound that a search reported is false: its proof ran into a smaller cover.")


@dataclass(frozen=True, eq=False)
class _Claim:
    """No `size` of these columns cover these rows. `patience` counts the levels left to look for symmetry."""

    rows: Ints
    columns: Ints
    size: int
    patience: int

    def without(self, places: Ints) -> "_Claim":
        return replace(self, columns=np.delete(self.columns, places))

    def taking(self, hits: Bools, places: Ints) -> "_Claim":
        return replace(
            self.without(places), rows=self.rows[~covered(hits, places)], size=self.size - len(places)
        )


def refute_cover(
    hits: Hits,
    size: int,
    budget: Budget,
    rows: Ints | None = None,
    prior: Sequence[int] | None = None,
    spare: int = 0,
) -> Step | None:
    """Any `size` columns miss rows whose `prior` is over `spare`. `rows` are the numbers that they have in
    the proof.
    """
    prover = _Prover(hits, np.arange(hits.shape[0]) if rows is None else rows, prior, spare, budget)
    count, width = hits.shape
    return trampoline(
        prover.refute(_Claim(np.arange(count), np.arange(width), size, budget.strategy.symmetry_patience))
    )


class _Prover:
    def __init__(
        self, hits: Bools, names: Ints, prior: Sequence[int] | None, spare: int, budget: Budget
    ) -> None:
        self._hits, self._names, self._spare, self._budget = hits, names, spare, budget
        self._prior = None if prior is None or max(prior) == 1 else np.array(prior, object)
        self._solved: dict[tuple[bytes, bytes], tuple[int, Step | None]] = {}
        self._relaxed: tuple[Ints, Ints, Program] | None = None
        self._credit = dict.fromkeys(("counting", "reducing"), 5 * _REWARD)
        self._has_sought = np.zeros(hits.shape[0], bool)
        self._gains = np.zeros((2, 2, hits.shape[1]))
        """For leaving out and for taking each column: the LP's rises for a unit of change, and
        their number.
        """

    def refute(self, claim: _Claim, is_reduced: bool = False) -> Recursion[Step | None]:
        self._budget.check()
        hits, strategy = block(self._hits, claim.rows, claim.columns), self._budget.strategy
        narrowest = hits.sum(axis=1).min(initial=2)
        if claim.size < 0 or not (self._spare or narrowest):
            return None
        if not is_reduced and (self._is_worth("counting") or not min(hits.shape) or claim.size < 2):
            with suppress(Undecided):
                step = self._counted(claim, hits, strategy.counted_nodes * (1 + nonzeros(hits) / 1000))
                self._credit["counting"] += _REWARD
                return step
        if not is_reduced and not self._spare and (narrowest == 1 or self._is_worth("reducing")):
            step = yield from self._reduced(claim, hits)
            return step
        amounts, duals, value = self._relaxation(claim)
        if value == math.inf:  # The rows that no column hits are more than can be spared.
            return None
        weights, dropped = self._weights(claim, hits, duals)
        arguments = {
            "rows": self._names[claim.rows[weights > 0]].tolist(),
            "weights": weights[weights > 0].tolist(),
        }
        if dropped is None:
            return Step("weights", arguments)
        if claim.size <= strategy.counted_size and 3 * value < 2 * (claim.size + 1):  # The LP is no help.
            with suppress(Undecided):
                return self._counted(claim, hits, STEP_LIMIT // 2)
        if len(dropped) * 20 > len(claim.columns):
            rest = yield self.refute(replace(claim, columns=np.setdiff1d(claim.columns, dropped, True)))
            return Step("weights", arguments | {"drop": dropped.tolist()}, [rest])
        if len(taken := np.flatnonzero(amounts > 0.5)) <= claim.size and covered(hits, taken).all():
            raise CoverExists
        if self._suits_cores(claim, hits, value):
            with suppress(Undecided):
                return self._by_cores(claim, hits)
        if is_sparse(hits):  # Branching on so large a cover would never end.
            raise OutOfTime
        step = yield from self._branched(claim, hits, amounts, value)
        return step

    def _is_worth(self, method: str) -> bool:
        """A method that has not helped for some time is tried at only one node in ten."""
        self._credit[method] += 1 - _REWARD * (is_due := self._credit[method] >= 0) // 2
        return is_due

    def _counted(self, claim: _Claim, hits: Bools, nodes: float) -> Step | None:
        if is_sparse(hits) and claim.size > self._budget.strategy.counted_size:
            raise Undecided
        branching = Branching(dense(hits), None if self._prior is None else self._prior[claim.rows].tolist())
        path = branching.trace(claim.size, int(nodes), self._spare, self._budget)
        if path is None:
            raise CoverExists
        # Backwards, each node's children are known before it, in reverse.
        below: list[list[tuple[int, Step | None]]] = [
            [] for _ in range(min(claim.size, len(claim.columns)) + 2)
        ]

        def step_at(depth: int) -> Step | None:
            children, below[depth] = below[depth][::-1], []
            return (
                Step("count", {"columns": [c for c, _ in children]}, [s for _, s in children])
                if children
                else None
            )

        for depth, column in zip(path[::-1, 0].tolist(), claim.columns[path[::-1, 1]].tolist(), strict=True):
            below[depth].append((column, step_at(depth + 1)))
        return step_at(0)

    def _suits_cores(self, claim: _Claim, hits: Bools, value: float) -> bool:
        """They are sought once for a row, since what fails on the whole fails on most of its branches."""
        if self._spare or self._has_sought[claim.rows].any():
            return False
        self._has_sought[claim.rows], strategy = True, self._budget.strategy
        return suits_cores(hits, math.ceil(claim.size + 1 - value), strategy)

    def _by_cores(self, claim: _Claim, hits: Bools) -> Step:
        rows, budget = [(claim.columns[row] + 1).tolist() for row in members(hits)], self._budget
        found = proof_of_no_cover(
            rows, self._hits.shape[1], claim.size, budget.strategy.proof_conflicts, budget
        )
        if found is None:
            raise CoverExists
        return Step("cores", {"cores": found.cores, "clauses": found.clauses})

    def _reduced(self, claim: _Claim, hits: Bools) -> Recursion[Step | None]:
        reduced, names = kernel(hits, self._budget), self._names[claim.rows]
        size = claim.size - len(reduced.forced)
        self._credit["reducing"] += _REWARD * (
            10 * len(reduced.moves) > sum(hits.shape) or len(reduced.blocks) > 1
        )
        parts = [
            _Claim(claim.rows[b.rows], claim.columns[b.columns], size, claim.patience) for b in reduced.blocks
        ]
        if size < 0:
            step = None
        elif not parts:
            raise CoverExists
        elif len(parts) == 1:
            step = yield self.refute(parts[0], is_reduced=True)
        else:
            step = yield from self._split(parts, size)
        moves = reduced.told(names, claim.columns)
        return Step("reduce", {"moves": moves}, [step]) if moves else step

    def _split(self, parts: list[_Claim], size: int) -> Recursion[Step]:
        """The smaller parts are solved, and the largest has to make up the rest."""
        sizes, cases = list[int](), []
        for part in parts[:-1]:
            least, step = self._least(part)
            sizes.append(least)
            cases.append(step)
        sizes.append(max(0, size + 1 - sum(sizes)))
        cases.append((yield self.refute(replace(parts[-1], size=sizes[-1] - 1), is_reduced=True)))
        return Step(
            "split", {"groups": [self._names[part.rows].tolist() for part in parts], "sizes": sizes}, cases
        )

    def _least(self, part: _Claim) -> tuple[int, Step | None]:
        """The size of a part's least cover, and its proof. Equal parts share it."""
        if (key := (part.rows.tobytes(), part.columns.tobytes())) not in self._solved:
            hits = block(self._hits, part.rows, part.columns)
            walk = LocalSearch(hits, greedy(hits, self._budget))
            walk.run(300 * nonzeros(hits), 0, self._budget)
            for size in range(walk.size, 0, -1):
                with suppress(CoverExists):
                    self._solved[key] = size, trampoline(self.refute(replace(part, size=size - 1)))
                    break
        return self._solved[key]

    def _relaxation(self, claim: _Claim) -> tuple[Floats, Floats, float]:
        """One LP serves many nodes, from its last basis, until it is far too large or lacks a part of the
        claim.
        """
        if self._relaxed is not None:
            rows, columns, program = self._relaxed
            has_rows, has_columns = _among(rows, claim.rows), _among(columns, claim.columns)
        if (
            self._relaxed is None
            or (has_rows.sum(), has_columns.sum()) != (len(claim.rows), len(claim.columns))
            or (3 * len(claim.rows) < 2 * len(rows))
        ):
            rows, columns = claim.rows, claim.columns
            has_rows, has_columns = np.ones(len(rows), bool), np.ones(len(columns), bool)
            costs = np.ones(len(rows)) if self._prior is None else self._prior[rows]
            shares = (
                np.array(np.minimum(costs, 10**6 * self._spare) / self._spare, float) if self._spare else None
            )
            program = Program(sparing_model(self._hits[rows][:, columns], shares))
            self._relaxed = rows, columns, program
        program.set_bounds(np.zeros(len(columns)), np.where(has_columns, np.inf, 0))
        program.set_least(has_rows.astype(float))
        solution = program.solve(self._budget, enough=claim.size + 0.02)
        if solution.values is None or solution.duals is None:
            return np.zeros(len(claim.columns)), np.zeros(len(claim.rows)), math.inf
        return (
            solution.values[: len(columns)][has_columns],
            solution.duals[: len(rows)][has_rows],
            solution.bound,
        )

    def _weights(self, claim: _Claim, hits: Bools, duals: Floats) -> tuple[Ints, Ints | None]:
        """Short whole weights that show the claim, with None; or weights, with the columns that they rule
        out.
        """
        for grid in (12, 1000, 10**7) if duals.sum() > claim.size else (1000,):
            weights = np.rint(duals.clip(0, 100) * grid).astype(np.int64)
            own, needed = loads(weights, hits), Fraction(int(weights.sum()))
            if self._spare:
                priors = [1] * len(weights) if self._prior is None else self._prior[claim.rows]
                needed -= self._spare * max(map(Fraction, weights.tolist(), priors))
            best = np.sort(own)[::-1][: claim.size].tolist()
            if sum(best) < needed:
                return weights // np.gcd.reduce(weights), None
        return weights, claim.columns[own < math.ceil(needed) - sum(best[: claim.size - 1])]

    def _branched(self, claim: _Claim, hits: Bools, amounts: Floats, value: float) -> Recursion[Step]:
        arguments: dict[str, object] = {}
        if claim.patience:
            kinds = (
                0
                if self._prior is None
                else np.unique(self._prior[claim.rows], return_inverse=True)[1][:, None]
            )
            group = symmetries(hits * (1 + kinds), self._budget)
            claim = replace(
                claim, patience=self._budget.strategy.symmetry_patience if group else claim.patience - 1
            )
            arguments = {"symmetries": group.cycles(claim.columns)} if group else {}
        if arguments:
            place = int((np.bincount(group.orbits)[group.orbits] * hits.sum(axis=0)).argmax())
            taken, out = np.array([place]), np.flatnonzero(group.orbits == place)
            if 2 * claim.size > len(claim.columns):  # The few columns that are left out tell more.
                taken, out, arguments = out, taken, arguments | {"is_left_out": True}
        else:
            taken = out = np.array([place := self._most_telling(claim, hits, amounts, value)])
        cases = [(yield self.refute(claim.taking(hits, taken))), (yield self.refute(claim.without(out)))]
        return Step("branch", {"column": int(claim.columns[place])} | arguments, cases)

    def _most_telling(self, claim: _Claim, hits: Bools, amounts: Floats, value: float) -> int:
        """Pseudo-costs: the LP's rise on each side is foreseen from earlier ones, once there have
        been some.
        """
        changes, degrees = np.array([amounts, 1 - amounts]).clip(1e-3), hits.sum(axis=0)
        rises, times = self._gains[:, :, claim.columns]
        usual = (self._gains[0].sum(axis=1, keepdims=True) + 0.1) / (
            self._gains[1].sum(axis=1, keepdims=True) + 1
        )
        foreseen = np.where(times > 0, rises / times.clip(1), usual * degrees / degrees.mean()) * changes
        scores = foreseen.clip(1e-3).prod(axis=0)
        tried = (-scores).argsort(kind="stable")[: self._budget.strategy.strong_branches]
        for place in tried[times[0, tried] < 2].reshape(-1, 1):
            children = claim.without(place), claim.taking(hits, place)
            found = [self._relaxation(child)[2] + claim.size - child.size - value for child in children]
            rise = np.clip(found, 0, max(claim.size - value, 0.1))
            self._gains[:, :, claim.columns[place[0]]] += [rise / changes[:, place[0]].clip(0.05), [1, 1]]
            scores[place] = rise.clip(1e-3).prod()
        return int(tried[scores[tried].argmax()] if len(tried) else scores.argmax())


def _among(ordered: Ints, some: Ints) -> Bools:
    marks = np.zeros(max(ordered.max(initial=0), some.max(initial=0)) + 1, bool)
    marks[some] = True
    return marks[ordered]
