"""A hunt's question, and its range of classes. A row is a number, with a digit for each arm."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError
from banditdim.instances.function_class import FunctionClass, function_class
from banditdim.instances.loading import table_of_object
from banditdim.instances.messages import Message, Option
from banditdim.instances.names import names_of
from banditdim.instances.numbers import exact, whole
from banditdim.instances.options import Options
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.conjecture.claim import Conjecture
from banditdim.solver.conjecture.formula import LEVELS, OF_A_TABLE, Expression, Quantity, Values, Vocabulary
from banditdim.solver.conjecture.question import Question
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.hunting.records import Scored
from banditdim.solver.measures.registry import MEASURES, check_taken
from banditdim.solver.parameters import WEIGHT_NAMES, Parameters
from banditdim.solver.results.result import Result

Test = Callable[[FunctionClass], object]
ROW_BITS = 60
VALUE_LIMIT = 1000
WHERE = Option("where", flag="--if")
MAXIMIZE = Option("maximize")


def question_of(claim: object, maximize: object, where: object, parameters: Parameters) -> Question:
    """From the user's words. A function of a table leaves the question without an aim."""
    vocabulary = Vocabulary({name: measure.takes for name, measure in MEASURES.items()}, parameters.numbers)
    if (claim is None) == (maximize is None):
        raise InputError("give either a claim or ", MAXIMIZE, " with an expression.")
    texts = [where] if isinstance(where, str) or not isinstance(where, Iterable) else list(where)
    if not all(isinstance(text, str) for text in texts):
        raise InputError(WHERE, " takes comparisons as text.")
    conditions = [Conjecture(str(text), vocabulary, "condition") for text in texts]
    if callable(claim) or callable(maximize):
        return Question(None, conditions, is_maximum=callable(maximize))
    if claim is not None and not isinstance(claim, str):
        raise InputError("the claim must be text, or a function of a table.")
    if maximize is not None and not isinstance(maximize, str):
        raise InputError(MAXIMIZE, " takes an expression as text, or a function of a table.")
    aim = Expression(str(maximize), vocabulary) if claim is None else Conjecture(claim, vocabulary)
    question = Question(aim, conditions, is_maximum=claim is None)
    if not question.quantities:
        noun = "expression" if claim is None else "claim"
        raise InputError(f"the {noun} names no measure. `banditdim measures` lists them.")
    return question


def check_used(keywords: Mapping[str, object], question: Question) -> None:
    """A parameter has to stand in the question, or reach a measure that has no value of its own for it."""
    for name, value in keywords.items():
        if value is None or name in question.names:
            continue
        check_taken({name: value}, (MEASURES[quantity.measure] for quantity in question.quantities))
        takers = [each for each in question.quantities if name in MEASURES[each.measure].takes]
        if all(name in dict(each.own) for each in takers):
            raise InputError(f"the question gives each measure its own {name}. Leave out ", Option(name), ".")


