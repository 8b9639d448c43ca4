"""Running the app's web server in this process."""

import runpy
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from typing import TYPE_CHECKING

from branchline.errors import Refused
from branchline.service.folders import app_folder
from branchline.ui import backend

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace

ADDRESS = "127.0.0.1"
USUAL_PORTS = range(8501, 8521)


def url_of(port: int) -> str:
    return f"http://{ADDRESS}:{port}"


def choose_port(wanted: int | None) -> int:
    """The port that was asked for (0: any), else the first free one of the usual ports."""
    for port in (*USUAL_PORTS, 0) if wanted is None else (wanted,):
        try:
            with socket.create_server((ADDRESS, port)) as probe:
                return int(probe.getsockname()[1])
        except OSError:
            continue
    raise Refused(f"port {wanted} is in use or not allowed. Give --port another, or leave it out")


def is_serving(port: int) -> bool:
    # Not urllib, which would send a loopback request through the user's proxy.
    connection = HTTPConnection(ADDRESS, port, timeout=2)
    try:
        connection.request("GET", "/_stcore/health")
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()


def serve(workspace: "Workspace", port: int, when_ready: Callable[[], None]) -> None:
    """Serve until Ctrl+C, SIGTERM or `stop`. `when_ready` runs in a thread of its own once pages can be opened."""

    def wait_until_ready() -> None:
        while not is_serving(port):
            time.sleep(0.05)
        when_ready()

    backend.use(workspace)
    script = str(app_folder() / "app.py")
    # Streamlit reads the .streamlit/config.toml that lies beside the script named here.
    sys.argv = [script]
    app = runpy.run_path(script)["app"]
    threading.Thread(target=wait_until_ready, name="branchline-launch", daemon=True).start()
    # Uvicorn raises the signal again once it has shut down. As an exception, it lets the caller close the database.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        # Given here as well as in config.toml, since these outrank the user's own Streamlit settings.
        app.run(
            config={
                "server.address": ADDRESS,
                "server.port": port,
                "server.baseUrlPath": "",
                "server.headless": True,
                "browser.gatherUsageStats": False,
                "logger.level": "warning",
                "logger.hideWelcomeMessage": True,
            }
        )


def stop() -> None:
    """Make `serve` return. Safe from any thread."""
    signal.raise_signal(signal.SIGTERM)
