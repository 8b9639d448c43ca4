"""`llm`: one model call, into the chat, a field, or several fields."""

from branchline.graph.asking import as_chat_message, ask_for_fields, ask_model, rendered, usage
from branchline.graph.messages import text_of
from branchline.graph.visit import Outcome, Visit
from branchline.language.nodes import LlmNode


def run(at: Visit, node: LlmNode) -> Outcome:
    system, prompt = rendered(at, node.system), rendered(at, node.prompt)
    if isinstance(node.output, list):
        fields = {name: at.site.part.flow.state[name] for name in node.output}
        reply = ask_for_fields(at, node, system, prompt, fields)
        return Outcome(at.step("model", **usage(reply)), reply.values or {})
    reply = ask_model(at, node, system, prompt)
    text = text_of(reply.message)
    step = at.step("model", text, **usage(reply))
    if node.output:
        return Outcome(step, {node.output: text})
    return Outcome(step, messages=[as_chat_message(at, reply).model_copy(update={"tool_calls": []})])
