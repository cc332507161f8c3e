"""The verify command."""

import sys

import click

from banditdim.solver.cli.terminal import show


@click.command(short_help="Check saved results from the definitions.")
@click.argument("result")
@click.option("--instance", metavar="SOURCE", help="Read the table here, if it has moved or was piped in.")
@click.option("--replies", metavar="FILE", help="Read the table of replies here, if it has moved.")
@click.option("--strict", is_flag=True, help="Fail unless both bounds of every result were checked.")
@click.option(
    "--explain", is_flag=True, help="Say why each bound holds, with the first 100 steps of its proof."
)
def verify(result: str, instance: str | None, replies: str | None, strict: bool, explain: bool) -> None:
    """Check RESULT, which is JSON or JSON Lines, against its table.

    It calls no solver. The exit status is 1 if any claim is false.
    """
    from banditdim.instances.sources import text_in
    from banditdim.solver.verify.documents import sections_in
    from banditdim.solver.verify.instances import Given
    from banditdim.solver.verify.limits import BYTE_LIMIT

    status = 0
    for section in sections_in(text_in(result, BYTE_LIMIT), Given(instance, replies), explain):
        show(section.lines())
        if not section.passes(strict):
            status = 1
    sys.exit(status)
