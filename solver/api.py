"""The public names. `banditdim` re-exports them."""

import inspect

from banditdim.instances.errors import InputError, SolverError
from banditdim.instances.function_class import FunctionClass, load
from banditdim.instances.writers import generate
from banditdim.solver import docstrings
from banditdim.solver.batch.batch import BatchSummary, batch
from banditdim.solver.decisions.choose import choose
from banditdim.solver.decisions.results import Choice, Sweep
from banditdim.solver.decisions.suggest import Suggestion, suggest
from banditdim.solver.decisions.sweep import sweep
from banditdim.solver.hunting.finding import Finding
from banditdim.solver.hunting.hunt import hunt
from banditdim.solver.learners.driving import Learner, learner
from banditdim.solver.learners.outcomes import Simulation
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
from banditdim.solver.measures.compute import Results, compute
from banditdim.solver.measures.core import (
    haystack,
    level_set_teaching,
    level_set_volume,
    maximin_volume,
    portfolio,
    zero_teaching,
)
from banditdim.solver.measures.identification import expected_membership_queries, test_cover
from banditdim.solver.measures.information import characteristic_time, graves_lai, mixture_dec, square_dec
from banditdim.solver.measures.queries import (
    adaptive_level_set_teaching,
    covering_number,
    max_queries,
    nonadaptive_query_complexity,
    pac_query_complexity,
    query_complexity,
    randomized_level_set_teaching,
    randomized_query_complexity,
    randomized_zero_teaching,
    upper_haystack,
)
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.measures.regret import (
    expected_max_queries,
    minimax_regret,
    noisy_minimax_regret,
    noisy_pac_query_complexity,
    noisy_query_complexity,
    randomized_max_queries,
)
from banditdim.solver.measures.scales import epsilon_eluder, fat_shattering
from banditdim.solver.output import notebook  # noqa: F401 (it registers how notebooks show each type)
from banditdim.solver.output.comparison import Comparison, table
from banditdim.solver.output.drawing import draw
from banditdim.solver.output.export import export
from banditdim.solver.output.report import report
from banditdim.solver.results.result import Result
from banditdim.solver.verify.documents import verify
from banditdim.solver.verify.verdict import Verdict

__all__ = [
    "BatchSummary",
    "Choice",
    "Comparison",
    "Finding",
    "FunctionClass",
    "InputError",
    "Learner",
    "Result",
    "Results",
    "Simulation",
    "SolverError",
    "Suggestion",
    "Sweep",
    "Verdict",
    "adaptive_level_set_teaching",
    "batch",
    "characteristic_time",
    "choose",
    "compute",
    "covering_number",
    "dec",
    "disagreement",
    "draw",
    "eluder",
    "epsilon_eluder",
    "expected_max_queries",
    "expected_membership_queries",
    "export",
    "extended_teaching",
    "fat_shattering",
    "generate",
    "graves_lai",
    "haystack",
    "hunt",
    "learner",
    "level_set_teaching",
    "level_set_volume",
    "littlestone",
    "load",
    "max_queries",
    "maximin_volume",
    "membership_queries",
    "minimax_regret",
    "mixture_dec",
    "noisy_minimax_regret",
    "noisy_pac_query_complexity",
    "noisy_query_complexity",
    "nonadaptive_query_complexity",
    "pac_query_complexity",
    "portfolio",
    "query_complexity",
    "randomized_level_set_teaching",
    "randomized_max_queries",
    "randomized_query_complexity",
    "randomized_zero_teaching",
    "recursive_teaching",
    "report",
    "simulate",
    "square_dec",
    "star",
    "suggest",
    "sweep",
    "table",
    "teaching",
    "test_cover",
    "upper_haystack",
    "vc",
    "verify",
    "zero_teaching",
]

for _name in __all__:
    if inspect.isfunction(globals()[_name]):
        docstrings.complete(globals()[_name], MEASURES.get(_name.replace("_", "-")))
