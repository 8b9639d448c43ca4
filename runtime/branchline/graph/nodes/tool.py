"""`tool`: one call, with no model."""

from branchline.errors import ToolError
from branchline.graph.calls import Call
from branchline.graph.gate import Gate
from branchline.graph.state import rule_for_writing
from branchline.graph.visit import Outcome, Visit
from branchline.language.nodes import END, ToolNode
from branchline.language.templates import render


def run(at: Visit, node: ToolNode) -> Outcome:
    call = Call.checked(node.tool, render(node.args, at.scope), at.scope, at.task)
    rule = rule_for_writing(at.site.part.flow.state[node.output]) if node.output else None
    called = Gate(at, call, rule).run()
    if not called.refused:
        return Outcome(called.step(at), {node.output: called.result} if node.output else {})
    if called.effect and node.on_error:
        raise ToolError(called.reason)
    return Outcome(called.step(at), goto=[called.on_expire or node.on_reject or END])
