"""`agent`: the ReAct loop.

Each tool call is a task of its own, so that it is decided alone and a pause on one never runs another twice.
"""

from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langgraph.errors import GraphBubbleUp

from branchline.errors import Halt, ToolError, suggestion
from branchline.graph.asking import as_chat_message, ask_model, rendered, usage
from branchline.graph.bodies import signature_of
from branchline.graph.calls import CheckedCall
from branchline.graph.gate import CallOutcome, Gate, call_of
from branchline.graph.journal import explain
from branchline.graph.messages import new_id, notes, text_of
from branchline.graph.nodes import NodeCode
from branchline.graph.plan import helper
from branchline.graph.task import Outcome, Task
from branchline.language.lenient import as_meant
from branchline.language.names import HANDOFF_PREFIX
from branchline.language.nodes import AgentNode
from branchline.language.templates import as_text
from branchline.language.values import json_schema
from branchline.records.journal import ToolEntry

TOOL = "tool"
MODEL = "model"


def think(task: Task, node: AgentNode) -> Outcome:
    reply = ask_model(task, node, rendered(task, node.system), tools=_offered(task, node))
    message = as_chat_message(task, reply)
    if not message.tool_calls:
        task.host.ruts.answered(task.name)
        return Outcome(task.step("model", text_of(message), **usage(reply)), messages=[message])
    unreadable = {call["id"] for call in reply.message.invalid_tool_calls}
    calls = [{"name": call["name"], "args": call["args"]} for call in message.tool_calls]
    return Outcome(
        task.step("request", text_of(message) or None, calls=calls, **usage(reply)),
        messages=[message],
        then=[
            task.send(TOOL, call=call["id"], position=position, unreadable=call["id"] in unreadable)
            for position, call in enumerate(message.tool_calls)
        ],
    )


def read_results(task: Task, node: AgentNode) -> Outcome:
    """After a tool step: leave the loop if a result says so, else ask the model again."""
    request, later = _latest_request(task)
    asked = {call["id"] for call in request.tool_calls} if request else set()
    answers = {m.tool_call_id: m for m in later if isinstance(m, ToolMessage) and m.tool_call_id in asked}
    results = [notes(answer) for answer in answers.values()]
    target = next((result["goto"] for result in results if "goto" in result), None)
    if request:
        to_agent = isinstance(task.flow.nodes.get(target or ""), AgentNode)
        task.host.ruts.watch(
            task.name, request, answers, task.planned.within.prefix + str(target) if to_agent else None
        )
    if target:
        return Outcome(task.step("routine"), goto=[target])
    if any(result.get("direct") for result in results):
        return Outcome(task.step("routine"))
    task.host.monitor.count_step()
    return think(task, node)


def call_tool(task: Task, node: AgentNode) -> Outcome:
    back_to_model = helper(task.name, MODEL)
    request, _ = _latest_request(task)
    asked = next((call for call in request.tool_calls if call["id"] == task.job["call"]), None) if request else None
    if asked is None:
        # A fork edited the call out of the conversation.
        return Outcome(task.step("routine"), then=[back_to_model])
    name, gate = asked["name"], None
    try:
        if target := _handoffs(node).get(name):
            step, fields = task.step("route", target), _handoff_fields(target)
        else:
            with task.journal.on_failure(ToolEntry(tool=name, args=asked["args"], outcome="invalid")):
                gate = Gate(task, call_of(task, lambda: _checked_call(task, node, name, asked["args"])))
            called = gate.run()
            step, fields = called.step(task), _result_fields(called)
    except (GraphBubbleUp, Halt):
        raise
    except Exception as error:
        if (effect := task.host.ledger.of_task(task.id)) and effect.status != "failed":
            # It may have happened, and a model that hears "error" would try it again.
            raise
        edit = gate.edit if gate else None
        step = task.step("tool", tool=name, args=edit.call.args if edit else asked["args"], error=explain(error))
        fields = {"content": f"Error: {explain(error)}", "status": "error", "artifact": edit and _noted(edit)}
    result = ToolMessage(id=new_id(), tool_call_id=asked["id"], name=name, **fields)
    return Outcome(step, messages=[result], then=[back_to_model])


def _checked_call(task: Task, node: AgentNode, name: str, args: dict[str, Any]) -> CheckedCall:
    if name not in node.tools:
        raise ToolError(f"unknown tool {name!r}{suggestion(name, [*node.tools, *_handoffs(node)])}")
    if task.job["unreadable"]:
        raise ToolError("the arguments were not valid JSON")
    return CheckedCall.checked(name, as_meant(args, signature_of(name, task.scope).parameters), task.scope, task.id)


def _handoff_fields(target: str) -> dict[str, Any]:
    return {"content": f"Transferred to {target}.", "artifact": {"goto": target}}


def _noted(called: CallOutcome) -> dict[str, Any]:
    noted = {"decision": called.decision, "reason": called.reason, "args": called.call.args}
    return noted | {key: value for key, value in (("edited", called.edited), ("goto", called.on_expire)) if value}


def _result_fields(called: CallOutcome) -> dict[str, Any]:
    noted = _noted(called) | {"result": called.result}
    if not called.refused:
        noted |= {"direct": called.call.tool.return_direct, "reused": called.reused}
        return {"content": as_text(called.result), "artifact": noted}
    if called.decision == "expire" or called.effect:
        content = called.reason
    else:
        content = f"The reviewer rejected this call: {called.reason or 'no reason was given.'}"
    return {"content": content, "status": "error", "artifact": noted}


def _latest_request(task: Task) -> tuple[AIMessage | None, list[BaseMessage]]:
    """This agent's latest message with tool calls, and what came after it. Other agents may write in between."""
    for index in reversed(range(len(task.messages))):
        message = task.messages[index]
        mine = message.response_metadata.get("node", task.name) == task.name
        if isinstance(message, AIMessage) and message.tool_calls and mine:
            return message, task.messages[index + 1 :]
        if message.type == "human":
            break
    return None, []


def _handoffs(node: AgentNode) -> dict[str, str]:
    return {HANDOFF_PREFIX + target: target for target in node.handoffs}


def _offered(task: Task, node: AgentNode) -> list[dict[str, Any]]:
    flow = task.flow
    signatures = {name: signature_of(name, task.scope) for name in node.tools}
    offers = [(name, signature.description, signature.parameters) for name, signature in signatures.items()]
    for name, target in _handoffs(node).items():
        about = flow.nodes[target].description if target in flow.nodes else ""
        offers.append((name, f"Hand the conversation to {target}. {about}".strip(), json_schema({})))
    return [
        {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}
        for name, description, parameters in offers
    ]


CODE = NodeCode(think, "model", {TOOL: call_tool, MODEL: read_results})
