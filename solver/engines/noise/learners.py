"""A learner of bounded width, from a rule that picks arms.

Going forward, the rule is followed on the states that have most at stake, and the others join those. Going
back, each draw is sent on to whichever later node, or answer, serves it best. That is a point-based backup,
as in J. Pineau, G. Gordon and S. Thrun, "Point-Based Value Iteration", IJCAI 2003. It mends what the bound on
the width cut off, and stops the learner wherever more pulls gain nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.solver.engines.noise.lattices import RULED_OUT, Lattice, RoughGame
from banditdim.solver.engines.noise.values import keys_of
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.search.budget import Budget

Rule: TypeAlias = Callable[[Ints, Floats, int], Ints]
"""The arm to pull in each state, from the states, their masses and the pulls left.

A state's *mass* on a row is the chance that this row is true and the learner comes to that state.
"""

_LEAST_WEIGHT = 1e-9
"""So that a learner also serves the rows that the prior leaves out, where that costs nothing."""

_HANDICAP = 1 + 1e-11
"""An answer is preferred to pulls that gain only a rounding error."""


@dataclass(frozen=True, eq=False)
class Learner:
    """A node is an arm, and where each of the two draws leads: to an answer, or a node of the next layer.

    The numbers below `arms` are the answers, and the nodes come after them. So it is with the `start`.
    """

    arms: int
    start: int
    layers: list[Ints]
    losses: Floats
    """On each row."""

    @property
    def size(self) -> int:
        return sum(map(len, self.layers))

    def as_tree(self) -> Node:
        answers = [Node(arm) for arm in range(self.arms)]
        later = answers
        for layer in reversed(self.layers):
            later = answers + [
                pull(arm, {0: later[zero], 1: later[one]}) for arm, zero, one in layer.tolist()
            ]
        return later[self.start]


def most_informative(game: RoughGame) -> Rule:
    """The arm whose draw has the most mutual information with the row."""
    chances_of_one = game.chances[:, 1].T
    entropies = _entropy(chances_of_one)

    def rule(states: Ints, masses: Floats, left: int) -> Ints:
        posteriors = masses / masses.sum(axis=1, keepdims=True)
        information = _entropy(posteriors @ chances_of_one) - posteriors @ entropies
        return np.asarray(information.argmax(axis=1))

    return rule


def _entropy(chances: Floats) -> Floats:
    inside = chances.clip(1e-15, 1 - 1e-15)
    return np.asarray(-inside * np.log(inside) - (1 - inside) * np.log(1 - inside))


@dataclass(frozen=True, eq=False)
class _Pulls:
    """One layer of the way forward."""

    arms: Ints
    masses_after: Floats
    """For each state, draw and row."""


def learner_by(
    rule: Rule, game: RoughGame, lattice: Lattice, prior: Floats, pulls: int, width: int, budget: Budget
) -> Learner:
    masses = np.maximum(prior, _LEAST_WEIGHT)
    forward = _forward(rule, game, lattice, masses, pulls, width, budget)
    answers = game.losses.T
    counts_pulls = game.exact.counts_pulls

    def best_options(masses: Floats, node_losses: Floats, left: int) -> tuple[Ints, Floats]:
        """Among the answers and the nodes: the best for each of the masses, and its losses."""
        answer_losses = answers * (left + 1 if counts_pulls else 1)
        picks = (masses @ np.vstack([answer_losses, node_losses * _HANDICAP]).T).argmin(axis=-1)
        return picks, np.vstack([answer_losses, node_losses])

    layers = []
    node_losses = answers[:0]
    for made, layer in reversed(list(enumerate(forward, 1))):
        budget.check()
        picks, option_losses = best_options(layer.masses_after, node_losses, pulls - made)
        nodes = np.column_stack([layer.arms, picks]).astype(np.int32)
        nodes = nodes[np.unique(keys_of(nodes), return_index=True)[1]]
        node_losses = (game.chances[nodes[:, 0]] * option_losses[nodes[:, 1:]]).sum(axis=1)
        if counts_pulls:
            node_losses += answers[nodes[:, 0]]
        layers.append(nodes)
    start, option_losses = best_options(masses, node_losses, pulls)
    return _reachable(Learner(len(answers), int(start), layers[::-1], option_losses[start]))


def _forward(
    rule: Rule, game: RoughGame, lattice: Lattice, prior: Floats, pulls: int, width: int, budget: Budget
) -> list[_Pulls]:
    rows = len(prior)
    states: Ints = np.zeros((1, rows), np.int64)
    masses = prior[None]
    layers: list[_Pulls] = []
    while len(layers) < pulls and len(states) > 0:
        budget.check()
        arms = rule(states, masses, pulls - len(layers))
        masses_after = masses[:, None] * game.chances[arms]
        layers.append(_Pulls(arms, masses_after))

        after = lattice.moved(states[:, None], lattice.nearest[arms])[0].reshape(-1, rows)
        _, firsts, places = np.unique(keys_of(after), return_index=True, return_inverse=True)
        states = after[firsts]
        masses = np.zeros(states.shape)
        np.add.at(masses, places, masses_after.reshape(-1, rows))

        stakes = (masses @ game.losses).min(axis=1)
        stakes[(states != RULED_OUT).sum(axis=1) < 2] = 0
        open_states = np.argsort(-stakes, kind="stable")[: np.count_nonzero(stakes)]
        states = states[open_states[:width]]
        masses = _narrowed(masses[open_states], width)
    return layers


def _narrowed(masses: Floats, width: int) -> Floats:
    """Each state past the width joins the one whose posterior is nearest, by Hellinger's distance."""
    kept = masses[:width].copy()
    if len(masses) > width:
        roots = np.sqrt(masses / masses.sum(axis=1, keepdims=True))
        np.add.at(kept, (roots[width:] @ roots[:width].T).argmax(axis=1), masses[width:])
    return kept


def _reachable(learner: Learner) -> Learner:
    """Without the nodes to which nothing leads."""
    arms = learner.arms
    start = np.array([learner.start])
    layers = []
    leads = start
    for layer in learner.layers:
        is_a_node = leads >= arms
        if not is_a_node.any():
            break
        used, places = np.unique(leads[is_a_node], return_inverse=True)
        leads[is_a_node] = arms + places
        layers.append(layer[used - arms])
        leads = layers[-1][:, 1:]
    return Learner(arms, int(start[0]), layers, learner.losses)
