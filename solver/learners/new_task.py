"""The learner for a task that is not a row of the table."""

import math
from collections.abc import Mapping

import numpy as np

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.wording import counted
from banditdim.solver.learners.plans import Guarantee, Plan, Policy, Pull, Rng, Setting


def adaptive_portfolio(setting: Setting) -> Plan:
    from banditdim.solver.engines.new_task.known_tasks import known_tasks

    table = setting.table
    pulls = _checked_pulls(setting)
    known = known_tasks(table)

    def policy(_: Rng) -> Policy:
        seen: dict[int, float] = {}
        never_run: list[int] = []  # Only a simulation on a table with unknown cells has such arms.
        for _pull in range(pulls):
            (arm,) = known.rule.next({arm: known.scaled(reward) for arm, reward in seen.items()}, never_run)
            reply = yield Pull(arm)
            if math.isnan(reply.mean):
                never_run.append(arm)
            else:
                seen[arm] = reply.mean
        return best_so_far(seen)

    def best_so_far(seen: Mapping[int, float]) -> int:
        """If no run has finished, the best mean of the arms that have not failed."""
        finished = [arm for arm, reward in seen.items() if reward > -math.inf]
        if finished:
            return max(finished, key=seen.__getitem__)
        means = known.rule.means.copy()
        if len(seen) < len(means):
            means[list(seen)] = -math.inf
        return int(np.argmax(means))

    text = f"tries {counted(pulls, 'different arm')} in turn, and names the best; its regret has no bound"
    return Plan(
        policy,
        lambda: Guarantee(text, pulls),
        best_so_far=best_so_far,
        shown=lambda row: known.shown_on(int(table.first_tasks[row])),
    )


def _checked_pulls(setting: Setting) -> int:
    table = setting.table
    pulls = setting.pulls
    if pulls is None:
        raise InputError(
            "adaptive-portfolio needs the number of arms to try. Pass ", Option("pulls", "K"), "."
        )
    if pulls > len(table.arms):
        raise InputError(
            Option("pulls", pulls), f" is more than the table's {counted(len(table.arms), 'arm')}."
        )
    if table.options.normalize and (setting.noise is not None or table.has_labels):
        raise InputError(
            "adaptive-portfolio sees the rewards before ",
            Option("normalize"),
            ", so it then takes neither noise nor labels. Leave one of them out.",
        )
    return pulls
