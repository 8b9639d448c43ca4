"""Whether one condition follows from another. What cannot be shown from their text does not follow."""

import operator
from dataclasses import dataclass, replace
from functools import lru_cache

from jinja2 import nodes as syntax

from branchline.errors import TemplateError
from branchline.language.arithmetic import is_number
from branchline.language.templates.syntax import parse_condition

_OPPOSITE = {"gt": "lteq", "gteq": "lt", "lt": "gteq", "lteq": "gt", "eq": "ne", "ne": "eq"}
_COMPARE = {
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
    "eq": operator.eq,
    "ne": operator.ne,
}


@dataclass(frozen=True)
class Fact:
    """Something that is so on one way through a flow: a condition, or an event such as a failure."""

    text: str
    holds: bool = True
    is_condition: bool = False
    # What `set` nodes write to the fields that the condition reads, since a limit may be written there.
    sources: frozenset[str] = frozenset()

    @property
    def opposite(self) -> "Fact":
        return replace(self, holds=not self.holds)


@lru_cache(maxsize=4096)
def follows(known: Fact, wanted: Fact) -> bool:
    if known == wanted:
        return True
    if not (known.is_condition and wanted.is_condition and known.sources == wanted.sources):
        return False
    try:
        one, other = (parse_condition(fact.text).body[0] for fact in (known, wanted))
    except TemplateError:
        return False
    return _follows(_plain(one, known.holds), _plain(other, wanted.holds))


def _plain(part: syntax.Node, holds: bool) -> syntax.Node:
    """The condition or its opposite, with each `not` moved as far in as it goes."""
    match part:
        case syntax.Not():
            return _plain(part.node, not holds)
        case syntax.And() | syntax.Or():
            joint = syntax.And if isinstance(part, syntax.And) == holds else syntax.Or
            return joint(_plain(part.left, holds), _plain(part.right, holds))
        case syntax.Compare(ops=[only]) if not holds and only.op in _OPPOSITE:
            return syntax.Compare(part.expr, [syntax.Operand(_OPPOSITE[only.op], only.expr)])
    return part if holds else syntax.Not(part)


def _follows(known: syntax.Node, wanted: syntax.Node) -> bool:
    if known == wanted:
        return True
    if isinstance(known, syntax.Or):
        return _follows(known.left, wanted) and _follows(known.right, wanted)
    if isinstance(wanted, syntax.And):
        return _follows(known, wanted.left) and _follows(known, wanted.right)
    if isinstance(known, syntax.And) and (_follows(known.left, wanted) or _follows(known.right, wanted)):
        return True
    if isinstance(wanted, syntax.Or):
        return _follows(known, wanted.left) or _follows(known, wanted.right)
    return _is_within(known, wanted)


def _is_within(known: syntax.Node, wanted: syntax.Node) -> bool:
    """Both compare one value with a number, as `amount > 500` and `amount >= 100` do."""
    match known, wanted:
        case (
            syntax.Compare(expr=value, ops=[syntax.Operand(op=ours, expr=syntax.Const(value=a))]),
            syntax.Compare(expr=same, ops=[syntax.Operand(op=theirs, expr=syntax.Const(value=b))]),
        ) if value == same and {ours, theirs} <= _COMPARE.keys() and is_number(a) and is_number(b):
            # Only the order of the two numbers matters, so try a value at, between and beyond them.
            limit = 2 * ((b > a) - (b < a))
            return all(_COMPARE[theirs](tried, limit) for tried in range(-3, 4) if _COMPARE[ours](tried, 0))
    return False
