"""The feed's socket. What each topic notices is in service/test_changes.py, and signing out in test_sign_in.py."""

import asyncio
import gc
import threading

import pytest
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from branchline import Workspace
from branchline.errors import Forbidden, StorageUnavailable
from branchline.storage import changes
from branchline.web import feed
from support.running_app import wait_until
from support.world import PARROT, PUBLISH


@pytest.fixture
def ws(world):
    with Workspace("memory", flows=world.folder) as workspace:
        workspace.team.set_member("ann")
        yield workspace


@pytest.fixture
def client(ws):
    def workspace_of(socket):
        if ws.team.member(user := socket.query_params.get("as", "ann")) is None:
            raise Forbidden("not a member")
        return ws.as_user(user)

    yield TestClient(Starlette(routes=[WebSocketRoute("/", feed.Feed(workspace_of).serve)]))
    wait_until(lambda: "branchline-feed" not in [thread.name for thread in threading.enumerate()], "the watcher to end")


def subscribe(socket, id, kind, **fields):
    socket.send_json({"id": id, "topic": {"kind": kind, **fields}})
    return socket.receive_json()


def test_a_subscription_is_answered_at_once_and_after_each_change_until_it_ends(client, ws, world):
    with client.websocket_connect("/") as socket:
        assert subscribe(socket, 1, "inbox") == [{"id": 1, "waiting": 0}]
        ws.as_user("ann").run(world.flow(PUBLISH), "cats", thread="t")
        assert socket.receive_json() == [{"id": 1, "waiting": 1}]
        socket.send_json({"id": 1})
        assert subscribe(socket, 2, "inbox") == [{"id": 2, "waiting": 1}]
        ws.resume("t", "approve")
        assert socket.receive_json() == [{"id": 2, "waiting": 0}]


def test_a_thread_can_be_followed_before_it_exists(client, ws, world):
    with client.websocket_connect("/") as socket:
        assert subscribe(socket, 1, "thread", thread="t") == [{"id": 1, "refusal": "unknown thread 't'"}]
        ws.as_user("ann").run(world.flow(PARROT), "hi", thread="t")
        assert socket.receive_json() == [{"id": 1}]


def test_a_stranger_is_not_let_in_and_a_removed_member_is_put_out(client, ws):
    with pytest.raises(WebSocketDisconnect), client.websocket_connect("/?as=bob"):
        pass
    with client.websocket_connect("/") as socket:
        subscribe(socket, 1, "flows")
        ws.team.remove_member("ann")
        with pytest.raises(WebSocketDisconnect) as closed:
            socket.receive_json()
    assert closed.value.code == 1008


def test_a_database_that_is_away_is_told_once_and_everything_is_news_when_it_returns(client, monkeypatch):
    rounds = []

    def fail(_db):
        rounds.append(1)
        raise StorageUnavailable("the database is not available")

    with client.websocket_connect("/") as socket:
        subscribe(socket, 1, "flows")
        with monkeypatch.context() as patch:
            patch.setattr(changes, "version", fail)
            assert socket.receive_json() == [{"id": 1, "refusal": "the database is not available"}]
            wait_until(lambda: len(rounds) > 2, "more rounds")
        assert socket.receive_json() == [{"id": 1}]


def test_a_quiet_feed_has_a_heartbeat(client, monkeypatch):
    monkeypatch.setattr(feed, "HEARTBEAT_SECONDS", 0.01)
    with client.websocket_connect("/") as socket:
        assert socket.receive_json() == []


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("{", "a message must be a JSON object"),
        ("[]", "the request must be an object"),
        ('{"id": 1, "topic": {"kind": "thread"}}', "'topic.thread' is missing"),
    ],
)
def test_a_malformed_message_closes_the_socket_with_its_reason(client, message, reason):
    with client.websocket_connect("/") as socket:
        socket.send_text(message)
        with pytest.raises(WebSocketDisconnect) as closed:
            socket.receive_json()
    assert (closed.value.code, closed.value.reason) == (1007, reason)


def test_a_tab_cannot_subscribe_without_end(client, monkeypatch):
    monkeypatch.setattr(feed, "MOST_SUBSCRIPTIONS", 1)
    with client.websocket_connect("/") as socket:
        subscribe(socket, 1, "flows")
        with pytest.raises(WebSocketDisconnect):
            subscribe(socket, 2, "flows")


def test_a_send_that_fails_after_the_tab_has_left_logs_nothing(ws, monkeypatch, caplog):
    monkeypatch.setattr(feed, "HEARTBEAT_SECONDS", 0)

    class Closing:
        def __init__(self):
            self.sending, self.failed = asyncio.Event(), asyncio.Event()

        async def accept(self): ...

        async def receive(self):
            await self.sending.wait()
            return {"type": "websocket.disconnect"}

        async def send_text(self, text):
            self.sending.set()
            try:
                await asyncio.Future()
            finally:
                self.failed.set()
                raise WebSocketDisconnect(1006)

    async def visit():
        socket = Closing()
        await feed.Feed(lambda _: ws).serve(socket)
        await socket.failed.wait()

    asyncio.run(visit())
    wait_until(lambda: "branchline-feed" not in [thread.name for thread in threading.enumerate()], "the watcher to end")
    gc.collect()
    assert caplog.text == ""
