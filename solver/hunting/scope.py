"""What a hunt is about: the claim, and the range of classes. A row is a number, with a digit for each arm."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Option
from banditdim.instances.names import names_of
from banditdim.instances.numbers import exact, whole
from banditdim.solver.conjecture.claim import Conjecture
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.measures.parameters import NUMBER_NAMES, WEIGHT_NAMES, Parameters
from banditdim.solver.measures.registry import MEASURES

Test = Callable[[FunctionClass], object]
ROW_BITS = 60
VALUE_LIMIT = 1000


@dataclass(frozen=True)
class Scope:
    claim: Conjecture | Test
    arms: int
    functions: int
    values: tuple[Fraction, ...]
    parameters: Parameters
    is_cyclic: bool = False

    @classmethod
    def of(
        cls,
        claim: str | Test,
        arms: object,
        functions: object,
        values: object,
        parameters: Parameters,
        is_cyclic: bool,
    ) -> "Scope":
        given = values.split(",") if isinstance(values, str) else names_of(values)
        cells = tuple(sorted({exact(value, Option("values")) for value in given}))
        if not 2 <= len(cells) <= VALUE_LIMIT:
            raise InputError(
                Option("values"), f" needs 2 to {VALUE_LIMIT:,} different numbers, such as 0,1/2,1."
            )
        width = whole(arms, Option("arms"), 1)
        if width > ROW_BITS or len(cells) ** width > 2**ROW_BITS:
            raise InputError(
                f"the range is past the limit of 2^{ROW_BITS} different rows. Use fewer ", Option("arms"), "."
            )
        for name in WEIGHT_NAMES:
            weights = getattr(parameters, name)
            if weights is not None and not weights.is_uniform:
                raise InputError("a hunt has many classes, so its ", Option(name), " can only be uniform.")
        if not isinstance(claim, str) and not callable(claim):
            raise InputError("the claim must be text, or a function of a table.")
        stated = Conjecture(claim, MEASURES, NUMBER_NAMES) if isinstance(claim, str) else claim
        most = len(cells) ** width if functions is None else whole(functions, Option("functions"), 1)
        scope = cls(stated, width, min(most, len(cells) ** width), cells, parameters, is_cyclic)
        for name in scope.measures:
            if reason := MEASURES[name].refusal(FunctionClass([cells]), parameters):
                raise InputError(
                    "the claim does not apply to these ", Option("values"), f": {name} ", reason, "."
                )
        return scope

    @property
    def text(self) -> str:
        return (
            self.claim.text
            if isinstance(self.claim, Conjecture)
            else getattr(self.claim, "__name__", "claim")
        )

    @property
    def measures(self) -> list[str]:
        return self.claim.measures if isinstance(self.claim, Conjecture) else []

    @property
    def rows(self) -> int:
        """How many different ones there are."""
        return int(len(self.values) ** self.arms)

    @cached_property
    def is_binary(self) -> bool:
        return self.values == (Fraction(0), Fraction(1))

    @property
    def swaps_labels(self) -> bool:
        """Whether swapping 0 and 1 on an arm leaves the claim as it is."""
        if not self.is_binary or not self.measures:
            return False
        return all(MEASURES[name].ignores_labels for name in self.measures)

    @property
    def places(self) -> Ints:
        """What a digit on each arm is worth."""
        return len(self.values) ** np.arange(self.arms, dtype=np.int64)[::-1]

    def digits(self, rows: Ints) -> Ints:
        return rows.astype(np.int64)[..., None] // self.places % len(self.values)

    def table(self, rows: Iterable[int]) -> FunctionClass:
        digits = self.digits(np.array(rows)).tolist()
        return FunctionClass([[self.values[digit] for digit in row] for row in digits])

    def named(self, size: int, measures: Mapping[str, Real]) -> dict[str, Real]:
        """All that a claim may name, for a class of so many rows."""
        constants: dict[str, Fraction | int] = {
            "functions": size,
            "arms": self.arms,
            **self.parameters.numbers,
        }
        return {name: Real.of(value) for name, value in constants.items()} | dict(measures)
