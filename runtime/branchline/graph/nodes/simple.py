"""`set` and `reply`: the nodes that are only a template."""

from langchain_core.messages import AIMessage

from branchline.graph.messages import new_id
from branchline.graph.task import Outcome, Task
from branchline.language.nodes import ReplyNode, SetNode
from branchline.language.templates import render, render_text


def set_values(task: Task, node: SetNode) -> Outcome:
    return Outcome(task.step("set"), {name: render(value, task.scope) for name, value in node.values.items()})


def reply(task: Task, node: ReplyNode) -> Outcome:
    text = render_text(node.text, task.scope)
    return Outcome(task.step("reply", text), messages=[AIMessage(text, id=new_id())])
