"""The `branchline` command. Each module in `commands` adds its `COMMANDS`, and imports heavy things lazily."""

import json
import pkgutil
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import TextIO

import click

from branchline.cli import commands
from branchline.cli.options import Commands, usage_message
from branchline.cli.streams import answering
from branchline.errors import BranchlineError, Refused


class _AllCommands(Commands):
    """Reads the modules of `commands` only as far as the one that is wanted."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((command for command in _commands() if command.name == cmd_name), None)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(str(command.name) for command in _commands())


def _commands() -> Iterator[click.Command]:
    for module in pkgutil.iter_modules(commands.__path__):
        yield from import_module(f"{commands.__name__}.{module.name}").COMMANDS


@click.group(cls=_AllCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="branchline")
def cli() -> None:
    """Run, approve and fork LangGraph flows written in YAML. With no command, starts the app."""


def main(args: list[str] | None = None) -> int:
    """Exit status: 0 for done or paused, 1 for a failed run or check, 2 for a refused request."""
    with answering(for_good=args is None) as answers:
        return _run(sys.argv[1:] if args is None else args, answers)


def _run(args: list[str], answers: TextIO) -> int:
    if not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")):
        args = ["app", *args]
    try:
        return int(cli.main(args, prog_name="branchline", standalone_mode=False) or 0)
    except click.UsageError as error:
        message, status = usage_message(error, args), 2
    except click.ClickException as error:
        message, status = error.format_message(), 2
    except BranchlineError as error:
        message, status = str(error), 2 if isinstance(error, Refused) else 1
    except click.Abort:
        return 130
    if "--json" in args:
        click.echo(json.dumps({"error": message}, ensure_ascii=False), answers)
    else:
        click.echo(f"error: {message}", err=True)
    return status
