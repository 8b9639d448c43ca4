"""Model settings: saved in the user's own configuration folder, never beside the flows, under the environment.

A key belongs to the base URL that it was set for. Whatever changes the URL leaves the key behind.
"""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock
from platformdirs import user_config_path

from branchline.errors import Forbidden, InvalidValue, ModelError, NotFound, Refused, suggestion
from branchline.graph.models.checks import Check
from branchline.graph.models.connection import DEFAULT_PROFILE, OPENAI_URL, PROFILE_PREFIX, Connection, choose
from branchline.graph.models.embeddings import ServerEmbeddings
from branchline.graph.models.presets import OTHER, Preset, completed_url, preset_at
from branchline.records import ADMINISTRATOR

if TYPE_CHECKING:
    from branchline.graph.models.base import Model

_PROFILE_NAME = re.compile(r"[\w-]{1,40}")
_NO_MODEL = "model: the name is empty; choose one from the server's list, or type it"
_VARIABLES = {
    "base_url": ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "api_key": ("OPENAI_API_KEY",),
    "model": ("BRANCHLINE_MODEL",),
    "embeddings": ("BRANCHLINE_EMBEDDING_MODEL",),
}


@dataclass
class Settings:
    profiles: dict[str, Connection] = field(default_factory=dict)
    embeddings: str = ""
    # The named profile that serves as the default connection while there is no other.
    default_profile: str = ""

    @property
    def connections(self) -> dict[str, Connection]:
        """What runs choose from."""
        if not self.default_profile:
            return self.profiles
        default = self.profiles[self.default_profile]
        model = _model_variable(DEFAULT_PROFILE) or default.model
        return self.profiles | {DEFAULT_PROFILE: default.model_copy(update={"model": model})}


def settings_path() -> Path:
    return Path(os.environ.get("BRANCHLINE_SETTINGS") or user_config_path("branchline", False) / "settings.json")


def saved_settings() -> Settings:
    path = settings_path()
    try:
        document = json.loads(path.read_bytes())
        profiles = {name: Connection.checked(values) for name, values in document.get("profiles", {}).items()}
        default = str(document.get("default_profile", ""))
        usable = default in profiles and DEFAULT_PROFILE not in profiles
        return Settings(profiles, str(document.get("embeddings", "")), default if usable else "")
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except (OSError, ValueError, AttributeError, InvalidValue) as error:
        raise Refused(f"cannot read the model settings in {path}: {error}. Repair or delete that file") from None


def overriding_variables() -> dict[str, str]:
    """For each setting that the environment gives, the name of its variable."""
    return {
        setting: name
        for setting, names in _VARIABLES.items()
        for name in reversed(names)
        if os.environ.get(name, "").strip()
    }


def current_settings() -> Settings:
    """The saved settings with the environment laid over them."""
    settings, variables = saved_settings(), overriding_variables()
    given = {setting: os.environ[name].strip() for setting, name in variables.items()}
    settings.embeddings = given.pop("embeddings", settings.embeddings)
    saved = settings.profiles.get(DEFAULT_PROFILE)
    if "base_url" in given or "api_key" in given:
        try:
            # A key with no URL beside it was issued by OpenAI, whatever server is saved.
            url = Connection.checked(given).base_url
        except InvalidValue as error:
            message = re.sub("base_url|api_key", lambda word: variables[word[0]], str(error))
            raise InvalidValue(message) from None
        saved, settings.default_profile = settings.connections.get(DEFAULT_PROFILE), ""
        saved = saved if saved and saved.base_url == url else Connection()
    if saved:
        settings.profiles[DEFAULT_PROFILE] = Connection.checked(dict(saved) | given)
    return settings


def current_model(demo: bool = False) -> "Model":
    """The model for the next run: the connected servers, or the flow's demo rules when there are none."""
    from branchline.graph.models.demo import DemoModel
    from branchline.graph.models.server import ServerModel

    profiles = connected_servers(demo)
    return ServerModel(profiles) if profiles else DemoModel()


def connected_servers(demo: bool) -> dict[str, Connection]:
    return {} if demo else current_settings().connections


def embedding_setting() -> str:
    """A model's name, `profile:NAME/MODEL`, `local[:MODEL]`, or `keywords`, which empty also means."""
    return current_settings().embeddings


def server_embeddings(setting: str) -> ServerEmbeddings:
    return ServerEmbeddings(choose(current_settings().connections, setting))


