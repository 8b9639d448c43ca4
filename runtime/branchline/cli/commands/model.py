"""`branchline model`: the Settings page on the command line."""

import sys
from typing import TYPE_CHECKING, Any

import click

from branchline.cli.options import Output, with_output
from branchline.errors import Refused

if TYPE_CHECKING:
    from branchline.service.settings import ModelSettings

profile_option = click.option(
    "--profile", default="default", show_default=True, help="Flows use it with `model: profile:NAME`."
)


@click.group()
def model() -> None:
    """Connect, test and list models."""


@model.command()
@with_output
def show(output: Output) -> None:
    """List the connections in use. Keys are never printed."""
    _show(output)


@model.command("set")
@profile_option
@click.option("--base-url", metavar="URL", help="An OpenAI-compatible server. Changing it drops the saved key.")
@click.option("--model", metavar="NAME", help="The model for flows that name none.")
@click.option("--key", "read_key", is_flag=True, help="Ask for the API key, or read it from standard input.")
@click.option("--timeout", type=float, help="Seconds of silence before giving up.")
@click.option("--retries", type=int, help="Further tries when a request fails before the reply starts.")
@click.option("--temperature", type=float)
@click.option("--max-tokens", type=int, help="The longest reply.")
@with_output
def set_(output: Output, profile: str, read_key: bool, **options: Any) -> None:
    """Save a connection, or change part of one."""
    changes = {name: value for name, value in options.items() if value is not None}
    if not (changes or read_key):
        raise click.UsageError("nothing to set; try: branchline model set --base-url URL --model NAME --key")
    if read_key:
        # Never an argument: those show in the shell's history and in the process list.
        typed = sys.stdin.isatty()
        changes["api_key"] = click.prompt("API key", hide_input=True, err=True) if typed else sys.stdin.readline()
    _settings().save(profile, **changes)
    _show(output)


@model.command()
@profile_option
@with_output
def test(output: Output, profile: str) -> None:
    """Ask the model for one word, and say what is wrong if it does not answer."""
    from branchline.graph.models.connection import PROFILE_PREFIX, choose
    from branchline.service.settings import current_settings

    profiles = current_settings().profiles
    if not profiles:
        raise Refused("no model is connected. Connect one in Settings, or with `branchline model set`")
    connection = choose(profiles, PROFILE_PREFIX + profile)
    _settings().test(connection)
    output.show(
        {"profile": profile, "base_url": connection.base_url, "model": connection.model},
        lambda: f"{connection.model} at {connection.base_url} answered.",
    )


@model.command()
@profile_option
@with_output
def remove(output: Output, profile: str) -> None:
    """Forget a saved connection and its key."""
    _settings().remove(profile)
    _show(output)


@model.command()
@click.argument("name")
@with_output
def embeddings(output: Output, name: str) -> None:
    """Choose how memories are searched: a model's name, profile:NAME/MODEL, local, or keywords."""
    _settings().save_embeddings(name)
    _show(output)


def _settings() -> "ModelSettings":
    """Whoever runs the command owns the settings file."""
    from branchline.records import ADMINISTRATOR
    from branchline.service.settings import ModelSettings

    return ModelSettings(ADMINISTRATOR)


def _show(output: Output) -> None:
    from branchline.service.settings import current_settings, overriding_variables, settings_path

    settings, variables = current_settings(), list(overriding_variables().values())
    lines = [
        f"{name}: {connection.model or 'no model named'} at {connection.base_url}, "
        + ("with a key" if connection.key else "no key")
        for name, connection in settings.profiles.items()
    ] or ["No model is connected, so replies are scripted. Connect one with `branchline model set`."]
    lines += [f"embeddings: {settings.embeddings or 'keywords'}", f"file: {settings_path()}"]
    if variables:
        lines.append(f"overridden by: {', '.join(variables)}")
    document = {
        "profiles": {
            name: connection.model_dump(exclude={"api_key"}) | {"has_key": bool(connection.key)}
            for name, connection in settings.profiles.items()
        },
        "embeddings": settings.embeddings,
        "file": str(settings_path()),
        "overridden_by": variables,
    }
    output.show(document, lambda: "\n".join(lines))


COMMANDS = [model]
