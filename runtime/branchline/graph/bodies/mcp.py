"""The `mcp` body. Each call has a session of its own, so nothing has to outlive a pause or a restart.

A server reports any exception as an error result, so an error does not prove that nothing happened.
"""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from branchline.errors import ToolError, suggestion
from branchline.graph.bodies.remote import UnknownOutcome, guarding, read_secrets, render_headers, render_url
from branchline.graph.bodies.signature import without_omitted
from branchline.graph.secrets import redact
from branchline.language.bodies import McpBody
from branchline.language.templates import as_text, render_text

if TYPE_CHECKING:
    from mcp import ClientSession
    from mcp.types import CallToolResult

T = TypeVar("T")
LISTING_SECONDS = 300
_MAX_PAGES = 100

_listings: dict[str, tuple[float, dict[str, Any]]] = {}


class McpTool:
    def __init__(self, name: str, body: McpBody, folder: Path) -> None:
        if find_spec("langchain_mcp_adapters") is None:
            raise ToolError("MCP tools need Branchline's `mcp` extra: in the checkout, run pip install '.[mcp]'")
        self._name, self._body = body.name or name, body
        self._secrets = read_secrets(body)
        self._server = f"the MCP server {body.command[0] if body.command else body.url}"
        with guarding(self._secrets):
            self._connection = _connection(body, folder, {"secrets": self._secrets})

    def describe(self) -> tuple[str, dict[str, Any]]:
        """The tool's description and the schema of its arguments."""
        key = json.dumps(self._connection)
        expires, tools = _listings.get(key, (0, {}))
        if time.monotonic() >= expires or self._name not in tools:
            tools = redact(self._in_session(_list_tools, ToolError), self._secrets.values())
            _listings[key] = (time.monotonic() + LISTING_SECONDS, tools)
        if self._name not in tools:
            raise ToolError(f"{self._server} has no tool {self._name!r}{suggestion(self._name, tools)}")
        return tools[self._name]["description"], tools[self._name]["schema"]

    def prepare(self, scope: Mapping[str, Any]) -> Callable[[], Any]:
        given = without_omitted(scope["args"], self.describe()[1])
        return lambda: self._result(
            self._in_session(lambda session: session.call_tool(self._name, given), UnknownOutcome)
        )

    def _in_session(self, work: Callable[["ClientSession"], Awaitable[T]], failure: type[Exception]) -> T:
        """Raises `failure` once the work has begun, and ToolError before that."""
        from langchain_mcp_adapters.sessions import create_session

        begun = False
        done: list[T] = []

        async def run() -> None:
            nonlocal begun
            async with asyncio.timeout(self._body.timeout), create_session(self._connection) as session:
                await session.initialize()
                begun = True
                done.append(await work(session))

        with guarding(self._secrets):
            try:
                asyncio.run(run())
            except Exception as error:
                # Trouble in closing the session does not take back the answer.
                if not done:
                    cause = self._explain(error)
                    if begun:
                        raise failure(f"{self._server} failed: {cause}") from None
                    raise ToolError(f"cannot connect to {self._server}: {cause}") from None
        return done[0]

    def _explain(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, TimeoutError):
            return f"no answer within {self._body.timeout:g} s"
        return str(error).partition("\n")[0] or type(error).__name__

    def _result(self, result: "CallToolResult") -> Any:
        text = "\n".join(getattr(block, "text", f"[{block.type} left out]") for block in result.content)
        value: Any = text
        if (structured := result.structuredContent) is not None:
            # The Python SDK wraps a result that is not an object.
            value = structured["result"] if structured.keys() == {"result"} else structured
        elif text.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                value = json.loads(text)
        value = redact(value, self._secrets.values())
        if result.isError:
            raise UnknownOutcome(as_text(value))
        if len(as_text(value).encode(errors="replace")) > self._body.max_bytes:
            return f"The call succeeded, but its answer is over max_bytes ({self._body.max_bytes:,}) and was dropped."
        return value


def _connection(body: McpBody, folder: Path, scope: Mapping[str, Any]) -> Any:
    if body.command:
        env = {name: render_text(value, scope) for name, value in body.env.items()}
        program, *arguments = body.command
        return {"transport": "stdio", "command": program, "args": arguments, "env": env, "cwd": str(folder)}
    return {
        "transport": "streamable_http",
        "url": render_url(body.url or "", scope),
        "headers": render_headers(body.headers, scope),
        "timeout": body.timeout,
    }


async def _list_tools(session: "ClientSession") -> dict[str, Any]:
    from mcp.types import PaginatedRequestParams

    tools: dict[str, Any] = {}
    cursor = None
    for _ in range(_MAX_PAGES):
        page = await session.list_tools(params=PaginatedRequestParams(cursor=cursor))
        tools |= {tool.name: {"description": tool.description or "", "schema": tool.inputSchema} for tool in page.tools}
        if not (cursor := page.nextCursor):
            break
    return tools
