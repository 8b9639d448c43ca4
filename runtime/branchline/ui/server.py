"""Running the app's web server in this process."""

import runpy
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from typing import TYPE_CHECKING

from branchline.errors import Refused
from branchline.service.no_database import app_folder
from branchline.ui import backend
from branchline.web.listening import listen
from branchline.web.server import PromptServer

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace

ADDRESS = "127.0.0.1"
USUAL_PORTS = range(8501, 8521)
_EVERY_ADDRESS = {"0.0.0.0": ADDRESS, "::": "::1"}


def url_of(port: int, host: str = ADDRESS) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def choose_port(wanted: int | None, host: str = ADDRESS) -> int:
    """The port that was asked for (0: any), else the first free one of the usual ports."""
    if wanted is None:
        for port in USUAL_PORTS:
            with suppress(Refused):
                return choose_port(port, host)
    with listen(host, wanted or 0) as probe:
        return int(probe.getsockname()[1])


def is_serving(port: int, host: str = ADDRESS) -> bool:
    # Not urllib, which would send a loopback request through the user's proxy.
    connection = HTTPConnection(_EVERY_ADDRESS.get(host, host), port, timeout=2)
    try:
        connection.request("GET", "/_stcore/health")
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()


def serve(
    workspace: "Workspace",
    port: int,
    when_ready: Callable[[], None],
    *,
    host: str = ADDRESS,
    sign_in_origin: str | None = None,
) -> None:
    """Serve until Ctrl+C, SIGTERM or `stop`. `when_ready` runs in a thread of its own once pages can be opened."""

    from branchline.ui.streamlit_compat import serve_with, skip_searches

    def wait_until_ready() -> None:
        while not is_serving(port, host):
            time.sleep(0.05)
        when_ready()

    backend.served.workspace = workspace
    backend.served.url = sign_in_origin or url_of(port, host)
    backend.served.sign_in_origin = sign_in_origin
    script = str(app_folder() / "app.py")
    # Streamlit reads the .streamlit/config.toml that lies beside the script named here.
    sys.argv = [script]
    serve_with(PromptServer)
    skip_searches()
    app = runpy.run_path(script)["app"]
    threading.Thread(target=wait_until_ready, name="branchline-launch", daemon=True).start()
    # Uvicorn raises the signal again once it has shut down. As an exception, it lets the caller close the database.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        # Given here as well as in config.toml, since these outrank the user's own Streamlit settings.
        app.run(
            config={
                "server.address": host,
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
