"""A first learner for a table on which no sure answer is always good: it pulls all that tells, then draws."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from banditdim.formulations.learners import RandomAnswer
from banditdim.formulations.problems import Decision, Goal
from banditdim.solver.engines.game.column_generation import Draws
from banditdim.solver.engines.tree.builder import Builder
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.recursion import Recursion, trampoline


def answering_at_random(sure: Decision, answers: Sequence[RandomAnswer], budget: Budget) -> Draws[Node]:
    """Each of the `answers` gets an arm of its own making, which is good for its rows alone.

    A tree that names good arms then leads each group to its own leaf. One number, drawn evenly from 0 to 1,
    picks the real arm in all those leaves at once. So the trees are no more than the arms of the answers.
    """
    count, width = sure.good.shape
    good = np.hstack([sure.good, np.zeros((count, len(answers)), bool)])
    for place, answer in enumerate(answers):
        good[answer.rows, width + place] = True
    tree = Builder(Decision(Goal.NAME, sure.replies, good, shows_rewards=False), budget).greedy()

    unit = math.lcm(*(sum(answer.arms.values()) for answer in answers))
    ends_of_arms = []
    for answer in answers:
        factor = unit // sum(answer.arms.values())
        ends_of_arms.append([end * factor for end in accumulate(answer.arms.values())])

    def with_real_arms(node: Node, drawn: int) -> Recursion[Node]:
        if node.depth > 0:
            children = {}
            for reply, child in node.children.items():
                children[reply] = yield with_real_arms(child, drawn)
            return pull(node.choice, children)
        if node.choice < width:
            return node
        place = node.choice - width
        return Node(list(answers[place].arms)[bisect_right(ends_of_arms[place], drawn)])

    cuts = sorted({0, *(end for ends in ends_of_arms for end in ends)})
    return tuple((trampoline(with_real_arms(tree, start)), end - start) for start, end in pairwise(cuts))
