"""`router`: the model picks the next node."""

from branchline.errors import ModelError
from branchline.graph.asking import ask_model, usage
from branchline.graph.visit import Outcome, Visit
from branchline.language.fields import FieldSpec
from branchline.language.nodes import RouterNode
from branchline.language.templates import render_text
from branchline.language.values import json_schema


def run(at: Visit, node: RouterNode) -> Outcome:
    choices = "\n".join(f"- {name}: {render_text(when, at.scope)}" for name, when in node.routes.items())
    system = f'Choose the route that best fits the conversation. Answer in JSON: {{"route": NAME}}.\n{choices}'
    schema = json_schema({"route": FieldSpec(type="string", enum=list(node.routes))})
    reply = ask_model(at, node, system, schema=schema)
    route = (reply.values or {}).get("route")
    if not isinstance(route, str) or route not in node.routes:
        raise ModelError(f"the model chose the route {route!r}, which is not one of: {', '.join(node.routes)}")
    return Outcome(at.step("route", route, **usage(reply)), goto=[route])
