"""`ask`: a form."""

from typing import Any

from branchline.graph.visit import Outcome, Visit
from branchline.language.fields import FieldSpec, StateField
from branchline.language.nodes import END, AskNode
from branchline.language.templates import render_text
from branchline.records import Pause


def run(at: Visit, node: AskNode) -> Outcome:
    answer = at.recall("form") or at.ask("form", _form(at, node), node)
    message, decision = answer.pause.message, answer.decision
    if decision.expired:
        return Outcome(at.step("ask", message, decision="expire"), goto=[node.on_expire or END])
    return Outcome(at.step("ask", message, decision="answer", args=decision.args), decision.args)


def _form(at: Visit, node: AskNode) -> Pause:
    own = node.fields if isinstance(node.fields, dict) else dict.fromkeys(node.fields, FieldSpec())
    rules = {name: _tightened(at.site.part.flow.state[name], spec) for name, spec in own.items()}
    defaults = {name: rule["default"] for name, rule in rules.items() if "default" in rule}
    message = render_text(node.message, at.scope)
    return Pause("ask", at.site.name, message, ["answer"], current_args=defaults, fields=rules)


def _tightened(field: StateField, own: FieldSpec) -> dict[str, Any]:
    """The form's rules over the field's, so that whatever the form accepts, the field does too."""
    rules = field.rules() | own.model_dump(exclude_unset=True)
    if field.minimum is not None and own.minimum is not None:
        rules["minimum"] = max(field.minimum, own.minimum)
    if field.maximum is not None and own.maximum is not None:
        rules["maximum"] = min(field.maximum, own.maximum)
    if field.pattern and own.pattern and field.pattern != own.pattern:
        rules["pattern"] = "^" + "".join(rf"(?=[\s\S]*?(?:{pattern}))" for pattern in (field.pattern, own.pattern))
    if field.enum and own.enum:
        rules["enum"] = [choice for choice in own.enum if choice in field.enum]
    return rules
