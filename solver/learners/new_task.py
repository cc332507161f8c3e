"""The learner for a task that is not a row of the table."""

import numpy as np

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.wording import counted
from banditdim.solver.engines.portfolio.adaptive import AdaptivePortfolio, Units
from banditdim.solver.learners.plans import Chance, Guarantee, Plan, Policy, Pull, Setting


def adaptive_portfolio(setting: Setting) -> Plan:
    table, pulls = setting.table, setting.pulls
    if pulls is None:
        raise InputError(
            "adaptive-portfolio needs the number of arms to try. Pass ", Option("pulls", "K"), "."
        )
    if pulls > len(table.arms):
        raise InputError(
            Option("pulls", pulls), f" is more than the table's {counted(len(table.arms), 'arm')}."
        )
    units = Units(table)
    with setting.solving() as budget:
        rule = AdaptivePortfolio.trained(units.rewards, np.ones(len(table.tasks)), pulls, budget)

    def policy(_: Chance) -> Policy:
        seen: dict[int, float] = {}
        while len(seen) < pulls:
            arm = rule.next([*seen], np.array([*map(units.of_reward, seen.values())]))
            seen[arm] = (yield Pull(arm)).mean
        return max(seen, key=seen.__getitem__)

    how = (
        "as the greedy portfolio does, since adapting did worse on the table"
        if rule.fixed
        else "one at a time"
    )
    text = f"tries {counted(pulls, 'different arm')}, {how}, and names the best; its regret has no bound"
    return Plan(policy, lambda: Guarantee(text, pulls))
