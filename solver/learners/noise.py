"""Noise on rewards."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Floats
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import exact, spelled
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import quoted


@dataclass(frozen=True)
class Noise:
    """Gaussian or Bernoulli noise, which is `scale`-sub-Gaussian."""

    is_bernoulli: bool
    scale: Fraction

    @classmethod
    def of(cls, text: object, table: RankedTable) -> "Noise":
        if text == "bernoulli":
            if table.values_as_read[0] < 0 or table.values_as_read.highest > 1:
                raise InputError(
                    Option("noise", "bernoulli"), " needs every cell to be from 0 to 1. Use gaussian:S."
                )
            return cls(is_bernoulli=True, scale=Fraction(1, 2))
        kind, _, written = str(text).partition(":")
        if kind == "gaussian" and written:
            scale = exact(written, Message("S in ", Option("noise"), " gaussian:S"))
            if 0 <= scale < 10**100:
                return cls(is_bernoulli=False, scale=scale)
        raise InputError(
            Option("noise"), f" is bernoulli, or gaussian:S with a deviation S ≥ 0, not {quoted(text)}."
        )

    def means(self, rewards: Floats, times: int, generator: np.random.Generator) -> Floats:
        """For each reward, the mean of that many noisy pulls. Costs come negated, and go back so."""
        if self.is_bernoulli:
            return np.asarray(np.sign(rewards) * generator.binomial(times, np.abs(rewards)) / times)
        return rewards + float(self.scale) / math.sqrt(times) * generator.standard_normal(rewards.shape)

    def __str__(self) -> str:
        return "bernoulli" if self.is_bernoulli else f"gaussian:{spelled(self.scale)}"
