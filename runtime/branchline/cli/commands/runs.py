"""The commands that move a thread on, or show where it stands. Each prints a view."""

from typing import TYPE_CHECKING

import click

from branchline.cli.options import Output, parse_json, parse_object, with_workspace

if TYPE_CHECKING:
    from branchline.records import View
    from branchline.service.workspace import Workspace


def _show(output: Output, view: "View", *, whole: bool = False) -> int:
    from branchline.cli.wording import view_text

    output.show(view, lambda: view_text(view, whole=whole))
    return int(view.status == "failed")


@click.command()
@click.argument("flow")
@click.argument("message", required=False)
@click.option("--thread", help="Continue this thread, or start it. Default: a new one.")
@click.option("--input", "values", metavar="JSON", help="Values for state fields.")
@with_workspace
def run(
    workspace: "Workspace", output: Output, flow: str, message: str | None, thread: str | None, values: str | None
) -> int:
    """Send a message to a flow, given by its file or its id."""
    return _show(output, workspace.run(flow, message, thread=thread, input=parse_object(values, "--input")))


@click.command()
@click.argument("thread")
@click.option("--decision", metavar="JSON", help='Such as {"type": "reject", "message": "Too dear"}, or just approve.')
@click.option("--id", "pause", metavar="PAUSE", help="The pause that the decision is for.")
@with_workspace
def resume(workspace: "Workspace", output: Output, thread: str, decision: str | None, pause: str | None) -> int:
    """Decide a pause, pass a breakpoint, or continue a failed run."""
    sent = decision if decision is None or decision.isalpha() else parse_json(decision, "--decision")
    return _show(output, workspace.resume(thread, sent, pause=pause))


@click.command()
@click.argument("thread")
@click.option("--at", metavar="CHECKPOINT", help="Show the thread as it was here.")
@with_workspace
def state(workspace: "Workspace", output: Output, thread: str, at: str | None) -> None:
    """Show a thread's conversation, state and pauses."""
    _show(output, workspace.state(thread, at), whole=True)


@click.command()
@click.argument("thread")
@click.option("--at", required=True, metavar="CHECKPOINT", help="Where the new branch starts.")
@click.option("--set", "values", metavar="JSON", help="Values that replace state fields.")
@click.option("--latest", is_flag=True, help="Run on the flow's file as it is today.")
@click.option("--again", is_flag=True, help="Run effects that have no approval, even if another branch ran them.")
@with_workspace
def fork(
    workspace: "Workspace", output: Output, thread: str, at: str, values: str | None, latest: bool, again: bool
) -> int:
    """Start a new branch at a checkpoint, and run on."""
    return _show(output, workspace.fork(thread, at, values=parse_object(values, "--set"), latest=latest, again=again))


@click.command()
@click.argument("thread")
@click.argument("branch")
@with_workspace
def switch(workspace: "Workspace", output: Output, thread: str, branch: str) -> None:
    """Make another branch the current one."""
    _show(output, workspace.switch(thread, branch))


@click.command()
@click.argument("thread")
@with_workspace
def stop(workspace: "Workspace", output: Output, thread: str) -> None:
    """Stop a running thread. `resume` continues it."""
    _show(output, workspace.stop(thread))


COMMANDS = [run, resume, state, fork, switch, stop]
