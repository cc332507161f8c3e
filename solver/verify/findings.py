"""Checking that a hunt's counterexample breaks its claim. That a claim holds rests on the enumeration."""

from banditdim.instances.function_class import FunctionClass
from banditdim.solver.conjecture.claim import Conjecture, Standing
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.verify.definitions import Evidence, number, numbers_in
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.measures import CHECKS
from banditdim.solver.verify.results import Check


def check_finding(document: Evidence, table: FunctionClass) -> Check:
    if document["verdict"] != "refuted":
        return Check(
            "claim",
            unchecked=("lower", "upper"),
            outcome="the verdict rests on search, and could not be checked",
        )
    given = {name: number(value) for name, value in document["range"]["parameters"].items()}
    claim, entries = Conjecture(document["claim"], CHECKS, given), document["results"]
    require(
        all(value == given[name] for entry in entries for name, value in numbers_in(entry).items())
        and all(entry["parameters"].get("reference", "uniform") == "uniform" for entry in entries),
        "a result has other parameters than the claim",
    )
    require(
        document["functions"] == len(table.functions), "the counterexample has another number of functions"
    )
    sizes = {"functions": len(table.functions), "arms": len(table.arms)}
    values = {name: Real.of(given[name]) for name in given.keys() - CHECKS.keys()}
    values |= {name: Real.of(size) for name, size in sizes.items()}
    values |= {entry["measure"]: Real.of(number(entry["lower"]), number(entry["upper"])) for entry in entries}
    require(claim.judge(values)[0] is Standing.BROKEN, "these values do not break the claim")
    return Check("claim", claim=claim.text, outcome="broken by these values")
