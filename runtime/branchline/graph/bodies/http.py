"""The `http` body. Only a request that never left, or a 4xx, counts as not having happened."""

import asyncio
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import httpx

from branchline.errors import ToolError
from branchline.graph.bodies.remote import UnknownOutcome, guarding, read_secrets, render_headers, render_url
from branchline.graph.scope import Scope
from branchline.graph.secrets import redact
from branchline.language.bodies import HttpBody
from branchline.language.templates import as_text, render

MAX_QUOTED_CHARACTERS = 500
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)

_trusted_certificates = cache(httpx.create_ssl_context)


def prepare_http(body: HttpBody, scope: Scope, *, effect: bool) -> Callable[[], Any]:
    secrets = read_secrets(body)
    with guarding(secrets):
        request = _request(body, scope.plus(secrets=secrets), effect)

    def send() -> Any:
        with guarding(secrets):
            response, content = asyncio.run(_exchange(request, body))
            return _result(response, content, body, effect, list(secrets.values()))

    return send


def _request(body: HttpBody, scope: Mapping[str, Any], effect: bool) -> httpx.Request:
    headers = httpx.Headers({"Accept": "application/json, */*;q=0.5", "User-Agent": "branchline"})
    if effect:
        headers["Idempotency-Key"] = scope["idempotency_key"]
    headers.update(render_headers(body.headers, scope))
    query = {
        name: [as_text(item) for item in (value if isinstance(value, list) else [value])]
        for name, value in render(body.query, scope).items()
        if value is not None
    }
    try:
        url = httpx.URL(render_url(body.url, scope))
        url = url.copy_merge_params(query) if query else url
    except httpx.InvalidURL as error:
        raise ToolError(f"the url is not valid: {error}") from None
    # Connecting gets less than the whole time, so that failing to connect is told apart from getting no answer.
    timeout = httpx.Timeout(None, connect=body.timeout / 2).as_dict()
    payload = render(body.payload, scope)
    return httpx.Request(body.method, url, headers=headers, json=payload, extensions={"timeout": timeout})


async def _exchange(request: httpx.Request, body: HttpBody) -> tuple[httpx.Response, bytes]:
    content = bytearray()
    try:
        async with httpx.AsyncClient(verify=_trusted_certificates()) as client, asyncio.timeout(body.timeout):
            response = await client.send(request, stream=True)
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > body.max_bytes:
                    break
            await response.aclose()
    except _NEVER_SENT as error:
        raise ToolError(f"cannot reach {request.url.host}: {str(error) or 'timed out'}") from None
    except TimeoutError:
        raise UnknownOutcome(f"{request.url.host} did not answer within {body.timeout:g} s") from None
    except httpx.HTTPError as error:
        raise UnknownOutcome(f"the connection to {request.url.host} broke: {error}") from None
    return response, bytes(content)


def _result(response: httpx.Response, content: bytes, body: HttpBody, effect: bool, secrets: list[str]) -> Any:
    status = f"HTTP {response.status_code} from {response.request.url.host}"
    too_large = len(content) > body.max_bytes
    value: Any = "" if too_large else content.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff")
    if "json" in response.headers.get("Content-Type", ""):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    value = redact(value, secrets)
    if response.is_redirect:
        # Following it would hand the headers to a server that the flow does not name.
        raise UnknownOutcome(f"{status}: redirects are not followed; write the final address in `url`")
    if not response.is_success:
        failure = ToolError if response.is_client_error else UnknownOutcome
        raise failure(f"{status}: {as_text(value)[:MAX_QUOTED_CHARACTERS]}".removesuffix(": "))
    if too_large:
        note = f"{status}: the call succeeded, but its answer is over max_bytes ({body.max_bytes:,}) and was dropped"
        if effect:
            return note
        raise ToolError(note)
    return value
