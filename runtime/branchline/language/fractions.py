"""Whether two values are equal, although their fractions were worked out in binary."""

import math
import re
from collections.abc import Callable
from typing import Any

from branchline.language.arithmetic import has_at_most, is_number

_FRACTION = re.compile(r"(?<![0-9])([0-9]++\.[0-9]++)")
# Far from any decimal that people write, so a number and its near misses fall on the same side.
_ROUGH_CUT = 1 / math.pi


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


def whole_numbers(value: Any) -> Any:
    """A model may write 800 on one branch and 800.0 on another."""
    return _leaves_as(value, lambda leaf: int(leaf) if isinstance(leaf, float) and leaf.is_integer() else leaf)


def to_15_digits(value: Any) -> Any:
    return _leaves_as(value, lambda leaf: float(f"{leaf:.15g}") if isinstance(leaf, float) and leaf % 1 else leaf)


def roughly(value: Any) -> Any:
    """Equal for values that are `alike`, and for few others."""

    def rough(leaf: Any) -> Any:
        if isinstance(leaf, str):
            return _FRACTION.sub("", leaf)
        return math.floor(leaf + _ROUGH_CUT) if isinstance(leaf, float) else leaf

    return _leaves_as(value, rough)


def _leaves_as(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _leaves_as(item, change) for key, item in value.items()}
    return [_leaves_as(item, change) for item in value] if isinstance(value, list) else change(value)
