"""`approval`: a yes or a no, with fields that the reviewer may change."""

from typing import Any

from langgraph.types import Overwrite

from branchline.graph.visit import Outcome, Visit
from branchline.language.nodes import ApprovalNode
from branchline.language.templates import render_text
from branchline.records import Pause


def run(at: Visit, node: ApprovalNode) -> Outcome:
    decision = (at.recall("approval") or at.ask("approval", _question(at, node), node)).decision
    approved = decision.type != "reject"
    fields = at.site.part.flow.state
    # The reviewer edits the value that they saw, so it replaces whatever the field's reducer is.
    writes: dict[str, Any] = {
        name: value if fields[name].reducer == "replace" else Overwrite(value) for name, value in decision.args.items()
    }
    if node.output:
        writes[node.output] = approved
    if node.reason:
        writes[node.reason] = decision.message
    step = at.step(
        "approval",
        render_text(node.message, at.scope),
        decision="expire" if decision.expired else decision.type,
        reason=decision.message or None,
        edited={name: value for name, value in decision.args.items() if value != at.scope[name]} or None,
    )
    if decision.expired and node.on_expire:
        return Outcome(step, writes, goto=[node.on_expire])
    # With no output, nothing after this node could tell a rejection from an approval.
    return Outcome(step, writes, goto=None if approved or node.output else [])


def _question(at: Visit, node: ApprovalNode) -> Pause:
    fields = at.site.part.flow.state
    return Pause(
        "approval",
        at.site.name,
        render_text(node.message, at.scope),
        ["approve", "edit", "reject"] if node.edit else ["approve", "reject"],
        current_args={name: at.scope[name] for name in node.edit} or None,
        fields={name: fields[name].model_dump(exclude_unset=True, exclude={"reducer"}) for name in node.edit} or None,
        show={name: at.scope[name] for name in node.show} or None,
    )
