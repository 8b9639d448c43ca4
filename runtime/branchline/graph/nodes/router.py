"""`router`: the model picks the next node."""

from branchline.graph.asking import ask_for_fields, rendered, usage
from branchline.graph.visit import Outcome, Visit
from branchline.language.fields import FieldSpec
from branchline.language.nodes import RouterNode
from branchline.language.templates import render_text


def run(at: Visit, node: RouterNode) -> Outcome:
    choices = "\n".join(f"- {name}: {render_text(when, at.scope)}" for name, when in node.routes.items())
    task = f'Choose the route that best fits the conversation. Answer in JSON: {{"route": NAME}}.\n{choices}'
    system = "\n\n".join(filter(None, [rendered(at, node.system), task]))
    fields = {"route": FieldSpec(type="string", enum=list(node.routes))}
    reply = ask_for_fields(at, node, system, rendered(at, node.prompt), fields)
    route = (reply.values or {})["route"]
    return Outcome(at.step("route", route, **usage(reply)), goto=[route])
