"""The web server: how it answers, and stopping it while clients are connected."""

import asyncio
import socket

import pytest
import uvicorn

from branchline.web.listening import listen
from branchline.web.server import PromptServer
from support.running_app import PATIENCE_SECONDS


async def started(app, listener):
    config = uvicorn.Config(app, lifespan="off", log_config=None)
    config.load()
    server = PromptServer(config)
    server.lifespan = config.lifespan_class(config)
    await server.startup([listener])
    return server


# Accepting takes several turns of the event loop, and the stop can come after any of them.
@pytest.mark.parametrize("turns", range(6))
def test_a_connection_that_arrives_with_the_stop_does_not_hold_it_up(turns):
    async def unused(scope, receive, send):
        raise AssertionError("no request was sent")

    async def connect_and_stop(listener):
        server = await started(unused, listener)
        with socket.create_connection(listener.getsockname()):
            for _ in range(turns):
                await asyncio.sleep(0)
            async with asyncio.timeout(PATIENCE_SECONDS):
                await server.shutdown()
            return set(server.server_state.connections)

    with listen("127.0.0.1", 0) as listener:
        assert asyncio.run(connect_and_stop(listener)) == set()


def test_a_request_under_way_is_answered_before_the_stop():
    asked = asyncio.Event()

    async def slow(scope, receive, send):
        asked.set()
        await asyncio.sleep(0.5)
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"4")]})
        await send({"type": "http.response.body", "body": b"paid"})

    async def ask_and_stop(listener):
        server = await started(slow, listener)
        with socket.create_connection(listener.getsockname()) as client, client.makefile("rb") as answer:
            client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            await asked.wait()
            await server.shutdown()
            return answer.read()

    with listen("127.0.0.1", 0) as listener:
        assert asyncio.run(ask_and_stop(listener)).endswith(b"paid")


def test_a_reply_is_not_held_back_on_a_socket_that_streamlit_made():
    async def accepted_without_delay(listener):
        server = await started(None, listener)
        _, client = await asyncio.open_connection(*listener.getsockname())
        while not server.server_state.connections:
            await asyncio.sleep(0)
        [connection] = server.server_state.connections
        option = connection.transport.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        client.close()
        await server.shutdown([listener])
        return option

    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert asyncio.run(accepted_without_delay(listener))
