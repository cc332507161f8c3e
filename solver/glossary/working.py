"""The options on what to do with a table."""

from banditdim.instances.term import Term

OWN = "Options"
_PARAMETERS = "Parameters"
PORTFOLIO = "The portfolio"
_FOLDS = "Cross-validation"
_SEARCH = "The search"
_WEIGHTS = "str, path or mapping"

GROUPS = (OWN, PORTFOLIO, _FOLDS, _PARAMETERS, _SEARCH)

WORKING = {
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
    "epsilon": Term(_PARAMETERS, "number", "E", "Count an arm as good if it is within {} of the best.", "0"),
    "relative": Term(
        _PARAMETERS, "number", "R", "Add this share of the best reward to {epsilon}; 0.1 is 10%.", "0"
    ),
    "delta": Term(_PARAMETERS, "number", "D", "Let a randomized learner fail with probability {}.", "1/20"),
    "gamma": Term(
        _PARAMETERS, "number", "G", "Weigh information by {} in a decision-estimation coefficient.", "1"
    ),
    "horizon": Term(_PARAMETERS, "int", "T", "Add up the regret over {} rounds.", "10"),
    "reference": Term(
        _PARAMETERS,
        _WEIGHTS,
        "FILE",
        'Take mixture-dec against this mixture: "uniform", the "worst" of all, '
        "or a weight for each named row.",
        "uniform",
    ),
    "prior": Term(
        _PARAMETERS,
        _WEIGHTS,
        "FILE",
        "Take the mean under this prior instead of the worst case: "
        '"uniform", or a weight for each named row.',
    ),
    "size": Term(PORTFOLIO, "int", "K", "Choose the best {} arms."),
    "objective": Term(
        PORTFOLIO, "str", "HOW", 'With {size}, minimize the "worst" or the "mean" regret.', "worst"
    ),
    "evaluate": Term(PORTFOLIO, "str or list of str", "ARM...", "Score these arms instead of choosing any."),
    "keep": Term(
        PORTFOLIO, "str or list of str", "ARM", "Require this arm in the portfolio.", is_repeatable=True
    ),
    "coverage": Term(
        PORTFOLIO, "number", "SHARE", "Count only the best-served share of the tasks, such as 0.95."
    ),
    "costs": Term(
        PORTFOLIO,
        "path or mapping",
        "FILE",
        "Minimize the total cost instead of the number of arms. The file has lines of arm,cost.",
    ),
    "own_costs": Term(PORTFOLIO, "bool", None, "Minimize the total of the costs in an OR-Library file."),
    "weights": Term(
        PORTFOLIO,
        "path or mapping",
        "FILE",
        "Weigh the tasks in each mean. The file has lines of task,weight.",
    ),
    "in_every_optimum": Term(
        PORTFOLIO, "bool", None, "Take the time to find which arms are in every optimum."
    ),
    "folds": Term(
        _FOLDS,
        "int, str, path or mapping",
        "K",
        'Cross-validate the choice in {} folds. It may also be "published", for those of an ASlib scenario, '
        "or a file with lines of task,fold.",
    ),
    "repeats": Term(_FOLDS, "int", "N", "Repeat the cross-validation {} times."),
    "adaptive": Term(_FOLDS, "bool", None, "Also cross-validate the adaptive rule that suggest follows."),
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
