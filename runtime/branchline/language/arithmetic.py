"""Arithmetic on numbers as they are written, so that 1.1 + 2.2 is 3.3.

The export copies these functions into its modules, so they use the standard library alone, and no constants.
"""

import math
import operator
from fractions import Fraction
from typing import Any


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def has_at_most(digits: int, number: float) -> bool:
    """Whether this many significant digits spell the number. A float holds any 15."""
    return math.isfinite(number) and float(f"{number:.{digits}g}") == number


def calculated(left: Any, sign: str, right: Any) -> Any:
    """As in Python, but fractions count as the decimals that they print as."""
    operate = {
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "/": operator.truediv,
        "//": operator.floordiv,
        "%": operator.mod,
    }[sign]
    fractions = [side for side in (left, right) if isinstance(side, float)]
    # A third has no decimal form. It stays binary, so that 1 / 3 * 3 is still 1.
    if fractions and is_number(left) and is_number(right) and all(has_at_most(15, side) for side in fractions):
        return float(operate(Fraction(str(left)), Fraction(str(right))))
    return operate(left, right)


def total_of(numbers: list[Any]) -> Any:
    total = 0
    for number in numbers:
        total = calculated(total, "+", number)
    return total


def rounded(number: Any, precision: int, method: str) -> Any:
    """A whole number stays one. The method "common" is Python's, as in Jinja."""
    if method not in ("common", "ceil", "floor"):
        raise ValueError(f"the method is 'common', 'ceil' or 'floor', not {method!r}")
    if not isinstance(precision, int):
        raise ValueError("the number of decimals must be a whole number")
    precision = max(-20, min(precision, 20))
    if method == "common":
        return round(number, precision)
    scale = Fraction(10) ** precision
    scaled = Fraction(str(number)) * scale
    whole = math.ceil(scaled) if method == "ceil" else math.floor(scaled)
    return type(number)(whole / scale)
