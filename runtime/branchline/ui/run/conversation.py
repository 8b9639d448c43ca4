"""The conversation component: messages, the reply being written, cards, and the box to write in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import streamlit as st

from branchline.records import Json, View
from branchline.ui import components
from branchline.ui.display import for_display
from branchline.ui.run.cards import card_of
from branchline.ui.run.pulse import Pulse, pulse_of

if TYPE_CHECKING:
    from branchline.language.flow import LoadedFlow
    from branchline.service.workspace import Workspace

MESSAGES_AT_A_TIME = 60


@dataclass(frozen=True)
class Scene:
    """A thread as one drawing of the page shows it."""

    pulse: Pulse
    view: View


def scene_of(workspace: "Workspace", thread: str, at: str | None = None) -> Scene:
    pulse = pulse_of(workspace, thread)
    return Scene(pulse, workspace.state(thread, at))


def conversation(
    workspace: "Workspace",
    flow: "LoadedFlow",
    scene: Scene | None,
    *,
    key: str,
    height: str,
    show: Callable[[str], None],
    presenter: bool = False,
    trial: str | None = None,
) -> None:
    """`show` is called with a thread's id when the page should turn to that thread as it is now."""
    limit_key = f"{key}-messages-{scene.view.thread if scene else ''}"
    limit = st.session_state.get(limit_key, MESSAGES_AT_A_TIME)

    def show_earlier() -> None:
        st.session_state[limit_key] = limit * 2

    components.mount(
        "chat",
        "conversation",
        key=key,
        data={
            "flow": {
                "id": flow.source.id,
                "name": flow.flow.name or flow.source.id,
                "description": flow.flow.description,
                "examples": flow.flow.examples,
                "has_fields": bool(flow.flow.state),
            },
            "thread": _thread(workspace, scene, limit) if scene else None,
            "trial": trial,
            "presenter": presenter,
            "height": height,
        },
        on_open_change=on_trigger(key, "open", show),
        on_earlier_change=show_earlier,
        on_redraw_change=lambda: None,
    )


def on_trigger(key: str, name: str, then: Callable[[str], None]) -> Callable[[], None]:
    """A callback that passes on what the component with this key sent."""

    def callback() -> None:
        if isinstance(value := st.session_state[key].get(name), str):
            then(value)

    return callback


def _thread(workspace: "Workspace", scene: Scene, limit: int) -> Json:
    view = scene.view
    messages = view.state["messages"]
    heads = [] if view.current else [branch.head for branch in workspace.branches(view.thread)]
    return {
        "id": view.thread,
        "stamp": scene.pulse.stamp,
        "status": view.status if view.current else scene.pulse.status,
        "checkpoint": view.checkpoint,
        "branch": view.branch,
        "current": view.current,
        "branch_end": view.checkpoint in heads,
        "interrupted": view.interrupted,
        "error": view.error,
        "messages": for_display(messages[-limit:]),
        "earlier": max(len(messages) - limit, 0),
        "cards": for_display([card_of(workspace, pause) for pause in view.pending]),
    }
