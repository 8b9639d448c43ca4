"""Keeping secrets out of what is stored or shown. Servers like to quote them back."""

import base64
import json
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, quote_plus

HIDDEN = "[hidden]"
# Hiding a placeholder such as "x" would only mangle the text.
MIN_SECRET_LENGTH = 4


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
