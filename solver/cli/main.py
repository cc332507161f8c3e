"""The `banditdim` command."""

import gc
import io
import os
import signal
import sys
import warnings

import click

from banditdim.instances.errors import InputError, SolverError
from banditdim.instances.wording import printable
from banditdim.solver.cli.commands import (
    batch,
    choose,
    compute,
    draw,
    export,
    generate,
    hunt,
    lists,
    report,
    simulate,
    suggest,
    sweep,
    table,
    verify,
)

_COMMANDS = [
    batch.batch,
    choose.choose,
    compute.compute,
    draw.draw,
    export.export,
    generate.generate,
    hunt.hunt,
    lists.families,
    lists.measures,
    report.report,
    simulate.simulate,
    suggest.suggest,
    sweep.sweep,
    table.table,
    verify.verify,
]


@click.group(
    commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="banditdim", prog_name="banditdim")
def banditdim() -> None:
    """How hard is it to find a good arm? banditdim gives exact answers that can be checked.

    Its input is a table. Each column is an arm. Each row is a reward function that may be the true one, or a
    task on which the arms have been run. To see it at work, run: banditdim compute signpost:3
    """


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"warning: {printable(str(message))}", err=True)


def _buffer_standard_output() -> None:
    """Under PYTHONUNBUFFERED, Python drops the rest of a write that a full disk cuts short.

    A buffer goes on until all is written, or raises. Each piece of output is flushed anyway.
    """
    stream = sys.stdout
    if isinstance(stream, io.TextIOWrapper) and isinstance(stream.buffer, io.FileIO):
        sys.stdout = open(stream.fileno(), "w", encoding=stream.encoding, closefd=False)  # noqa: SIM115


def main(arguments: list[str] | None = None) -> None:
    # The matrices here are small, and idle BLAS threads would take the core that a solver needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # A result may be a million small objects, and none of them is garbage.
    _buffer_standard_output()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Unwinding removes a file that is half written.
    former_handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    former_display = warnings.showwarning
    warnings.showwarning = _show_warning
    try:
        sys.exit(banditdim.main(arguments, "banditdim", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(130)
    except (InputError, SolverError) as error:
        click.echo(f"error: {error.message.for_command_line()}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        click.echo(f"error: {error}", err=True)
        sys.exit(1)
    except MemoryError:
        click.echo("error: the memory ran out.", err=True)
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, former_handler)
        warnings.showwarning = former_display
