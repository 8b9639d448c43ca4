"""Keeping secrets out of what is stored or shown. Servers like to quote them back."""

import base64
import json
import os
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, quote_plus

from branchline.language.bodies import Body, McpBody, RemoteBody

HIDDEN = "[hidden]"
# Hiding a placeholder such as "x" would only mangle the text.
MIN_SECRET_LENGTH = 4
_SHORTEST_KEY = 12
# `${NAME}`, as other MCP clients' settings write a variable. A bare `$` may be part of a password.
VARIABLE = re.compile(r"\$\{([^}]+)\}")
# Every program can read these, and results are full of their values.
_NO_SECRETS = frozenset({"HOME", "LANG", "LOGNAME", "PATH", "PWD", "SHELL", "TERM", "TMPDIR", "USER", "USERPROFILE"})


def secrets_of(body: Body) -> list[str]:
    """The values that a tool's body takes from the environment."""
    found = [os.environ.get(name, "").strip() for name in body.secrets] if isinstance(body, RemoteBody) else []
    if isinstance(body, McpBody):
        passed_on = {name for value in body.env.values() for name in VARIABLE.findall(value)} - _NO_SECRETS
        found += key_like(os.environ.get(name, "").strip() for name in passed_on)
    return found


def key_like(values: Iterable[str]) -> list[str]:
    """For values that may as well be settings or placeholders, such as "ollama", which would eat into plain text."""
    return [value for value in values if len(value) >= _SHORTEST_KEY]


def redact(value: Any, secrets: Iterable[str]) -> Any:
    """A copy of JSON data without the secrets, whether they are plain or encoded for a URL, JSON or base64."""
    spellings = {
        spelling
        for secret in secrets
        if len(secret) >= MIN_SECRET_LENGTH
        for spelling in (
            secret,
            quote(secret, safe=""),
            quote_plus(secret),
            json.dumps(secret)[1:-1],
            base64.b64encode(secret.encode()).decode(),
        )
    }
    return _without(value, sorted(spellings, key=len, reverse=True))


def _without(value: Any, spellings: list[str]) -> Any:
    if isinstance(value, list):
        return [_without(item, spellings) for item in value]
    if isinstance(value, dict):
        return {_without(key, spellings): _without(item, spellings) for key, item in value.items()}
    if isinstance(value, str):
        for spelling in spellings:
            value = value.replace(spelling, HIDDEN)
    elif str(value) in spellings:
        return HIDDEN
    return value
