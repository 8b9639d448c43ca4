"""Starting the app and showing it: in a tab, in a window of its own, or not at all."""

import webbrowser
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from branchline.ui import server
from branchline.ui.desktop.instance import Instance
from branchline.ui.desktop.programs import window_commands
from branchline.ui.desktop.window import Window, add_window
from branchline.ui.sign_in.provider import configured_origin

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


@dataclass(frozen=True)
class Launch:
    url: str
    flows: str
    opened: Literal["window", "tab", "nothing"]
    already_running: bool = False


def in_browser(
    workspace: "Workspace", port: int | None, announce: Callable[[Launch], None], *, tab: bool, host: str, sign_in: bool
) -> None:
    origin = configured_origin() if sign_in else None
    port = server.choose_port(port, host)
    url = origin or server.url_of(port, host)

    def show() -> None:
        announce(Launch(url, str(workspace.flows), "tab" if tab else "nothing"))
        if tab:
            webbrowser.open(url)

    server.serve(workspace, port, show, host=host, sign_in_origin=origin)


def on_desktop(workspace: "Workspace", db: str | None, port: int | None, announce: Callable[[Launch], None]) -> None:
    """Serve until the window closes. If these flows are open already, only add a window to that app."""
    is_file = db and db != "memory" and "://" not in db
    instance = Instance(workspace.flows, Path(db).expanduser().resolve() if db and is_file else db, workspace.user)
    with instance.claim() as running:
        port = running or server.choose_port(port)
        url = server.url_of(port)
        commands = window_commands(url, instance.profile)
        window = Window(commands)

        def report(*, in_window: bool) -> None:
            announce(Launch(url, str(workspace.flows), "window" if in_window else "tab", running is not None))
            if not in_window:
                webbrowser.open(url)

        def show() -> None:
            instance.publish(port)
            opened = window.open()
            report(in_window=opened)
            if opened:
                window.wait_until_closed()
                # A second signal would cut short the wait for runs that are still going.
                if not window.closed_by_us:
                    server.stop()

        if running:
            report(in_window=add_window(commands))
            return
        try:
            server.serve(workspace, port, show)
        finally:
            window.close()
