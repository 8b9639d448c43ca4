"""`router`: the model picks the next node."""

from branchline.graph.asking import ask_for_fields, rendered, usage
from branchline.graph.nodes import NodeCode
from branchline.graph.task import Outcome, Task
from branchline.language.fields import FieldSpec
from branchline.language.nodes import RouterNode
from branchline.language.templates import render_text


def run(task: Task, node: RouterNode) -> Outcome:
    choices = "\n".join(f"- {name}: {render_text(when, task.scope)}" for name, when in node.routes.items())
    request = f'Choose the route that best fits the conversation. Answer in JSON: {{"route": NAME}}.\n{choices}'
    system = "\n\n".join(filter(None, [rendered(task, node.system), request]))
    fields = {"route": FieldSpec(type="string", enum=list(node.routes))}
    reply = ask_for_fields(task, node, system, rendered(task, node.prompt), fields)
    route = (reply.values or {})["route"]
    return Outcome(task.step("route", route, **usage(reply)), goto=[route])


CODE = NodeCode(run, "route")
