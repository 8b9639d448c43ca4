"""The HTML page, with our title and icon from the first moment. It also gets the Run page ready to be drawn."""

from contextlib import suppress
from functools import cache, partial
from typing import get_args

from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse
from starlette.routing import Route

from branchline.errors import BranchlineError
from branchline.ui.backend import shared_workspace
from branchline.ui.links import PageName
from branchline.ui.streamlit_compat import index_html
from branchline.ui.theme import ICON

# Starting at /run saves the rerun in which the page at / would lead there.
_SCRIPT = 'if (location.pathname === "/") history.replaceState(null, "", "/run" + location.search + location.hash);'
# Otherwise each would be asked for only once the one before it has run.
_RUN_LINKS = (
    '<link rel="modulepreload" href="/ui/shell/index.js"><link rel="modulepreload" href="/ui/run/index.js">'
    '<link rel="preload" as="fetch" crossorigin href="/ui/run/index.css">'
)


@cache
def _html(links: str) -> str:
    return index_html("Branchline", _SCRIPT, "/icon.svg", links)


@cache
def _read_flows() -> None:
    """The server would be idle while the browser loads Streamlit, and the page would then wait for these imports."""
    from branchline.ui.run.flows import flow_list

    with suppress(BranchlineError):
        flow_list(shared_workspace())


def _page(name: str, _request: Request) -> HTMLResponse:
    if name in ("", "run"):
        return HTMLResponse(_html(_RUN_LINKS), background=BackgroundTask(_read_flows))
    return HTMLResponse(_html(""))


ROUTES = [
    Route("/icon.svg", lambda _request: FileResponse(ICON)),
    *(Route(f"/{name}", partial(_page, name)) for name in ("", *get_args(PageName))),
]
