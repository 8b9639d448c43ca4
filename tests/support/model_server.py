"""A scriptable OpenAI-compatible server on loopback. Like the real ones, it refuses an invalid tool history.

    with ModelServer() as server:
        server.replies += ["Hello", [call("book", hotel="Ritz")], {"route": "a"}, 401, Reply("Hi", cut_after=1)]

A queued reply is a text, a list of tool calls, a dict (sent as JSON text), an HTTP status, a `Reply`, a `Failure`,
or a function of the request that returns one of these. When the queue is empty, `server.fallback` answers.
"""

import json
import re
import threading
import uuid
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-loopback-7c1e52"
MODEL = "loopback-model"


def call(name, /, **args):
    return {"id": f"call_{uuid.uuid4().hex[:12]}", "name": name, "arguments": json.dumps(args, ensure_ascii=False)}


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)
    finish: str | None = None
    # Seconds before each piece. Text is sent a word at a time.
    delay: float = 0
    # Sends the first piece, then waits until this event is set.
    gate: threading.Event | None = None
    # Ends the stream after this many pieces: politely, or with `drop` by closing the socket.
    cut_after: int | None = None
    drop: bool = False
    # These deltas, in place of those made from `text` and `calls`.
    deltas: list | None = None

    def pieces(self):
        if self.deltas is not None:
            return self.deltas
        pieces = [{"content": word} for word in re.findall(r"\S+\s*|\s+", self.text)]
        for index, made in enumerate(self.calls):
            half = len(made["arguments"]) // 2
            opening = {"name": made["name"], "arguments": made["arguments"][:half]}
            pieces.append({"tool_calls": [{"index": index, "id": made["id"], "type": "function", "function": opening}]})
            pieces.append({"tool_calls": [{"index": index, "function": {"arguments": made["arguments"][half:]}}]})
        return pieces


@dataclass
class Failure:
    status: int
    # By default it quotes the key, as real servers do.
    message: str | None = None
    code: str | None = None
    # Lets the client try again at once.
    retry: bool = False
    # This body, in place of a JSON error.
    body: str | None = None


def able_model(request):
    """A fallback that passes the test of a connection."""
    last = request["messages"][-1]
    if last["role"] == "tool":
        return f"There are {last['content']}."
    if request.get("tools"):
        return [call(request["tools"][0]["function"]["name"], item="apples")]
    return {"name": "Ann", "city": "Paris"} if "JSON" in json.dumps(request) else "OK"


def bag_of_words(text):
    vector = [0.0] * 64
    for word in re.findall(r"[a-z0-9]+|\w", text.lower()):
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector


def history_fault(messages):
    open_calls, seen = set(), set()
    for message in messages:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in open_calls:
                return "a tool message answers no open tool call"
            open_calls.remove(message["tool_call_id"])
            continue
        if open_calls:
            break
        for made in message.get("tool_calls") or []:
            if not made["id"] or made["id"] in seen:
                return "a tool call id is missing or repeated"
            seen.add(made["id"])
            open_calls.add(made["id"])
    return "a tool call has no tool message" if open_calls else None


class ModelServer:
    def __init__(self, key=KEY):
        self.key = key
        self.replies = []
        self.fallback = Failure(400, "the test queued no reply")
        self.requests = []
        self.keys_seen = []
        self.embed = bag_of_words
        self.embedded = []
        # What GET /models answers: a list of names, a `Failure`, any other JSON as a dict, or a URL to go to.
        self.models = [MODEL]
        # The path and the headers of each GET.
        self.listings = []
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.env = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": key, "BRANCHLINE_MODEL": MODEL}

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def connection(self, **changes):
        from branchline.graph.models.connection import Connection

        return Connection(**{"base_url": self.url, "api_key": self.key, "model": MODEL, **changes})

    def model(self, **changes):
        """For `Workspace(model=...)`."""
        from branchline.graph.models.server import ServerModel

        return ServerModel({"default": self.connection(**changes)})

    def answer(self, request):
        self.requests.append(request)
        if fault := history_fault(request["messages"]):
            return Failure(400, fault)
        reply = self.replies.pop(0) if self.replies else self.fallback
        match reply(request) if callable(reply) else reply:
            case str(text):
                return Reply(text)
            case dict(values):
                return Reply(json.dumps(values, ensure_ascii=False))
            case list(calls):
                return Reply(calls=calls)
            case int(status):
                return Failure(status)
            case other:
                return other


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        script = self.server.script
        script.listings.append((self.path, self.headers))
        key = self.headers.get("x-api-key") or self.headers.get("Authorization", "").removeprefix("Bearer ")
        if script.key and key != script.key:
            self._fail(Failure(401))
        elif self.path.partition("?")[0] != "/v1/models":
            self._fail(Failure(404, "no such route"))
        elif isinstance(script.models, Failure):
            self._fail(script.models)
        elif isinstance(script.models, str):
            self._send(307, "", {"Location": script.models})
        elif isinstance(script.models, dict):
            self._send(200, json.dumps(script.models))
        else:
            self._send(200, json.dumps({"object": "list", "data": [{"id": name} for name in script.models]}))

    def do_POST(self):
        script = self.server.script
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        script.keys_seen.append(key)
        with suppress(ConnectionError):
            if script.key and key != script.key:
                self._fail(Failure(401))
            elif self.path == "/v1/embeddings":
                self._embed(request, script)
            elif self.path != "/v1/chat/completions":
                self._fail(Failure(404, "no such route"))
            elif isinstance(reply := script.answer(request), Failure):
                self._fail(reply)
            else:
                self._stream(request, reply, script)

    def _embed(self, request, script):
        texts = request["input"]
        if not all(isinstance(text, str) for text in texts) or request.get("encoding_format") != "float":
            self._fail(Failure(400, "only text in, and only floats out"))
            return
        script.embedded += texts
        rows = [{"object": "embedding", "index": n, "embedding": script.embed(text)} for n, text in enumerate(texts)]
        self._send(200, json.dumps({"object": "list", "model": request["model"], "data": rows}))

    def _stream(self, request, reply, script):
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        head = {"id": "chatcmpl-" + uuid.uuid4().hex, "object": "chat.completion.chunk", "model": request["model"]}

        def send(delta, finish=None):
            self._event(json.dumps({**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}))

        send({"role": "assistant"})
        for index, piece in enumerate(reply.pieces()[: reply.cut_after]):
            script.closing.wait(reply.delay)
            send(piece)
            while index == 0 and reply.gate and not (reply.gate.wait(0.05) or script.closing.is_set()):
                pass
        if reply.cut_after is None:
            send({}, reply.finish or ("tool_calls" if reply.calls else "stop"))
            if request.get("stream_options"):
                usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
                self._event(json.dumps({**head, "choices": [], "usage": usage}))
            self._event("[DONE]")
        if not reply.drop:
            self.wfile.write(b"0\r\n\r\n")

    def _event(self, data):
        event = f"data: {data}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))

    def _fail(self, failure):
        message = failure.message or f"refused: {self.headers.get('Authorization')}"
        body = failure.body or json.dumps({"error": {"message": message, "code": failure.code}})
        self._send(failure.status, body, {"retry-after-ms": "1"} if failure.retry else {"x-should-retry": "false"})

    def _send(self, status, text, headers=None):
        body = text.encode()
        kind = "text/html" if text.startswith("<") else "application/json"
        self._start(status, {"Content-Type": kind, "Content-Length": len(body), **(headers or {})})
        self.wfile.write(body)

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in {**headers, "Connection": "close"}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *args):
        pass
