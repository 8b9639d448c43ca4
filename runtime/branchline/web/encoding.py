"""Writing records and payload models as JSON for a page, in the shapes that their generated types promise."""

import json
import re
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

_LARGEST_EXACT = 2**53 - 1
_MANY_DIGITS = re.compile(r"\d{16}")


def encode(value: object, *, long_numbers_as_text: bool = False) -> str:
    """A browser rounds whole numbers past 2**53. Where it only shows them, they can go as text."""
    text = json.dumps(value, default=_members, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    if long_numbers_as_text and _MANY_DIGITS.search(text):
        return encode(json.loads(text, parse_int=_exact))
    return text


def _exact(digits: str) -> int | str:
    return number if abs(number := int(digits)) <= _LARGEST_EXACT else digits


@cache
def optional_fields(record: Any) -> dict[str, bool]:
    """Each field of a dataclass, and whether it is left out while it is None."""
    return {spec.name: bool(spec.metadata.get("optional")) for spec in fields(record)}


def _members(value: Any) -> dict[str, Any]:
    kind: Any = type(value)
    if is_dataclass(value):
        return {
            name: item
            for name, is_optional in optional_fields(kind).items()
            if (item := getattr(value, name)) is not None or not is_optional
        }
    # Not `isinstance`: the frame of every page comes through here, and need not wait for pydantic to load.
    if hasattr(kind, "__pydantic_fields__"):
        return dict(value)
    raise TypeError(f"a {kind.__name__} cannot be sent to a page")
