"""What the checker says: which table it read, what it checked, and what it did not."""

from collections.abc import Iterator
from dataclasses import dataclass

from banditdim.instances.display import Displayed
from banditdim.instances.messages import Message, Option
from banditdim.instances.wording import printable
from banditdim.solver.documents.results import SIDES, Side


@dataclass(frozen=True)
class Check:
    """The verdict on one `claim` about the `measure`. If there is a `fault`, it is rejected.

    `unchecked` has the bounds that rest on search, and `not_checked` the side remarks that the checker took
    on trust. An `outcome` replaces the words about the bounds. Only a measure's result `can_be_certified`.
    """

    measure: str
    fault: str | None = None
    unchecked: tuple[Side, ...] = ()
    claim: str = ""
    explanation: tuple[str, ...] = ()
    outcome: str = ""
    not_checked: tuple[str, ...] = ()
    can_be_certified: bool = False

    def __str__(self) -> str:
        claim = f" ({self.claim})" if self.claim else ""
        return printable(f"{self.measure}: {self._outcome()}{claim}")

    def _outcome(self) -> str:
        if self.fault is not None:
            return f"REJECTED: {self.fault}"
        if self.outcome:
            return self.outcome
        checked = [side for side in SIDES if side not in self.unchecked]
        if len(checked) == 2:
            return "both bounds checked"
        if not checked:
            return "both bounds rest on search, and could not be checked"
        return (
            f"{checked[0]} bound checked; the {self.unchecked[0]} bound rests "
            "on search, and could not be checked"
        )

    def lines(self) -> Iterator[str]:
        yield str(self)
        for what in self.not_checked:
            yield printable(f"  not checked: {what}")
        for sentence in self.explanation:
            yield printable(f"  {sentence}")


@dataclass(frozen=True)
class Section:
    """The checks of documents about one table. `about` describes the table that was read."""

    heading: str
    about: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    skipped: tuple[str, ...] = ()

    def passes(self, strict: bool) -> bool:
        if any(check.fault is not None for check in self.checks):
            return False
        has_a_gap = bool(self.skipped) or any(check.unchecked for check in self.checks)
        return not (strict and has_a_gap)

    def skipped_lines(self) -> list[str]:
        return [f"no result to check: {printable(why)}" for why in self.skipped]

    def lines(self) -> list[str]:
        body = [printable(line) for line in self.about]
        for check in self.checks:
            body += check.lines()
        body += self.skipped_lines()
        return [f"{printable(self.heading)}:", *(f"  {line}" for line in body)]


@dataclass(frozen=True, repr=False)
class Verdict(Displayed):
    """What `verify` returns. Printing it gives all that the command prints.

    It is true if every bound, value and verdict was checked. If it is not strict, they may rest on search.

    Attributes
    ----------
    checks : tuple
        For each claim, its `measure`, its `fault` if it was rejected, and the bounds that are `unchecked`.
    skipped : tuple of str
        The errors of a batch's lines that hold no result.
    is_strict : bool
        Whether a claim that rests on search makes it false.
    """

    sections: tuple[Section, ...]
    is_strict: bool = True

    @property
    def checks(self) -> tuple[Check, ...]:
        return tuple(check for section in self.sections for check in section.checks)

    @property
    def skipped(self) -> tuple[str, ...]:
        """The errors of a batch's lines that hold no result."""
        return tuple(why for section in self.sections for why in section.skipped)

    def __bool__(self) -> bool:
        return all(section.passes(self.is_strict) for section in self.sections)

    def lines(self) -> list[str]:
        body = [line for section in self.sections for line in section.lines()]
        return [*body, *(advice.for_python() for advice in self.advice())]

    def advice(self) -> list[Message]:
        """If it is false only because something could not be checked: what to do about that."""
        if self or not all(section.passes(strict=False) for section in self.sections):
            return []
        open_checks = [check for check in self.checks if check.unchecked]
        advice = [Message("Not verified: nothing was rejected, but not every claim could be checked.")]
        if any(check.can_be_certified for check in open_checks):
            advice.append(
                Message(
                    "For a proof of each bound, compute it again with ",
                    Option("certify", True),
                    ". If that was passed, the proof needs a longer ",
                    Option("time_limit"),
                    ", or the measure has none for that bound.",
                )
            )
        if not all(check.can_be_certified for check in open_checks):
            advice.append(Message("There is no proof for what choose or hunt has ruled out by search."))
        if self.skipped:
            advice.append(Message("For the lines that hold no result, run their batch again."))
        partial = Option("strict", False, flag="--partial")
        return [
            *advice,
            Message("To accept what was checked and take the rest on trust, pass ", partial, "."),
        ]

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        parts = [str(check) for check in self.checks]
        for section in self.sections:
            parts += section.skipped_lines()
        return f"<Verdict: {'; '.join(parts)}>"
