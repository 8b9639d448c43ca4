"""`ask`: a form."""

from branchline.graph.visit import Outcome, Visit
from branchline.language.fields import FieldSpec
from branchline.language.nodes import END, AskNode
from branchline.language.templates import render_text
from branchline.language.values import tightened
from branchline.records import Pause


def run(at: Visit, node: AskNode) -> Outcome:
    answer = at.recall("form") or at.ask("form", _form(at, node), node)
    message, decision = answer.pause.message, answer.decision
    if decision.expired:
        return Outcome(at.step("ask", message, decision="expire"), goto=[node.on_expire or END])
    part, defaults = at.site.part, answer.pause.current_args or {}
    empty = {name: value for name, value in defaults.items() if value in (None, "") and decision.args[name] == value}
    writes = {name: value for name, value in decision.args.items() if name not in empty}
    # The form let these be left empty, whatever the field's own rules. To a reducer they add nothing.
    raw = {part.prefix + name: value for name, value in empty.items() if part.flow.state[name].reducer == "replace"}
    return Outcome(at.step("ask", message, decision="answer", args=decision.args), writes, raw=raw)


def _form(at: Visit, node: AskNode) -> Pause:
    own = node.fields if isinstance(node.fields, dict) else dict.fromkeys(node.fields, FieldSpec())
    rules = {name: tightened(at.site.part.flow.state[name], spec) for name, spec in own.items()}
    defaults = {name: rule["default"] for name, rule in rules.items() if "default" in rule}
    message = render_text(node.message, at.scope)
    return Pause("ask", at.site.name, message, ["answer"], current_args=defaults, fields=rules)