class ModelSettings:
    """Changing and testing the settings. They decide where everyone's messages go, so only the administrator may."""

    def __init__(self, user: str) -> None:
        if user != ADMINISTRATOR:
            raise Forbidden("only the administrator may see or change the model settings")

    def draft(self, profile: str, **changes: Any) -> Connection:
        """The connection in use with these changes, to test before saving."""
        drafts = [
            _changed(settings.profiles.get(profile), changes) for settings in (saved_settings(), current_settings())
        ]
        draft = next((draft for draft in drafts if draft.key), drafts[0])
        return draft.model_copy(update={"model": draft.model or _model_variable(profile)})

    def save(self, profile: str, **changes: Any) -> Connection:
        """Change part of a connection. The model may be left for later or to flows, but not given as empty."""
        if not _PROFILE_NAME.fullmatch(profile):
            raise InvalidValue("a profile's name has 1 to 40 letters, digits, - or _")
        with _editing() as settings:
            draft = self.draft(profile, **changes)
            is_whole = "base_url" in changes or ("model" in changes and draft.key)
            if settings.default_profile and profile == DEFAULT_PROFILE and not is_whole:
                # Else a new key for the profile in use would be saved for OpenAI.
                raise InvalidValue(
                    f"to change the profile in use, add --profile {settings.default_profile}. "
                    "For a new default connection, give its base URL or a preset"
                )
            # Else saving the empty form would end the scripted replies and put nothing in their place.
            if draft.base_url == OPENAI_URL and not draft.key:
                raise InvalidValue(f"{OPENAI_URL} needs an API key; give one, or the base URL of another server")
            if "model" in changes and not draft.model:
                raise InvalidValue(_NO_MODEL)
            if profile == DEFAULT_PROFILE:
                settings.default_profile = ""
            elif not (settings.profiles or current_settings().profiles):
                # The first connection ends the scripted replies, so it takes their place.
                settings.default_profile = profile
            settings.profiles[profile] = _changed(settings.profiles.get(profile), changes)
        return settings.profiles[profile]

    def save_preset(self, profile: str, preset: Preset, **changes: Any) -> Connection:
        """Save a connection that is ready for use."""
        draft = self.draft(profile, **changes)
        # A gateway in the provider's place may hold the key itself.
        if preset.needs_key and not draft.key and preset_at(draft.base_url) == preset:
            raise InvalidValue(f"{preset.title} needs an API key")
        return self.save(profile, **changes)

    def make_default(self, profile: str) -> None:
        """Let a named profile serve the flows that name none."""
        with _editing() as settings:
            if profile not in settings.profiles:
                raise NotFound(f"no saved profile {profile!r}{suggestion(profile, settings.profiles)}")
            if profile == DEFAULT_PROFILE:
                return
            if DEFAULT_PROFILE in settings.profiles:
                raise Refused("a default connection is saved. Change it, or remove it first: `branchline model remove`")
            settings.default_profile = profile

    def remove(self, profile: str) -> None:
        """No other profile takes over as the default: its server was not chosen for those messages."""
        with _editing() as settings:
            if settings.profiles.pop(profile, None) is None:
                raise NotFound(f"no saved profile {profile!r}{suggestion(profile, settings.profiles)}")
            if settings.default_profile == profile:
                settings.default_profile = ""

    def save_embeddings(self, setting: str) -> None:
        """A server's model is tried first, since a wrong name would break every search."""
        setting = setting.strip()
        if setting.startswith(PROFILE_PREFIX) and not setting.partition("/")[2]:
            raise InvalidValue(f"name the embedding model too: {setting.rstrip('/')}/MODEL")
        if setting.partition(":")[0] not in ("", "keywords", "local"):
            try:
                server_embeddings(setting).embed(["test"])
            except ModelError as error:
                raise InvalidValue(str(error)) from None
        with _editing() as settings:
            settings.embeddings = setting

    def models(self, connection: Connection, preset: Preset | None = None) -> list[str]:
        """The names that the server lists. Raises ModelError with the cause when it lists none."""
        from branchline.graph.models.listing import list_models

        return list_models(connection, preset if preset and preset != OTHER else preset_at(connection.base_url))

    def test(self, connection: Connection) -> Iterator[Check]:
        """Try a reply, a tool round trip and a structured answer. Each check comes as it ends."""
        from branchline.graph.models.trial import try_connection

        if not connection.model:
            raise InvalidValue(_NO_MODEL)
        return try_connection(connection)


def _model_variable(profile: str) -> str:
    name = overriding_variables().get("model")
    return os.environ[name].strip() if name and profile == DEFAULT_PROFILE else ""


def _changed(saved: Connection | None, changes: dict[str, Any]) -> Connection:
    values = dict(saved or Connection())
    url = Connection.checked({"base_url": completed_url(changes.get("base_url", values["base_url"]))}).base_url
    if url != values["base_url"]:
        # Another server would refuse this one's own fields.
        values |= {"api_key": "", "extra": {}}
    return Connection.checked(values | changes | {"base_url": url})


@contextmanager
def _editing() -> Iterator[Settings]:
    path = settings_path()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            settings = saved_settings()
            yield settings
            _write(path, settings)
    except OSError as error:
        raise Refused(f"cannot save the model settings in {path}: {error.strerror}") from None


def _write(path: Path, settings: Settings) -> None:
    profiles = {
        name: connection.model_dump(exclude_defaults=True) | {"api_key": connection.key}
        for name, connection in settings.profiles.items()
    }
    document = {"profiles": profiles, "embeddings": settings.embeddings, "default_profile": settings.default_profile}
    # mkstemp makes the file readable by its owner alone, before any key is in it.
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".settings-")
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            json.dump(document, file, indent=2)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
