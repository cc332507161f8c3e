"""The learner for a task that is not a row of the table."""

import numpy as np

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.wording import counted
from banditdim.solver.engines.portfolio.adaptive import AdaptivePortfolio, Units
from banditdim.solver.learners.plans import Guarantee, Plan, Policy, Pull, Rng, Setting


def adaptive_portfolio(setting: Setting) -> Plan:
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
    units = Units(table)
    with setting.time_to_solve() as budget:
        rule = AdaptivePortfolio.trained(units.rewards, np.ones(len(table.tasks)), pulls, budget)

    def policy(_: Rng) -> Policy:
        seen: dict[int, float] = {}
        while len(seen) < pulls:
            rewards = np.array([units.of_reward(reward) for reward in seen.values()])
            arm = rule.next(list(seen), rewards)
            reply = yield Pull(arm)
            seen[arm] = reply.mean
        return max(seen, key=lambda arm: seen[arm])

    how = "one at a time"
    if rule.fixed:
        how = "as the greedy portfolio does, since adapting did worse on the table"
    text = f"tries {counted(pulls, 'different arm')}, {how}, and names the best; its regret has no bound"
    return Plan(policy, lambda: Guarantee(text, pulls))
