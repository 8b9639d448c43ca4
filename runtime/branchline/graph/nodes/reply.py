"""`reply`: a template into the conversation."""

from langchain_core.messages import AIMessage

from branchline.graph.messages import new_id
from branchline.graph.nodes import NodeCode
from branchline.graph.task import Outcome, Task
from branchline.language.nodes import ReplyNode
from branchline.language.templates import render_text


def run(task: Task, node: ReplyNode) -> Outcome:
    text = render_text(node.text, task.scope)
    return Outcome(task.step("reply", text), messages=[AIMessage(text, id=new_id())])


CODE = NodeCode(run, "reply")
