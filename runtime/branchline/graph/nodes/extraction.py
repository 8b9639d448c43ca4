"""`remember` with `extract`: a model rewrites one memory, and loses nothing that others write meanwhile."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakValueDictionary

from branchline.errors import Conflict
from branchline.graph.asking import ask_model, usage
from branchline.graph.memories import as_memory
from branchline.graph.task import Outcome, Task
from branchline.language.nodes import RememberNode
from branchline.language.templates import as_text

MAX_ATTEMPTS = 20
_SCHEMA = {
    "type": "object",
    "properties": {"memory": {"type": ["string", "null"], "description": "What to remember, or null for nothing."}},
    "required": ["memory"],
    "additionalProperties": False,
}
# Matches a whole answer, less its spaces and punctuation. "No" and "0" are answers, so they are not here.
_NOTHING = re.compile(
    r"((memory|value|thereis|theconversationadds)?(null|none|nil|na|undefined|empty|unknown|unchanged"
    r"|(nothing(new)?|no(new)?(memory|information|info|changes?))(to(remember|add|store|save))?"
    r"|not(applicable|available|mentioned|specified|provided|stated)"
    r"|[暂暫]?([无無]|[没沒]有)(新的?)?(信息|内容|记忆)?|空|未知|未提及|不适用))?"
)
_turns: WeakValueDictionary[tuple[str, ...], threading.Semaphore] = WeakValueDictionary()
_turns_lock = threading.Lock()


def extract(task: Task, node: RememberNode, wanted: str, namespace: list[str], key: str) -> Outcome:
    memories = task.host.memories
    if (written := memories.written(namespace, key, task.origin)) is not None:
        # The step runs again after a crash. Its fact is in, and may have been corrected since.
        return Outcome(task.step("remember", key, args=written))
    spent = 0
    with _turn(task, (*namespace, key)):
        for _ in range(MAX_ATTEMPTS):
            known = memories.read(namespace, key, task.origin)
            reply = ask_model(task, node, _instruction(wanted, known), schema=_SCHEMA)
            spent += reply.tokens or 0
            value, details = (reply.values or {}).get("memory"), usage(reply) | {"tokens": spent or reply.tokens}
            if says_nothing(value):
                return Outcome(task.step("remember", "", **details))
            if memories.replace(namespace, key, known, as_memory(value), task.origin):
                return Outcome(task.step("remember", key, args=as_memory(value), **details))
    raise Conflict(
        f"the memory {key!r} was changed by others each of the {MAX_ATTEMPTS} times that the model rewrote it, "
        "so nothing was written. Resume the thread to try again"
    )


def says_nothing(value: Any) -> bool:
    """Whether this is one of the ways in which models spell null."""
    text = unicodedata.normalize("NFKC", as_text(value)).casefold()
    letters = "".join(each for each in text if unicodedata.category(each)[0] not in "PZC" and each not in "`<>")
    return not value or _NOTHING.fullmatch(letters) is not None


def _instruction(wanted: str, known: dict[str, Any] | None) -> str:
    text = f'{wanted}\nAnswer in JSON: {{"memory": TEXT}}, or {{"memory": null}} if the conversation adds nothing.'
    return f"{text}\nYour answer replaces this, so keep what still holds: {as_text(known)}" if known else text


@contextmanager
def _turn(task: Task, memory: tuple[str, ...]) -> Iterator[None]:
    """Steps of one process queue for a memory. If they raced, a map of 32 items would ask the model 528 times."""
    with _turns_lock:
        turn = _turns.setdefault(memory, threading.Semaphore())
    while not turn.acquire(timeout=0.1):
        task.host.monitor.check()
    try:
        yield
    finally:
        turn.release()