@dataclass(frozen=True)
class Scope:
    """`test` is the claim or the expression, if that is a function. `starts` are the user's own classes."""

    question: Question
    arms: int
    functions: int
    values: tuple[Fraction, ...]
    parameters: Parameters
    is_cyclic: bool = False
    test: Test | None = None
    starts: tuple[tuple[int, ...], ...] = ()

    @classmethod
    def of(
        cls, question: Question, arms: object, functions: object, values: object, parameters: Parameters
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
        if parameters.costs is not None:
            raise InputError("a hunt has many classes, so it takes no ", Option("costs"), ".")
        for name in WEIGHT_NAMES:
            weights = getattr(parameters, name)
            if weights is not None and (isinstance(weights, str) or not weights.is_uniform):
                raise InputError("a hunt has many classes, so its ", Option(name), " can only be uniform.")
        most = len(cells) ** width if functions is None else whole(functions, Option("functions"), 1)
        scope = cls(question, width, min(most, len(cells) ** width), cells, parameters)
        for quantity in question.quantities:
            measure = MEASURES[quantity.measure]
            if reason := measure.refusal(_table_of([cells]), scope.parameters_of(quantity)):
                raise InputError(
                    "the question does not apply to these ",
                    Option("values"),
                    f": {measure.name} ",
                    reason,
                    ".",
                )
        return scope

    @property
    def text(self) -> str:
        if self.question.aim is not None:
            return self.question.aim.text
        name = getattr(self.test, "__name__", "function")
        return f"{name}{OF_A_TABLE}" if self.question.is_maximum else name

    def parameters_of(self, quantity: Quantity) -> Parameters:
        if not quantity.own:
            return self.parameters
        try:
            own = Parameters.of(dict(quantity.own))
        except InputError as error:
            raise InputError(f"in {quantity.name}, {error.message.for_python()}") from None
        return replace(self.parameters, **{name: getattr(own, name) for name, _ in quantity.own})

    @property
    def rows(self) -> int:
        """How many different ones there are."""
        return int(len(self.values) ** self.arms)

    @cached_property
    def is_binary(self) -> bool:
        return self.values == (Fraction(0), Fraction(1))

    @property
    def swaps_labels(self) -> bool:
        """Whether swapping 0 and 1 on an arm leaves the question as it is."""
        if not self.is_binary or self.test is not None or LEVELS in self.question.names:
            return False
        return all(MEASURES[quantity.measure].ignores_labels for quantity in self.question.quantities)

    @cached_property
    def places(self) -> Ints:
        """What a digit on each arm is worth."""
        return len(self.values) ** np.arange(self.arms, dtype=np.int64)[::-1]

    def digits(self, rows: Ints | Sequence[int]) -> Ints:
        return np.asarray(rows, np.int64)[..., None] // self.places % len(self.values)

    def table(self, rows: Ints | Sequence[int]) -> RankedTable:
        return _table_of([[self.values[digit] for digit in row] for row in self.digits(rows).tolist()])

    @cached_property
    def _fixed(self) -> dict[str, Real]:
        return {
            name: Real.of(value)
            for name, value in {"arms": Fraction(self.arms), **self.parameters.numbers}.items()
        }

    def levels(self, classes: Ints, sizes: Ints) -> Ints:
        """For each class, the number of distinct row maxima; or 0, if the question does not ask."""
        if LEVELS not in self.question.names:
            return np.zeros(len(sizes), np.int64)
        tops = self.digits(classes).max(axis=-1)
        tops = np.sort(np.where(np.arange(classes.shape[1]) < sizes[:, None], tops, tops[:, :1]), axis=1)
        return np.asarray(1 + (np.diff(tops, axis=1) > 0).sum(axis=1))

    def constants(self, rows: Ints | Sequence[int]) -> dict[str, Real]:
        """All that the question names but the measures, for one class."""
        constants = self._fixed | {"functions": Real.of(len(rows))}
        if LEVELS in self.question.names:
            constants[LEVELS] = Real.of(len(set(self.digits(rows).max(axis=1).tolist())))
        return constants

    def score_by_function(self, rows: Ints | Sequence[int]) -> Real | None:
        """The value of an expression that is a function. It may give a number, a result, or None."""
        assert self.test is not None
        value = self.test(function_class(self.table(rows)))
        if isinstance(value, Result):
            return Real.of(value.lower, value.upper)
        return None if value is None else Real.of(exact(value, Message("the value of ", MAXIMIZE)))

    def scored(self, rows: Sequence[int], values: Values, score: Real | None) -> Scored:
        """A value that is absent gives no input. A function's score is its own input."""
        if self.question.aim is None:
            inputs = [] if score is None else [score]
        else:
            inputs = [values[name] for name in self.question.aim.names if name in values]
        return Scored(tuple(rows), tuple((each.low, each.high) for each in inputs), score)


def _table_of(rows: Sequence[Sequence[Fraction]]) -> RankedTable:
    return table_of_object(rows, Options(), None, is_stored=True)
