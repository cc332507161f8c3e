"""One measure's result. `measure` tells which kind of witness it has."""

from fractions import Fraction
from typing import Annotated, Generic, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import UNSET, UnsetType

from banditdim.solver.verify.limits import PARAMETER_DIGIT_LIMIT
from banditdim.solver.verify.schema import steps
from banditdim.solver.verify.schema import witnesses as w
from banditdim.solver.verify.schema.values import NOT_EMPTY, Names, Record, Shares

Side: TypeAlias = Literal["lower", "upper"]
Status: TypeAlias = Literal["optimal", "bounded"]
SIDES: tuple[Side, ...] = ("lower", "upper")
SWEPT = ("epsilon", "delta", "gamma", "horizon")
WitnessT = TypeVar("WitnessT")

_TOO_MANY_DIGITS = 10**PARAMETER_DIGIT_LIMIT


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

    def names(self) -> list[str]:
        """Those that are given."""
        return [name for name in self.__struct_fields__ if getattr(self, name) is not None]


class Proofs(Record, frozen=True, kw_only=True):
    lower: Literal["certificate", "search"]
    upper: Literal["certificate", "search"]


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


class Result(Record, Generic[WitnessT], frozen=True, kw_only=True, tag_field="measure"):
    parameters: Parameters
    status: Status
    value: Fraction | None
    lower: Fraction
    upper: Fraction
    proof: Proofs
    witness: WitnessT
    refutations: Refutations = Refutations()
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
        return proof == "certificate"

    def steps_for(self, side: Side) -> tuple[steps.Step, ...] | None:
        return self.refutations.lower if side == "lower" else self.refutations.upper

    def check_is_no_step(self) -> None:
        self.check_absent(SWEPT, "belongs to a step of a sweep, and this result is none")
        if self.until is not UNSET:
            raise ValueError("`until` belongs to a step of a sweep, and this result is none")


class ZeroTeaching(Result[w.Cover], frozen=True, tag="zero-teaching"): ...


class MaximinVolume(Result[w.Distributions], frozen=True, tag="maximin-volume"): ...


class LevelSetTeaching(Result[w.CoversByLevel], frozen=True, tag="level-set-teaching"): ...


class LevelSetVolume(Result[w.Distributions], frozen=True, tag="level-set-volume"): ...


class Portfolio(Result[w.Cover], frozen=True, tag="portfolio"): ...


class Haystack(Result[w.FunctionSet], frozen=True, tag="haystack"): ...


class RandomizedZeroTeaching(Result[w.RandomSets], frozen=True, tag="randomized-zero-teaching"): ...


class RandomizedLevelSetTeaching(
    Result[w.RandomSetsByLevel], frozen=True, tag="randomized-level-set-teaching"
): ...


class MaxQueries(Result[w.TreeOrArms], frozen=True, tag="max-queries"): ...


class AdaptiveLevelSetTeaching(Result[w.TreesByLevel], frozen=True, tag="adaptive-level-set-teaching"): ...


class QueryComplexity(Result[w.TreeOrArms], frozen=True, tag="query-complexity"): ...


class RandomizedQueryComplexity(Result[w.RandomTrees], frozen=True, tag="randomized-query-complexity"): ...


class UpperHaystack(Result[w.FunctionSet], frozen=True, tag="upper-haystack"): ...


class CoveringNumber(Result[w.Net], frozen=True, tag="covering-number"): ...


class ExpectedMaxQueries(Result[w.ExpectedPullTrees], frozen=True, tag="expected-max-queries"): ...


class RandomizedMaxQueries(Result[w.RandomTrees], frozen=True, tag="randomized-max-queries"): ...


class MinimaxRegret(Result[w.RegretTrees], frozen=True, tag="minimax-regret"): ...


class NoisyMinimaxRegret(Result[w.NoisyRegretLearners], frozen=True, tag="noisy-minimax-regret"): ...


class NoisyQueryComplexity(Result[w.NoisyLearners], frozen=True, tag="noisy-query-complexity"): ...


class GravesLai(Result[w.Allocations], frozen=True, tag="graves-lai"): ...


class CharacteristicTime(Result[w.Allocations], frozen=True, tag="characteristic-time"): ...


class SquareDec(Result[w.GamesByReference], frozen=True, tag="square-dec"): ...


class MixtureDec(Result[w.MixtureGame], frozen=True, tag="mixture-dec"): ...


class Vc(Result[w.ArmSet], frozen=True, tag="vc"): ...


class Littlestone(Result[w.MistakeTree], frozen=True, tag="littlestone"): ...


class Teaching(Result[w.TeachingSets], frozen=True, tag="teaching"): ...


class RecursiveTeaching(Result[w.TeachingPlan], frozen=True, tag="recursive-teaching"): ...


class ExtendedTeaching(Result[w.Labels], frozen=True, tag="extended-teaching"): ...


class MembershipQueries(Result[w.TreeOrArms], frozen=True, tag="membership-queries"): ...


class Star(Result[w.ArmsAround], frozen=True, tag="star"): ...


class Eluder(Result[w.ArmsAround], frozen=True, tag="eluder"): ...


class Disagreement(Result[w.Dispute], frozen=True, tag="disagreement"): ...


class Dec(Result[w.GamesByReference], frozen=True, tag="dec"): ...


AnyResult: TypeAlias = (
    ZeroTeaching
    | MaximinVolume
    | LevelSetTeaching
    | LevelSetVolume
    | Portfolio
    | Haystack
    | RandomizedZeroTeaching
    | RandomizedLevelSetTeaching
    | MaxQueries
    | AdaptiveLevelSetTeaching
    | QueryComplexity
    | RandomizedQueryComplexity
    | UpperHaystack
    | CoveringNumber
    | ExpectedMaxQueries
    | RandomizedMaxQueries
    | MinimaxRegret
    | NoisyMinimaxRegret
    | NoisyQueryComplexity
    | GravesLai
    | CharacteristicTime
    | SquareDec
    | MixtureDec
    | Vc
    | Littlestone
    | Teaching
    | RecursiveTeaching
    | ExtendedTeaching
    | MembershipQueries
    | Star
    | Eluder
    | Disagreement
    | Dec
)
