"""`branchline serve`: the HTTP API."""

from typing import TYPE_CHECKING

import click

from branchline.cli.options import Output, with_workspace

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=2024, show_default=True, help="0 picks any.")
@click.option("--host", default="127.0.0.1", show_default=True, help="On any but loopback, callers need a token.")
@click.option("--require-token", is_flag=True, help="Ask for a token on loopback too, as behind a reverse proxy.")
@with_workspace
def serve(workspace: "Workspace", output: Output, port: int, host: str, require_token: bool) -> None:
    """Serve the HTTP API that langgraph_sdk and RemoteGraph speak."""
    from branchline.api import server
    from branchline.web.listening import is_loopback, listen

    require_token = require_token or not is_loopback(host)
    with listen(host, port) as listener:
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        callers = "Callers need a token." if require_token else f"Callers without a token are {workspace.user!r}."
        started = {"url": url, "flows": str(workspace.flows), "require_token": require_token}
        output.show(started, lambda: f"The API is at {url}\nFlows: {workspace.flows}\n{callers} Press Ctrl+C to stop.")
        server.serve(server.create_app(workspace, require_token=require_token), listener)


COMMANDS = [serve]
