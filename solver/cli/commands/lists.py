"""The commands that list the measures and the families."""

import click


@click.command()
def measures() -> None:
    """List the measures."""
    from banditdim.solver.output.tables import measures_table

    click.echo(measures_table())


@click.command()
def families() -> None:
    """List the built-in families of tables."""
    from banditdim.instances.families.named import FAMILIES
    from banditdim.solver.output.tables import table_text

    click.echo(table_text(("", ""), ((family.usage, family.meaning) for family in FAMILIES.values())))
