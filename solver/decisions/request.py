"""The options of `choose`. Each is one field of `Request`, from which its flag and its help follow.

This module does not import NumPy, so that `--help` is quick.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias, TypedDict

from banditdim.instances.declaring import Kind, declared, parsed, terms_of
from banditdim.instances.keywords import Amounts, Names
from banditdim.instances.numbers import Number
from banditdim.solver.parameters import COSTS

PORTFOLIO = "The portfolio"
FOLDS = "Cross-validation"
_SWITCH = Kind("bool", None)
_FILE = Kind("path or mapping", "FILE")

Folds: TypeAlias = int | str | os.PathLike[str] | Mapping[str, object]


@dataclass(frozen=True)
class Request:
    """The options as they were given. `Conditions` checks them, since most need the table."""

    size: int | None = declared(
        None,
        PORTFOLIO,
        Kind("int", "K"),
        "Choose the best {} arms. With {epsilon} or {relative}, those that serve the most tasks.",
    )
    evaluate: Names | None = declared(
        None, PORTFOLIO, Kind("str or list of str", "ARM..."), "Score these arms instead of choosing any."
    )
    objective: str | None = declared(
        None,
        PORTFOLIO,
        Kind("str", "HOW"),
        'With {size}, minimize the "worst" or the "mean" regret.',
        usual="worst",
    )
    coverage: Number | None = declared(
        None,
        PORTFOLIO,
        Kind("number", "SHARE"),
        "Count only the best-served share of the tasks, such as 0.95.",
    )
    keep: Names | None = declared(
        None,
        PORTFOLIO,
        Kind("str or list of str", "ARM", is_repeatable=True),
        "Require this arm in the portfolio.",
    )
    costs: Amounts | None = declared(
        None,
        PORTFOLIO,
        _FILE,
        COSTS,
    )
    own_costs: bool = declared(
        False, PORTFOLIO, _SWITCH, "Minimize the total of the costs in an OR-Library file."
    )
    weights: Amounts | None = declared(
        None, PORTFOLIO, _FILE, "Weigh the tasks in each mean. The file has lines of task,weight."
    )
    in_every_optimum: bool = declared(
        False, PORTFOLIO, _SWITCH, "Take the time to find which arms are in every optimum."
    )
    folds: Folds | None = declared(
        None,
        FOLDS,
        Kind("int, str, path or mapping", "K"),
        'Cross-validate the choice in {} folds. It may also be "published", for those of an ASlib scenario, '
        "or a file with lines of task,fold.",
    )
    repeats: int | None = declared(None, FOLDS, Kind("int", "N"), "Repeat the cross-validation {} times.")
    adaptive: bool = declared(
        False, FOLDS, _SWITCH, "Also cross-validate the adaptive rule that suggest follows."
    )

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> "Request":
        return cls(**parsed(cls, keywords, "option"))

    def given(self, *names: str) -> list[str]:
        """Those of these options that were passed."""
        values = {name: getattr(self, name) for name in names}
        return [name for name, value in values.items() if value is not None and value is not False]


CHOOSING = terms_of(Request)


class ChoosingOptions(TypedDict, total=False):
    """The same as keywords, for editors and type checkers."""

    size: int | None
    evaluate: Names | None
    objective: str | None
    coverage: Number | None
    keep: Names | None
    costs: Amounts | None
    own_costs: bool
    weights: Amounts | None
    in_every_optimum: bool
    folds: Folds | None
    repeats: int | None
    adaptive: bool
