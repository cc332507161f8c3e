"""Signs that lower is better, or that the cells do not all run one way."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from banditdim.instances.options import AS_IS, MAXIMIZE, MINIMIZE, Options
from banditdim.instances.review import words
from banditdim.instances.review.findings import Question, passing, question
from banditdim.instances.wording import listed, quoted


def unstated(options: Options, source: str | None, heading: str, arms: Sequence[str]) -> Iterator[Question]:
    """No direction is given, and a name says that the cells are costs."""
    if options.minimize is not None or options.minimize_where:
        return
    file_name = PurePath(source or "").name
    if heading and words.direction_of(heading) == "lower":
        seen = f"The column {quoted(heading)} is named like a cost."
    elif word := _common_cost(arms):
        seen = f"Each name has the word {quoted(word)}, as in {quoted(arms[0])}."
    elif words.names_a_file_of_costs(file_name) and words.direction_of(heading) is None:
        seen = "The file's name says that its cells are costs."
    else:
        return
    yield which_is_better(seen)


def which_is_better(seen: str) -> Question:
    return question(seen, passing("If lower is better", MINIMIZE), passing("If higher is", MAXIMIZE))


def _common_cost(names: Sequence[str]) -> str | None:
    if not names or not all(words.direction_of(name) == "lower" for name in names):
        return None
    costs = (word for word in words.measure_words(names[0]) if words.direction_of(word) == "lower")
    return next(costs, None)


def disagreeing(columns: Sequence[str], options: Options) -> Iterator[Question]:
    """A loss stands beside an accuracy, or a bare `time` beside the names of arms."""
    directions = [words.direction_of(name) for name in columns]
    lower = [name for name, direction in zip(columns, directions, strict=True) if direction == "lower"]
    higher = [name for name, direction in zip(columns, directions, strict=True) if direction == "higher"]
    if lower and higher:
        yield question(
            f"The columns run different ways: {_listed(lower)} beside {_listed(higher)}.",
            passing("For those where lower is better", options.excluding_columns(higher), MINIMIZE),
            passing("For those where higher is", options.excluding_columns(lower), MAXIMIZE),
            passing("If they all run one way", AS_IS),
        )
        return
    bare = [name for name in lower if words.is_only_a_cost(name) and name not in options.columns]
    if bare and 2 * len(lower) < len(columns):
        yield question(
            f"Unlike the other columns, {_listed(bare)} is named like a cost.",
            passing("If it holds no rewards", options.excluding_columns(bare)),
            passing("If it does", AS_IS),
        )


def _listed(names: Sequence[str]) -> str:
    return listed([quoted(name) for name in names], 4)
