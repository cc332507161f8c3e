"""The public names. `banditdim` re-exports them."""

from banditdim.instances.errors import InputError, SolverError
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.sources import load
from banditdim.instances.writers import generate
from banditdim.solver.batch.batch import batch
from banditdim.solver.decisions.choose import choose
from banditdim.solver.decisions.suggest import suggest
from banditdim.solver.decisions.sweep import sweep
from banditdim.solver.hunting.hunt import hunt
from banditdim.solver.learners.driving import learner
from banditdim.solver.learners.simulation import simulate
from banditdim.solver.measures.compute import compute
from banditdim.solver.measures.registry import FUNCTIONS
from banditdim.solver.output.comparison import table
from banditdim.solver.output.drawing import draw
from banditdim.solver.output.export import export
from banditdim.solver.output.report import report
from banditdim.solver.results.result import Result
from banditdim.solver.verify.documents import verify

__all__ = [
    "FunctionClass",
    "InputError",
    "Result",
    "SolverError",
    "batch",
    "choose",
    "compute",
    "draw",
    "export",
    "generate",
    "hunt",
    "learner",
    "load",
    "report",
    "simulate",
    "suggest",
    "sweep",
    "table",
    "verify",
]

# Registering a measure makes it public.
__all__.extend(FUNCTIONS)
globals().update(FUNCTIONS)
