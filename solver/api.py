"""The public names. `banditdim` re-exports them."""

from instances.errors import InputError, SolverError
from instances.function_class import FunctionClass
from instances.sources import load
from instances.writers import generate
from solver.batch.running import batch
from solver.decisions.choosing import choose
from solver.decisions.sweeping import sweep
from solver.learners.driving import learner
from solver.learners.simulation import simulate
from solver.measures.classical import (
    dec,
    disagreement,
    eluder,
    extended_teaching,
    littlestone,
    membership_queries,
    recursive_teaching,
    star,
    teaching,
    vc,
)
from solver.measures.core import (
    haystack,
    level_set_teaching,
    level_set_volume,
    maximin_volume,
    portfolio,
    zero_teaching,
)
from solver.measures.queries import (
    adaptive_level_set_teaching,
    covering_number,
    max_queries,
    query_complexity,
    randomized_level_set_teaching,
    randomized_query_complexity,
    randomized_zero_teaching,
    upper_haystack,
)
from solver.measures.several import compute
from solver.output.export import export
from solver.output.report import report
from solver.result import Result
from solver.verify.results import verify

__all__ = [
    "FunctionClass",
    "InputError",
    "Result",
    "SolverError",
    "adaptive_level_set_teaching",
    "batch",
    "choose",
    "compute",
    "covering_number",
    "dec",
    "disagreement",
    "eluder",
    "export",
    "extended_teaching",
    "generate",
    "haystack",
    "learner",
    "level_set_teaching",
    "level_set_volume",
    "littlestone",
    "load",
    "max_queries",
    "maximin_volume",
    "membership_queries",
    "portfolio",
    "query_complexity",
    "randomized_level_set_teaching",
    "randomized_query_complexity",
    "randomized_zero_teaching",
    "recursive_teaching",
    "report",
    "simulate",
    "star",
    "sweep",
    "teaching",
    "upper_haystack",
    "vc",
    "verify",
    "zero_teaching",
]
