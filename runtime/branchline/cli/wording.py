"""Records as text for a person at a terminal."""

import json
import time
from collections.abc import Iterable, Sequence
from typing import Any

from branchline.cli.shells import quoted, thread_command
from branchline.records import Pause, View

SCRIPTED = "Model replies are scripted by the flow's demo rules. `branchline model set` connects a real model."
_FLAGS = {"edit": "--arg NAME=VALUE", "reject": '--message "REASON"', "respond": '--message "RESULT"'}


def brief(value: Any, width: int = 60) -> str:
    text = " ".join((value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).split())
    return text if len(text) <= width else text[: width - 1] + "…"


def age(since: float) -> str:
    seconds = abs(time.time() - since)
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{int(seconds)}s"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> str:
    from rich.cells import cell_len

    lines = [[str(cell) for cell in row] for row in rows]
    if not lines:
        return empty
    lines.insert(0, [heading.upper() for heading in headings])
    widths = [max(cell_len(cell) for cell in column) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        for line in lines
    )


def view_text(view: View, *, whole: bool) -> str:
    """The conversation, or only its latest turn, then the state and what to do next."""
    messages = view.state["messages"]
    turn = max((index for index, message in enumerate(messages) if message["role"] == "user"), default=0)
    lines = [line for message in messages[0 if whole else turn :] for line in _message_lines(message)]
    if fields := [f"  {name} = {brief(value, 100)}" for name, value in view.state.items() if name != "messages"]:
        lines += ["", "State:", *fields]
    for pause in view.pending:
        lines += ["", *_pause_lines(pause, decidable=view.current)]
    if view.error:
        lines += ["", f"Failed: {view.error}"]
        lines += [f"  {thread_command('resume', view.thread)}"] if view.current else []
    lines += ["", f"Thread {view.thread} is {view.status} (branch {view.branch}, checkpoint {view.checkpoint})."]
    return "\n".join([*lines, SCRIPTED] if view.scripted else lines).lstrip("\n")


def _message_lines(message: dict[str, Any]) -> list[str]:
    speaker = message.get("name") or message["role"]
    marks = [mark for mark in ("scripted", "cut", "reused") if message.get(mark)]
    speaker += f" ({', '.join(marks)})" if marks else ""
    lines = [f"{speaker}: {message['content']}"] if message["content"] else []
    return lines + [
        f"{speaker} calls {call['name']} {brief(call['args'], 200)}" for call in message.get("tool_calls", [])
    ]


def _pause_lines(pause: Pause, *, decidable: bool) -> list[str]:
    lines = [f"{'Waiting' if decidable else 'Asked'} at {pause.node}: {pause.message}"]
    shown = {**(pause.show or {}), **(pause.current_args or {})}
    lines += [f"  {name} = {brief(value, 2000)}" for name, value in shown.items()]
    if pause.kind == "ask":
        lines += [f"  {name}: {brief(rule, 200)}" for name, rule in (pause.fields or {}).items()]
    if pause.impact:
        lines.append(f"  Impact: {pause.impact}")
    if pause.previous:
        lines.append(
            f"  Changed since you last saw it. Before: {pause.previous['impact'] or brief(pause.previous['quote'])}"
        )
    if pause.recorded:
        result = brief(pause.recorded["result"])
        where = ", with another conversation" if pause.recorded.get("other_conversation") else ""
        lines.append(
            f"  Already ran on another branch{where}. Approving reuses its result ({result}); --again runs it again."
        )
    for other in pause.standing or []:
        undo = (
            f" To take it back: {thread_command('undo', pause.thread, str(other['effect']))}"
            if other["can_undo"]
            else ""
        )
        lines.append(f"  {pause.tool_name} {brief(other['args'])} ran on another branch and still stands.{undo}")
    if pause.more_standing:
        listing = thread_command("effects", pause.thread)
        lines.append(f"  Earlier ones that stand too: {pause.more_standing:,}. To list them: {listing}")
    if decidable:
        lines += [f"  Expires in {age(pause.expires_at)}."] if pause.expires_at else []
        allowed = [f"{kind} {_FLAGS[kind]}" if kind in _FLAGS else kind for kind in pause.allow]
        lines.append(
            f"  Allowed: {', '.join(allowed)}." + (f" {pause.instruction}" if pause.kind == "unknown_outcome" else "")
        )
        fields = (pause.fields or {}) if pause.kind == "ask" else {}
        form = [f"--arg {quoted(f'{name}=VALUE', 'NAME=VALUE')}" for name in fields]
        lines.append(f"  {thread_command('resume', pause.thread, '--id', pause.id, '--decision', allowed[0], *form)}")
    return lines
