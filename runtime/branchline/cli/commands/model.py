"""`branchline model`: the Settings page on the command line."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from branchline.cli.options import Output, with_output
from branchline.errors import ModelError, Refused

if TYPE_CHECKING:
    from branchline.service.no_database import ModelSettings
    from branchline.service.plain import Connection, Preset, Settings

profile_option = click.option(
    "--profile", default="default", show_default=True, help="Flows use it with `model: profile:NAME`."
)
preset_option = click.option(
    "--preset",
    "preset_name",
    metavar="NAME",
    help="A well-known server, such as openai or ollama: see `model presets`.",
)
key_option = click.option(
    "--key", "read_key", is_flag=True, help="Ask for the API key, or read it from standard input."
)


@click.group()
def model() -> None:
    """Connect, test and list models."""


@model.command()
@with_output
def show(output: Output) -> None:
    """List the connections in use. Keys are never printed."""
    _show(output)


@model.command()
@with_output
def presets(output: Output) -> None:
    """List the well-known servers that --preset takes."""
    from branchline.service.plain import AZURE_EXAMPLE, PRESETS

    output.show(
        [
            {"name": name, "title": one.title, "base_url": one.base_url, "needs_key": one.needs_key, "note": one.note}
            for name, one in PRESETS.items()
        ],
        lambda: "\n".join(f"{name:<12}{preset.base_url or AZURE_EXAMPLE}" for name, preset in PRESETS.items()),
    )


@model.command("set")
@profile_option
@preset_option
@click.option("--base-url", metavar="URL", help="An OpenAI-compatible server. Changing it drops the key and --extra.")
@click.option("--model", metavar="NAME", help="The model for flows that name none.")
@key_option
@click.option("--timeout", type=float, help="Seconds of silence before giving up.")
@click.option("--retries", type=int, help="Further tries when a request fails before the reply starts.")
@click.option("--temperature", type=float)
@click.option("--max-tokens", type=int, help="The longest reply.")
@click.option(
    "--extra",
    metavar="NAME=VALUE|JSON",
    multiple=True,
    help="Further request fields, such as enable_thinking=false. Repeatable. They replace the saved ones.",
)
@click.option("--no-extra", is_flag=True, help="Forget the further request fields.")
@with_output
def set_(
    output: Output,
    profile: str,
    preset_name: str | None,
    read_key: bool,
    extra: tuple[str, ...],
    no_extra: bool,
    **options: Any,
) -> None:
    """Save a connection, or change part of one."""
    from branchline.service.plain import read_extra

    settings = _settings()
    preset, server = _server(preset_name, options.pop("base_url"))
    changes = server | {name: value for name, value in options.items() if value is not None}
    if extra and no_extra:
        raise click.UsageError("give --extra or --no-extra, not both")
    if extra or no_extra:
        changes["extra"] = read_extra(extra)
    if not (changes or read_key):
        raise click.UsageError("nothing to set; try: branchline model set --preset NAME --model NAME --key")
    if preset and "model" not in changes:
        _require_model(profile, server["base_url"])
    if read_key:
        changes["api_key"] = _read_key()
    if preset:
        settings.save_preset(profile, preset, **changes)
    else:
        settings.save(profile, **changes)
    _show(output, preset.note if preset else "")


@model.command("list")
@profile_option
@preset_option
@click.option("--base-url", metavar="URL", help="Ask this server in place of the connected one.")
@key_option
@with_output
def list_(output: Output, profile: str, preset_name: str | None, base_url: str | None, read_key: bool) -> None:
    """List a server's models. Nothing is saved."""
    from branchline.service.plain import Connection

    preset, server = _server(preset_name, base_url)
    connection = _settings().draft(profile, **server) if server else _connected(profile, "any")
    if read_key:
        connection = Connection.checked(dict(connection) | {"api_key": _read_key()})
    names = _settings().models(connection, preset)
    output.show({"base_url": connection.base_url, "models": names}, lambda: "\n".join(names))


