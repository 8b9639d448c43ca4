"""Search by meaning on a server that refuses a text of over 512 tokens."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from branchline.errors import ModelError

TOPICS = ("花生", "座位", "violin")
FILLER = "今天天气很好我们出去走走。" * 60
# The first three are as users of these servers have reported them.
REFUSALS = {
    "text-embeddings-inference": (
        413,
        {"message": "Input validation error: `inputs` must have less than 512 tokens.", "code": 413},
    ),
    "llama.cpp": (500, {"error": {"message": "input is too large to process. increase the physical batch size"}}),
    "llama-box": (400, {"error": {"code": 400, "message": "Illegal param: prefill 744 tokens exceed n_ctx_per_seq"}}),
    "no reason given": (422, {}),
}
pytestmark = pytest.mark.parametrize("shared_db", ["sqlite"], indirect=True)


class Strict(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.requests.append(texts)
        status, body = self.server.refusal
        if all(0 < len(re.findall(r"[a-z]+|\S", text)) <= self.server.limit for text in texts):
            vectors = [[*(float(topic in text) for topic in TOPICS), 0.1] for text in texts]
            status, body = 200, {"data": [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Strict) as http:
        http.requests, http.limit, http.refusal = [], 512, REFUSALS["text-embeddings-inference"]
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{http.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "key")
        monkeypatch.setenv("BRANCHLINE_EMBEDDING_MODEL", "bge-large-zh")
        yield http
        http.shutdown()


def best(memory, query):
    found = memory.search("notes", query)
    assert found.method == "meaning"
    return found.items[0].key


@pytest.mark.parametrize("kind", REFUSALS)
def test_a_long_memory_is_found_by_its_end_and_a_long_query_finds_a_short_one(memory, server, kind):
    server.refusal = REFUSALS[kind]
    memory.put("notes", "long", FILLER * 2 + "我对花生过敏")
    memory.put("notes", "seat", "靠窗的座位")
    memory.put("notes", "music", "plays the violin")
    assert [best(memory, query) for query in ("花生", "座位", FILLER + "violin")] == ["long", "seat", "music"]


def test_a_text_that_fits_is_sent_whole(memory, server):
    memory.put("notes", "music", "plays the violin " * 100)
    best(memory, "violin")
    assert [len(texts) for texts in server.requests] == [1, 1]


def test_the_limit_is_learnt_once_for_many_long_memories(memory, server):
    for number in range(20):
        memory.put("notes", f"n{number}", FILLER)
    best(memory, "花生")
    assert sum(max(map(len, texts)) > server.limit for texts in server.requests) == 1


@pytest.mark.parametrize(("status", "requests"), [(400, 5), (401, 1)])
def test_a_refusal_with_another_cause_is_still_reported(memory, server, status, requests):
    server.limit, server.refusal = 0, (status, {"error": {"message": "not for you"}})
    memory.put("notes", "seat", "靠窗的座位")
    with pytest.raises(ModelError, match="not for you"):
        memory.search("notes", FILLER)
    assert len({max(map(len, texts)) for texts in server.requests}) == requests
