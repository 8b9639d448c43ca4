"""Whether a recorded call is the one being made now, although its fractions were worked out in binary."""

import json
import re
from typing import Any

from branchline.language.arithmetic import has_at_most, is_number

_FRACTION = re.compile(r"(?<![0-9])([0-9]++\.[0-9]++)")


def same_identity(recorded: str, now: str) -> bool:
    return recorded == now or alike(json.loads(recorded), json.loads(now))


def alike(recorded: Any, now: Any) -> bool:
    """Equality as JSON has it, with fractions compared to 15 significant digits."""
    if isinstance(recorded, dict) and isinstance(now, dict):
        return recorded.keys() == now.keys() and all(alike(value, now[key]) for key, value in recorded.items())
    if isinstance(recorded, list) and isinstance(now, list):
        return len(recorded) == len(now) and all(map(alike, recorded, now))
    if isinstance(recorded, str) and isinstance(now, str):
        return recorded == now or _alike_texts(_FRACTION.split(recorded), _FRACTION.split(now))
    if is_number(recorded) and is_number(now) and (recorded % 1 or now % 1):
        return f"{recorded:.15g}" == f"{now:.15g}" or _is_binary_error(recorded, now)
    return bool(recorded == now) and isinstance(recorded, bool) == isinstance(now, bool)


def _alike_texts(recorded: list[str], now: list[str]) -> bool:
    """Every second part is a fraction. It may be an id, so it differs unless it is a float as a template prints one."""
    return recorded[::2] == now[::2] and all(
        old == new or (old == repr(float(old)) and _is_binary_error(float(old), float(new)))
        for old, new in zip(recorded[1::2], now[1::2], strict=True)
    )


def _is_binary_error(recorded: float, now: float) -> bool:
    """A subtraction loses more than the last digits: in binary, 100.1 - 100 is 0.09999999999999432."""
    is_near = abs(recorded - now) <= min(abs(now) * 1e-9 or 1e-12, 1e-7)
    return is_near and has_at_most(12, now) and not has_at_most(15, recorded)