@model.command()
@profile_option
@with_output
def test(output: Output, profile: str) -> int:
    """Try a reply, a tool call and a structured answer, and say what to do about those that fail."""
    from branchline.service.plain import TITLES

    connection = _connected(profile)
    checks = list(_settings().test(connection))
    failed = [check for check in checks if check.outcome == "failed"]
    if checks[0] in failed and not output.as_json:
        raise ModelError(f"{checks[0].problem}\n{checks[0].advice}".strip())
    lines = [f"{connection.model} at {connection.base_url} answered."]
    for check in checks:
        lines.append(f"  {TITLES[check.name]}: {check.outcome}")
        lines += [f"    {words}" for words in (check.problem, check.advice) if words]
    document = {"profile": profile, "base_url": connection.base_url, "model": connection.model}
    report = {"ok": not failed, "checks": checks} | ({"error": failed[0].problem} if failed else {})
    output.show(document | report, lambda: "\n".join(lines))
    return 1 if failed else 0


@model.command()
@click.argument("profile")
@with_output
def default(output: Output, profile: str) -> None:
    """Use a named profile for the flows that name none."""
    _settings().make_default(profile)
    _show(output)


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
    from branchline.service.no_database import ModelSettings

    return ModelSettings(ADMINISTRATOR)


def _server(preset_name: str | None, base_url: str | None) -> "tuple[Preset | None, dict[str, Any]]":
    """The preset, and the change of address that the two options ask for."""
    from branchline.service.plain import AZURE_EXAMPLE, preset_named

    if preset_name is None:
        return None, {} if base_url is None else {"base_url": base_url}
    preset = preset_named(preset_name)
    if not (base_url or preset.base_url):
        raise Refused(f"{preset.title} needs your own address: add --base-url {AZURE_EXAMPLE}")
    return preset, {"base_url": base_url or preset.base_url}


def _require_model(profile: str, base_url: str) -> None:
    """A saved name will do only on its own server. Asked before the key, so that nobody types that in vain."""
    from branchline.service.no_database import saved_settings

    draft, saved = _settings().draft(profile, base_url=base_url, model=""), saved_settings().profiles.get(profile)
    if not (draft.model or (saved and saved.model and saved.base_url == draft.base_url)):
        raise Refused("name the model with --model. `branchline model list --preset NAME` shows those of a server")


def _read_key() -> str:
    # Never an argument: those show in the shell's history and in the process list.
    return str(click.prompt("API key", hide_input=True, err=True)) if sys.stdin.isatty() else sys.stdin.readline()


def _connected(profile: str, model: str = "") -> "Connection":
    from branchline.service.no_database import current_settings
    from branchline.service.plain import PROFILE_PREFIX, choose

    connections = current_settings().connections
    if not connections:
        raise Refused("no model is connected. Connect one in Settings, or with `branchline model set`")
    return choose(connections, f"{PROFILE_PREFIX}{profile}/{model}")


def _default_in_words(settings: "Settings") -> str:
    default = settings.connections.get("default")
    if not settings.profiles:
        return "No model is connected, so replies are scripted. Connect one with `branchline model set`."
    if default is None:
        fix = f"branchline model default {next(iter(settings.profiles))}"
        return f"Flows with no `model` fail, as no profile is the default. Choose one: `{fix}`"
    if not default.model:
        which = f" --profile {settings.default_profile}" if settings.default_profile else ""
        return f"Flows with no `model` fail until you name one: `branchline model set{which} --model NAME`"
    source = f"the profile {settings.default_profile}" if settings.default_profile else "the default connection"
    return f"Flows with no `model` use {default.model} from {source}."


def _show(output: Output, note: str = "") -> None:
    from branchline.service.no_database import current_settings, overriding_variables, settings_path

    settings, variables = current_settings(), list(overriding_variables().values())
    lines = [
        f"{name}: {connection.model or 'no model named'} at {connection.base_url}, "
        + ("with a key" if connection.key else "no key")
        + (f", extra {json.dumps(connection.extra, ensure_ascii=False)}" if connection.extra else "")
        for name, connection in settings.profiles.items()
    ]
    lines.append(_default_in_words(settings))
    lines += [f"embeddings: {settings.embeddings or 'keywords'}", f"file: {settings_path()}"]
    if variables:
        lines.append(f"overridden by: {', '.join(variables)}")
    if note:
        lines.append(note)
    used = settings.connections.get("default")
    document = {
        "profiles": {
            name: connection.model_dump(exclude={"api_key"}) | {"has_key": bool(connection.key)}
            for name, connection in settings.profiles.items()
        },
        "default": used and {"profile": settings.default_profile or "default", "model": used.model},
        "embeddings": settings.embeddings,
        "file": str(settings_path()),
        "overridden_by": variables,
    }
    output.show(document, lambda: "\n".join(lines))


COMMANDS = [model]
