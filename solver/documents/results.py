"""One measure's result. `measure` tells which kind of witness it has."""

import functools
import operator
import types
from enum import StrEnum
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import UNSET, UnsetType

from banditdim.solver.documents import steps
from banditdim.solver.documents import witnesses as w
from banditdim.solver.documents.values import NOT_EMPTY, PARAMETER_DIGIT_LIMIT, Names, Record, Shares

Side: TypeAlias = Literal["lower", "upper"]
SIDES: tuple[Side, ...] = ("lower", "upper")
SWEPT = ("epsilon", "delta", "gamma", "horizon")
WitnessT = TypeVar("WitnessT")

_TOO_MANY_DIGITS = 10**PARAMETER_DIGIT_LIMIT


class Status(StrEnum):
    OPTIMAL = "optimal"
    BOUNDED = "bounded"


class Proof(StrEnum):
    """A certificate can be checked by `verify`; a search has to be trusted, or run again."""

    CERTIFICATE = "certificate"
    SEARCH = "search"


class Numbers(Record, frozen=True, kw_only=True):
    """The parameters that are numbers."""

    epsilon: Fraction | None = None
    relative: Fraction | None = None
    delta: Fraction | None = None
    gamma: Fraction | None = None
    horizon: Fraction | None = None

    def __post_init__(self) -> None:
        for name, value in self.numbers().items():
            if max(abs(value.numerator), value.denominator) >= _TOO_MANY_DIGITS:
                raise ValueError(f"`{name}` is past the limit of {PARAMETER_DIGIT_LIMIT:,} digits")

    def numbers(self) -> dict[str, Fraction]:
        """Those that are given, by name."""
        values = {name: getattr(self, name) for name in Numbers.__struct_fields__}
        return {name: value for name, value in values.items() if value is not None}


class Parameters(Numbers, frozen=True, kw_only=True):
    reference: Literal["uniform", "worst"] | Shares | None = None
    prior: Literal["uniform"] | Shares | None = None
    costs: Shares | None = None

    def names(self) -> list[str]:
        """Those that are given."""
        return [name for name in self.__struct_fields__ if getattr(self, name) is not None]


class Proofs(Record, frozen=True, kw_only=True):
    lower: Proof
    upper: Proof


class Relation(steps.Step, frozen=True, kw_only=True, tag="relation"):
    chain: Annotated[Names, msgspec.Meta(min_length=2)]
    result: "AnyResult"

    def __post_init__(self) -> None:
        if self.cases:
            raise ValueError("The rule `relation` leaves no cases")
        self.result.check_is_no_step()


# The rules `weights` and `branch` have one meaning for a lower bound, and another for an upper bound.
LowerStep: TypeAlias = (
    steps.Count
    | steps.RowWeights
    | steps.Reduce
    | steps.Split
    | steps.BranchOnColumn
    | steps.Cores
    | steps.Adversary
    | steps.HardSets
    | steps.Groups
    | steps.Values
    | steps.Each
    | Relation
)
UpperStep: TypeAlias = (
    steps.Count
    | steps.ArmWeights
    | steps.Range
    | steps.Replies
    | steps.BranchOnRow
    | steps.Each
    | steps.Label
    | Relation
)


class Refutations(Record, frozen=True, kw_only=True):
    lower: Annotated[tuple[LowerStep, ...], NOT_EMPTY] | None = None
    upper: Annotated[tuple[UpperStep, ...], NOT_EMPTY] | None = None


NO_REFUTATIONS = Refutations()


class Result(Record, Generic[WitnessT], frozen=True, kw_only=True, tag_field="measure"):
    parameters: Parameters
    status: Status
    value: Fraction | None
    lower: Fraction
    upper: Fraction
    proof: Proofs
    witness: WitnessT
    inseparable: tuple[tuple[str, str], ...] = ()
    """Pairs of functions of different classes that no arm tells apart."""
    refutations: Refutations = NO_REFUTATIONS
    notes: Names = ()
    seconds: float | None = None

    # A step of a sweep repeats the parameter that is swept. On a curve, it also says where it ends.
    epsilon: Fraction | None = None
    delta: Fraction | None = None
    gamma: Fraction | None = None
    horizon: Fraction | None = None
    until: Fraction | UnsetType | None = UNSET

    @property
    def measure(self) -> str:
        return str(self.__struct_config__.tag)

    def bound(self, side: Side) -> Fraction:
        return self.lower if side == "lower" else self.upper

    def is_called_certificate(self, side: Side) -> bool:
        proof = self.proof.lower if side == "lower" else self.proof.upper
        return proof is Proof.CERTIFICATE

    def steps_for(self, side: Side) -> tuple[steps.Step, ...] | None:
        return self.refutations.lower if side == "lower" else self.refutations.upper

    def check_is_no_step(self) -> None:
        self.check_absent(SWEPT, "belongs to a step of a sweep, and this result is none")
        if self.until is not UNSET:
            raise ValueError("`until` belongs to a step of a sweep, and this result is none")


WITNESSES: dict[str, type[Record]] = {
    "zero-teaching": w.Cover,
    "maximin-volume": w.Distributions,
    "level-set-teaching": w.CoversByLevel,
    "level-set-volume": w.Distributions,
    "portfolio": w.Cover,
    "haystack": w.FunctionSet,
    "randomized-zero-teaching": w.RandomSets,
    "randomized-level-set-teaching": w.RandomSetsByLevel,
    "max-queries": w.TreeOrArms,
    "adaptive-level-set-teaching": w.TreesByLevel,
    "query-complexity": w.TreeOrArms,
    "randomized-query-complexity": w.RandomTrees,
    "pac-query-complexity": w.RandomTrees,
    "upper-haystack": w.FunctionSet,
    "covering-number": w.Net,
    "expected-max-queries": w.ExpectedPullTrees,
    "randomized-max-queries": w.RandomTrees,
    "minimax-regret": w.RegretTrees,
    "noisy-minimax-regret": w.NoisyRegretLearners,
    "noisy-query-complexity": w.NoisyLearners,
    "noisy-pac-query-complexity": w.NoisyLearners,
    "graves-lai": w.Allocations,
    "characteristic-time": w.Allocations,
    "square-dec": w.GamesByReference,
    "mixture-dec": w.MixtureGame,
    "vc": w.ArmSet,
    "littlestone": w.MistakeTree,
    "teaching": w.TeachingSets,
    "recursive-teaching": w.TeachingPlan,
    "extended-teaching": w.Labels,
    "membership-queries": w.TreeOrArms,
    "test-cover": w.ArmSet,
    "expected-membership-queries": w.RandomTrees,
    "nonadaptive-query-complexity": w.ArmSet,
    "star": w.ArmsAround,
    "eluder": w.ArmsAround,
    "fat-shattering": w.Thresholds,
    "epsilon-eluder": w.IndependentArms,
    "disagreement": w.Dispute,
    "dec": w.GamesByReference,
}


def _kind_of_result(measure: str) -> type[Result[Any]]:
    """msgspec tells the members of a union apart by their tags, so each measure has a class of its own."""
    base = Result.__class_getitem__(WITNESSES[measure])  # type: ignore[attr-defined]
    return types.new_class(measure, (base,), {"frozen": True, "tag": measure}, _in_this_module)


def _in_this_module(namespace: dict[str, Any]) -> None:
    namespace["__module__"] = __name__


RESULTS = {measure: _kind_of_result(measure) for measure in WITNESSES}

if TYPE_CHECKING:
    AnyResult: TypeAlias = Result[Any]
else:
    AnyResult = functools.reduce(operator.or_, RESULTS.values())
