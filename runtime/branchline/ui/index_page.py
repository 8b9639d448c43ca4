"""The HTML page, with our title and icon from the first moment."""

from functools import cache
from typing import get_args

from starlette.responses import FileResponse, HTMLResponse
from starlette.routing import Route

from branchline.ui.links import PageName
from branchline.ui.streamlit_compat import index_html
from branchline.ui.theme import ICON

# Starting at /run saves the rerun in which the page at / would lead there.
_SCRIPT = 'if (location.pathname === "/") history.replaceState(null, "", "/run" + location.search + location.hash);'


@cache
def _html() -> str:
    return index_html("Branchline", _SCRIPT, "/icon.svg")


ROUTES = [
    Route("/icon.svg", lambda _request: FileResponse(ICON)),
    *(Route(f"/{page}", lambda _request: HTMLResponse(_html())) for page in ("", *get_args(PageName))),
]
