"""Starting or reaching an MCP server, whichever version of the protocol it speaks."""

import json
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from branchline.graph.bodies.remote import render_headers, render_url
from branchline.language.bodies import McpBody
from branchline.language.templates import render_text

if TYPE_CHECKING:
    from mcp import Client

_without_handshake: set[str] = set()


@dataclass(frozen=True)
class Server:
    command: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    folder: str = ""
    url: str = field(default="", repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, body: McpBody, folder: Path, scope: Mapping[str, Any]) -> "Server":
        if not body.command:
            return cls(url=render_url(body.url or "", scope), headers=render_headers(body.headers, scope))
        program, *arguments = body.command
        env = {name: render_text(value, scope) for name, value in body.env.items()}
        # start.py does not put .venv on the PATH. A flow that gives its own PATH has chosen its Python.
        if program == "python" and "PATH" not in env:
            program = sys.executable
        return cls([program, *arguments], env, str(folder))

    @property
    def key(self) -> str:
        return json.dumps(asdict(self))

    @asynccontextmanager
    async def client(self) -> AsyncIterator["Client"]:
        """`initialize` comes first. The SDK would begin with `server/discover`, which an older server may ignore."""
        from mcp.shared.exceptions import ConnectionClosedError, MCPError

        async with AsyncExitStack() as stack:
            if self.key not in _without_handshake:
                try:
                    client = await stack.enter_async_context(self._connected("legacy"))
                except Exception as error:
                    cause = first_cause(error)
                    if isinstance(cause, ConnectionClosedError) or not isinstance(cause, MCPError):
                        raise
                else:
                    yield client
                    return
            _without_handshake.discard(self.key)
            client = await stack.enter_async_context(self._connected("auto"))
            _without_handshake.add(self.key)
            yield client

    @asynccontextmanager
    async def _connected(self, mode: str) -> AsyncIterator["Client"]:
        import httpx2
        from mcp import Client, StdioServerParameters
        from mcp.client.streamable_http import streamable_http_client

        from branchline.network import AsyncTransport

        if self.command:
            program = StdioServerParameters(
                command=self.command[0], args=self.command[1:], env=self.env, cwd=self.folder
            )
            async with Client(program, mode=mode) as client:
                yield client
            return
        # The body's `timeout` and `max_bytes` are the limits.
        async with (
            httpx2.AsyncClient(transport=AsyncTransport(), headers=self.headers, timeout=None) as http,
            Client(streamable_http_client(self.url, http_client=http, max_sse_event_size=None), mode=mode) as client,
        ):
            yield client


def first_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
