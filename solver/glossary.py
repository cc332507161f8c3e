"""What each option means, for both `--help` and the docstrings. It imports nothing that is slow.

The reading options, the parameters and the options of `choose` are declared where they are checked.
"""

from banditdim.instances.declaring import Term
from banditdim.instances.options import READING
from banditdim.solver import parameters
from banditdim.solver.decisions.request import CHOOSING, FOLDS, PORTFOLIO

OWN = "Options"
_SEARCH = "The search"

GROUPS = (OWN, PORTFOLIO, FOLDS, parameters.GROUP, _SEARCH)

_OTHERS = {
    "measures": Term(
        OWN,
        "str or list of str",
        "NAME",
        'Compute this measure, or "all" that apply.',
        "the core measures",
        True,
    ),
    "plot": Term(OWN, "path", "FILE", "Draw a plot in this .png, .svg or .pdf file."),
    "manifest": Term(OWN, "path", "FILE", "Add the instances in this TOML file, with their own options."),
    "pulls": Term(OWN, "int", "K", "Let adaptive-portfolio try {} arms."),
    "noise": Term(
        OWN, "str", "KIND", 'Add noise to each reward: "bernoulli", or "gaussian:S" with deviation S.'
    ),
    "certify": Term(
        _SEARCH, "bool", None, "Also write a checkable proof of each bound that rests on search."
    ),
    "time_limit": Term(
        _SEARCH, "number", "SECONDS", "Stop after this many seconds, with the bounds so far.", "60"
    ),
    "solver": Term(_SEARCH, "str", "NAME", 'Solve LPs and ILPs with "cbc" or "highs".', "cbc"),
    "seed": Term(_SEARCH, "int", "N", "Seed all random choices with {}.", "0"),
    "jobs": Term(_SEARCH, "int", "N", "Use {} local processes.", "1"),
    "scheduler": Term(_SEARCH, "str", "ADDRESS", "Use the workers of the Dask scheduler at this address."),
}
TERMS = READING | parameters.PARAMETERS | CHOOSING | _OTHERS
