"""Starting or reaching an MCP server."""

import json
import os
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from branchline.errors import ToolError
from branchline.graph.bodies.remote import render_headers, render_url
from branchline.graph.secrets import VARIABLE
from branchline.language.bodies import McpBody
from branchline.language.templates import render_text

if TYPE_CHECKING:
    from mcp import ClientSession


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
        env = {name: _expanded(render_text(value, scope)) for name, value in body.env.items()}
        # start.py does not put .venv on the PATH. A flow that gives its own PATH has chosen its Python.
        if program == "python" and "PATH" not in env:
            program = sys.executable
        return cls([program, *arguments], env, str(folder))

    @property
    def key(self) -> str:
        return json.dumps(asdict(self))

    @asynccontextmanager
    async def session(self) -> AsyncIterator["ClientSession"]:
        from mcp import ClientSession, McpError
        from mcp.types import METHOD_NOT_FOUND

        async with self._streams() as streams, ClientSession(streams[0], streams[1]) as session:
            try:
                await session.initialize()
            except McpError as error:
                if error.error.code != METHOD_NOT_FOUND:
                    raise
                raise ToolError(
                    "it has no `initialize`: Branchline speaks MCP up to 2025-11-25, so let the server accept that too"
                ) from None
            yield session

    @asynccontextmanager
    async def _streams(self) -> AsyncIterator[tuple[Any, ...]]:
        from mcp import StdioServerParameters, stdio_client
        from mcp.client.streamable_http import streamable_http_client

        from branchline.network import httpx_client

        if self.command:
            program = StdioServerParameters(
                command=self.command[0], args=self.command[1:], env=self.env, cwd=self.folder
            )
            async with stdio_client(program) as streams:
                yield streams
        else:
            async with (
                httpx_client(self.url, self.headers) as http,
                streamable_http_client(self.url, http_client=http) as web,
            ):
                yield web


def _expanded(value: str) -> str:
    return VARIABLE.sub(lambda found: os.environ.get(found[1], found[0]), value)
