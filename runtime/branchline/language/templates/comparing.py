"""Comparisons in which text that spells a number equals that number. Two texts still compare as text.

The export copies these functions into its modules, so they use the standard library alone, and no constants.
"""

import operator
import re
from typing import Any

from branchline.language.arithmetic import is_number


def as_spelled(value: Any) -> Any:
    """The number that a text spells, such as " 101", "007" or "1.5e3". Anything else as it is."""
    if not (isinstance(value, str) and re.fullmatch(r"\s*+[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?\s*+", value)):
        return value
    try:
        return int(value)
    except ValueError:
        return float(value.strip())


def read_beside(value: Any, other: Any) -> Any:
    """The value, with a text read as a number wherever `other` has a number in the same place. For comparing only."""
    if isinstance(value, list) and isinstance(other, list):
        # One item more than the other has is enough to tell which is longer.
        return [*map(read_beside, value, other), *value[len(other) : len(other) + 1]]
    if isinstance(value, dict) and isinstance(other, dict) and len(value) == len(other):
        return {key: read_beside(item, other.get(key)) for key, item in value.items()}
    return as_spelled(value) if is_number(other) else value


def read_together(values: list[Any]) -> list[Any]:
    """For ordering: one number among the values makes numbers of all the texts that spell one."""
    return list(map(as_spelled, values)) if any(map(is_number, values)) else values


def is_among(item: Any, group: Any) -> bool:
    if item in group:
        return True
    if isinstance(group, str):
        return False
    if isinstance(item, str):
        number = as_spelled(item)
        # In Python, true would pass for 1.
        return is_number(number) and number in group and any(is_number(each) and each == number for each in group)
    if is_number(item):
        return any(as_spelled(each) == item for each in group if isinstance(each, str))
    return isinstance(item, list | dict) and any(compared(item, "==", each) for each in group)


def compared(left: Any, sign: str, right: Any) -> bool:
    if sign in ("in", "not in"):
        return is_among(left, right) == (sign == "in")
    judge = {
        "==": operator.eq,
        "!=": operator.ne,
        "<": operator.lt,
        "<=": operator.le,
        ">": operator.gt,
        ">=": operator.ge,
    }[sign]
    return bool(judge(read_beside(left, right), read_beside(right, left)))
