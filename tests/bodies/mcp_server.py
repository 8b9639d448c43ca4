"""An MCP server on the official SDK: over stdio, or over HTTP on the listening socket whose number is given."""

import os
import socket
import sys
from pathlib import Path

import uvicorn
from mcp.server.fastmcp import Context, FastMCP
from mcp.types import EmbeddedResource, TextResourceContents

server = FastMCP("hotel", log_level="CRITICAL")


@server.tool()
def book(hotel: str, guest: str, nights: int = 1) -> dict[str, str | int]:
    """Book a room."""
    with Path("bookings.txt").open("a") as log:
        log.write(f"{hotel} {guest} {nights}\n")
    if hotel == "Crash":
        os._exit(1)
    if hotel == "Raise":
        raise RuntimeError("the card reader is on fire")
    return {"hotel": hotel, "nights": nights}


@server.tool()
def credentials(context: Context) -> list[str | None]:
    """Tell what the server was given."""
    request = context.request_context.request
    token = request.headers["Authorization"] if request else os.environ["HOTEL_TOKEN"]
    return [token, token[::-1], os.environ.get("UNDECLARED")]


@server.tool()
def menu() -> EmbeddedResource:
    """The SDK repeats this in the structured content."""
    return EmbeddedResource(
        type="resource", resource=TextResourceContents(uri="file:///menu.md", text='# Menu\n"Tea" 茶')
    )


if len(sys.argv) > 1:
    listener = socket.socket(fileno=int(sys.argv[1]))
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="critical")).run([listener])
else:
    server.run()
