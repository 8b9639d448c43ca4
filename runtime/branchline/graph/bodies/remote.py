"""What `http` and `mcp` bodies share: secrets, addresses and headers."""

import logging
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from urllib.parse import quote

from jinja2 import nodes

from branchline.errors import BranchlineError, ToolError
from branchline.graph.secrets import redact
from branchline.language.bodies import RemoteBody
from branchline.language.templates import as_text, render
from branchline.language.templates.evaluation import Evaluation
from branchline.language.templates.syntax import parse

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_guarding = ContextVar("guarding", default=False)

# These log whole addresses and variables.
for _name in ("httpx", "httpx2", "mcp.client.stdio", "mcp.client.streamable_http"):
    logging.getLogger(_name).addFilter(lambda record: not _guarding.get())


class UnknownOutcome(BranchlineError):
    """The request may have arrived. Unlike ToolError, this does not say that nothing happened."""


def read_secrets(body: RemoteBody) -> dict[str, str]:
    secrets = {name: os.environ.get(name, "").strip() for name in body.secrets}
    if missing := [name for name, value in secrets.items() if not value]:
        raise ToolError(f"this tool needs the environment variable {' and '.join(missing)}; set it and start again")
    return secrets


@contextmanager
def guarding(secrets: Collection[str]) -> Iterator[None]:
    """Let no secret out in an error or a log."""
    token = _guarding.set(True)
    try:
        yield
    except BranchlineError as error:
        hidden = type(error)(redact(str(error), secrets))
        hidden.retry_after = error.retry_after
        raise hidden from None
    except Exception as error:
        raise UnknownOutcome(redact(f"{type(error).__name__}: {error}", secrets)) from None
    finally:
        _guarding.reset(token)


def render_headers(headers: Mapping[str, str], scope: Mapping[str, Any]) -> dict[str, str]:
    rendered = {name: as_text(value).strip() for name, value in render(dict(headers), scope).items()}
    for name, value in rendered.items():
        if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
            raise ToolError(f"the header {name!r} can hold only one line of ASCII; send other text in `json`")
    return rendered


def render_url(template: str, scope: Mapping[str, Any]) -> str:
    address = _Address(scope)
    address.text(parse(template).body)
    if not re.match(r"https?://[^/?#]", address.written):
        raise ToolError("the url must start with http:// or https://")
    if {".", ".."} & set(re.split("[?#]", address.written)[0].split("/")):
        raise ToolError("'.' and '..' cannot be part of a url's path")
    return address.written


class _Address(Evaluation):
    """Writes a URL from left to right, so that it knows the place of each value."""

    written = ""

    def text(self, body: list[nodes.Node]) -> str:
        for node in body:
            if isinstance(node, nodes.Output):
                for part in node.nodes:
                    self.written += self._encoded(part)
            else:
                super().text([node])
        return ""

    def _encoded(self, part: nodes.Node) -> str:
        value = self.value(part)
        text = self.work.text(value)
        if isinstance(part, nodes.TemplateData):
            return text
        if not self.written:
            # What comes first is the server, which `check` allows to be a secret and nothing else.
            return text.rstrip("/")
        if (value is None or not text) and "?" not in self.written:
            raise ToolError("a value in the url's path is empty, so the request would go to another address")
        return quote(text, safe="")
