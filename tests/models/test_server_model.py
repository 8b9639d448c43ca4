import json
import socket
import threading
import traceback

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from branchline.errors import ModelError
from branchline.graph.models.base import ModelRequest
from branchline.graph.models.connection import Connection
from branchline.graph.models.embeddings import ServerEmbeddings
from branchline.graph.models.server import ServerModel
from branchline.graph.models.transport import client_options
from branchline.language.flow import Flow
from support.model_server import KEY, Failure, ModelServer, Reply, bag_of_words, call

FLOW = Flow.model_validate({"nodes": {"chat": {"type": "llm"}}})
ROUTE = {"type": "object", "properties": {"route": {"enum": ["draft", "chat"]}}}
MEMORY = {"type": "object", "properties": {"memory": {"type": ["string", "null"]}}}


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


def ask(model, name=None, messages=None, scope=None, **more):
    return model.complete(ModelRequest(FLOW, "chat", name, messages or [HumanMessage("hi")], scope or {}, **more))


def failure(model, **more):
    with pytest.raises(ModelError) as caught:
        ask(model, **more)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


def piece(index=0, id=None, **function):
    return {"tool_calls": [{"index": index, "id": id, "function": function}]}


def test_text_arrives_before_the_reply_has_ended(server):
    first_word_seen, pieces = threading.Event(), []
    server.replies += [Reply("你好 dear reader", gate=first_word_seen)]

    def on_text(text):
        pieces.append(text)
        if text:
            first_word_seen.set()

    reply = ask(server.model(), on_text=on_text)
    assert [text for text in pieces if text] == ["你好 ", "dear ", "reader"]
    assert (reply.message.content, reply.model, reply.tokens) == ("你好 dear reader", "loopback-model", 15)


def test_stopping_a_run_is_not_reported_as_a_model_failure(server):
    server.replies += [Reply("one two", gate=threading.Event())]

    def stop(text):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        ask(server.model(), on_text=stop)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (401, "refused the API key"),
        (403, "does not allow this key"),
        (404, "no such model or path"),
        (429, "rate limit"),
        (Failure(429, code="insufficient_quota"), "no credit left"),
        (500, "HTTP 500"),
        (Failure(502, body="<html>Bad gateway</html>"), "HTTP 502"),
        (Failure(400, "x" * 290 + KEY), "HTTP 400"),
        (Failure(400, "too long", code="context_length_exceeded"), "no old turn or tool result is left to cut"),
        (Failure(200, body="<html>Welcome</html>"), "did not answer like an OpenAI-compatible server"),
        (Reply("half an answer", cut_after=1), "cut off"),
        (Reply("half an answer", cut_after=1, drop=True), "cut off"),
        (Reply("half an", finish="length"), "token limit"),
        (Reply("", finish="content_filter"), "content filter"),
        (Reply("half", finish="sensitive"), '"sensitive"'),
        (Reply("half", finish="network_error"), '"network_error"'),
        (Reply("half", finish="model_context_window_exceeded"), '"model_context_window_exceeded"'),
        (Reply("half", finish="insufficient_system_resource"), '"insufficient_system_resource"'),
        (Reply("half", finish="error"), '"error"'),
        (Reply("<think>Let me"), "ended inside <think>"),
        (Failure(400, body='[{"error": {"message": "Please pass a valid API key"}}]'), "refused the API key"),
        (Reply(deltas=[{"content": "x" * 400_000}] * 3), "over 1,000,000 characters"),
    ],
)
def test_a_failure_names_its_cause_and_never_the_key(server, reply, cause):
    server.replies += [reply]
    message = failure(server.model())
    assert cause in message
    assert KEY[:8] not in message and "<html>" not in message


def test_a_silent_server_times_out(server):
    server.replies += [Reply("one two", gate=threading.Event())]
    assert "sent nothing for 0.2 s" in failure(server.model(timeout=0.2, retries=0))


def test_a_server_that_is_down_is_named(server):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        assert f"cannot reach {url}" in failure(server.model(base_url=url, retries=0))


