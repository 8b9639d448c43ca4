"""Connections to OpenAI-compatible servers, and which one a model's name refers to."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from branchline.errors import InvalidValue, ModelError, suggestion

OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_PROFILE = "default"
PROFILE_PREFIX = "profile:"
# Request fields that carry the conversation, or decide the shape of the reply.
_OWN_FIELDS = (
    *("model", "messages", "input", "instructions", "previous_response_id", "conversation", "background"),
    *("tools", "tool_choice", "functions", "function_call", "response_format", "stream", "stream_options", "n"),
)


class Connection(BaseModel):
    """A server and its key. They travel together, so that a key never reaches another server."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, hide_input_in_errors=True)

    base_url: str = OPENAI_URL
    api_key: SecretStr = SecretStr("")
    model: str = ""
    # The longest silence, before the reply or within it.
    timeout: float = Field(default=120, gt=0, le=3600)
    retries: int = Field(default=2, ge=0, le=10)
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_tokens: int | None = Field(default=None, ge=1)
    # Further request fields, such as `enable_thinking`.
    extra: dict[str, Any] = Field(default_factory=dict)

    @field_validator("base_url")
    @classmethod
    def _tidy_url(cls, url: str) -> str:
        url = url.strip().rstrip("/").removesuffix("/chat/completions")
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or " " in url or not url.isprintable():
            raise ValueError("must start with http:// or https://, such as http://localhost:11434/v1")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("is shown in messages, so it cannot hold a password or a query; set the key instead")
        if parts.port == 0:
            raise ValueError("has no usable port")
        return url

    @field_validator("api_key")
    @classmethod
    def _tidy_key(cls, key: SecretStr) -> SecretStr:
        text = key.get_secret_value().strip()
        if not (text.isascii() and text.isprintable()):
            raise ValueError("holds a character that no key has; paste it again")
        return SecretStr(text)

    @field_validator("model")
    @classmethod
    def _tidy_model(cls, model: str) -> str:
        return model.strip()

    @field_validator("extra")
    @classmethod
    def _check_extra(cls, extra: dict[str, Any]) -> dict[str, Any]:
        if taken := [name for name in extra if name in _OWN_FIELDS]:
            raise ValueError(f"cannot hold {', '.join(taken)}, which Branchline decides for each request")
        try:
            json.dumps(extra, allow_nan=False, ensure_ascii=False).encode()
        except (TypeError, ValueError, RecursionError):
            raise ValueError("holds a value that JSON does not have, such as NaN") from None
        return extra

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> "Connection":
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = [
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
                for fault in error.errors()
            ]
            raise InvalidValue("; ".join(faults)) from None

    @property
    def key(self) -> str:
        return self.api_key.get_secret_value()


def choose(profiles: Mapping[str, Connection], name: str | None) -> Connection:
    """The connection for `MODEL`, `profile:NAME` or `profile:NAME/MODEL`, with its model filled in."""
    profile, model = DEFAULT_PROFILE, name or ""
    if model.startswith(PROFILE_PREFIX):
        profile, _, model = model.removeprefix(PROFILE_PREFIX).partition("/")
    if profile == DEFAULT_PROFILE and profiles and profile not in profiles:
        raise ModelError(
            f"there is no default connection, only named profiles ({', '.join(profiles)})\n"
            f"Make one the default in Settings, or with `branchline model default {next(iter(profiles))}`"
        )
    if profile not in profiles:
        raise ModelError(
            f"no model profile {profile!r}{suggestion(profile, profiles)}\n"
            "Add it in Settings, or with `branchline model set --profile NAME`"
        )
    connection = profiles[profile]
    if not (model or connection.model):
        raise ModelError(
            f"no model is named for {connection.base_url}: set BRANCHLINE_MODEL, "
            "save one in Settings, or give the flow a `model`"
        )
    return connection.model_copy(update={"model": model or connection.model})
