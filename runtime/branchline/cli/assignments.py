"""Values given as NAME=VALUE, which needs no JSON quoting. Each is read as its field's type."""

import copy
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from branchline.cli.options import parse_json, parse_object
from branchline.cli.shells import looks_mangled, mangled_advice
from branchline.errors import Refused

# A field's `type` and `enum`, as a pause carries them.
Rule = Mapping[str, Any]

_ASSIGNMENT = re.compile(r"""[^\s{\["'=][^=]*=.*""", re.DOTALL)
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


def json_and_assignments(given: Sequence[str], flag: str) -> tuple[dict[str, Any] | None, list[str]]:
    """Sort the uses of a flag that takes either."""
    documents = [text for text in given if not _ASSIGNMENT.fullmatch(text)]
    values = parse_object(documents[-1], flag, f"{flag} NAME=VALUE") if documents else None
    return values, [text for text in given if _ASSIGNMENT.fullmatch(text)]


def read_assignments(
    given: Sequence[str], flag: str, rules: Mapping[str, Rule], current: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """`trip.city=Paris` changes one key of the `current` trip. What does not fit is left for the service to refuse."""
    texts: dict[str, list[str]] = {}
    for assignment in given:
        if not _ASSIGNMENT.fullmatch(assignment):
            advice = mangled_advice(f'{flag} "NAME=VALUE"') if looks_mangled(assignment) else ""
            raise Refused(f"{flag} takes NAME=VALUE, such as {flag} nights=2, not {assignment!r}. {advice}".strip(". "))
        name, _, text = assignment.partition("=")
        texts.setdefault(name.strip(), []).append(text)
    values: dict[str, Any] = {}
    for name, repeats in texts.items():
        field, *keys = [name] if name in rules else name.split(".")
        now = (current or {}).get(field, rules.get(field, {}).get("default"))
        if keys and field not in values:
            values[field] = copy.deepcopy(now)
        holder, key = values, field
        for inner in keys:
            if holder.get(key) is None:
                holder[key] = {}
            if not isinstance(holder[key], dict):
                raise Refused(f"{flag} {name}: {key!r} is not a mapping, so it has no key {inner!r}")
            holder, key = holder[key], inner
        rule = _rule_like(holder.get(key)) if keys else rules.get(field, {})
        holder[key] = read_value(repeats, flag, name, rule, holder.get(key) if keys else now)
    return values


def read_value(texts: Sequence[str], flag: str, name: str, rule: Rule, now: Any = None) -> Any:
    """Several texts are the items of a list. One that `now` holds only texts keeps to that."""
    kind, text = rule.get("type", "any"), texts[0]
    item = str if isinstance(now, list) and now and all(isinstance(each, str) for each in now) else _guessed
    if len(texts) > 1:
        if kind not in ("list", "any"):
            raise Refused(f"{flag} gives {name!r} {len(texts)} values, and it is not a list. Give one")
        return [item(each) for each in texts]
    if not text and kind != "list" and rule.get("default", "") is None:
        return None
    if kind == "string" or text in (rule.get("enum") or ()):
        return text
    if kind == "any":
        return _guessed(text)
    if not text:
        return {"list": [], "object": {}}.get(kind)
    if kind == "list" and text.startswith("["):
        return parse_json(text, f"{flag} {name}", f"repeat {flag} for each item")
    if kind == "object":
        return parse_json(text, f"{flag} {name}", f"{flag} {name}.KEY=VALUE")
    if kind == "boolean" and text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()]
    return [item(text)] if kind == "list" else _guessed(text)


def _rule_like(value: Any) -> Rule:
    """The keys of a mapping declare no type, so one that holds text or a list keeps to that."""
    return {"type": "string" if isinstance(value, str) else "list" if isinstance(value, list) else "any"}


def _guessed(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
