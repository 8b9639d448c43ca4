"""`branchline migrate`: from a laptop's file to a team's server, or back."""

import click

from branchline.cli.options import Output, with_output


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@with_output
def migrate(output: Output, source: str, target: str) -> None:
    """Copy everything to an empty database. Each is a SQLite path or a postgresql:// URL. FROM stays as it is."""
    from rich.console import Console
    from rich.text import Text

    from branchline.service.no_database import copy_everything

    with Console(stderr=True).status("") as status:
        counts = copy_everything(source, target, lambda what: status.update(Text(f"Copying {what}")))
    output.show({"copied": counts}, lambda: "Copied " + ", ".join(f"{what}: {n}" for what, n in counts.items()))


COMMANDS = [migrate]
