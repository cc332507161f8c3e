"""Real numbers between rational bounds. Where their form is known, equal ones cancel exactly."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from banditdim.instances.errors import InputError

Form: TypeAlias = Mapping[tuple[str, int], Fraction]
"""A sum of multiples of 1, of logarithms of primes, and of square roots of square-free numbers."""

_ONE = ("sqrt", 1)
_BITS = 100_000
_PRECISION = 256


class Undefined(Exception):
    """An expression has no value, as after a division by zero."""


class Unknown(Exception):
    """The bounds are too wide to go on."""


@dataclass(frozen=True)
class Real:
    low: Fraction
    high: Fraction
    form: Form | None = None

    @classmethod
    def of(cls, low: Fraction | int, high: Fraction | int | None = None, form: Form | None = None) -> "Real":
        if form is not None:
            form = {atom: factor for atom, factor in form.items() if factor != 0}
            is_rational = set(form) <= {_ONE}
            if is_rational:
                low = high = form.get(_ONE, 0)
        low = Fraction(low)
        high = low if high is None else Fraction(high)
        _check_size(max(part.bit_length() for end in (low, high) for part in end.as_integer_ratio()))
        return cls(low, high, {_ONE: low} if low == high else form)

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    def __neg__(self) -> "Real":
        return self * Real.of(-1)

    def __add__(self, other: "Real") -> "Real":
        form = None
        if self.form and other.form:
            form = dict(self.form)
            for atom, factor in other.form.items():
                form[atom] = form.get(atom, 0) + factor
        return Real.of(self.low + other.low, self.high + other.high, form)

    def __sub__(self, other: "Real") -> "Real":
        return self + -other

    def __mul__(self, other: "Real") -> "Real":
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        factor, rest = (self, other) if self.is_exact else (other, self)
        form = None
        if factor.is_exact and rest.form:
            form = {atom: factor.low * own for atom, own in rest.form.items()}
        return Real.of(min(ends), max(ends), form)

    def __truediv__(self, other: "Real") -> "Real":
        if other.low <= 0 <= other.high:
            raise Undefined if other.is_exact else Unknown
        if self.form and other.form and self.form.keys() == other.form.keys():
            ratios = {n / other.form[atom] for atom, n in self.form.items()}
            if len(ratios) == 1:
                return Real.of(ratios.pop())
        return self * Real.of(1 / other.high, 1 / other.low)

    def __pow__(self, exponent: "Real") -> "Real":
        if exponent.is_exact and exponent.low.denominator == 1:
            return _whole_power(self, int(exponent.low))
        if self.low == self.high == 0 and exponent.low > 0:
            return self
        if self.low <= 0 and not (self.is_exact and exponent.is_exact):
            raise Unknown
        if self.is_exact and exponent.is_exact and (root := _root(self.low, exponent.low.denominator)):
            return _whole_power(root, exponent.low.numerator)
        scaled = exponent * log(self)
        _check_size(max(-scaled.low, scaled.high))
        return _rising(scaled, lambda ball: ball.exp())


def _check_size(bits: Fraction | int) -> None:
    if bits > _BITS:
        raise InputError(f"a number in the claim is past the limit of {_BITS:,} bits. Use a smaller power.")


def _whole_power(base: Real, exponent: int) -> Real:
    if exponent < 0:
        return Real.of(1) / _whole_power(base, -exponent)
    power = Real.of(1)
    for digit in f"{exponent:b}":
        power *= power
        if digit == "1":
            power *= base
    return power


def _primes(value: Fraction) -> dict[int, int] | None:
    """The exponent of each prime, unless finding them could be slow."""
    import flint

    if value <= 0 or value.numerator * value.denominator >= 2**80:
        return None
    parts = ((value.numerator, 1), (value.denominator, -1))
    return {int(prime): sign * times for part, sign in parts for prime, times in flint.fmpz(part).factor()}


def _root(value: Fraction, degree: int) -> Real | None:
    """The root, if it is rational or a square root."""
    primes = _primes(value)
    if primes is None or (degree != 2 and any(n % degree for n in primes.values())):
        return None
    whole = math.prod((Fraction(prime) ** (n // degree) for prime, n in primes.items()), start=Fraction(1))
    rest = math.prod(prime for prime, n in primes.items() if n % degree)
    return Real.of(whole) * _rising(Real.of(rest), lambda ball: ball.sqrt(), {("sqrt", rest): Fraction(1)})


def _rising(value: Real, function: Callable[[Any], Any], form: Form | None = None) -> Real:
    """A rising function, from FLINT's balls around its values at both ends."""
    import flint

    def end(at: Fraction, sign: int) -> Fraction:
        ball = function(flint.arb(flint.fmpq(*at.as_integer_ratio())))
        return as_fraction(ball.mid()) + sign * as_fraction(ball.rad())

    def as_fraction(number: Any) -> Fraction:
        mantissa, exponent = number.man_exp()
        return int(mantissa) * Fraction(2) ** int(exponent)

    before = flint.ctx.prec
    flint.ctx.prec = _PRECISION
    try:
        return Real.of(end(value.low, -1), end(value.high, 1), form)
    finally:
        flint.ctx.prec = before


def log(value: Real, base: Real | None = None) -> Real:
    if base is not None:
        return log2(value) / log2(base)
    if value.low <= 0:
        raise Undefined if value.high <= 0 else Unknown
    primes = _primes(value.low) if value.is_exact else None
    form = None if primes is None else {("log", prime): Fraction(n) for prime, n in primes.items()}
    return _rising(value, lambda ball: ball.log(), form)


def log2(value: Real) -> Real:
    natural = log(value)
    found = natural / log(Real.of(2))
    if found.is_exact or natural.form is None:
        return found
    form = {_ONE if prime == 2 else ("log2", prime): n for (_, prime), n in natural.form.items()}
    return Real.of(found.low, found.high, form)


def sqrt(value: Real) -> Real:
    return value ** Real.of(Fraction(1, 2))


def floor(value: Real) -> Real:
    return Real.of(math.floor(value.low), math.floor(value.high))


def ceil(value: Real) -> Real:
    return -floor(-value)


def least(first: Real, *others: Real) -> Real:
    for other in others:
        gap = other - first
        if gap.low < 0 and gap.high <= 0:
            first = other
        elif gap.low < 0:
            first = Real.of(min(first.low, other.low), min(first.high, other.high))
    return first


def most(*values: Real) -> Real:
    return -least(*(-value for value in values))
