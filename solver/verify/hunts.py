"""Checking a hunt: that its counterexample breaks its claim, or that its best class has its value.

That a claim holds, and that no class is better, rest on the enumeration.
"""

from dataclasses import replace
from fractions import Fraction

from banditdim.instances.errors import InputError
from banditdim.instances.numbers import exact
from banditdim.instances.wording import counted, listed
from banditdim.solver.conjecture.claim import Conjecture, Standing
from banditdim.solver.conjecture.formula import LEVELS, OF_A_TABLE, Expression, Quantity, Vocabulary
from banditdim.solver.conjecture.question import Outlook, Question, proved_value
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.documents.kinds import Hunt
from banditdim.solver.documents.results import SIDES, AnyResult
from banditdim.solver.figures import figure, interval
from banditdim.solver.verify.context import Watch
from banditdim.solver.verify.faults import Rejected, given, require
from banditdim.solver.verify.measures import DEFINITIONS
from banditdim.solver.verify.results import check_result
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.verdict import Check


def check_hunt(hunt: Hunt, table: Table, watch: Watch) -> list[Check]:
    # A hunt takes no request for proofs. It has made those that its verdict needs.
    checks = [replace(check_result(result, table, watch), can_be_certified=False) for result in hunt.results]
    try:
        checks.append(_check_question(hunt, table))
    except (Rejected, InputError) as fault:  # The latter, if the question or a value cannot be read.
        checks.append(Check(_subject(hunt), fault=" ".join(str(fault).split()), claim=hunt.text))
    return checks


def _subject(hunt: Hunt) -> str:
    return "claim" if hunt.maximize is None else "best"


def taken_on_trust(hunt: Hunt) -> Check:
    """For a verdict that no class shows, and for a question that was a Python function."""
    outcome = f'the verdict "{hunt.verdict}" rests on search, and could not be checked'
    return Check(_subject(hunt), unchecked=SIDES, claim=hunt.text, outcome=outcome)


def _check_question(hunt: Hunt, table: Table) -> Check:
    _check_within_range(hunt, table)
    if hunt.verdict == "refuted":
        require(hunt.functions == table.count, "the counterexample has another number of functions")
    is_function = hunt.claim is not None and (hunt.claim.isidentifier() or hunt.claim == "<lambda>")
    if hunt.maximize is not None and hunt.maximize.endswith(OF_A_TABLE):
        return taken_on_trust(hunt)
    if hunt.maximize is None and (is_function or not hunt.results):
        return taken_on_trust(hunt)

    question = _question_of(hunt)
    constants = {"functions": Fraction(table.count), "arms": Fraction(table.width)}
    constants[LEVELS] = Fraction(len(set(table.ranks.max(axis=1).tolist())))
    constants |= hunt.range.parameters.numbers()
    values = {name: Real.of(value) for name, value in constants.items()}
    shown = {name: figure(value) for name, value in constants.items()}
    for quantity, result in _results_by_quantity(hunt, question):
        values[quantity.name] = Real.of(result.lower, result.upper)
        shown[quantity.name] = interval(result.lower, result.upper)
    outlook = question.outlook(values)

    substituted = f"{hunt.text}, with {', '.join(f'{name} {shown[name]}' for name in question.names)}"
    if hunt.maximize is None and hunt.verdict != "refuted":
        require(
            outlook.standing is not Standing.BROKEN or not outlook.counts,
            "the closest class breaks the claim",
        )
        return taken_on_trust(hunt)
    if not outlook.counts:
        raise Rejected("these values do not meet the conditions")
    return (
        _check_best(hunt, outlook, substituted)
        if hunt.maximize
        else _check_broken(hunt, outlook, substituted)
    )


def _question_of(hunt: Hunt) -> Question:
    takes = {name: definition.takes for name, definition in DEFINITIONS.items()}
    vocabulary = Vocabulary(takes, hunt.range.parameters.numbers())
    conditions = [Conjecture(text, vocabulary, "condition") for text in hunt.conditions]
    if hunt.maximize is not None:
        return Question(Expression(hunt.maximize, vocabulary), conditions, is_maximum=True)
    return Question(Conjecture(hunt.claim or "", vocabulary), conditions)


def _results_by_quantity(hunt: Hunt, question: Question) -> list[tuple[Quantity, AnyResult]]:
    """Where a measure stands several times, its results are in the order of the question."""
    quantities = sorted(question.quantities, key=lambda quantity: quantity.measure)
    results = sorted(hunt.results, key=lambda result: result.measure)
    if [result.measure for result in results] != [quantity.measure for quantity in quantities]:
        names = listed([quantity.name for quantity in question.quantities])
        raise Rejected(f"there is not one result for each measure of the claim: {names}")
    for quantity, result in zip(quantities, results, strict=True):
        numbers = hunt.range.parameters.numbers() | dict(quantity.own)
        has_its_numbers = result.parameters.numbers().items() <= numbers.items()
        prior = hunt.range.parameters.prior if DEFINITIONS[result.measure].may_take else None
        is_uniform = result.parameters.reference in (None, "uniform") and result.parameters.prior == prior
        require(has_its_numbers and is_uniform, "a result has other parameters than the claim")
    return list(zip(quantities, results, strict=True))


def _check_broken(hunt: Hunt, outlook: Outlook, substituted: str) -> Check:
    require(outlook.standing is Standing.BROKEN, "these values do not break the claim")
    not_checked = f"that the claim holds on all classes of up to {counted(hunt.settled, 'function')}"
    if hunt.smallest:
        not_checked = "that no counterexample has fewer functions"
    return Check("claim", outcome="broken by these values", claim=substituted, not_checked=(not_checked,))


def _check_best(hunt: Hunt, outlook: Outlook, substituted: str) -> Check:
    score = outlook.score
    stated = (hunt.best, hunt.is_best_exact)
    require(
        score is not None and stated == (proved_value(score), score.is_exact),
        "these values give another value",
    )
    outcome = (
        f"{'is' if hunt.is_best_exact else 'is at least'} {figure(given(hunt.best, 'best'))} on this class"
    )
    check = Check("best", outcome=outcome, claim=substituted, not_checked=("the other records",))
    if hunt.verdict != "optimal":
        return check
    outcome += '; the verdict "optimal" rests on search, and could not be checked'
    return replace(check, outcome=outcome, unchecked=("upper",))


def _check_within_range(hunt: Hunt, table: Table) -> None:
    allowed = {exact(value, "a value of the range") for value in hunt.range.values}
    has_its_values = all(table.reward(rank) in allowed for rank in table.all_ranks)
    has_its_size = table.width <= hunt.range.arms and table.count <= hunt.range.functions
    require(has_its_values and has_its_size, "the class is not within the range")
