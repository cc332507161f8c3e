"""The public names. `banditdim` re-exports them."""

from banditdim.instances.errors import InputError, SolverError
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.sources import load
from banditdim.instances.writers import generate
from banditdim.solver.batch.running import batch
from banditdim.solver.decisions.choosing import choose
from banditdim.solver.decisions.sweeping import sweep
from banditdim.solver.learners.driving import learner
from banditdim.solver.learners.simulation import simulate
from banditdim.solver.measures.classical import (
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
from banditdim.solver.measures.core import (
    haystack,
    level_set_teaching,
    level_set_volume,
    maximin_volume,
    portfolio,
    zero_teaching,
)
from banditdim.solver.measures.queries import (
    adaptive_level_set_teaching,
    covering_number,
    max_queries,
    query_complexity,
    randomized_level_set_teaching,
    randomized_query_complexity,
    randomized_zero_teaching,
    upper_haystack,
)
from banditdim.solver.measures.several import compute
from banditdim.solver.output.export import export
from banditdim.solver.output.report import report
from banditdim.solver.result import Result
from banditdim.solver.verify.documents import verify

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
