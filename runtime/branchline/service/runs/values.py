"""State that comes from outside a run: the input of a message, and the changes of a fork."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage

from branchline.errors import InvalidValue, Refused, suggestion
from branchline.graph.messages import from_plain, new_id
from branchline.graph.plan import Plan
from branchline.graph.state import MESSAGES, apply_write, checked_write, is_public
from branchline.language.values import validate
from branchline.service.limits import require_short_messages


def require_settable(plan: Plan, name: str, value: Any, current: Mapping[str, Any]) -> None:
    known = [field for field in (*plan.fields, MESSAGES) if is_public(field)]
    if name not in known:
        raise InvalidValue(f"unknown field {name!r}{suggestion(str(name), known)}")
    if name in plan.verdicts and value != current[name]:
        raise Refused(
            f"{name!r} holds the decision of the approval {plan.verdicts[name]!r}, so only a reviewer can set it. "
            "Fork at that approval and decide again"
        )


def carried_over(values: Mapping[str, Any], old: Plan, new: Plan, replaced: Mapping[str, Any]) -> dict[str, Any]:
    """The state under another version of the flow: new fields start at their defaults, and removed ones go."""
    carried = {name: value for name, value in values.items() if name not in old.fields}
    for name, spec in new.fields.items():
        if name not in old.fields or name in replaced:
            carried[name] = values.get(name, spec.initial())
        elif old.fields[name] == spec:
            carried[name] = values[name]
        elif values[name] == old.fields[name].initial():
            carried[name] = spec.initial()
        else:
            try:
                carried[name] = validate(name, spec, values[name])
            except InvalidValue as error:
                raise Refused(
                    f"the flow has changed, and this thread's state no longer fits it: {error}. "
                    f"Give {name!r} a new value, or start a new thread"
                ) from None
    return carried


def given_messages(given: Any, known: Sequence[BaseMessage], *, replacing: bool = False) -> list[BaseMessage]:
    """With `replacing`, a message that comes back unchanged keeps all that it carries."""
    messages = from_plain(given, known if replacing else ())
    require_short_messages(messages, known)
    return messages


def take_input(plan: Plan, values: dict[str, Any], message: str | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """Write the input as a node would, through each field's reducer. Returns what was written to each field."""
    writes: dict[str, Any] = {}
    for name, value in given.items():
        require_settable(plan, name, value, values)
        writes[name] = (
            given_messages(value, values[name])
            if name == MESSAGES
            else checked_write(name, plan.fields[name], values[name], value)
        )
    if message is not None:
        writes[MESSAGES] = [*writes.get(MESSAGES, []), HumanMessage(message, id=new_id())]
    for name, value in writes.items():
        apply_write(plan.fields, values, name, value)
    return writes
