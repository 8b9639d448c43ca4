"""The tool bodies that reach other systems: `http` and `mcp`."""

import re
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from branchline.language.base import Spec, Template, TemplateValue

# A value that could choose the server could also choose who receives the secrets.
_FIXED_SERVER = re.compile(r"(?:https?://[^/?#{}\s]+|\{\{\s*secrets\.\w+\s*\}\})(?:[/?#]|\Z)")
_SECRET_USE = re.compile(r"\{[{%][^}]*?\bsecrets\.(\w+)")


class RemoteBody(Spec):
    headers: dict[str, Template] = Field(default_factory=dict)
    """HTTP headers to send."""
    secrets: list[str] = Field(default_factory=list)
    """Environment variables that this body may read, as `secrets.NAME`. Their values are never stored or shown."""
    timeout: float = Field(default=30, gt=0)
    """Seconds to wait for the whole answer."""
    max_bytes: int = Field(default=1_000_000, ge=1)
    """The largest answer to accept."""

    def faults(self) -> Iterator[tuple[str, str]]:
        """The key and the message of each mistake that the types cannot catch."""
        url = getattr(self, "url", None)
        if url is not None and not _FIXED_SERVER.match(url):
            yield "url", "start with the server, written out (https://example.com/...) or as {{ secrets.NAME }}/..."
        for key, value in self.model_dump(by_alias=True).items():
            for name in dict.fromkeys(_SECRET_USE.findall(str(value))):
                if name not in self.secrets:
                    yield key, f"the secret {name!r} is not declared; add it to `secrets`"


class HttpBody(RemoteBody):
    """One HTTP request. The result is the answer's JSON, else its text."""

    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    """The request's method."""
    url: Template
    """The address. Values are encoded for their place in it, and cannot choose the server."""
    query: dict[str, TemplateValue] = Field(default_factory=dict)
    """Query parameters. A list repeats its name, and null leaves it out."""
    payload: TemplateValue = Field(default=None, alias="json")
    """The request's body, sent as JSON."""
    form: dict[str, TemplateValue] = Field(default_factory=dict)
    """The request's body, form-encoded, in place of `json`. A list repeats its name, and null leaves it out."""

    def faults(self) -> Iterator[tuple[str, str]]:
        yield from super().faults()
        if self.form and self.payload is not None:
            yield "form", "a request has one body: give either `json` or `form`"
        elif self.form and self.method == "GET":
            yield "form", "a GET sends no form: add `method: POST`, or put the values in `query`"


class McpBody(RemoteBody):
    """One tool of an MCP server. Without `args`, the server says what the arguments are."""

    command: list[str] | None = Field(default=None, min_length=1)
    """The program that serves over stdio, and its arguments. It starts in the flow's folder."""
    env: dict[str, Template] = Field(default_factory=dict)
    """Environment variables for the program. It inherits only basic ones, such as PATH and HOME."""
    url: Template | None = None
    """The address of a server that speaks streamable HTTP, in place of `command`."""
    name: str | None = None
    """The tool's name on the server. Default: its name here."""

    def faults(self) -> Iterator[tuple[str, str]]:
        yield from super().faults()
        if (self.command is None) == (self.url is None):
            yield "command" if self.command else "url", "give either `command` or `url`"
        elif self.command and self.headers:
            yield "headers", "`headers` needs `url`; give a program its secrets in `env`"
        elif self.url and self.env:
            yield "env", "`env` needs `command`; give a server its secrets in `headers`"
