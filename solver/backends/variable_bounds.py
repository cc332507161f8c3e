"""A node of branch and bound on 0/1 variables."""

from dataclasses import dataclass

from banditdim.instances.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class VariableBounds:
    lows: Floats
    highs: Floats

    @property
    def is_free(self) -> Bools:
        return self.lows < self.highs

    def fixed_by(self, reduced_costs: Floats, slack: float) -> "VariableBounds":
        """Moving a variable off its bound costs at least its reduced cost, and only `slack` may be lost."""
        stays_at_one = self.is_free & (-reduced_costs > slack)
        stays_at_zero = self.is_free & (reduced_costs > slack)
        return VariableBounds(self.lows + stays_at_one, self.highs - stays_at_zero)

    def branches(self, variable: int) -> list["VariableBounds"]:
        """With the variable at 0, and then at 1."""
        lowered = self.highs.copy()
        lowered[variable] -= 1
        raised = self.lows.copy()
        raised[variable] += 1
        return [VariableBounds(self.lows, lowered), VariableBounds(raised, self.highs)]
