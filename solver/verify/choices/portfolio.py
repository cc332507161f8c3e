"""The chosen arms: their figures, that they meet the conditions, and the bounds on what any arms can do."""

import math
from fractions import Fraction

from banditdim.instances.errors import InputError
from banditdim.instances.wording import counted, listed
from banditdim.solver.documents.choices import CURVE_PULLS, Conditions, Least, Objective, Score
from banditdim.solver.documents.kinds import Choice
from banditdim.solver.documents.results import Side
from banditdim.solver.figures import figure, interval
from banditdim.solver.verify.choices.held_out import check_held_out
from banditdim.solver.verify.choices.scoring import Outcome, Scorer, Value, amounts_for, check_figure, stated
from banditdim.solver.verify.faults import Rejected, given, require
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.verdict import Check
from banditdim.solver.verify.witnesses.covers import listed_shares


def check_choice(choice: Choice, table: Table) -> list[Check]:
    try:
        not_checked = _check_figures(choice, Scorer(table, choice.conditions))
        _check_question(choice)
        return _check_optima(choice, not_checked)
    except (Rejected, InputError) as fault:  # The latter, if the table is too large to hold in full.
        return [Check("choose", fault=str(fault))]


def _check_figures(choice: Choice, scorer: Scorer) -> tuple[str, ...]:
    """All that can be worked out from the arms that are named. Give what cannot."""
    single_best = choice.mean_single_best or choice.single_best
    single_best_regret = scorer.mean_regret_of_all(scorer.outcomes(single_best.arms, scorer.tasks))
    baselines = (choice.greedy, choice.single_best, choice.mean_greedy, choice.mean_single_best)
    for score in (choice, *baselines):
        if score is not None:
            _check_score(scorer, choice.conditions, score, single_best_regret)

    outcomes = scorer.outcomes(choice.arms, scorer.tasks)
    check_figure("virtual_best", choice.virtual_best, scorer.virtual_best(outcomes))
    _check_tasks(choice, scorer, outcomes)
    _check_conditions(choice, scorer, outcomes)
    _check_order(choice, scorer)

    not_checked = ["that the baselines' arms are those that their methods give"]
    if choice.cost is not None and choice.conditions.costs is None:
        not_checked.append("the costs, as the document does not give each arm's")
    if choice.in_every_optimum:
        not_checked.append(f"that every optimum has [{listed(choice.in_every_optimum)}]")
    if len(choice.order or ()) > CURVE_PULLS:
        not_checked.append(f"the regrets in the order, after its first {CURVE_PULLS} arms")
    if choice.held_out is not None:
        not_checked += check_held_out(choice.held_out, scorer)
    return tuple(not_checked)


def _check_score(scorer: Scorer, conditions: Conditions, score: Score, single_best_regret: Value) -> None:
    table = scorer.table
    require(score.size == len(table.columns_named(score.arms)), "a size is not that of its arms")
    if conditions.costs is not None:
        cost_of = amounts_for(table.arms, conditions.costs, "costs")
        require(score.cost == sum(cost_of[arm] for arm in score.arms), "a cost is not that of its arms")
    outcomes = scorer.outcomes(score.arms, scorer.tasks)
    scorer.check_counts(score, outcomes)
    scorer.check_regrets(score, outcomes)
    scorer.check_score(score, outcomes, single_best_regret)


def _check_tasks(choice: Choice, scorer: Scorer, outcomes: list[Outcome]) -> None:
    """Each task's own line, and the tasks that are let go."""
    names = scorer.table.tasks
    if tuple(served.function for served in choice.tasks) != names:
        raise Rejected('"tasks" does not list the functions of the table, in their order')
    for served, outcome in zip(choice.tasks, outcomes, strict=True):
        by_its_arm: Value = math.inf
        if served.arm is not None and served.arm in choice.arms:
            by_its_arm = scorer.outcomes([served.arm], [outcome.task])[0].regret
        require(stated(served.regret) == by_its_arm == outcome.regret, "a task is served otherwise")

    if scorer.has_tolerance:
        let_go = [each for each in outcomes if not scorer.is_covered(each)]
    else:
        worst = scorer.worst_regret(outcomes)
        let_go = [each for each in outcomes if each.regret > worst]
    require(choice.let_go == tuple(names[each.task] for each in let_go), "other tasks are let go")


def _check_conditions(choice: Choice, scorer: Scorer, outcomes: list[Outcome]) -> None:
    if choice.conditions.size is None:
        is_met = sum(scorer.is_covered(each) for each in outcomes) >= scorer.needed(len(outcomes))
    else:
        is_met = len(choice.arms) == choice.conditions.size
    has_kept_arms = set(choice.conditions.keep) <= set(choice.arms)
    require(is_met and has_kept_arms, "the arms do not meet the conditions")
    require(
        {*choice.in_every_optimum, *choice.undecided} <= set(choice.arms),
        "an arm that every optimum has, or may have, is not chosen",
    )


