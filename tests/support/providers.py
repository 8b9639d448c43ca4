"""Strict stand-ins for hosted providers. Each refuses what its provider's docs and error reports say that it does.

They take the replies that `ModelServer` takes, with tools and arguments under the names that the flow gave them.
A stand-in also refuses reasoning or a signature that it did not issue, and one of its own that fails to come back.
"""

import json
import re
import uuid
from itertools import pairwise

from support.model_server import Failure, ModelServer, Reply, _Handler

SEAL = re.compile(r"sealed-[0-9a-f]{12}")
FUNCTION_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


def calls_in(request):
    return [made for message in request["messages"] for made in message.get("tool_calls") or []]


def replies_in(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def roles_in(request):
    return [message["role"] for message in request["messages"] if message["role"] != "system"]


def by_own_name(described, name):
    """As a model finds the tool that a prompt speaks of."""
    return next((key for key, it in described.items() if it.get("description", "").split(":")[0] == name), name)


class StandIn(ModelServer):
    name = "model"
    too_long = "This model's maximum context length is 8192 tokens."
    context = 20_000
    has_responses = False

    def __init__(self):
        super().__init__()
        self._http.RequestHandlerClass = _ProviderHandler
        self.refused = []
        # For each call's id, the seal that went out with its reply.
        self.seals = {}
        self.issued = set()

    def connection(self, **changes):
        return super().connection(**{"model": self.name, "retries": 0, **changes})

    def answer(self, request):
        if fault := next(self._faults(request), None):
            self.refused.append(fault)
            return Failure(400, body=json.dumps(self.error(fault)))
        reply = super().answer(request)
        if not isinstance(reply, Reply) or reply.deltas is not None:
            return reply
        seal = f"sealed-{uuid.uuid4().hex[:12]}"
        self.issued.add(seal)
        reply.calls = [self._as_offered(made, request, number) for number, made in enumerate(reply.calls)]
        self.seals |= {made["id"]: seal for made in reply.calls[:1]}
        reply.deltas = self.deltas(reply, seal)
        return reply

    def _faults(self, request):
        names = [it["function"]["name"] for it in [*request.get("tools", []), *calls_in(request)]]
        if not all(map(FUNCTION_NAME.fullmatch, names)):
            yield "Invalid 'function.name': string does not match pattern '^[a-zA-Z0-9_-]+$'."
        if set(SEAL.findall(json.dumps(request))) - self.issued:
            raise AssertionError(f"{self.name} was sent what another provider issued")
        if len(json.dumps(request["messages"], ensure_ascii=False)) > self.context:
            yield self.too_long
        yield from self.faults(request)

    def _as_offered(self, made, request, number):
        functions = {it["function"]["name"]: it["function"] for it in request.get("tools", [])}
        name = by_own_name(functions, made["name"])
        known = functions.get(name, {}).get("parameters", {}).get("properties", {})
        args = {by_own_name(known, key): value for key, value in json.loads(made["arguments"]).items()}
        return {"id": self.call_id(name, number), "name": name, "arguments": json.dumps(args)}

    def call_id(self, name, number):
        return f"call_{uuid.uuid4().hex[:23]}x"

    def faults(self, request):
        return ()

    def error(self, message):
        return {"error": {"message": message, "type": "invalid_request_error"}}

    def deltas(self, reply, seal):
        return reply.pieces()

    def lost_seal(self, message):
        """Whether this is a reply of its own that came back without what it carried."""
        seal = self.seals.get((message.get("tool_calls") or [{}])[0].get("id"))
        return seal is not None and seal not in json.dumps(message)


class Azure(StandIn):
    name = "gpt-5"

    def faults(self, request):
        if "max_tokens" in request:
            yield "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
        if request.get("temperature", 1) != 1 and request.get("reasoning_effort") != "none":
            yield "Unsupported value: 'temperature'. Only the default (1) value is supported."
        if any(len(made["id"]) > 40 for made in calls_in(request)):
            yield "Invalid 'tool_calls[0].id': string too long."


class Gateway(Azure):
    """OpenAI's newest models behind a server that has no /responses."""

    name = "gpt-6"

    def faults(self, request):
        yield from super().faults(request)
        if request.get("tools") and request.get("reasoning_effort") != "none" and "input" not in request:
            yield (
                "Function tools with reasoning_effort are not supported for gpt-6 in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            )


class OpenAI(Gateway):
    has_responses = True
    too_long = "Your input exceeds the context window of this model."

    def faults(self, request):
        yield from super().faults(request)
        assert request.get("reasoning_effort") != "none", "reasoning was turned off though /responses is there"
        if "input" in request:
            for key in request.keys() & {"max_completion_tokens", "response_format", "stream_options"}:
                yield f"Unknown parameter: '{key}'."
            if any(tool["function"].get("strict") is not False for tool in request.get("tools", [])):
                yield "Invalid schema: in strict mode, 'required' must hold every key."
            if any(item.get("id") and not item.get("encrypted_content") for item in request["input"]):
                yield "Item not found. Items are not persisted when `store` is set to false."
            assert not any(map(self.lost_seal, replies_in(request))), "a reasoning item did not come back"

    def deltas(self, reply, seal):
        return [{"seal": seal}, *reply.pieces()]


class DeepSeek(StandIn):
    name = "deepseek-v4-flash"

    def faults(self, request):
        if calls_in(request) and any("reasoning_content" not in it or self.lost_seal(it) for it in replies_in(request)):
            yield "The `reasoning_content` in the thinking mode must be passed back to the API."
        if request.get("response_format", {}).get("type") == "json_schema":
            yield "This response_format type is unavailable now"

    def deltas(self, reply, seal):
        return [{"reasoning_content": "Let me see. "}, {"reasoning_content": seal, "content": None}, *reply.pieces()]


class Kimi(DeepSeek):
    name = "kimi-k2.5"
    too_long = "Invalid request: Your request exceeded model token limit: 262144"

    def call_id(self, name, number):
        return f"functions.{name}:{number}"

    def faults(self, request):
        for message in replies_in(request):
            if message.get("tool_calls") and not message.get("reasoning_content"):
                yield "thinking is enabled but reasoning_content is missing in assistant tool call message"
            if not (message.get("content") or message.get("tool_calls")):
                yield "Invalid request: the message with role 'assistant' must not be empty"
        if request.get("temperature", 1) != 1:
            yield "invalid temperature: only 1 is allowed for this model"


class Gemini(StandIn):
    name = "gemini-3-pro"
    too_long = "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."

    def faults(self, request):
        roles = roles_in(request)
        if not roles:
            yield "GenerateContentRequest.contents: contents is not specified"
        said = [message for message in request["messages"] if message["role"] != "system"]
        for before, message in zip([None, *roles], said, strict=False):
            if (message.get("tool_calls") and before not in ("user", "tool")) or (before, roles[0]) == (
                None,
                "assistant",
            ):
                yield "Please ensure that function call turn comes immediately after a user turn."
            if message.get("tool_calls") and (
                "extra_content" not in message["tool_calls"][0] or self.lost_seal(message)
            ):
                yield "Function call is missing a thought_signature in functionCall parts."
        if any(not re.match("[A-Za-z_]", tool["function"]["name"]) for tool in request.get("tools", [])):
            yield "Invalid function name. Must start with a letter or an underscore."

    def error(self, message):
        return [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]

    def deltas(self, reply, seal):
        """Whole calls with no index, of which only the first is signed."""
        reply.finish = reply.finish or "stop"
        calls = [{"id": it["id"], "function": {"name": it["name"], "arguments": it["arguments"]}} for it in reply.calls]
        for made in calls[:1]:
            made["extra_content"] = {"google": {"thought_signature": seal}}
        return [{"content": reply.text}, *({"tool_calls": [made]} for made in calls)]


class Claude(StandIn):
    name = "claude-opus-4-6"
    too_long = "prompt is too long: 210000 tokens > 200000 maximum"

    def faults(self, request):
        if roles_in(request)[-1:] not in (["user"], ["tool"]):
            yield "This model does not support assistant message prefill."
        if any(not re.fullmatch(r"[\w-]+", made["id"]) for made in calls_in(request)):
            yield "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"
        for tool in request.get("tools", []):
            if not all(
                re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", key) for key in tool["function"]["parameters"]["properties"]
            ):
                yield "input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'"


class Mistral(StandIn):
    name = "magistral-medium"
    too_long = "Prompt contains 140000 tokens, too large for model with 131072 maximum context length"

    def call_id(self, name, number):
        return uuid.uuid4().hex[:8] + "X"

    def faults(self, request):
        extra = request.keys() & {"stream_options", "max_completion_tokens"}
        for key in extra.union(*request["messages"]) - {"role", "content", "tool_calls", "tool_call_id"}:
            yield f"extra_forbidden: {key}: Extra inputs are not permitted"
        roles = [message["role"] for message in request["messages"]]
        for before, role in pairwise(roles):
            if (before, role) in (("tool", "user"), ("assistant", "system"), ("tool", "system")):
                yield f"Unexpected role '{role}' after role '{before}'"
        if roles[-1] not in ("user", "tool"):
            yield f"Expected last role User or Tool but got {roles[-1]}"
        if any(not (it.get("content") or it.get("tool_calls")) for it in replies_in(request)):
            yield "Assistant message must have either content or tool_calls, but not none."
        if any(not re.fullmatch("[A-Za-z0-9]{9}", made["id"]) for made in calls_in(request)):
            yield "Tool call id must be a-z, A-Z, 0-9, with a length of 9."

    def error(self, message):
        return {"object": "error", "message": message, "type": "invalid_request_error"}

    def deltas(self, reply, seal):
        return [{"content": [{"type": "thinking", "thinking": [{"type": "text", "text": seal}]}]}, *reply.pieces()]


class Qwen(StandIn):
    """Its chat template on a server that leaves the thinking in the text."""

    name = "qwen3.5"
    too_long = "the request exceeds the available context size, try increasing it"

    def faults(self, request):
        if roles_in(request)[:1] != ["user"]:
            yield "No user query found in messages."
        if any(message["role"] == "system" for message in request["messages"][1:]):
            yield "System message must be at the beginning."

    def deltas(self, reply, seal):
        return [*({"content": part} for part in ("<th", f"ink>\n{seal}\n</", "think>", "\n\n")), *reply.pieces()]


class OpenRouter(Claude):
    name = "anthropic/claude-opus-4.6"

    def faults(self, request):
        yield from super().faults(request)
        for message in filter(lambda it: it.get("tool_calls", [{}])[0].get("id") in self.seals, replies_in(request)):
            whole = {"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1", "text": "Let me see."}
            if message.get("reasoning_details") != [whole | {"signature": self.seals[message["tool_calls"][0]["id"]]}]:
                yield "Expected `thinking` or `redacted_thinking`, but found `tool_use`."

    def error(self, message):
        raw = json.dumps({"error": {"message": message}})
        return {"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}}

    def deltas(self, reply, seal):
        detail = {"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1"}
        thought = [{"reasoning": text, "reasoning_details": [detail | {"text": text}]} for text in ("Let me ", "see.")]
        return [*thought, {"reasoning_details": [detail | {"signature": seal}]}, *reply.pieces()]


PROVIDERS = [OpenAI, Gateway, Azure, DeepSeek, Kimi, Gemini, Claude, Mistral, Qwen, OpenRouter]


class _ProviderHandler(_Handler):
    def do_POST(self):
        script = self.server.script
        if not (self.path == "/v1/responses" and script.has_responses):
            return super().do_POST()
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        tools = [{"function": tool} for tool in request.get("tools", [])]
        reply = script.answer(request | {"messages": _as_messages(request["input"]), "tools": tools})
        return self._fail(reply) if isinstance(reply, Failure) else self._respond(request, reply)

    def _respond(self, request, reply):
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        response = {"id": "resp_1", "object": "response", "created_at": 1, "model": request["model"], "output": []}
        response |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}

        def send(kind, **fields):
            self._event(json.dumps({"type": f"response.{kind}", "output_index": len(response["output"]), **fields}))

        def add(item, empty, kind=None, pieces=(), **more):
            send("output_item.added", item=item | empty)
            for piece in pieces:
                send(f"{kind}.delta", item_id=item["id"], content_index=0, delta=piece, **more)
            send("output_item.done", item=item)
            response["output"].append(item)

        send("created", response=response)
        for seal in [delta["seal"] for delta in reply.deltas if "seal" in delta]:
            sealed = {"encrypted_content": seal} if "reasoning.encrypted_content" in request.get("include", ()) else {}
            add({"type": "reasoning", "id": "rs_" + seal[-6:], "summary": [], **sealed}, {})
        message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
        if refusal := "".join(delta.get("refusal", "") for delta in reply.deltas):
            send("refusal.done", item_id="msg_1", content_index=0, refusal=refusal)
        elif words := [delta["content"] for delta in reply.deltas if "content" in delta]:
            content = [{"type": "output_text", "text": "".join(words), "annotations": []}]
            add(message | {"content": content}, {"content": []}, "output_text", words)
        for made in reply.calls:
            item = {"type": "function_call", "id": "fc_" + made["id"], "call_id": made["id"], "name": made["name"]}
            add(
                item | {"arguments": made["arguments"]}, {"arguments": ""}, "function_call_arguments", made["arguments"]
            )
        response["usage"] = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
        if reply.finish:
            cut = {"reason": {"length": "max_output_tokens"}.get(reply.finish, reply.finish)}
            send("incomplete", response=response | {"status": "incomplete", "incomplete_details": cut})
        else:
            send("completed", response=response | {"status": "completed"})
        self.wfile.write(b"0\r\n\r\n")


def _as_messages(items):
    """The Responses API's input in the shape of a chat, so that one set of rules and assertions serves both."""
    messages, before = [], None
    for item in items:
        if item["type"] == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
        elif item.get("role", "assistant") != "assistant":
            messages.append({"role": item["role"], "content": item["content"]})
        else:
            follows = before == "reasoning" or (item["type"] == "function_call" and messages[-1]["role"] == "assistant")
            if not follows:
                messages.append({"role": "assistant", "content": None})
            if item["type"] == "function_call":
                made = {"id": item["call_id"], "function": {"name": item["name"], "arguments": item["arguments"]}}
                messages[-1].setdefault("tool_calls", []).append(made)
            elif item["type"] == "reasoning":
                messages[-1]["reasoning"] = item
            else:
                messages[-1]["content"] = "".join(part["text"] for part in item["content"])
        before = item["type"]
    return messages
