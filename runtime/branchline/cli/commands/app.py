"""`branchline app`, which is also what `branchline` alone does."""

from typing import TYPE_CHECKING

import click

from branchline.cli.options import Output, with_workspace

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8501, or the next free one. 0 picks any.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@with_workspace
def app(workspace: "Workspace", output: Output, port: int | None, no_browser: bool) -> None:
    """Start the app on this computer."""
    import webbrowser

    from branchline.ui import server

    port = server.choose_port(port)
    url = server.url_of(port)

    def announce() -> None:
        output.show({"url": url, "flows": str(workspace.flows)}, lambda: f"Branchline is running at {url}")
        if not no_browser:
            webbrowser.open(url)

    server.serve(workspace, port, announce)


COMMANDS = [app]
