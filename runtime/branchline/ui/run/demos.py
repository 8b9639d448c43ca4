"""Threads that were started in presenter mode, which alone can be thrown away with one click."""

import re
import secrets
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace

_DEMO_ID = re.compile(r"demo-[0-9a-f]{16}")


def new_demo_id() -> str:
    return f"demo-{secrets.token_hex(8)}"


def is_demo(thread: str) -> bool:
    return _DEMO_ID.fullmatch(thread) is not None


def discard_demo(workspace: "Workspace", thread: str) -> None:
    """Delete a demo and put back the memories that it wrote. Any other thread is left as it is."""
    if not is_demo(thread):
        return
    if workspace.thread(thread).status == "running":
        workspace.stop(thread)
    workspace.memory.revert_thread(thread)
    workspace.delete(thread)
