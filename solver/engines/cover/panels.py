"""A cover whose rows are too many to list: groups of a table's rows, which a panel of arms has to split.

Any of the groups give a lower bound. So the hardest are listed first. Each time that their cover gets smaller
than the best panel, it is either a panel too, or the groups that it misses join the list.
"""

import itertools
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from banditdim.formulations.identification import Groups, padded
from banditdim.formulations.problems import PartialCover
from banditdim.instances.arrays import Ints
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.engines.cover.partial_cover import PartialCoverAnswer, search_partial_cover
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.search.anytime import Search, mapped
from banditdim.solver.search.budget import Budget
from banditdim.solver.symmetry import PermutationGroup, RowOrbits


@dataclass(frozen=True, eq=False)
class PanelAnswer:
    """Arms that cost `upper`. No cheaper ones than `lower` split the `groups`.

    Without those, counting shows the lower bound. If there are none, a clique does.
    """

    columns: tuple[int, ...]
    lower: int
    upper: int
    groups: Ints | None = None


def search_panel(
    groups: Groups,
    costs: tuple[int, ...] | None,
    budget: Budget,
    hints: Sequence[Sequence[int]] = (),
    known_lower: int = 0,
    is_quick: bool = False,
) -> Search[PanelAnswer]:
    """Without `costs`, each arm costs 1. If it `is_quick`, the search ends with a greedy panel."""
    search = _PanelSearch(groups, costs, budget)
    yield search.best
    if len(groups.unsettled((), 1)) == 0:
        yield PanelAnswer((), 0, 0)
        return
    fewest = max(1, groups.fewest_by_counting())
    search.best = replace(search.best, lower=fewest if costs is None else min(costs))
    yield search.best
    search.offer_completed(())
    yield search.best
    if is_quick:
        return
    for hint in hints:
        if search.cost_of(hint) < search.best.upper:
            search.offer_completed(hint)
    if costs is None and search.is_large and (fewest := groups.fewest_by_a_clique()) > search.best.lower:
        search.best = replace(search.best, lower=fewest, groups=padded([]))
        yield search.best
    yield from search.run(known_lower)