def test_a_url_without_v1_gets_a_hint(server):
    assert "/v1 of the base URL" in failure(server.model(base_url=server.url.removesuffix("/v1")))


def test_a_missing_key_is_named_and_not_borrowed_from_the_environment(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert "needs an API key" in failure(server.model(api_key=""))
    assert KEY not in server.keys_seen


def test_openai_is_not_called_without_a_key():
    with pytest.raises(ModelError, match="no API key"):
        client_options(Connection(model="m"))


def test_a_passing_rate_limit_is_retried(server):
    server.replies += [Failure(429, retry=True), "hello"]
    assert ask(server.model()).message.content == "hello"


def test_a_call_cut_at_the_token_limit_never_runs(server):
    server.replies += [Reply(deltas=[piece(name="pay", arguments='{"amount": 12')], finish="length")]
    assert "its tool call did not run" in failure(server.model())


@pytest.mark.parametrize("arguments", ['{"amount": 12', "[12]", '{"amount": NaN}', "amount=12"])
def test_unreadable_arguments_are_not_repaired(server, arguments):
    server.replies += [Reply(deltas=[piece(name="pay", arguments=arguments)])]
    message = ask(server.model()).message
    assert message.tool_calls == []
    assert [(made["name"], bool(made["id"])) for made in message.invalid_tool_calls] == [("pay", True)]


@pytest.mark.parametrize(
    "deltas",
    [
        [piece(0, None, name="pay", arguments='{"n": 1}'), piece(1, None, name="pay", arguments='{"n": 2}')],
        [piece(0, "same", name="pay", arguments='{"n": 1}'), piece(1, "same", name="pay", arguments='{"n": 2}')],
        [piece(0, "a", name="pay", arguments='{"n": 1}'), piece(0, "b", name="pay", arguments='{"n": 2}')],
        [piece(None, None, name="pay", arguments='{"n": 1}'), piece(None, None, name="pay", arguments='{"n": 2}')],
        [
            piece(0, "a", name="pay", arguments='{"n"'),
            piece(1, "b", name="pay", arguments='"{\\"n\\": 2}"'),
            piece(0, "a", name="pay", arguments=": 1}"),
        ],
    ],
    ids=["null ids", "repeated id", "repeated index", "no index", "interleaved, name repeated, encoded twice"],
)
def test_two_calls_stay_two_calls_however_they_are_streamed(server, deltas):
    server.replies += [Reply(deltas=deltas)]
    calls = ask(server.model()).message.tool_calls
    assert [(made["name"], made["args"]) for made in calls] == [("pay", {"n": 1}), ("pay", {"n": 2})]
    assert len({made["id"] for made in calls} - {None}) == 2


def test_a_call_id_from_beyond_the_history_window_is_not_used_again(server):
    server.replies += [[{**call("pay"), "id": "call_0"}]]
    scope = {"messages": [{"role": "assistant", "tool_calls": [{"id": "call_0"}]}]}
    assert ask(server.model(), scope=scope).message.tool_calls[0]["id"] != "call_0"


def test_an_emoji_split_between_pieces_is_whole_again(server):
    server.replies += [Reply(deltas=[{"content": "\ud83d"}, {"content": "\ude00 \ud83d"}])]
    assert ask(server.model()).message.content == "😀 \ufffd"


@pytest.mark.parametrize(
    "text",
    [
        '{"route": "draft"}',
        '```json\n{"route": "draft"}\n```',
        'Sure! {not json} Here: {"route": "draft"} Anything else?',
        '<think>Perhaps {"route": "chat"}?</think>{"route": "draft"}',
        "draft",
        '"Draft".\n',
    ],
)
def test_a_structured_reply_is_read_however_it_is_wrapped(server, text):
    server.replies += [text]
    assert ask(server.model(), schema=ROUTE).values == {"route": "draft"}


def test_a_bare_null_is_nothing_found_but_prose_is_an_error(server):
    server.replies += ["null", "I found no preference."]
    assert ask(server.model(), schema=MEMORY).values == {"memory": None}
    assert "asked for JSON with memory" in failure(server.model(), schema=MEMORY)


def test_a_server_without_json_schema_is_asked_in_a_plainer_way_from_then_on(server):
    def only_plain_text(request):
        return Failure(400, "response_format is unavailable") if "response_format" in request else "chat"

    server.fallback = only_plain_text
    messages = [SystemMessage("Pick one."), HumanMessage("hi")]
    for _ in range(2):
        assert ask(server.model(), messages=messages, schema=ROUTE).values == {"route": "chat"}
    formats = [request.get("response_format", {}).get("type") for request in server.requests]
    assert formats == ["json_schema", "json_object", None, None]
    system, _ = server.requests[-1]["messages"]
    assert system["content"].startswith("Pick one.") and json.dumps(ROUTE) in system["content"]


def test_a_server_that_cannot_count_tokens_still_answers(server):
    server.fallback = lambda request: Failure(422, "extra: stream_options") if "stream_options" in request else "hi"
    reply = ask(server.model())
    assert (reply.message.content, reply.tokens) == ("hi", None)


def test_limits_and_tools_reach_the_server(server):
    server.replies += ["ok"]
    tools = [{"type": "function", "function": {"name": "pay", "parameters": {"type": "object"}}}]
    ask(server.model(max_tokens=50, temperature=0), "gpt-5-codex", tools=tools)
    [request] = server.requests
    assert [request[key] for key in ("model", "max_tokens", "tools")] == ["gpt-5-codex", 50, tools]


def test_a_pattern_is_told_in_words_because_llama_cpp_refuses_most(server):
    server.replies += [{"pattern": "a"}]
    schema = {"properties": {"pattern": {"type": "string", "description": "A name", "pattern": r"\S"}}}
    ask(server.model(), schema=schema, tools=[{"type": "function", "function": {"name": "f", "parameters": schema}}])
    [request] = server.requests
    told = {"properties": {"pattern": {"type": "string", "description": r"A name (must match \S)"}}}
    assert request["tools"][0]["function"]["parameters"] == request["response_format"]["json_schema"]["schema"] == told


def test_each_profile_has_its_own_server_and_key(server):
    with ModelServer("sk-other") as other:
        server.fallback, other.fallback = "from default", "from other"
        model = ServerModel({"default": server.connection(), "local": other.connection(model="small")})
        replies = [ask(model, name) for name in ("org/model:7b", "profile:local", "profile:local/org/big")]
        assert [(reply.model, reply.message.content) for reply in replies] == [
            ("org/model:7b", "from default"),
            ("small", "from other"),
            ("org/big", "from other"),
        ]
        assert (set(server.keys_seen), set(other.keys_seen)) == ({KEY}, {"sk-other"})
        assert "did you mean 'local'" in failure(model, name="profile:locl")


def test_a_connection_without_a_model_says_where_to_name_one(server):
    assert "BRANCHLINE_MODEL" in failure(server.model(model=""))


def test_the_loopback_server_refuses_an_invalid_tool_history(server):
    asking = AIMessage("", tool_calls=[{"id": "a", "name": "pay", "args": {}}])
    answer = ToolMessage("paid", tool_call_id="a")
    for messages in ([asking, HumanMessage("hi")], [asking, answer, answer], [asking, answer, asking, answer]):
        assert "tool call" in failure(server.model(), messages=messages)


def test_embeddings_keep_their_order_across_batches(server):
    texts = [f"note {n}" for n in range(25)]
    assert ServerEmbeddings(server.connection()).embed(texts) == [bag_of_words(text) for text in texts]


def test_a_failed_embedding_names_its_cause_without_the_key(server):
    with pytest.raises(ModelError, match=r"refused the API key .*\[hidden\]"):
        ServerEmbeddings(server.connection(api_key="sk-wrong")).embed(["a"])