def _check_order(choice: Choice, scorer: Scorer) -> None:
    if choice.order is None:
        return
    arms = [tried.arm for tried in choice.order]
    require(sorted(arms) == sorted(choice.arms), "the order is of other arms")
    for pulls, tried in enumerate(choice.order[:CURVE_PULLS], 1):
        outcomes = scorer.outcomes(arms[:pulls], scorer.tasks)
        check_figure("mean_regret", tried.mean_regret, scorer.mean_regret(outcomes))


def _check_question(choice: Choice) -> None:
    """The objective has to be one that the conditions leave open, and only an objective has bounds."""
    conditions = choice.conditions
    fitting: tuple[Objective | None, ...]
    if conditions.size is not None and conditions.epsilon is not None:
        fitting = (Objective.UNCOVERED,)
    elif conditions.size is not None:
        fitting = (Objective.WORST, Objective.MEAN, None)
    elif conditions.costs is not None:
        fitting = (Objective.COST,)
    else:
        fitting = (Objective.SIZE, Objective.COST)  # The first release did not write the costs.
    require(choice.objective in fitting, "the objective does not fit the conditions")
    if choice.objective is None:
        claims = (choice.status, choice.lower, choice.upper, choice.tie_break, choice.held_out)
        claims_nothing = all(claim is None for claim in claims) and not choice.in_every_optimum
        require(claims_nothing, "an optimum is claimed, but there is no objective")


def _check_optima(choice: Choice, not_checked: tuple[str, ...]) -> list[Check]:
    conditions = _in_words(choice.conditions)
    if choice.objective is None:
        claim = f"[{listed(choice.arms)}], at {conditions}"
        outcome = "the figures of the given arms checked; no optimum is claimed"
        return [Check("choose", claim=claim, outcome=outcome, not_checked=not_checked)]

    least = Least(
        objective=choice.objective,
        status=given(choice.status, "status"),
        lower=given(choice.lower, "lower"),
        upper=choice.upper,
    )
    if choice.greedy is not None:
        require(
            least.lower <= _figure_of(choice.greedy, least.objective, len(choice.tasks)),
            "greedy beats the lower bound",
        )
    claim = f"least {least.objective} {_range_of(least)} at {conditions}; and the figures of the arms"
    checks = [Check("choose", unchecked=_unchecked(choice, least), claim=claim, not_checked=not_checked)]
    if choice.tie_break is not None:
        require(choice.tie_break.objective == "mean_regret", "the tie-break is not the mean regret")
        claim = f"least mean_regret {_range_of(choice.tie_break)} among the arms that do as well"
        checks.append(Check("choose, tie-break", unchecked=_unchecked(choice, choice.tie_break), claim=claim))
    return checks


def _figure_of(score: Score, objective: Objective, tasks: int) -> Value:
    if objective is Objective.UNCOVERED:
        return tasks - stated(score.covered)
    if objective is Objective.SIZE:
        return Fraction(score.size)
    return stated(getattr(score, objective))


def _unchecked(choice: Choice, least: Least) -> tuple[Side, ...]:
    """The chosen arms attain the upper bound. The lower rests on search, unless nothing could be less."""
    upper = stated(least.upper)
    require(
        upper == _figure_of(choice, least.objective, len(choice.tasks)),
        "the arms do not attain the upper bound",
    )
    status = "optimal" if least.lower == upper else "bounded"
    require(least.lower <= upper and least.status == status, "the status does not fit the bounds")
    unchecked: list[Side] = []
    least_possible = 1 if least.objective == "size" else 0
    if least.lower > least_possible:
        unchecked.append("lower")
    if least.objective == "cost" and choice.conditions.costs is None:
        unchecked.append("upper")
    return tuple(unchecked)


def _range_of(least: Least) -> str:
    if least.upper is None:
        return f"{figure(least.lower)} or more"
    return interval(least.lower, least.upper)


def _in_words(conditions: Conditions) -> str:
    terms = []
    if conditions.size is not None:
        terms.append(counted(conditions.size, "arm"))
    if conditions.epsilon is not None:
        terms.append(f"epsilon {figure(conditions.epsilon)}")
    if conditions.relative:
        terms.append(f"relative {figure(conditions.relative)}")
    if conditions.coverage < 1:
        terms.append(f"coverage {figure(conditions.coverage)}")
    if conditions.keep:
        terms.append(f"keeping [{listed(conditions.keep)}]")
    if conditions.costs is not None:
        terms.append(f"costs {listed_shares(conditions.costs)}")
    if conditions.weights is not None:
        terms.append(f"weights {listed_shares(conditions.weights)}")
    return ", ".join(terms)