class _PanelSearch:
    def __init__(self, groups: Groups, costs: tuple[int, ...] | None, budget: Budget) -> None:
        self._groups = groups
        self._costs = costs
        self._budget = budget
        self._strategy = budget.strategy
        self._sample_size = max(100, budget.strategy.sampled_cells // groups.width)
        self._listed: dict[bytes, Sequence[int]] = {}
        """A group for each set of splitting arms, which is its key."""
        arms = tuple(range(groups.width))
        self.best = PanelAnswer(arms, 0, self.cost_of(arms))

    @property
    def is_large(self) -> bool:
        """Whether it would take too long to compare all pairs on all arms."""
        return self._groups.count**2 * self._groups.width > self._strategy.compared_cells

    def cost_of(self, arms: Sequence[int]) -> int:
        return len(arms) if self._costs is None else sum(self._costs[arm] for arm in arms)

    def offer_completed(self, arms: Sequence[int]) -> None:
        """Add the arm that splits the most for its cost, until all is split.

        Then drop those that are not needed.
        """
        panel = list(arms)
        prices = np.ones(self._groups.width)
        if self._costs is not None:
            dearest = max(1, *self._costs)
            prices = np.array([cost / dearest for cost in self._costs]).clip(1e-200)
        while len(missed := self._groups.unsettled(panel, self._sample_size)) > 0:
            self._budget.check()
            panel.append(int((self._groups.hits(missed).sum(axis=0) / prices).argmax()))
        self._offer(panel)
        # On a large table each try takes long, and a greedy panel has few arms to spare.
        for arm in () if self.is_large else sorted(panel, key=lambda arm: -prices[arm]):
            if self._budget.is_over:
                return
            others = [other for other in panel if other != arm]
            if len(self._groups.unsettled(others, 1)) == 0:
                panel = others
                self._offer(panel)

    def _offer(self, panel: Sequence[int]) -> None:
        if self.cost_of(panel) < self.best.upper:
            self.best = replace(self.best, columns=tuple(sorted(panel)), upper=self.cost_of(panel))

    def run(self, known_lower: int) -> Search[PanelAnswer]:
        if not self.is_large:
            self._list_hardest_pairs()
        if not self._listed:
            self._list_around(self.best.columns)
        for turn in itertools.count():
            groups = padded(list(self._listed.values()))
            # Until the list is hard enough, each turn ends at a greedy cover. Now and then it gets a bound
            # too.
            wants_a_bound = turn.bit_count() == 1
            candidate = None
            with closing(self._covers(groups, known_lower, wants_a_bound)) as covers:
                for cover in covers:
                    if cover.lower > self.best.lower:
                        self.best = replace(self.best, lower=cover.lower, groups=groups)
                    if cover.upper < self.best.upper:
                        is_a_panel = len(self._groups.unsettled(cover.columns, 1)) == 0
                        candidate = None if is_a_panel else cover.columns
                        if is_a_panel:
                            self._offer(cover.columns)
                    yield self.best
                    if candidate is not None and not wants_a_bound:
                        break
            if candidate is not None:
                self._list_around(candidate)
                self.offer_completed(candidate)
                yield self.best
            elif not wants_a_bound:
                return

    def _covers(self, groups: Ints, known_lower: int, is_quick: bool) -> Search[PartialCoverAnswer]:
        hits = self._groups.hits(groups)
        if self._costs is not None:
            problem = PartialCover(hits, costs=self._costs)
            return search_partial_cover(problem, self._budget, hint=self.best.columns, is_quick=is_quick)
        covers = search_cover(
            Incidence(hits), self._budget, 0, self.best.columns, max(known_lower, self.best.lower), is_quick
        )
        return mapped(covers, lambda found: PartialCoverAnswer(found.columns, found.lower, found.upper))

    def _list_hardest_pairs(self) -> None:
        """Those that the fewest arms split.

        Equally hard ones go together, so that the list keeps the symmetries.
        """
        groups = self._groups
        blocks = [(pairs, hits.sum(axis=1)) for pairs, hits in groups.first_groups()]
        pairs = np.concatenate([pairs for pairs, _ in blocks])
        sizes = np.concatenate([sizes for _, sizes in blocks])
        most = self._strategy.first_groups
        if len(pairs) > most:
            is_hard = sizes <= np.partition(sizes, most)[most]
            pairs = pairs[is_hard][: self._room]
        self._list(pairs)

    @property
    def _room(self) -> int:
        return self._strategy.listed_group_cells // self._groups.width + 1

    def _list_around(self, arms: Sequence[int]) -> None:
        """The hardest groups that these arms miss, and some that only one of them splits."""
        if len(self._listed) > self._room:  # The bound so far keeps its own groups.
            hardest = sorted(self._listed, key=lambda key: int.from_bytes(key).bit_count())[: self._room // 2]
            self._listed = {key: self._listed[key] for key in hardest}
        most = self._strategy.groups_in_a_turn
        found = [self._hardest_missed(arms, most)]
        if len(found[0]) < most:
            for arm in arms:
                found.append(
                    self._hardest_missed([other for other in arms if other != arm], 1 + most // len(arms))
                )
        for groups in found:
            self._list_with_images(groups)

    def _hardest_missed(self, arms: Sequence[int], most: int) -> Ints:
        self._budget.check()
        missed = self._groups.unsettled(arms, min(self._sample_size, 20 * most))
        hardest_first = self._groups.hits(missed).sum(axis=1).argsort(kind="stable")
        return np.asarray(missed[hardest_first[:most]])

    @cached_property
    def _on_rows(self) -> PermutationGroup:
        return RowOrbits(self._groups.colours, self._budget).on_rows

    def _list_with_images(self, groups: Ints) -> None:
        """A symmetry maps a group to one that is as hard. With whole orbits, the cover is symmetric too."""
        new = self._list(groups)
        while self._on_rows and len(new) > 0 and len(self._listed) < self._room // 2:
            new = self._list(self._on_rows.generators[:, new].reshape(-1, new.shape[1]))

    def _list(self, groups: Ints) -> Ints:
        """Return those whose arms are new."""
        self._budget.check()
        is_new = np.zeros(len(groups), bool)
        for place, (group, arms) in enumerate(
            zip(groups.tolist(), np.packbits(self._groups.hits(groups), axis=1), strict=True)
        ):
            is_new[place] = self._listed.setdefault(arms.tobytes(), group) is group
        return groups[is_new]
