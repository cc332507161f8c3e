"""The verify command."""

import sys

import click

from banditdim.solver.cli.terminal import show


@click.command(short_help="Check saved results from the definitions.")
@click.argument("result")
@click.option("--instance", metavar="SOURCE", help="Read the table here, if it has moved or was piped in.")
@click.option("--replies", metavar="FILE", help="Read the table of replies here, if it has moved.")
@click.option(
    "--strict/--partial",
    default=True,
    help="Pass only if every claim was checked, which is the default; or also if some rest on search.",
)
@click.option(
    "--explain", is_flag=True, help="Say why each bound holds, with the first 100 steps of its proof."
)
def verify(result: str, instance: str | None, replies: str | None, strict: bool, explain: bool) -> None:
    """Check RESULT, which is JSON or JSON Lines, against its table.

    It calls no solver. The exit status is 0 only if every bound, value and verdict was checked. For a proof
    of each bound, compute the result with --certify.
    """
    from banditdim.instances.sources import text_in
    from banditdim.solver.verify.documents import sections_in
    from banditdim.solver.verify.instances import Given
    from banditdim.solver.verify.limits import BYTE_LIMIT
    from banditdim.solver.verify.verdict import Verdict

    sections = []
    for section in sections_in(text_in(result, BYTE_LIMIT), Given(instance, replies), explain):
        show(section.lines())
        sections.append(section)
    verdict = Verdict(tuple(sections), strict)
    for advice in verdict.advice():
        show([advice.for_command_line()])
    sys.exit(0 if verdict else 1)
