"""`branchline migrate`: from a laptop's file to a team's server, or back."""

from contextlib import closing
from pathlib import Path

import click

from branchline.cli.options import Output, with_output
from branchline.errors import NotFound


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@with_output
def migrate(output: Output, source: str, target: str) -> None:
    """Copy everything to an empty database. Each is a SQLite path or a postgresql:// URL. FROM stays as it is."""
    from rich.console import Console
    from rich.text import Text

    from branchline.language.files import exists
    from branchline.storage.connect import connect
    from branchline.storage.copying import copy_database

    if "://" not in source and not (exists(path := Path(source).expanduser()) and path.is_file()):
        raise NotFound(f"there is no database at {source}. The default one is .branchline/branchline.db")
    if target == "memory":
        raise NotFound("a copy in memory would end with this command. Name a file or a postgresql:// URL")
    with (
        closing(connect(source, upgrade=False)) as old,
        closing(connect(target)) as new,
        Console(stderr=True).status("") as status,
    ):
        counts = copy_database(old, new, lambda what: status.update(Text(f"Copying {what}")))
    output.show({"copied": counts}, lambda: "Copied " + ", ".join(f"{what}: {n}" for what, n in counts.items()))


COMMANDS = [migrate]
