"""`set` and `reply`: the nodes that are only a template."""

from langchain_core.messages import AIMessage

from branchline.graph.messages import new_id
from branchline.graph.visit import Outcome, Visit
from branchline.language.nodes import ReplyNode, SetNode
from branchline.language.templates import render, render_text


def set_values(at: Visit, node: SetNode) -> Outcome:
    return Outcome(at.step("set"), {name: render(value, at.scope) for name, value in node.values.items()})


def reply(at: Visit, node: ReplyNode) -> Outcome:
    text = render_text(node.text, at.scope)
    return Outcome(at.step("reply", text), messages=[AIMessage(text, id=new_id())])
