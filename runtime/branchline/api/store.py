"""The store: long-term memories, under the same ownership rules as everywhere else."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from pydantic import BaseModel, Field

from branchline.api import shapes
from branchline.api.routing import ApiRequest, Page, route
from branchline.errors import NotFound
from branchline.records import Json
from branchline.service.plain import Memory, MemoryService

_BATCH = 500


class _Name(BaseModel):
    namespace: list[str]
    key: str


class _Get(BaseModel):
    namespace: str
    key: str


class _Put(_Name):
    value: dict[str, Any]
    # In minutes, as in LangGraph.
    ttl: float | None = Field(default=None, gt=0)


class _Search(Page):
    namespace_prefix: list[str] = Field(default_factory=list)
    filter: dict[str, Any] | None = None
    query: str | None = None


class _Namespaces(Page):
    prefix: list[str] = Field(default_factory=list)
    suffix: list[str] = Field(default_factory=list)
    max_depth: int | None = Field(default=None, ge=1)


# The SDK refuses a dot in a label, and a user's id is often an e-mail address.
def _labels(sent: list[str]) -> list[str]:
    return [label.replace("%2E", ".") for label in sent]


def _spelled(labels: list[str]) -> list[str]:
    return [label.replace(".", "%2E") for label in labels]


def _item(memory: Memory) -> dict[str, Json]:
    times = {"created_at": shapes.moment(memory.created_at), "updated_at": shapes.moment(memory.updated_at)}
    return {"namespace": _spelled(memory.namespace), "key": memory.key, "value": memory.value} | times


def _get(request: ApiRequest) -> Json:
    name = request.read(_Get)
    return _item(request.workspace.memory.get(_labels(name.namespace.split(".")), name.key))


def _put(request: ApiRequest) -> None:
    item = request.read(_Put)
    expires_at = time.time() + item.ttl * 60 if item.ttl else None
    request.workspace.memory.put(_labels(item.namespace), item.key, item.value, expires_at=expires_at)


def _delete(request: ApiRequest) -> None:
    name = request.read(_Name)
    with suppress(NotFound):
        request.workspace.memory.delete(_labels(name.namespace), name.key)


def _search(request: ApiRequest) -> Json:
    wanted, memory = request.read(_Search), request.workspace.memory
    under = _labels(wanted.namespace_prefix)
    if wanted.query:
        found = memory.search(under, wanted.query, limit=wanted.offset + wanted.limit, where=wanted.filter).items
        found = found[wanted.offset :]
    else:
        found = memory.page(under, limit=wanted.limit, offset=wanted.offset, where=wanted.filter).items
    return {"items": [_item(each) | {"score": each.score} for each in found]}


def _namespaces(request: ApiRequest) -> Json:
    wanted, memory = request.read(_Namespaces), request.workspace.memory
    prefix, suffix = _labels(wanted.prefix), _labels(wanted.suffix)
    listed: dict[tuple[str, ...], None] = {}
    for labels in _holding_items(memory, prefix, memory.count(prefix)):
        if not suffix or labels[-len(suffix) :] == suffix:
            listed[tuple(_spelled(labels[: wanted.max_depth]))] = None
        if len(listed) == wanted.offset + wanted.limit:
            break
    return {"namespaces": list(islice(listed, wanted.offset, None))}


def _holding_items(memory: MemoryService, under: list[str], count: int) -> Iterator[list[str]]:
    children = memory.namespaces(under, limit=_BATCH)
    while more := memory.namespaces(under, limit=_BATCH, offset=len(children)):
        children += more
    if count > sum(child.count for child in children):
        yield under
    for child in children:
        yield from _holding_items(memory, child.labels, child.count)


ROUTES = [
    route("GET", "/store/items", _get),
    route("PUT", "/store/items", _put),
    route("DELETE", "/store/items", _delete),
    route("POST", "/store/items/search", _search),
    route("POST", "/store/namespaces", _namespaces),
]
