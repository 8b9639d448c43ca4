"""A service's JSON as data that can be stored, so that one odd value does not turn the whole answer into text."""

import json
import math
import re
from typing import Any

from branchline.language.values import MAX_DEPTH, MAX_INTEGER

_SURROGATE = re.compile("[\ud800-\udfff]")
_LONGEST_INTEGER = len(str(-MAX_INTEGER))


def read_json(text: str) -> Any:
    """Raises ValueError or RecursionError. Python refuses to read an integer of thousands of digits."""
    return as_storable(json.loads(text, parse_int=lambda it: int(it) if len(it) <= _LONGEST_INTEGER else it))


def as_storable(value: Any, depth: int = 0) -> Any:
    if isinstance(value, list | dict) and depth >= MAX_DEPTH:
        return json.dumps(value)
    if isinstance(value, list):
        return [as_storable(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {as_storable(key): as_storable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, str):
        # Half of an emoji, from a server that cut a text short.
        return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, int) and not -MAX_INTEGER - 1 <= value <= MAX_INTEGER:
        return str(value)
    return value
