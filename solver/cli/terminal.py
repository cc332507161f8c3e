"""What a command does around its work: reading the table, live progress, and signals."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from banditdim.instances.errors import InputError, SolverError
from banditdim.solver.cli.options import Flags, take_reading_options

if TYPE_CHECKING:
    from banditdim.instances.files import File, Output
    from banditdim.instances.table.ranked import RankedTable
    from banditdim.solver.results.result import Bounds

T = TypeVar("T")


def note(text: str) -> None:
    click.echo(f"note: {text}", err=True)


def show(lines: Iterable[str]) -> None:
    try:
        click.echo("\n".join(lines))
    except BrokenPipeError:
        raise
    except OSError as error:
        sys.stdout = None  # Python would try again as it exits.
        raise InputError(f"cannot write to standard output: {error.strerror}.") from None


def read_table(source: str, flags: Flags) -> "RankedTable":
    """Read the table by the reading options in `flags`, which lose them."""
    from banditdim.instances.loading import load_named
    from banditdim.instances.options import Options

    return load_named(source, Options.of(take_reading_options(flags)))


@contextmanager
def outcome_of(work: Callable[[], T]) -> Iterator[T]:
    """What the work returns, to be shown. If a solver failed, what was proved by then; and then the error."""
    try:
        outcome = work()
    except SolverError as error:
        if error.partial is None:
            raise
        yield cast(T, error.partial)
        raise
    yield outcome


def plot_file(path: str | None, reads: Iterable["File"], stop: threading.Event) -> "Output | None":
    from banditdim.instances.files import PLOT_SUFFIXES, Output

    return None if path is None else Output(path, PLOT_SUFFIXES, reads, stop)


def describe(table: "RankedTable", is_json: bool = False, rows: str = "function") -> None:
    """Say what was read, and how. `rows` is the command's word for them.

    Beside JSON, which says what was read itself, only the notes are printed, and on stderr.
    """
    from banditdim.solver.output.text import heading, outline, reading_notes

    if is_json:
        for each in reading_notes(table, rows):
            note(each)
    else:
        show(
            [
                heading(table, rows),
                *(f"  {each}" for each in outline(table, rows) + reading_notes(table, rows)),
            ]
        )


def describe_aside(table: "RankedTable", rows: str = "function") -> None:
    """The same on stderr, for a command whose output is a file or is read by a program."""
    from banditdim.solver.output.text import heading, outline, reading_notes

    for each in (heading(table, rows), *outline(table, rows), *reading_notes(table, rows)):
        note(each)


@contextmanager
def stoppable() -> Iterator[threading.Event]:
    """The first signal sets the event, and the command exits once it has printed. A second breaks off."""
    stop = threading.Event()
    received: list[int] = []

    def handle(number: int, _: object) -> None:
        received.append(number)
        if len(received) > 1 and number == signal.SIGINT:
            raise KeyboardInterrupt
        stop.set()

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # A hang-up that is being ignored, as under nohup, stays so.
    handled = [each for each in numbers if each == signal.SIGINT or signal.getsignal(each) != signal.SIG_IGN]
    before = {number: signal.signal(number, handle) for number in handled}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if received:
        note("the search was interrupted. The bounds that are printed still hold.")
        sys.exit(128 + received[0])


@contextmanager
def live_line(text: Callable[[Any], str]) -> Iterator[Callable[[Any], None] | None]:
    """On a terminal, a line that follows the progress."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    from rich.console import Console

    with Console(stderr=True).status("starting") as status:
        yield lambda progress: status.update(text(progress))


def live_bounds() -> AbstractContextManager[Callable[["Bounds"], None] | None]:
    from banditdim.solver.figures import interval

    return live_line(lambda bounds: f"{bounds.measure}: {interval(bounds.lower, bounds.upper)}")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """On a terminal, a bar that takes the work done and the total."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
