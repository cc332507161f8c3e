"""Following a proof from its last step. Each step is checked once, so the time grows with its length."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, TypeAlias

import numpy as np

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.errors import quoted
from banditdim.solver.proofs import STEP_LIMIT, WEIGHT_LIMIT, length_of
from banditdim.solver.verify.faults import Rejected, require

Step: TypeAlias = Mapping[str, Any]
Watcher: TypeAlias = Callable[["Claim", Step, int | None], object]
"""Sees each claim, its step, and that step's place in the list."""


class Claim:
    """A rule is a method that takes a step. It checks what it can, and gives the claims that are left to
    show.

    The rule `count` may stand with no arguments, and then it leaves none.
    """

    rules: ClassVar[tuple[str, ...]]


Claims: TypeAlias = Iterable[Claim | None]
"""None is no claim. A long rule gives it now and then, so that a watcher can break the check off."""


def check(steps: object, claim: Claim, watch: Watcher) -> None:
    if not isinstance(steps, list) or not steps:
        raise Rejected("a proof is not a list of steps")
    if length_of(steps) > STEP_LIMIT:
        raise Rejected(f"the proof is past the limit of {STEP_LIMIT:,} steps and cases")
    uses = Counter(case for step in steps for case in step.get("cases", ()))
    shown, waiting = dict[int, Claim](), [(len(steps) - 1, claim)]
    while waiting:
        place, claim = waiting.pop()
        try:
            left = _applied(claim, steps[place], place, watch)
            for case in steps[place].get("cases", ()):
                if (each := next(left, None)) is None:
                    raise Rejected("it has more cases than claims")
                if case is None:
                    _applied_fully(each, watch)
                    continue
                require(type(case) is int and 0 <= case < place, "a case is not an earlier step")
                waiting += [(case, each)] * (case not in shown)
                if uses[case] > 1:
                    require(shown.setdefault(case, each) == each, "one step stands for two different claims")
            require(next(left, None) is None, "a case is missing")
        except (KeyError, IndexError, TypeError, ValueError, AttributeError):
            raise Rejected(f"step {place} of the proof does not fit its rule and its claim") from None
        except Rejected as fault:
            raise Rejected(f"step {place} of the proof: {fault}") from None


def _applied(claim: Claim, step: Step, place: int | None, watch: Watcher) -> Iterator[Claim]:
    if step["rule"] not in claim.rules:
        raise Rejected(f"the rule {quoted(step['rule'])} does not apply here")
    watch(claim, step, place)
    for each in getattr(claim, step["rule"])(step):
        if each is None:
            watch(claim, {}, None)
        else:
            yield each


def _applied_fully(claim: Claim, watch: Watcher) -> None:
    for _ in _applied(claim, {"rule": "count"}, None, watch):
        raise Rejected("a count leaves a claim open")


def whole(value: object, limit: float = WEIGHT_LIMIT) -> int:
    if type(value) is not int or not 0 <= value < limit:
        raise Rejected(f"{quoted(value)} is not a whole number from 0 to {limit - 1}")
    return value


def wholes(values: Iterable[object], limit: int = WEIGHT_LIMIT) -> list[int]:
    return [whole(value, limit) for value in values]


def bits_of(marks: Bools) -> int:
    """A set of rows or columns, as the bits of a whole number."""
    return int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")


def members(bits: int) -> Ints:
    octets = np.frombuffer(bits.to_bytes(bits.bit_length() // 8 + 1, "little"), np.uint8)
    return np.unpackbits(octets, bitorder="little").nonzero()[0]


def orbits(matrix: Callable[[], Whole], names: Ints, symmetries: list[list[list[int]]]) -> dict[int, int]:
    """For the name of each column, one name for its orbit. A symmetry is a list of cycles of names."""
    place_of = {name: place for place, name in enumerate(names.tolist())}
    leader = {name: name for name in place_of}

    def leader_of(name: int) -> int:
        while leader[name] != name:
            leader[name] = name = leader[leader[name]]
        return name

    def sorted_rows(cells: Whole) -> list[bytes]:
        return sorted(map(bytes, np.ascontiguousarray(cells)))

    cells = matrix() if symmetries else np.zeros((0, 0))
    rows = sorted_rows(cells)
    for cycles in symmetries:
        images = np.arange(len(names))
        for cycle in cycles:
            for name, after in zip(wholes(cycle), [*cycle[1:], *cycle[:1]], strict=True):
                images[place_of[name]] = place_of[after]
                leader[leader_of(name)] = leader_of(after)
        require(sum(map(len, cycles)) == len({name for cycle in cycles for name in cycle}), "cycles overlap")
        require(sorted_rows(cells[:, images]) == rows, "a permutation is no symmetry of what is left")
    return {name: leader_of(name) for name in leader}
