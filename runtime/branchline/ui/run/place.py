"""Where the Run page is. The address is the truth: /run?flow=ID, or /run?thread=ID&at=CHECKPOINT."""

from dataclasses import dataclass

import streamlit as st

_LAST = "run-last-place"
# The id of the flow last shown, for the Design page to start with.
SHOWN_FLOW = "run-shown-flow"


@dataclass(frozen=True)
class Place:
    flow: str | None
    thread: str | None
    at: str | None
    presenter: bool


def current_place() -> Place:
    """The navigation bar links to a bare /run, which leads back to where this tab last was."""
    query = st.query_params
    if not any(name in query for name in ("flow", "thread")):
        query.update(st.session_state.get(_LAST, {}))
    st.session_state[_LAST] = {name: query[name] for name in ("flow", "thread") if name in query}
    flow, thread, at = (query.get(name) or None for name in ("flow", "thread", "at"))
    return Place(flow, thread, at, "present" in query)


def open_thread(thread: str) -> None:
    """Turn to a thread as it is now."""
    _go(thread=thread)


def new_thread(flow: str) -> None:
    _go(flow=flow)


def forget() -> None:
    st.session_state.pop(_LAST, None)
    _go()


def present(on: bool) -> None:
    if on:
        st.query_params["present"] = "1"
    else:
        st.query_params.pop("present", None)


def _go(**place: str) -> None:
    wanted = {**place, "present": "1"} if "present" in st.query_params else place
    # Each write is an entry in the browser's history.
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)
