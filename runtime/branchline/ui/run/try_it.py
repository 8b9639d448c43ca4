"""The conversation as a side panel, on the user's draft of a flow."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from branchline.errors import NotFound
from branchline.records import View
from branchline.ui import components

if TYPE_CHECKING:
    from branchline.language.flow import LoadedFlow
    from branchline.service.workspace import Workspace


@dataclass(frozen=True)
class TrialProps:
    user: str
    flow: str
    height: str


def try_panel(workspace: "Workspace", flow: "LoadedFlow", *, key: str, height: str) -> View | None:
    """Chat with the draft that `flow` was read from, and return the thread as it is now. `height` is a CSS length."""
    props = TrialProps(workspace.user, flow.source.id, height)
    shown = components.mount("run", "trial", key=key, data=props, on_shown_change=lambda: None).get("shown")
    try:
        return workspace.view(shown["thread"]) if shown else None
    except NotFound:
        return None
